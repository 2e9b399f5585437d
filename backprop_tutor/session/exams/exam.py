"""A mock exam: a fixed paper, perhaps timed. Answers can change until it is handed in."""

import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from time import monotonic

from backprop_tutor.errors import TutorError
from backprop_tutor.marking.marks import marks_in_words
from backprop_tutor.questions.question import Question
from backprop_tutor.session.exams.exam_paper import ExamPaper
from backprop_tutor.session.exams.exam_turn import ExamTurn
from backprop_tutor.session.exams.saved_exam import ExamState, SavedExam
from backprop_tutor.session.result import Result
from backprop_tutor.session.student.answers import Answer
from backprop_tutor.session.student.question_log import QuestionLog
from backprop_tutor.session.student.record_keeper import RecordKeeper

_SECONDS_BETWEEN_SAVES = 2
_NOT_SAVED = "From here on this exam is not saved, so finish it in one go."


class Exam:
    def __init__(
        self, paper: ExamPaper, state: ExamState, records: RecordKeeper, file: SavedExam | None
    ) -> None:
        self.paper, self.records = paper, records
        self._state, self._file = state, file
        self._typed = state.typed
        self._deadline = None if state.seconds_left is None else monotonic() + state.seconds_left
        self._saved_at = monotonic()
        self._trouble = ""
        self.answers: list[Answer] = []
        """One for each part, blank or not, once the paper is handed in."""
        self.has_moved = False
        """Whether another terminal has gone on with it."""
        self._open(state.question, state.part)
        state.sitting = uuid.uuid4().hex
        so_far = {at: typed for at, typed in enumerate(state.typed) if typed}
        self._on_file(lambda file: file.save_answers(so_far, paper))
        self._on_file(lambda file: file.save_place(state))

    @classmethod
    def begun(
        cls,
        paper: ExamPaper,
        minutes: float | None,
        records: RecordKeeper,
        folder: Path | None,
        instructions: str = "",
    ) -> "Exam":
        """With no folder, it is not saved."""
        file, trouble = SavedExam.new(folder) if folder else None, ""
        try:
            if file:
                file.save_paper(paper)
        except TutorError as error:
            file, trouble = None, f"{error} {_NOT_SAVED}"
        exam = cls(paper, ExamState.fresh(len(paper), minutes, instructions), records, file)
        exam._trouble += trouble
        return exam

    @property
    def is_saved(self) -> bool:
        return self._file is not None

    @property
    def is_handed_in(self) -> bool:
        return self._state.is_handed_in

    @property
    def instructions(self) -> str:
        return self._state.instructions

    def _save(self, *changed: int) -> None:
        """With the answers to those questions."""
        self._notice_a_move()
        typed = {at: self._typed[at] for at in changed}
        self._on_file(lambda file: file.save_answers(typed, self.paper))
        state = self._state
        state.question, state.part = self.at, 0 if self.is_at_the_end else len(self.draft.results)
        self.save_the_clock()

    def save_the_clock(self) -> None:
        """Safe at any moment, even halfway through an answer."""
        self._state.seconds_left, self._saved_at = self.seconds_left(), monotonic()
        self._notice_a_move()
        self._on_file(lambda file: file.save_place(self._state))

    def _notice_a_move(self) -> None:
        if self._file and self._file.sitting() != self._state.sitting:
            self._file, self.has_moved = None, True

    def tick(self) -> float | None:
        """The seconds left, which are saved now and then in case of a kill."""
        if self._deadline is not None and monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self.save_the_clock()
        return self.seconds_left()

    def _on_file(self, write: Callable[[SavedExam], None]) -> None:
        try:
            if self._file:
                write(self._file)
        except TutorError as error:
            self._file = None
            self._trouble = f"{error} {_NOT_SAVED}"

    def take_trouble(self) -> str:
        """What has gone wrong with saving, the first time that it is asked for."""
        trouble, self._trouble = self._trouble, ""
        return trouble

    def _open(self, question: int, part: int = 0) -> None:
        self.at = question
        if not self.is_at_the_end:
            self.draft = ExamTurn(
                _students_copy(self.paper[question]), self._typed[question][:part]
            )
            """The open question, up to the part now asked."""

    @property
    def is_at_the_end(self) -> bool:
        return self.at == len(self.paper)

    @property
    def earlier_answer(self) -> str:
        """What was given for the part now asked, before going back."""
        typed, part = self._typed[self.at], len(self.draft.results)
        return typed[part] if part < len(typed) else ""

    def answer(self, typed: str) -> Result:
        """An empty answer keeps the earlier one."""
        at, part = self.at, len(self.draft.results)
        result = self.draft.answer(typed.strip() or self.earlier_answer)
        if len(self.draft.results) > part:
            self._typed[at][part : part + 1] = [result.typed]
        if self.draft.is_over:
            self._open(at + 1)
        self._save(at)
        return result

    def skip(self) -> None:
        self._open(self.at + 1)
        self._save()

    def back(self) -> None:
        if not self.is_at_the_end and self.draft.results:
            self._open(self.at, len(self.draft.results) - 1)
        elif self.at:
            before = self.at - 1
            self._open(before, min(len(self._typed[before]), len(self.paper[before].parts) - 1))
        self._save()

    def hand_in(self, on_question: Callable[[], None]) -> list[ExamTurn]:
        """Marks the paper, and adds its answers to the history, once however often it is done."""
        self._state.is_handed_in = True
        self._save()
        marked, turns = RecordKeeper(clock=self.records.clock), []
        for at, question in enumerate(self.paper):
            turns.append(turn := ExamTurn(question, self._typed[at]))
            turn.hand_in(QuestionLog(question, marked, f"{self._state.id}-{at}"))
            on_question()
        # A paper that was only looked at says nothing about the student.
        if any(map(any, self._typed)):
            self.records.record(*marked.answers, may_repeat=True)
        self.answers = marked.answers
        return turns

    def close(self) -> None:
        """Once the result has been seen and the history has the answers, the file is not needed."""
        if self._file and self.records.is_saving:
            self._file.remove()

    def seconds_left(self) -> float | None:
        return None if self._deadline is None else max(0.0, self._deadline - monotonic())


def _students_copy(question: Question) -> Question:
    """Its topic could give an answer away."""
    parts = tuple(
        replace(part, prompt=f"{question.prompt(part)} [{marks_in_words(part.marks)}]")
        if len({part.marks for part in question.parts}) > 1
        else part
        for part in question.parts
    )
    return replace(question, parts=parts, id="", topic="", level=0, kind="")
