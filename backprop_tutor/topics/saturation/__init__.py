"""Tiny sigmoid slopes, and gradients that vanish or explode along a deep chain."""

from backprop_tutor.topics.saturation.depth import (
    along_a_chain,
    chain_formula,
    deep_chain,
    repeated_factor,
)
from backprop_tutor.topics.saturation.flat_ends import (
    flattest_point,
    saturated_network,
    saturated_unit,
    tiny_slope,
)

MAKERS = {
    1: (tiny_slope, flattest_point, repeated_factor),
    2: (along_a_chain, saturated_unit),
    3: (deep_chain, chain_formula, saturated_network),
}
