"""A diagnosis in words, the same on a screen and on a website."""

from backprop_tutor.marking.marks import Diagnosis, Explanation, Sureness
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.solver.mistakes import OF_THE_PEN

CAUSE_NOT_KNOWN = "The cause is not known."

_MOST_LISTED = 3
_HOW_SURE = {Sureness.SURE: "almost surely", Sureness.PROBABLE: "probably"}


def did(explanation: Explanation, notation: Notation) -> str:
    return " and ".join(cause.mistake.did_in(notation) for cause in explanation)


def in_words(diagnosis: Diagnosis, typed: str, notation: Notation) -> str:
    """Empty if there is nothing to say."""
    if not diagnosis.explanations:
        return diagnosis.observation and f"{diagnosis.observation} {CAUSE_NOT_KNOWN}"
    first, *others = diagnosis.explanations
    if len(others) >= _MOST_LISTED:
        return f"Several slips lead to {typed}. Compare each of your steps with the working."
    if others:
        ways = ", or ".join(did(one, notation) for one in diagnosis.explanations)
        return f"More than one slip leads to {typed}: check whether you {ways}."
    says = " ".join(" ".join(cause.says.split()) for cause in first)
    if all(cause.mistake in OF_THE_PEN for cause in first):
        return says
    sure = _HOW_SURE[diagnosis.sureness]
    verdict = f"those are {sure} the slips" if len(first) > 1 else f"that is {sure} the slip"
    subject = "That" if typed == "that" else typed
    rounding = "" if diagnosis.is_exact else ", give or take rounding"
    claim = (
        f"{subject} is what you would get if you {did(first, notation)}{rounding}, so {verdict}."
    )
    return f"{claim} {says}".strip()
