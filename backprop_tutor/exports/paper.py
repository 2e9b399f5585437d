from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

from backprop_tutor.banks.bank import Bank
from backprop_tutor.banks.sets.paper_details import PaperDetails
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.notation.placeholders import on_its_own
from backprop_tutor.questions.question import Question

_UNTITLED = "Training neural networks by hand"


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
    details: PaperDetails = field(default_factory=PaperDetails)
    student_name: str = ""
    student_id: str = ""
    """With the name, printed on a paper that is one student's own."""
    notation: Notation = USUAL

    @classmethod
    def of(
        cls,
        bank: Bank,
        questions: Iterable[Question],
        with_answers: bool,
        *,
        version: int = 0,
        name: str = "",
        id: str = "",
    ) -> "Paper":
        write = partial(on_its_own, notation=bank.notation)
        glossary = {write(term): write(says) for term, says in bank.glossary.items()}
        shared = bank.seed, with_answers, glossary, version, bank.paper
        return cls(bank.title or _UNTITLED, questions, *shared, name, id, bank.notation)

    @property
    def time_allowed(self) -> str:
        minutes = self.details.minutes
        return f"Time allowed: {minutes} minute{'s' * (minutes != 1)}" if minutes else ""

    @property
    def full_title(self) -> str:
        return f"{self.title}, version {self.version}" if self.version else self.title
