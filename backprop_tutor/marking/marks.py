from dataclasses import dataclass, field

from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.working import Values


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
    remark: str = ""
    """Something false on the way to the answer, which does not change the verdict."""

    @property
    def mistakes(self) -> list[str]:
        return [cause.mistake.id for cause in self.causes]

    @property
    def named(self) -> Cause | None:
        return self.causes[0] if len(self.causes) == 1 else None
