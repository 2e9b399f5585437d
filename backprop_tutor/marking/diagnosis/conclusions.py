"""From all of a student's answers to a question, to what is said of each wrong one.

A cause is named only if it reproduces the answer, and beats luck. See docs/marking.md.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from backprop_tutor.marking.diagnosis.evidence import Evidence, Fit
from backprop_tutor.marking.diagnosis.hypotheses import Hypotheses, Scored
from backprop_tutor.marking.diagnosis.luck import MOST_LUCK, luck, luck_at_most
from backprop_tutor.marking.diagnosis.observations import observation
from backprop_tutor.marking.diagnosis.pairing import consider_pairs
from backprop_tutor.marking.diagnosis.plain_slips import miswritings
from backprop_tutor.marking.diagnosis.priors import ODDS_TO_RULE_OUT
from backprop_tutor.marking.diagnosis.written import Written
from backprop_tutor.marking.marks import Cause, Diagnosis, Explanation, Sureness
from backprop_tutor.marking.policy import Typed
from backprop_tutor.marking.reach import as_typed
from backprop_tutor.notation.floats import as_float
from backprop_tutor.notation.numbers import exact, in_full
from backprop_tutor.solver import mistakes

MOST_ANSWERS_WEIGHED = 32

_SCORE_TO_BE_SURE = 20
_MOST_UNEXPLAINED_BESIDE_A_USUAL_MISTAKE = 1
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
        self._hypotheses = hypotheses
        self._scores = {answer: hypotheses.scores(answer) for answer in hypotheses.wrong}
        self._unexplained = {one for one in hypotheses.wrong if not self._looks_explained(one)}

    def of_every_answer(self) -> dict[Evidence, Diagnosis]:
        found = {answer: self.of(answer) for answer in self._scores}
        if len({c.mistake for one in found.values() for c in one.causes}) > _MOST_EXPLANATIONS:
            return {answer: replace(one, long_shots=()) for answer, one in found.items()}
        return found

    def of(self, answer: Evidence) -> Diagnosis:
        ranked = self._borne_out(answer)
        if not ranked:
            return Diagnosis(observation=observation(answer))
        score, best = ranked[0]
        close, distant, renamed = _rivals(ranked)
        sureness = (
            Sureness.SURE if score >= _SCORE_TO_BE_SURE and not distant else Sureness.PROBABLE
        )
        fits = [*close, *distant, *renamed][:_MOST_EXPLANATIONS]
        found = tuple(_explanation(answer, fit) for fit in fits)
        is_exact = all(map(Written.is_rounded_from, best.meant, best.outcome.numbers))
        return Diagnosis(found[: len(close)], sureness, "", found[len(close) :], is_exact)

    def _borne_out(self, answer: Evidence) -> list[Scored]:
        """Returns the best fit that beats luck and holds up exactly, and those not far behind."""
        kept: list[Scored] = []
        tried: list[Fit] = []
        for score, fit in self._scores[answer]:
            if len(tried) == _MOST_WORKED_OUT or (kept and score * _ODDS_TO_LEAVE_OUT < kept[0][0]):
                break
            is_new = all(fit.mistakes != other.mistakes for _, other in kept)
            if is_new and all((fit.rules, fit.pen) != (one.rules, one.pen) for one in tried):
                tried.append(fit)
                if not kept and not self._beats_luck(answer, score, fit):
                    break
                if _is_reproduced(fit):
                    kept.append((score, fit))
        return kept

    def _beats_luck(self, answer: Evidence, score: float, fit: Fit) -> bool:
        # Where other answers have no known cause, a fit is likelier to be a coincidence.
        unexplained = len(self._unexplained - {answer})
        if unexplained <= _MOST_UNEXPLAINED_BESIDE_A_USUAL_MISTAKE and self._is_expected(fit):
            return True
        return _luck(answer, score / (1 + unexplained)) <= MOST_LUCK

    def _is_expected(self, fit: Fit) -> bool:
        """Says whether the answer is the very number that a usual mistake gives.

        With friendly numbers it may be as short as 6, which could never beat luck.
        """
        is_usual = all(rule.is_usual for rule in fit.rules)
        if fit.pen:
            is_usual = not fit.rules and fit.pen.mistake == mistakes.SIGN_SLIP
        results = zip(fit.meant, fit.outcome.numbers, strict=True)
        is_exact = is_usual and all(written.is_exactly(result) for written, result in results)
        return is_exact and not self._hypotheses.is_contradicted(fit)

    def _looks_explained(self, answer: Evidence) -> bool:
        return any(score >= 1 or self._is_expected(fit) for score, fit in self._scores[answer][:1])


def _luck(answer: Evidence, score: float) -> float:
    """Returns how often a guess, written as the answer is, would score as much."""
    catalogues = [answer.route.singles, *filter(None, [answer.miscopies])]
    priors = np.concatenate([catalogue.priors for catalogue in catalogues])
    bound = luck_at_most(score, priors)
    if bound <= MOST_LUCK or len(answer.wrong_numbers) > 1:
        return bound
    at = answer.wrong_cells[0]
    figures, found = answer.written[at].figures, 0.0
    for start in answer.starts:
        key = start.keys[at]
        pens = list(miswritings(Written(as_typed(float(f"{key:.{max(figures, 1)}g}")))))
        results = [start.table(catalogue)[at] for catalogue in catalogues]
        results.append([pen.meant.value for pen in pens])
        every = np.append(priors, [pen.prior for pen in pens])
        order = np.argsort(-every, kind="stable")
        found += luck(score, np.concatenate(results)[order], every[order], key, figures)
    return min(bound, found)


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


def _rivals(ranked: Sequence[Scored]) -> tuple[list[Fit], list[Fit], list[Fit]]:
    """Returns those that are about as likely as the best; the rest; and their other names.

    A plain slip is no rival to a rule that fits better, and a rare rule is a distant one to it.
    """
    (most, best), *others = ranked
    close, distant, renamed = [best], list[Fit](), list[Fit]()
    for score, fit in others:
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
