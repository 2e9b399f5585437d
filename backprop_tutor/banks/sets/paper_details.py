from dataclasses import dataclass
from typing import Literal

Size = Literal["a4", "letter"]

LONGEST_COURSE_NAME, LONGEST_INSTRUCTIONS = 200, 20_000
LONGEST_EXAM_MINUTES = 24 * 60


@dataclass(frozen=True)
class PaperDetails:
    """What a paper says above its questions, and how it is printed."""

    course: str = ""
    instructions: str = ""
    minutes: int = 0
    size: Size = "a4"
    compact: bool = False
    """If so, it leaves no room for working."""
    id_line: bool = True
