"""How often a guess would be explained as well as an answer was.

A candidate's score is its prior, times how much likelier it makes the answer than guessing does.
Every candidate has a stretch of numbers around its own result that would score at least as much.
The chance that a guess falls in one of those stretches is the luck: the p-value of the score.
"""

from collections.abc import Sequence
from decimal import Decimal
from math import pi

import numpy as np

from backprop_tutor.marking.diagnosis import written
from backprop_tutor.marking.diagnosis.evidence import Evidence
from backprop_tutor.marking.diagnosis.outcomes import Outcomes
from backprop_tutor.marking.diagnosis.plain_slips import miswritings
from backprop_tutor.notation.compiling import quietly
from backprop_tutor.notation.floats import Floats
from backprop_tutor.solver.ways_of_rounding import scale


def luck(answer: Evidence, score: float, *, enough: float = 0) -> float:
    """Returns how often a guess, written as the answer is, would score as much.

    It returns an upper bound instead where that is low `enough`.
    """
    catalogues = [answer.route.singles, *filter(None, [answer.miscopies])]
    priors = np.concatenate([catalogue.priors for catalogue in catalogues])
    by_markovs_inequality = float(priors.sum()) / score
    if by_markovs_inequality <= enough:
        return by_markovs_inequality
    rows, found = list(answer.wrong_numbers.values()), 0.0
    figures = [max(1, answer.written[at].figures) for at in rows]
    for start in answer.starts:
        results = np.hstack([start.table(catalogue)[rows] for catalogue in catalogues])
        every = priors
        if len(rows) == 1:
            key = written.Written(Decimal(f"{start.keys[rows[0]]:.{figures[0]}g}"))
            pens = list(miswritings(key))
            results = np.hstack([results, [[pen.meant.value for pen in pens]]])
            every = np.append(priors, [pen.prior for pen in pens])
        with quietly():
            found += _measured(score, results, every, figures, start, rows)
    return min(by_markovs_inequality, found)


def _measured(
    score: float,
    results: Floats,
    priors: Floats,
    figures: Sequence[int],
    start: Outcomes,
    rows: Sequence[int],
) -> float:
    """Returns the luckiest guesser's chance. `results` has a column for each candidate."""
    counts = np.array(figures)[:, None]
    factors = scale(results, counts, True)
    numbers = np.rint(results * factors) / factors
    kept = _distinct(numbers, priors)
    numbers, results, units = numbers[:, kept], results[:, kept], 1 / factors[:, kept]

    by_entry = [
        written.chances_by_guessing(
            numbers[row], units[row], start.keys[at], start.value_before(at)
        )
        for row, at in enumerate(rows)
    ]
    chances = np.prod(by_entry, axis=0)
    least_likelihood = score * chances.max(axis=0) / priors[kept]
    on_the_numbers = written.best_likelihood(numbers, results, units, counts).prod(axis=0)
    widths = np.maximum(written.USUAL_DRIFT * abs(numbers), units / 2)
    peaks = written.share_drifted(counts) * units / widths / pi
    # This is the Cauchy tail of `Written.likelihood`, solved for the gap.
    gaps = widths * np.sqrt(np.maximum(peaks / least_likelihood - 1, 0))
    # No cause is named for a number that is further off than rounding reaches.
    reaches = np.array(start.drifts)[rows, None] * abs(numbers) + units
    gaps = np.minimum(gaps, reaches) * (numbers != 0)
    stretches = (on_the_numbers >= least_likelihood) * (1 + 2 * np.floor(gaps / units)).prod(axis=0)
    return float(np.nansum(chances * stretches, axis=1).max())


def _distinct(numbers: Floats, priors: Floats) -> Floats:
    """Returns the index of the likeliest candidate for each distinct column that has a value."""
    order = np.argsort(-priors, kind="stable")
    order = order[np.isfinite(numbers[:, order]).all(axis=0)]
    # Columns that differ are all but sure to differ in this mixture of their entries.
    mixture = pi ** -np.arange(len(numbers)) @ numbers[:, order]
    return order[np.unique(mixture, return_index=True)[1]]
