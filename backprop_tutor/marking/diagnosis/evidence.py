"""A typed answer as evidence: how well an outcome fits it, and how easily chance would."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from math import inf, isfinite, prod
from typing import NamedTuple

from backprop_tutor.marking.diagnosis.outcomes import Outcome, Outcomes
from backprop_tutor.marking.precision import FEWEST_DIGITS
from backprop_tutor.notation.numbers import figures_in
from backprop_tutor.notation.precision import USUAL_FIGURES

_USUAL_DRIFT, _FURTHEST_DRIFT = 0.008, 0.06
_LEAST_CHANCE = 1e-30
_MOST_FIGURES = 7
"""A number that was copied from a program is no stronger evidence than this."""
_MOST_FIGURES_AFTER_DRIFT = 4
_LARGEST_ROUND_NUMBER = 20
_CHANCE_OF_A_ROUND_NUMBER = 1 / 40
_OF_ANY_SIZE, _OF_THE_KEYS_SIZE, _CLOSE_TO_THE_KEY = 0.02, 0.06, 0.06
_DRIFTED, _SHORT, _LONG_AND_DRIFTED = 0.4, 0.15, 0.25


@lru_cache(maxsize=256)
def _power_of_ten(exponent: int) -> float:
    return float(Decimal(1).scaleb(exponent))


class Written(NamedTuple):
    number: Decimal
    figures: int

    @classmethod
    def of(cls, number: Decimal, figures: int | None) -> "Written":
        return cls(number, min(max(figures or 0, figures_in(number)), _MOST_FIGURES))

    @property
    def unit(self) -> float:
        """What its last figure is worth."""
        return _power_of_ten(self.number.adjusted() + 1 - self.figures)

    @property
    def reach(self) -> float:
        """Beyond this, no prediction fits well enough to count."""
        return _FURTHEST_DRIFT * abs(float(self.number))

    def is_rounded_from(self, predicted: float) -> bool:
        """Or cut short, as 0.666 is from 2/3."""
        lost = (predicted - float(self.number)) * (1 if predicted > 0 else -1)
        return -0.51 * self.unit <= lost < 0.99 * self.unit

    def fit(self, predicted: float) -> float:
        """1 if it is the prediction to the figures typed, and less for each figure that differs."""
        gap = abs(float(self.number) - predicted)
        if not isfinite(gap):
            return 0
        # Zeros at the end are often left off.
        if gap <= 0.51 * self.unit / 10 ** max(0, USUAL_FIGURES - self.figures) * bool(self.number):
            return 1
        if self.figures < FEWEST_DIGITS or not gap <= self.reach:
            return 0
        short = _SHORT if self.figures < USUAL_FIGURES else 1
        if gap <= 0.51 * self.unit:
            return short
        is_long = self.figures > _MOST_FIGURES_AFTER_DRIFT
        drift = _DRIFTED * min(1, self.unit / gap) * (_LONG_AND_DRIFTED if is_long else 1)
        return short * drift * min(1, max(_USUAL_DRIFT * abs(predicted), self.unit) / gap) ** 2

    def by_chance(self, key: float) -> float:
        """People guess round numbers, numbers of about the key's size, and numbers close to it."""
        number, unit = float(self.number), self.unit
        is_round = abs(number) <= _LARGEST_ROUND_NUMBER and (2 * number).is_integer()
        if is_round or not 0 < unit < inf:
            return _CHANCE_OF_A_ROUND_NUMBER
        size = abs(key) or 1
        gap = abs(number - key)
        chance = _OF_ANY_SIZE / abs(number) + _CLOSE_TO_THE_KEY / max(gap, unit) * (gap < size)
        chance += _OF_THE_KEYS_SIZE / size if abs(number) <= 3 * size else 0
        return min(chance * unit, _CHANCE_OF_A_ROUND_NUMBER)


def fit(written: Sequence[Written], outcome: Outcome, least: float = 0) -> float:
    closeness = 1.0
    for one, predicted in zip(written, outcome.numbers, strict=True):
        if (closeness := closeness * one.fit(predicted)) <= least:
            return 0
    return closeness


def is_reproduced(written: Sequence[Written], outcome: Outcome) -> bool:
    """Whether the exact outcome, with some ordinary rounding, really gives what was written."""
    return all(
        one.is_rounded_from(float(key)) or outcome.method.may_round_to(cell, *one)
        for one, cell, key in zip(
            written, outcome.method.cells, outcome.method.numbers, strict=True
        )
    )


@dataclass(frozen=True, eq=False)
class Answered:
    find_starts: Callable[[], Sequence[Outcomes]]
    """Put off, since a script that is all right is never weighed."""
    written: Sequence[Written]
    is_wrong: bool
    is_set_up_rightly: bool = False

    @cached_property
    def starts(self) -> Sequence[Outcomes]:
        """From the student's own earlier values, and then from the right ones."""
        return self.find_starts()

    @cached_property
    def wrong_cells(self) -> list[int]:
        pairs = enumerate(zip(self.written, self.starts[0].right.numbers, strict=True))
        wrong = [at for at, (one, key) in pairs if one.fit(key) < _SHORT * _DRIFTED]
        return wrong or list(range(len(self.written)))

    @property
    def is_one_line(self) -> bool:
        return len(self.starts[0].route.steps) == 1

    @property
    def stands_alone(self) -> bool:
        """Whether the student's earlier answers make no difference to it."""
        return not self.starts[0].right.differs(self.starts[-1].right)

    @property
    def has_a_right_entry(self) -> bool:
        return not self.is_wrong or len(self.wrong_cells) < len(self.written)

    @property
    def by_chance(self) -> float:
        keys = (start.right.numbers for start in self.starts)
        chances = (
            prod(self.written[at].by_chance(key[at]) for at in self.wrong_cells) for key in keys
        )
        return max(_LEAST_CHANCE, *chances)
