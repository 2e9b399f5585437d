"""A mock exam: a fixed paper, perhaps against the clock."""

from collections.abc import Iterable

from backprop_tutor.questions.question import Question
from backprop_tutor.session.answers import EXAM
from backprop_tutor.session.memory import Memory
from backprop_tutor.session.turn import Turn

EXAM_LEVELS = (2, 3, 3)
USUAL_QUESTIONS = 8


class Exam:
    def __init__(
        self, questions: Iterable[Question], memory: Memory, minutes: float | None = None
    ) -> None:
        self.memory = memory
        self.minutes = minutes
        self.turns = [Turn(question, memory, mode=EXAM) for question in questions]
        self._deadline = None if minutes is None else memory.clock() + 60 * minutes

    def seconds_left(self) -> float | None:
        return None if self._deadline is None else max(0.0, self._deadline - self.memory.clock())

    @property
    def score(self) -> float:
        """A mark for each part, and half for one that is right to too few figures."""
        return sum(answer.marks for answer in self.memory.answers)

    @property
    def out_of(self) -> int:
        return sum(len(turn.question.parts) for turn in self.turns)
