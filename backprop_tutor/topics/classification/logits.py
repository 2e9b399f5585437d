"""What the sigmoid and softmax questions have in common."""

from backprop_tutor.notation.numbers import Value, as_decimal, is_short
from backprop_tutor.notation.precision import USUAL_FIGURES
from backprop_tutor.topics.random_draws import require

PROBABILITIES = "probabilities and their loss"
AT_LOGITS = "the gradient at the logits"
AT_WEIGHTS = "a classifier's weight gradients"

INPUTS = (-2, 0.5, 2, 3)


def require_moderate(logit: Value) -> None:
    require(0 < abs(as_decimal(logit)) <= 3, "a logit is 0, or its size is over 3")
    require(is_short(logit, USUAL_FIGURES), "a logit is too long to look up")
