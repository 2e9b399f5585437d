"""What could explain one answer: a habit, or two, or a slip of the pen."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice

from backprop_tutor.marking.diagnosis import catalogues
from backprop_tutor.marking.diagnosis.chances import BLUNDER
from backprop_tutor.marking.diagnosis.evidence import Answered, Written, fit
from backprop_tutor.marking.diagnosis.habits import Habit, Habits
from backprop_tutor.marking.diagnosis.outcomes import Outcome
from backprop_tutor.marking.diagnosis.plain_slips import (
    SLIPS_OF_ANY_NUMBER,
    Miswriting,
    miswritings,
)
from backprop_tutor.marking.marks import Cause, Explanation
from backprop_tutor.notation.numbers import exact, in_full

CLOSE_FIT = 0.05

_LEAST_ODDS_WORTH_A_LOOK = 0.2
_UNNOTICED = 0.01
_SAME = 1e-4


@dataclass(frozen=True, eq=False)
class Fit:
    """One way that an answer could have come about."""

    habits: Habits
    outcome: Outcome
    weight: float
    """How well it fits, times the chance of anything that is done in this answer alone."""
    mistakes: tuple[str, ...]
    meant: Sequence[Written]
    pen: Miswriting | None = None


class Suspects:
    def __init__(self, answer: Answered) -> None:
        self.answer = answer
        self.by_chance = answer.by_chance if answer.is_wrong else 1
        self.habits = answer.starts[0].route.habits
        self.would_show, self.fit_of = cache(self._would_show), cache(self._fit_of)
        self.miswritten, self.agrees_with = cache(self._miswritten), cache(self._agrees_with)
        self.pairs_with = cache(self._pairs_with)

    def _outcomes(self, habits: Habits) -> Iterator[Outcome]:
        if not all(habit in self.habits for habit in habits):
            return iter(())
        slips = [self.habits[habit].slips for habit in habits]
        outcomes = (start.of(*slips) for start in self.answer.starts)
        return (one for one in outcomes if one and (one.is_astray or not habits))

    def _would_show(self, habit: Habit) -> bool:
        """Whether it changes this answer by enough to be seen, whichever values it starts from."""
        if not (made := self.habits.get(habit)):
            return False
        outcomes = ((start.of(made.slips), start.right) for start in self.answer.starts)
        return all(not one or one.differs(right, _UNNOTICED) for one, right in outcomes)

    def _agrees_with(self, habits: Habits) -> bool:
        """One habit may hide or undo another, and a wrong method may come close enough to pass."""
        slips = [self.habits[habit].slips for habit in habits if habit in self.habits]
        outcomes = filter(None, (start.of(*slips) for start in self.answer.starts))
        return any(fit(self.answer.written, one, CLOSE_FIT) for one in outcomes)

    def _fit_of(self, habits: Habits) -> Fit | None:
        best, written = None, self.answer.written
        for outcome in self._outcomes(habits):
            least = best.weight if best else self.by_chance * _LEAST_ODDS_WORTH_A_LOOK
            if (weight := fit(written, outcome, least)) and not self._has_spare(habits, outcome):
                best = Fit(habits, outcome, weight, tuple(h.mistake for h in habits), written)
        return best

    def _has_spare(self, habits: Habits, outcome: Outcome) -> bool:
        alone = (one for habit in habits if len(habits) > 1 for one in self._outcomes((habit,)))
        return any(not one.differs(outcome, _SAME) for one in alone)

    @cached_property
    def alone(self) -> list[Fit]:
        """With one habit, or one plain slip."""
        return [*self._fits_in(map(catalogues.singles, self.answer.starts)), *self._one_offs()]

    def _pairs_with(self, habit: Habit) -> list[Fit]:
        return self._fits_in(catalogues.beside(start, habit) for start in self.answer.starts)

    def pairs(self) -> list[Fit]:
        """Of habits that nothing else has pointed to."""
        return self._fits_in([catalogues.pairs(self.answer.starts[-1])])

    def _fits_in(self, listed: Iterable[catalogues.Catalogue[Habits]]) -> list[Fit]:
        near = dict.fromkeys(habits for one in listed for habits in one.near(self.answer.written))
        return list(filter(None, map(self.fit_of, near)))

    def _one_offs(self) -> Iterator[Fit]:
        """The plain slips that fit."""
        yield from self.miswritten(())
        answer, (at, *others) = self.answer, self.answer.wrong_cells
        for start in () if others else answer.starts:
            for mistake, outcome, chance in catalogues.miscopied(start, at).near(answer.written):
                if weight := chance * fit(answer.written, outcome, self._least_fit(chance)):
                    yield Fit((), outcome, weight, (mistake,), answer.written)

    def _least_fit(self, chance: float) -> float:
        return BLUNDER * self.by_chance * _LEAST_ODDS_WORTH_A_LOOK / chance

    def _miswritten(self, habits: Habits) -> list[Fit]:
        """The result of the habits, or of the right method, with a slip in writing it down."""
        mistakes = [habit.mistake for habit in habits]
        return [
            Fit(habits, outcome, weight, (*mistakes, slip.mistake.id), meant, slip)
            for outcome in self._outcomes(habits)
            for slip, meant in self._meant
            if (weight := slip.chance * fit(meant, outcome, self._least_fit(slip.chance)))
        ]

    @cached_property
    def _meant(self) -> list[tuple[Miswriting, list[Written]]]:
        """In a vector, the same slip in each entry that is wrong."""
        written, wrong = self.answer.written, self.answer.wrong_cells
        count = None if len(wrong) == 1 else SLIPS_OF_ANY_NUMBER
        found = []
        for slips in zip(*(islice(miswritings(written[at]), count) for at in wrong), strict=False):
            meant = {at: slip.meant for at, slip in zip(wrong, slips, strict=True)}
            found.append((slips[0], [meant.get(at, one) for at, one in enumerate(written)]))
        return found

    def explanation(self, found: Fit) -> Explanation:
        if not found.pen:
            return found.outcome.causes()
        at = self.answer.wrong_cells[0]
        typed, meant = (
            in_full(exact(one[at].number)) for one in (self.answer.written, found.meant)
        )
        says = f"{typed} for {meant}: {found.pen.says}.".replace("-", "−")
        return (
            *found.outcome.causes(),
            Cause(found.pen.mistake, says, self.answer.starts[0].cells[at]),
        )
