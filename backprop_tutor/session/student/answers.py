"""One line of the history. Everything that the tutor knows of a student is derived from these."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from backprop_tutor.marking.verdicts import MARKS

SHOWN, SKIPPED = "shown", "skipped"
PRACTICE, EXAM, PROBE, UNDONE = "practice", "exam", "probe", "undone"

_SHARE_AFTER_A_HINT = 0.5


@dataclass(frozen=True)
class Answer:
    time: float
    question: str
    """The same for the answers to one question, and for no others."""
    topic: str
    level: int
    kind: str
    part: str
    skill: str
    verdict: str
    """The marker's, or SHOWN or SKIPPED."""
    typed: str = ""
    mode: str = PRACTICE
    """A PROBE is an earlier step, asked in search of a slip. What is UNDONE counts for nothing."""
    hints: int = 0
    guess: float = 0.0
    """The chance of being right by picking at random."""
    mistakes: Mapping[str, str] = field(default_factory=dict)
    """The id of the mistake that was named, and what the student did."""
    is_last: bool = False
    tested: tuple[str, ...] = ()
    """With a question's last answer: the mistakes that would have shown in it."""

    @property
    def marks(self) -> float:
        return MARKS.get(self.verdict, 0.0)

    @property
    def credit(self) -> float:
        """How far it shows that the student can do this alone."""
        return self.marks * (_SHARE_AFTER_A_HINT if self.hints else 1)

    @property
    def is_blank(self) -> bool:
        return self.verdict == "blank"

    @property
    def is_attempt(self) -> bool:
        is_tried = self.verdict not in (SHOWN, SKIPPED) and not self.is_blank
        return is_tried and self.mode not in (PROBE, UNDONE)

    @property
    def is_evidence(self) -> bool:
        """Asking for the answer shows a gap. Skipping may only show boredom."""
        return self.mode not in (PROBE, UNDONE) and self.verdict != SKIPPED
