"""The mock exam, as the student sees it."""

from collections.abc import Sequence
from contextlib import suppress

from rich.text import Text

from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.labels import label
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.session.exam import Exam
from backprop_tutor.session.summary import summarise
from backprop_tutor.session.turn import Result, Turn
from backprop_tutor.terminal import feedback
from backprop_tutor.terminal.asking import COMMANDS, Asker, Leaving, command_in
from backprop_tutor.terminal.board import Board, prompt_lines
from backprop_tutor.terminal.console import text
from backprop_tutor.terminal.layout import Lines, heading, paragraph, spaced
from backprop_tutor.terminal.practising import title_lines
from backprop_tutor.terminal.screen import Screen
from backprop_tutor.terminal.summaries import summary_lines

_EXAM_COMMANDS = {
    "back": "return to the part before",
    "skip": COMMANDS["skip"],
    "help": COMMANDS["help"],
    "quit": "hand the paper in",
}
_AT_THE_END = "That was the last part. Press Enter to hand in, or type back."
_RULES = (
    "Each part is worth one mark, and nothing is marked until the end. Keep three significant "
    "figures in every line. The right method on your own earlier slip still earns its mark. "
    "Press Enter alone to leave a part blank."
)
_SAVING = " Each answer is saved as you give it."
_MOVED = "This exam has been resumed in another terminal, so it stops here. Go on with it there."
_PUT_ASIDE = "The exam is saved, and its clock stopped. To go on: backprop-tutor exam --resume"


class ExamView:
    def __init__(self, exam: Exam, screen: Screen) -> None:
        self._exam = exam
        self._screen = screen
        self._asker = Asker(screen, None, _EXAM_COMMANDS)

    def run(self) -> None:
        exam, ending = self._exam, ""
        try:
            if not exam.is_handed_in:
                self._sit()
        except TimeoutError:
            ending = "Time is up."
        except Leaving:
            pass
        except (EOFError, KeyboardInterrupt) as stop:
            # On a terminal, input ends when the window is closed too.
            if exam.is_saved and (self._screen.is_attended or isinstance(stop, KeyboardInterrupt)):
                self._screen.keep(paragraph(_PUT_ASIDE, "notice"))
                return
        finally:
            exam.save_the_clock()
        if exam.has_moved:
            self._screen.keep(paragraph(_MOVED, "notice"))
            return
        self._show_result(exam.hand_in(), ending)
        exam.close()

    def _show_result(self, turns: Sequence[Turn], ending: str) -> None:
        screen = self._screen
        screen.keep([Text()])
        notices = ([text(ending, "notice")] if ending else []) + self._trouble()
        with suppress(Leaving, EOFError, KeyboardInterrupt):
            screen.tell([*notices, *heading("Result"), *self._score(), Text()])
            for number, turn in enumerate(turns, 1):
                is_unfinished = len(turn.results) < len(turn.question.parts)
                if turn.misses or is_unfinished or any(map(_has_remark, turn.results)):
                    screen.tell(_review(number, turn))
            screen.tell(self._summary())

    def _trouble(self) -> Lines:
        """On a terminal it takes its place among the other lines, so that it is not missed."""
        troubles = filter(None, (self._exam.take_trouble(), self._exam.memory.take_trouble()))
        return [line for trouble in troubles for line in self._screen.notice(trouble)]

    def _sit(self) -> None:
        exam, message = self._exam, list[Text]()
        title = f"Exam: {len(exam.questions)} question{'s' * (len(exam.questions) > 1)}"
        rules = _RULES + _time_allowed(exam.seconds_left()) + _SAVING * exam.is_saved
        self._screen.tell([*heading(title), *paragraph(rules), *self._trouble(), Text()])
        while not exam.has_moved and (not exam.is_at_the_end or self._goes_back()):
            question = exam.at
            typed = self._ask(message + self._trouble())
            if exam.seconds_left() == 0:
                raise TimeoutError
            message = self._asker.aside(typed) or _reply(exam, typed)
            if exam.at != question and not self._screen.is_live:
                self._screen.keep([Text()])

    def _ask(self, message: Lines) -> str:
        exam, turn = self._exam, self._exam.draft
        title = title_lines(exam.at + 1, len(exam.questions), turn.question)
        numbers = (r for r in turn.results if isinstance(r.part, NumberPart) and r.typed)
        own = {result.part.name: result.typed for result in numbers}
        board = Board(turn.question, turn.question.supplied, turn.part, own)
        if earlier := exam.earlier_answer:
            message = message + paragraph(
                f"Enter alone keeps your answer: {earlier[:200]}", "aside"
            )
        return self._asker.ask(title, board, turn, message, exam.tick)

    def _goes_back(self) -> bool:
        while self._screen.is_live:
            self._screen.draw(paragraph(_AT_THE_END))
            typed = self._screen.read(lambda typed: "", self._exam.seconds_left())
            if not typed.strip() or command_in(typed)[0] == "quit":
                break
            if command_in(typed)[0] == "back":
                self._exam.back()
                return True
        return False

    def _score(self) -> Lines:
        exam = self._exam
        share = round(100 * exam.score / exam.out_of)
        return paragraph(f"Score: {exam.score:g} of {exam.out_of} ({share}%)", "bold")

    def _summary(self) -> Lines:
        summary = summarise(self._exam.memory.answers)
        return [*heading("In all"), *self._score(), *summary_lines(summary, with_count=False)]


def _time_allowed(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes = round(seconds / 60, 1)
    return f" You have {minutes:g} minute{'s' * (minutes != 1)}."


def _has_remark(result: Result) -> bool:
    return bool(result.mark and result.mark.remark)


def _reply(exam: Exam, typed: str) -> Lines:
    if (command := command_in(typed)[0]) == "skip":
        exam.skip()
    elif command == "back":
        exam.back()
    elif command:
        return paragraph(
            "Not in an exam. Answer, or press Enter alone to leave it blank.", "notice"
        )
    elif (result := exam.answer(typed)).mark and result.mark.verdict is Verdict.UNREADABLE:
        return feedback.asked_again(result, result.mark)
    return []


def _review(number: int, turn: Turn) -> Lines:
    question = turn.question
    verdicts: Lines = []
    for result in turn.results:
        if _has_remark(result) or (result.mark and result.mark.verdict is not Verdict.CORRECT):
            verdicts += prompt_lines(question, result.part)
            verdicts += feedback.verdict_lines(question, result)
    if left := question.parts[len(turn.results) :]:
        verdicts += paragraph(f"Not answered: {', '.join(label(p.name) for p in left)}.", "notice")
    right = sum(result.is_right for result in turn.results)
    title = title_lines(number, None, question, f"{right} of {len(question.parts)} right")
    board = Board(question, question.supplied).roomy()
    return [*title, *spaced(board, verdicts, feedback.working_lines(question)), Text()]
