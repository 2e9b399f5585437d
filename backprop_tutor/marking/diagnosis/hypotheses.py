"""Hypotheses about a student: the habits, two at most, that they have throughout a question.

A hypothesis's weight is its prior, times how much likelier it makes each answer than guessing
does. So having no habit, and guessing every wrong answer, has a weight of 1.
"""

from collections.abc import Collection, Iterable, Sequence
from heapq import nlargest
from math import exp, inf, log

from backprop_tutor.marking.diagnosis import priors
from backprop_tutor.marking.diagnosis.evidence import LEAST_RATIO, Evidence, Fit, habits_behind
from backprop_tutor.marking.diagnosis.habits import Habit, Habits
from backprop_tutor.solver.mistakes import BY_ID

_MOST_COMPARED = 40

Scored = tuple[float, Fit]


class Hypotheses:
    """`shown` has the mistakes that were seen in the student's formulas."""

    def __init__(self, script: Sequence[Evidence], shown: Collection[str]) -> None:
        self.wrong = [answer for answer in script if answer.is_wrong]
        self._right = [answer for answer in script if not answer.is_wrong]
        self._shown = shown
        self._log_priors: dict[Habits, float] = {}
        self._alone = {answer: self._fits_alone(answer) for answer in self.wrong}
        """The ways to explain each answer without regard to the other wrong ones, best first."""
        self.log_weights: dict[Habits, float] = {}
        fits = (fit for answer in self.wrong for fit in answer.single_fits)
        self.consider([(), *(habits for fit in fits for habits in habits_behind(fit.rules))])

    def consider(self, hypotheses: Iterable[Habits]) -> None:
        new = [habits for habits in dict.fromkeys(hypotheses) if habits not in self.log_weights]
        for answer in self.wrong:
            answer.prepare(new)
        # Among thousands of pairs, some pair explains almost any one number.
        new = [habits for habits in new if len(habits) < 2 or self._numbers_explained(habits) > 1]
        for answer in self._right:
            answer.prepare(new)
        for habits in new:
            factors = self._factors(habits).values()
            self.log_weights[habits] = self._log_prior(habits) + sum(map(log, factors))

    def _numbers_explained(self, habits: Habits) -> int:
        explained = (one for one in self.wrong if one.under(habits).ratio >= LEAST_RATIO)
        return len({number for answer in explained for number in answer.wrong_numbers})

    def _log_prior(self, habits: Habits) -> float:
        """Returns it once the right answers are taken into account."""
        if habits not in self._log_priors:
            factors = [self._prior(habit) for habit in habits]
            if len(habits) > 1:
                is_rare = any(h.mistake in BY_ID and BY_ID[h.mistake].is_rare for h in habits)
                factors.append(priors.SECOND_HABIT_IF_RARE if is_rare else priors.SECOND_HABIT)
            factors += [answer.under(habits).ratio for answer in self._right]
            self._log_priors[habits] = sum(map(log, factors))
        return self._log_priors[habits]

    def _prior(self, habit: Habit) -> float:
        routes = (answer.route for answer in self.wrong)
        prior = min(route.habits[habit].prior for route in routes if habit in route.habits)
        return prior * (priors.SEEN_IN_A_FORMULA if habit.mistake in self._shown else 1)

    def _fits_alone(self, answer: Evidence) -> list[Scored]:
        scored = [(prior * fit.ratio, fit) for prior, fit in answer.plain_fits]
        for fit in answer.single_fits:
            log_prior = max(map(self._log_prior, habits_behind(fit.rules)))
            scored.append((exp(log_prior) * fit.ratio, fit))
        return sorted(scored, key=lambda one: -one[0])

    def _factors(self, habits: Habits) -> dict[Evidence, float]:
        """Returns what each wrong answer adds. It has these habits' cause, its own, or none."""
        factors, counted = {}, set[float]()
        for answer in self.wrong:
            ratio, changes_it, _ = answer.under(habits)
            alone = self._alone[answer][0][0] if self._alone[answer] else 0
            is_new = not counted.issuperset(answer.wrong_numbers)
            counted.update(answer.wrong_numbers)
            factor = max(ratio, alone * (priors.LAPSE if changes_it else 1), 1)
            factors[answer] = factor if is_new else 1
        return factors

    def likeliest(self, count: int) -> list[Habits]:
        return nlargest(count, self.log_weights, key=self.log_weights.__getitem__)

    def is_contradicted(self, fit: Fit) -> bool:
        """Says whether the fit's rules would have spoilt one of the right answers."""
        if not fit.rules or not fit.rules[0].habits:
            return False
        weighed = (habits for habits in habits_behind(fit.rules) if habits in self.log_weights)
        return all(
            any(answer.under(habits).ratio <= priors.LAPSE for answer in self._right)
            for habits in weighed
        )

    def scores(self, answer: Evidence) -> list[Scored]:
        """Returns each way that a wrong answer could have come about, with the best first.

        A score is the weight with the answer explained that way, over the weight with it guessed.
        """
        rest = {
            habits: self.log_weights[habits] - log(self._factors(habits)[answer])
            for habits in ((), *self.likeliest(_MOST_COMPARED))
        }
        best = max(rest, key=rest.__getitem__)
        scored: list[Scored] = []
        leaves_it_alone = -inf
        for habits, log_weight in rest.items():
            share = exp(log_weight - rest[best])
            if fit := answer.fit_of(habits):
                scored.append((share * fit.ratio, fit))
            lapse = priors.LAPSE if answer.under(habits).changes_it else 1
            leaves_it_alone = max(leaves_it_alone, share * lapse)
        scored += [(leaves_it_alone * score, fit) for score, fit in self._alone[answer]]
        if len(best) == 1 and answer.under(best).changes_it:
            miswritten = answer.miswritten(answer.route.rules_of(best))
            scored += [(prior * fit.ratio, fit) for prior, fit in miswritten]
        return sorted(scored, key=lambda one: -one[0])
