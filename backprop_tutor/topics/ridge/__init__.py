"""The ridge penalty: its value, its share of the gradient, and the step."""

from backprop_tutor.topics.ridge.on_paper import (
    exam_step,
    one_weight,
    penalised_loss,
    penalised_step,
    step_formula,
)
from backprop_tutor.topics.ridge.weight_decay import pytorch_step, summed_to_mean, to_weight_decay

MAKERS = {
    1: (one_weight, penalised_loss, to_weight_decay),
    2: (penalised_step, pytorch_step),
    3: (exam_step, summed_to_mean, step_formula),
}
