"""Signs that a class is being marked against the wrong paper, or a wrong key."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from backprop_tutor.classroom.notices import listing
from backprop_tutor.classroom.results import Marked, StudentResult
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.questions.parts import ChoicePart

_FEWEST_ANSWERS_TO_JUDGE_BY = 10
_LEAST_SHARE_ABOVE_CHANCE = 0.2
_FEWEST_WHO_AGREE = 3


def doubt_about(results: Sequence[StudentResult]) -> str:
    if _looks_like_another_paper(marked for result in results for marked in result.marks):
        return "So few answers are right that the class may have sat another set or variant."
    if disputed := _disputed_parts(results):
        return (
            f"For {listing(disputed)}, more students agree on another answer than give the key, "
            "and no known mistake explains it. Check the key, and whether the class sat another "
            "set or variant."
        )
    return ""


def _looks_like_another_paper(marks: Iterable[Marked]) -> bool:
    """Whether hardly more answers are right than guessing would make them."""
    answered = [marked for marked in marks if marked.typed]
    chance = sum(1 / len(m.part.options) for m in answered if isinstance(m.part, ChoicePart))
    right = sum(marked.verdict is Verdict.CORRECT for marked in answered)
    expected = chance + _LEAST_SHARE_ABOVE_CHANCE * (len(answered) - chance)
    return len(answered) >= _FEWEST_ANSWERS_TO_JUDGE_BY and right < expected


def _disputed_parts(results: Sequence[StudentResult]) -> list[str]:
    """Where more students agree on one unexplained wrong number than give the key."""
    right: Counter[tuple[int, str]] = Counter()
    rivals: defaultdict[tuple[int, str], Counter[object]] = defaultdict(Counter)
    for result in results:
        for marked in result.marks:
            part = result.submission.version, marked.heading
            if marked.verdict is Verdict.CORRECT:
                right[part] += 1
            elif marked.unexplained:
                rivals[part][marked.unexplained] += 1
    most = {part: max(answers.values()) for part, answers in rivals.items()}
    disputed = (part for part in most if most[part] >= max(_FEWEST_WHO_AGREE, right[part] + 1))
    return list(dict.fromkeys(name for _, name in disputed))
