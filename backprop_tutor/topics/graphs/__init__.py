"""Backprop through branches and merges, and the gradient of a shared weight."""

from backprop_tutor.topics.graphs import branches, shared_weights

MAKERS = {
    1: (branches.one_node, branches.two_paths, shared_weights.short_convolution),
    2: (branches.node_by_node, shared_weights.shared_weight, shared_weights.convolution),
    3: (branches.tangled_graph, shared_weights.whole_convolution, shared_weights.shared_step),
}
