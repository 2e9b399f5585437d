"""A statement that moves a parameter. It is gradient descent, unless the page has its own rule."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.arrays.operations import Array, applied, each, single
from backprop_tutor.notation.formula import NOTHING, Formula, Name, Op, operands
from backprop_tutor.notation.symbols import after
from backprop_tutor.pages.claims.meaning import Keep, Meaning
from backprop_tutor.pages.graph.derivatives import Derivative
from backprop_tutor.pages.graph.ledger import PageValue, Role
from backprop_tutor.pages.graph.numerals import numerals_in
from backprop_tutor.pages.graph.reader import Reader
from backprop_tutor.pages.text.names import as_shown
from backprop_tutor.pages.text.statements import Statement
from backprop_tutor.solver import mistakes

OTHER_RULES = re.compile(
    r"(?i)moment|adam|rms|adagrad|nesterov|decay|clip|normali[sz]|spectral|ascen[dt]|maximi"
    r"|\bsign[ -](?:gd|sgd|desc|grad)|reward|perceptron|newton|velocity|shrink|frozen|freez"
)
_IN_OTHER_RULES = ("sqrt", "sign", "min", "abs")
_MOST_RATES_TRIED = 3


class Updates:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._ledger, self._derivatives = reader, reader.ledger, reader.derivatives
        self._names_another_rule = bool(OTHER_RULES.search(reader.text))

    def is_one(self, given: PageValue, statement: Statement) -> bool:
        """As w = w − … and w = 0.5 − 0.1 × 2 = 0.3 are, where w already has a value."""
        first = statement.links[0]
        if given.ids[0] not in self._ledger.fed_forward and not self._derivatives.stated:
            return False
        if not first.has_names:
            return statement.is_assignment or (not first.is_bare and len(statement.links) > 1)
        formula = self._first_formula(statement)
        is_a_sum = len(operands(formula, "+")) > 1
        return is_a_sum and (given.ids[0] in formula.names or bool(numerals_in(formula)))

    def in_the_problem(self, old: PageValue) -> PageValue | None:
        """A problem's own value after its first update."""
        for rounds in (1, 2):
            cells = each(lambda cell, n=rounds: Name(after(cell.name, 1, n)), old.cells)
            if all(cell.name in self._ledger.fixed for cell in cells.flat):
                return PageValue(old.shown, cells, "update")
        return None

    def meaning(
        self, old: PageValue, statement: Statement, keep: Keep, *, is_the_move: bool = False
    ) -> Meaning:
        """The new value or, as Δw is, the move to it."""

        def moved(new: PageValue) -> None:
            keep(new)
            if not is_the_move:
                self._reader.scope.move(old, new)

        role: Role = "gradient" if is_the_move else "update"
        derivative, is_symbolic = Derivative(None, None, old), statement.links[0].has_names
        try:
            gradient = self._derivatives.value(derivative)
        except TutorError as error:
            return Meaning(role=role, doubt="" if is_symbolic else str(error), keep=moved)
        formula, named = self._first_formula(statement), self._named_rates()
        rates = named or numerals_in(formula)[not is_symbolic :][:_MOST_RATES_TRIED]
        values = self._descents(as_shown(statement.head.text), old, gradient, rates, role)
        if self._names_another_rule or self._has_other_pieces(formula, derivative, named):
            if not is_symbolic and (again := self._reader.by_its_formula(statement, role)):
                return Meaning([again], keep=moved)
            doubt = "The page has an update rule of its own. Write this line in symbols first"
            return Meaning(values, role, "" if is_symbolic else doubt, moved)
        doubt = "" if gradient.ids[0] in self._ledger.own else self._derivatives.doubt(derivative)
        if not rates and not is_symbolic:
            doubt = "This page gives no learning rate. Add a line such as η = 0.1"
        return Meaning(values, role if doubt or not rates else None, doubt, moved)

    def _first_formula(self, statement: Statement) -> Formula:
        with suppress(TutorError):
            first: Formula = self._reader.read(statement.links[0].text).readings[0].flat[0]
            return first
        return NOTHING

    def _named_rates(self) -> list[Formula]:
        scope = self._reader.scope
        keys = sorted(scope.rates, key=lambda key: key not in scope.bound)
        found = (one for one in map(scope.find, keys) if one and one.cells.size == 1)
        return [one.cells.item() for one in found if one.ids[0] not in self._ledger.fed_forward]

    def _has_other_pieces(
        self, formula: Formula, derivative: Derivative, rates: Sequence[Formula]
    ) -> bool:
        """Such as a momentum, a weight decay that the loss does not have, or a root."""
        ledger, tops = self._ledger, self._derivatives.tops(derivative)
        usual = [*map(ledger.beneath_the_loss, tops), ledger.beneath(r.names[0] for r in rates)]
        used = ledger.reached(formula.names, ledger.starts, *usual)
        used = {name for name in used if not any(name in some for some in usual)}
        notes = (ledger.steps[name].formula for name in used if ledger.is_a_note(name))
        parts = (part for one in (formula, *notes) for part in one.walk())
        has_another_given = any(name in ledger.working.givens for name in used)
        return has_another_given or any(
            isinstance(part, Op) and part.op in _IN_OTHER_RULES for part in parts
        )

    def _descents(
        self, shown: str, old: PageValue, gradient: PageValue, rates: Sequence[Formula], role: Role
    ) -> Iterator[PageValue]:
        if gradient.cells.size != old.cells.size:
            return
        is_turned = gradient.cells.shape != old.cells.shape
        slopes = (gradient.cells.T if is_turned else gradient.cells).reshape(old.cells.shape)
        for rate in rates:
            move = applied("*", single(rate), slopes)
            if role == "update":
                new = self._ledger.add(shown, applied("+", old.cells, applied("neg", move)), role)
                yield self._with_slips(new, old.cells, single(rate), slopes)
            else:
                ways = (applied("neg", move), move, slopes, applied("neg", slopes))
                yield self._ledger.add(shown, self._reader.choices.pick("Δ", ways), role)

    def _with_slips(self, new: PageValue, olds: Array, rates: Array, slopes: Array) -> PageValue:
        steps, rate = self._ledger.steps, rates.item()
        says = "Subtract the learning rate times the gradient."
        for name, old, slope in zip(new.ids, olds.flat, slopes.flat, strict=True):
            steps[name] = replace(steps[name], near=old).with_slips(
                mistakes.UPHILL.slip(old + rate * slope, says),
                mistakes.RATE_OMITTED.slip(old - slope, says),
            )
        return new
