"""One unit on its own, tried at inputs that no network has been given."""

from backprop_tutor.notation.formula import Name
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, Step, step

SWITCH_MISREAD = Mistake("switch-misread", "misjudged whether a unit was on or off")


def weighted_sum(name: str, bias: str, weight: str, source: str) -> Step:
    product = Name(weight) * Name(source)
    return step(
        name,
        Name(bias) + product,
        "the weighted sum for this example",
        "Multiply the input by the weight, and add the bias.",
        mistakes.FORWARD_BIAS_DROPPED.slip(product, f"The bias {{{bias}=}} is added too."),
    )
