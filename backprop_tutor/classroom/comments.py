"""What a student is told about one marked answer."""

from backprop_tutor.classroom.results import Marked
from backprop_tutor.marking.diagnosis.wording import in_words
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.questions.parts import FormulaPart, NumberPart

_LONGEST_ECHO = 60


def comment(marked: Marked) -> str:
    return " ".join(f"{_on_the_verdict(marked)} {marked.remark}".split())


def _on_the_verdict(marked: Marked) -> str:
    typed = marked.read_as or marked.typed
    typed = typed if len(typed) <= _LONGEST_ECHO else f"{typed[: _LONGEST_ECHO - 1]}…"
    if marked.verdict is Verdict.FOLLOW_THROUGH:
        return (
            f"{typed} follows from your earlier answer by the right method, so it earns the mark."
        )
    if marked.verdict.is_too_rounded:
        return f"{typed} looks rounded too far. {marked.note}"
    if marked.verdict is Verdict.UNREADABLE:
        return "This could not be marked as it was received. Ask your instructor to look at it."
    if marked.verdict is not Verdict.WRONG:
        return ""
    if isinstance(marked.part, NumberPart | FormulaPart):
        words = in_words(marked.diagnosis, typed) or marked.note
        return words or f"No known mistake leads to {typed}. Compare your steps with the working."
    return " ".join(cause.says for cause in marked.diagnosis.named)
