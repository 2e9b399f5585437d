"""Which hypotheses of two habits are worth weighing, since there are too many to try them all."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from backprop_tutor.marking.diagnosis.evidence import Evidence, Fit, habits_behind
from backprop_tutor.marking.diagnosis.habits import Habit, Habits, pair_of
from backprop_tutor.marking.diagnosis.hypotheses import Hypotheses

_MOST_SINGLES, _MOST_COMBINED = 200, 8
_MOST_EXTENDED, _MOST_EXTENDED_IN_HASTE = 4, 2
_MOST_PUZZLES, _MOST_FITS = 2, 12


def consider_pairs(hypotheses: Hypotheses, *, is_thorough: bool) -> None:
    """Adds the promising pairs. It need not be thorough where earlier steps can be asked."""
    if len({number for answer in hypotheses.wrong for number in answer.wrong_numbers}) < 2:
        return
    if not _puzzles(hypotheses, *hypotheses.likeliest(1)):
        return
    leads = _leads(hypotheses)
    hypotheses.consider(
        pair_of(one, other) for one, other in combinations(leads, 2) if one.mistake != other.mistake
    )
    for habit in leads[: _MOST_EXTENDED if is_thorough else _MOST_EXTENDED_IN_HASTE]:
        hypotheses.consider(_with_another(hypotheses, habit))
    if is_thorough:
        # From the right values, a whole class looks its answers up in the same table.
        puzzles = _puzzles(hypotheses, *hypotheses.likeliest(1))
        for answer in [one for one in puzzles if len(one.starts) == 1][:_MOST_PUZZLES]:
            fits = _best(answer.fits(answer.route.pairs))
            hypotheses.consider(habits for fit in fits for habits in habits_behind(fit.rules))


def _leads(hypotheses: Hypotheses) -> list[Habit]:
    """Returns the likeliest habits. Of those that explain the answers alike, it has the first."""
    distinct: dict[object, Habit] = {}
    for habits in hypotheses.likeliest(_MOST_SINGLES):
        if len(habits) == 1:
            rules = (answer.route.rules_of(habits) for answer in hypotheses.wrong)
            distinct.setdefault(tuple(rules), habits[0])
    return list(distinct.values())[:_MOST_COMBINED]


def _with_another(hypotheses: Hypotheses, habit: Habit) -> Iterator[Habits]:
    """Yields the pairs that the habit is in, which explain an answer that it alone does not."""
    touched = [one for one in _puzzles(hypotheses, (habit,)) if one.route.rules_of((habit,))]
    for answer in touched[:_MOST_PUZZLES]:
        (rule,) = answer.route.rules_of((habit,))
        for fit in _best(answer.fits(answer.route.beside(rule))):
            others = tuple(other for other in fit.rules if other is not rule)
            yield from (pair_of(habit, other) for (other,) in habits_behind(others))


def _best(fits: Iterable[Fit]) -> list[Fit]:
    def weight(fit: Fit) -> float:
        return fit.ratio * fit.rules[0].prior * fit.rules[1].prior

    return sorted(fits, key=weight, reverse=True)[:_MOST_FITS]


def _puzzles(hypotheses: Hypotheses, habits: Habits) -> list[Evidence]:
    """Returns the answers that the habits do not explain, those on the shortest routes first."""
    unexplained = (answer for answer in hypotheses.wrong if not answer.fit_of(habits))
    return sorted(unexplained, key=lambda answer: len(answer.route.steps))
