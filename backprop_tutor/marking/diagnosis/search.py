"""Finding a slip that the answer alone does not show, by asking earlier steps."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import fsum, log2, sqrt
from typing import NamedTuple

from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.diagnosis.evidence import Evidence
from backprop_tutor.marking.diagnosis.outcomes import Outcome, Outcomes
from backprop_tutor.marking.diagnosis.plain_slips import miswritings
from backprop_tutor.marking.diagnosis.written import Written
from backprop_tutor.marking.keys import typed_number
from backprop_tutor.marking.marks import Mark, Sureness
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.formula import Formula, Num, Op, number
from backprop_tutor.notation.numbers import exact, is_short, rounded
from backprop_tutor.questions.parts import NumberPart, ask
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Step

MOST_PROBES = 6

_LEAST_BITS_WORTH_ASKING = 0.3
_MOST_STEPS_WEIGHED = 60
_MOST_EXPLANATIONS_WEIGHED = 20
_UNLIKELY = 0.03
_PRIOR_OF_AN_UNLISTED_SLIP = 0.02


class _Suspect(NamedTuple):
    score: float
    answers: Mapping[str, object]
    """What the student would give for each unchecked step that it makes wrong, in order."""


class SlipSearch:
    """Starts from a wrong answer. Ask each `probe` and `tell` the mark, until there is none."""

    def __init__(self, attempt: Attempt, part: NumberPart, mark: Mark) -> None:
        self._attempt, self._first = attempt, part
        self._plan = attempt.question.working.plan
        self._probes_left = MOST_PROBES
        self.part, self.mark = part, mark
        """The earliest step known to be wrong."""

    @property
    def unchecked(self) -> list[str]:
        """The earlier steps that the slip could still be in."""
        cells = self.part.quantity.cells
        route = self._plan.route(cells, self._attempt.known)
        return [step.name for step in route if step.name not in cells]

    @property
    def _is_settled(self) -> bool:
        """A rare mistake may fit by chance, and a slip of the pen may be in any line."""
        if not self.mark.holds_a_slip:
            return True
        diagnosis = self.mark.diagnosis
        is_sure = diagnosis.sureness is Sureness.SURE
        return len(diagnosis.explanations) == 1 and all(
            cause.mistake not in mistakes.PLAIN and (is_sure or not cause.mistake.is_rare)
            for cause in diagnosis.named
        )

    def probe(self) -> NumberPart | None:
        """The step whose answer is hardest to foretell, since that rules out the most."""
        unchecked = self.unchecked
        if not unchecked or not self._probes_left or self._is_settled:
            return None
        if len(unchecked) > _MOST_STEPS_WEIGHED:
            return ask(unchecked[len(unchecked) // 2])
        suspects = list(self._suspects(unchecked))
        bits = {name: _entropy(suspects, name) for name in reversed(unchecked)}
        best = max(bits, key=bits.__getitem__)
        if bits[best] >= _LEAST_BITS_WORTH_ASKING:
            return ask(best)
        # A line that is only likely to be the wrong one is seen before it is blamed.
        likeliest = max(suspects, key=lambda suspect: suspect.score)
        is_a_rule = any(cause.mistake not in mistakes.PLAIN for cause in self.mark.diagnosis.causes)
        return None if is_a_rule else next(map(ask, likeliest.answers), None)

    def _suspects(self, unchecked: Sequence[str]) -> Iterator[_Suspect]:
        answer, hypotheses = self._attempt.hypotheses_about(self.part)
        start = answer.starts[0]
        distinct: dict[object, _Suspect] = {}
        for score, one, _ in hypotheses.candidates(answer)[:_MOST_EXPLANATIONS_WEIGHED]:
            answers = _answers(one.outcome, unchecked)
            distinct.setdefault((one.mistakes, *answers.items()), _Suspect(score, answers))
        yield from distinct.values()
        for name in unchecked:
            for score, outcome in _miswritten(answer, name):
                yield _Suspect(score / len(unchecked), _answers(outcome, unchecked))
        yield from self._unlisted_slips(start, unchecked)

    def _unlisted_slips(self, start: Outcomes, unchecked: Sequence[str]) -> Iterator[_Suspect]:
        """Yields a suspect for each line, where the slip may be of no known kind."""
        known, plan = self._attempt.known, self._plan
        borne_out = {step.name for step in plan.route(self._attempt.right_cells)}
        risks = {
            name: _risk(start, plan.steps[name]) * (_UNLIKELY if name in borne_out else 1)
            for name in (*unchecked, *start.cells)
        }
        feeds = {name: {step.name for step in plan.route([name], known)} for name in unchecked}
        for slipped, risk in risks.items():
            spoilt = (name for name in unchecked if slipped in feeds[name])
            score = _PRIOR_OF_AN_UNLISTED_SLIP * risk / sum(risks.values())
            yield _Suspect(score, dict.fromkeys(spoilt, "something else"))

    def tell(self, probe: NumberPart, mark: Mark) -> None:
        self._probes_left -= 1
        if mark.verdict is Verdict.WRONG:
            self.part, self.mark = probe, mark
        elif (again := self._attempt.marked_again(self.part)).verdict is Verdict.WRONG:
            self.mark = again
        else:
            # The answer follows from the steps that were asked, so no slip is left to find.
            self._probes_left = 0

    def what_is_left(self) -> Mark:
        """The first answer, marked as if it had come after the steps that were asked."""
        return self._attempt.marked_again(self._first)


def _answers(outcome: Outcome, names: Sequence[str]) -> dict[str, object]:
    return {name: f"{value:.3g}" for name, value in outcome.changed_lines.items() if name in names}


def _miswritten(answer: Evidence, name: str) -> Iterator[tuple[float, Outcome]]:
    """Only a hint of where to look: such a slip is not named until its line has been seen."""
    start = answer.starts[0]
    value = start.values[name]
    for form in [value] if is_short(value, 4) else [rounded(value, 3), rounded(value, 4)]:
        for slip in miswritings(Written(typed_number(form))):
            outcome = _with_line(start, name, Num(exact(slip.meant.number)))
            if outcome.is_astray and (ratio := answer.ratio(answer.written, outcome.numbers)) > 0:
                yield slip.prior * ratio, outcome


def _with_line(start: Outcomes, name: str, formula: Formula) -> Outcome:
    return Outcome(start, (), {name: formula})


def _risk(start: Outcomes, step: Step) -> float:
    """A line with more arithmetic is likelier to hold a slip, if the answer depends on it."""
    outcome = _with_line(start, step.name, step.formula * number(1.1) + number(0.01))
    sums = sum(isinstance(part, Op) and part.op != "neg" for part in step.formula.walk())
    return (sqrt(sums) + _UNLIKELY) * (1 if outcome.is_astray else _UNLIKELY)


def _entropy(suspects: Sequence[_Suspect], name: str) -> float:
    weights: defaultdict[object, float] = defaultdict(float)
    for score, answers in suspects:
        weights[answers.get(name)] += score
    shares = [weight / sum(weights.values()) for weight in weights.values()]
    return -fsum(share * log2(share) for share in shares if share)
