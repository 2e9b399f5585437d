"""A loss that is a curve over one parameter. Its slope and its descent come from the solver."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from backprop_tutor.notation.formula import Formula, Name, add, number
from backprop_tutor.notation.numbers import Value
from backprop_tutor.notation.printing import PLAIN
from backprop_tutor.questions.conventions import unbroken
from backprop_tutor.solver.graph import graph_model
from backprop_tutor.solver.model import Block
from backprop_tutor.solver.steps import Mistake, Step
from backprop_tutor.solver.updates import Recipe, Updater

HEIGHT_FOR_SLOPE = Mistake("height-for-slope", "used the loss's height in place of its slope")

_PLAIN_DESCENT = Recipe("gd", clips_norm=False, clips_value=False, freezes_biases=False)


def polynomial(name: str, coefficients: Mapping[int, Value | int]) -> Formula:
    """The coefficients are listed by power, each 1 or more."""
    return add(*(number(factor) * Name(name) ** power for power, factor in coefficients.items()))


def written(formula: Formula, before: str = "") -> str:
    """As in a textbook, such as 3θ² − 2θ, and never broken across lines."""
    return unbroken(f"`{before}{PLAIN.text(formula).replace(' · ', '')}`")


def slope_step(curve: Formula, name: str, skill: str) -> Step:
    (slope,) = graph_model((name,), (("R", curve),)).backward
    says = "The slope is how fast the loss changes there, so differentiate first."
    return replace(slope, skill=skill).with_slips(HEIGHT_FOR_SLOPE.slip(curve, says))


def descent_steps(names: Sequence[str], skill: str, gradient: str = "dR/d{}") -> list[Step]:
    """A step of size eta for each parameter, whose name goes into `gradient` at the braces."""
    block = Block(tuple((name,) for name in names))
    return [
        replace(step, skill=skill)
        for step in Updater(_PLAIN_DESCENT, [block], gradient.format).steps
    ]
