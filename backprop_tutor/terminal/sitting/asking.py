"""Putting one prompt to the student, with as much beside it as there is room for."""

from dataclasses import replace
from functools import partial

from rich.text import Text

from backprop_tutor.banks.builtin.glossary import Term
from backprop_tutor.errors import TutorError
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.questions.parts import Part, lettered_lines
from backprop_tutor.session.events import Prompt
from backprop_tutor.session.helping.intents import is_words
from backprop_tutor.session.sitting import Sitting
from backprop_tutor.terminal.layout import Lines, paragraph, width
from backprop_tutor.terminal.sitting.board import Board, prompt_lines, title_lines
from backprop_tutor.terminal.sitting.replies import term_lines
from backprop_tutor.terminal.sitting.screen import Screen

_MOST_LINES_OF_TERMS = 4
_RARE = ("working", "undo", "learn")
_OTHERS = {"check": "check these lines of working", "thanks": "you are welcome", "reply": "ask me"}


class Asker:
    def __init__(self, screen: Screen, sitting: Sitting) -> None:
        self._screen, self._sitting, self._commands = screen, sitting, sitting.commands
        self._met: set[Term] = set()
        self._waiting: list[Term] = []
        self._logged: tuple[object, object] = (None, None)

    def notice_terms(self, prompt: Prompt, message: Lines, *texts: str) -> None:
        """New terms are explained beside the prompt, as soon as there is room."""
        if prompt.explains_terms and (glossary := self._sitting.glossary):
            words = " . ".join([" ".join(line.plain for line in message), *texts])
            terms = glossary.in_notation(prompt.turn.question.notation).terms_in(words)
            new = [term for term in terms if term not in self._met]
            self._met.update(new)
            self._waiting += new

    def pass_over(self, term: Term) -> None:
        self._met.add(term)
        self._waiting = [other for other in self._waiting if other != term]

    def waiting_terms(self, room: int = 1000) -> Lines:
        lines: Lines = []
        while self._waiting and len(more := lines + term_lines(self._waiting[0])) <= room:
            lines = more
            del self._waiting[0]
        return lines

    def ask(self, asked: Prompt, message: Lines) -> str:
        """`message` is the reply to whatever was typed last."""
        turn = asked.turn
        question, part, _, attempt, lead = turn.asked
        options = (line for _, line in lettered_lines(part))
        self.notice_terms(
            asked, message, question.text, question.rules, question.prompt(part), *options
        )
        if earlier := asked.earlier_answer:
            message = message + paragraph(
                f"Enter alone keeps your answer: {earlier[:200]}", "aside", as_typed=True
            )
        title = title_lines(question, asked.number, asked.out_of, asked.reason)
        board = Board(question, asked.known, part, asked.own)
        prompt = prompt_lines(question, part, lead)
        if self._screen.is_live:
            self._screen.draw(self._fitted(title, board, message, prompt))
        else:
            self._log(title, board, asked, message, prompt)
        with self._screen.meanwhile(turn.work_ahead):
            status = partial(self._status, attempt, part)
            return self._screen.read(status, self._sitting.seconds_left())

    def _fitted(self, title: Lines, board: Board, message: Lines, prompt: Lines) -> Lines:
        """When room is short, empty lines go first, then new terms, and then the diagram."""
        room = self._screen.room - len(title) - len(message) - len(prompt)
        wanted = min(_MOST_LINES_OF_TERMS, sum(len(term_lines(term)) for term in self._waiting))
        gaps = 2 if message or wanted else 1
        forms: list[Lines] = []
        for form in board.forms():
            if len(form) <= room - (0 if forms else wanted + gaps):
                break
            forms.append(form)
        else:
            form = min(forms, key=len)
        notes = message + self.waiting_terms(min(wanted, room - len(form) - gaps))
        spare = room - len(form) - (len(notes) - len(message))
        above = [Text()] if notes and spare > 0 else []
        below = [Text()] if spare > len(above) else []
        return [*title, *form, *above, *notes, *below, *prompt]

    def _log(
        self, title: Lines, board: Board, asked: Prompt, message: Lines, prompt: Lines
    ) -> None:
        turn, (logged_turn, logged_part) = asked.turn, self._logged
        lines = [*title, *replace(board, part=None).roomy()] if turn is not logged_turn else []
        lines += message + self.waiting_terms()
        if turn is not logged_turn or turn.asked.part is not logged_part:
            lines += [Text(), *prompt]
        self._logged = (turn, turn.asked.part)
        self._screen.keep(lines)

    def _status(self, attempt: Attempt, part: Part, typed: str) -> str:
        seconds_left = self._sitting.seconds_left()
        minutes, seconds = divmod(int(seconds_left or 0), 60)
        clock = "" if seconds_left is None else f"{minutes}:{seconds:02} left · "
        if command := self._sitting.meaning_of(typed):
            does = self._commands.get(command) or _OTHERS.get(command, "not here")
            return f"  {clock}{command}: {does}"
        word = typed.strip().lower()
        if not word or (len(word) > 1 and any(name.startswith(word) for name in self._commands)):
            names = [
                name.replace("what", "what WORD") for name in self._commands if name not in _RARE
            ]
            roomy = f"  {clock}Type your answer, or: {' · '.join(names)}"
            return roomy if len(roomy) <= width() else f"  {clock}Type your answer, or help"
        try:
            return f"  {clock}read as {attempt.preview(part, typed)}"
        except TutorError as reason:
            words = "words, not an answer" if is_words(typed) else f"not readable yet: {reason}"
            return f"  {clock}{words}"
