"""Pieces of the solver's working, for questions that start or stop in the middle of a pass."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from backprop_tutor.notation.formula import Name
from backprop_tutor.solver.model import Model
from backprop_tutor.solver.networks.backward import network_model
from backprop_tutor.solver.networks.layout import Layout
from backprop_tutor.solver.problems import Activation, Loss
from backprop_tutor.solver.steps import Slip, Slips, Step
from backprop_tutor.solver.working import Givens, Plan, Working
from backprop_tutor.topics.random_draws import Draw


def layered_model(
    sizes: tuple[int, ...],
    activations: tuple[Activation, ...],
    loss: Loss = "squared",
    *,
    biases: bool = True,
    examples: int = 1,
    turns_residual: bool = False,
) -> Model:
    layout = Layout(
        sizes,
        activations,
        has_biases=(biases,) * len(activations),
        examples=examples,
        loss=loss,
        mean=False,
        has_ridge=False,
        has_plain_descent=False,
        turns_residual=turns_residual,
    )
    return network_model(layout)


def renamed(step: Step, names: Mapping[str, str]) -> Step:
    return step.renamed({old: Name(new) for old, new in names.items()})


def steps_of(model: Model, names: Mapping[str, str]) -> dict[str, Step]:
    """The model's steps under new names. A gradient follows its value, unless it is listed too."""
    gradients = {model.gradient_of(old): model.gradient_of(new) for old, new in names.items()}
    steps = (renamed(step, {**gradients, **names}) for step in (*model.forward, *model.backward))
    return {step.name: step for step in steps}


def excerpt(steps: Mapping[str, Step], givens: Givens, *targets: str) -> Working:
    """The steps from the givens to the targets, with the slips that use nothing else."""
    route = Plan(steps.values()).route(targets, givens)
    known = {*givens, *(step.name for step in route)}

    def possible(step: Step) -> Iterable[Slip]:
        return (slip for slip in step.slips if known.issuperset(slip.formula.names))

    return Working.of(givens, *(replace(s, slips=Slips(partial(possible, s))) for s in route))


def line_gradient(
    draw: Draw, loss: Loss, at: int, weight: str, whose: str, skill: str
) -> tuple[Step, ...]:
    """From f = w·x on example number `at` to g, the gradient of that example's own loss."""
    names = {name: f"{name}{at}" for name in "xyfe"}
    names |= {"W1_1_1": weight, "dR/df": f"dR{at}/df{at}", "dR/dW1_1_1": f"g{at}"}
    model = layered_model(
        (1, 1), ("linear",), loss, biases=False, turns_residual=draw.turns_residual
    )
    steps = steps_of(model, names)
    meanings = (
        f"the prediction for {whose}",
        f"the residual for {whose}",
        f"how {whose}'s loss changes with its prediction",
        f"the gradient for {{@w}} of {whose}'s own loss {{@R{at}}}",
    )
    route = Plan(steps.values()).route([f"g{at}"])
    pairs = zip(route, meanings, strict=True)
    return tuple(replace(one, meaning=meaning, skill=skill) for one, meaning in pairs)
