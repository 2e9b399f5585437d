"""Stage 3: a page's givens and forward formulas become its graph, in the student's own names."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.arrays.operations import Array, each, single
from backprop_tutor.notation.arrays.reader import OwnFunction
from backprop_tutor.notation.formula import NOTHING, Name
from backprop_tutor.pages.graph import guesses, scanning
from backprop_tutor.pages.graph.chain import Chain, fitted
from backprop_tutor.pages.graph.derivatives import Derivatives, lacks_a_formula
from backprop_tutor.pages.graph.figures import Precision
from backprop_tutor.pages.graph.functions import Functions
from backprop_tutor.pages.graph.ledger import Ledger, PageValue, Role
from backprop_tutor.pages.graph.scanning import Read
from backprop_tutor.pages.graph.scope import Scope, key_of_head
from backprop_tutor.pages.readings import Choices
from backprop_tutor.pages.text.names import as_shown, key_of, name_in
from backprop_tutor.pages.text.statements import Link, Statement

_MEMORY = re.compile(r"[mvs]\[\D.*\]")
"""What an optimiser keeps for a parameter."""
_STARTS_AT_NOUGHT = re.compile(r"(?:starting\s+at|from)\s+0")


class Definition(NamedTuple):
    quantity: PageValue
    read: Read
    doubt: str = ""


class Reader:
    def __init__(
        self, text: str, statements: Sequence[Statement], ledger: Ledger, choices: Choices
    ) -> None:
        self.text, self.ledger, self.choices, self.precision = text, ledger, choices, Precision()
        if re.search(r"\w\[[0-9]", text):
            is_code = re.search(r"\w\[0[\],:]| @ ", text)
            ledger.first_index = choices.pick("first index", (0, 1) if is_code else (1, 0))
        self.scope = Scope(ledger, self._bring_forward)
        self.derivatives = Derivatives(self.scope, self._worked_out)
        self.functions = Functions(text, self.scope, self.read)
        self.brought_forward: dict[Statement, Definition] = {}
        self.formulas: dict[str, Link] = {}
        """The last that each name was given, which a later line may use with new numbers."""
        self._last_lines = {one.head.text: one.head.line for one in statements}
        for statement in (one for one in statements if one.links):
            self.functions.expect(statement)
            self.scope.expect(statement)

    @property
    def first_index(self) -> int:
        return self.ledger.first_index

    def is_said_again(self, statement: Statement) -> bool:
        return self._last_lines.get(statement.head.text, 0) > statement.head.line

    def is_defined_later(self, known: PageValue) -> bool:
        made = self.brought_forward.items()
        ahead = (statement for statement, one in made if one.quantity.ids[0] == known.ids[0])
        return any(one in self.scope.later[key_of_head(one)] for one in ahead)

    def read(self, text: str, standing_for: Mapping[str, Array] | None = None) -> Read:
        found = scanning.read(text, self, standing_for or {})
        self.ledger.spend(len(text) // 4 + sum(one.size for one in found.readings[0].flat))
        self.scope.used.update(found.uses.values())
        return found

    def named(self, spelling: str) -> PageValue | None:
        is_bound = key_of(spelling) in self.scope.bound
        if not is_bound and (derivative := self.derivatives.in_code(spelling)):
            return self.derivatives.value(derivative)
        found = self.scope.find(spelling)
        if not found and _MEMORY.fullmatch(spelling) and _STARTS_AT_NOUGHT.search(self.text):
            found = self.ledger.add(as_shown(spelling), single(NOTHING), "given")
            self.scope.bind(spelling, found)
        return found

    def derivative_at(self, text: str, at: int) -> tuple[PageValue, int] | None:
        found = self.derivatives.at(text, at)
        return found and (self.derivatives.value(found[0]), found[1])

    def function(self, spelling: str) -> tuple[OwnFunction, OwnFunction] | None:
        return self.functions.find(spelling)

    def value_called(self, spelling: str, arguments: str) -> PageValue | None:
        return self.functions.value_called(spelling, arguments)

    def _worked_out(self, text: str) -> PageValue:
        """A formula in the place of a name, as in ∂(wx + b)/∂w."""
        found = self.read(text)
        if isinstance(found.formula, Name) and found.formula.name in found.uses:
            return found.uses[found.formula.name]
        return self.ledger.add(f"({as_shown(text)})", found.readings[0], "note")

    def _bring_forward(self, statement: Statement) -> None:
        head = name_in(statement.head.text)
        if not self.derivatives.in_code(head) and not key_of(head).startswith("delta"):
            self.brought_forward[statement] = made = self.define(head, statement.links, "node")
            self.scope.bind(head, made.quantity)

    def by_its_formula(self, statement: Statement, role: Role) -> PageValue | None:
        """What the formula that its head last had comes to now."""
        if formula := self.formulas.get(key_of_head(statement)):
            with suppress(TutorError):
                return self.define(statement.head.text, [formula, *statement.links], role).quantity
        return None

    def define(self, head: str, links: Sequence[Link], role: Role) -> Definition:
        """From the first link. Raises TutorError."""
        first, shown, ledger, doubt = links[0], as_shown(head), self.ledger, ""
        found = self.read(first.text)
        formulas = self._reading_meant(found, links)
        if first.has_names:
            is_unexplained = guesses.hides_a_name(formulas, ledger)
        elif first.is_bare or len(links) == 1:
            is_unexplained = role == "node" and guesses.looks_worked_out(head, formulas, self.scope)
            role = "given" if role == "node" else role
        else:
            is_unexplained, formulas = True, each(guesses.namer(ledger), formulas)
            doubt = "" if guesses.has_all_its_names(formulas) else lacks_a_formula(shown)
        quantity = ledger.add(shown, formulas, role)
        ledger.unexplained |= dict.fromkeys(quantity.ids if is_unexplained else (), shown)
        return Definition(quantity, found, doubt)

    def _reading_meant(self, found: Read, links: Sequence[Link]) -> Array:
        """The one that the next link bears out, if there is one."""
        if len(readings := found.readings) == 1:
            return readings[0]
        if len(links) == 1:
            return self.choices.pick(links[0], readings)
        with suppress(TutorError):
            following = self.read(links[1].text).readings
            for reading in readings:
                with suppress(TutorError):
                    if Chain(self.ledger, self.precision, reading, following[0]).follow(following):
                        return reading
            return next((r for r in readings if fitted(following[0], r) is not None), readings[0])
        return readings[0]
