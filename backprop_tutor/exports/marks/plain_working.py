"""A question's answers and working as plain text, for feedback."""

from functools import lru_cache
from typing import NamedTuple

from backprop_tutor.questions.explaining import answer_in_words, worked_solution
from backprop_tutor.questions.question import Question


class WorkedLine(NamedTuple):
    why: str
    line: str
    """Empty where the reason stands alone."""


class PlainWorking(NamedTuple):
    answer: str
    lines: tuple[WorkedLine, ...]


@lru_cache(maxsize=4096)
def plain_working(question: Question) -> dict[str, PlainWorking]:
    """By the name of each part."""
    found = {}
    for worked in worked_solution(question):
        answer = answer_in_words(question, worked.part)
        lines = [WorkedLine(line.why, line.text()) for line in worked.lines]
        lines += [WorkedLine(note, "") for note in worked.notes if note != answer]
        found[worked.part.name] = PlainWorking(answer, tuple(lines))
    return found
