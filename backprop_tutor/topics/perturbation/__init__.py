"""Trial moves in place of a gradient, and finite differences to check one."""

from backprop_tutor.topics.perturbation.gradient_checks import (
    catch_the_bug,
    check_a_slope,
    error_of_an_estimate,
)
from backprop_tutor.topics.perturbation.trial_moves import (
    best_trial,
    nudge_each_weight,
    slope_from_a_nudge,
    weigh_random_trials,
)

MAKERS = {
    1: (best_trial, slope_from_a_nudge),
    2: (check_a_slope, nudge_each_weight),
    3: (catch_the_bug, weigh_random_trials, error_of_an_estimate),
}
