"""A working: named steps in order. Keys, hints, marks and exports are all derived from it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

from backprop_tutor.errors import TutorError
from backprop_tutor.notation import numbers_in_prose
from backprop_tutor.notation.arithmetic import total
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.notation.formula import Formula, Name, Op, substitute, tidied
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.numbers import (
    SHORT_FIGURES,
    MathError,
    Value,
    as_decimal,
    exact,
    in_full,
    is_short,
    rounded,
    show,
    sign,
    tidy,
)
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.placeholders import Placeholder, with_symbols
from backprop_tutor.notation.precision import USUAL_FIGURES
from backprop_tutor.notation.printing import Style
from backprop_tutor.solver.steps import Step

MOST_FIGURES = 9

Values = Mapping[str, Value]
Swaps = Mapping[str, Formula]
Givens = Mapping[str, Value | int | float]


class Cycle(TutorError):
    def __init__(self, loop: list[str]) -> None:
        shown = " → ".join(loop if len(loop) < 10 else [*loop[:8], "…", loop[-1]])
        super().__init__(f"there is a cycle, {shown}. Define one of these without the others.")
        self.name = loop[0]


class NoValue(MathError):
    def __init__(self, step: Step, reason: MathError, notation: Notation) -> None:
        formula = Style(notation).text(step.formula)
        formula = formula if len(formula) < 120 else formula[:117] + "…"
        super().__init__(f"{notation.label(step.name)} = {formula} has no value: {reason}")
        self.name = step.name


class Plan:
    """Steps without numbers. They depend only on a problem's shape, so they are built once."""

    def __init__(self, steps: Iterable[Step]) -> None:
        self.steps: dict[str, Step] = {}
        self._position: dict[str, int] = {}
        self._routes = lru_cache(maxsize=256)(self._find_route)
        for step in steps:
            self.add(step)

    def add(self, step: Step) -> None:
        """After those that it uses."""
        if self.steps.setdefault(step.name, step) is not step:
            raise TutorError(f"the name '{step.name}' is needed for two things; rename one")
        self._position[step.name] = len(self._position)

    @cached_property
    def activation(self) -> str:
        """The first activation function that is applied, if any is."""
        parts = (part for step in self.steps.values() for part in step.formula.walk())
        called = (part.op.removesuffix("_slope") for part in parts if isinstance(part, Op))
        return next((op for op in called if op in FUNCTIONS and FUNCTIONS[op].is_activation), "")

    def route(self, targets: Iterable[str], known: Iterable[str] = ()) -> tuple[Step, ...]:
        """The steps, in order, that lead to the targets from what is known."""
        return self._routes(tuple(targets), frozenset(known))

    def _find_route(self, targets: tuple[str, ...], known: frozenset[str]) -> tuple[Step, ...]:
        needed = {name for name in targets if name in self.steps}
        waiting = list(needed)
        while waiting:
            for name in self.steps[waiting.pop()].formula.names:
                if name in self.steps and name not in needed and name not in known:
                    needed.add(name)
                    waiting.append(name)
        return tuple(self.steps[name] for name in sorted(needed, key=self._position.__getitem__))

    def expanded(self, name: str, symbols: Collection[str], swaps: Swaps | None = None) -> Formula:
        """A step's formula, written out until only the symbols and the givens remain."""
        written: dict[str, Formula] = {}
        for step in self.route([name], symbols):
            formula = (swaps or {}).get(step.name, step.formula)
            written[step.name] = tidied(substitute(formula, written))
        return written.get(name, Name(name))


class Working:
    """A plan with numbers put in. Steps are worked out as they are needed.

    Names are always ids. The notation says how they are written, in all text that it gives.
    """

    def __init__(self, plan: Plan, givens: Givens, notation: Notation = USUAL) -> None:
        self.plan = plan
        self.notation = notation
        self.steps = plan.steps
        self.givens: dict[str, Value] = {name: exact(value) for name, value in givens.items()}
        self.values: dict[str, Value] = _OnDemand(self)
        self._figures: dict[str, int] = {}

    @classmethod
    def of(cls, givens: Givens, *steps: Step) -> "Working":
        return cls(Plan(steps), givens)

    def in_notation(self, notation: Notation) -> "Working":
        """Returns the same working in another notation, with what is worked out so far."""
        if notation == self.notation:
            return self
        other = Working(self.plan, self.givens, notation)
        other.values.update(self.values)
        return other

    @property
    def style(self) -> Style:
        return Style(self.notation)

    def __getitem__(self, name: str) -> Value:
        return self.values[name]

    def __contains__(self, name: object) -> bool:
        return name in self.steps or name in self.givens

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset((*self.steps, *self.givens))

    def solved(self, route: Iterable[Step] | None = None) -> "Working":
        for step in self.steps.values() if route is None else route:
            if step.name not in self.values:
                self.values[step.name] = _work_out(step, self.values, self.notation)
        return self

    def extended(self, *steps: Step, givens: Givens | None = None) -> "Working":
        """With more steps and givens. One that reuses a name replaces what had it."""
        added = {step.name: step for step in steps}
        given = {**self.givens, **(givens or {})}
        plan = self.plan
        if added or not self.steps.keys().isdisjoint(given):
            kept = {name: step for name, step in self.steps.items() if name not in given}
            merged = kept | added
            order = in_order({name: step.formula for name, step in merged.items()})
            plan = Plan(merged[name] for name in order)
        given = {name: value for name, value in given.items() if name not in added}
        return Working(plan, given, self.notation)

    def replayed(self, route: Sequence[Step], *, swaps: Swaps) -> Values:
        return varied(self.values, route, {}, swaps)

    def figures(self, name: str) -> int:
        """How many significant figures an answer needs if it is not to hide the point."""
        if name not in self._figures:
            step = self.steps.get(name)
            near = step and step.near and evaluate(step.near, self.values)
            self._figures[name] = (
                USUAL_FIGURES if near is None else _figures_apart(self[name], near)
            )
        return self._figures[name]

    def shown_figures(self, name: str) -> int:
        return self.figures(name) + 1

    def show(self, name: str) -> str:
        if name in self.givens and self[name].is_Rational:
            return in_full(self[name]).replace("-", "−")
        return show(self[name], self.shown_figures(name))

    def equation(self, name: str) -> str:
        """Such as "x = 2" or "A₁ ≈ 0.7311"."""
        is_given = name in self.givens and self[name].is_Rational
        is_rounded = not is_given and tidy(self[name], self.shown_figures(name)) is not self[name]
        return f"{self.notation.label(name)} {'≈' if is_rounded else '='} {self.show(name)}"

    def filled(self, text: str, own: Values | None = None, *, is_code: bool = False) -> str:
        """The text with numbers in its placeholders: a student's own, where there are any."""

        def written(place: Placeholder) -> str:
            name = place.name
            if own and name in own and show(own[name]) != show(self[name]):
                lead = f"your {self.notation.label(name)} = " if place.equals else ""
                return lead + show(own[name])
            return self.equation(name) if place.equals else self.show(name)

        text = with_symbols(text, self.notation)
        return numbers_in_prose.filled(text, self, written, is_code=is_code)


def varied(start: Values, route: Sequence[Step], pinned: Values, swaps: Swaps) -> Values:
    """The route again, as someone with other values or formulas would work it."""
    values = _Overlay(start)
    values.update(pinned)
    values.update(changes(start, route, pinned=pinned, swaps=swaps))
    return values


def changes(
    start: Values, route: Sequence[Step], *, swaps: Swaps, pinned: Values | None = None
) -> Iterator[tuple[str, Value]]:
    """Each step that comes out differently. Only those that a change reaches are redone."""
    values = _Overlay(start)
    values.update(pinned or {})
    changed = values.keys()
    for step in route:
        name = step.name
        if name not in changed and (name in swaps or not changed.isdisjoint(step.formula.names)):
            value = evaluate(swaps.get(name, step.formula), values)
            if value != start[name]:
                values[name] = value
                yield name, value


def in_order(formulas: Mapping[str, Formula]) -> list[str]:
    """The names as listed, except that each comes after those that its formula uses."""
    done: dict[str, None] = {}
    for first in formulas:
        trail = {} if first in done else {first: None}
        while trail:
            name = next(reversed(trail))
            waiting = (n for n in formulas[name].names if n in formulas and n not in done)
            if (needed := next(waiting, None)) is None:
                done[trail.popitem()[0]] = None
            elif needed in trail:
                loop = [*list(trail)[list(trail).index(needed) :], needed]
                raise Cycle(loop)
            else:
                trail[needed] = None
    return list(done)


def _work_out(step: Step, values: Values, notation: Notation) -> Value:
    try:
        return evaluate(step.formula, values)
    except MathError as error:
        raise NoValue(step, error, notation) from None


class _OnDemand(dict[str, Value]):
    def __init__(self, working: Working) -> None:
        super().__init__(working.givens)
        self._plan, self._notation = working.plan, working.notation

    def __missing__(self, name: str) -> Value:
        waiting = [self._plan.steps[name]]
        while waiting:
            step = waiting[-1]
            if unknown := [used for used in step.formula.names if used not in self]:
                waiting += [self._plan.steps[used] for used in unknown]
            elif waiting.pop().name not in self:
                self[step.name] = _work_out(step, self, self._notation)
        return self[name]


class _Overlay(dict[str, Value]):
    def __init__(self, beneath: Values) -> None:
        self._beneath = beneath

    def __missing__(self, name: str) -> Value:
        return self._beneath[name]


def _figures_apart(value: Value, near: Value) -> int:
    gap = abs(as_decimal(total(value, -near)))
    if not gap or not sign(value):
        return USUAL_FIGURES
    # The last figure asked for is worth at most a third of the gap.
    figures = as_decimal(value).adjusted() - (gap / 3).adjusted() + 1
    figures = max(USUAL_FIGURES, min(figures, MOST_FIGURES))
    if is_short(value, min(figures, SHORT_FIGURES)):
        while figures > USUAL_FIGURES and rounded(value, figures - 1) == value:
            figures -= 1
    return figures
