"""The methods that a student may follow for a part: the right one, and each wrong rule."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from backprop_tutor.marking.marks import Cause
from backprop_tutor.marking.precision import Method
from backprop_tutor.marking.rounding import Lines
from backprop_tutor.marking.spans import Span
from backprop_tutor.notation.numbers import MathError
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.mistakes import LONG_SHOTS
from backprop_tutor.solver.steps import Slip, Step
from backprop_tutor.solver.working import Values, Working, varied

Habit = dict[str, Slip]
"""One mistake, made at each of some steps."""

_MOST_STEPS_TRIED_ALONE = 8
_MOST_EFFORT = 60_000
"""How many values may be looked up in one search: far more than a hand problem needs."""


@dataclass(frozen=True)
class WrongOutcome:
    slips: Habit
    """At the steps whose values the habit changes."""
    method: Method
    values: Values
    own: Values
    working: Working

    @property
    def step(self) -> str:
        return next(iter(self.slips))

    @property
    def is_long_shot(self) -> bool:
        return self.slips[self.step].mistake.id in LONG_SHOTS

    def cause(self, cell: str | None = None) -> Cause:
        """Explained with the numbers of its first step, or of its first on the way to one cell."""
        on_the_way = (step.name for step in self.working.plan.route([cell] if cell else []))
        step = next((name for name in on_the_way if name in self.slips), self.step)
        slip = self.slips[step]
        return Cause(slip.mistake, self.working.filled(slip.says, self.own), step)


class Outcomes:
    """For one part, given the steps whose values the student already has."""

    def __init__(self, question: Question, part: NumberPart, known: frozenset[str]) -> None:
        self.working = question.working
        self.part = part
        self.cells = part.quantity.cells
        self.route = self.working.plan.route(self.cells, known)
        self._known = known.difference(self.cells)
        used = dict.fromkeys(name for step in self.route for name in step.formula.names)
        self.inputs = [name for name in used if name in self._known]
        """The known steps that this part starts from."""

    def method(self, accepted: Values, pinned: Values) -> Method:
        """The right one, from the `pinned` values. The student may use those `accepted` too.

        Raises MathError if those values lead nowhere.
        """
        own = {name: Span.of(v) for name, v in accepted.items()}
        values = varied(self.working.values, self.route, pinned, {})
        return Method(self.part, Lines(self.working, self._route_from(pinned), values, own))

    def _route_from(self, pinned: Values) -> list[Step]:
        return [step for step in self.route if step.name not in pinned]

    def by_mistake(self, pinned: Values) -> list[WrongOutcome]:
        """Where each wrong rule leads, leaving out those that make no difference here."""
        try:
            right = varied(self.working.values, self.route, pinned, {})
        except MathError:
            return []
        route = self._route_from(pinned)
        outcomes = (self._outcome(habit, route, right, pinned) for habit in self._habits)
        return [outcome for outcome in outcomes if outcome]

    def _outcome(
        self, habit: Habit, route: Sequence[Step], right: Values, own: Values
    ) -> WrongOutcome | None:
        swaps = {name: slip.formula for name, slip in habit.items()}
        try:
            values = varied(right, route, {}, swaps)
        except MathError:
            return None
        if all(values[cell] == right[cell] for cell in self.cells):
            return None
        slips = {name: slip for name, slip in habit.items() if values[name] != right[name]}
        method = Method(self.part, Lines(self.working, route, values, swaps=swaps))
        return WrongOutcome(slips, method, values, own, self.working)

    @cached_property
    def inputs_of_slips(self) -> list[str]:
        """A wrong formula can start from a step that the right one has no use for."""
        slips = (slip for habit in self._habits for slip in habit.values())
        used = dict.fromkeys([*self.inputs, *(n for slip in slips for n in slip.formula.names)])
        return [name for name in used if name in self._known]

    @cached_property
    def _habits(self) -> list[Habit]:
        """On a very long route, only those nearest the answer. Probes lead to the others."""
        backwards = self.route[::-1]
        efforts = accumulate(len(step.formula.names) for step in backwards)
        effort_from = dict(zip((step.name for step in backwards), efforts, strict=True))
        every = list(habits(self.route))
        spent, affordable = 0, list[int]()
        for effort, at in sorted((effort_from[next(iter(h))], at) for at, h in enumerate(every)):
            spent += effort
            for slip in every[at].values():
                if (spent := spent + len(slip.formula.names)) > _MOST_EFFORT:
                    return [every[kept] for kept in sorted(affordable)]
            affordable.append(at)
        return every


def habits(route: Sequence[Step]) -> Iterator[Habit]:
    """Each mistake made everywhere, at every step of one kind, and at each step alone."""
    everywhere: defaultdict[tuple[str, int], Habit] = defaultdict(dict)
    for step in route:
        variants: defaultdict[str, int] = defaultdict(int)
        for slip in step.slips:
            everywhere[slip.mistake.id, variants[slip.mistake.id]][step.name] = slip
            variants[slip.mistake.id] += 1
    skill_of = {step.name: step.skill for step in route}
    for habit in everywhere.values():
        groups = [tuple(habit)]
        for skill in dict.fromkeys(skill_of[name] for name in habit):
            groups.append(tuple(name for name in habit if skill_of[name] == skill))
        if len(habit) <= _MOST_STEPS_TRIED_ALONE:
            groups += [(name,) for name in habit]
        for group in dict.fromkeys(groups):
            yield {name: habit[name] for name in group}
