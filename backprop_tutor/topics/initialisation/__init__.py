"""Steps from all-zero and all-equal starts, and what they leave unmoved or alike."""

from backprop_tutor.topics.initialisation.twins import equal_start, exam_equal, step_from_equal
from backprop_tutor.topics.initialisation.zeros import (
    step_from_zero,
    two_steps_from_zero,
    zero_start,
)

MAKERS = {
    1: (zero_start, equal_start),
    2: (step_from_zero, step_from_equal),
    3: (two_steps_from_zero, exam_equal),
}
