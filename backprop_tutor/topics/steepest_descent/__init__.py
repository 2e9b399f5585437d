"""The best step for a straight-line surrogate, inside a trust region of some shape."""

from backprop_tutor.topics.steepest_descent import regions, spectral, surrogates

MAKERS = {
    1: (regions.box_step, regions.ball_step, surrogates.surrogate_value),
    2: (
        regions.ball_and_box,
        regions.name_the_region,
        spectral.spectral_of_a_diagonal,
        spectral.spectral_from_factors,
    ),
    3: (surrogates.surrogate_and_truth, spectral.spectral_from_columns, surrogates.ball_formula),
}
