"""The verdicts, and the marks that each earns. Reading them loads no maths."""

from enum import StrEnum

MARKS = {"correct": 1.0, "follow-through": 1.0, "imprecise": 0.5}


class Verdict(StrEnum):
    CORRECT = "correct"
    FOLLOW_THROUGH = "follow-through"
    IMPRECISE = "imprecise"
    ROUNDED_AWAY = "rounded-away"
    """Rounded to a number that needs no work, such as 0."""
    UNREADABLE = "unreadable"
    WRONG = "wrong"
    BLANK = "blank"

    @property
    def marks(self) -> float:
        return MARKS.get(self, 0.0)

    @property
    def is_right(self) -> bool:
        return self.marks == 1

    @property
    def is_too_rounded(self) -> bool:
        return self in (Verdict.IMPRECISE, Verdict.ROUNDED_AWAY)

    @property
    def asks_again(self) -> bool:
        return self.is_too_rounded or self is Verdict.UNREADABLE
