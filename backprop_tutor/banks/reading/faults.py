"""Collecting every fault in a file, each with its line."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from backprop_tutor.errors import TutorError

Key = str | int

MOST_FAULTS = 200
_MOST_SHOWN_AT_ONCE = 20


class Fields(dict[str, object]):
    """A YAML mapping that knows the line of each key."""

    __slots__ = ("lines",)
    lines: dict[str, int]


class Items(list[object]):
    """A YAML list that knows the line of each item."""

    __slots__ = ("lines",)
    lines: list[int]


def folded(key: str) -> str:
    """Field names are matched whatever their case, and whether joined by _, - or a space."""
    return key.strip().lower().replace("-", "_").replace(" ", "_")


@dataclass(frozen=True, order=True)
class Fault:
    file: str
    line: int
    message: str
    is_warning: bool = False

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {'warning: ' if self.is_warning else ''}{self.message}"


class FaultyFile(TutorError):
    def __init__(self, faults: list[Fault]) -> None:
        self.faults = sorted(set(faults))
        lines = [str(fault) for fault in self.faults[:_MOST_SHOWN_AT_ONCE]]
        if (more := len(self.faults) - len(lines)) > 0:
            lines.append(f"… and {more} more. 'backprop-tutor bank check' lists them all.")
        super().__init__("\n".join(lines))


@dataclass(frozen=True)
class Place:
    """A position in a file, and the list that its faults go to."""

    file: str
    node: object
    line: int = 1
    name: str = ""
    faults: list[Fault] = field(default_factory=list)

    def at(self, *keys: Key) -> "Place":
        """The place further in, or as near to it as the file goes."""
        node, line, name = self.node, self.line, self.name
        for key in keys:
            if isinstance(node, Items) and isinstance(key, int) and key < len(node):
                line, node = node.lines[key], node[key]
            elif isinstance(node, Fields) and isinstance(key, str):
                matching = (written for written in node if folded(written) == key)
                if (written := key if key in node else next(matching, None)) is not None:
                    line, node, name = node.lines[written], node[written], written
        return Place(self.file, node, line, name, self.faults)

    def report(self, message: str, *, is_warning: bool = False) -> None:
        message = message if message.endswith((".", "?")) else f"{message}."
        named = f"{self.name[:60]}: {message}" if self.name not in ("", "questions") else message
        self.add(Fault(self.file, self.line, named, is_warning))

    def add(self, *faults: Fault) -> None:
        self.faults.extend(faults)
        if len(self.faults) > MOST_FAULTS and any(not fault.is_warning for fault in faults):
            enough = f"the check stops here, at {MOST_FAULTS} faults. Mend these first."
            kept = self.faults[:MOST_FAULTS]
            raise FaultyFile([*kept, Fault(self.file, max(fault.line for fault in kept), enough)])

    @contextmanager
    def catching(self) -> Iterator["Place"]:
        """Reports an error inside the block here, and goes on after it."""
        try:
            yield self
        except FaultyFile as error:
            self.add(*error.faults)
        except TutorError as error:
            self.report(str(error))

    def apart(self) -> "Place":
        """The same place, with a list of faults of its own."""
        return Place(self.file, self.node, self.line, self.name)

    def raise_faults(self) -> None:
        if errors := [fault for fault in self.faults if not fault.is_warning]:
            raise FaultyFile(errors)
