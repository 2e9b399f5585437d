"""What one student handed in, whatever it was read from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from backprop_tutor.banks.sets.students import Student
from backprop_tutor.classroom.reading.timestamps import Timestamp


@dataclass(frozen=True)
class Submission:
    student: Student
    place: str
    """Such as answers.csv:7."""
    answers: Mapping[str, Sequence[str]]
    """By heading. There are several only where the heading is repeated and its cells differ."""
    version: int = 0
    """It is 0 until it is known."""
    doubt: str = ""
    """Why the answers may not belong to the questions that they stand under."""
    decimal_comma: bool = False
    time: Timestamp | None = None
    other_cells: Mapping[str, str] = field(default_factory=dict)
    replaced: tuple[str, ...] = ()
    """The places of the same student's earlier submissions."""
    is_checked: bool = False
    """Whether the file itself showed which paper was sat."""
    is_set_aside: bool = False
    """If so, it answers some other paper, and has no score."""

    @property
    def is_empty(self) -> bool:
        return not any(self.answers.values())
