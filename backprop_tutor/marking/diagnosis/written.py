"""A typed number as evidence: how likely it is from a given result, and from guessing."""

from decimal import Decimal
from functools import cached_property
from math import log, pi

import numpy as np

from backprop_tutor.notation.floats import Floats
from backprop_tutor.notation.numbers import figures_in
from backprop_tutor.notation.precision import FEWEST_DIGITS, USUAL_FIGURES

MOST_FIGURES = 7
"""A number that was copied from a program is no stronger evidence than this."""
EXACT, DRIFTED = 0.7, 0.3
"""The shares of students who write their result's own digits, and who round on the way to it."""
USUAL_DRIFT, FURTHEST_DRIFT = 0.003, 0.06

_WRITES_TWO_FIGURES, _FEWER_WITH_MANY_FIGURES = 0.15, 4
_HALF = 0.51
_SMALLEST = 1e-280
_LARGEST_ROUND_NUMBER, _CHANCE_OF_A_ROUND_NUMBER = 20, 1 / 40
_TIMES_THE_KEY, _DECADES = 3, 5
_MOST_CHANCE = 0.3
"""Even 2, for a weight that moves from 2 to 2.06, is some evidence that it was not updated."""


class Written:
    """A number, and how many significant figures it was written with."""

    def __init__(self, number: Decimal, figures: int | None = None) -> None:
        self.number = number
        self.figures = min(max(figures or 0, figures_in(number)), MOST_FIGURES)
        self.value = float(number)
        self.fits_a_float = not number or _SMALLEST < abs(self.value) < 1 / _SMALLEST
        self.unit = 10.0 ** (number.adjusted() + 1 - self.figures) if self.fits_a_float else 0
        """What its last figure is worth."""

    @cached_property
    def _finest_unit(self) -> float:
        """Zeros at the end are often left off, so 2.5 is taken for 2.50."""
        return self.unit / 10.0 ** max(0, USUAL_FIGURES - self.figures) * bool(self.number)

    def is_exactly(self, result: Floats) -> Floats:
        """Says whether it is the result, to the figures written and to three at least."""
        return abs(result - self.value) <= _HALF * self._finest_unit

    def is_rounded_from(self, result: float) -> bool:
        """Says whether it is the result rounded, or cut short as 0.666 is from 2/3."""
        lost = (result - self.value) * (1 if result > 0 else -1)
        return -_HALF * self.unit <= lost < 0.99 * self.unit

    def is_close_to(self, result: float) -> bool:
        """Says whether it is the result, give or take a little rounding."""
        slack = _HALF * self.unit if self.figures >= FEWEST_DIGITS else 0
        gap = abs(result - self.value)
        return self.is_exactly(result) or gap <= slack + USUAL_DRIFT * abs(self.value)

    def likelihood(self, result: Floats) -> Floats:
        """Returns the chance that a student writes this, if their method gives that result."""
        if not self.fits_a_float:
            return 0.0 * (result == 0)
        chance = EXACT * self.is_exactly(result)
        if not self.number:
            return chance
        gap = abs(result - self.value)
        # Rounding on the way mostly moves a result a little, but its errors have a long tail.
        width = max(USUAL_DRIFT * abs(self.value), self.unit / 2)
        cauchy = self.unit / width / pi / (1 + (gap / width) * (gap / width))
        drifted = share_drifted(self.figures) * cauchy * (gap <= FURTHEST_DRIFT * abs(self.value))
        if self.figures >= USUAL_FIGURES:
            return chance + drifted
        is_by_places = self.unit <= 10.0**-USUAL_FIGURES
        share = 1 if is_by_places else _WRITES_TWO_FIGURES * (self.figures >= FEWEST_DIGITS)
        is_rounded = (gap <= _HALF * self.unit) & (chance == 0)
        return chance + share * (drifted + EXACT * is_rounded)

    def chance_by_guessing(self, key: float, before: float | None) -> float:
        """Returns the chance of this number for the guesser who is likeliest to write it."""
        if not self.unit or not self.number:
            return _CHANCE_OF_A_ROUND_NUMBER
        chances = chances_by_guessing(self.value, self.unit, key, before)
        return float(min(max(chances), _MOST_CHANCE))


def share_drifted(figures: Floats) -> Floats:
    """Returns the share who rounded on the way. Few who write many figures have done so."""
    return DRIFTED / (1 + _FEWER_WITH_MANY_FIGURES * (figures > USUAL_FIGURES + 1))


def best_likelihood(numbers: Floats, results: Floats, units: Floats, figures: Floats) -> Floats:
    """Returns about what `Written.likelihood` gives for each result's own rounding."""
    finest_units = units / 10 ** np.maximum(0, USUAL_FIGURES - figures)
    is_in_full = abs(results - numbers) <= _HALF * finest_units
    share = _WRITES_TWO_FIGURES * (figures >= FEWEST_DIGITS)
    return np.where(is_in_full | (units <= 10.0**-USUAL_FIGURES), 1, share) * (EXACT + DRIFTED)


def chances_by_guessing(
    numbers: Floats, units: Floats, key: float, before: float | None
) -> tuple[Floats, ...]:
    """Returns each of five guessers' chances of writing each number, to its last unit.

    `before` is a weight's value before its update, if the key is its value after.
    """
    size, sizes, gaps = abs(key) or 1, abs(numbers), abs(numbers - key) + units
    move = abs(key - (before or 0)) or size
    spread = 2 * _DECADES * log(10)
    of_the_keys_size = (sizes <= _TIMES_THE_KEY * size) * units / (2 * _TIMES_THE_KEY * size)
    is_a_like_move = abs(numbers - (before or 0)) <= _TIMES_THE_KEY * move
    by_a_like_move = is_a_like_move * units / (2 * _TIMES_THE_KEY * move + units)
    of_any_size = (sizes > 0) * units / (spread * (sizes + _SMALLEST))
    close_to_the_key = (gaps < size) * units / (spread * gaps)
    is_round = (sizes <= _LARGEST_ROUND_NUMBER) & (numbers % 0.5 == 0)
    whole_or_half = is_round * _CHANCE_OF_A_ROUND_NUMBER
    return of_the_keys_size, by_a_like_move, of_any_size, close_to_the_key, whole_or_half
