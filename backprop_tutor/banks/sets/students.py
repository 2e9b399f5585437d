"""Who a student is, and the ways in which that may be typed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from unicodedata import combining, normalize

_BEST_IDS = ("chosen", "NUMBER", "LOGIN", "EMAIL", "STUDENT")


@dataclass(frozen=True)
class Student:
    label: str
    """What the report and the gradebook call them. It may be an id or an email."""
    name: str = ""
    identity: Mapping[str, str] = field(default_factory=dict)
    """Every identifying cell, by its heading."""
    ids: Mapping[str, str] = field(default_factory=dict)
    """Those that no two students share, by their kind."""

    @property
    def in_full(self) -> str:
        has_both = self.name and self.name not in self.label
        return f"{self.name} ({self.label})" if has_both else self.label or "(no name)"

    @property
    def id(self) -> str:
        """Of two of a kind, the later: a course site lists its own number before the school's."""
        ids = (id for best in _BEST_IDS for k, id in reversed([*self.ids.items()]) if best in k)
        return next(ids, self.label)

    @property
    def aliases(self) -> set[str]:
        return {alias(text) for text in (self.label, self.name, *self.ids.values()) if text}


def alias(typed: str) -> str:
    """The same whatever the letter case, a number's first noughts, or a name's order and accents.

    Handouts store digests of these, and papers are drawn from them, so it must not change.
    """
    text = normalize("NFKC", typed).casefold().strip()
    if re.search("[0-9@]", text):
        return " ".join(text.lstrip("#'0").split()) or text
    letters = "".join(char for char in normalize("NFKD", text) if not combining(char))
    return " ".join(sorted(letters.replace(",", " ").split())) or text
