"""A chain of layers with one unit each, and the gradient's way back along it."""

from functools import cache

from backprop_tutor.notation.formula import Name, call
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.backward import Path, backward_pass, local_slopes
from backprop_tutor.solver.slips.wrong_slopes import slope_slips
from backprop_tutor.solver.steps import Step, step
from backprop_tutor.solver.working import Plan

SLOPES = "sigmoid slopes"
CHAINS = "gradients along a chain"

ARRIVING = (-5, -4, -3, -2, 2, 3, 4, 5, 10)


def _activation(layer: str) -> Step:
    return Step(f"A{layer}", call("sigmoid", Name(f"z{layer}")))


def sigmoid_slope(layer: str = "") -> Step:
    """The step dA/dz, or dA2/dz2 for layer "2"."""
    a, z = f"A{layer}", f"z{layer}"
    slips = slope_slips(_activation(layer), z)
    return step(
        f"d{a}/d{z}",
        local_slopes(_activation(layer), {z})[z],
        "the sigmoid's slope" + (f" in layer {layer}" if layer else ""),
        FUNCTIONS["sigmoid"].slope_in_words(),
        # z is not given, and a slope that is asked for is not left out.
        *(slip for slip in slips if slip.formula.names == (a,)),
        skill=SLOPES,
    ).testing(mistakes.SIGMOID_SLOPE_ONE_FACTOR, mistakes.TANH_SLOPE_FOR_SIGMOID)


@cache
def sigmoid_chain(depth: int) -> Plan:
    """Its givens are every layer's activation, the weights from w2 on, and the last dR/dA."""
    layers = range(1, depth + 1)
    forward = []
    for k in layers:
        forward += [step(f"z{k}", f"b{k} + w{k}*A{k - 1}", "", ""), _activation(str(k))]
    forward.append(step("R", f"(y - A{depth})^2", "", ""))
    slopes = [sigmoid_slope(str(k)) for k in layers]
    paths = backward_pass(
        forward,
        ["A0"],
        in_passing=[f"A{k}" for k in layers[:-1]],
        shortcuts={f"A{k}": {f"z{k}": Name(f"dA{k}/dz{k}")} for k in layers},
    )
    back = [_back_to(k, paths[f"z{k}"][0], is_last=k == depth) for k in reversed(layers)]
    return Plan([*slopes, *back])


def _back_to(k: int, path: Path, *, is_last: bool) -> Step:
    says = f"The slope {{dA{k}/dz{k}=}} multiplies it too."
    slips = [mistakes.SLOPE_OMITTED.slip(path.arriving, says)]
    why = "Multiply the gradient that arrives by the sigmoid's slope."
    if not is_last:
        says = f"Layer {k} reaches the loss through {{w{k + 1}=}}, so that multiplies it too."
        slips.append(
            mistakes.OUTGOING_WEIGHT_OMITTED.slip(Name(f"dR/dz{k + 1}") * path.slope, says)
        )
        why = "Go back through the next layer's weight, then through this layer's slope."
    meaning = f"the gradient at layer {k}'s weighted sum"
    return step(f"dR/dz{k}", path.contribution, meaning, why, *slips, skill=CHAINS)
