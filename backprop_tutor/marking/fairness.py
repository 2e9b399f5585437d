"""Whether a question's numbers let every wrong rule show, and tell the rules apart.

Most draws are thrown back, so the search is in floats, and its cheapest tests come first.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from math import isfinite

from backprop_tutor.marking.equality import plainly_differ
from backprop_tutor.marking.keys import Key
from backprop_tutor.marking.policy import Method, Typed
from backprop_tutor.marking.reach import as_typed
from backprop_tutor.notation.compiling import compiled, quietly
from backprop_tutor.notation.floats import as_float
from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.numbers import exact, figures_in, show, to_figures
from backprop_tutor.questions.parts import ChoicePart, FormulaPart, NumberPart, OrderPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, Slip
from backprop_tutor.solver.variants import Variants, changed_lines, differ, estimates
from backprop_tutor.solver.working import Plan, Swaps

_PLAINLY_APART = 0.03
"""This is more than two units of a third figure."""


class _Trial:
    """The usual slips along a question's route, compiled once for every draw of its shape."""

    def __init__(
        self, plan: Plan, asked: tuple[str, ...], supplied: frozenset[str], excused: frozenset[str]
    ) -> None:
        route = plan.route(asked, supplied)
        self.slips = {
            step.name: [slip for slip in step.usual_slips if slip.mistake.id not in excused]
            for step in route
        }
        used = (name for slips in self.slips.values() for s in slips for name in s.formula.names)
        self.steps = plan.route((*asked, *used))
        """All that the right formulas and the wrong ones need."""
        self.forms: dict[tuple[Mistake, int], dict[str, Formula]] = {}
        """Each mistake made throughout. Where a step has it in two forms, they are numbered."""
        for name, slips in self.slips.items():
            counts: Counter[Mistake] = Counter()
            for slip in slips:
                counts[slip.mistake] += 1
                self.forms.setdefault((slip.mistake, counts[slip.mistake]), {})[name] = slip.formula
        self.variants = Variants(route, list(self.forms.values()))


_trial = lru_cache(maxsize=256)(_Trial)


class Audit:
    """Two values can agree by the problem's nature, as when a ReLU is off, or by coincidence.

    Nudging every given tells which: only a coincidence comes apart.
    """

    def __init__(self, question: Question) -> None:
        self._question, self._label = question, question.notation.label
        self._working = working = question.working
        self._trial = _trial(working.plan, question.asked, question.supplied, question.excused)
        self._givens = {name: as_float(value) for name, value in working.givens.items()}
        self._right = estimates(self._trial.steps, self._givens)
        self._live: dict[Mistake, dict[str, Formula]] = {}
        self._tested: list[Mistake] = []
        self._findings = self._examine()

    def coincidence(self) -> str | None:
        """Returns the first thing that makes the question unfair."""
        with quietly():
            return next(self._findings, None) or next(self._rounding_that_misleads(), None)

    def tested(self) -> list[Mistake]:
        """Returns the mistakes that lead to a wrong answer here."""
        with quietly():
            for _ in self._findings:
                pass
        return list(dict.fromkeys((*self._tested, *self._tested_without_numbers)))

    @cached_property
    def _tested_without_numbers(self) -> list[Mistake]:
        tested: list[Mistake] = []
        for part in self._question.parts:
            if isinstance(part, ChoicePart):
                tested += [option.mistake for option in part.options if option.mistake]
            elif isinstance(part, OrderPart):
                tested += [wrong.mistake for wrong in part.misorders]
            elif isinstance(part, FormulaPart):
                for slip in part.slips:
                    if plainly_differ(self._working, part, slip.formula, part.key):
                        tested.append(slip.mistake)
        return tested

    def would_show(self, mistake: str) -> bool:
        """Says whether a mistake would change an answer. It may be a rare or a plain one."""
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
    def _nudged(self) -> dict[str, float]:
        givens = enumerate(self._givens.items())
        nudged = {name: value * (1 + 1 / (1000 + 7 * at**2)) for at, (name, value) in givens}
        return estimates(self._trial.steps, nudged)

    @cached_property
    def _parts(self) -> dict[str, NumberPart]:
        parts = (part for part in self._question.parts if isinstance(part, NumberPart))
        return {cell: part for part in parts for cell in part.quantity.cells}

    def _passes_for(self, name: str, wrong: float, right: float) -> bool:
        """Says whether they are too close to tell apart, in the figures that are asked for."""
        part = self._parts.get(name)
        if part and part.tolerance is not None:
            return abs(as_typed(wrong) - as_typed(right)) <= as_typed(as_float(part.tolerance))
        if abs(wrong - right) > _PLAINLY_APART * abs(wrong):
            return False
        if not differ(wrong, right) or (part and part.is_count):
            return not differ(wrong, right)
        key, number = Key.of(exact(as_typed(right)), self._working.figures(name)), as_typed(wrong)
        is_within_reach = abs(number - key.number) <= 2 * key.reach
        return is_within_reach or key.accepts(to_figures(number, key.figures))

    def _examine(self) -> Iterator[str]:
        for name, slips in self._trial.slips.items():
            yield from self._examine_step(name, slips)
        showing = set()
        for mistake, cell, wrong in self._wrong_answers:
            if mistake not in showing and not self._passes_for(cell, wrong, self._right[cell]):
                showing.add(mistake)
        for mistake, swaps in self._live.items():
            if mistake in showing or next(iter(swaps)) in self._parts or self._shows(swaps):
                self._tested.append(mistake)
            elif not self._never_shows(swaps):
                yield f"the wrong rule '{mistake.id}' gives the right answer, or too nearly"

    def _examine_step(self, name: str, slips: Iterable[Slip]) -> Iterator[str]:
        right = self._right[name]
        seen: list[tuple[Mistake, float]] = []
        for slip in slips:
            wrong = float(compiled(slip.formula)(self._right))
            if not isfinite(wrong + right):
                continue
            if self._passes_for(name, wrong, right):
                if differ(float(compiled(slip.formula)(self._nudged)), self._nudged[name]):
                    yield _too_close(slip.mistake, self._label(name), wrong, right)
                continue
            self._live.setdefault(slip.mistake, {}).setdefault(name, slip.formula)
            for other, value in seen:
                if self._passes_for(name, wrong, value) and other != slip.mistake:
                    rules = f"'{other.id}' and '{slip.mistake.id}'"
                    same = "nearly the same" if differ(wrong, value) else "the same"
                    yield f"the wrong rules {rules} give {same} {self._label(name)}"
            seen.append((slip.mistake, wrong))

    @cached_property
    def _wrong_answers(self) -> list[tuple[Mistake, str, float]]:
        """Returns the answers that each mistake leads to from right earlier answers.

        What comes after a wrong answer earns its marks as follow-through in any case.
        """
        lines = self._trial.variants.run(self._right, given=self._parts)
        return [
            (mistake, cell, wrong)
            for cell in self._parts
            if cell in lines
            for (mistake, _), wrong in zip(self._trial.forms, lines[cell].tolist(), strict=True)
            if differ(wrong, self._right[cell]) and isfinite(wrong)
        ]

    def _shows(self, swaps: Swaps) -> bool:
        used = (name for formula in swaps.values() for name in formula.names)
        others = (step for step in self._working.plan.route(used) if step.name not in self._right)
        right = estimates(others, self._right)
        lines = changed_lines(self._question.route, right, swaps)
        wrong = (name for name in lines if name in self._parts and isfinite(lines[name]))
        return any(not self._passes_for(name, lines[name], right[name]) for name in wrong)

    def _never_shows(self, swaps: Swaps) -> bool:
        lines = changed_lines(self._question.route, self._nudged, swaps)
        return not any(isfinite(lines[name]) for name in lines if name in self._parts)

    def _rounding_that_misleads(self) -> Iterator[str]:
        """Yields each way in which a mistake, or no work at all, could pass for rounding."""
        methods: dict[NumberPart, Method] = {}
        for cell, part in self._parts.items():
            if part not in methods:
                methods[part] = Method(part, self._question.rounded_work(part))
            if methods[part].can_come_to_nothing(cell):
                yield f"rounding can take {self._label(cell)} to a number that needs no work"
        distinct = {(cell, wrong): mistake for mistake, cell, wrong in self._wrong_answers}
        for (cell, wrong), mistake in distinct.items():
            if _passes_for_rounding(methods[self._parts[cell]], cell, wrong):
                yield _too_close(mistake, self._label(cell), wrong, self._right[cell])


def _passes_for_rounding(method: Method, cell: str, wrong: float) -> bool:
    """Says whether the number would earn marks, though it is not the key's own rounding."""
    if not method.reach(cell).is_worth_a_look(wrong):
        return False
    key = method.key(cell)
    typed = to_figures(as_typed(wrong), key.figures)
    if key.accepts(typed):
        return False
    is_free = typed in method.need_no_work(cell)
    return not is_free and method.is_reached(cell, Typed(typed, figures_in(typed)))


def _too_close(mistake: Mistake, label: str, wrong: float, right: float) -> str:
    if not differ(wrong, right):
        return f"the wrong rule '{mistake.id}' gives the right {label}"
    given, key = (show(exact(as_typed(number)), 6) for number in (wrong, right))
    return f"the wrong rule '{mistake.id}' gives {given} for {label}, too near the right {key}"
