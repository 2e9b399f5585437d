"""Sitting an exam: its commands, its deadline, and what is withheld until it is handed in."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from backprop_tutor.marking.marks import marks_in_words, marks_text, worth
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.session import events
from backprop_tutor.session.commands import EXAM_COMMANDS, command_in
from backprop_tutor.session.events import Event, Pause, Prompt, Said
from backprop_tutor.session.exams.exam import Exam
from backprop_tutor.session.exams.exam_turn import score
from backprop_tutor.session.helping.intents import is_words
from backprop_tutor.session.sitting import Sitting, Stop
from backprop_tutor.session.student.summary import summarise

_AT_THE_END = "That was the last part. Press Enter to hand in, or type back."
_RULES = (
    "Nothing is marked until the end. Keep three significant figures in every line. A number "
    "worked rightly from your own earlier slip earns its marks. Press Enter alone to leave a part "
    "blank."
)
_ANSWER_OR_LEAVE = "Answer, press Enter alone to leave it blank, or type back."
_SAVING = " Each answer is saved as you give it."
_MOVED = "This exam has been resumed in another terminal, so it stops here. Go on with it there."
_PUT_ASIDE = "The exam is saved, and its clock stopped. To go on: backprop-tutor exam --resume"

ShowsProgress = Callable[[str, int], AbstractContextManager[Callable[[], None]]]
"""Takes the name of some work and its number of steps, and gives what to call after each."""


class ExamSitting(Sitting):
    """Unless it `confirms`, the last answer hands the paper in."""

    commands = EXAM_COMMANDS
    _rules = _RULES

    def __init__(self, exam: Exam, shows_progress: ShowsProgress, *, confirms: bool) -> None:
        self._exam, self._shows_progress, self._confirms = exam, shows_progress, confirms

    @property
    def _name(self) -> str:
        return "Exam"

    def _put_aside(self) -> str:
        return _PUT_ASIDE

    def begin(self) -> Iterator[Event]:
        exam = self._exam
        if not exam.is_handed_in:
            title = f"{self._name}: {len(exam.paper):,} question{'s' * (len(exam.paper) > 1)}"
            rules = self._rules + _time_allowed(exam.seconds_left()) + _SAVING * exam.is_saved
            title += f", {marks_in_words(worth(*exam.paper))}" if exam.paper.is_whole else ""
            yield events.Opened(title, f"{exam.instructions.strip()}\n{rules}".strip())
        yield from self._going_on()

    @property
    def prompt(self) -> Prompt | Pause:
        exam, turn = self._exam, self._exam.draft
        if exam.is_at_the_end:
            return Pause(_AT_THE_END)
        numbers = (r for r in turn.results if isinstance(r.part, NumberPart) and r.typed)
        own = {result.part.name: result.typed for result in numbers}
        return Prompt(
            turn,
            exam.at + 1,
            len(exam.paper),
            turn.question.supplied,
            reason=marks_in_words(worth(turn.question)),
            own=own,
            earlier_answer=exam.earlier_answer,
        )

    def seconds_left(self) -> float | None:
        return self._exam.tick()

    def send(self, typed: str) -> Iterator[Event]:
        return self.stop(Stop.TIME_UP) if self._exam.seconds_left() == 0 else super().send(typed)

    def _reply(self, typed: str) -> Iterator[Event]:
        exam, command = self._exam, command_in(typed)
        question = exam.at
        if command == "back":
            exam.back()
        elif exam.is_at_the_end:
            yield from () if typed.strip() else self.stop(Stop.DONE)
            return
        elif command == "skip":
            exam.skip()
        elif command:
            yield Said(f"Not in an exam. {_ANSWER_OR_LEAVE}", "notice")
        elif (result := exam.answer(typed)).verdict is Verdict.UNREADABLE:
            wanted = exam.draft.question.instruction(result.part) or "This needs a number."
            kind_word = Said(f"I cannot help in an exam. {wanted} {_ANSWER_OR_LEAVE}", "notice")
            yield kind_word if is_words(typed) else events.SentBack(result)
        if exam.at != question:
            yield events.PageTurned()
        yield from self._going_on()

    def _going_on(self) -> Iterator[Event]:
        exam = self._exam
        if exam.is_handed_in or exam.has_moved or (exam.is_at_the_end and not self._confirms):
            return self.stop(Stop.DONE)
        return self._trouble()

    def _last_words(self, why: Stop) -> Iterator[Event]:
        exam = self._exam
        exam.save_the_clock()
        if exam.has_moved or (why is Stop.INTERRUPTED and exam.is_saved):
            yield Said(_MOVED if exam.has_moved else self._put_aside(), "notice")
            return
        yield from self._handed_in([Said("Time is up.", "notice")] if why is Stop.TIME_UP else [])

    def _handed_in(self, notices: list[Event]) -> Iterator[Event]:
        exam = self._exam
        with self._shows_progress("Marking", len(exam.paper)) as advance:
            turns = exam.hand_in(advance)
        yield from notices
        yield from self._trouble()
        marks, out_of = score(*turns), worth(*exam.paper)
        yield events.HandedIn(
            f"Score: {marks_text(marks)} of {marks_text(out_of)} ({round(100 * marks / out_of)}%)",
            [(number, turn) for number, turn in enumerate(turns, 1) if not turn.is_flawless],
            summarise(exam.answers, exam.paper.notation),
            turns,
            exam.paper.notation,
        )
        exam.close()

    def _trouble(self) -> Iterator[Event]:
        troubles = (self._exam.take_trouble(), self._exam.records.take_trouble())
        return map(events.Trouble, filter(None, troubles))


def _time_allowed(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes = round(seconds / 60, 1)
    return f" You have {minutes:g} minute{'s' * (minutes != 1)}."
