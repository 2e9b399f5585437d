"""Steps from all-zero and all-equal starts, and what they leave unmoved or alike."""

from backprop_tutor.topics.initialisation import equal_starts, zero_starts

MAKERS = {
    1: (zero_starts.zero_start, equal_starts.equal_start),
    2: (zero_starts.step_from_zero, equal_starts.step_from_equal),
    3: (zero_starts.two_steps_from_zero, equal_starts.exam_equal),
}
