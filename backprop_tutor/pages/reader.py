"""Stage 3: a page's givens and forward formulas become its graph, in the student's own names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.array_operations import Array, each, single
from backprop_tutor.notation.arrays import OwnFunction
from backprop_tutor.notation.formula import NOTHING, Formula, Name, Op, substitute
from backprop_tutor.notation.numbers import as_decimal
from backprop_tutor.pages import scanning
from backprop_tutor.pages.agreement import Chain, Precision, figures_of, fitted, places_of
from backprop_tutor.pages.choices import Choices
from backprop_tutor.pages.derivatives import Derivatives, lacks_a_formula
from backprop_tutor.pages.ledger import (
    CannotCheck,
    Ledger,
    Numeral,
    Quantity,
    Role,
    literals_in,
    replaced,
)
from backprop_tutor.pages.names import (
    FUNCTION_WORDS,
    SYMBOL,
    as_shown,
    index_letters,
    is_symbol,
    key_of,
    stem_of,
    with_index,
)
from backprop_tutor.pages.scanning import Read, arguments_in
from backprop_tutor.pages.scope import Scope, key_of_head
from backprop_tutor.pages.statements import Link, Statement
from backprop_tutor.solver.backward import local_slopes
from backprop_tutor.solver.steps import Step

CALL = re.compile(rf"({SYMBOL}?)\(((?!new\)|old\)){SYMBOL}(?:[,;] ?{SYMBOL})*)\)")
_ACTIVATIONS = {"sigmoid": "sigmoid", "logistic": "sigmoid", "tanh": "tanh", "relu": "relu"}
_NAMES_FOR_AN_ACTIVATION = ("f", "g", "phi", "act", "activation", "S")
_CONSTANTS = {*map(Decimal, ("0", "0.5", "1", "2", "3", "4"))}
"""These are part of many formulas, so they need not be any value's number."""
_MEMORY = re.compile(r"[mvs]\[\D.*\]")
"""What an optimiser keeps for a parameter."""
_STARTS_AT_NOUGHT = re.compile(r"(?:starting\s+at|from)\s+0")
_DEEPEST_CALL = 4


class Definition(NamedTuple):
    quantity: Quantity
    doubt: str = ""
    read: Read | None = None


class Reader:
    def __init__(
        self, text: str, statements: Sequence[Statement], ledger: Ledger, choices: Choices
    ) -> None:
        self.text, self.ledger, self.choices, self.precision = text, ledger, choices, Precision()
        has_indices, is_code = re.search(r"\w\[[0-9]", text), re.search(r"\w\[0[\],:]| @ ", text)
        bases = (0, 1) if is_code else (1, 0)
        self.first_index = choices.pick("first index", bases) if has_indices else 1
        ledger.first_index = self.first_index
        self.scope = Scope(ledger, self._bring_forward)
        self.derivatives = Derivatives(self.scope, self.worked_out)
        self.brought_forward: dict[Statement, Definition] = {}
        self.functions: dict[str, tuple[Sequence[str], Link]] = {}
        self._calls = 0
        self._last_with_head = {one.head.text: one for one in statements}
        for statement in statements:
            self._expect(statement)

    def _expect(self, statement: Statement) -> None:
        head, first = statement.head.text, statement.links[0]
        call = CALL.fullmatch(head)
        if call and (call[1].lower() in FUNCTION_WORDS or call[1] == "σ" or call[1].endswith("'")):
            return
        if call and first.has_names:
            self.functions.setdefault(key_of(call[1]), (arguments_in(call[2]), first))
        elif is_symbol(head) and (first.text.lower() in FUNCTION_WORDS or first.text == "σ"):
            self.functions.setdefault(
                key_of(head), (["z"], first._replace(text=f"{first.text}(z)"))
            )
        if key := key_of_head(statement):
            self.scope.expect(key, statement)
            for instance in instances(statement):
                self.scope.expect(key_of_head(instance), instance)

    def is_said_again(self, statement: Statement) -> bool:
        return (
            self._last_with_head.get(statement.head.text, statement).head.line > statement.head.line
        )

    def read(self, text: str, standing_for: Mapping[str, Array] | None = None) -> Read:
        found = scanning.read(text, self, standing_for)
        self.ledger.spend(len(text) // 4 + found.readings[0].size)
        self.scope.used.update(found.uses.values())
        return found

    def named(self, spelling: str) -> Quantity | None:
        is_bound = key_of(spelling) in self.scope.bound
        if not is_bound and (derivative := self.derivatives.in_code(spelling)):
            return self.derivatives.value(derivative)
        found = self.scope.find(spelling)
        if not found and _MEMORY.fullmatch(spelling) and _STARTS_AT_NOUGHT.search(self.text):
            found = self.ledger.add(as_shown(spelling), single(NOTHING), "given")
            self.scope.bind(spelling, found)
        return found

    def derivative_at(self, text: str, at: int) -> tuple[Quantity, int] | None:
        found = self.derivatives.at(text, at) if text[at] in "∂dδ∇" else None
        return found and (self.derivatives.value(found[0]), found[1])

    def worked_out(self, text: str) -> Quantity:
        """A formula in the place of a name, as in ∂(wx + b)/∂w."""
        found = self.read(text)
        if isinstance(found.formula, Name) and found.formula.name in found.uses:
            return found.uses[found.formula.name]
        return self.ledger.add(f"({as_shown(text)})", found.readings[0], "note")

    def value_called(self, spelling: str, arguments: str) -> Quantity | None:
        """f(x) and R(θ) are the values f and R."""
        key, given = key_of(spelling), arguments_in(arguments)
        if key in self.functions:
            return self.scope.find(spelling) if given == self.functions[key][0] else None
        is_call = key in ("f", "h", "L", "J", "E", "C", "R") and all(
            map(is_symbol, arguments.split(", "))
        )
        found = self.scope.find(spelling) if is_call else None
        return found if found and found.role == "node" and key != "h" else None

    def function(self, spelling: str) -> tuple[OwnFunction, OwnFunction] | None:
        key = key_of(spelling)
        if (
            key not in self.functions
            and key in _NAMES_FOR_AN_ACTIVATION
            and key not in self.scope.later
        ):
            mentioned = {op for word, op in _ACTIVATIONS.items() if word in self.text.lower()}
            if len(mentioned) == 1 and key not in self.scope.bound:
                self.functions[key] = ["z"], Link(0, f"{mentioned.pop()}(z)")
        if key not in self.functions:
            return None

        def value(_: Op, arguments: Sequence[Array]) -> Array:
            return self._called(key, arguments)

        def slope(_: Op, arguments: Sequence[Array]) -> Array:
            body = self._called(key, [single(Name("·"))]).flat[0]
            local = local_slopes(Step("=", body), ["·"]).get("·", NOTHING)
            return each(
                lambda z: substitute(substitute(local, {"=": body}), {"·": z}), arguments[0]
            )

        return value, slope

    def _called(self, key: str, arguments: Sequence[Array]) -> Array:
        parameters, body = self.functions[key]
        if len(arguments) != len(parameters) or self._calls > _DEEPEST_CALL:
            raise CannotCheck(f"I cannot tell what {key} takes here. Write its formula out")
        self._calls += 1
        try:
            found = self.read(body.text, dict(zip(parameters, arguments, strict=True)))
        finally:
            self._calls -= 1
        if any(one.role == "node" for one in found.uses.values()):
            raise CannotCheck(f"{key} is built from other steps. Work those out again first")
        self.ledger.spend(sum(formula.size for formula in found.readings[0].flat))
        return found.readings[0]

    def _bring_forward(self, statement: Statement) -> None:
        head = name_in(statement.head.text)
        if not self.derivatives.in_code(head) and not key_of(head).startswith("delta"):
            self.brought_forward[statement] = made = self.define(head, statement.links, "node")
            self.scope.bind(head, made.quantity)

    def define(self, head: str, links: Sequence[Link], role: Role) -> Definition:
        """From the first link. Raises TutorError."""
        first, shown, ledger = links[0], as_shown(head), self.ledger
        found = self.read(first.text)
        if first.has_names:
            quantity = ledger.add(shown, self._reading_meant(found, links), role)
            if any(map(self._is_a_result, literals_in(found.readings[0].flat[0]))):
                ledger.unexplained |= dict.fromkeys(quantity.ids, shown)
            return Definition(quantity, read=found)
        formulas = found.readings[0]
        if first.is_bare or len(links) == 1:
            quantity = ledger.add(shown, formulas, "given" if role == "node" else role)
            if role == "node" and self._looks_worked_out(head, formulas):
                ledger.unexplained |= dict.fromkeys(quantity.ids, shown)
            return Definition(quantity, read=found)
        formulas = self._reading_meant(found, links)
        inferred = each(self._in_symbols, formulas)
        quantity = ledger.add(shown, inferred, role)
        ledger.unexplained |= dict.fromkeys(quantity.ids, shown)
        left = (one.written for formula in inferred.flat for one in literals_in(formula))
        is_clear = all(formula.names for formula in inferred.flat) and _CONSTANTS.issuperset(left)
        return Definition(quantity, "" if is_clear else lacks_a_formula(shown))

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
                    if (
                        Chain(self.ledger, self.precision, reading, following[0]).follow(following)
                        is not None
                    ):
                        return reading
            readings = [
                one for one in readings if fitted(following[0], one) is not None
            ] or readings
        return readings[0]

    def _is_a_result(self, numeral: Numeral) -> bool:
        """A number that stands where a name should, and so hides a path."""
        number = numeral.written
        is_written = any(abs(one) == number for one in self.ledger.written.values())
        is_long = figures_of(number) > 2 and places_of(number) > 0
        return is_long or (is_written and number not in _CONSTANTS)

    def _looks_worked_out(self, head: str, formulas: Array) -> bool:
        """Such as a2 = 0.5933 after a1 = σ(z1), where a2's formula has been left out."""
        stem = stem_of(key_of(head))
        nodes = [key for key, one in self.scope.bound.items() if one.role == "node"]
        numbers = (one.written for formula in formulas.flat for one in literals_in(formula))
        is_long = any(figures_of(number) > 2 for number in numbers)
        return any(is_long or stem_of(key).rstrip("ho") == stem.rstrip("ho") for key in nodes)

    def _in_symbols(self, formula: Formula) -> Formula:
        """With a name for each number that is some value's. It is a guess, which accuses nobody."""
        ledger, names = self.ledger, dict[Formula, Formula]()
        known = {name: as_decimal(value) for name, value in ledger.working.givens.items()}
        known |= ledger.written
        for numeral in literals_in(formula):
            same = [n for n, number in known.items() if abs(number) == numeral.written != 0]
            taken = {name for one in names.values() for name in one.names}
            same.sort(key=lambda name: (name in taken, name in ledger.fed_forward))
            if same and not (numeral.written in _CONSTANTS and _is_spent(same[0], taken, ledger)):
                name = Name(same[0])
                names[numeral] = Op("neg", (name,)) if known[name.name] < 0 else name
        return replaced(formula, names)


def _is_spent(name: str, taken: set[str], ledger: Ledger) -> bool:
    return name in taken or name in ledger.fed_forward


def name_in(head: str) -> str:
    """The f of f(x)."""
    call = CALL.fullmatch(head)
    return call[1] if call else head


def instances(statement: Statement) -> Iterator[Statement]:
    """A general line, such as z_k = w_k·x, with each of some numbers for its indices."""
    letters = index_letters(statement.head.text)
    if 0 < len(letters) <= 2 and all(link.has_names for link in statement.links):
        for values in product(range(10 if len(letters) == 1 else 6), repeat=len(letters)):
            links = [statement.head, *statement.links]
            for letter, value in zip(letters, values, strict=True):
                links = [link._replace(text=with_index(link.text, letter, value)) for link in links]
            if links[1] != statement.links[0]:
                yield replace(statement, head=links[0], links=tuple(links[1:]))
