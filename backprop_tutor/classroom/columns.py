"""The headings of an answer sheet."""

from backprop_tutor.questions.parts import Part
from backprop_tutor.questions.question import Question

STUDENT = "student"


def heading(question: Question, part: Part) -> str:
    return f"{question.id}.{part.name}"
