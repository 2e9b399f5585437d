"""Theories of a student: the habits, two at most, that they have throughout a question.

A theory's weight is the chance of those habits, times that of each answer given them.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from heapq import nlargest
from itertools import combinations
from math import exp, log, prod

from backprop_tutor.marking.diagnosis import chances
from backprop_tutor.marking.diagnosis.evidence import Answered
from backprop_tutor.marking.diagnosis.habits import Habit, Habits
from backprop_tutor.marking.diagnosis.suspects import Fit, Suspects
from backprop_tutor.solver.mistakes import BY_ID

UNLISTED = Habit("", None)
"""A habit that the tutor does not know. With it, an answer that nothing explains is no surprise."""

_MOST_FITS_ALONE = 10
_MOST_THEORIES_COMPARED = 30
_LARGEST_LOGARITHM = 600


class Theories:
    """`shown` has the mistakes that were seen in the student's formulas."""

    def __init__(self, script: Sequence[Suspects], shown: Collection[str]) -> None:
        self.answers = {one.answer: one for one in script}
        self.wrong = [one for answer, one in self.answers.items() if answer.is_wrong]
        self._shown = shown
        self._given = cache(self._chance_of_answer)
        self._chance_alone = cache(self._chance_in_spite_of_right_answers)
        fits = {one: one.alone for one in self.wrong}
        self._alone = {one: nlargest(_MOST_FITS_ALONE, fits[one], key=self._weight) for one in fits}
        """The best ways to explain each answer without regard to the others."""
        self.log_weights: dict[Habits, float] = {}
        self.consider([(), *(fit.habits for each in fits.values() for fit in each)])

    def consider(self, theories: Iterable[Habits]) -> None:
        for theory in (theory for theory in theories if theory not in self.log_weights):
            factors = [*map(self.chance, theory), self._of_a_pair(theory)]
            factors += (self._given(theory, one) for one in self.answers.values())
            self.log_weights[theory] = sum(map(log, factors))

    def likeliest(self, count: int, by: Callable[[Habits], float] | None = None) -> list[Habits]:
        """Of those that name the same mistakes and explain alike, only the first."""
        distinct: dict[object, Habits] = {}
        for theory in sorted(
            self.log_weights, key=by or self.log_weights.__getitem__, reverse=True
        ):
            explains = (round(log(self._given(theory, one)), 1) for one in self.answers.values())
            distinct.setdefault((*(habit.mistake for habit in theory), *explains), theory)
            if len(distinct) == count:
                break
        return list(distinct.values())

    @property
    def log_weight_of_guessing(self) -> float:
        is_generated = self.wrong[0].answer.starts[0].route.is_generated
        factors = [chances.GUESSER_OF_FRIENDLY_NUMBERS if is_generated else chances.GUESSER]
        # Anyone may have one answer that nothing explains, so it takes two to look like guessing.
        factors += [chances.BLUNDER] * (len(self.wrong) > 1)
        factors += (one.by_chance for one in self.wrong)
        factors += (chances.RIGHT_BY_GUESSING for one in self.answers if one.has_a_right_entry)
        return sum(map(log, factors))

    def fits_under(self, theory: Habits, one: Suspects) -> Iterator[Fit]:
        for size in range(1, len(theory) + 1):
            yield from filter(None, map(one.fit_of, combinations(theory, size)))
        if len(theory) == 1 and len(self.wrong) > 1 and not one.fit_of(theory):
            yield from one.miswritten(theory)

    def odds(self, answer: Answered) -> list[tuple[float, Fit]]:
        """Each way that a wrong answer could have come about, against its having no known cause."""
        one = self.answers[answer]
        rest = {t: weight - log(self._given(t, one)) for t, weight in self.log_weights.items()}
        luck = max(
            self.log_weight_of_guessing, *(rest[t] + log(_unexplained(one, t)) for t in rest)
        )
        best: dict[Fit, float] = {}
        for theory in self.likeliest(_MOST_THEORIES_COMPARED):
            for fit in (*self.fits_under(theory, one), *self._alone[one]):
                weight = self._weight(fit, theory) * lapses(one, theory, fit)
                odds = exp(min(rest[theory] + log(weight) - luck, _LARGEST_LOGARITHM))
                best[fit] = max(odds, best.get(fit, 0))
        return sorted(((odds, fit) for fit, odds in best.items()), key=lambda pair: -pair[0])

    def chance(self, habit: Habit) -> float:
        if habit is UNLISTED:
            return chances.UNLISTED_HABIT
        chance = min(one.habits[habit].chance for one in self.wrong if habit in one.habits)
        return chance * (chances.SEEN_IN_A_FORMULA if habit.mistake in self._shown else 1)

    def _of_a_pair(self, theory: Habits) -> float:
        if len(theory) < 2:
            return 1
        is_rare = any(h.mistake in BY_ID and BY_ID[h.mistake].is_rare for h in theory)
        return chances.SECOND_HABIT_IF_RARE if is_rare else chances.SECOND_HABIT

    def _chance_in_spite_of_right_answers(self, habit: Habit) -> float:
        right = (one for answer, one in self.answers.items() if not answer.is_wrong)
        return self.chance(habit) * prod(lapses(one, (habit,)) for one in right)

    def _chance_of_answer(self, theory: Habits, one: Suspects) -> float:
        if not one.answer.is_wrong:
            return lapses(one, theory)
        fits = (*self.fits_under(theory, one), *self._alone[one][:1])
        weights = (self._weight(fit, theory) * lapses(one, theory, fit) for fit in fits)
        return max([_unexplained(one, theory), *weights])

    def _weight(self, fit: Fit, theory: Habits = ()) -> float:
        """A habit outside the theory is paid for again."""
        others = prod(self._chance_alone(habit) for habit in fit.habits if habit not in theory)
        return (
            fit.weight * others * (chances.SPARED_BY_AN_UNLISTED_HABIT if UNLISTED in theory else 1)
        )


def _unexplained(one: Suspects, theory: Habits) -> float:
    is_expected = UNLISTED in theory
    return one.by_chance * (chances.SPOILT_BY_AN_UNLISTED_HABIT if is_expected else chances.BLUNDER)


def lapses(one: Suspects, theory: Habits, fit: Fit | None = None) -> float:
    """The chance that the theory's habits were not followed in an answer that would show them."""
    count = sum(one.would_show(h) for h in theory if not (fit and h in fit.habits))
    return 1 if not count or one.agrees_with(theory) else chances.LAPSE**count
