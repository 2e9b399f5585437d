"""The values that a student can arrive at for a part: by rounding, and by each wrong rule."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from backprop_tutor.marking.marks import Cause
from backprop_tutor.marking.precision import Target, typed_number
from backprop_tutor.notation.formula import Op
from backprop_tutor.notation.numbers import MathError, Value, as_decimal, is_short, tidy
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import Slip, Step
from backprop_tutor.solver.working import Values

Targets = tuple[Target, ...]
"""One for each cell of a part."""

Rounding = Callable[[str, Value], Value]
Habit = dict[str, Slip]
"""One mistake, made at each of some steps."""

_MOST_STEPS_TRIED_ALONE = 8
_MOST_DRIFT_FROM_EARLY_ROUNDING = Decimal("0.05")


@dataclass(frozen=True)
class WrongOutcome:
    cause: Cause
    targets: Targets
    values: Values


class Outcomes:
    """For one part, given the steps whose values the student already has."""

    def __init__(self, question: Question, part: NumberPart, known: frozenset[str]) -> None:
        self.working = question.working
        self.part = part
        self.cells = part.quantity.cells
        self.route = self.working.plan.route(self.cells, known)
        self._whole_route = self.working.plan.route(self.cells, question.supplied)
        self._supplied = question.supplied
        used = dict.fromkeys(name for step in self.route for name in step.formula.names)
        self.inputs = [name for name in used if name in known and name not in self.cells]
        """The known steps that this part starts from."""
        self._figures = question.figures_needed(part)
        self.key = self.targets(self.working.values)

    def targets(self, values: Values) -> Targets:
        return tuple(self._target(cell, values[cell]) for cell in self.cells)

    def _target(self, cell: str, value: Value) -> Target:
        if self.part.tolerance is not None:
            return Target(typed_number(value), as_decimal(self.part.tolerance))
        if self.part.is_count:
            return Target(typed_number(value), Decimal(0))
        return Target.of(value, self._figures, loose=not is_short(self.working[cell]))

    def starting_from(self, pinned: Values, rounding: Rounding | None = None) -> Iterator[Targets]:
        with suppress(MathError):
            yield self.targets(self.working.replayed(self.route, pinned=pinned, rounding=rounding))

    def as_printed(self, name: str, value: Value) -> Value:
        return value if name in self.cells else tidy(value, self.working.shown_figures(name))

    def by_rounding(self) -> Iterator[Targets]:
        """The right method on rounded values, at each place where rounding is reasonable."""
        working = self.working

        def printed(names: Sequence[str] | frozenset[str]) -> Values:
            steps = (name for name in names if name in working.steps and name not in self.cells)
            return {name: self.as_printed(name, working[name]) for name in steps}

        def looked_up(name: str, value: Value) -> Value:
            formula = working.steps[name].formula
            is_call = isinstance(formula, Op) and formula.op.isalpha()
            return self.as_printed(name, value) if is_call else value

        def as_accepted(name: str, value: Value) -> Value:
            return value if name in self.cells else tidy(value, working.figures(name))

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
        yield from from_start(looked_up)
        yield from from_start(self.as_printed)
        yield from filter(self._is_near_key, from_start(as_accepted))

    def _is_near_key(self, targets: Targets) -> bool:
        return all(
            abs(target.number - key.number) <= _MOST_DRIFT_FROM_EARLY_ROUNDING * abs(key.number)
            for target, key in zip(targets, self.key, strict=True)
        )

    def by_mistake(self, pinned: Values) -> list[WrongOutcome]:
        """Where each wrong rule leads, leaving out those that make no difference here."""
        outcomes = []
        try:
            right = self.working.replayed(self.route, pinned=pinned)
        except MathError:
            return []
        for habit in habits(self.route):
            swaps = {name: slip.formula for name, slip in habit.items()}
            with suppress(MathError):
                values = self.working.replayed(self.route, pinned=pinned, swaps=swaps)
                if any(values[cell] != right[cell] for cell in self.cells):
                    name = next(name for name in habit if values[name] != right[name])
                    says = self.working.filled(habit[name].says, pinned)
                    cause = Cause(habit[name].mistake, says, name)
                    outcomes.append(WrongOutcome(cause, self.targets(values), values))
        return outcomes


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
