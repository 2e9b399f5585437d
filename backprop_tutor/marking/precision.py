"""How close a typed number has to be."""

from dataclasses import dataclass
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal

from backprop_tutor.notation.numbers import SHORT_FIGURES, Value, as_decimal, is_short, to_figures
from backprop_tutor.solver.working import USUAL_FIGURES

# An answer such as sqrt(2)^2 is off in its fiftieth digit, and is still exactly right.
_TRUSTED_FIGURES = 30
_FIGURES_OF_A_FLOAT32 = 6
_MOST_BY_HAND = 12


def typed_number(value: Value) -> Decimal:
    return to_figures(as_decimal(value), _TRUSTED_FIGURES)


@dataclass(frozen=True)
class Target:
    """A value, and the typed numbers that count as it."""

    number: Decimal
    margin: Decimal | None
    """If None, only the number itself or a correct rounding of it counts."""
    figures: int = USUAL_FIGURES

    @classmethod
    def of(cls, value: Value, figures: int = USUAL_FIGURES, *, loose: bool = False) -> "Target":
        number = typed_number(value)
        if not number or (not loose and is_short(value)):
            return cls(number, None, figures)
        return cls(number, Decimal(1).scaleb(number.adjusted() - figures + 1), figures)

    def spanning(self, low: Decimal, high: Decimal) -> "Target":
        """Everything from low to high, and whatever those round to."""
        if low == high:
            return self
        rounding = Decimal(5).scaleb(max(-low, high).adjusted() - self.figures)
        margin = rounding if self.margin is None else self.margin
        return Target((low + high) / 2, (high - low) / 2 + margin, self.figures)

    def accepts(self, typed: Decimal) -> bool:
        if self.margin is not None:
            return abs(typed - self.number) <= self.margin
        if typed == self.number or self._is_off_by_a_floats_noise(typed):
            return True
        return abs(typed - self.number) * 100 <= abs(self.number) and any(
            self.rounds_to(typed, figures) for figures in range(self.figures, SHORT_FIGURES)
        )

    def _is_off_by_a_floats_noise(self, typed: Decimal) -> bool:
        """As 0.30000000000000004 from Python is, or 0.10000000149011612 from PyTorch."""
        noise = abs(self.number).scaleb(-max(_FIGURES_OF_A_FLOAT32, self.figures + 1))
        return abs(typed - self.number) <= noise and to_figures(typed, _MOST_BY_HAND) != typed

    def rounds_to(self, typed: Decimal, figures: int) -> bool:
        """A tie may go either way, since schools teach both."""
        ways = (ROUND_HALF_UP, ROUND_HALF_DOWN)
        return any(to_figures(self.number, figures, way) == typed for way in ways)

    @property
    def reach(self) -> Decimal:
        """The farthest from the number that an accepted answer lies."""
        if self.margin is not None:
            return self.margin
        return abs(to_figures(self.number, self.figures) - self.number)
