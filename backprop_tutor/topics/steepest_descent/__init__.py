"""The best step for a straight-line surrogate, inside a trust region of some shape."""

from backprop_tutor.topics.steepest_descent.regions import (
    ball_and_box,
    ball_step,
    box_step,
    name_the_region,
)
from backprop_tutor.topics.steepest_descent.spectral import (
    spectral_from_columns,
    spectral_from_factors,
    spectral_of_a_diagonal,
)
from backprop_tutor.topics.steepest_descent.surrogates import (
    ball_formula,
    surrogate_and_truth,
    surrogate_value,
)

MAKERS = {
    1: (box_step, ball_step, surrogate_value),
    2: (ball_and_box, name_the_region, spectral_of_a_diagonal, spectral_from_factors),
    3: (surrogate_and_truth, spectral_from_columns, ball_formula),
}
