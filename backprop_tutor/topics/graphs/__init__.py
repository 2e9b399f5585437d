"""Backprop through branches and merges, and the gradient of a shared weight."""

from backprop_tutor.topics.graphs.branches import node_by_node, one_node, tangled_graph, two_paths
from backprop_tutor.topics.graphs.shared_weights import (
    convolution,
    shared_step,
    shared_weight,
    short_convolution,
    whole_convolution,
)

MAKERS = {
    1: (one_node, two_paths, short_convolution),
    2: (node_by_node, shared_weight, convolution),
    3: (tangled_graph, whole_convolution, shared_step),
}
