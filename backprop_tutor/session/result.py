"""How one prompt was answered."""

from dataclasses import dataclass

from backprop_tutor.marking.marks import Cause, Diagnosis, Mark
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.questions.parts import Part


@dataclass(frozen=True)
class Result:
    part: Part
    typed: str = ""
    mark: Mark | None = None
    """None if the student asked to be shown."""
    slip: "Result | None" = None
    """The earlier step that a search found to be wrong."""
    slip_explains_it: bool = False
    """Whether the right method leads from that slip to what was typed."""
    unchecked: tuple[str, ...] = ()
    """The steps before the wrong one that the search did not reach."""
    last_check: "Result | None" = None
    """The answer that ended a search."""
    rounded: tuple[str, ...] = ()
    """The earlier steps that the search found to be rounded too far."""

    @property
    def verdict(self) -> Verdict | None:
        return self.mark.verdict if self.mark else None

    @property
    def is_right(self) -> bool:
        return self.mark is not None and self.mark.verdict.is_right

    @property
    def diagnosis(self) -> Diagnosis:
        return self.mark.diagnosis if self.mark else Diagnosis()

    @property
    def named(self) -> tuple[Cause, ...]:
        """In the earlier step, and then in this one."""
        return (*(self.slip.named if self.slip else ()), *self.diagnosis.named)
