"""What a sitting has to show. A view draws these, and decides nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from backprop_tutor.banks.builtin.glossary import Term
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.questions.question import Question
from backprop_tutor.session.exams.exam_turn import ExamTurn
from backprop_tutor.session.result import Result
from backprop_tutor.session.student.summary import Summary
from backprop_tutor.session.turn import Turn
from backprop_tutor.solver.lines import Line

if TYPE_CHECKING:
    from backprop_tutor.pages.report import PageReport


@dataclass(frozen=True)
class Prompt:
    """The part that is waiting for an answer, and what may be on show beside it."""

    turn: Turn | ExamTurn
    number: int
    out_of: int | None
    known: frozenset[str]
    reason: str = ""
    own: Mapping[str, str] = field(default_factory=dict)
    """What the student typed for earlier parts, where their right values are withheld."""
    explains_terms: bool = False
    earlier_answer: str = ""
    """What Enter alone keeps, after going back in an exam."""


@dataclass(frozen=True)
class Pause:
    """A line is waited for that answers no part."""

    words: str


@dataclass(frozen=True)
class Said:
    words: str
    tone: str = ""


@dataclass(frozen=True)
class Trouble:
    words: str


@dataclass(frozen=True)
class Helped:
    words: str
    commands: Mapping[str, str]


@dataclass(frozen=True)
class Defined:
    term: Term


@dataclass(frozen=True)
class Hinted:
    hint: str
    number: int
    count: int


@dataclass(frozen=True)
class Explained:
    words: str
    lines: Sequence[Line]
    last_words: str = ""


@dataclass(frozen=True)
class Checked:
    """Lines of the student's own working."""

    report: "PageReport"


@dataclass(frozen=True)
class Taught:
    topic: str
    notation: Notation


@dataclass(frozen=True)
class Demonstrated:
    example: Question


@dataclass(frozen=True)
class Settled:
    """A part is over: answered for good, or shown."""

    question: Question
    result: Result


@dataclass(frozen=True)
class SentBack:
    """The same part is asked again, at no cost."""

    result: Result


@dataclass(frozen=True)
class Probed:
    """An earlier step is asked next, so no value that was missed may be given away."""

    question: Question
    result: Result
    is_first: bool


@dataclass(frozen=True)
class Finished:
    """A practice question is over, and its working may be shown."""

    turn: Turn
    prompt: Prompt


@dataclass(frozen=True)
class Summarised:
    title: str
    summary: Summary


@dataclass(frozen=True)
class Opened:
    title: str
    rules: str


@dataclass(frozen=True)
class PageTurned:
    """An exam has gone on, or back, to another question."""


@dataclass(frozen=True)
class HandedIn:
    score: str
    reviewed: Sequence[tuple[int, ExamTurn]]
    """The questions that have something to look at again, with their numbers."""
    summary: Summary
    turns: Sequence[ExamTurn]
    notation: Notation


@dataclass(frozen=True)
class Left:
    """No more lines are read."""


Reply = Said | Helped | Defined | Hinted | Explained | Settled | SentBack | Probed
"""These go beside the next prompt. The others stand on their own."""

Event = (
    Reply
    | Trouble
    | Checked
    | Taught
    | Demonstrated
    | Finished
    | Summarised
    | Opened
    | PageTurned
    | HandedIn
    | Left
)
