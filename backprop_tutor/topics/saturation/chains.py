"""A chain of layers with one unit each, and the gradient's way back along it."""

from functools import cache

from backprop_tutor.notation.formula import Name, call
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.backward import Path, backward_pass, local_slopes
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.working import Plan

SLOPES = "sigmoid slopes"
CHAINS = "gradients along a chain"

ARRIVING = (-5, -4, -3, -2, 2, 3, 4, 5, 10)

HALF_THE_SLOPE = Mistake("sigmoid-slope-one-factor", "used 1 − A alone as the sigmoid's slope")
TANH_FOR_SIGMOID = Mistake("tanh-slope-for-sigmoid", "used tanh's slope for the sigmoid")


def _activation(layer: str) -> Step:
    return Step(f"A{layer}", call("sigmoid", Name(f"z{layer}")))


def sigmoid_slope(layer: str = "") -> Step:
    """The step dA/dz, or dA2/dz2 for layer "2"."""
    a, z = f"A{layer}", f"z{layer}"
    rule = "The sigmoid's slope is its own output times 1 minus that output."
    here = f"{rule} Here {{{a}=}}."
    return step(
        f"d{a}/d{z}",
        local_slopes(_activation(layer), {z})[z],
        "the sigmoid's slope" + (f" in layer {layer}" if layer else ""),
        rule,
        mistakes.SLOPE_IS_ACTIVATION.slip(a, here),
        HALF_THE_SLOPE.slip(f"1 - {a}", here),
        TANH_FOR_SIGMOID.slip(f"1 - {a}^2", f"1 − A² belongs to tanh. {here}"),
        mistakes.SIGMOID_TWICE.slip(
            f"sigmoid({a})*(1 - sigmoid({a}))",
            f"{{{a}=}} has already been through σ, so the slope is A(1 − A).",
        ),
        skill=SLOPES,
    )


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
