"""What a student is told about one marked answer."""

from backprop_tutor.classroom.results import Marked
from backprop_tutor.marking.diagnosis.wording import in_words
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.markup.plain import plain
from backprop_tutor.questions.parts import FormulaPart, NumberPart

_LONGEST_ECHO = 60
_TYPED = "\N{OBJECT REPLACEMENT CHARACTER}"


def comment(marked: Marked) -> str:
    """In Unicode. The student's own text goes in last, so that none of it is taken for markup."""
    typed = marked.read_as or marked.typed
    typed = typed if len(typed) <= _LONGEST_ECHO else f"{typed[: _LONGEST_ECHO - 1]}…"
    said = plain(_on_the_verdict(marked, _TYPED)).replace(_TYPED, typed)
    return " ".join(f"{said} {marked.remark}".split())


def _on_the_verdict(marked: Marked, typed: str) -> str:
    if marked.verdict is Verdict.FOLLOW_THROUGH:
        return (
            f"{typed} follows from your earlier answer by the right method, so it earns the marks."
        )
    if marked.verdict.is_too_rounded:
        return f"{typed} looks rounded too far. {marked.note}"
    if marked.verdict is Verdict.UNREADABLE:
        return "This could not be marked as it was received. Ask your instructor to look at it."
    if marked.verdict is not Verdict.WRONG:
        return ""
    if isinstance(marked.part, NumberPart | FormulaPart):
        words = in_words(marked.diagnosis, typed, marked.question.notation) or marked.note
        return words or f"No known mistake leads to {typed}. Compare your steps with the working."
    return " ".join(cause.says for cause in marked.diagnosis.named)
