"""Marking a typed number, vector or matrix."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

from backprop_tutor.marking.diagnosis.evidence import Evidence
from backprop_tutor.marking.diagnosis.outcomes import Outcomes, Pins, outcomes_of
from backprop_tutor.marking.diagnosis.routes import route_to
from backprop_tutor.marking.diagnosis.written import Written
from backprop_tutor.marking.keys import typed_number
from backprop_tutor.marking.marks import Mark
from backprop_tutor.marking.policy import Method, Shortfall, Typed
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.formula import Name, Num, Op
from backprop_tutor.notation.numbers import Value, figures_in, show, sign, tidy
from backprop_tutor.notation.printing import Style
from backprop_tutor.notation.reading import Reading
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.working import Values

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
        self._has_earlier_parts = not question.supplied.issuperset(route.inputs)
        self._outcomes = partial(outcomes_of, question, part, route)
        self._from_the_start = Method(part, question.rounded_work(part))
        self._method = lru_cache(256)(self._right_method)
        self._evidence = lru_cache(256)(self._new_evidence)

    def _right_method(self, accepted: Pins, pins: Pins) -> Method | None:
        start = self._outcomes(pins)
        return start.method(accepted) if start else None

    def mark(self, reading: Reading, earlier: Earlier, *, is_repeated: bool = False) -> Mark:
        """An answer that `is_repeated` when more figures were asked for was not just rounded."""
        answer = _as_typed(reading)
        values = dict(zip(self._cells, reading.values, strict=True))
        marked = partial(Mark, read_as=read_as(reading, self._working.style), values=values)
        for verdict, method in self._right_methods(earlier):
            if method.are_correct(answer):
                return marked(verdict, note="" if verdict.is_right else _FROM_NOUGHT)

        methods = self._methods_with_fewer_digits(earlier)
        is_lenient = True
        found = _first_shortfall(methods, answer, is_lenient=True)
        if (found or len(answer) > 1) and self._is_from_a_usual_mistake(answer, earlier):
            is_lenient = False
            found = None if is_repeated else _first_shortfall(methods, answer, is_lenient=False)
        verdict, note = found or (Verdict.WRONG, "")
        entries = self._entries(answer, earlier, is_lenient) if len(answer) > 1 else ()
        return marked(verdict, note=note, entries=entries)

    def _entries(
        self, answer: Sequence[Typed], earlier: Earlier, is_lenient: bool
    ) -> tuple[Verdict, ...]:
        """Returns the verdict on each entry. A matrix of noughts is not partly right."""
        if self._from_the_start.needs_no_work(answer):
            return ()
        right, short = list(self._right_methods(earlier)), self._methods_with_fewer_digits(earlier)

        def verdict_on(cell: str, typed: Typed) -> Verdict:
            for verdict, method in right:
                if method.is_correct(cell, typed.number):
                    return verdict
            for method in short:
                if method.too_few_digits(cell, typed, is_lenient=is_lenient):
                    is_free = typed.number in method.need_no_work(cell)
                    return Verdict.ROUNDED_AWAY if is_free else Verdict.IMPRECISE
            return Verdict.WRONG

        return tuple(map(verdict_on, self._cells, answer))

    def _accepted(self, earlier: Earlier) -> Pins:
        return tuple((n, earlier.right[n]) for n in self._route.inputs if n in earlier.right)

    def _pins(self, astray: Values, inputs: Sequence[str]) -> Pins:
        """Returns the student's wrong values that the part starts from.

        ∂R/∂β₀ is ∂R/∂f itself, so a wrong answer for one is the student's value for both.
        """
        if not astray:
            return ()
        unasked = {step.name for step in self._route.steps}.difference(self._cells)
        own = {name: value for name, value in astray.items() if value != self._working[name]}
        pins = {}
        for name, value in own.items():
            formula = self._working.steps[name].formula
            if isinstance(formula, Name) and name not in self._cells and formula.name in unasked:
                pins[formula.name] = value
        pins |= {name: own[name] for name in inputs if name in own}
        return tuple(pins.items())

    def _right_methods(self, earlier: Earlier) -> Iterator[tuple[Verdict, Method]]:
        """Yields the right method from each set of values that the student may have used."""
        yield Verdict.CORRECT, self._from_the_start
        accepted = self._accepted(earlier)
        if self._has_earlier_parts and (method := self._method(accepted, ())):
            yield Verdict.CORRECT, method
        astray = self._pins(earlier.astray, self._route.inputs)
        # In practice the right value is shown after a slip, so a student may use either.
        alone = [(pin,) for pin in astray[:_MOST_WRONG_VALUES_MIXED]]
        for pins in dict.fromkeys([astray, *alone] if astray else []):
            if method := self._method(accepted, pins):
                has_nought = not all(sign(value) for _, value in pins)
                is_trivial = has_nought and all(
                    method.key(cell).number in method.need_no_work(cell) for cell in method.cells
                )
                yield earlier.verdict_on_noughts if is_trivial else Verdict.FOLLOW_THROUGH, method

    def _methods_with_fewer_digits(self, earlier: Earlier) -> list[Method]:
        """Returns those that may earn half. None rounds a line before an accepted answer."""
        accepted, astray = self._accepted(earlier), self._pins(earlier.astray, self._route.inputs)
        methods = [
            None if accepted else self._from_the_start,
            self._method(accepted, ()) if self._has_earlier_parts else None,
            self._method(accepted, astray) if astray else None,
        ]
        return list(filter(None, methods))

    def _is_from_a_usual_mistake(self, answer: Sequence[Typed], earlier: Earlier) -> bool:
        written = [Written(*typed) for typed in answer]
        starts = self._starts(self._pins(earlier.astray, self._route.inputs_of_slips))
        outcomes = (outcome for start in starts for outcome in start.by_usual_mistake)
        return any(all(map(Written.is_close_to, written, one.numbers)) for one in outcomes)

    def _starts(self, pins: Pins) -> list[Outcomes]:
        """Returns those from the student's own values, and from the right ones."""
        return list(filter(None, map(self._outcomes, dict.fromkeys([pins, ()]))))

    def evidence(self, reading: Reading, earlier: Earlier, *, is_wrong: bool) -> Evidence:
        return self._evidence(_as_typed(reading), tuple(earlier.astray.items()), is_wrong)

    def _new_evidence(self, answer: Sequence[Typed], astray: Pins, is_wrong: bool) -> Evidence:
        # A script that is all right is never weighed, and so needs no slips listed.
        def find_starts() -> list[Outcomes]:
            return self._starts(self._pins(dict(astray), self._route.inputs_of_slips))

        return Evidence(find_starts, [Written(*typed) for typed in answer], is_wrong=is_wrong)

    def work_ahead(self, earlier: Earlier) -> None:
        """Fills the caches that marking and diagnosing an answer would."""
        for _, method in self._right_methods(earlier):
            for cell in self._cells:
                method.by_rounding(cell)
        for start in self._starts(self._pins(earlier.astray, self._route.inputs_of_slips)):
            for catalogue in (self._route.singles, self._route.usual):
                start.table(catalogue)
        self._route.miscopies(self._cells[0])


def _as_typed(reading: Reading) -> tuple[Typed, ...]:
    numbers = map(typed_number, reading.values)
    pairs = zip(numbers, reading.figures, strict=True)
    return tuple(Typed(number, max(figures_in(number), figures or 0)) for number, figures in pairs)


def _first_shortfall(
    methods: Iterable[Method], answer: Sequence[Typed], *, is_lenient: bool
) -> Shortfall | None:
    return next(
        filter(None, (one.shortfall(answer, is_lenient=is_lenient) for one in methods)), None
    )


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
