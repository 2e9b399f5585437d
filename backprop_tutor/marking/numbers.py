"""Marking a typed number, vector or matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache, partial

from backprop_tutor.marking.diagnosis import catalogues
from backprop_tutor.marking.diagnosis.outcomes import Outcomes, outcomes_of
from backprop_tutor.marking.diagnosis.routes import route_to
from backprop_tutor.marking.marks import Mark
from backprop_tutor.marking.precision import Method, Rival, typed_number
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.formula import Name, Num, Op
from backprop_tutor.notation.numbers import Value, show, sign, tidy
from backprop_tutor.notation.printing import Style
from backprop_tutor.notation.reading import Reading
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.working import Values

Pins = tuple[tuple[str, Value], ...]

_MOST_WRONG_VALUES_MIXED = 4
_FROM_NOUGHT = "It follows from an earlier 0 of yours, as it would by any method."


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
        self._working, self._cells = question.working, part.quantity.cells
        self._route = route = route_to(question, part, known)
        self._outcomes = partial(outcomes_of, question, part, route)
        self._method = lru_cache(64)(self._right_method)

    def _right_method(self, accepted: Pins, pins: Pins) -> Method | None:
        start = self._outcomes(pins)
        return start.method(start.right.values, {}, dict(accepted)) if start else None

    def mark(self, reading: Reading, earlier: Earlier, *, is_repeated: bool = False) -> Mark:
        """An answer that `is_repeated` when more figures were asked for was not just rounded."""
        typed = [typed_number(value) for value in reading.values]
        values = dict(zip(self._cells, reading.values, strict=True))

        def marked(verdict: Verdict, note: str = "") -> Mark:
            shown = read_as(reading, self._working.style)
            return Mark(verdict, note=note, read_as=shown, values=values)

        def in_part(verdict: Verdict, note: str = "") -> Mark:
            entries = _entries(methods, typed, reading.figures, rival) if len(typed) > 1 else ()
            return replace(marked(verdict, note), entries=entries)

        methods = list(self._right_methods(earlier))

        def right(*, is_far: bool) -> Mark | None:
            for verdict, method in methods:
                if method.accepts(typed, is_far=is_far):
                    return marked(verdict, note=_FROM_NOUGHT * (not verdict.is_right))
            return None

        if mark := right(is_far=False):
            return mark
        rival = self._rival(typed, earlier)
        if not rival and (mark := right(is_far=True)):
            return mark
        for _, method in [] if rival and is_repeated else methods[:2]:
            if found := method.shortfall(typed, reading.figures, rival):
                return in_part(found.verdict, note=found.note)
        return in_part(Verdict.WRONG)

    def _own(self, answers: Values, names: Sequence[str]) -> Values:
        """The student's answers for the names, where they differ from the exact values."""
        given = (name for name in names if name in answers)
        return {name: answers[name] for name in given if answers[name] != self._working[name]}

    def _astray_here(self, astray: Values, inputs: Sequence[str]) -> Values:
        """∂R/∂β₀ is ∂R/∂f itself, so a wrong answer for one is the student's value for both."""
        cells = self._cells
        unasked = {step.name for step in self._route.steps}.difference(cells)
        implied = {}
        for name, value in astray.items():
            formula = self._working.steps[name].formula
            is_copy = isinstance(formula, Name) and name not in cells
            if is_copy and formula.names[0] in unasked and value != self._working[name]:
                implied[formula.names[0]] = value
        return {**implied, **self._own(astray, inputs)}

    def _right_methods(self, earlier: Earlier) -> Iterator[tuple[Verdict, Method]]:
        """From the right values first, and then from all the student's own."""
        inputs = self._route.inputs
        own = tuple(self._own(earlier.right, inputs).items())
        if right := self._method(own, ()):
            yield Verdict.CORRECT, right
        astray = tuple(self._astray_here(earlier.astray, inputs).items())
        # In practice the right value is shown after a slip, so a student may use either.
        alone = [(pin,) for pin in astray[:_MOST_WRONG_VALUES_MIXED]]
        for pins in dict.fromkeys([astray, *alone] if astray else []):
            if method := self._method(own, pins):
                has_nought = not all(sign(value) for _, value in pins)
                is_trivial = has_nought and all(
                    method.key(cell).number in method.for_free(cell) for cell in method.cells
                )
                yield earlier.verdict_on_noughts if is_trivial else Verdict.FOLLOW_THROUGH, method

    def work_ahead(self, earlier: Earlier) -> None:
        """Fills the caches that `mark` would."""
        for _, method in self._right_methods(earlier):
            method.work_ahead()
        for start in self.starts(earlier):
            catalogues.singles(start)
            catalogues.miscopied(start, 0)

    def starts(self, earlier: Earlier) -> list[Outcomes]:
        """From the student's own values, and from the right ones, which practice has shown."""
        astray = self._astray_here(earlier.astray, self._route.inputs_of_slips)
        return list(filter(None, map(self._outcomes, dict.fromkeys([tuple(astray.items()), ()]))))

    def _rival(self, typed: Sequence[Decimal], earlier: Earlier) -> Rival:
        """How well a usual mistake explains what rounding may explain too."""
        outcomes = (one for start in self.starts(earlier) for one in start.by_usual_mistake)
        methods = [one.method for one in outcomes if one.is_near(typed)]
        if any(method.numbers == typed for method in methods):
            return Rival.EXACT
        fits = any(method.accepts(typed) for method in methods)
        return Rival.ROUNDED if fits else Rival.NONE


def _entries(
    methods: Sequence[tuple[Verdict, Method]],
    typed: Sequence[Decimal],
    figures: Sequence[int | None],
    rival: Rival,
) -> tuple[Verdict, ...]:
    """None, if no entry took any work: a matrix of noughts is not partly right."""

    def verdict_on(at: int) -> Verdict:
        for verdict, method in methods:
            if method.accepts_cell(method.cells[at], typed[at], is_far=not rival):
                return verdict
        for _, method in methods[:2]:
            alone = [*method.numbers[:at], typed[at], *method.numbers[at + 1 :]]
            if found := method.shortfall(alone, figures, rival):
                return found.verdict
        return Verdict.WRONG

    for _, method in methods[:1]:
        if all(n in method.for_free(cell) for cell, n in zip(method.cells, typed, strict=True)):
            return ()
    return tuple(map(verdict_on, range(len(typed))))


def read_as(reading: Reading, style: Style) -> str:
    """The answer as understood, with its value if it is a calculation."""
    text = style.text(reading.formula)
    parts = reading.formula.walk()
    if all(isinstance(p, Num) or (isinstance(p, Op) and p.op in ("neg", "list")) for p in parts):
        return text
    shown = [show(value, 6) for value in reading.values]
    width = reading.shape[-1] if reading.shape else 1
    rows = [shown[start : start + width] for start in range(0, len(shown), width)]
    value = style.array(rows) if reading.shape else shown[0]
    is_exact = all(tidy(value, 6) is value for value in reading.values)
    return text if value == text else f"{text} {'=' if is_exact else '≈'} {value}"
