"""Tiny sigmoid slopes, and gradients that vanish or explode along a deep chain."""

from backprop_tutor.topics.saturation import flat_ends, many_layers

MAKERS = {
    1: (flat_ends.tiny_slope, flat_ends.flattest_point, many_layers.repeated_factor),
    2: (many_layers.along_a_chain, flat_ends.saturated_unit),
    3: (many_layers.deep_chain, many_layers.chain_formula, flat_ends.saturated_network),
}
