"""Putting one prompt to the student, and the words that work at every prompt."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from rich.text import Text

from backprop_tutor.banks.glossary import Glossary, Term
from backprop_tutor.errors import TutorError
from backprop_tutor.session.turn import Turn
from backprop_tutor.terminal.board import Board, prompt_lines
from backprop_tutor.terminal.console import text
from backprop_tutor.terminal.layout import Lines, flow, paragraph, width
from backprop_tutor.terminal.screen import Screen

COMMANDS = {
    "hint": "a nudge; ask again for more",
    "show": "reveal this answer",
    "skip": "go to the next question",
    "learn": "read this topic's lesson",
    "what": "explain a word, as in: what gradient",
    "help": "this list",
    "quit": "stop, with a summary",
}
_MOST_LINES_OF_TERMS = 4
_OTHER_NAMES = {"exit": "quit", "?": "help"}
_ASKING_FOR_A_NUDGE = re.compile(r"(?i)(?:idk|dunno|(?:i )?do(?:n['’]?t| not) know)[.!?]*")
_HOW_TO_ANSWER = (
    "Answer with a number, a fraction or a sum, such as -2, 1/3 or 0.5*(3 - 1). "
    "Keep three significant figures in every line."
)


class Leaving(Exception):
    """The student typed quit."""


def command_in(typed: str) -> tuple[str, str]:
    """The command and what follows it, or two empty strings for an answer."""
    if _ASKING_FOR_A_NUDGE.fullmatch(typed.strip()):
        return "hint", ""
    word, _, rest = re.sub("^[:/]", "", typed.strip()).partition(" ")
    word = word.lower() if word == "?" else word.lower().rstrip("?!.").removesuffix("'s")
    word = _OTHER_NAMES.get(word, word)
    is_command = word == "what" or (word in (*COMMANDS, "back") and not rest)
    return (word, rest.strip()) if is_command else ("", "")


def term_lines(term: Term) -> Lines:
    words = [text(f"{term.name}:", "bold"), *(text(w, "aside") for w in term.meaning.split())]
    return flow(words, lead=text("• ", "aside"))


class Asker:
    def __init__(
        self, screen: Screen, glossary: Glossary | None, commands: Mapping[str, str] = COMMANDS
    ) -> None:
        self._screen = screen
        self._glossary = glossary
        self._commands = commands
        self._met: set[Term] = set()
        self._waiting: list[Term] = []
        self._logged: tuple[object, object] = (None, None)
        screen.while_paused = self.aside

    def notice_terms(self, texts: Iterable[str]) -> None:
        """New terms are explained beside the prompt, as soon as there is room."""
        if self._glossary:
            new = [t for t in self._glossary.terms_in(" . ".join(texts)) if t not in self._met]
            self._met.update(new)
            self._waiting += new

    def waiting_terms(self, room: int = 1000) -> Lines:
        lines: Lines = []
        while self._waiting and len(more := lines + term_lines(self._waiting[0])) <= room:
            lines = more
            del self._waiting[0]
        return lines

    def aside(self, typed: str) -> Lines:
        """The reply to a command that leaves the question as it was."""
        command, rest = command_in(typed)
        if command == "quit":
            raise Leaving
        if command == "help":
            names = [text(f"{name}: {does}") for name, does in self._commands.items()]
            return paragraph(_HOW_TO_ANSWER) + flow(names, "   ")
        if command != "what" or not self._glossary:
            return []
        if not rest:
            return paragraph("Name the word too, as in: what gradient")
        try:
            term = self._glossary.look_up(rest)
        except TutorError as error:
            return paragraph(str(error))
        self._met.add(term)
        self._waiting = [other for other in self._waiting if other != term]
        return term_lines(term)

    def ask(
        self,
        title: Lines,
        board: Board,
        turn: Turn,
        message: Lines,
        clock: Callable[[], float | None] = lambda: None,
    ) -> str:
        """`message` is the reply to whatever was typed last."""
        parts = turn.question.parts
        count = f"{len(turn.results) + 1}/{len(parts)} " if len(parts) > 1 else ""
        prompt = prompt_lines(turn.question, turn.part, "Check: " if turn.probe else count)
        if self._screen.is_live:
            self._screen.draw(self._fitted(title, board, message, prompt))
            turn.work_ahead()
        else:
            self._log(title, board, turn, message, prompt)
        return self._screen.read(lambda typed: self._status(turn, typed, clock()), clock())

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

    def _log(self, title: Lines, board: Board, turn: Turn, message: Lines, prompt: Lines) -> None:
        logged_turn, logged_part = self._logged
        lines = [*title, *replace(board, part=None).roomy()] if turn is not logged_turn else []
        lines += message + self.waiting_terms()
        if turn is not logged_turn or turn.part is not logged_part:
            lines += [Text(), *prompt]
        self._logged = (turn, turn.part)
        self._screen.keep(lines)

    def _status(self, turn: Turn, typed: str, seconds_left: float | None) -> str:
        clock = (
            ""
            if seconds_left is None
            else "{}:{:02} left · ".format(*divmod(int(seconds_left), 60))
        )
        if command := command_in(typed)[0]:
            return f"  {clock}{command}: {self._commands.get(command, 'not here')}"
        word = typed.strip().lower()
        if not word or (len(word) > 1 and any(name.startswith(word) for name in self._commands)):
            names = [name.replace("what", "what WORD") for name in self._commands]
            roomy = f"  {clock}Type your answer, or: {' · '.join(names)}"
            return roomy if len(roomy) <= width() else f"  {clock}Type your answer, or help"
        try:
            return f"  {clock}read as {turn.attempt.preview(turn.part, typed)}"
        except TutorError as reason:
            return f"  {clock}not readable yet: {reason}"
