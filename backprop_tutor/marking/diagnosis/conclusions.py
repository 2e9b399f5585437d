"""From all of a student's answers to a question, to what is said of each wrong one."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from backprop_tutor.marking.diagnosis.chances import ODDS_TO_RULE_OUT
from backprop_tutor.marking.diagnosis.evidence import Answered, Written, is_reproduced
from backprop_tutor.marking.diagnosis.observations import observation
from backprop_tutor.marking.diagnosis.pairing import consider_pairs
from backprop_tutor.marking.diagnosis.suspects import Fit, Suspects
from backprop_tutor.marking.diagnosis.theories import Theories
from backprop_tutor.marking.marks import Cause, Diagnosis, Sureness
from backprop_tutor.solver import mistakes

MOST_ANSWERS_WEIGHED = 32

_ODDS_TO_GUESS, _ODDS_TO_NAME, _ODDS_TO_BE_SURE = 0.4, 1.5, 1000
_ODDS_TO_NAME_IF_FAR_FETCHED, _ODDS_TO_NAME_IF_RARE_AND_ROUNDED = 5, 40
_CHANCE_IF_ROUND = 0.005
_ODDS_TO_LEAVE_OUT, _ODDS_TO_LEAVE_OUT_A_NAME = 16, 12
"""So a rare rule is listed after a usual one, unless it is the same formula by another name."""
_MOST_EXPLANATIONS, _MOST_WORKED_OUT = 3, 8

_Ranked = Sequence[tuple[float, Fit]]


def weighed(
    script: Sequence[Suspects], shown: Collection[str], *, is_thorough: bool = True
) -> Theories:
    """At least one of the answers is wrong."""
    theories = Theories(script, shown)
    consider_pairs(theories, is_thorough=is_thorough)
    return theories


def diagnoses(script: Sequence[Answered], shown: Collection[str]) -> Iterator[Diagnosis]:
    """One for each answer. A very long script is weighed a stretch at a time."""
    for start in range(0, len(script), MOST_ANSWERS_WEIGHED):
        stretch, found = script[start : start + MOST_ANSWERS_WEIGHED], {}
        if wrong := [answer for answer in stretch if answer.is_wrong]:
            theories = weighed([*map(Suspects, stretch)], shown)
            found = {answer: diagnosis_of(answer, theories) for answer in wrong}
        if len({c.mistake for one in found.values() for c in one.causes}) > _MOST_EXPLANATIONS:
            found = {answer: replace(one, long_shots=()) for answer, one in found.items()}
        yield from (found.get(answer, Diagnosis()) for answer in stretch)


def diagnosis_of(answer: Answered, theories: Theories) -> Diagnosis:
    ranked, seen = _borne_out(theories.odds(answer)), observation(answer)
    odds, best = ranked[0] if ranked else (0, None)
    if answer.is_set_up_rightly and not (best and best.pen and odds >= _ODDS_TO_NAME):
        says = "The line is set up rightly, and the slip is in working it out."
        return Diagnosis.any_of(Cause(mistakes.ARITHMETIC_SLIP, says))
    is_exact = best is not None and all(
        map(Written.is_rounded_from, best.meant, best.outcome.numbers)
    )
    is_named = best is not None and odds >= _odds_to_name(answer, best, is_exact)
    if not best or not (is_named or is_exact):
        return Diagnosis(observation=seen)
    close, distant, renamed = _rivals(ranked)
    is_sure = odds >= _ODDS_TO_BE_SURE and not distant
    sureness = Sureness.SURE if is_sure else Sureness(is_named)
    fits = [*close, *distant, *renamed][:_MOST_EXPLANATIONS]
    found = tuple(map(theories.answers[answer].explanation, fits))
    return Diagnosis(found[: len(close)], sureness, seen, found[len(close) :], is_exact)


def _odds_to_name(answer: Answered, fit: Fit, is_exact: bool) -> float:
    """Some rare mistake often comes close to a guess, or hits it where the givens are friendly."""
    if not is_exact:
        return _ODDS_TO_NAME_IF_RARE_AND_ROUNDED if _is_rare(fit) else _ODDS_TO_NAME_IF_FAR_FETCHED
    is_round = answer.starts[0].route.is_generated and answer.by_chance > _CHANCE_IF_ROUND
    return _ODDS_TO_NAME_IF_FAR_FETCHED if is_round and _is_rare(fit) else _ODDS_TO_NAME


def _borne_out(ranked: _Ranked) -> _Ranked:
    """The likeliest that holds up when it is worked out exactly, and those not far behind it."""
    kept: list[tuple[float, Fit]] = []
    tried = 0
    for odds, fit in ranked:
        least = kept[0][0] / _ODDS_TO_LEAVE_OUT if kept else _ODDS_TO_GUESS
        if odds < least or tried == _MOST_WORKED_OUT:
            break
        if all(fit.mistakes != other.mistakes for _, other in kept):
            tried += 1
            kept += [(odds, fit)] if is_reproduced(fit.meant, fit.outcome) else []
    return kept


def _is_rare(fit: Fit) -> bool:
    return any(slip.is_rare and slip.mistake.is_rare for slip in fit.outcome.slips)


def _rivals(ranked: _Ranked) -> tuple[list[Fit], list[Fit], list[Fit]]:
    """Those that are about as likely as the best; the rest; and their other names.

    A plain slip is no rival to a rule that fits better, and a rare rule is a distant one to it.
    """
    (most, best), *others = ranked
    close, distant, renamed = [best], list[Fit](), list[Fit]()
    for odds, fit in others:
        kept = (*close, *distant)
        if fit.pen or not fit.habits or any({*one.mistakes} <= {*fit.mistakes} for one in kept):
            continue
        if any(not one.pen and one.outcome.swaps == fit.outcome.swaps for one in kept):
            renamed += [fit] * (odds * _ODDS_TO_LEAVE_OUT_A_NAME >= most)
        elif odds * ODDS_TO_RULE_OUT < most or (best.pen and _is_rare(fit)):
            distant.append(fit)
        else:
            close.append(fit)
    return close, distant, renamed
