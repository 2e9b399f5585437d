"""What can truly be said of a wrong number when no cause is known."""

from collections.abc import Iterator
from fractions import Fraction
from math import isclose

from backprop_tutor.marking.diagnosis.evidence import Evidence
from backprop_tutor.marking.diagnosis.outcomes import Outcomes
from backprop_tutor.marking.diagnosis.written import Written
from backprop_tutor.notation.formula import Name, Num, factored
from backprop_tutor.notation.numbers import as_decimal, exact, show
from backprop_tutor.notation.printing import PLAIN
from backprop_tutor.questions.explaining import listed

_LARGEST_SIMPLE_RATIO = 12
_MOST_FACTORS_TRIED = 12
_MOST_ENTRIES_LISTED = 3
_CLOSE = 0.1
_LEAST = 1e-100


def observation(answer: Evidence) -> str:
    start, wrong = answer.starts[-1], answer.wrong_cells
    if len(answer.written) == 1:
        return _of_one(answer.written[0], start, 0)
    pairs = zip(sorted(answer.written, key=lambda one: one.value), sorted(start.keys), strict=True)
    if all(written.is_close_to(key) for written, key in pairs):
        return "It has the right numbers, in the wrong places."
    if len(wrong) == len(answer.written):
        return f"Every entry is off. For the first: {_of_one(answer.written[0], start, 0)}"
    if len(wrong) > _MOST_ENTRIES_LISTED:
        return f"{len(wrong)} of its {len(answer.written)} entries are off."
    names = listed([start.working.notation.label(start.cells[at]) for at in wrong])
    one = f" {_of_one(answer.written[wrong[0]], start, wrong[0])}" * (len(wrong) == 1)
    return f"Only {names} {'is' if len(wrong) == 1 else 'are'} off.{one}"


def _of_one(written: Written, start: Outcomes, at: int) -> str:
    typed, key = float(written.number), start.keys[at]
    if not all(
        _LEAST < abs(n) < 1 / _LEAST
        for n in (written.number, as_decimal(start.values[start.cells[at]]))
        if n
    ):
        return ""
    before = start.value_before(at)
    if before is not None and key != before and abs(typed - before) < abs(before):
        if typed == before:
            return "That is the value before the step."
        return f"Your move is {_times((typed - before) / (key - before))} the right one."
    if not key or not typed:
        return f"The right value is {'exactly' if typed else 'not'} 0."
    if not 1e-12 < abs(ratio := typed / key) < 1e12:
        return f"It is far too {'large' if abs(ratio) > 1 else 'small'}."
    if written.is_close_to(-key):
        return "It has the right size, but the wrong sign."
    for words, factor in _factors(start, at):
        for way, predicted in (("divided by", key / factor), ("times", key * factor)):
            if abs(factor) != 1 and written.is_close_to(predicted):
                return f"It is the right value {way} {words}."
    if abs(ratio - 1) < _CLOSE:
        way = "high" if typed > key else "low"
        gap = float(f"{abs(typed - key):.2g}")
        about = "" if isclose(gap, abs(typed - key)) else "about "
        return f"It is {about}{show(gap)} too {way}."
    return f"It is {_times(ratio)} the right value."


def _times(ratio: float) -> str:
    simple = Fraction(ratio).limit_denominator(_LARGEST_SIMPLE_RATIO)
    smaller, larger = sorted((abs(simple.numerator), simple.denominator))
    # A ratio such as 9/7 points to nothing.
    if smaller <= 2 and larger <= _LARGEST_SIMPLE_RATIO and isclose(simple, ratio):
        return f"{simple} times".replace("-", "−")
    return f"about {PLAIN.text(Num(exact(f'{ratio:.3g}')))} times"


def _factors(start: Outcomes, at: int) -> Iterator[tuple[str, float]]:
    """The values that multiply the answer, from its own line back."""
    steps, waiting = start.working.steps, [start.cells[at]]
    on_route = {step.name for step in start.route.steps}
    for name in (name for name in waiting if name in on_route):
        for factor in factored(steps[name].formula).above:
            if isinstance(factor, Name) and len(waiting) < _MOST_FACTORS_TRIED:
                waiting.append(factor.name)
                if size := float(as_decimal(start.working[factor.name])):
                    yield start.working.equation(factor.name), size
