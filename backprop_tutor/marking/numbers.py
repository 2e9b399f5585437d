"""Marking a typed number, vector or matrix."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache

from backprop_tutor.marking.marks import Cause, Mark
from backprop_tutor.marking.outcomes import Outcomes, WrongOutcome
from backprop_tutor.marking.precision import Method, Rival, typed_number
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.formula import Name, Num, Op
from backprop_tutor.notation.numbers import MathError, Value, show, sign, tidy
from backprop_tutor.notation.printing import PLAIN
from backprop_tutor.notation.reading import Reading
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.working import Values

_MOST_WRONG_VALUES_MIXED = 4
_FROM_NOUGHT = "It follows from a value that was rounded to 0."


@dataclass
class Earlier:
    """A student's own earlier answers to a question."""

    right: dict[str, Value] = field(default_factory=dict)
    astray: dict[str, Value] = field(default_factory=dict)
    """Those that were not correct, which later parts follow through from."""
    verdicts: set[Verdict] = field(default_factory=set)

    def add(self, mark: Mark) -> None:
        (self.right if mark.verdict is Verdict.CORRECT else self.astray).update(mark.values)
        self.verdicts.add(mark.verdict)

    @property
    def verdict_on_noughts(self) -> Verdict:
        """A 0 makes what follows 0 whatever the method, so that earns no more than it did."""
        worst = (v for v in (Verdict.WRONG, Verdict.ROUNDED_AWAY) if v in self.verdicts)
        return next(worst, Verdict.FOLLOW_THROUGH)


class NumberMarker:
    """Holds what can be worked out before the answer comes, so that a class shares the cost."""

    def __init__(self, question: Question, part: NumberPart, known: frozenset[str]) -> None:
        self._outcomes = outcomes = Outcomes(question, part, known)
        self._working = question.working
        self._by_mistake = lru_cache(64)(lambda pins: outcomes.by_mistake(dict(pins)))
        self._method = lru_cache(64)(lambda own, pins: outcomes.method(dict(own), dict(pins)))

    def mark(self, reading: Reading, earlier: Earlier, *, is_repeated: bool = False) -> Mark:
        """An answer that `is_repeated` when more figures were asked for was not just rounded."""
        typed = [typed_number(value) for value in reading.values]
        values = dict(zip(self._outcomes.cells, reading.values, strict=True))

        def marked(verdict: Verdict, causes: Sequence[Cause] = (), note: str = "") -> Mark:
            return Mark(verdict, tuple(causes), note, read_as(reading), values)

        methods = list(self._right_methods(earlier))

        def right(*, is_far: bool) -> Mark | None:
            for verdict, method in methods:
                if method.accepts(typed, is_far=is_far):
                    return marked(verdict, note=_FROM_NOUGHT * verdict.asks_again)
            return None

        if mark := right(is_far=False):
            return mark
        fitting = self.fitting(typed, earlier)
        if not fitting and (mark := right(is_far=True)):
            return mark
        is_exact = any(one.method.numbers == typed for one in fitting)
        rival = Rival.EXACT if is_exact else Rival.ROUNDED if fitting else Rival.NONE
        for _, method in [] if fitting and is_repeated else methods[:2]:
            if found := method.shortfall(typed, reading.figures, rival):
                return marked(found.verdict, note=found.note)
        return marked(Verdict.WRONG, causes_of(fitting))

    def _own(self, answers: Values, names: Sequence[str]) -> Values:
        """The student's answers for the names, where they differ from the exact values."""
        given = (name for name in names if name in answers)
        return {name: answers[name] for name in given if answers[name] != self._working[name]}

    def _astray_here(self, astray: Values, inputs: Sequence[str]) -> Values:
        """∂R/∂β₀ is ∂R/∂f itself, so a wrong answer for one is the student's value for both."""
        cells = self._outcomes.cells
        unasked = {step.name for step in self._outcomes.route}.difference(cells)
        implied = {}
        for name, value in astray.items():
            formula = self._working.steps[name].formula
            is_copy = isinstance(formula, Name) and name not in cells
            if is_copy and formula.names[0] in unasked and value != self._working[name]:
                implied[formula.names[0]] = value
        return {**implied, **self._own(astray, inputs)}

    def _right_methods(self, earlier: Earlier) -> Iterator[tuple[Verdict, Method]]:
        """From the right values first, and then from all the student's own."""
        inputs = self._outcomes.inputs
        own = tuple(self._own(earlier.right, inputs).items())
        yield Verdict.CORRECT, self._method(own, ())
        astray = tuple(self._astray_here(earlier.astray, inputs).items())
        # In practice the right value is shown after a slip, so a student may use either.
        alone = [(pin,) for pin in astray[:_MOST_WRONG_VALUES_MIXED]]
        for pins in dict.fromkeys([astray, *alone] if astray else []):
            with suppress(MathError):
                method = self._method(own, pins)
                has_nought = not all(sign(value) for _, value in pins)
                is_trivial = has_nought and all(
                    method.key(cell).number in method.for_free(cell) for cell in method.cells
                )
                yield earlier.verdict_on_noughts if is_trivial else Verdict.FOLLOW_THROUGH, method

    def work_ahead(self, earlier: Earlier) -> None:
        """Fills the caches that `mark` would."""
        for _, method in self._right_methods(earlier):
            method.work_ahead()
        self._wrong_outcomes(earlier)

    def _wrong_outcomes(self, earlier: Earlier) -> list[WrongOutcome]:
        right = self._own(earlier.right, self._outcomes.inputs_of_slips)
        astray = self._astray_here(earlier.astray, self._outcomes.inputs_of_slips)
        starts = [{**right, **astray}, right] if astray else [right]
        return [one for pinned in starts for one in self._by_mistake(tuple(pinned.items()))]

    def fitting(self, typed: Sequence[Decimal], earlier: Earlier) -> list[WrongOutcome]:
        """The wrong rules that lead to what was typed: exactly if any do, or else by rounding."""
        outcomes = self._wrong_outcomes(earlier)
        fitting = [one for one in outcomes if one.method.gives_exactly(typed)]
        fitting = fitting or [one for one in outcomes if one.method.gives_nearly(typed)]
        explained = {outcome.step for outcome in fitting if not outcome.is_long_shot}
        return [one for one in fitting if not (one.is_long_shot and one.step in explained)]


def causes_of(fitting: Sequence[WrongOutcome], cell: str | None = None) -> list[Cause]:
    """The first cause given for each mistake."""
    causes: dict[str, Cause] = {}
    for outcome in fitting:
        cause = outcome.cause(cell)
        causes.setdefault(cause.mistake.id, cause)
    return list(causes.values())


def read_as(reading: Reading) -> str:
    """The answer as understood, with its value if it is a calculation."""
    text = PLAIN.text(reading.formula)
    parts = reading.formula.walk()
    if all(isinstance(p, Num) or (isinstance(p, Op) and p.op in ("neg", "list")) for p in parts):
        return text
    shown = [show(value, 6) for value in reading.values]
    width = reading.shape[-1] if reading.shape else 1
    rows = [shown[start : start + width] for start in range(0, len(shown), width)]
    value = PLAIN.array(rows) if reading.shape else shown[0]
    is_exact = all(tidy(value, 6) is value for value in reading.values)
    return text if value == text else f"{text} {'=' if is_exact else '≈'} {value}"
