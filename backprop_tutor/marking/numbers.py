"""Marking a typed number, vector or matrix."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache, lru_cache

from backprop_tutor.marking.marks import Cause, Mark, Verdict
from backprop_tutor.marking.outcomes import Outcomes, Targets, WrongOutcome, accepted, is_within
from backprop_tutor.marking.precision import typed_number
from backprop_tutor.notation.formula import Name, Num, Op
from backprop_tutor.notation.numbers import show, sign, tidy
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.printing import PLAIN
from backprop_tutor.notation.reading import Reading
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.working import Values

_MOST_WRONG_VALUES_MIXED = 4
_NEAR_MISS = Decimal("0.25")


class NumberMarker:
    """Holds what can be worked out before the answer comes, so that a class shares the cost."""

    def __init__(self, question: Question, part: NumberPart, known: frozenset[str]) -> None:
        self.outcomes = Outcomes(question, part, known)
        self._working = question.working
        self._part = part
        self._by_mistake = lru_cache(maxsize=64)(lambda pins: self.outcomes.by_mistake(dict(pins)))
        self._from_the_tutors_figures = cache(self.outcomes.from_the_tutors_figures)
        self._by_rounding = cache(lambda: list(dict.fromkeys(self.outcomes.by_rounding())))

    def mark(self, reading: Reading, right: Values, wrong: Values) -> Mark:
        """`right` and `wrong` hold the student's own earlier answers."""
        typed = [typed_number(value) for value in reading.values]
        values = dict(zip(self.outcomes.cells, reading.values, strict=True))

        def marked(verdict: Verdict, causes: Sequence[Cause] = (), note: str = "") -> Mark:
            return Mark(verdict, tuple(causes), note, read_as(reading), values)

        tried = []
        for verdict, targets in self._right_methods(right, wrong):
            if accepted(targets, typed):
                return marked(verdict)
            tried.append(targets)
        if fitting := self.fitting(typed, right, wrong):
            return marked(Verdict.WRONG, causes_of(fitting))
        if self._part.is_count:
            return marked(Verdict.WRONG)
        own = self._own(right, self.outcomes.inputs)
        if own and accepted(self.outcomes.by_mixing(own), typed):
            return marked(Verdict.CORRECT)
        if any(_too_few_figures(t, typed, reading) for t in tried):
            return marked(Verdict.IMPRECISE, note=self._precision_needed())
        return marked(Verdict.WRONG)

    def _precision_needed(self) -> str:
        if self._part.tolerance is not None:
            return f"Keep more figures: it has to be within {show(self._part.tolerance)}."
        return f"Keep at least {max(t.figures for t in self.outcomes.key)} significant figures."

    def _own(self, answers: Values, names: Sequence[str]) -> Values:
        """The student's answers for the names, where they differ from the exact values."""
        given = (name for name in names if name in answers)
        return {name: answers[name] for name in given if answers[name] != self._working[name]}

    def _wrong_here(self, wrong: Values, inputs: Sequence[str]) -> Values:
        """∂R/∂β₀ is ∂R/∂f itself, so a wrong answer for one is the student's value for both."""
        unasked = {step.name for step in self.outcomes.route}.difference(self.outcomes.cells)
        implied = {}
        for name, value in wrong.items():
            formula = self._working.steps[name].formula
            is_copy = isinstance(formula, Name) and name not in self.outcomes.cells
            if is_copy and formula.names[0] in unasked and value != self._working[name]:
                implied[formula.names[0]] = value
        return {**implied, **self._own(wrong, inputs)}

    def _right_methods(self, right: Values, wrong: Values) -> Iterator[tuple[Verdict, Targets]]:
        outcomes = self.outcomes
        yield Verdict.CORRECT, outcomes.key
        right, wrong = self._own(right, outcomes.inputs), self._wrong_here(wrong, outcomes.inputs)
        for targets in self._by_rounding():
            yield Verdict.CORRECT, targets
        for rounding in (None, outcomes.as_printed) if right else ():
            for targets in outcomes.starting_from(right, rounding):
                yield Verdict.CORRECT, targets
        # In practice the right value is shown after a slip, so a student may use either.
        alone = [{name: wrong[name]} for name in wrong] if len(wrong) > 1 else []
        for carried in [wrong, *alone[:_MOST_WRONG_VALUES_MIXED]] if wrong else []:
            for rounding in (None, outcomes.as_printed):
                for targets in outcomes.starting_from({**right, **carried}, rounding):
                    if not self._is_trivial(targets, carried):
                        yield Verdict.FOLLOW_THROUGH, targets

    def _is_trivial(self, targets: Targets, carried: Values) -> bool:
        """A wrong 0 makes what follows 0, or leaves it unmoved, whatever the method."""
        if all(sign(value) for value in carried.values()):
            return False
        for cell, target in zip(self.outcomes.cells, targets, strict=True):
            near = self._working.steps[cell].near
            unmoved = near and typed_number(evaluate(near, self._working.values))
            if target.number and target.number != unmoved:
                return False
        return True

    def work_ahead(self, right: Values, wrong: Values) -> None:
        """Fills the caches that `mark` would."""
        self._by_rounding()
        self._wrong_outcomes(right, wrong)

    def _wrong_outcomes(self, right: Values, wrong: Values) -> list[WrongOutcome]:
        right = self._own(right, self.outcomes.inputs_of_slips)
        wrong = self._wrong_here(wrong, self.outcomes.inputs_of_slips)
        starts = [{**right, **wrong}, right] if wrong else [right]
        return [one for pinned in starts for one in self._by_mistake(tuple(pinned.items()))]

    def fitting(self, typed: Sequence[Decimal], right: Values, wrong: Values) -> list[WrongOutcome]:
        outcomes = self._wrong_outcomes(right, wrong)
        if not any(accepted(outcome.targets, typed) for outcome in outcomes):
            near = (one.habit for one in outcomes if is_within(_NEAR_MISS, one.targets, typed))
            outcomes = list(filter(None, map(self._from_the_tutors_figures, near)))
        fitting = [outcome for outcome in outcomes if accepted(outcome.targets, typed)]
        explained = {outcome.step for outcome in fitting if not outcome.is_long_shot}
        return [one for one in fitting if not (one.is_long_shot and one.step in explained)]


def causes_of(fitting: Sequence[WrongOutcome]) -> list[Cause]:
    """The first cause given for each mistake."""
    causes: dict[str, Cause] = {}
    for outcome in fitting:
        cause = outcome.cause
        causes.setdefault(cause.mistake.id, cause)
    return list(causes.values())


def _too_few_figures(targets: Targets, typed: Sequence[Decimal], reading: Reading) -> bool:
    return all(
        target.accepts(number) or (figures and target.rounds_to(number, figures))
        for target, number, figures in zip(targets, typed, reading.figures, strict=True)
    )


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
