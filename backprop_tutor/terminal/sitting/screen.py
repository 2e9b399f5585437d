"""Output and input in turn. On a terminal a question is redrawn in place; piped, it is a log."""

import io
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from rich.control import Control
from rich.segment import ControlType

from backprop_tutor.terminal.console import console, is_in_a_notebook, report, text
from backprop_tutor.terminal.layout import Lines, folded, paragraph, print_lines

if TYPE_CHECKING:
    from backprop_tutor.terminal.sitting.line_editor import LineEditor

_PROMPT_HEIGHT = 2
_LONGEST_ECHO = 200


class Screen:
    def __init__(self) -> None:
        has_keyboard = sys.stdin is not None and sys.stdin.isatty() and not is_in_a_notebook()
        self.is_attended = has_keyboard or is_in_a_notebook()
        """Whether a person is typing."""
        self.is_live = has_keyboard and sys.stdout.isatty() and not console().is_dumb_terminal
        self.while_paused: Callable[[str], Lines] = lambda typed: []
        """Answers what is typed at a pause, or gives no lines to go on."""
        self.typed_ahead = ""
        """A line from a pause, which the next prompt takes."""
        self.chores: deque[Callable[[], object]] = deque()
        """Done one at a time on a terminal, while a prompt waits for keys."""
        self._drawn = 0
        self._size_when_drawn = console().size
        self._unread = 0
        self._has_listed_commands = False
        if isinstance(sys.stdin, io.TextIOWrapper):
            with suppress(io.UnsupportedOperation):  # The caller has read from it already.
                sys.stdin.reconfigure(errors="replace")

    @property
    def room(self) -> int:
        """How many lines can be seen above the prompt."""
        return max(4, console().height - _PROMPT_HEIGHT)

    @cached_property
    def _prompt(self) -> "LineEditor":
        from backprop_tutor.terminal.sitting.line_editor import LineEditor

        return LineEditor(self.chores)

    def draw(self, lines: Lines) -> None:
        """Lines that the next `draw` or `keep` replaces."""
        if self._unread and self._unread + len(lines) > self.room:
            self._pause("Press Enter to go on.")
        with console():
            self._erase()
            print_lines(lines)
        self._drawn, self._size_when_drawn = len(lines), console().size

    def keep(self, lines: Lines) -> None:
        """Lines that stay, and that have been seen before."""
        with console():
            self._erase()
            print_lines(lines)

    def settle(self) -> None:
        """Leaves what was last drawn where it is."""
        if self._drawn or not self.is_live:
            console().line()
        self._drawn = 0

    def tell(self, lines: Lines) -> None:
        """Lines that stay, and that are not scrolled away before they can be read."""
        overflows = self._unread + len(lines) > self.room
        if (
            overflows
            and self._unread
            and (len(lines) <= self.room or self._unread > self.room // 2)
        ):
            self._pause("Press Enter for more.")
        while self.is_live and len(lines) > (free := max(1, self.room - self._unread)):
            self.keep(lines[:free])
            lines = lines[free:]
            self._pause("Press Enter for more.")
        self.keep(lines)
        self._unread += len(lines) if self.is_live else 0

    def notice(self, words: str) -> Lines:
        """Lines to show on a terminal. Piped, the words go to standard error instead."""
        if self.is_live:
            return paragraph(words, "notice")
        report(words, "notice")
        return []

    def _pause(self, message: str) -> None:
        self._unread = 0
        if self.typed_ahead:
            return
        while reply := self.while_paused(self._prompt.read(f"{message} ", lambda typed: "")):
            self.keep(reply)

    @contextmanager
    def meanwhile(self, chore: Callable[[], object]) -> Iterator[None]:
        """It goes first, and is dropped if the answer comes before it is done."""
        self.chores.appendleft(chore)
        try:
            yield
        finally:
            with suppress(ValueError):
                self.chores.remove(chore)

    def read(self, status: Callable[[str], str], seconds: float | None = None) -> str:
        """Raises EOFError when the input ends."""
        self._unread = 0
        if typed := self.typed_ahead:
            self.typed_ahead = ""
            return typed
        if self.is_live:
            return self._prompt.read("> ", status, seconds)
        if self.is_attended:
            return self._input(status)
        if not (line := sys.stdin.readline() if sys.stdin else ""):
            raise EOFError
        typed = line.strip("\r\n\ufeff")
        print_lines(folded([text(f"> {typed[:_LONGEST_ECHO]}".expandtabs(1))]))
        return typed

    def _input(self, status: Callable[[str], str]) -> str:
        if not self._has_listed_commands:
            print_lines(paragraph(status("").strip(), "aside"))
            self._has_listed_commands = True
        try:
            return input("> ")
        except NotImplementedError:  # A notebook is being run with nobody there.
            raise EOFError from None

    def _erase(self) -> None:
        # After a resize the lines may have wrapped afresh, and their count is no longer known.
        if self.is_live and self._drawn and console().size == self._size_when_drawn:
            line_up = [(ControlType.CURSOR_UP, 1), (ControlType.ERASE_IN_LINE, 2)]
            console().control(Control(*line_up * min(self._drawn, console().height - 1)))
        self._drawn = 0
