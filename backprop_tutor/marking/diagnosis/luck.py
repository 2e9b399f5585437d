"""How often a guess would be explained as well as an answer was.

A candidate's score is its prior, times how much likelier it makes the answer than guessing does.
Every candidate has a stretch of numbers around its own result that would score at least as much.
The chance that a guess falls in one of those stretches is the luck: the p-value of the score.
"""

from math import pi

import numpy as np

from backprop_tutor.marking.diagnosis import written
from backprop_tutor.notation.compiling import quietly
from backprop_tutor.notation.floats import Floats
from backprop_tutor.solver.ways_of_rounding import scale

MOST_LUCK = 0.015
"""A cause is named only if a guess would score as much no more often than this."""


def luck(score: float, results: Floats, priors: Floats, key: float, figures: int) -> float:
    """Returns the chance that a guess with so many figures scores as much by some candidate.

    Each candidate has a result and a prior, and they come in order with the likeliest first.
    """
    with quietly():
        is_a_number = np.isfinite(results) & (results != 0)
        results, priors = results[is_a_number], priors[is_a_number]
        factors = scale(results, figures, True)
        numbers, first = np.unique(np.rint(results * factors) / factors, return_index=True)
        results, priors, units = results[first], priors[first], 1 / factors[first]

        chances = written.chance_by_guessing(numbers, units, key)
        least_likelihood = score * chances / priors
        on_the_number = written.best_likelihood(numbers, results, units, figures)
        widths = np.maximum(written.USUAL_DRIFT * abs(numbers), units / 2)
        peaks = written.DRIFTED * units / widths / pi
        # This is the Cauchy tail of `Written.likelihood`, solved for the gap.
        gaps = widths * np.sqrt(np.maximum(peaks / least_likelihood - 1, 0))
        neighbours = 2 * np.floor(np.minimum(gaps, written.FURTHEST_DRIFT * abs(numbers)) / units)
        return float(np.nansum(chances * (on_the_number >= least_likelihood) * (1 + neighbours)))


def luck_at_most(score: float, priors: Floats) -> float:
    """Returns a bound that holds for a vector too, by Markov's inequality."""
    return float(priors.sum()) / score
