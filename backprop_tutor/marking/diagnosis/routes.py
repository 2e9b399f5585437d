"""The steps to a part from those that are known, and the wrong methods that could touch them.

Nothing here holds a number, so all questions of one shape share it.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, partial
from itertools import accumulate, combinations, takewhile

import numpy as np

from backprop_tutor.marking.diagnosis.habits import Habit, Habits, Occurrence, habits
from backprop_tutor.marking.diagnosis.plain_slips import miscopyings
from backprop_tutor.notation.merging import Clash, merged
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.slips.implied import implied_slips
from backprop_tutor.solver.steps import Slip, Step
from backprop_tutor.solver.variants import Variants
from backprop_tutor.solver.working import Plan, Swaps

_MOST_OPERANDS_WITH_SLIPS = 1_500
_MOST_RULES = 4_000
_MOST_SECOND_RULES = 150
_MOST_PAIRED, _MOST_PAIRED_IF_GENERATED = 130, 50
_MOST_LINES_TIMES_PAIRS = 1_000_000


@dataclass(frozen=True, eq=False)
class WrongRule:
    """The wrong formulas that one or more habits put in a route, by their steps' names."""

    slips: Mapping[str, Slip]
    prior: float = 0
    is_usual: bool = False
    habits: list[Habit] = field(default_factory=list)

    @cached_property
    def mistake(self) -> str:
        return next(iter(self.slips.values())).mistake.id


Rules = tuple[WrongRule, ...]
"""The wrong rules that a student follows together: none, one or two."""


class Catalogue:
    """Wrong methods, compiled so that each is one column of a table of results."""

    def __init__(self, route: "Route", methods: Iterable[Rules]) -> None:
        swaps = {}
        for rules in methods:
            with suppress(Clash):
                swaps[rules] = route.swaps(rules)
        self.methods, self.swaps = list(swaps), list(swaps.values())
        self.columns = {rules: at for at, rules in enumerate(swaps)}
        self.priors = np.array([rules[0].prior for rules in swaps])
        self.variants = Variants(route.steps_of_slips, self.swaps)


class Route:
    def __init__(
        self,
        plan: Plan,
        cells: tuple[str, ...],
        known: frozenset[str],
        names: frozenset[str],
        is_generated: bool,
    ) -> None:
        self._plan, self._cells, self._known, self._names = plan, cells, known, names
        self.is_generated = is_generated
        self.steps = plan.route(cells, known)
        used = dict.fromkeys(name for step in self.steps for name in step.formula.names)
        self.inputs = [name for name in used if name in known]
        self.miscopies, self.rules_of = cache(self._miscopies), cache(self._rules_of)
        self.catalogue_of = lru_cache(maxsize=32)(partial(Catalogue, self))
        self.beside = lru_cache(maxsize=32)(self._beside)

    @cached_property
    def _nearest(self) -> list[Step]:
        """On a very long route, only these are given slips. Probes lead to the others."""
        backwards = self.steps[::-1]
        sizes = accumulate((len(step.formula.names) for step in backwards), initial=0)
        count = len(list(takewhile(lambda size: size <= _MOST_OPERANDS_WITH_SLIPS, sizes)))
        return list(backwards[:count][::-1])

    def _slips(self, step: Step) -> list[Slip]:
        """A step that was taken out of a longer working may have slips that use the rest of it."""
        slips = (*step.slips, *implied_slips(step, self._plan))
        return [slip for slip in slips if not slip.is_rare or self._names.issuperset(slip.names)]

    @cached_property
    def _used_by_slips(self) -> list[str]:
        slips = (slip for step in self._nearest for slip in step.slips)
        used = dict.fromkeys(name for slip in slips for name in slip.formula.names)
        return [name for name in used if name in self._names]

    @cached_property
    def inputs_of_slips(self) -> list[str]:
        """A wrong formula can start from a step that the right one has no use for."""
        return [n for n in dict.fromkeys((*self.inputs, *self._used_by_slips)) if n in self._known]

    @cached_property
    def steps_of_slips(self) -> tuple[Step, ...]:
        others = (name for name in self._used_by_slips if name not in self._known)
        return self._plan.route((*self._cells, *others), self._known)

    @cached_property
    def habits(self) -> dict[Habit, Occurrence]:
        """Returns every habit that touches the route, with the likeliest first."""
        steps = self._nearest if len(self._nearest) < len(self.steps) else self.steps_of_slips
        slips = [(step, self._slips(step)) for step in steps]
        return habits(slips, is_generated=self.is_generated)

    @cached_property
    def _rules(self) -> list[WrongRule]:
        return _as_rules(self.habits)

    @cached_property
    def _rule_by_habit(self) -> dict[Habit, WrongRule]:
        return {habit: rule for rule in self._rules for habit in rule.habits}

    def _rules_of(self, held: Habits) -> Rules:
        """Returns what the habits come to on this route, which some of them may not touch."""
        return tuple(self._rule_by_habit[habit] for habit in held if habit in self._rule_by_habit)

    @cached_property
    def usual(self) -> Catalogue:
        slips = [(step, step.usual_slips) for step in self._nearest]
        rules = _as_rules(habits(slips, is_generated=self.is_generated))
        return Catalogue(self, ((rule,) for rule in rules))

    @cached_property
    def singles(self) -> Catalogue:
        return Catalogue(self, ((rule,) for rule in self._rules))

    def _beside(self, rule: WrongRule) -> Catalogue:
        """Returns the pairs that the rule is one of."""
        return self._paired((rule, other) for other in self._rules[:_MOST_SECOND_RULES])

    @cached_property
    def pairs(self) -> Catalogue:
        most = _MOST_PAIRED_IF_GENERATED if self.is_generated else _MOST_PAIRED
        return self._paired(combinations(self._rules[:most], 2))

    def _paired(self, pairs: Iterable[tuple[WrongRule, WrongRule]]) -> Catalogue:
        distinct = [pair for pair in pairs if pair[0].mistake != pair[1].mistake]
        distinct.sort(key=lambda pair: -pair[0].prior * pair[1].prior)
        affordable = distinct[: _MOST_LINES_TIMES_PAIRS // len(self.steps_of_slips)]
        return Catalogue(self, (tuple(sorted(p, key=lambda r: r.mistake)) for p in affordable))

    def _miscopies(self, cell: str) -> Catalogue:
        """Returns the ways of copying one line wrongly."""
        givens = sorted(self._names.difference(self._plan.steps))
        known = [name for name in self._plan.steps if name in self._known]
        slips = miscopyings(self._plan.steps[cell], [*givens, *known])
        rules = [WrongRule({cell: slip}, prior, not slip.is_rare) for slip, prior in slips]
        return Catalogue(self, ((rule,) for rule in sorted(rules, key=lambda rule: -rule.prior)))

    def swaps(self, rules: Rules) -> Swaps:
        """Returns the formulas of one who follows all the rules. Raises Clash if nobody can."""
        slips: dict[str, Slip] = {}
        for rule in rules:
            for name, slip in rule.slips.items():
                both = _both(self._plan, name, slips[name], slip) if name in slips else slip
                if not both:
                    raise Clash
                slips[name] = both
        return {name: slip.formula for name, slip in slips.items()}


def _as_rules(occurrences: Mapping[Habit, Occurrence]) -> list[WrongRule]:
    """Returns one rule for all the habits that make the same slips."""
    rules: dict[object, WrongRule] = {}
    for habit, (slips, prior, is_usual) in occurrences.items():
        rules.setdefault(tuple(slips.items()), WrongRule(slips, prior, is_usual)).habits.append(
            habit
        )
    return list(rules.values())[:_MOST_RULES]


@lru_cache(maxsize=16_384)
def _both(plan: Plan, name: str, one: Slip, other: Slip) -> Slip | None:
    with suppress(Clash):
        return one.with_formula(merged(plan.steps[name].formula, one.formula, other.formula))
    return None


_route = lru_cache(maxsize=512)(Route)


def route_to(question: Question, part: NumberPart, known: frozenset[str]) -> Route:
    working, cells = question.working, part.quantity.cells
    return _route(working.plan, cells, known.difference(cells), working.names, bool(question.kind))
