"""The values that a student can arrive at for a part: by rounding, and by each wrong rule."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial
from itertools import accumulate, chain

from backprop_tutor.marking.marks import Cause
from backprop_tutor.marking.precision import Target, typed_number
from backprop_tutor.notation.formula import Op
from backprop_tutor.notation.numbers import MathError, Value, as_decimal, is_short, rounded, tidy
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.mistakes import LONG_SHOTS
from backprop_tutor.solver.steps import Slip, Step
from backprop_tutor.solver.working import Rounding, Values, varied

Targets = tuple[Target, ...]
"""One for each cell of a part."""

Habit = dict[str, Slip]
"""One mistake, made at each of some steps."""

_MOST_STEPS_TRIED_ALONE = 8
_MOST_DRIFT_FROM_EARLY_ROUNDING = Decimal("0.05")
_MOST_EFFORT = 60_000
"""How many values may be looked up in one search: far more than a hand problem needs."""


@dataclass(frozen=True)
class WrongOutcome:
    habit: int
    """Its place among the part's habits."""
    step: str
    """The first whose value it changes."""
    is_long_shot: bool
    targets: Targets
    values: Values
    explain: Callable[[], Cause]
    """Most outcomes fit no answer, so the explanation is written only when it is wanted."""

    @property
    def cause(self) -> Cause:
        return self.explain()


class Outcomes:
    """For one part, given the steps whose values the student already has."""

    def __init__(self, question: Question, part: NumberPart, known: frozenset[str]) -> None:
        self.working = question.working
        self.part = part
        self.cells = part.quantity.cells
        self.route = self.working.plan.route(self.cells, known)
        self._whole_route = self.working.plan.route(self.cells, question.supplied)
        self._supplied = question.supplied
        self._known = known.difference(self.cells)
        used = dict.fromkeys(name for step in self.route for name in step.formula.names)
        self.inputs = [name for name in used if name in self._known]
        """The known steps that this part starts from."""
        self._loose = {cell for cell in self.cells if not is_short(self.working[cell])}
        self.key = self.targets(self.working.values)

    def targets(self, values: Values) -> Targets:
        return tuple(self._target(cell, values[cell]) for cell in self.cells)

    def _target(self, cell: str, value: Value) -> Target:
        if self.part.tolerance is not None:
            return Target(typed_number(value), as_decimal(self.part.tolerance))
        if self.part.is_count:
            return Target(typed_number(value), Decimal(0))
        return Target.of(value, self.working.figures(cell), loose=cell in self._loose)

    def starting_from(self, pinned: Values, rounding: Rounding | None = None) -> Iterator[Targets]:
        with suppress(MathError):
            yield self.targets(self.working.replayed(self.route, pinned=pinned, rounding=rounding))

    def as_printed(self, name: str, value: Value) -> Value:
        return value if name in self.cells else tidy(value, self.working.shown_figures(name))

    def _as_accepted(self, name: str, value: Value) -> Value:
        """To the fewest figures that count, at every step whose true value does not end."""
        is_kept = name in self.cells or is_short(self.working[name])
        return value if is_kept else rounded(value, self.working.figures(name))

    def _as_accepted_where_long(self, name: str, value: Value) -> Value:
        return value if name in self.cells else tidy(value, self.working.figures(name))

    def _as_looked_up(self, name: str, value: Value) -> Value:
        """Rounded only where it comes from a table, as σ(z) does."""
        formula = self.working.steps[name].formula
        is_call = isinstance(formula, Op) and formula.op.isalpha()
        return self.as_printed(name, value) if is_call else value

    def _printed(self, names: Iterable[str]) -> Values:
        """Those of the steps that the tutor prints rounded, as it prints them."""
        working = self.working
        steps = (name for name in names if name in working.steps)
        shown = {name: self.as_printed(name, working[name]) for name in steps}
        return {name: value for name, value in shown.items() if value != working[name]}

    def by_rounding(self) -> Iterator[Targets]:
        """The right method on rounded values, at each place where rounding is reasonable."""
        working, printed = self.working, self._printed

        def from_start(rounding: Rounding) -> Iterator[Targets]:
            with suppress(MathError):
                pinned = printed(self._supplied)
                yield self.targets(
                    working.replayed(self._whole_route, pinned=pinned, rounding=rounding)
                )

        operands = [name for cell in self.cells for name in working.steps[cell].formula.names]
        yield from self.starting_from(printed(operands))
        for rounding in (None, self.as_printed):
            yield from self.starting_from(printed(self.inputs), rounding)
        yield from from_start(self._as_looked_up)
        yield from from_start(self.as_printed)
        steps = (name for name in operands if name in working.steps)
        cut_short = {name: self._as_accepted(name, working[name]) for name in steps}
        for targets in chain(
            from_start(self._as_accepted_where_long),
            from_start(self._as_accepted),
            # σ(0.5) is 0.622, but the table's 0.6225 rounds to 0.623.
            from_start(lambda name, v: self._as_accepted(name, self._as_looked_up(name, v))),
            self.starting_from(cut_short),
            self.starting_from(printed(self.inputs), self._as_accepted),
        ):
            if is_within(_MOST_DRIFT_FROM_EARLY_ROUNDING, self.key, [t.number for t in targets]):
                yield targets

    def by_mixing(self, own: Values) -> Targets:
        """All that comes of taking each input exact, as printed or as accepted, in any mixture."""
        printed = self._printed(self.inputs)
        lows, highs = ([key.number for key in self.key] for _ in range(2))
        effort = len(self.inputs) * sum(len(step.formula.names) for step in self.route)
        for name in {**printed, **own} if effort <= _MOST_EFFORT else ():
            pins = ({name: source[name]} for source in (printed, own) if name in source)
            moved = [self.key, *(targets for pin in pins for targets in self.starting_from(pin))]
            for at, key in enumerate(self.key):
                lows[at] += min(targets[at].number for targets in moved) - key.number
                highs[at] += max(targets[at].number for targets in moved) - key.number
        return tuple(map(Target.spanning, self.key, lows, highs))

    def by_mistake(self, pinned: Values) -> list[WrongOutcome]:
        """Where each wrong rule leads, leaving out those that make no difference here."""
        try:
            right = self.working.replayed(self.route, pinned=pinned)
        except MathError:
            return []
        route = [step for step in self.route if step.name not in pinned]
        outcomes = (self._outcome(at, route, right, pinned) for at in range(len(self._habits)))
        return [outcome for outcome in outcomes if outcome]

    def from_the_tutors_figures(self, habit: int) -> WrongOutcome | None:
        """Where a wrong rule leads from the rounded values that the tutor printed."""
        with suppress(MathError):
            return self._outcome(habit, self.route, self._right_as_printed, {}, self._as_looked_up)
        return None

    @cached_property
    def _right_as_printed(self) -> Values:
        pinned = self._printed(self.inputs)
        return self.working.replayed(self.route, pinned=pinned, rounding=self._as_looked_up)

    def _outcome(
        self,
        at: int,
        route: Sequence[Step],
        right: Values,
        own: Values,
        rounding: Rounding | None = None,
    ) -> WrongOutcome | None:
        habit = self._habits[at]
        try:
            values = varied(
                right, route, {}, {n: slip.formula for n, slip in habit.items()}, rounding
            )
        except MathError:
            return None
        if all(values[cell] == right[cell] for cell in self.cells):
            return None
        name = next(name for name in habit if values[name] != right[name])
        explain = partial(self._cause, habit[name], name, own)
        is_long_shot = habit[name].mistake.id in LONG_SHOTS
        return WrongOutcome(at, name, is_long_shot, self.targets(values), values, explain)

    def _cause(self, slip: Slip, step: str, own: Values) -> Cause:
        return Cause(slip.mistake, self.working.filled(slip.says, own), step)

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


def accepted(targets: Targets, typed: Sequence[Decimal]) -> bool:
    return all(target.accepts(number) for target, number in zip(targets, typed, strict=True))


def is_within(share: Decimal, targets: Targets, numbers: Sequence[Decimal]) -> bool:
    pairs = zip(targets, numbers, strict=True)
    return all(
        abs(number - target.number) <= share * abs(target.number) for target, number in pairs
    )
