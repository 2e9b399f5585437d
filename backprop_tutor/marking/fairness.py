"""Whether a question's numbers let every wrong rule show, and tell the rules apart."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from sympy import Rational

from backprop_tutor.marking.equality import plainly_differ
from backprop_tutor.marking.lines import Lines
from backprop_tutor.marking.precision import Method, Target, typed_number
from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.numbers import MathError, Value, sign, to_figures
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.questions.parts import ChoicePart, FormulaPart, NumberPart, OrderPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, Step
from backprop_tutor.solver.working import Working, changes


class Audit:
    """Two values can agree by the problem's nature, as when a ReLU is off, or by coincidence.

    Nudging every given tells which: only a coincidence comes apart.
    """

    def __init__(self, question: Question) -> None:
        self._question = question
        self._working, self._label = question.working, question.notation.label
        self._live: dict[Mistake, dict[str, Formula]] = {}
        self._tested: list[Mistake] = []
        self._findings = self._examine()

    def coincidence(self) -> str | None:
        """The first thing that makes the question unfair."""
        return next(self._findings, None)

    def tested(self) -> list[Mistake]:
        """The mistakes that lead to a wrong answer here."""
        for _ in self._findings:
            pass
        return list(dict.fromkeys(self._tested))

    def would_show(self, mistake: str) -> bool:
        """For any mistake, rare and plain ones too."""
        if any(mistake == tested.id for tested in self.tested()):
            return True
        if mistake not in mistakes.BY_ID or not self._parts:
            return False
        slips = ((step, slip) for step in self._question.route for slip in step.slips)
        swaps = {
            step.name: slip.formula
            for step, slip in slips
            if slip.mistake.id == mistake and self._working.names.issuperset(slip.names)
        }
        return self._shows(swaps) if swaps else mistakes.BY_ID[mistake] in mistakes.PLAIN

    @cached_property
    def _nudged(self) -> Working:
        givens = enumerate(self._working.givens.items())
        nudged = {
            name: v * Rational(1001 + 7 * at**2, 1000 + 7 * at**2) for at, (name, v) in givens
        }
        return Working(self._working.plan, nudged)

    @cached_property
    def _parts(self) -> dict[str, NumberPart]:
        parts = (part for part in self._question.parts if isinstance(part, NumberPart))
        return {cell: part for part in parts for cell in part.quantity.cells}

    @cached_property
    def _lines(self) -> Lines:
        return Lines(self._working, self._question.route)

    def _method(self, name: str) -> Method:
        return Method(self._parts[name], self._lines)

    def _passes_for(self, name: str, wrong: Value, right: Value) -> bool:
        """Whether they are too close to tell apart, in the figures that are asked for."""
        part = self._parts.get(name)
        if wrong == right or (part and part.is_count):
            return bool(wrong == right)
        if part and part.tolerance is not None:
            return abs(typed_number(wrong) - typed_number(right)) <= typed_number(part.tolerance)
        number = typed_number(wrong)
        if sign(wrong) != sign(right) or abs(number - typed_number(right)) > abs(number) / 10:
            return False
        target = Target.of(right, self._working.figures(name))
        typed = to_figures(number, target.figures)
        if abs(number - target.number) <= 2 * target.reach or target.accepts(typed):
            return True
        if not part or right is not self._working[name]:
            return False
        method = self._method(name)
        return method.is_the_key_cut_short(name, typed) or method.accepts_cell(name, typed)

    def _examine(self) -> Iterator[str]:
        for step in self._question.route:
            yield from self._examine_step(step)
        for mistake, swaps in self._live.items():
            if next(iter(swaps)) in self._parts or self._shows(swaps):
                self._tested.append(mistake)
            elif not self._never_shows(swaps):
                yield f"the wrong rule '{mistake.id}' gives the right answer"
        for cell in self._parts:
            if self._method(cell).can_come_to_nothing(cell):
                yield f"rounding can take {self._label(cell)} to a number that needs no work"
        for part in self._question.parts:
            if isinstance(part, ChoicePart):
                self._tested += [option.mistake for option in part.options if option.mistake]
            elif isinstance(part, OrderPart):
                self._tested += [wrong.mistake for wrong in part.misorders]
            elif isinstance(part, FormulaPart):
                slips = (
                    s
                    for s in part.slips
                    if plainly_differ(self._working, part, s.formula, part.key)
                )
                self._tested += [slip.mistake for slip in slips]

    def _examine_step(self, step: Step) -> Iterator[str]:
        right = self._working[step.name]
        seen: list[tuple[Mistake, Value]] = []
        for slip in step.usual_slips:
            if slip.mistake.id in self._question.excused:
                continue
            try:
                wrong = evaluate(slip.formula, self._working.values)
            except MathError:
                continue
            shows = not self._passes_for(step.name, wrong, right)
            if shows:
                self._live.setdefault(slip.mistake, {}).setdefault(step.name, slip.formula)
            if not shows:
                if not self._always_equal(step, slip.formula):
                    rule = slip.mistake.id
                    yield f"the wrong rule '{rule}' gives the right {self._label(step.name)}"
                continue
            for other, value in seen:
                if other != slip.mistake and self._passes_for(step.name, wrong, value):
                    rules = f"'{other.id}' and '{slip.mistake.id}'"
                    yield f"the wrong rules {rules} give the same {self._label(step.name)}"
            seen.append((slip.mistake, wrong))

    def _always_equal(self, step: Step, formula: Formula) -> bool:
        with suppress(MathError):
            wrong = evaluate(formula, self._nudged.values)
            return typed_number(wrong) == typed_number(self._nudged[step.name])
        return True

    def _shows(self, swaps: dict[str, Formula]) -> bool:
        working = self._working
        with suppress(MathError):
            for name, value in changes(working.values, self._question.route, swaps=swaps):
                if name in self._parts and not self._passes_for(name, value, working[name]):
                    return True
        return False

    def _never_shows(self, swaps: dict[str, Formula]) -> bool:
        with suppress(MathError):
            values = self._nudged.replayed(self._question.route, swaps=swaps)
            return all(
                typed_number(values[c]) == typed_number(self._nudged[c]) for c in self._parts
            )
        return True
