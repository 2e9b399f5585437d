"""Significant figures and decimal places, and what a rounded number may stand for."""

from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import NamedTuple

from backprop_tutor.notation.intervals import WIDE, Interval
from backprop_tutor.notation.numbers import to_figures

USUAL_FIGURES = 3
FEWEST_DIGITS = 2
"""The fewest figures, or decimal places, that anyone ordinarily keeps."""

_JUST_UNDER_A_HALF = Decimal("0.4999")


class Precision(NamedTuple):
    """Rounding to so many significant figures, or to so many decimal places."""

    digits: int
    counts_places: bool = False

    def unit(self, number: Decimal) -> Decimal:
        """What the last digit kept is worth."""
        first = -1 if self.counts_places else number.adjusted()
        return Decimal(1).scaleb(first + 1 - self.digits)

    def rounded(self, interval: Interval, more_digits: int = 0) -> Interval:
        """A tie may go either way, since schools teach both."""
        digits = self.digits + more_digits
        low = self._cut(
            interval.low, digits, ROUND_HALF_DOWN if interval.low > 0 else ROUND_HALF_UP
        )
        high = self._cut(
            interval.high, digits, ROUND_HALF_UP if interval.high > 0 else ROUND_HALF_DOWN
        )
        return Interval(low, high)

    def _cut(self, number: Decimal, digits: int, ties: str) -> Decimal:
        if not self.counts_places:
            return to_figures(number, digits, ties)
        if number.adjusted() + digits >= WIDE.prec - 1:
            return number
        return number.quantize(Decimal(1).scaleb(-digits), ties, WIDE)

    def before_rounding(self, number: Decimal) -> Interval:
        return Interval(number, number).widened(self.unit(number) * _JUST_UNDER_A_HALF)

    def perhaps_rounded(self, interval: Interval) -> Interval:
        """Left alone, rounded, or rounded to more digits first: a table's 0.6225 gives 0.623."""
        return _perhaps_rounded(self, interval)


@lru_cache(maxsize=8192)
def _perhaps_rounded(precision: Precision, interval: Interval) -> Interval:
    if interval.low == interval.high and precision.rounded(interval) == interval:
        return interval
    for more_digits in (2, 1, 0):
        interval = interval.joined(precision.rounded(interval, more_digits))
    return interval


def figures_written(number: Decimal) -> int:
    """Returns how many significant figures it was written with: three for 0.690."""
    return len(number.as_tuple().digits) if number else 0


def places_written(number: Decimal) -> int:
    return -int(number.as_tuple().exponent)


def is_coarse(number: Decimal) -> bool:
    """Whether it has neither the usual figures nor that many decimal places."""
    return max(figures_written(number), places_written(number)) < USUAL_FIGURES


def last_digit(number: Decimal) -> Decimal:
    """Returns what its last digit is worth. The zeros of 3269000 may only hold places."""
    if places_written(number) or figures_written(number) <= USUAL_FIGURES:
        return Decimal(1).scaleb(-places_written(number))
    unit = Decimal(1).scaleb(-places_written(number.normalize()))
    return min(unit, Precision(USUAL_FIGURES).unit(number))


def rounded_from(number: Decimal) -> Interval:
    """Returns all that a written result may stand for. A lone digit is taken at its word."""
    unit = last_digit(number)
    if figures_written(number) < 2 and is_coarse(number):
        unit = Precision(USUAL_FIGURES).unit(number) if number else Decimal("0.001")
    interval = Interval(number, number).widened(unit / 2)
    if is_coarse(number) or places_written(number) <= 0:
        return interval
    before_it_was_cut_short = WIDE.add(number, unit.copy_sign(number) * Decimal("0.999"))
    return interval.joined(Interval(before_it_was_cut_short, before_it_was_cut_short))
