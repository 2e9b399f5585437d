"""Backprop through whole layers: Wᵀδ, δxᵀ, ReLU's diagonal Jacobian, and their shapes."""

from backprop_tutor.topics.layers import gradient_shapes, one_layer, whole_network

MAKERS = {
    1: (
        one_layer.weight_gradient,
        one_layer.input_gradient,
        one_layer.through_relu,
        gradient_shapes.shapes,
    ),
    2: (one_layer.whole_layer, whole_network.two_layers),
    3: (whole_network.both_matrices, one_layer.batch_of_two, gradient_shapes.batch_shapes),
}
