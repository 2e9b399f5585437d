from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from backprop_tutor.questions.question import Question


@dataclass(frozen=True)
class Paper:
    """One version of a set, as every format is given it."""

    title: str
    questions: Iterable[Question]
    """Drawn as they are needed, and only once."""
    seed: int = 0
    with_answers: bool = True
    glossary: Mapping[str, str] = field(default_factory=dict)
    version: int = 0
    """Counts from 1 if there are several."""

    @property
    def full_title(self) -> str:
        return f"{self.title}, version {self.version}" if self.version else self.title
