"""Whether the best explanation of an answer is more than a coincidence.

It has to beat luck: a guess must score as much at most one time in fifty. The one exception is
the very number that a usual mistake gives, which with friendly givens may be as short as 6.
"""

from collections.abc import Mapping, Sequence
from math import exp, prod

from backprop_tutor.marking.diagnosis import priors
from backprop_tutor.marking.diagnosis.evidence import Evidence, Fit
from backprop_tutor.marking.diagnosis.habits import Habits
from backprop_tutor.marking.diagnosis.hypotheses import Candidate, Hypotheses
from backprop_tutor.marking.diagnosis.luck import luck
from backprop_tutor.marking.diagnosis.routes import Rules
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.variants import differ

MOST_LUCK = 0.02
MOST_LUCK_FOR_A_USUAL_MISTAKE = 0.1
"""This holds where its result was rounded, in a problem that was not drawn to show it."""
MOST_UNEXPLAINED = 1
"""With more answers than this that have no known cause, a usual mistake is no exception."""


class Significance:
    def __init__(
        self, hypotheses: Hypotheses, candidates: Mapping[Evidence, Sequence[Candidate]]
    ) -> None:
        self._hypotheses = hypotheses
        self._unexplained = {
            answer
            for answer, ranked in candidates.items()
            if not any(
                one.score >= 1 or self._is_expected(one.fit, one.habits) for one in ranked[:1]
            )
        }

    def beats_luck(self, answer: Evidence, candidate: Candidate) -> bool:
        _, fit, habits = candidate
        unexplained = self._unexplained - {answer}
        if not self._passes(answer, candidate, len(unexplained)):
            return False
        # The score counts the other answers as evidence, and they may only repeat this one.
        shown = tuple(h for h in habits if answer.route.rules_of((h,)) in _each(fit))
        return not habits or any(self._is_borne_out(one, unexplained) for one in {shown, habits})

    def _is_borne_out(self, habits: Habits, unexplained: set[Evidence]) -> bool:
        witnesses = self._hypotheses.witnesses(habits)
        # Whatever spoilt those answers may be in a line that these have too.
        lines = {step.name for answer, _ in witnesses for step in answer.route.steps}
        against = sum(any(s.name in lines for s in one.route.steps) for one in unexplained)
        if against > max(MOST_UNEXPLAINED, len(witnesses) - 1):
            return False
        score = exp(self._hypotheses.log_prior(habits)) * prod(fit.ratio for _, fit in witnesses)
        return any(
            self._passes(answer, Candidate(score, fit, habits), len(unexplained))
            for answer, fit in witnesses
        )

    def _passes(self, answer: Evidence, candidate: Candidate, unexplained: int) -> bool:
        score, fit, habits = candidate
        most_luck = MOST_LUCK
        if unexplained <= MOST_UNEXPLAINED and self._is_expected(fit, habits):
            if answer.route.is_generated or _is_in_full(fit):
                return True
            most_luck = MOST_LUCK_FOR_A_USUAL_MISTAKE
        # A second habit is one of the same candidates as a first, so it is held to their priors.
        score /= priors.SECOND_HABIT if fit.rules[1:] else 1
        # Each answer with no known cause was another chance of a coincidence.
        return luck(answer, score / (1 + unexplained), enough=most_luck) <= most_luck

    def _is_expected(self, fit: Fit, habits: Habits) -> bool:
        """Says whether the answer is the very number that a usual mistake gives."""
        is_usual = all(rule.is_usual for rule in fit.rules)
        if fit.pen:
            is_usual = not fit.rules and fit.pen.mistake == mistakes.SIGN_SLIP
        if not is_usual or self._hypotheses.is_contradicted(habits):
            return False
        results = zip(fit.meant, fit.outcome.numbers, strict=True)
        return all(written.is_exactly(result) for written, result in results)


def _is_in_full(fit: Fit) -> bool:
    results = zip(fit.meant, fit.outcome.numbers, strict=True)
    return bool(fit.pen) or not any(differ(written.value, result) for written, result in results)


def _each(fit: Fit) -> list[Rules]:
    return [(rule,) for rule in fit.rules]
