"""Sitting a handout. Nothing is marked: the answers go to a file, as each is given."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from backprop_tutor.banks.reading.yaml_tree import LARGEST_FILE_MB
from backprop_tutor.banks.sets.hand_ins import HandedInQuestion, HandIn, is_a_hand_in, read_hand_in
from backprop_tutor.banks.sets.handouts import Handout
from backprop_tutor.banks.sets.students import alias
from backprop_tutor.errors import TutorError
from backprop_tutor.files import read_bytes, written_whole
from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.session.events import Event, Said
from backprop_tutor.session.exams.exam import Exam
from backprop_tutor.session.exams.exam_paper import ExamPaper
from backprop_tutor.session.exams.exam_sitting import ExamSitting, ShowsProgress
from backprop_tutor.session.exams.saved_exam import ExamState, SavedExam
from backprop_tutor.session.student.record_keeper import RecordKeeper


class HandInExam(Exam):
    def __init__(self, handout: Handout, state: ExamState, file: SavedExam | None) -> None:
        self.handout, self.student, self.path = handout, state.student, Path(state.hand_in)
        self.failure = ""
        """Why the hand-in file was not written, the last time that it should have been."""
        super().__init__(ExamPaper(handout.questions, USUAL), state, RecordKeeper(), file)

    @classmethod
    def of(
        cls, handout: Handout, student: str, path: Path, minutes: float | None, folder: Path | None
    ) -> "HandInExam":
        """It goes on from whatever this student has done of this paper, for this file."""
        state = ExamState.fresh(len(handout.questions), minutes, handout.paper.instructions)
        state.student, state.hand_in = student.strip(), str(path.resolve())
        if path.is_file():
            _take_up(path, handout, state)
        for saved in SavedExam.all_in(folder) if folder else ():
            if saved.hand_in() == state.hand_in:
                earlier, progress = saved.load_handout()
                if _same(_hand_in(earlier, progress), _hand_in(handout, state)):
                    return cls(handout, progress, saved)
        _write(path, _hand_in(handout, state))
        file = SavedExam.new(folder) if folder else None
        try:
            if file:
                file.save_source([handout.source])
        except TutorError:
            file = None  # The hand-in file holds the answers too.
        return cls(handout, state, file)

    @property
    def is_saved(self) -> bool:
        return self.can_resume or not self.failure

    @property
    def can_resume(self) -> bool:
        return self._file is not None

    def contents(self) -> HandIn:
        return _hand_in(self.handout, self._state)

    def save_the_clock(self) -> None:
        super().save_the_clock()
        if self.has_moved:
            return
        try:
            _write(self.path, self.contents())
            self.failure = self._trouble = ""
        except TutorError as error:
            self._trouble, self.failure = "" if self.failure else str(error), str(error)

    def finish(self) -> None:
        self._state.is_handed_in = True
        self._save()
        if self._file and not self.failure:
            self._file.remove()
            self._file = None


def _hand_in(handout: Handout, state: ExamState) -> HandIn:
    answered = zip(handout.questions, state.typed, strict=True)
    return HandIn(
        title=handout.title,
        student=_encodable(state.student),
        time=datetime.now(UTC).isoformat(timespec="milliseconds"),
        is_finished=state.is_handed_in,
        seconds_left=state.seconds_left and round(state.seconds_left, 1),
        questions=[
            HandedInQuestion(fingerprint=question.fingerprint, answers=list(map(_encodable, typed)))
            for question, typed in answered
        ],
    )


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _write(path: Path, hand_in: HandIn) -> None:
    with written_whole(path, overwrite=True) as file:
        file.write(hand_in.as_bytes())


def _same(one: HandIn, other: HandIn) -> bool:
    first, second = ([q.fingerprint for q in each.questions] for each in (one, other))
    return first == second and alias(one.student) == alias(other.student)


def _take_up(path: Path, handout: Handout, state: ExamState) -> None:
    data = read_bytes(path, LARGEST_FILE_MB)
    begun = read_hand_in(str(path), data) if is_a_hand_in(data) else None
    if not (begun and _same(begun, _hand_in(handout, state))):
        whose = f" It was begun with --student {begun.student[:60]}." if begun else ""
        raise TutorError(
            f"{path} already exists, and is not for this paper and id.{whose} Choose another name."
        )
    if begun.is_finished:
        raise TutorError(f"{path} already holds your finished paper. Send it, or name a new file.")
    answered = zip(handout.questions, begun.questions, strict=True)
    state.typed = [given.answers[: len(question.parts)] for question, given in answered]
    state.seconds_left = begun.seconds_left
    state.question = max((at for at, typed in enumerate(state.typed) if typed), default=0)
    state.part = len(state.typed[state.question])
    if state.part == len(handout.questions[state.question].parts):
        state.question, state.part = state.question + 1, 0


class HandInSitting(ExamSitting):
    _rules = f"{ExamSitting._rules} Typing quit finishes the paper; for a break, press Ctrl-C."

    def __init__(self, exam: HandInExam, shows_progress: ShowsProgress, *, confirms: bool) -> None:
        super().__init__(exam, shows_progress, confirms=confirms)
        self._own = exam

    @property
    def _name(self) -> str:
        return f"{self._own.handout.title or 'Exam'}, for {self._own.student}"

    def _put_aside(self) -> str:
        how = "backprop-tutor exam --resume" if self._own.can_resume else "run the same command"
        return f"Your answers so far are saved, and the clock stopped. To go on: {how}"

    def _handed_in(self, notices: list[Event]) -> Iterator[Event]:
        exam = self._own
        exam.finish()
        yield from notices
        if exam.failure and exam.can_resume:
            then = "Your answers are saved. Once it can be written: backprop-tutor exam --resume"
            raise TutorError(f"{exam.failure}\n{then}")
        if exam.failure:
            then = "Save these lines as a file, and hand that in:"
            raise TutorError(f"{exam.failure}\n{then}\n{exam.contents().as_bytes().decode()}")
        given = sum(bool(typed) for q in exam.contents().questions for typed in q.answers)
        parts = sum(len(question.parts) for question in exam.paper)
        yield Said(f"You answered {given} of {parts} parts. Send this file to your instructor:")
        yield Said(str(exam.path), "bold")
