"""Rounding, as it is judged by the figures that were written."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from statistics import median_low

from backprop_tutor.marking.rounding import Way
from backprop_tutor.marking.spans import WIDE, Blur, Span
from backprop_tutor.solver.working import USUAL_FIGURES

_MOST_DIGITS_KEPT = 4
"""Someone who copies nine digits from a calculator may still have put in four."""
_NOISE = Decimal("1e-14")
_NEARLY_WHOLE = Decimal("0.05")


def figures_of(number: Decimal) -> int:
    return len(number.as_tuple().digits) if number else 0


def places_of(number: Decimal) -> int:
    return -int(number.as_tuple().exponent)


def is_coarse(number: Decimal) -> bool:
    return max(figures_of(number), places_of(number)) < USUAL_FIGURES


def overlap(one: Span, other: Span) -> bool:
    noise = _NOISE * max(abs(one.low), abs(one.high))
    return one.low - noise <= other.high and other.low <= one.high + noise


def _last_digit(number: Decimal) -> Decimal:
    """The noughts that end 3269000 may only hold places, though not those that end 120."""
    if places_of(number) or figures_of(number) <= USUAL_FIGURES:
        return Decimal(1).scaleb(-places_of(number))
    return min(Decimal(1).scaleb(-places_of(number.normalize())), Way(USUAL_FIGURES).unit(number))


def may_be_rounded(number: Decimal) -> bool:
    return _last_digit(number) != 1


def before_rounding(number: Decimal, *, is_lenient: bool = False) -> Span:
    """What a result may stand for. A lone digit is taken at its word, unless we are lenient."""
    unit = _last_digit(number)
    if figures_of(number) < 2 and places_of(number) < USUAL_FIGURES:
        if not is_lenient:
            unit = Way(USUAL_FIGURES).unit(number) if number else Decimal("0.001")
        elif places_of(number) <= 0:
            unit = 2 * _NEARLY_WHOLE * (abs(number) or Decimal("0.1"))
    span = Span(number, number).widened(unit / 2)
    is_cut_short = figures_of(number) >= USUAL_FIGURES and places_of(number) > 0
    further = WIDE.add(number, unit.copy_sign(number) * Decimal("0.999"))
    return span.joined(Span(further, further)) if is_cut_short else span


@dataclass
class Precision:
    """How many digits the page keeps, going by its results that had to be rounded."""

    results: list[Decimal] = field(default_factory=list)

    def blur(self, latest: Sequence[Decimal] = (), *, is_lenient: bool = False) -> Blur:
        """A page that keeps three figures shows it in large numbers, and one of places in small."""
        seen = latest if is_lenient and latest else (*self.results[-30:], *latest)
        ways = [
            Way(min(max(median_low(map(count, seen)), 2), _MOST_DIGITS_KEPT), count is places_of)
            if seen
            else Way(USUAL_FIGURES, count is places_of)
            for count in (figures_of, places_of)
        ]

        def blurred(span: Span, op: str) -> Span:
            return min(ways, key=lambda way: way.unit(span.high or span.low)).perhaps_rounded(span)

        return blurred
