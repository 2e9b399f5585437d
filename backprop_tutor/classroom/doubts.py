"""Signs that a class is being marked against the wrong paper, or a wrong key."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from backprop_tutor.classroom.columns import heading
from backprop_tutor.classroom.results import Marked, Result
from backprop_tutor.classroom.scripts import Sheet
from backprop_tutor.marking.marks import Verdict
from backprop_tutor.questions.parts import ChoicePart
from backprop_tutor.questions.question import Question

_FEWEST_ANSWERS_TO_JUDGE_BY = 10
_LEAST_SHARE_ABOVE_CHANCE = 0.2
_FEWEST_WHO_AGREE = 3


def telling_marks(
    sheet: Sheet, results: Sequence[Result], redrawn: Iterable[Question]
) -> Iterator[Marked]:
    """Those for parts with another key in the redrawn paper. The rest are right on any version."""
    keys = {heading(q, part): q.key(part) for q in redrawn for part in q.parts}
    questions = (question for paper in sheet.papers.values() for question in paper)
    moved = {(q, p.name) for q in questions for p in q.parts if keys.get(heading(q, p)) != q.key(p)}
    return (m for result in results for m in result.marks if (m.question, m.part.name) in moved)


def looks_like_another_paper(marks: Iterable[Marked]) -> bool:
    """Whether hardly more answers are right than guessing would make them."""
    answered = [marked for marked in marks if marked.typed]
    chance = sum(1 / len(m.part.options) for m in answered if isinstance(m.part, ChoicePart))
    right = sum(marked.verdict is Verdict.CORRECT for marked in answered)
    expected = chance + _LEAST_SHARE_ABOVE_CHANCE * (len(answered) - chance)
    return len(answered) >= _FEWEST_ANSWERS_TO_JUDGE_BY and right < expected


def disputed_parts(results: Sequence[Result]) -> list[str]:
    """Where more students agree on one unexplained wrong number than give the key."""
    right: Counter[tuple[int, str]] = Counter()
    rivals: defaultdict[tuple[int, str], Counter[object]] = defaultdict(Counter)
    for result in results:
        for marked in result.marks:
            part = result.script.variant, marked.heading
            if marked.verdict is Verdict.CORRECT:
                right[part] += 1
            elif marked.unexplained:
                rivals[part][marked.unexplained] += 1
    most = {part: max(answers.values()) for part, answers in rivals.items()}
    disputed = (part for part in most if most[part] >= max(_FEWEST_WHO_AGREE, right[part] + 1))
    return list(dict.fromkeys(name for _, name in disputed))
