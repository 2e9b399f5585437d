"""What stands before the last link of an answer such as 'z1 = 2*3 = 6'."""

import re
from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from backprop_tutor.errors import Unreadable
from backprop_tutor.marking.keys import typed_number
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.formula import Name
from backprop_tutor.notation.intervals import Interval, interval_of
from backprop_tutor.notation.numbers import MathError, show
from backprop_tutor.notation.precision import Precision
from backprop_tutor.notation.printing import Style
from backprop_tutor.notation.reading import Reading, read_numbers
from backprop_tutor.notation.spelling import links, normalised, spellings
from backprop_tutor.notation.symbols import symbol
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.solver.working import Plan, Working

_CLEARLY_APART = Decimal("0.05")
_LONGEST_ECHO = 60


def _folded(name: str) -> str:
    return re.sub(r"[ _()\[\],]", "", name).lower()


@lru_cache(maxsize=16)
def _steps_by_label(plan: Plan, notation: Notation) -> dict[str, str]:
    return {_folded(shown): n for n in plan.steps for shown in spellings(n, notation)}


def named_by(typed: str, names: Collection[str], notation: Notation) -> str | None:
    """The value that goes by this label. Letter case counts only where it has to."""
    with suppress(Unreadable):
        wanted = normalised(typed)
        fits = [(shown, name) for name in sorted(names) for shown in spellings(name, notation)]
        fits = [(shown, name) for shown, name in fits if _folded(shown) == _folded(wanted)]
        fits.sort(key=lambda fit: fit[0].swapcase()[:1] == wanted[:1])
        return fits[0][1] if fits else None
    return None


def refuse_anothers_label(working: Working, part: NumberPart, text: str) -> None:
    """Goes by the names alone, so it gives nothing away."""
    plan, label = working.plan, working.notation.label
    *earlier, _ = map(_folded, links(text))
    if not earlier or not (named := _steps_by_label(plan, working.notation).get(earlier[0])):
        return
    # People write f for new f, and ∂R/∂f for ∂R/∂β₀, which is a copy of it.
    formulas = (plan.steps[cell].formula for cell in part.quantity.cells)
    same = [part.name, *part.quantity.cells, *(f.name for f in formulas if isinstance(f, Name))]
    same += [symbol(name).timeless for name in same]
    if _folded(named) not in map(_folded, same):
        raise Unreadable(f"that is {label(named)}, and I am asking for {label(part.name)}")


def false_link(text: str, style: Style) -> str:
    """The first link between two numbers that no rounding could make true, in words."""
    for left, right in pairwise(filter(None, map(_number, links(text)))):
        if not _could_be_equal(left, right):
            worked, other = (
                (right, left) if left.figures[0] and not right.figures[0] else (left, right)
            )
            sum_, said = (style.text(side.formula)[:_LONGEST_ECHO] for side in (worked, other))
            value = "" if worked.figures[0] else f" {show(worked.values[0])},"
            return f"On the way, {sum_} is{value} not {said}."
    return ""


def _number(link: str) -> Reading | None:
    with suppress(Unreadable):
        readings = read_numbers(link, e_is_taken=True)
        return readings[0] if len(readings) == 1 else None
    return None


def _could_be_equal(*sides: Reading) -> bool:
    if len({side.values for side in sides}) == 1:
        return True
    intervals = []
    for side in sides:
        number = typed_number(side.values[0])
        last_digit = Precision(side.figures[0]).unit(number) / 2 if side.figures[0] else Decimal(0)
        interval = Interval(number, number).widened(max(last_digit, _CLEARLY_APART * abs(number)))
        try:
            rounded = interval_of(
                side.formula, {}, lambda s, _: Precision(2).perhaps_rounded(s), regroups=False
            )
        except MathError:
            return True
        intervals.append(interval.joined(rounded))
    return max(interval.low for interval in intervals) < min(
        interval.high for interval in intervals
    )
