"""The numbers that rounding really leads to for one answer, from the simulated students' results.

The students are a sample. Close to the exact value their results are dense, so the range that they
cover stands for every way of rounding. Further off, only a number that one of them got counts.
"""

from bisect import bisect_left, bisect_right
from decimal import Decimal
from functools import cached_property
from math import floor, isfinite, log10
from typing import NamedTuple

import numpy as np

from backprop_tutor.notation.compiling import quietly
from backprop_tutor.notation.floats import Floats
from backprop_tutor.notation.intervals import Interval
from backprop_tutor.notation.precision import FEWEST_DIGITS, USUAL_FIGURES, Precision
from backprop_tutor.solver import ways_of_rounding as ways
from backprop_tutor.solver.rounding import RoundedWork

CLOSE_SHARE, CLOSE_UNITS = 0.05, 3
"""A result is close within this share of the value, or so many units of the last digit kept."""
CLOSE_TO_ZERO = 0.01
"""Where terms cancel to 0, rounding leaves something small, which is no share of the key."""
ALLOWANCE = 1.25
"""A range is stretched by this, for the ways of rounding that the sample lacks."""

_HALF = 0.500001
_SCATTERED = 12


class Reach:
    """`size` is what an error is measured against: the value, or a weight's move."""

    def __init__(self, work: RoundedWork, cell: str, exact: float, size: float) -> None:
        self._exact, self._size, self._figures = exact, size, work.figures_of(cell)
        self._as_asked = Precision(self._figures)
        self._results = np.full(ways.STUDENTS, work.results(cell))
        self.unrounded = float(self._results[ways.ROUNDS_NOTHING])
        """The result of a student who rounds nothing but their earlier answers."""
        self._extremes = _extremes(self._results, exact)
        is_wide = self._extremes[1] - self._extremes[0] > abs(exact)
        # Where more figures are asked for, they tame the route, however far three may stray.
        is_tamed = work.figures > USUAL_FIGURES
        if exact and is_wide and not is_tamed and _is_chaotic(self._results, exact):
            # Only the student who rounds nothing is left, with no range around their result.
            self._results, self._exact = np.full(ways.STUDENTS, self.unrounded), self.unrounded
        self._groups: dict[tuple[Precision | None, Precision], _Group] = {}

    def _group(self, precision: Precision | None, last_line: Precision) -> "_Group":
        """Returns the results of those with that precision, or with the figures asked for."""
        if (precision, last_line) not in self._groups:
            self._groups[precision, last_line] = self._new_group(precision, last_line)
        return self._groups[precision, last_line]

    def _new_group(self, precision: Precision | None, last_line: Precision) -> "_Group":
        results = self._results[ways.GROUPS[precision] if precision else ways.AS_ASKED]
        ordered = np.sort(results[np.isfinite(results)]).tolist()
        unit = _unit(self._exact or 1, last_line)
        limit = max(CLOSE_SHARE * self._size, CLOSE_UNITS * unit) if self._exact else CLOSE_TO_ZERO
        least, most = sorted((self._exact, self.unrounded))
        close = ordered[bisect_left(ordered, least - limit) : bisect_right(ordered, most + limit)]
        below, above = (min(close[0] - least, 0), max(close[-1] - most, 0)) if close else (0, 0)
        return _Group(ordered, last_line, least + ALLOWANCE * below, most + ALLOWANCE * above)

    @cached_property
    def as_asked(self) -> list[Interval]:
        """Returns what those who keep the figures asked for get, before they round it."""
        if not isfinite(self._exact + self.unrounded):
            return []
        results, _, low, high = self._group(None, self._as_asked)
        others = {*results[: bisect_left(results, low)], *results[bisect_right(results, high) :]}
        points = (Interval(point, point) for point in map(as_typed, others))
        return [Interval(as_typed(low), as_typed(high)), *points]

    def is_written_as_asked(self, number: float) -> bool:
        """Says whether one who keeps the figures asked for may write the number."""
        return self._group(None, self._as_asked).gives(number)

    def precision_that_gives(self, typed: Decimal, figures: int) -> Precision | None:
        """Returns the finest that gives the number, which was written with so many figures."""
        number, as_asked = float(typed), self._as_asked
        if not self.is_worth_a_look(number):
            return None
        for precision in (None, *ways.FEWER_DIGITS):
            # Where the answer's figures are announced, even a careless student may give them.
            last_lines = [precision or as_asked]
            if precision and self._figures > USUAL_FIGURES:
                last_lines.append(as_asked)
            for last in last_lines:
                if _fits_in(typed, figures, last) and self._group(precision, last).gives(number):
                    return precision or as_asked
        return None

    def is_worth_a_look(self, number: float) -> bool:
        """Says whether it is anywhere near the results. Most wrong answers are not."""
        low, high = self._extremes
        slack = CLOSE_SHARE * abs(number) + _HALF * 10**-FEWEST_DIGITS + (high - low) / 4
        return bool(low - slack <= number <= high + slack)

    def precision_before_the_last_line(self, typed: Decimal, figures: int) -> Precision | None:
        """Returns one that gives the number if the last line keeps more digits than the rest."""
        if figures < FEWEST_DIGITS or not self.is_worth_a_look(float(typed)):
            return None
        half_a_unit = _HALF * float(Precision(figures).unit(typed))
        if abs(self.unrounded - float(typed)) <= half_a_unit:
            return Precision(figures)
        gives_it = abs(self._results - float(typed)) <= half_a_unit
        groups = ways.GROUPS.items()
        return next((one for one, group in groups if gives_it[group][: ways.STEADY].any()), None)

    def may_give(self, typed: Decimal, figures: int) -> bool:
        """Says whether some precision gives the number, in every line or in all but the last."""
        in_every_line = self.precision_that_gives(typed, figures)
        return bool(in_every_line or self.precision_before_the_last_line(typed, figures))

    def with_fewer_digits(self) -> list[Decimal]:
        """Returns the numbers that the students write down, the nearest to the exact one first."""
        with quietly():
            written = ways.rounded(self._results, *ways.precisions(self._figures))
        numbers = filter(isfinite, set(written[ways.AS_ASKED.stop :].tolist()))
        return list(map(as_typed, sorted(numbers, key=lambda n: (abs(n - self._exact), n))))


class _Group(NamedTuple):
    """The results of the students who keep one precision, and the range of the close ones."""

    ordered: list[float]
    last_line: Precision
    low: float
    high: float

    def gives(self, number: float) -> bool:
        """Says whether a result rounds to the number. Just under 1.0, a unit is a tenth as big."""
        if not number and not self.last_line.counts_places:
            return 0 in self.ordered or self.low <= 0 <= self.high
        inner, outer = (_HALF * _unit(number * by, self.last_line) for by in (1 - 1e-9, 1 + 1e-9))
        least, most = (
            (number - inner, number + outer) if number > 0 else (number - outer, number + inner)
        )
        is_in_range = least <= self.high and self.low <= most
        return is_in_range or bisect_left(self.ordered, least) < bisect_right(self.ordered, most)


def _unit(number: float, precision: Precision) -> float:
    """Returns what the last digit kept is worth."""
    if precision.counts_places or not isfinite(number):
        return 10.0**-precision.digits
    return 10.0 ** (floor(log10(abs(number))) + 1 - precision.digits)


def _extremes(results: Floats, exact: float) -> tuple[float, float]:
    finite = results[np.isfinite(results)]
    return float(finite.min(initial=exact)), float(finite.max(initial=exact))


def _is_chaotic(results: Floats, exact: float) -> bool:
    """Says whether those who keep the figures asked for end all over, as any guess might."""
    with quietly():
        errors = (results[ways.AS_ASKED] - exact) / (exact / 2)
        far_off = errors[abs(errors) > 1].round(1)
    return len(set(far_off.tolist())) > _SCATTERED


def as_typed(number: float) -> Decimal:
    """Returns a float as a decimal, without the noise in its last digits."""
    return Decimal(f"{number:.12g}")


def _fits_in(typed: Decimal, figures: int, precision: Precision) -> bool:
    """Says whether a number written with so many figures has no more digits than are kept."""
    if not typed:
        return True
    places = figures - typed.adjusted() - 1
    return (places if precision.counts_places else figures) <= precision.digits
