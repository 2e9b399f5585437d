"""Whether a question's numbers let every wrong rule show, and tell the rules apart.

Most draws are thrown back, so the search is in floats, and its cheapest tests come first.
"""

from collections.abc import Iterator
from functools import cache, cached_property
from math import isfinite

from backprop_tutor.marking.equality import plainly_differ
from backprop_tutor.marking.keys import Key
from backprop_tutor.marking.policy import Method, Typed
from backprop_tutor.marking.reach import as_typed
from backprop_tutor.notation.compiling import compiled, quietly
from backprop_tutor.notation.floats import as_float
from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.labels import label
from backprop_tutor.notation.numbers import exact, figures_in, show, to_figures
from backprop_tutor.questions.parts import ChoicePart, FormulaPart, NumberPart, OrderPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, Step
from backprop_tutor.solver.variants import Estimates, changed_lines, differ
from backprop_tutor.solver.working import Swaps

_PLAINLY_APART = 0.1


class Audit:
    """Two values can agree by the problem's nature, as when a ReLU is off, or by coincidence.

    Nudging every given tells which: only a coincidence comes apart.
    """

    def __init__(self, question: Question) -> None:
        self._question = question
        self._working = question.working
        self._givens = {name: as_float(value) for name, value in self._working.givens.items()}
        self._right = Estimates(self._working.plan, self._givens)
        self._live: dict[Mistake, dict[str, Formula]] = {}
        self._tested: list[Mistake] = []
        self._findings = self._examine()
        self._method = cache(lambda part: Method(part, question.rounded_work(part)))

    def coincidence(self) -> str | None:
        """Returns the first thing that makes the question unfair."""
        return next(self._findings, None) or next(self._rounding_that_misleads(), None)

    def tested(self) -> list[Mistake]:
        """Returns the mistakes that lead to a wrong answer here."""
        for _ in self._findings:
            pass
        return list(dict.fromkeys(self._tested))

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
    def _nudged(self) -> Estimates:
        givens = enumerate(self._givens.items())
        nudged = {name: value * (1 + 1 / (1000 + 7 * at**2)) for at, (name, value) in givens}
        return Estimates(self._working.plan, nudged)

    @cached_property
    def _parts(self) -> dict[str, NumberPart]:
        parts = (part for part in self._question.parts if isinstance(part, NumberPart))
        return {cell: part for part in parts for cell in part.quantity.cells}

    def _passes_for(self, name: str, wrong: float, right: float) -> bool:
        """Says whether they are too close to tell apart, in the figures that are asked for."""
        part = self._parts.get(name)
        if not differ(wrong, right):
            return True
        if part and part.tolerance is not None:
            return abs(as_typed(wrong) - as_typed(right)) <= as_typed(as_float(part.tolerance))
        if (part and part.is_count) or differ(right, wrong, _PLAINLY_APART):
            return False
        key, number = Key.of(exact(as_typed(right)), self._working.figures(name)), as_typed(wrong)
        is_within_reach = abs(number - key.number) <= 2 * key.reach
        return is_within_reach or key.accepts(to_figures(number, key.figures))

    def _examine(self) -> Iterator[str]:
        for step in self._question.route:
            yield from self._examine_step(step)
        for mistake, swaps in self._live.items():
            if next(iter(swaps)) in self._parts or self._shows(swaps):
                self._tested.append(mistake)
            elif not self._never_shows(swaps):
                yield f"the wrong rule '{mistake.id}' gives the right answer, or too nearly"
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
        name, right = step.name, float(self._right[step.name])
        slips = [s for s in step.usual_slips if s.mistake.id not in self._question.excused]
        with quietly():
            results = [float(compiled(slip.formula)(self._right)) for slip in slips]
        seen: list[tuple[Mistake, float]] = []
        for slip, wrong in zip(slips, results, strict=True):
            if not isfinite(wrong + right):
                continue
            if self._passes_for(name, wrong, right):
                if name in changed_lines([step], self._nudged, {name: slip.formula}):
                    yield _too_close(slip.mistake, name, wrong, right)
                continue
            self._live.setdefault(slip.mistake, {}).setdefault(name, slip.formula)
            for other, value in seen:
                if other != slip.mistake and self._passes_for(name, wrong, value):
                    rules = f"'{other.id}' and '{slip.mistake.id}'"
                    same = "nearly the same" if differ(wrong, value) else "the same"
                    yield f"the wrong rules {rules} give {same} {label(name)}"
            seen.append((slip.mistake, wrong))

    def _wrong_answers(self, swaps: Swaps) -> dict[str, float]:
        lines = changed_lines(self._question.route, self._right, swaps)
        return {
            name: lines[name] for name in lines if name in self._parts and isfinite(lines[name])
        }

    def _shows(self, swaps: Swaps) -> bool:
        wrong = self._wrong_answers(swaps).items()
        return any(not self._passes_for(name, value, self._right[name]) for name, value in wrong)

    def _never_shows(self, swaps: Swaps) -> bool:
        lines = changed_lines(self._question.route, self._nudged, swaps)
        return not any(isfinite(lines[name]) for name in lines if name in self._parts)

    def _rounding_that_misleads(self) -> Iterator[str]:
        """Yields each way in which a mistake, or no work at all, could pass for rounding."""
        for cell, part in self._parts.items():
            if self._method(part).can_come_to_nothing(cell):
                yield f"rounding can take {label(cell)} to a number that needs no work"
        for mistake, swaps in self._live.items():
            # What comes after a wrong answer earns its marks as follow-through in any case.
            for cell, wrong in self._first_wrong_answers(swaps).items():
                if self._passes_for_rounding(cell, wrong):
                    yield _too_close(mistake, cell, wrong, self._right[cell])

    def _first_wrong_answers(self, swaps: Swaps) -> dict[str, float]:
        """Returns the answers that the wrong formulas lead to from right earlier answers."""
        lines = changed_lines(self._question.route, self._right, swaps, given=self._parts)
        return {
            name: lines[name] for name in lines if name in self._parts and isfinite(lines[name])
        }

    def _passes_for_rounding(self, cell: str, wrong: float) -> bool:
        """Says whether the number would earn marks, though it is not the key's own rounding."""
        method = self._method(self._parts[cell])
        if not method.reach(cell).is_worth_a_look(wrong):
            return False
        key = method.key(cell)
        typed = to_figures(as_typed(wrong), key.figures)
        if key.accepts(typed):
            return False
        return method.earns_something(cell, Typed(typed, figures_in(typed)))


def _too_close(mistake: Mistake, name: str, wrong: float, right: float) -> str:
    if not differ(wrong, right):
        return f"the wrong rule '{mistake.id}' gives the right {label(name)}"
    given, key = (show(exact(as_typed(number)), 6) for number in (wrong, right))
    return (
        f"the wrong rule '{mistake.id}' gives {given} for {label(name)}, too near the right {key}"
    )
