"""Hypotheses about a student: the habits, two at most, that they have throughout a question.

A hypothesis's weight is its prior, times how much likelier it makes each answer than guessing
does. So having no habit, and guessing every wrong answer, has a weight of 1.
"""

from collections.abc import Collection, Iterable, Sequence
from heapq import nlargest
from math import exp, log
from typing import NamedTuple

from backprop_tutor.marking.diagnosis import priors
from backprop_tutor.marking.diagnosis.evidence import LEAST_RATIO, Evidence, Fit, habits_behind
from backprop_tutor.marking.diagnosis.habits import Habit, Habits
from backprop_tutor.solver.mistakes import BY_ID

_MOST_COMPARED = 40


class Candidate(NamedTuple):
    score: float
    """The weight with one answer explained this way, over the weight with it guessed."""
    fit: Fit
    habits: Habits


class Hypotheses:
    """`shown` has the mistakes that were seen in the student's formulas."""

    def __init__(self, script: Sequence[Evidence], shown: Collection[str]) -> None:
        self.wrong = [answer for answer in script if answer.is_wrong]
        self._right = [answer for answer in script if not answer.is_wrong]
        self._distinct = {frozenset(one.wrong_numbers): one for one in reversed(self.wrong)}
        """A number that is given twice is evidence once."""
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
            factors = (self._log_factor(habits, answer) for answer in self._distinct.values())
            self.log_weights[habits] = self.log_prior(habits) + sum(factors)

    def _numbers_explained(self, habits: Habits) -> int:
        explained = (one for one in self.wrong if one.under(habits).ratio >= LEAST_RATIO)
        return len({number for answer in explained for number in answer.wrong_numbers})

    def log_prior(self, habits: Habits) -> float:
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

    def _fits_alone(self, answer: Evidence) -> list[Candidate]:
        found = [Candidate(prior * fit.ratio, fit, ()) for prior, fit in answer.plain_fits]
        for fit in answer.single_fits:
            habits = max(habits_behind(fit.rules), key=self.log_prior)
            found.append(Candidate(exp(self.log_prior(habits)) * fit.ratio, fit, habits))
        return sorted(found, key=lambda one: -one.score)

    def _log_factor(self, habits: Habits, answer: Evidence) -> float:
        """Returns what a wrong answer adds. It has these habits' cause, its own, or none."""
        ratio, changes_it, _ = answer.under(habits)
        alone = self._alone[answer][0].score if self._alone[answer] else 0
        return log(max(ratio, alone * (priors.LAPSE if changes_it else 1), 1))

    def likeliest(self, count: int) -> list[Habits]:
        return nlargest(count, self.log_weights, key=self.log_weights.__getitem__)

    def is_contradicted(self, habits: Habits) -> bool:
        """Says whether the habits would have spoilt one of the right answers."""
        return any(answer.under(habits).ratio <= priors.LAPSE for answer in self._right)

    def witnesses(self, habits: Habits) -> list[tuple[Evidence, Fit]]:
        """Returns the answers that bear the habits out independently, the most telling first.

        One wrong line spoils all that follows from it, so a line has one witness at most.
        """
        fits = [(answer, fit) for answer in self.wrong if (fit := answer.fit_of(habits))]
        lines = {name for _, fit in fits for rule in fit.rules for name in rule.slips}
        found: list[tuple[Evidence, Fit]] = []
        for answer, fit in sorted(fits, key=lambda one: -one[1].ratio):
            if not any(answer.repeats(other) for other, _ in found):
                found.append((answer, fit))
        # Among so many pairs, one can be found to match whatever a single wrong line gives.
        is_always_both = all(fit.rules[1:] for _, fit in fits)
        return found[: max(1, len(lines) - is_always_both)]

    def candidates(self, answer: Evidence) -> list[Candidate]:
        """Returns each way that a wrong answer could have come about, with the best first."""
        counted = self._distinct[frozenset(answer.wrong_numbers)]
        rest = {
            habits: self.log_weights[habits] - self._log_factor(habits, counted)
            for habits in ((), *self.likeliest(_MOST_COMPARED))
        }
        best = max(rest, key=rest.__getitem__)
        found, room_for_another = [], 0.0
        for habits, log_weight in rest.items():
            share = exp(log_weight - rest[best])
            if fit := answer.fit_of(habits):
                found.append(Candidate(share * fit.ratio, fit, habits))
            lapse = priors.LAPSE if answer.under(habits).changes_it else 1
            room_for_another = max(room_for_another, share * lapse)
        found += [one._replace(score=room_for_another * one.score) for one in self._alone[answer]]
        if len(best) == 1 and answer.under(best).changes_it:
            miswritten = answer.miswritten(answer.route.rules_of(best))
            found += [Candidate(prior * fit.ratio, fit, best) for prior, fit in miswritten]
        return sorted(found, key=lambda one: -one.score)
