"""The ordinary ways of rounding, as a table with one column for each simulated student.

Every student uses the right formulas. They differ in how many digits they keep, which results they
write down and so round, which way a tie goes, and the order of their terms and factors.
"""

from enum import IntFlag, auto
from functools import cache
from itertools import product
from random import Random

import numpy as np

from backprop_tutor.notation.floats import Floats
from backprop_tutor.notation.precision import Precision


class Result(IntFlag):
    """A kind of result that a student may write down."""

    LOOKUP = auto()
    """A function's value, from a table or a calculator's key."""
    LINE = auto()
    """A named step."""
    TERM = auto()
    """A product or a quotient within a line."""
    BRACKET = auto()
    """A sum or a power within a line."""
    PAIR = auto()
    """The first two terms of a longer sum, or the first two factors of a longer product."""
    PARTIAL = auto()
    """More of a sum or a product than that, but not all of it."""


_EVERY_LINE = Result.LOOKUP | Result.LINE
_STEADY_HABITS = (
    Result(0),
    Result.LOOKUP,
    Result.LINE,
    _EVERY_LINE,
    _EVERY_LINE | Result.TERM,
    _EVERY_LINE | Result.BRACKET,
    _EVERY_LINE | Result.TERM | Result.BRACKET,
    _EVERY_LINE | Result.TERM | Result.BRACKET | Result.PAIR | Result.PARTIAL,
)
_TIE_UP, _TIE_DOWN = 1 + 1e-11, 1 - 1e-11
_STEADY = list(product(_STEADY_HABITS, (_TIE_UP, _TIE_DOWN), (False, True)))
"""Each has one habit throughout: what is rounded, where a tie goes, and whether printed values are
used as they stand. The other students decide afresh at each result."""

FEWER_DIGITS = (
    *(Precision(figures) for figures in (4, 3, 2)),
    *(Precision(places, counts_places=True) for places in (5, 4, 3, 2)),
)
GROUP = 96
"""How many students keep each of those precisions."""
AS_ASKED = slice(0, 2 * GROUP)
"""The students who keep the figures that are asked for. Each group of FEWER_DIGITS follows."""
GROUPS = {
    precision: slice(AS_ASKED.stop + GROUP * at, AS_ASKED.stop + GROUP * (at + 1))
    for at, precision in enumerate(FEWER_DIGITS)
}
STUDENTS = AS_ASKED.stop + GROUP * len(FEWER_DIGITS)
STEADY = len(_STEADY)
"""So many students at the start of each group but the first are steady."""
ROUNDS_NOTHING = GROUP
"""The first steady student."""

_EVERYONE = np.arange(STUDENTS)
_PLACE_IN_GROUP = _EVERYONE % GROUP
KEEPS_WHAT_IS_ASKED = AS_ASKED.stop > _EVERYONE
IS_STEADY = (STEADY > _PLACE_IN_GROUP) & (_EVERYONE >= GROUP)

TURNS = 97
"""A long working comes back to the same random choices after so many results."""
_DRAWS = np.frombuffer(Random(0).randbytes(3 * TURNS * STUDENTS), np.uint8) / 256
_ROUNDS, _TIES, _OTHER = _DRAWS.reshape(3, TURNS, STUDENTS)

_HABIT, _STEADY_TIE, _STEADY_READER = np.array(_STEADY)[_PLACE_IN_GROUP % STEADY].T
_TIE = np.where(IS_STEADY, _STEADY_TIE, np.where(_TIES < 0.5, _TIE_UP, _TIE_DOWN))
_SHARES = np.array([0.4, 0.5, 0.5, 0.7, 0.7, 0.85, 1, 1])
_SHARE_ROUNDED = _SHARES[_EVERYONE % len(_SHARES)]
_STOPS_AFTER_A_PAIR = _EVERYONE % len(_SHARES) == len(_SHARES) - 1
"""These write down every line, and two neighbours such as A · (1 − A), but no longer piece."""
READS_PRINTED_VALUES = np.where(IS_STEADY, _STEADY_READER, _OTHER[0] < 0.5) == 1
HEEDS_A_LINES_FIGURES = KEEPS_WHAT_IS_ASKED | (~IS_STEADY & (_OTHER[1] < 1 / 3))

_LOWEST_POWER = -300
_POWERS_OF_TEN = 10.0 ** np.arange(_LOWEST_POWER, 301)


def scale(numbers: Floats, digits: Floats, counts_figures: Floats) -> Floats:
    """Returns the power of ten that brings each number's last kept digit to the units' place."""
    places = digits - counts_figures * np.floor(np.log10(abs(numbers) + 1e-300) + 1)
    return _POWERS_OF_TEN.take(places.astype(int) - _LOWEST_POWER, mode="clip")


def rounded(numbers: Floats, digits: Floats, counts_figures: Floats, turn: int = 0) -> Floats:
    """Returns each student's number, rounded to their own count of figures or of places."""
    factor = scale(numbers, digits, counts_figures)
    return np.rint(numbers * factor * _TIE[turn % TURNS]) / factor


@cache
def precisions(figures_asked: int, is_announced: bool = False) -> tuple[Floats, Floats]:
    """Returns each student's digits, and 1 for those who count figures and not places.

    A line's figures may be announced, as they are for a weight that barely moves.
    """
    groups = [Precision(figures_asked)] * 2 + list(FEWER_DIGITS)
    digits, counts_places = np.repeat(np.array(groups, float), GROUP, axis=0).T
    heeds = HEEDS_A_LINES_FIGURES if is_announced else KEEPS_WHAT_IS_ASKED
    return np.where(heeds, figures_asked, digits), np.where(heeds, 1, 1 - counts_places)


@cache
def who_rounds(kind: Result, turn: int) -> Floats:
    """Returns whether each student rounds a result of this kind."""
    by_habit = (_HABIT.astype(int) & int(kind)) != 0
    by_chance = _ROUNDS[turn % TURNS] < _SHARE_ROUNDED
    if kind is Result.PARTIAL:
        by_chance &= ~_STOPS_AFTER_A_PAIR
    return np.where(IS_STEADY, by_habit, by_chance)


def draws(turn: int) -> Floats:
    """Returns a number from 0 to 1 for each student, which is 0 for the steady ones."""
    return _OTHER[turn % TURNS] * ~IS_STEADY


@cache
def order_of(count: int, turn: int) -> tuple[Floats, Floats]:
    """Returns an index that puts so many terms or factors in each student's own order.

    Those who round every line each start at another place, so that no two neighbours are missed.
    The others take a random order, unless they are steady.
    """
    keys = np.array([draws(turn + at) for at in range(count)])
    shuffled = np.argsort(keys, axis=0, kind="stable")
    rotated = (np.arange(count)[:, None] + _EVERYONE // len(_SHARES)) % count
    return np.where(~IS_STEADY & (_SHARE_ROUNDED == 1), rotated, shuffled), _EVERYONE
