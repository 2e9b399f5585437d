"""Whether a ReLU unit is on for all, some or none of the training examples."""

from collections.abc import Iterable, Sequence
from typing import Literal

from backprop_tutor.notation.numbers import Value, sign
from backprop_tutor.questions.parts import ChoicePart, Option, Quantity, vector
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require
from backprop_tutor.topics.shared.cells import numbered
from backprop_tutor.topics.shared.lone_unit import SWITCH_MISREAD

State = Literal["on", "mixed", "dead"]

OFF_OR_DEAD = "telling off from dead"
OFF_GRADIENTS = "an off unit's gradients"

CALLED_DEAD = Mistake("off-taken-for-dead", "called a unit dead without its being off everywhere")
CALLED_ON = Mistake("off-taken-for-on", "expected an example to train a unit that is off")

_OPTIONS: dict[State, tuple[str, Mistake, str]] = {
    "on": (
        "It is alive: on for every example.",
        CALLED_ON,
        "A unit is off wherever {@z} is not above 0.",
    ),
    "mixed": (
        "It is alive: on for some, off for others.",
        SWITCH_MISREAD,
        "That would take one {@z} above 0 and another below.",
    ),
    "dead": (
        "It is dead: off for every example.",
        CALLED_DEAD,
        "Dead means off for every example; one {@z} above 0 is enough to keep it alive.",
    ),
}
_FINDINGS: dict[State, str] = {
    "on": "Every {@z} is above 0, so gradient passes through the unit for every example.",
    "mixed": (
        "Gradient still passes through wherever {@z} is above 0, so the unit can go on learning."
    ),
    "dead": "No {@z} is above 0, so no example passes any gradient to its weight or bias.",
}


def state_of(sums: Iterable[Value]) -> State | None:
    """None if a z is exactly 0, where books disagree about ReLU's slope."""
    signs = {sign(z) for z in sums}
    return None if 0 in signs else "mixed" if len(signs) > 1 else "on" if 1 in signs else "dead"


def per_example(name: str, count: int = 3) -> Quantity:
    return vector(name, numbered(f"{name}_ex", count))


def state_part(
    draw: Draw, working: Working, sums: Sequence[str], prompt: str, lesson: str = ""
) -> ChoicePart:
    state = state_of(working[z] for z in sums)
    require(state, "a z is 0")
    assert state
    facts = f"Here {{@z}} = [{', '.join(working.show(z) for z in sums)}]."
    return draw.choice(
        "state",
        prompt,
        _OPTIONS[state][0],
        *(
            Option(text, mistake, f"{says} {facts}")
            for other, (text, mistake, says) in _OPTIONS.items()
            if other != state
        ),
        why=f"{_FINDINGS[state]} {lesson}".strip(),
        hint="Look at the sign of {@z} for each training example in turn.",
        skill=OFF_OR_DEAD,
    )
