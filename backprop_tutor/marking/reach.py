"""The numbers that rounding really leads to for one answer, from the simulated students' results.

The students are a sample. Close to the exact value their results are dense, so the range that they
cover stands for every way of rounding. Further off, only a number that one of them got counts.
"""

from decimal import Decimal
from functools import cached_property
from math import isfinite

import numpy as np

from backprop_tutor.notation.compiling import quietly
from backprop_tutor.notation.floats import Floats
from backprop_tutor.notation.intervals import Interval
from backprop_tutor.notation.precision import FEWEST_DIGITS, USUAL_FIGURES, Precision
from backprop_tutor.solver import ways_of_rounding as ways
from backprop_tutor.solver.rounding import RoundedWork

CLOSE_SHARE, CLOSE_UNITS = 0.05, 3
"""A result is close within this share of the value, or so many units of the last digit kept."""
ALLOWANCE = 1.25
"""A range is stretched by this, for the ways of rounding that the sample lacks."""

_HALF = 0.500001
_SCATTERED = 400


class Reach:
    """`size` is what an error is measured against: the value, or a weight's move."""

    def __init__(self, work: RoundedWork, cell: str, exact: float, size: float) -> None:
        self._results, self._exact, self._size = work.results(cell), exact, size
        if not isinstance(self._results, float) and _is_chaotic(self._results, exact):
            self._results = float(self._results[ways.ROUNDS_NOTHING])
        self._figures = work.figures_of(cell)
        self._is_one_number = isinstance(self._results, float)

    @cached_property
    def unrounded(self) -> float:
        """Returns the result of a student who rounds nothing but their earlier answers."""
        return float(self._results if self._is_one_number else self._results[ways.ROUNDS_NOTHING])

    def _of(self, students: slice) -> Floats:
        return np.array([self._results]) if self._is_one_number else self._results[students]

    def _range(self, results: Floats, precision: Precision) -> tuple[float, float]:
        """Returns the lowest and the highest of the results that are close."""
        unit = float(precision.unit(as_typed(self._exact))) if self._exact else 0
        limit = max(CLOSE_SHARE * self._size, CLOSE_UNITS * unit)
        least, most = sorted((self._exact, self.unrounded))
        close = results[(least - limit <= results) & (results <= most + limit)]
        below, above = close.min(initial=least) - least, close.max(initial=most) - most
        return least + ALLOWANCE * below, most + ALLOWANCE * above

    @cached_property
    def as_asked(self) -> list[Interval]:
        """Returns what those who keep the figures asked for get, before they round it."""
        if not isfinite(self._exact + self.unrounded):
            return []
        results = self._of(ways.AS_ASKED)
        low, high = self._range(results, Precision(self._figures))
        others = results[((results < low) | (high < results)) & np.isfinite(results)]
        points = map(as_typed, set(others.tolist()))
        return [Interval(as_typed(low), as_typed(high)), *(Interval(p, p) for p in points)]

    def precision_that_gives(self, typed: Decimal, figures: int) -> Precision | None:
        """Returns the finest that gives the number, which was written with so many figures."""
        number = float(typed)
        if not self.is_worth_a_look(number):
            return None
        groups = {Precision(self._figures): ways.AS_ASKED} | ways.GROUPS
        for precision, students in groups.items():
            # Where the answer's figures are announced, even a careless student may give them.
            last_lines = {precision, Precision(self._figures)}
            for last in last_lines if self._figures > USUAL_FIGURES else [precision]:
                if _fits_in(typed, figures, last):
                    results = self._of(students)
                    if self._rounds_to(number, results, self._range(results, precision), last):
                        return precision
        return None

    def is_worth_a_look(self, number: float) -> bool:
        """Says whether it is anywhere near the results. Most wrong answers are not."""
        low, high = self._extremes
        slack = 0.05 * abs(number) + 0.005 + (high - low)
        return low - slack <= number <= high + slack

    @cached_property
    def _extremes(self) -> tuple[float, float]:
        results = self._of(slice(None))
        finite = results[np.isfinite(results)]
        return float(finite.min(initial=np.inf)), float(finite.max(initial=-np.inf))

    @staticmethod
    def _rounds_to(
        number: float, results: Floats, close: tuple[float, float], precision: Precision
    ) -> bool:
        if close[0] <= number <= close[1]:
            return True
        candidates = np.append(results, close)
        with quietly():
            units = 1 / ways.scale(candidates, precision.digits, not precision.counts_places)
            return bool((abs(candidates - number) <= _HALF * units).any())

    def precision_before_the_last_line(self, typed: Decimal, figures: int) -> Precision | None:
        """Returns one that gives the number if the last line keeps more digits than the rest."""
        if figures < FEWEST_DIGITS or not self.is_worth_a_look(float(typed)):
            return None
        half_a_unit = _HALF * float(Precision(figures).unit(typed))
        if abs(self.unrounded - float(typed)) <= half_a_unit:
            return Precision(figures)
        for precision, students in ways.GROUPS.items():
            if (abs(self._of(students)[: ways.STEADY] - float(typed)) <= half_a_unit).any():
                return precision
        return None

    def with_fewer_digits(self) -> list[Decimal]:
        """Returns the numbers that the students write down, the nearest to the exact one first."""
        with quietly():
            written = ways.rounded(self._results, *ways.precisions(self._figures))
        numbers = {n for n in set(written[ways.AS_ASKED.stop :].tolist()) if isfinite(n)}
        return list(map(as_typed, sorted(numbers, key=lambda n: (abs(n - self._exact), n))))


def _is_chaotic(results: Floats, exact: float) -> bool:
    """Says whether most who keep the figures asked for end far off, so that any guess might."""
    with quietly():
        far_off = np.count_nonzero(abs(results[ways.AS_ASKED] - exact) > abs(exact) / 2)
    return bool(exact and far_off > ways.AS_ASKED.stop / 2 and len(np.unique(results)) > _SCATTERED)


def as_typed(number: float) -> Decimal:
    """Returns a float as a decimal, without the noise in its last digits."""
    return Decimal(f"{number:.12g}")


def _fits_in(typed: Decimal, figures: int, precision: Precision) -> bool:
    """Says whether a number written with so many figures has no more digits than are kept."""
    if not typed:
        return True
    places = figures - typed.adjusted() - 1
    return (places if precision.counts_places else figures) <= precision.digits
