"""Trial moves in place of a gradient, and finite differences to check one."""

from backprop_tutor.topics.perturbation import gradient_checks, trial_moves

MAKERS = {
    1: (trial_moves.best_trial, trial_moves.slope_from_a_nudge),
    2: (gradient_checks.check_a_slope, trial_moves.nudge_each_weight),
    3: (
        gradient_checks.catch_the_bug,
        trial_moves.weigh_random_trials,
        gradient_checks.error_of_an_estimate,
    ),
}
