"""The ridge penalty: its value, its share of the gradient, and the step."""

from backprop_tutor.topics.ridge import on_paper, weight_decay

MAKERS = {
    1: (on_paper.one_weight, on_paper.penalised_loss, weight_decay.to_weight_decay),
    2: (on_paper.penalised_step, weight_decay.pytorch_step),
    3: (on_paper.exam_step, weight_decay.summed_to_mean, on_paper.step_formula),
}
