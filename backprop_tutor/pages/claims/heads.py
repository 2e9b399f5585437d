"""What a statement's head may stand for: a gradient, an update, a known value or a new one."""

import re
from dataclasses import replace
from functools import partial

from backprop_tutor.notation.arrays.operations import single
from backprop_tutor.notation.formula import number
from backprop_tutor.pages.claims.deltas import Deltas
from backprop_tutor.pages.claims.gradients import Gradients
from backprop_tutor.pages.claims.meaning import Keep, Meaning, forget
from backprop_tutor.pages.claims.updates import Updates
from backprop_tutor.pages.graph.derivatives import Derivative
from backprop_tutor.pages.graph.ledger import PageValue
from backprop_tutor.pages.graph.reader import Reader
from backprop_tutor.pages.graph.scope import key_of_head
from backprop_tutor.pages.text.names import CALL, NEW, as_shown, key_of, name_in, stem_of
from backprop_tutor.pages.text.statements import Statement, calls_it_new

_SAID_TO_BE_A_GRADIENT = re.compile(
    r"(?i)\b(?:gradient|derivative)\b(?: \w+){0,4} (?:of|for|wrt|at|on)(?: the)?$"
)
_GREEK_DELTA = re.compile(r"(Δ|δ|[Dd]elta)[_ ]?(.*)")
_WEIGHT_TIMES_INPUT = re.compile(r"((?:w|beta|theta)[0-9]*)([xahi][0-9]*)")
_DATA = ("x", "y", "t", "i")
_ANY_NUMBER = single(number(0.37))


class Heads:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._ledger, self._scope = reader, reader.ledger, reader.scope
        self._gradients, self._deltas = Gradients(reader), Deltas(reader)
        self._updates = Updates(reader)
        self._nouns: dict[str, PageValue | None] = {}

    def introduce(self, given: PageValue, words: str) -> None:
        """After "the weight w = 0.7", "the new weight" is w's, unless there are several."""
        noun = words.rpartition(" ")[2].lower()
        self._nouns[noun] = None if noun in self._nouns else given

    def meaning(self, statement: Statement) -> Meaning:
        """Raises TutorError."""
        head, derivatives = statement.head.text, self._reader.derivatives
        found = derivatives.at(head, 0)
        if found and found[1] == len(head):
            return self._gradients.meaning(found[0], statement)
        if not key_of_head(statement) or self._is_an_expression(statement):
            return self._of_an_expression(statement)
        head = name_in(head)
        if derivative := derivatives.in_code(head):
            return self._gradients.meaning(derivative, statement)
        return self._of_a_delta(head, statement) or self._of_a_name(head, statement)

    def _is_an_expression(self, statement: Statement) -> bool:
        """As w1x, z² and g(z1) are, where their pieces have values."""
        head, first, bound = statement.head.text, statement.links[0], self._scope.bound
        if call := CALL.fullmatch(head):
            return not self._reader.functions.names_a_value(call, first)
        if re.fullmatch(r".+\([0-9]+\)", head) and self._reader.functions.find(head.split("(")[0]):
            return True
        key = key_of(head)
        if key in bound or (first.is_bare and len(statement.links) == 1):
            return False
        if (base := key.removesuffix("^2")) != key:
            layers = (f"{base}^{layer}" for layer in (0, 1, 3))
            return base in bound and not any(k in bound or k in self._scope.later for k in layers)
        pieces = _WEIGHT_TIMES_INPUT.fullmatch(key)
        return pieces is not None and bound.keys() >= set(pieces.groups())

    def _of_an_expression(self, statement: Statement) -> Meaning:
        """Such as σ′(z), where z may be any number."""
        head, standing_for = statement.head.text, {}
        call = CALL.fullmatch(head)
        if call and statement.links[0].has_names and not self._scope.find(call[2]):
            standing_for = {key_of(call[2]): _ANY_NUMBER}
        readings = self._reader.read(head, standing_for).readings
        values = (self._ledger.add(as_shown(head), reading, "note") for reading in readings)
        return Meaning(values, standing_for=standing_for)

    def _of_a_delta(self, head: str, statement: Statement) -> Meaning | None:
        """Δw is a weight's move, and δ is a unit's error."""
        if not (found := _GREEK_DELTA.fullmatch(head)):
            return None
        letter, rest = found[1], found[2].strip("{}")
        moving = self._scope.find(rest) if rest else None
        if moving and moving.role == "given":
            if letter == "δ":
                return self._gradients.meaning(Derivative(None, None, moving), statement)
            keep = partial(self._scope.bind, head)
            return self._updates.meaning(moving, statement, keep, is_the_move=True)
        label = key_of(head)[len("delta") :]
        return None if letter == "Δ" else self._deltas.meaning(label, statement)

    def _of_a_name(self, head: str, statement: Statement) -> Meaning:
        scope, key, first = self._scope, key_of(head), statement.links[0]
        known = scope.find(head, by_formula=True) if first.is_bare else scope.find_now(head)
        bind, is_marked = partial(scope.bind, head), key.endswith(NEW)
        old = scope.find_now(key.removesuffix(NEW)) if is_marked else known
        if old := old or self._nouns.get(key.removesuffix(NEW).lower()):
            is_a_definition = first.has_names and len(statement.links) == 1
            if _SAID_TO_BE_A_GRADIENT.search(statement.before) and not is_a_definition:
                return self._gradients.meaning(Derivative(None, None, old), statement)
            is_new = is_marked or calls_it_new(statement.before)
            if meaning := self._of_a_change(old, statement, bind if is_marked else forget, is_new):
                return meaning
        return self._restated(known, statement, bind) if known else Meaning(role="node", keep=bind)

    def _of_a_change(
        self, old: PageValue, statement: Statement, keep: Keep, is_new: bool
    ) -> Meaning | None:
        is_an_update = old.role == "given" and (is_new or self._updates.is_one(old, statement))
        if (is_new or is_an_update) and (new := self._updates.in_the_problem(old)):
            return Meaning([new])
        if is_an_update:
            return self._updates.meaning(old, statement, keep)
        if is_new and not statement.links[0].has_names and (again := self._scope.after_moves(old)):
            return Meaning([again], keep=keep)
        return None

    def _restated(self, known: PageValue, statement: Statement, bind: Keep) -> Meaning:
        """A value that is worked out again, or a name that is used for something else."""
        ledger, first = self._ledger, statement.links[0]
        is_differentiated = known.role == "given" and ledger.shows_a_gradient_for(known)
        if known.ids[0] in ledger.fixed:
            both = [known, *filter(None, [self._updates.in_the_problem(known)])]
            return Meaning(both[::-1] if is_differentiated else both)

        def redefine(quantity: PageValue) -> None:
            if quantity.ids != known.ids and quantity.role != "update":
                bind(quantity)
                self._scope.move(known, quantity)

        if known.role == "given":
            meaning = Meaning([known], "node", keep=redefine, is_restated=True)
            if new := self._scope.after_moves(known):
                return replace(meaning, values=[known, new])
            if is_differentiated and stem_of(key_of(known.shown)).lower() not in _DATA:
                update = self._updates.meaning(known, statement, forget)
                doubt = f"If this is an update, call it {known.shown}_new"
                return replace(meaning, values=[known, *update.values], doubt=doubt)
            return meaning
        is_early = first.is_bare and self._reader.is_defined_later(known)
        is_unsettled = is_early or known.role == "update" or known.ids[0] in ledger.unexplained
        if first.has_names or is_unsettled:
            return Meaning([known], "node", keep=redefine, is_restated=True)
        if known.role == "note" and (again := self._reader.by_its_formula(statement, "note")):
            return Meaning([known, again] if first.is_bare else [again, known], keep=bind)
        return Meaning([known], is_restated=True)
