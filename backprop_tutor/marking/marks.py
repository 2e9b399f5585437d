from dataclasses import dataclass, field
from enum import StrEnum

from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.working import Values


class Verdict(StrEnum):
    CORRECT = "correct"
    FOLLOW_THROUGH = "follow-through"
    IMPRECISE = "imprecise"
    UNREADABLE = "unreadable"
    WRONG = "wrong"
    BLANK = "blank"

    @property
    def earns_credit(self) -> bool:
        return self in (Verdict.CORRECT, Verdict.FOLLOW_THROUGH)

    @property
    def asks_again(self) -> bool:
        return self in (Verdict.IMPRECISE, Verdict.UNREADABLE)


@dataclass(frozen=True)
class Cause:
    """A mistake that leads to what was typed."""

    mistake: Mistake
    says: str
    step: str = ""
    """Where the mistake first changes a value."""


@dataclass(frozen=True)
class Mark:
    verdict: Verdict
    causes: tuple[Cause, ...] = ()
    """One for each mistake that fits. With several, the answer does not show which was made."""
    note: str = ""
    """Why it is asked again."""
    read_as: str = ""
    values: Values = field(default_factory=dict)

    @property
    def mistakes(self) -> list[str]:
        return [cause.mistake.id for cause in self.causes]

    @property
    def named(self) -> Cause | None:
        return self.causes[0] if len(self.causes) == 1 else None
