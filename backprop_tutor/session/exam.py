"""A mock exam: a fixed paper, perhaps timed. Answers can change until it is handed in."""

from collections.abc import Iterable, Sequence

from backprop_tutor.questions.question import Question
from backprop_tutor.session.answers import EXAM
from backprop_tutor.session.memory import Memory
from backprop_tutor.session.turn import Result, Turn

EXAM_LEVELS = (2, 3, 3)
USUAL_QUESTIONS = 8


class Exam:
    def __init__(
        self, questions: Iterable[Question], memory: Memory, minutes: float | None = None
    ) -> None:
        self.memory = memory
        self.minutes = minutes
        self.questions = list(questions)
        self._typed: list[list[str]] = [[] for _ in self.questions]
        self._skipped: set[int] = set()
        self._deadline = None if minutes is None else memory.clock() + 60 * minutes
        self._open(0)

    def _open(self, question: int, part: int = 0) -> None:
        self.at = question
        if not self.is_at_the_end:
            self.draft = _sat(self.questions[question], self._typed[question][:part], Memory())
            """The open question, up to the part now asked. It leaves no record."""

    @property
    def is_at_the_end(self) -> bool:
        return self.at == len(self.questions)

    @property
    def earlier_answer(self) -> str:
        """What was given for the part now asked, before going back."""
        typed, part = self._typed[self.at], len(self.draft.results)
        return typed[part] if part < len(typed) else ""

    def answer(self, typed: str) -> Result:
        """An empty answer keeps the earlier one."""
        part = len(self.draft.results)
        result = self.draft.answer(typed.strip() or self.earlier_answer)
        if len(self.draft.results) > part:
            self._typed[self.at][part : part + 1] = [result.typed]
        if self.draft.is_over:
            self._open(self.at + 1)
        return result

    def skip(self) -> None:
        self._skipped.add(self.at)
        self._open(self.at + 1)

    def back(self) -> None:
        if not self.is_at_the_end and self.draft.results:
            self._open(self.at, len(self.draft.results) - 1)
        elif self.at:
            before = self.at - 1
            self._open(before, min(len(self._typed[before]), len(self.questions[before].parts) - 1))

    def hand_in(self) -> list[Turn]:
        """Marks the paper, and adds its answers to the history."""
        turns = []
        for at, question in enumerate(self.questions):
            turns.append(_sat(question, self._typed[at], self.memory))
            if at in self._skipped:
                turns[-1].skip()
        return turns

    def seconds_left(self) -> float | None:
        return None if self._deadline is None else max(0.0, self._deadline - self.memory.clock())

    @property
    def score(self) -> float:
        """A mark for each part, and half for one that is right to too few figures."""
        return sum(answer.marks for answer in self.memory.answers)

    @property
    def out_of(self) -> int:
        return sum(len(question.parts) for question in self.questions)


def _sat(question: Question, answers: Sequence[str], memory: Memory) -> Turn:
    turn = Turn(question, memory, mode=EXAM)
    for typed in answers:
        settled = len(turn.results)
        turn.answer(typed)
        # Text with two readings may have been taken only as following from an answer since changed.
        if len(turn.results) == settled:
            turn.answer("")
    return turn
