"""ReLU units that are off for one example or dead for all, and what brings them back."""

from backprop_tutor.topics.dead_relu.alone import (
    deeper_unit,
    off_or_dead,
    switching_point,
    under_a_penalty,
)
from backprop_tutor.topics.dead_relu.in_a_network import across_examples, large_step, which_vanish

MAKERS = {
    1: (off_or_dead, which_vanish),
    2: (across_examples, switching_point, deeper_unit),
    3: (large_step, under_a_penalty),
}
