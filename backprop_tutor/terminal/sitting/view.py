"""A sitting in a terminal: each line typed goes to it, and each event that it returns is drawn."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from rich.text import Text

from backprop_tutor.questions.explaining import worked_solution
from backprop_tutor.questions.question import Question
from backprop_tutor.session import events
from backprop_tutor.session.events import Event, Pause, Prompt
from backprop_tutor.session.sitting import Sitting, Stop
from backprop_tutor.session.turn import Turn
from backprop_tutor.terminal.layout import Lines, heading, paragraph, spaced
from backprop_tutor.terminal.lessons import example_lines, lesson_lines
from backprop_tutor.terminal.sitting import feedback
from backprop_tutor.terminal.sitting.asking import Asker
from backprop_tutor.terminal.sitting.board import Board, title_lines
from backprop_tutor.terminal.sitting.exam_result import result_pages
from backprop_tutor.terminal.sitting.replies import QuitAtAPause, reply_at_a_pause, reply_lines
from backprop_tutor.terminal.sitting.screen import Screen
from backprop_tutor.terminal.summaries import summary_lines


class View:
    def __init__(self, sitting: Sitting, screen: Screen) -> None:
        self._sitting, self._screen = sitting, screen
        self._asker = Asker(screen, sitting)
        self._message: Lines = []
        """The reply to what was typed last, which goes beside whatever is shown next."""
        screen.while_paused = self._while_paused

    def _while_paused(self, typed: str) -> Lines:
        if self._sitting.meaning_of(typed) == "undo":
            self._screen.typed_ahead = typed
        return reply_at_a_pause(self._sitting.at_a_pause(typed))

    def run(self) -> None:
        sitting = self._sitting
        try:
            self._draw_all(sitting.begin())
            while not sitting.is_over:
                self._draw_all(sitting.send(self._read(sitting.prompt)))
        except (QuitAtAPause, TimeoutError, EOFError, KeyboardInterrupt) as stop:
            self._message = []
            self._draw_all(sitting.stop(self._reason_for(stop)))
        self._screen.keep(self._take_message())

    def _reason_for(self, stop: BaseException) -> Stop:
        # On a terminal, input ends when the window is closed too.
        is_closed = isinstance(stop, EOFError) and self._screen.is_attended
        if is_closed or isinstance(stop, KeyboardInterrupt):
            return Stop.INTERRUPTED
        return Stop.TIME_UP if isinstance(stop, TimeoutError) else Stop.DONE

    def _read(self, prompt: Prompt | Pause) -> str:
        if isinstance(prompt, Prompt):
            return self._asker.ask(prompt, self._take_message())
        self._screen.draw([*self._take_message(), *paragraph(prompt.words)])
        return self._screen.read(lambda typed: "", self._sitting.seconds_left())

    def _take_message(self) -> Lines:
        message, self._message = self._message, []
        return message

    def _draw_all(self, happenings: Iterable[Event]) -> None:
        for event in happenings:
            self._draw(event)

    def _draw(self, event: Event) -> None:
        screen = self._screen
        match event:
            case events.Opened(title, rules):
                screen.tell([*heading(title), *paragraph(rules), Text()])
            case events.Taught(topic, notation):
                screen.tell(lesson_lines(topic, notation))
            case events.Checked(report):
                from backprop_tutor.terminal.page import page_lines

                screen.tell([*page_lines(report), Text()])
            case events.Demonstrated(example):
                screen.tell([*heading("First, a worked example"), *example_lines(example), Text()])
            case events.Finished(turn, prompt):
                self._finish(turn, prompt)
            case events.Summarised(title, summary):
                lines = [*self._take_message(), *heading(title), *summary_lines(summary), Text()]
                (screen.keep if self._sitting.is_over else screen.tell)(lines)
            case events.PageTurned():
                screen.keep([] if screen.is_live else [Text()])
            case events.HandedIn():
                with suppress(QuitAtAPause, EOFError, KeyboardInterrupt):
                    for page in result_pages(event):
                        screen.tell([*self._take_message(), *page])
            case events.Left():
                screen.settle()
            case events.Trouble(words):
                self._message += screen.notice(words)
            case _:
                self._message += reply_lines(event)
                if isinstance(event, events.Defined):
                    self._asker.pass_over(event.term)

    def _finish(self, turn: Turn, prompt: Prompt) -> None:
        screen, message = self._screen, self._take_message()
        self._asker.notice_terms(prompt, message)
        if screen.is_live:
            board = Board(turn.question, prompt.known, is_solved=True).roomy()
            title = title_lines(turn.question, prompt.number, prompt.out_of, prompt.reason)
            screen.keep([*title, *board, Text()])
        if turn.is_skipped:
            screen.tell([*message, Text()])
            return
        self._asker.notice_terms(prompt, [], *_words_of_the_working(turn.question))
        working = feedback.working_lines(turn.question, turn.results)
        screen.tell([*spaced(message, working, self._asker.waiting_terms()), Text()])


def _words_of_the_working(question: Question) -> Iterator[str]:
    for worked in worked_solution(question):
        yield from (line.why for line in worked.lines)
        yield from worked.notes
