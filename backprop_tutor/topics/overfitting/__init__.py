"""Fitting noise: loss curves and early stopping, parameters against data, and dropout."""

from backprop_tutor.topics.overfitting import dropout, early_stopping, parameter_counts

MAKERS = {
    1: (
        early_stopping.best_epoch,
        early_stopping.read_the_curves,
        parameter_counts.count_one_layer,
        dropout.scale_a_unit,
    ),
    2: (
        early_stopping.stop_with_patience,
        parameter_counts.parameters_against_data,
        dropout.train_then_test,
    ),
    3: (
        early_stopping.two_stopping_rules,
        parameter_counts.count_a_deep_network,
        dropout.two_conventions,
    ),
}
