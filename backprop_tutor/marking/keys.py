"""A key, and the typed numbers that are that key itself, in full or rounded."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from backprop_tutor.notation.formula import Formula, Num, operands
from backprop_tutor.notation.intervals import Interval
from backprop_tutor.notation.numbers import (
    SHORT_FIGURES,
    Value,
    as_decimal,
    figures_in,
    is_short,
    to_figures,
)
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.precision import FEWEST_DIGITS, USUAL_FIGURES, Precision

# An answer such as sqrt(2)^2 is off in its fiftieth digit, and is still exactly right.
_TRUSTED_FIGURES = 30
_FIGURES_OF_A_FLOAT32 = 6
_MOST_FIGURES_BY_HAND = 12


def typed_number(value: Value) -> Decimal:
    return to_figures(as_decimal(value), _TRUSTED_FIGURES)


def as_written(formula: Formula) -> Interval | None:
    """Returns what a lone decimal such as 0.333 may have been rounded from."""
    (part,) = operands(formula, "neg")
    if not isinstance(part, Num) or part.value.is_Integer or not is_short(part.value):
        return None
    number = as_decimal(evaluate(formula, {})).normalize()
    figures = figures_in(number)
    # Of those with two figures, 2.4 and 0.25 are far likelier to be exact than 0.67 is.
    looks_exact = abs(number) > 1 or number.as_tuple().digits[-1] == 5
    if figures < FEWEST_DIGITS or (figures == FEWEST_DIGITS and looks_exact):
        return None
    return Precision(figures).before_rounding(number)


@dataclass(frozen=True)
class Key:
    number: Decimal
    interval: Interval
    """The number, or all that it may stand for if its author wrote it rounded."""
    margin: Decimal | None
    """How far off an answer may be. If None, only the key or a correct rounding of it counts."""
    figures: int = USUAL_FIGURES

    @classmethod
    def of(cls, value: Value, figures: int = USUAL_FIGURES, *, loose: bool = False) -> "Key":
        """Returns the key for a value. One that does not end may be a unit off at its end."""
        number = typed_number(value)
        is_exact = not number or (not loose and is_short(value))
        margin = None if is_exact else Precision(figures).unit(number)
        return cls(number, Interval(number, number), margin, figures)

    @cached_property
    def accepted(self) -> list[Interval]:
        if self.margin is not None:
            return [self.interval.widened(self.margin)]
        longest = max(figures_in(end) for end in self.interval)
        counts = range(self.figures, min(longest, max(SHORT_FIGURES, self.figures + 1)))
        ends = {end for count in counts for end in Precision(count).rounded(self.interval)}
        return [self.interval, *(Interval(end, end) for end in sorted(ends))]

    def accepts(self, typed: Decimal) -> bool:
        return any(one.holds(typed) for one in self.accepted) or self._is_off_by_noise(typed)

    def _is_off_by_noise(self, typed: Decimal) -> bool:
        """Says whether it is the key as a program prints it, such as 0.30000000000000004."""
        if self.margin is not None:
            return False
        noise = abs(self.number).scaleb(-max(_FIGURES_OF_A_FLOAT32, self.figures + 1))
        return abs(typed - self.number) <= noise and figures_in(typed) > _MOST_FIGURES_BY_HAND

    @property
    def reach(self) -> Decimal:
        """Returns the farthest from the number that an accepted answer lies."""
        return max(abs(end - self.number) for interval in self.accepted for end in interval)
