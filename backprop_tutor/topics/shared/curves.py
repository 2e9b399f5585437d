"""A loss that is a curve over one parameter. Its slope comes from the solver."""

from collections.abc import Mapping
from dataclasses import replace

from backprop_tutor.notation.formula import Formula, Name, add, number
from backprop_tutor.notation.numbers import Value
from backprop_tutor.notation.printing import IN_PROSE
from backprop_tutor.questions.conventions import unbroken
from backprop_tutor.solver.graph import graph_model
from backprop_tutor.solver.steps import Mistake, Step

HEIGHT_FOR_SLOPE = Mistake("height-for-slope", "used the loss's height in place of its slope")


def polynomial(name: str, coefficients: Mapping[int, Value | int]) -> Formula:
    """The coefficients are listed by power, each 1 or more."""
    return add(*(number(factor) * Name(name) ** power for power, factor in coefficients.items()))


def written(formula: Formula, before: str = "") -> str:
    """As in a textbook, such as 3θ² − 2θ, and never broken across lines."""
    return unbroken(f"`{before}{IN_PROSE.text(formula).replace(' · ', '')}`")


def slope_step(curve: Formula, name: str, skill: str) -> Step:
    (slope,) = graph_model((name,), (("R", curve),)).backward
    says = "The slope is how fast the loss changes there, so differentiate first."
    return replace(slope, skill=skill).with_slips(HEIGHT_FOR_SLOPE.slip(curve, says))
