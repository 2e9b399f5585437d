"""ReLU units that are off for one example or dead for all, and what brings them back."""

from backprop_tutor.topics.dead_relu import in_a_network, one_unit

MAKERS = {
    1: (one_unit.off_or_dead, in_a_network.which_vanish),
    2: (in_a_network.across_examples, one_unit.switching_point, one_unit.deeper_unit),
    3: (in_a_network.large_step, one_unit.under_a_penalty),
}
