"""The solver's step of plain gradient descent, for parameters that belong to no network."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from backprop_tutor.solver.model import Block
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.updates import Recipe, Updater

PLAIN_DESCENT = Recipe("gd", clips_norm=False, clips_value=False, freezes_biases=False)
DESCENT_RULE = "`new {@theta} = {@theta} − {@eta}·{@dR/dtheta}` for each parameter {@theta}"


def descent_steps(names: Sequence[str], skill: str, gradient: str = "dR/d{}") -> list[Step]:
    """A step of size eta for each parameter, whose name goes into `gradient` at the braces."""
    updater = Updater(PLAIN_DESCENT, [Block(tuple((name,) for name in names))], gradient.format)
    return [replace(step, skill=skill) for step in updater.steps]


def plain_descent(gradient_of: Callable[[str], str]) -> tuple[Step, ...]:
    """The steps to new_w and new_b, for a weight and its bias."""
    blocks = (Block((("w",),)), Block((("b",),), are_biases=True))
    return Updater(PLAIN_DESCENT, blocks, gradient_of).steps
