"""The practice sitting, as the student sees it."""

from collections.abc import Iterator
from contextlib import suppress

from rich.text import Text

from backprop_tutor.banks.glossary import Glossary
from backprop_tutor.questions.explaining import worked_solution
from backprop_tutor.questions.parts import lettered_lines
from backprop_tutor.questions.question import Question
from backprop_tutor.session.chooser import Pick
from backprop_tutor.session.practice import Practice
from backprop_tutor.session.summary import summarise
from backprop_tutor.session.turn import Turn
from backprop_tutor.terminal import feedback
from backprop_tutor.terminal.asking import Asker, Leaving, command_in
from backprop_tutor.terminal.board import Board
from backprop_tutor.terminal.console import text
from backprop_tutor.terminal.layout import Lines, heading, paragraph, spaced
from backprop_tutor.terminal.lessons import example_lines, lesson_lines
from backprop_tutor.terminal.screen import Screen
from backprop_tutor.terminal.summaries import summary_lines
from backprop_tutor.topics.index import TOPICS

_LEVEL_THAT_KNOWS_THE_WORDS = 3


def title_lines(number: int, out_of: int | None, question: Question, reason: str = "") -> Lines:
    title = f"Question {number}" + (f" of {out_of}" if out_of else "")
    title += f" · {question.topic}" if question.topic else ""
    title += f", level {question.level}" if question.topic and question.level else ""
    return heading(title, reason)


class PracticeView:
    def __init__(self, practice: Practice, screen: Screen, glossary: Glossary) -> None:
        self._practice = practice
        self._screen = screen
        self._asker = Asker(screen, glossary)
        self._summarised = 0

    def run(self) -> None:
        with suppress(Leaving, EOFError, KeyboardInterrupt):
            while drawn := self._practice.next():
                self._question(*drawn)
                if self._practice.is_summary_due:
                    summary = self._summary(f"After {self._practice.asked} questions")
                    self._screen.tell(summary)
                    self._summarised = len(self._practice.memory.answers)
        self._screen.settle()
        self._report_trouble()
        if len(self._practice.memory.answers) > self._summarised:
            self._screen.keep(self._summary("Before you go"))
        elif not self._summarised:
            self._screen.keep(paragraph("Nothing answered this time. See you soon."))

    def _summary(self, title: str) -> Lines:
        return [*heading(title), *summary_lines(summarise(self._practice.memory.answers)), Text()]

    def _report_trouble(self) -> None:
        if trouble := self._practice.memory.take_trouble():
            self._screen.tell(self._screen.notice(trouble))

    def _question(self, pick: Pick, turn: Turn) -> None:
        screen, question = self._screen, pick.question
        if pick.example:
            screen.tell([*heading("First, a worked example"), *example_lines(pick.example), Text()])
        title = title_lines(self._practice.asked, self._practice.count, question, pick.reason)
        self._notice(question, [question.text, question.rules])
        message: Lines = []
        while not turn.is_over:
            self._report_trouble()
            options = [line for _, line in lettered_lines(turn.part)]
            self._notice(question, [question.prompt(turn.part), *options])
            typed = self._asker.ask(title, Board(question, turn.known, turn.part), turn, message)
            message = self._reply(turn, typed)
            self._notice(question, [" ".join(line.plain for line in message)])
        if screen.is_live:
            screen.keep([*title, *Board(question, turn.known, is_solved=True).roomy(), Text()])
        if turn.is_skipped:
            screen.tell([*message, Text()])
            return
        self._notice(question, _words_of_the_working(question))
        working = feedback.working_lines(question, turn.results)
        screen.tell([*spaced(message, working, self._asker.waiting_terms()), Text()])

    def _notice(self, question: Question, texts: list[str] | Iterator[str]) -> None:
        if self._practice.memory.learner.topic(question.topic).passed < _LEVEL_THAT_KNOWS_THE_WORDS:
            self._asker.notice_terms(texts)

    def _reply(self, turn: Turn, typed: str) -> Lines:
        question = turn.question
        if reply := self._asker.aside(typed):
            return reply
        match command_in(typed)[0]:
            case "hint":
                return _hint_lines(turn)
            case "show":
                return feedback.verdict_lines(question, turn.show())
            case "learn":
                return self._teach(question.topic)
            case "back":
                return paragraph("That works only in an exam. Here each answer stands.", "aside")
            case "skip":
                turn.skip()
                return [text("Skipped.", "notice")]
        if self._screen.is_attended and not typed.strip():
            return paragraph("Type an answer, or hint for a nudge, or show to see it.", "aside")
        settled, was_probe = len(turn.results), turn.probe is not None
        result = turn.answer(typed)
        if len(turn.results) > settled:
            return feedback.verdict_lines(question, result)
        if result.mark and result.mark.verdict.asks_again:
            return feedback.asked_again(result, result.mark)
        return feedback.probing(question, result, is_first=not was_probe)

    def _teach(self, topic: str) -> Lines:
        if topic not in TOPICS:
            return paragraph("This question has no lesson. Type hint for a nudge.", "aside")
        self._screen.tell(lesson_lines(topic))
        return []


def _hint_lines(turn: Turn) -> Lines:
    hint, number, count = turn.hint()
    if not count:
        return paragraph("This one has no hint. Type show to see the answer.", "aside")
    return paragraph(hint, lead=text(f"Hint {number} of {count}: ", "notice"))


def _words_of_the_working(question: Question) -> Iterator[str]:
    for worked in worked_solution(question):
        yield from (line.why for line in worked.lines)
        yield from worked.notes
