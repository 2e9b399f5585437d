"""What an instructor is told about the files, kept short however large the class."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

_MOST_OF_A_KIND = 5
_MOST_LISTED = 12


class Notices:
    def __init__(self) -> None:
        self._by_kind: defaultdict[str, list[str]] = defaultdict(list)
        self.not_marked: list[str] = []
        """Each file or row that is left out, and why. Every one is shown."""

    def add(self, place: str, message: str, kind: str = "") -> None:
        """Messages that differ in their details are given one `kind`."""
        self._by_kind[kind or message].append(f"{place}: {message}")

    def __iter__(self) -> Iterator[str]:
        for notices in self._by_kind.values():
            yield from notices[:_MOST_OF_A_KIND]
            if len(notices) > _MOST_OF_A_KIND:
                yield f"… and {len(notices) - _MOST_OF_A_KIND:,} more like that."


def listing(names: Sequence[str], most: int = _MOST_LISTED) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(name[:60] for name in names[:most]) + more
