"""One answer as evidence: how much likelier each wrong method makes it than guessing does."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice, product
from math import nan, prod
from typing import NamedTuple

import numpy as np

from backprop_tutor.marking.diagnosis import priors
from backprop_tutor.marking.diagnosis.habits import Habits
from backprop_tutor.marking.diagnosis.outcomes import Outcome, Outcomes
from backprop_tutor.marking.diagnosis.plain_slips import (
    SLIPS_OF_ANY_NUMBER,
    Miswriting,
    miswritings,
)
from backprop_tutor.marking.diagnosis.routes import Catalogue, Route, Rules
from backprop_tutor.marking.diagnosis.written import EXACT, Written
from backprop_tutor.notation.compiling import quietly
from backprop_tutor.notation.floats import Floats
from backprop_tutor.solver.variants import differ

LEAST_RATIO = 2
"""A method fits an answer if it makes it so many times likelier than guessing does."""

_LEAST_CHANCE = 1e-30
_NOTICEABLE = 0.01
_MOST_PLACES_PAIRED = 4


class Fit(NamedTuple):
    """One way that a wrong answer could have come about."""

    start: Outcomes
    rules: Rules
    ratio: float
    """How much likelier it makes the answer than guessing does."""
    meant: Sequence[Written]
    """The answer, or what it would have been without a slip of the pen."""
    pen: Miswriting | None = None

    @property
    def outcome(self) -> Outcome:
        outcome = self.start.of(self.rules)
        assert outcome
        return outcome

    @property
    def mistakes(self) -> tuple[str, ...]:
        of_the_pen = [self.pen.mistake.id] if self.pen else []
        return (*(rule.mistake for rule in self.rules), *of_the_pen)


class _Column(NamedTuple):
    """What one method makes of the answer."""

    ratio: float
    changes_it: bool
    start: Outcomes | None


class Evidence:
    """An answer to a number part. Students who give the same one from the same values share it."""

    def __init__(
        self,
        find_starts: Callable[[], Sequence[Outcomes]],
        written: Sequence[Written],
        *,
        is_wrong: bool,
    ) -> None:
        self._find_starts, self.written, self.is_wrong = find_starts, written, is_wrong
        self._weighed = cache(self._weigh)
        self._columns: dict[Rules, _Column] = {(): _Column(float(not is_wrong), False, None)}

    @cached_property
    def starts(self) -> Sequence[Outcomes]:
        """Returns the outcomes from the student's own earlier values, then from the right ones."""
        return self._find_starts()

    @property
    def route(self) -> Route:
        return self.starts[0].route

    @cached_property
    def wrong_cells(self) -> list[int]:
        pairs = enumerate(zip(self.written, self.starts[0].keys, strict=True))
        wrong = [at for at, (one, key) in pairs if not one.is_close_to(key)]
        return wrong or list(range(len(self.written)))

    @cached_property
    def wrong_numbers(self) -> dict[float, int]:
        """Returns each distinct size among the wrong numbers, with the first cell that has it."""
        return {abs(self.written[at].value): at for at in reversed(self.wrong_cells)}

    def repeats(self, other: "Evidence") -> bool:
        """Says whether both are the same number, or are off by the same factor."""
        if len(self.wrong_numbers) > 1 or len(other.wrong_numbers) > 1:
            return False
        is_off_alike = abs(self._factor_off - other._factor_off) < _NOTICEABLE * abs(
            self._factor_off
        )
        return is_off_alike or self.wrong_numbers.keys() == other.wrong_numbers.keys()

    @cached_property
    def _factor_off(self) -> float:
        """Returns the first wrong entry over its key. A weight is measured by its move."""
        start, at = self.starts[-1], self.wrong_cells[0]
        before = start.value_before(at) or 0
        move = start.keys[at] - before
        return (self.written[at].value - before) / move if move else nan

    @cached_property
    def chance_by_guessing(self) -> float:
        def chance(start: Outcomes, at: int) -> float:
            return self.written[at].chance_by_guessing(start.keys[at], start.value_before(at))

        places = self.wrong_numbers.values()
        return max(_LEAST_CHANCE, *(prod(chance(one, at) for at in places) for one in self.starts))

    def ratio(self, written: Sequence[Written], results: Iterable[Floats]) -> Floats:
        """Returns how much likelier the results make a wrong answer than guessing does."""
        ratio: Floats = 1 / self.chance_by_guessing
        counted = self.wrong_numbers.values()
        for at, (one, result) in enumerate(zip(written, results, strict=True)):
            likelihood = one.likelihood(result)
            ratio = ratio * (likelihood if at in counted else np.minimum(likelihood / EXACT, 1))
        return ratio

    def _agreement(self, start: Outcomes, table: Floats) -> Floats:
        """Returns how likely each method makes a right answer, beside the right method."""
        agreement: Floats = 1.0
        for one, results, key in zip(self.written, table, start.keys, strict=True):
            ratio = one.likelihood(results) / max(one.likelihood(key), _LEAST_CHANCE)
            agreement = agreement * np.where(differ(results, key), np.minimum(ratio, 1), 1)
        return np.maximum(agreement, priors.LAPSE)

    def _weigh(self, catalogue: Catalogue) -> tuple[Floats, Floats, Floats]:
        """Returns each method's best ratio, whether it would be noticed, and its best start."""
        ratios, changes = [], []
        with quietly():
            for start in self.starts:
                table, keys = start.table(catalogue), np.array(start.keys)[:, None]
                changes.append(differ(table, keys, _NOTICEABLE).any(axis=0))
                if self.is_wrong:
                    ratios.append(self.ratio(self.written, table) * differ(table, keys).any(axis=0))
                else:
                    ratios.append(self._agreement(start, table))
        return np.maximum.reduce(ratios), np.logical_and.reduce(changes), np.argmax(ratios, axis=0)

    def _column(self, catalogue: Catalogue, at: int) -> _Column:
        ratios, changes, starts = self._weighed(catalogue)
        return _Column(float(ratios[at]), bool(changes[at]), self.starts[starts[at]])

    def fits(self, catalogue: Catalogue) -> list[Fit]:
        """Returns the methods in the catalogue that fit a wrong answer."""
        found = []
        for at in np.flatnonzero(self._weighed(catalogue)[0] >= LEAST_RATIO).tolist():
            rules = catalogue.methods[at]
            column = self._columns[rules] = self._column(catalogue, at)
            found.append(Fit(column.start or self.starts[0], rules, column.ratio, self.written))
        return found

    def prepare(self, hypotheses: Iterable[Habits]) -> None:
        """Works out all the pairs among them at once, before each is asked about."""
        methods = dict.fromkeys(map(self.route.rules_of, hypotheses))
        if pairs := [rules for rules in methods if rules[1:] and rules not in self._columns]:
            catalogue = self.route.catalogue_of(tuple(pairs))
            self._columns |= dict.fromkeys(pairs, _Column(self._ratio_if_untrue, True, None))
            self._columns |= {r: self._column(catalogue, at) for r, at in catalogue.columns.items()}

    @property
    def _ratio_if_untrue(self) -> float:
        return 0 if self.is_wrong else priors.LAPSE

    def under(self, habits: Habits) -> _Column:
        rules = self.route.rules_of(habits)
        if rules not in self._columns:
            singles = self.route.singles
            self._columns[rules] = self._column(singles, singles.columns[rules])
        return self._columns[rules]

    def fit_of(self, habits: Habits) -> Fit | None:
        """Returns how the habits explain a wrong answer, leaving out one that makes no odds."""
        ratio, _, start = self.under(habits)
        if not start or ratio < LEAST_RATIO:
            return None
        for fewer in [(habit,) for habit in habits] if habits[1:] else []:
            if (fit := self.fit_of(fewer)) and fit.ratio >= ratio / 2:
                return fit
        return Fit(start, self.route.rules_of(habits), ratio, self.written)

    @cached_property
    def single_fits(self) -> list[Fit]:
        return self.fits(self.route.singles)

    @cached_property
    def plain_fits(self) -> list[tuple[float, Fit]]:
        """Returns the plain slips that fit, with their priors."""
        copied = self.fits(self.miscopies) if self.miscopies else []
        return [*self.miswritten(()), *((fit.rules[0].prior, fit) for fit in copied)]

    @cached_property
    def miscopies(self) -> Catalogue | None:
        """Returns None unless one entry is wrong, and the student has each value in its line."""
        start, (at, *others) = self.starts[0], self.wrong_cells
        unseen = {step.name for step in self.route.steps}.difference(start.pinned)
        if others or not unseen.isdisjoint(start.working.steps[start.cells[at]].formula.names):
            return None
        return self.route.miscopies(start.cells[at])

    def miswritten(self, rules: Rules) -> Iterator[tuple[float, Fit]]:
        """Yields the slips of the pen that turn the method's result into the answer."""
        for start, (slip, meant) in product(self.starts, self._meant):
            outcome = start.of(rules) if rules else None
            results = outcome.numbers if outcome else start.keys
            if (ratio := float(self.ratio(meant, results))) >= LEAST_RATIO:
                yield slip.prior, Fit(start, rules, ratio, meant, slip)

    @cached_property
    def _meant(self) -> list[tuple[Miswriting, list[Written]]]:
        """Returns what may have been meant. In a vector, each wrong entry has the same slip."""
        written, wrong = self.written, self.wrong_cells
        count = None if len(wrong) == 1 else SLIPS_OF_ANY_NUMBER
        found = []
        for slips in zip(*(islice(miswritings(written[at]), count) for at in wrong), strict=False):
            meant = {at: slip.meant for at, slip in zip(wrong, slips, strict=True)}
            found.append((slips[0], [meant.get(at, one) for at, one in enumerate(written)]))
        return found


def habits_behind(rules: Rules) -> Iterator[Habits]:
    """Yields the habits that would make these rules, in the likeliest of their places."""
    most = _MOST_PLACES_PAIRED if rules[1:] else None
    return product(*(rule.habits[:most] for rule in rules))
