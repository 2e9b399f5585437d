"""The steps to a part from those that are known, and the habits that could touch them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import accumulate, takewhile

from backprop_tutor.marking.diagnosis.habits import Habit, Made, habits
from backprop_tutor.notation.merging import Clash, merged
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.slips.implied import implied_slips
from backprop_tutor.solver.steps import Slip, Step
from backprop_tutor.solver.working import Plan

Slips = Mapping[str, Slip]

_MOST_OPERANDS_WITH_SLIPS = 1_500
_MOST_EFFORT = 400_000
"""How many values may be looked up in one search: far more than a hand problem needs."""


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

    @property
    def known_in_order(self) -> list[str]:
        return [name for name in self._plan.steps if name in self._known]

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
    def usual_habits(self) -> dict[Habit, Made]:
        return self._affordable([(step, step.usual_slips) for step in self._nearest])

    @cached_property
    def habits(self) -> dict[Habit, Made]:
        """The likeliest first."""
        steps = self._nearest if len(self._nearest) < len(self.steps) else self.steps_of_slips
        return self._affordable([(step, self._slips(step)) for step in steps])

    def _affordable(self, slips: Sequence[tuple[Step, list[Slip]]]) -> dict[Habit, Made]:
        every = habits(slips, is_generated=self.is_generated)
        ranked = sorted(every.items(), key=lambda pair: -pair[1].chance)
        efforts: dict[object, int] = {}
        kept, spent = {}, 0
        for habit, made in ranked:
            if (key := key_of(made.slips)) not in efforts:
                efforts[key] = self.effort(made.slips)
                if spent + efforts[key] > _MOST_EFFORT:
                    efforts[key] = 0
                spent += efforts[key]
            if efforts[key]:
                kept[habit] = made
        return kept

    def both(self, name: str, one: Slip, other: Slip) -> Slip:
        """Raises Clash."""
        if not (slip := _both(self._plan, name, one, other)):
            raise Clash
        return slip

    def effort(self, slips: Slips) -> int:
        """At most so many values are looked up to follow them."""
        return self._effort_from[next(iter(slips))] + 1

    @cached_property
    def _effort_from(self) -> dict[str, int]:
        backwards = self.steps_of_slips[::-1]
        efforts = accumulate(len(step.formula.names) for step in backwards)
        return dict(zip((step.name for step in backwards), efforts, strict=True))


@lru_cache(maxsize=16_384)
def _both(plan: Plan, name: str, one: Slip, other: Slip) -> Slip | None:
    with suppress(Clash):
        return one.with_formula(merged(plan.steps[name].formula, one.formula, other.formula))
    return None


_route = lru_cache(maxsize=512)(Route)


def route_to(question: Question, part: NumberPart, known: frozenset[str]) -> Route:
    """Shared by questions that differ only in their numbers."""
    working, cells = question.working, part.quantity.cells
    return _route(working.plan, cells, known.difference(cells), working.names, bool(question.kind))


def key_of(slips: Slips) -> object:
    return tuple(slips.items())
