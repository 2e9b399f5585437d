"""Fitting noise: loss curves and early stopping, parameters against data, and dropout."""

from backprop_tutor.topics.overfitting.dropout import scale_a_unit, train_then_test, two_conventions
from backprop_tutor.topics.overfitting.early_stopping import (
    best_epoch,
    read_the_curves,
    stop_with_patience,
    two_stopping_rules,
)
from backprop_tutor.topics.overfitting.parameter_counts import (
    count_a_deep_network,
    count_one_layer,
    parameters_against_data,
)

MAKERS = {
    1: (best_epoch, read_the_curves, count_one_layer, scale_a_unit),
    2: (stop_with_patience, parameters_against_data, train_then_test),
    3: (two_stopping_rules, count_a_deep_network, two_conventions),
}
