"""Which theories of two habits are worth weighing, since there are too many to try them all."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from math import exp, inf, log

from backprop_tutor.marking.diagnosis import chances
from backprop_tutor.marking.diagnosis.habits import Habit, Habits, pair_of
from backprop_tutor.marking.diagnosis.suspects import CLOSE_FIT, Suspects
from backprop_tutor.marking.diagnosis.theories import UNLISTED, Theories, lapses

_MOST_PAIRED, _MOST_EXTENDED, _MOST_PUZZLES = 12, 6, 2
_MOST_EXTENDED_IN_HASTE = 2
_LIKELIEST_PAIR = chances.USUAL_HABIT**2 * chances.SECOND_HABIT


def consider_pairs(theories: Theories, *, is_thorough: bool) -> None:
    """It need not be thorough where earlier steps can be asked instead."""
    promising = theories.likeliest(_MOST_PAIRED, by=partial(_promise, theories))
    habits = [habit for theory in promising for habit in theory] * (len(theories.wrong) > 1)
    for rank, habit in enumerate(habits[:_MOST_EXTENDED]):
        theories.consider(
            pair_of(habit, other) for other in habits if other.mistake != habit.mistake
        )
        if is_thorough or rank < _MOST_EXTENDED_IN_HASTE:
            theories.consider(_with_another(theories, habit))
    tried: list[Suspects] = []
    while len(tried) < _MOST_PUZZLES and (one := _next_puzzle(theories, tried, is_thorough)):
        tried.append(one)
        theories.consider(fit.habits for fit in one.pairs())
    for pair in (theory for theory in theories.likeliest(_MOST_EXTENDED) if len(theory) > 1):
        theories.consider(_in_other_places(theories, pair))
    singles = [theory for theory in theories.likeliest(_MOST_PAIRED) if len(theory) == 1]
    theories.consider((*theory, UNLISTED) for theory in ((), *singles))


def _with_another(theories: Theories, habit: Habit) -> Iterator[Habits]:
    puzzles = (one for one in _puzzles(theories, (habit,)) if habit in one.habits)
    return (fit.habits for one in islice(puzzles, _MOST_PUZZLES) for fit in one.pairs_with(habit))


def _promise(theories: Theories, theory: Habits) -> float:
    """Its weight if whatever it leaves unexplained were put down to a second habit."""
    factors = [*map(theories.chance, theory)]
    for answer, one in theories.answers.items():
        if not answer.is_wrong:
            factors.append(lapses(one, theory))
        elif fit := one.fit_of(theory):
            factors.append(max(1, fit.weight / one.by_chance))
    return sum(map(log, factors)) if theory else -inf


def _next_puzzle(theories: Theories, tried: list[Suspects], is_thorough: bool) -> Suspects | None:
    """An answer to try every pair on: one whose suspects a class shares, if a pair could win."""
    (best,) = theories.likeliest(1)
    to_beat = exp(max(theories.log_weights[best], theories.log_weight_of_guessing))
    if to_beat > _LIKELIEST_PAIR:
        return None
    # Two rare habits may explain everything by chance, where two usual ones would do it better.
    answers = _puzzles(theories, best) or (theories.wrong if len(best) > 1 and not tried else [])
    puzzles = (one for one in answers if one not in tried and one.answer.stands_alone)
    return next((one for one in puzzles if is_thorough or _is_worth_a_wait(one)), None)


def _is_worth_a_wait(one: Suspects) -> bool:
    """No earlier step can be asked, and it has the figures to tell a pair from luck by itself."""
    return one.answer.is_one_line and one.by_chance * chances.BLUNDER < _LIKELIEST_PAIR


def _in_other_places(theories: Theories, pair: Habits) -> Iterator[Habits]:
    every = dict.fromkeys(habit for one in theories.wrong for habit in one.habits)
    for kept, moved in (pair, pair[::-1]):
        alike = (h for h in every if (h.mistake, h.form) == (moved.mistake, moved.form))
        yield from (pair_of(kept, habit) for habit in alike)


def _puzzles(theories: Theories, theory: Habits) -> list[Suspects]:
    """The answers that it does not explain, those with the fewest suspects first."""

    def is_explained(one: Suspects) -> bool:
        return any(fit.weight >= CLOSE_FIT for fit in theories.fits_under(theory, one))

    return sorted((a for a in theories.wrong if not is_explained(a)), key=lambda a: len(a.habits))
