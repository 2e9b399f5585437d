"""What an answer is found to be, what a part is worth, and so what the answer earns."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from fractions import Fraction
from itertools import accumulate, pairwise

from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.questions.parts import NumberPart, Part
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.working import Values


@dataclass(frozen=True)
class Cause:
    """A mistake that leads to what was typed."""

    mistake: Mistake
    says: str
    step: str = ""
    """The first line that it makes wrong."""


Explanation = tuple[Cause, ...]
"""One mistake, or two that are made together."""


class Sureness(IntEnum):
    PROBABLE = 1
    SURE = 2


@dataclass(frozen=True)
class Diagnosis:
    explanations: tuple[Explanation, ...] = ()
    """The likeliest first. With several, the answers do not show which is true."""
    sureness: Sureness = Sureness.SURE
    observation: str = ""
    """Something that is true of the number, whatever its cause."""
    long_shots: tuple[Explanation, ...] = ()
    """These fit too, but are several times less likely."""
    is_exact: bool = True
    """If not, the first explanation needs some rounding on the way as well."""

    @classmethod
    def any_of(cls, *causes: Cause) -> "Diagnosis":
        firsts = {cause.mistake.id: cause for cause in reversed(causes)}
        order = dict.fromkeys(cause.mistake.id for cause in causes)
        return cls(tuple((firsts[mistake],) for mistake in order))

    @property
    def listed(self) -> tuple[Explanation, ...]:
        return (*self.explanations, *self.long_shots)

    @property
    def causes(self) -> tuple[Cause, ...]:
        every = Diagnosis.any_of(*(cause for causes in self.listed for cause in causes))
        return tuple(cause for (cause,) in every.explanations)

    @property
    def named(self) -> tuple[Cause, ...]:
        """The mistakes that every explanation has."""
        sets = [{cause.mistake.id for cause in causes} for causes in self.explanations]
        return tuple(c for c in self.causes if all(c.mistake.id in ids for ids in sets))


@dataclass(frozen=True)
class Mark:
    verdict: Verdict
    diagnosis: Diagnosis = Diagnosis()
    note: str = ""
    """Why it is asked again."""
    read_as: str = ""
    values: Values = field(default_factory=dict)
    remark: str = ""
    """Something to say that does not change the verdict: a false line on the way, or a tie."""
    entries: tuple[Verdict, ...] = ()
    """For a vector or matrix that is not wholly right, the verdict on each entry."""

    @property
    def share(self) -> Fraction:
        """Of its part's marks."""
        verdicts = self.entries or (self.verdict,)
        return Fraction(sum(verdict.marks for verdict in verdicts)) / len(verdicts)

    @property
    def holds_a_slip(self) -> bool:
        """A wrong answer has a note if it only follows from an earlier one."""
        return self.verdict is Verdict.WRONG and not self.note

    @property
    def mistakes(self) -> list[str]:
        return [cause.mistake.id for cause in self.diagnosis.causes]


def earned(part: Part, mark: Mark | None) -> Fraction:
    return part.marks * mark.share if mark else Fraction()


def worth(*questions: Question) -> Fraction:
    return sum((part.marks for question in questions for part in question.parts), Fraction())


def entries_in(part: Part) -> int:
    """How many answers share the part's marks."""
    return len(part.quantity.cells) if isinstance(part, NumberPart) else 1


def with_a_mark_for_each_entry(question: Question) -> Question:
    parts = (replace(part, marks=Fraction(entries_in(part))) for part in question.parts)
    return replace(question, parts=tuple(parts))


def with_marks(question: Question, total: Fraction, fixed: Collection[str] = ()) -> Question:
    """What the `fixed` parts leave of the total goes to the rest, in proportion to their marks."""
    others = sum(part.marks for part in question.parts if part.name not in fixed)
    left = total - (worth(question) - others)
    parts = (
        part if part.name in fixed else replace(part, marks=part.marks * left / others)
        for part in question.parts
    )
    return replace(question, parts=tuple(parts))


def rounded_together(marks: Iterable[Fraction], places: int) -> Sequence[Fraction]:
    """So that they keep their total: three thirds are 0.33, 0.34 and 0.33."""
    totals = (round(total, places) for total in accumulate(marks, initial=Fraction()))
    return [after - before for before, after in pairwise(totals)]


def marks_text(marks: Fraction | float, places: int = 2) -> str:
    return f"{round(float(marks), places):.12g}"


def marks_in_words(marks: Fraction) -> str:
    return f"{marks_text(marks)} mark{'s' * (marks != 1)}"
