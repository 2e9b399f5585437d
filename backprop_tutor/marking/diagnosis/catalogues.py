"""Where each wrong method leads, sorted, so that a whole class's answers can be looked up."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from math import isfinite
from typing import Generic, TypeVar

from backprop_tutor.marking.diagnosis.chances import USUAL_HABIT
from backprop_tutor.marking.diagnosis.evidence import Written
from backprop_tutor.marking.diagnosis.habits import Habit, Habits, pair_of
from backprop_tutor.marking.diagnosis.outcomes import Outcome, Outcomes
from backprop_tutor.marking.diagnosis.plain_slips import miscopyings

Entry = TypeVar("Entry")

_MOST_PAIRS, _MOST_PAIRS_IF_GENERATED = 12_000, 1_200
_MOST_EFFORT_ON_PAIRS = 400_000


class Catalogue(Generic[Entry]):
    def __init__(self, entries: Iterable[tuple[Outcome | None, Entry]]) -> None:
        found = [(one.numbers[0], entry) for one, entry in entries if one and one.is_astray]
        self._entries = [entry for _, entry in found]
        self._sorted = sorted(
            (number, at) for at, (number, _) in enumerate(found) if isfinite(number)
        )

    def near(self, written: Sequence[Written]) -> list[Entry]:
        """In the order in which they were listed."""
        number, reach = float(written[0].number), written[0].reach
        low = bisect_left(self._sorted, (number - reach, 0))
        high = bisect_right(self._sorted, (number + reach, len(self._entries)))
        return [self._entries[at] for at in sorted(at for _, at in self._sorted[low:high])]


@lru_cache(maxsize=128)
def singles(start: Outcomes) -> Catalogue[Habits]:
    return Catalogue((start.of(made.slips), (habit,)) for habit, made in start.route.habits.items())


@lru_cache(maxsize=64)
def beside(start: Outcomes, habit: Habit) -> Catalogue[Habits]:
    """The pairs that it is one of."""
    every = start.route.habits
    return Catalogue(
        (start.of(*(every[one].slips for one in pair)), pair)
        for pair in (pair_of(habit, other) for other in every if other.mistake != habit.mistake)
    )


@lru_cache(maxsize=16)
def pairs(start: Outcomes) -> Catalogue[Habits]:
    """The likeliest, as far as they can be afforded."""
    every, showing = start.route.habits, dict[object, Habit]()
    for habit, made in every.items():
        # A habit that makes no difference by itself may do so with another.
        if (outcome := start.of(made.slips)) and (outcome.is_astray or made.chance >= USUAL_HABIT):
            showing.setdefault((habit.mistake, *outcome.numbers), habit)
    both = (
        pair for pair in combinations(showing.values(), 2) if pair[0].mistake != pair[1].mistake
    )
    likeliest = sorted(both, key=lambda pair: -every[pair[0]].chance * every[pair[1]].chance)
    most = _MOST_PAIRS_IF_GENERATED if start.route.is_generated else _MOST_PAIRS
    entries, spent = [], 0
    for pair in (pair_of(*pair) for pair in likeliest[:most]):
        slips = [every[habit].slips for habit in pair]
        if (spent := spent + max(map(start.route.effort, slips))) > _MOST_EFFORT_ON_PAIRS:
            break
        entries.append((start.tried(*slips), pair))
    return Catalogue(entries)


@lru_cache(maxsize=128)
def miscopied(start: Outcomes, at: int) -> Catalogue[tuple[str, Outcome, float]]:
    """Empty unless the student has every value that the entry's own line uses."""
    step = start.working.steps[start.cells[at]]
    unseen = {other.name for other in start.route.steps}.difference(start.pinned)
    known = [*start.working.givens, *start.route.known_in_order]
    values = {**start.working.values, **start.pinned}
    slips = miscopyings(step, known, values) if unseen.isdisjoint(step.formula.names) else ()
    outcomes = ((start.of({step.name: slip}), slip.mistake.id, chance) for slip, chance in slips)
    return Catalogue((one, (mistake, one, chance)) for one, mistake, chance in outcomes if one)
