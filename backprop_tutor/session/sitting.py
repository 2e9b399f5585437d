"""A sitting takes a line of text and returns events. Practice and exams are its two kinds."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from enum import Enum, auto

from backprop_tutor.banks.builtin.glossary import Glossary
from backprop_tutor.session.commands import aside, command_in
from backprop_tutor.session.events import Event, Left, Pause, Prompt, Reply


class Stop(Enum):
    DONE = auto()
    """The student has quit, or nothing is left to ask or to read."""
    TIME_UP = auto()
    INTERRUPTED = auto()


class Sitting(ABC):
    """Events come one at a time, so that a verdict need not wait for the next question."""

    commands: Mapping[str, str]
    glossary: Glossary | None = None
    is_over = False

    @abstractmethod
    def begin(self) -> Iterator[Event]: ...

    @property
    @abstractmethod
    def prompt(self) -> Prompt | Pause: ...

    def send(self, typed: str) -> Iterator[Event]:
        match aside(typed, self.commands, None):
            case None:
                yield from self._reply(typed)
            case Left():
                yield from self.stop(Stop.DONE)
            case event:
                yield event

    def at_a_pause(self, typed: str) -> Reply | Left | None:
        """The reply to a line that is typed while the student reads, or None to go on."""
        return aside(typed, self.commands, self.glossary)

    def meaning_of(self, typed: str) -> str:
        """The command that a line would be taken as, if any."""
        return command_in(typed)

    def stop(self, why: Stop) -> Iterator[Event]:
        if not self.is_over:
            self.is_over = True
            yield Left()
            yield from self._last_words(why)

    def seconds_left(self) -> float | None:
        return None

    @abstractmethod
    def _reply(self, typed: str) -> Iterator[Event]: ...

    @abstractmethod
    def _last_words(self, why: Stop) -> Iterator[Event]: ...
