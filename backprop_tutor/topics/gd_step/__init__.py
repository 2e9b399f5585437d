"""One step of gradient descent on the small network, and what it does."""

from backprop_tutor.topics.gd_step.effects import (
    another_input,
    before_and_after,
    overshoot,
    switching,
)
from backprop_tutor.topics.gd_step.updating import (
    exam_step,
    gradient_then_update,
    one_update,
    update_everything,
)

MAKERS = {
    1: (one_update, before_and_after),
    2: (update_everything, gradient_then_update, another_input),
    3: (exam_step, overshoot, switching),
}
