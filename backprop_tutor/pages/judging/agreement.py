"""Whether two formulas agree: as functions if both are in symbols, and else to the digits written.

Near the right value, a number passes if intervals around the page's own digits allow it. Far from
it, the marker's policy decides.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from enum import IntEnum
from functools import cached_property
from itertools import islice
from math import isclose, isnan

from backprop_tutor.marking.keys import Key
from backprop_tutor.marking.policy import MOST_DRIFT
from backprop_tutor.marking.reach import Reach
from backprop_tutor.notation import precision
from backprop_tutor.notation.formula import Formula, Name, Op
from backprop_tutor.notation.intervals import Interval, Rounded, Rounder, interval_of
from backprop_tutor.notation.numbers import MathError, exact
from backprop_tutor.notation.precision import (
    FEWEST_DIGITS,
    USUAL_FIGURES,
    Precision,
    figures_written,
    places_written,
    rounded_from,
)
from backprop_tutor.notation.written.tree import Numeral, as_written, numerals_in, rewritten
from backprop_tutor.pages.judging.record import Record
from backprop_tutor.pages.model.points import Point
from backprop_tutor.pages.model.scope import Scope
from backprop_tutor.solver.rounding import Carried, RoundedWork
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.working import Working

_MOST_DIGITS_KEPT = 4
"""Someone who copies nine digits from a calculator may still have put in four."""
_NOISE = Decimal("1e-11")
_MOST_CELLS_RECALLED = 60
_MOST_VALUES_RECALLED = 300
_MOST_FROZEN_ALONE = 8


class Match(IntEnum):
    """From best to worst."""

    SAME = 0
    OFF_AT_THE_END = 1
    ROUNDED_TOO_FAR = 2
    UNKNOWN = 3
    DIFFERENT = 4


def are_close(one: float, other: float) -> bool:
    return isclose(one, other, rel_tol=1e-8, abs_tol=1e-11)


def is_a_rounding(number: Decimal, value: float) -> bool:
    return not isnan(value) and _overlap(rounded_from(number), _point(value))


def has_decimals(formula: Formula) -> bool:
    """Whether it has a numeral that may be a value put in, and rounded."""
    return any(
        places_written(one.written) > 0 and one.written != 0.5 for one in numerals_in(formula)
    )


def _point(value: float) -> Interval:
    number = Decimal(f"{value:.14g}")
    return Interval(number, number)


def _overlap(one: Interval, other: Interval) -> bool:
    noise = _NOISE * max(abs(one.low), abs(one.high), Decimal("1e-4"))
    return one.low - noise <= other.high and other.low <= one.high + noise


def _rounder(*ways: Precision) -> Rounder:
    """Rounds in whichever of the ways loses least, as a page of figures or one of places would."""

    def rounded(interval: Interval, op: str) -> Interval:
        return min(ways, key=lambda way: way.unit(interval.high or interval.low)).perhaps_rounded(
            interval
        )

    return rounded


def _unrounded(interval: Interval, op: str) -> Interval:
    return interval


class Comparer:
    """Compares the links of one statement, from the true values or from the student's own."""

    def __init__(self, scope: Scope, record: Record, *, is_own: bool = False) -> None:
        self._scope, self._graph, self._record = scope, scope.graph, record
        self.is_own = is_own
        self.context: Sequence[Formula] = ()
        """The statement's formulas in symbols, whose values its numerals may be roundings of."""
        self.near: Formula | None = None
        """What a result has to be told apart from: a weight before its update."""

    @property
    def page(self) -> Point:
        return self._own_page if self.is_own else self._scope.points.page

    @cached_property
    def _own_page(self) -> Point:
        record, given = self._record, self._scope.points.given

        def fixed(cell: str) -> float | None:
            if cell in record.wrong and cell in record.written:
                return float(record.written[cell])
            is_settled = cell in record.written and cell not in record.wrong
            return self._scope.points.page[cell] if is_settled else given(cell)

        return Point(self._graph, fixed, record.formulas)

    @property
    def generic(self) -> list[Point]:
        return self._own_generic if self.is_own else self._scope.points.generic

    @cached_property
    def _own_generic(self) -> list[Point]:
        return self._scope.points.generic_with(self._record.formulas)

    def match(self, expected: Formula, given: Formula) -> Match:
        if expected == given and (given.names or not isnan(self.page.of(given))):
            return Match.SAME
        values = self.page.of(expected), self.page.of(given)
        has_values = not any(map(isnan, values))
        if (given.names or not has_values) and self.are_identical(expected, given):
            return Match.SAME
        is_exact = not has_decimals(given) and not has_decimals(expected)
        if has_values and not (given.names and expected.names and is_exact):
            match = self._by_value(expected, given, *values)
            is_far = match is not Match.DIFFERENT and self._is_far(expected, given, *values)
            return self._if_far(expected, given) if is_far else match
        if has_values and not are_close(*values):
            return Match.DIFFERENT
        if not has_values and not (is_exact and self._are_both_in_symbols(expected, given)):
            return Match.UNKNOWN
        is_same = self._scope.outline.has_numbers or self._graph.values
        return Match.SAME if is_same and self._agree_nearby(expected, given) else Match.DIFFERENT

    def _are_both_in_symbols(self, expected: Formula, given: Formula) -> bool:
        """On a page with no numbers, so is the 1 of ∂z/∂b = 1."""
        if all(isnan(point.of(one)) for point in self.generic[:2] for one in (expected,)):
            return False
        if isnan(self.generic[0].of(given)) and isnan(self.generic[1].of(given)):
            return False
        return bool(given.names and expected.names) or not self._scope.outline.has_numbers

    # As functions

    def are_identical(self, one: Formula, other: Formula, *, if_positive: bool = False) -> bool:
        """Whether they are equal at every random point where both have a value."""
        compared = 0
        self._graph.spent += 10 + one.size + other.size
        for point in self.generic[: 2 if if_positive else None]:
            values = point.of(one), point.of(other)
            if not any(map(isnan, values)):
                if not are_close(*values):
                    return False
                compared += 1
        return compared > 0

    def seem_equal(self, one: Formula, other: Formula) -> bool:
        """Whether they are equal at one point, which is a quick way to rule most formulas out."""
        for point in (self.page, self.generic[0]):
            if not isnan(value := point.of(one)) and not isnan(other_value := point.of(other)):
                return isclose(value, other_value, rel_tol=0.01, abs_tol=1e-11)
        return False

    def _agree_nearby(self, expected: Formula, given: Formula) -> bool:
        """Whether one is the other with some of the page's numbers already put in."""
        graph, page = self._graph, self._scope.points.page
        beneath = graph.beneath((*expected.names, *given.names))
        own = graph.beneath(given.names) - graph.support(expected.names)
        if any(cell in graph.values for cell in own) and not isnan(self.page.of(expected)):
            return True  # A name of its own for a value, which it has been seen to have.
        put_in = {0.0, 1.0} | {float(n.written) for f in (expected, given) for n in numerals_in(f)}
        unseen = [
            cell
            for cell in beneath
            if abs(page[cell]) in put_in and not (cell in given.names and cell in expected.names)
        ]
        leaves = {c for c in unseen if graph.formula(c) is None and c not in given.names}
        steps = [c for c in unseen if graph.formula(c) is not None and c not in given.names]
        in_expected = {c for c in unseen if c in expected.names}
        ways = [leaves, {*leaves, *steps}, *({*leaves, c} for c in steps[:_MOST_FROZEN_ALONE])]
        return any(self._agree_with(frozen, expected, given) for frozen in (*ways, in_expected))

    def _agree_with(self, frozen: Collection[str], expected: Formula, given: Formula) -> bool:
        points = self._scope.points
        formulas = self._record.formulas if self.is_own else {}
        nearby = (points.near(at, frozen, formulas) for at in range(2))
        return all(are_close(point.of(expected), point.of(given)) for point in nearby)

    # To the digits written

    def _by_value(self, expected: Formula, given: Formula, truth: float, value: float) -> Match:
        number = as_written(given)
        if are_close(truth, value) or (number is not None and is_a_rounding(number, truth)):
            return Match.SAME
        if (
            self.near is not None
            and value == self._start
            and (number is None or precision.is_coarse(number))
        ):
            return Match.DIFFERENT
        numbers = [one.written for one in numerals_in(given) if places_written(one.written) > 0]
        figures = max(map(figures_written, numbers), default=0)
        places = max(map(places_written, numbers), default=0)
        if number is None:
            figures = places = USUAL_FIGURES
        usual = (
            Precision(min(max(count, USUAL_FIGURES), _MOST_DIGITS_KEPT), counts_places)
            for count, counts_places in ((figures, False), (places, True))
        )
        if any(
            self._can_meet(expected, given, rounder) for rounder in (_unrounded, _rounder(*usual))
        ):
            return Match.SAME
        if self._is_off_at_the_end(truth, value, number):
            return Match.OFF_AT_THE_END
        coarse = [Precision(FEWEST_DIGITS)] if figures <= FEWEST_DIGITS else []
        coarse += [Precision(max(places, FEWEST_DIGITS), counts_places=True)]
        if any(self._can_meet(expected, given, _rounder(way), is_lenient=True) for way in coarse):
            is_far = abs(value - truth) > 0.25 * abs(truth - self._start) and number is None
            return (
                Match.DIFFERENT if is_far and abs(value - truth) > 0.01 else Match.ROUNDED_TOO_FAR
            )
        return Match.DIFFERENT

    def _is_far(self, expected: Formula, given: Formula, truth: float, value: float) -> bool:
        """Says whether a result is over 5% off, from the values written before it too."""
        number = as_written(given)
        if number is None or figures_written(number) < FEWEST_DIGITS or are_close(truth, 0):
            return False
        is_off = abs(value - truth) > float(MOST_DRIFT) * abs(truth)
        return is_off and not self._can_meet(expected, given, _unrounded)

    def _if_far(self, expected: Formula, given: Formula) -> Match:
        """Returns the best that such a result can be, which is that rounding really gives it."""
        number, written = as_written(given), self._record.written
        assert number is not None
        if self.is_own or not isinstance(expected, Name) or precision.is_coarse(number):
            return Match.ROUNDED_TOO_FAR
        graph, cell = self._graph, expected.name
        stops = (written.keys() | graph.values.keys() | graph.starts) - {cell}
        route = graph.route([cell], stops)
        if any(isnan(self.page[one]) for one in route):
            return Match.ROUNDED_TOO_FAR
        values = {one: exact(f"{self.page[one]:.15g}") for one in route}
        formulas = {one: graph.formula(one) for one in route if one not in stops}
        steps = [Step(one, formula) for one, formula in formulas.items() if formula is not None]
        own = {one: Carried.of(exact(written[one]), values[one]) for one in route if one in written}
        work = RoundedWork(Working.of({}), steps, values=values, carried=own)
        reach = Reach(work, cell, self.page[cell], abs(self.page[cell] - self._start))
        is_reached = reach.may_give(number, figures_written(number))
        return Match.ROUNDED_TOO_FAR if is_reached else Match.DIFFERENT

    @property
    def _start(self) -> float:
        start = self.page.of(self.near) if self.near is not None else 0.0
        return 0.0 if isnan(start) else start

    def _is_off_at_the_end(self, truth: float, value: float, number: Decimal | None) -> bool:
        """Whether the marker, which asks for three figures, would accept it."""
        if number is not None and precision.is_coarse(number):
            return False
        move = truth - self._start
        if not move:
            return False
        target = Key.of(exact(f"{move:.14e}"), loose=True)
        if target.accepts(Decimal(f"{value - self._start:.12e}")):
            return True
        return (
            number is not None
            and abs(value - truth) <= 1.5 * float(precision.last_digit(number))
            and (abs(value - truth) < 0.1 * abs(move))
        )

    def _can_meet(
        self, expected: Formula, given: Formula, rounder: Rounder, *, is_lenient: bool = False
    ) -> bool:
        with suppress(MathError, ArithmeticError):
            one = self._interval(expected, rounder, is_lenient=is_lenient)
            if (number := as_written(given)) is not None:
                other = rounded_from(number)
                if is_lenient and number and places_written(number) > 0:
                    other = other.joined(
                        Interval(number, number).widened(precision.last_digit(number) / 2)
                    )
            else:
                other = self._interval(given, _unrounded, is_lenient=is_lenient)
            return _overlap(one, other)
        return False

    def _interval(self, formula: Formula, rounder: Rounder, *, is_lenient: bool) -> Interval:
        """Returns all that the formula can come to, from what was written for its names."""
        if (number := as_written(formula)) is not None:
            return rounded_from(number)
        graph, written = self._graph, self._record.written
        is_head = isinstance(formula, Name) and formula.name not in self._record.wrong
        afresh = formula.names if is_head else ()
        if is_head and formula.names[0] not in graph.values:
            formula = graph.formula(formula.names[0]) or formula
        intervals: dict[str, Interval] = {}
        for cell in graph.route(formula.names, written.keys() | graph.values.keys()):
            own = None if cell in written or cell in graph.values else graph.formula(cell)
            own = (
                None
                if cell in graph.starts or (self.is_own and cell in self._record.wrong)
                else own
            )
            if own is None or isnan(self.page[cell]):
                intervals |= {} if isnan(self.page[cell]) else {cell: self._own_interval(cell)}
            else:
                intervals[cell] = rounder(interval_of(own, intervals, rounder, regroups=True), "")

        def uncertain(part: Formula) -> Formula | None:
            if not isinstance(part, Numeral):
                return None
            return Rounded(part.value, self._numeral_interval(part.written, is_lenient=is_lenient))

        interval = interval_of(rewritten(formula, uncertain), intervals, rounder, regroups=True)
        return (
            interval
            if not afresh or afresh[0] not in written
            else interval.joined(self._own_interval(afresh[0]))
        )

    def _own_interval(self, cell: str) -> Interval:
        value, number = _point(self.page[cell]), self._record.written.get(cell)
        if number is None or (cell in self._record.wrong and not self.is_own):
            is_a_result = cell in self._graph.values and (
                cell in self._graph.steps or cell in self._graph.gaps or cell in self._graph.sides
            )
            return value.joined(rounded_from(value.low.normalize())) if is_a_result else value
        if cell in self._record.wrong or not _overlap(rounded_from(number), value):
            return value.joined(rounded_from(number))
        return value.joined(Interval(number, number))

    def _numeral_interval(self, number: Decimal, *, is_lenient: bool) -> Interval:
        """A numeral is exact, unless it is long, or a rounding of a value that the line uses."""
        interval = Interval(number, number)
        if not precision.last_digit(number) < 1 and figures_written(number) <= USUAL_FIGURES:
            return interval
        half = float(precision.last_digit(number)) / 2
        sources = [size for size in self._sizes if abs(size - float(number)) <= half * 1.001]
        if float(number) in self._given_sizes or any(are_close(s, float(number)) for s in sources):
            return interval
        has_two_digits = max(figures_written(number), places_written(number)) > 1
        if not precision.is_coarse(number):
            return rounded_from(number)
        if is_lenient and has_two_digits:
            return interval.widened(precision.last_digit(number) / 2)
        for size in sources if is_lenient or figures_written(number) > 1 else ():
            interval = interval.joined(_point(size))
        return interval

    @cached_property
    def _nearest_cells(self) -> list[str]:
        names = (name for formula in self.context for name in formula.names)
        return self._graph.nearest(names, _MOST_CELLS_RECALLED)

    @cached_property
    def _given_sizes(self) -> set[float]:
        graph = self._graph
        cells = self._nearest_cells
        givens = (c for c in cells if c in graph.values and c not in graph.steps)
        is_exact = (c for c in givens if c not in graph.gaps and c not in graph.sides)
        return {
            abs(self.page[c])
            for c in is_exact
            if c not in graph.symbols or graph.symbols[c].stem != "#"
        }

    @cached_property
    def _sizes(self) -> list[float]:
        return list(
            islice((abs(v) for v in self._values_used() if not isnan(v)), _MOST_VALUES_RECALLED)
        )

    def _values_used(self) -> Iterator[float]:
        steps = map(self._graph.formula, self._nearest_cells)
        for formula in (*self.context, *filter(None, steps)):
            if formula.size < 80:
                parts = (part for part in formula.walk() if isinstance(part, Op | Name))
                yield from map(self.page.of, parts)
