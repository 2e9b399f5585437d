"""Backprop through whole layers: Wᵀδ, δxᵀ, ReLU's diagonal Jacobian, and their shapes."""

from backprop_tutor.topics.layers.layer_shapes import batch_shapes, shapes
from backprop_tutor.topics.layers.one_layer import (
    batch_of_two,
    input_gradient,
    through_relu,
    weight_gradient,
    whole_layer,
)
from backprop_tutor.topics.layers.whole_network import both_matrices, two_layers

MAKERS = {
    1: (weight_gradient, input_gradient, through_relu, shapes),
    2: (whole_layer, two_layers),
    3: (both_matrices, batch_of_two, batch_shapes),
}
