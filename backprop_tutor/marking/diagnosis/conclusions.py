"""From all of a student's answers to a question, to what is said of each wrong one.

A cause is named only if it reproduces the answer, and beats luck. See docs/marking.md.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from backprop_tutor.marking.diagnosis.evidence import Evidence, Fit
from backprop_tutor.marking.diagnosis.hypotheses import Candidate, Hypotheses
from backprop_tutor.marking.diagnosis.observations import observation
from backprop_tutor.marking.diagnosis.pairing import consider_pairs
from backprop_tutor.marking.diagnosis.priors import ODDS_TO_RULE_OUT
from backprop_tutor.marking.diagnosis.significance import Significance
from backprop_tutor.marking.diagnosis.written import Written
from backprop_tutor.marking.marks import Cause, Diagnosis, Explanation, Sureness
from backprop_tutor.marking.policy import Typed
from backprop_tutor.notation.floats import as_float
from backprop_tutor.notation.numbers import exact, in_full

MOST_ANSWERS_WEIGHED = 32

_SCORE_TO_BE_SURE = 20
_ODDS_TO_LEAVE_OUT, _ODDS_TO_LEAVE_OUT_A_NAME = 16, 12
"""So a rare rule is listed after a usual one, unless it is the same formula by another name."""
_MOST_EXPLANATIONS, _MOST_WORKED_OUT = 3, 8


def weighed(
    script: Sequence[Evidence], shown: Collection[str], *, is_thorough: bool = True
) -> Hypotheses:
    """Returns the hypotheses about a script, in which at least one answer is wrong."""
    hypotheses = Hypotheses(script, shown)
    consider_pairs(hypotheses, is_thorough=is_thorough)
    return hypotheses


def diagnoses(script: Sequence[Evidence], shown: Collection[str]) -> Iterator[Diagnosis]:
    """Yields one for each answer. A very long script is weighed a stretch at a time."""
    for start in range(0, len(script), MOST_ANSWERS_WEIGHED):
        stretch, found = script[start : start + MOST_ANSWERS_WEIGHED], {}
        if any(answer.is_wrong for answer in stretch):
            found = Conclusions(weighed(stretch, shown)).of_every_answer()
        yield from (found.get(answer, Diagnosis()) for answer in stretch)


class Conclusions:
    def __init__(self, hypotheses: Hypotheses) -> None:
        self._candidates = {answer: hypotheses.candidates(answer) for answer in hypotheses.wrong}
        self._significance = Significance(hypotheses, self._candidates)

    def of_every_answer(self) -> dict[Evidence, Diagnosis]:
        found = {answer: self.of(answer) for answer in self._candidates}
        if len({c.mistake for one in found.values() for c in one.causes}) > _MOST_EXPLANATIONS:
            return {answer: replace(one, long_shots=()) for answer, one in found.items()}
        return found

    def of(self, answer: Evidence) -> Diagnosis:
        ranked = self._borne_out(answer)
        if not ranked:
            return Diagnosis(observation=observation(answer))
        score, best, _ = ranked[0]
        close, distant, renamed = _rivals(ranked)
        sureness = (
            Sureness.SURE if score >= _SCORE_TO_BE_SURE and not distant else Sureness.PROBABLE
        )
        fits = [*close, *distant, *renamed][:_MOST_EXPLANATIONS]
        found = tuple(_explanation(answer, fit) for fit in fits)
        is_exact = all(map(Written.is_rounded_from, best.meant, best.outcome.numbers))
        return Diagnosis(found[: len(close)], sureness, "", found[len(close) :], is_exact)

    def _borne_out(self, answer: Evidence) -> list[Candidate]:
        """Returns the best candidate that beats luck and holds up exactly, and its rivals."""
        kept: list[Candidate] = []
        tried: set[object] = set()
        for candidate in self._candidates[answer]:
            score, fit, _ = candidate
            if len(tried) == _MOST_WORKED_OUT:
                break
            if kept and score * _ODDS_TO_LEAVE_OUT < kept[0].score:
                break
            if (fit.rules, fit.pen) in tried or any(fit.mistakes == k.fit.mistakes for k in kept):
                continue
            tried.add((fit.rules, fit.pen))
            if not kept and not self._significance.beats_luck(answer, candidate):
                break
            if _is_reproduced(fit):
                kept.append(candidate)
        return kept


def _is_reproduced(fit: Fit) -> bool:
    """Says whether the exact result, with some ordinary rounding, gives every entry."""
    if (values := fit.outcome.values) is None:
        return False
    method = None
    for written, cell in zip(fit.meant, fit.start.cells, strict=True):
        if not written.is_rounded_from(as_float(values[cell])):
            method = method or fit.start.method(wrong=fit.outcome)
            if not method.may_give(cell, Typed(written.number, written.figures)):
                return False
    return True


def _explanation(answer: Evidence, fit: Fit) -> Explanation:
    if not fit.pen:
        return fit.outcome.causes()
    at = answer.wrong_cells[0]
    typed, meant = (in_full(exact(one[at].number)) for one in (answer.written, fit.meant))
    says = f"{typed} for {meant}: {fit.pen.says}.".replace("-", "−")
    return (*fit.outcome.causes(), Cause(fit.pen.mistake, says, fit.start.cells[at]))


def _is_rare(fit: Fit) -> bool:
    slips = (slip for rule in fit.rules for slip in rule.slips.values())
    return any(slip.is_rare and slip.mistake.is_rare for slip in slips)


def _rivals(ranked: Sequence[Candidate]) -> tuple[list[Fit], list[Fit], list[Fit]]:
    """Returns those that are about as likely as the best; the rest; and their other names.

    A plain slip is no rival to a rule that fits better, and a rare rule is a distant one to it.
    """
    (most, best, _), *others = ranked
    close, distant, renamed = [best], list[Fit](), list[Fit]()
    for score, fit, _ in others:
        kept = (*close, *distant)
        is_plain = fit.pen or not fit.rules[0].habits
        if is_plain or any({*one.mistakes} <= {*fit.mistakes} for one in kept):
            continue
        if any(not one.pen and one.outcome.swaps == fit.outcome.swaps for one in kept):
            if score * _ODDS_TO_LEAVE_OUT_A_NAME >= most:
                renamed.append(fit)
        elif score * ODDS_TO_RULE_OUT < most or (best.pen and _is_rare(fit)):
            distant.append(fit)
        else:
            close.append(fit)
    return close, distant, renamed
