"""What a question's misses, or the history, show to need another try."""

from collections.abc import Iterator, Sequence
from math import isclose

from backprop_tutor.banks.builtin.drills import Gap
from backprop_tutor.marking.marks import Sureness
from backprop_tutor.notation.compiling import compiled, quietly
from backprop_tutor.notation.floats import as_float
from backprop_tutor.notation.formula import Formula
from backprop_tutor.questions.narrowing import route_to
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question
from backprop_tutor.session.result import Result
from backprop_tutor.session.student.learner import Miss
from backprop_tutor.session.turn import Turn
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.working import Values

_MOST_MISTAKES = 4
_NEAR = 0.005


def gaps_in(turn: Turn) -> list[Gap]:
    """The first miss, and then each that has another named cause."""
    gaps: list[Gap] = []
    for miss in () if turn.is_skipped else turn.misses:
        known = {mistake for gap in gaps for mistake in gap.mistakes}
        if not gaps or any(cause.mistake.id not in known for cause in miss.named):
            gaps.append(_gap(turn, miss))
    return gaps


def _gap(turn: Turn, miss: Result) -> Gap:
    question, first = turn.question, miss.slip or miss
    causes = [cause for causes in first.diagnosis.listed for cause in causes]
    route = route_to(question, miss.part)
    if miss.last_check and isinstance(first.part, NumberPart):
        route = tuple(s for s in route if s.name in (*first.part.quantity.cells, *miss.unchecked))
    fitting = tuple(_slips_that_fit(question, route, first.mark.values if first.mark else {}))
    # Short of a sure cause, the slip may be in any step that was not checked.
    suspects = {step.name for step in route}
    if causes and first.diagnosis.sureness is Sureness.SURE:
        suspects = {cause.step for cause in causes} | {step for step, _ in fitting}
    return Gap(
        tuple(dict.fromkeys(cause.mistake.id for cause in causes))[:_MOST_MISTAKES],
        question.topic,
        question.kind,
        miss.part.name,
        frozenset(suspects),
        question,
        fitting,
    )


def _slips_that_fit(
    question: Question, route: Sequence[Step], typed: Values
) -> Iterator[tuple[str, Formula]]:
    """Each step and wrong formula that gives what was typed, even one too rare to be named."""
    if not typed or not question.kind:
        return
    working = question.working
    formulas = [formula for s in route for formula in (s.formula, *(x.formula for x in s.slips))]
    needed = {*typed, *(name for formula in formulas for name in formula.names)}
    right = {name: as_float(working[name]) for name in needed & working.names}
    for at, step in enumerate(route):
        for slip in step.slips:
            if not right.keys() >= set(slip.formula.names):
                continue
            with quietly():
                values = right | {step.name: compiled(slip.formula)(right)}
                for later in route[at + 1 :]:
                    values[later.name] = compiled(later.formula)(values)
            if all(isclose(values[c], as_float(v), rel_tol=_NEAR) for c, v in typed.items()):
                yield step.name, slip.formula


def gap_left_by(miss: Miss) -> Gap:
    return Gap((miss.mistake,) if miss.mistake else (), miss.topic, miss.kind, miss.part)
