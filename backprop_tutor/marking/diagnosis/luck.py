"""How often a guess would be explained as well as an answer was.

A candidate's score is its prior, times how much likelier it makes the answer than guessing does.
Every candidate has a stretch of numbers around its own result that would score at least as much.
The chance that a guess falls in one of those stretches is the luck: the p-value of the score.
"""

from decimal import Decimal
from math import pi

import numpy as np

from backprop_tutor.marking.diagnosis import written
from backprop_tutor.marking.diagnosis.evidence import Evidence
from backprop_tutor.marking.diagnosis.plain_slips import miswritings
from backprop_tutor.notation.compiling import quietly
from backprop_tutor.notation.floats import Floats
from backprop_tutor.solver.ways_of_rounding import scale

_REACH_OF_ROUNDING = 0.002


def luck(answer: Evidence, score: float, *, enough: float = 0) -> float:
    """Returns how often a guess, written as the answer is, would score as much.

    It may return an upper bound instead: for a vector, or where that is low `enough`.
    """
    catalogues = [answer.route.singles, *filter(None, [answer.miscopies])]
    priors = np.concatenate([catalogue.priors for catalogue in catalogues])
    by_markovs_inequality = float(priors.sum()) / score
    at = answer.wrong_cells[0]
    typed = answer.written[at]
    if by_markovs_inequality <= enough or len(answer.wrong_numbers) > 1 or not typed.number:
        return by_markovs_inequality
    found = 0.0
    for start in answer.starts:
        key = start.keys[at]
        pens = list(miswritings(written.Written(Decimal(f"{key:.{typed.figures}g}"))))
        results = [start.table(catalogue)[at] for catalogue in catalogues]
        results.append([pen.meant.value for pen in pens])
        every = np.append(priors, [pen.prior for pen in pens])
        order = np.argsort(-every, kind="stable")
        found += _measured(score, np.concatenate(results)[order], every[order], key, typed.figures)
    return min(by_markovs_inequality, found)


def _measured(score: float, results: Floats, priors: Floats, key: float, figures: int) -> float:
    """Returns the chance that the luckiest guesser, writing so many figures, scores as much.

    Each candidate has a result and a prior, and they come in order with the likeliest first.
    """
    with quietly():
        is_a_number = np.isfinite(results) & (results != 0)
        results, priors = results[is_a_number], priors[is_a_number]
        factors = scale(results, figures, True)
        numbers, first = np.unique(np.rint(results * factors) / factors, return_index=True)
        results, priors, units = results[first], priors[first], 1 / factors[first]

        chances = np.array(written.chances_by_guessing(numbers, units, key))
        least_likelihood = score * chances.max(axis=0) / priors
        on_the_number = written.best_likelihood(numbers, results, units, figures)
        widths = np.maximum(written.USUAL_DRIFT * abs(numbers), units / 2)
        peaks = written.DRIFTED * units / widths / pi
        # This is the Cauchy tail of `Written.likelihood`, solved for the gap.
        gaps = widths * np.sqrt(np.maximum(peaks / least_likelihood - 1, 0))
        # Beyond this, rounding seldom reproduces a number, and then no cause is named for it.
        reach = _REACH_OF_ROUNDING * abs(numbers) + units
        neighbours = 2 * np.floor(np.minimum(gaps, reach) / units)
        stretches = (on_the_number >= least_likelihood) * (1 + neighbours)
        return float(np.nansum(chances * stretches, axis=1).max())
