"""A set, or a handout, with a paper for each student.

It is one YAML document, in which only a paper starts a line with a dash. So a paper can be cut
out and read, while the rest stay unparsed text.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from pydantic import Field

from backprop_tutor.banks.bank import Bank
from backprop_tutor.banks.loading import NEWER, read_bank, sound_bank
from backprop_tutor.banks.plain_data import kept
from backprop_tutor.banks.reading.faults import FaultyFile, Fields, Place
from backprop_tutor.banks.reading.fields import Spec, validated
from backprop_tutor.banks.reading.text_files import read_text
from backprop_tutor.banks.reading.yaml_tree import LARGEST_FILE_MB, parse_yaml
from backprop_tutor.banks.sets.set_file import as_yaml, opening_fields, set_entry
from backprop_tutor.banks.sets.students import Student, alias
from backprop_tutor.errors import TutorError
from backprop_tutor.limits import CLASS_SET_FORMAT
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.questions.question import Question

Read = TypeVar("Read")

_COUNT = re.compile(r"(?m)^students: ([0-9]{1,9})\b")
_LONGEST_PREAMBLE = 4_000
_END = "complete: true\n"


class _StudentSpec(Spec):
    label: str
    name: str = ""
    identity: dict[str, str] = Field(default={})
    ids: dict[str, str] = Field(default={})


@dataclass(frozen=True)
class OwnPaper:
    text: str
    line: int


class ClassSet:
    def __init__(self, file: str, text: str, count: int) -> None:
        self.file = file
        opening, _, rest = text.replace("\r\n", "\n").partition("\npapers:\n")
        self._opening = parse_yaml(opening, file)
        if self._opening.at("format").node != str(CLASS_SET_FORMAT):
            raise TutorError(f"{file}: {NEWER}.")
        body, end, _ = f"\n{rest}".rpartition(f"\n{_END.strip()}")
        starts = [found.start() + 1 for found in re.finditer("\n- ", body)]
        if len(starts) != count or not (count and end):
            raise TutorError(
                f"{file} is cut short or has been laid out afresh: it should hold {count:,} "
                "papers. Use a copy that is as 'export' wrote it."
            )
        self.papers: list[OwnPaper] = []
        line = opening.count("\n") + 2 + body.count("\n", 0, starts[0])
        for start, stop in pairwise([*starts, len(body) + 1]):
            self.papers.append(OwnPaper(body[start : stop - 1] + "\n", line))
            line += self.papers[-1].text.count("\n")
        self.is_handout = self.papers[0].text.startswith("- for:")

    @classmethod
    def at(cls, path: Path) -> "ClassSet | None":
        """None if it is any other kind of file. A pipe is left unread."""
        text = read_text(path, LARGEST_FILE_MB) if path.is_file() else ""
        found = _COUNT.search(text, 0, _LONGEST_PREAMBLE)
        return cls(str(path), text, int(found[1])) if found else None

    @cached_property
    def opening(self) -> Bank:
        """All that the papers share, and no questions."""
        place = self._as_a_bank(None)
        bank = read_bank(place)
        place.raise_faults()
        return bank

    @cached_property
    def students(self) -> list[Student]:
        self._refuse_a_handout()
        return [self._student(paper) for paper in self.papers]

    def _student(self, paper: OwnPaper) -> Student:
        with _lines_from(paper.line):
            place = parse_yaml(paper.text.partition("\n  questions:")[0], self.file).at(
                0, "student"
            )
            spec = validated(_StudentSpec, place)
            place.raise_faults()
        assert spec
        return Student(**dict(spec))

    def paper_of(self, student: str | None) -> OwnPaper:
        if not (student and student.strip()):
            raise TutorError(f"{self.file} holds a paper for each student. Add --student ID.")
        if self.is_handout:
            digest = _digest(alias(student))
            found = [p for p in self.papers if digest in p.text.partition("\n  questions:")[0]]
        else:
            owned = zip(self.papers, self.students, strict=True)
            found = [paper for paper, owner in owned if alias(student) in owner.aliases]
        if len(found) != 1:
            how_many = "several papers" if found else "no paper"
            raise TutorError(
                f"{self.file} has {how_many} for '{student[:60]}'. Give the student number, "
                "username or email that is on the class's roster."
            )
        return found[0]

    def bank(self, paper: OwnPaper) -> Bank:
        self._refuse_a_handout()
        return self.read(paper, sound_bank)

    def read(self, paper: OwnPaper, reader: Callable[[Place], Read]) -> Read:
        """The reader is given the paper as if it were an ordinary set or handout."""
        self.opening  # noqa: B018  Its faults are on lines of its own.
        with _lines_from(paper.line):
            parsed = parse_yaml(paper.text, self.file)
            parsed.raise_faults()
            return reader(self._as_a_bank(parsed.at(0, "questions").node))

    def _as_a_bank(self, questions: object) -> Place:
        shared = self._opening.node
        assert isinstance(shared, Fields)
        fields = Fields({k: v for k, v in shared.items() if k not in ("format", "students")})
        fields.lines = {**shared.lines, "questions": 1}
        fields.update(kept(questions=questions))
        return Place(self.file, fields)

    def _refuse_a_handout(self) -> None:
        if self.is_handout:
            raise TutorError(
                f"{self.file} is a handout, with no keys. Sit it with: exam HANDOUT --student ID "
                "--hand-in FILE. Anything else needs the set that was exported with its answers."
            )


@contextmanager
def _lines_from(first: int) -> Iterator[None]:
    try:
        yield
    except FaultyFile as error:
        raise FaultyFile([replace(f, line=f.line + first - 1) for f in error.faults]) from None


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


def variant_for(student: Student) -> int:
    """It depends on nobody else, nor on the student's place in the roster."""
    return 2 + int(_digest(f"paper/{alias(student.id)}"), 16)


def paper_text(
    student: Student, questions: Sequence[Question], notation: Notation, *, with_answers: bool
) -> str:
    """A handout goes to the whole class, so it names nobody."""
    owner: Mapping[str, object] = {"for": sorted(map(_digest, student.aliases))}
    if with_answers:
        owner = {"student": kept(**asdict(student))}
    entries = b"".join(set_entry(q, notation, with_answers=with_answers) for q in questions)
    text = (as_yaml(owner) + b"questions:\n" + entries).decode()
    return "- " + text.replace("\n", "\n  ").removesuffix("  ")


def class_set_bytes(opening: Bank, papers: Sequence[str], *, with_answers: bool) -> bytes:
    seed = opening.seed if with_answers else None
    fields = opening_fields(opening.title, seed, opening.glossary, opening.paper, opening.notation)
    fields |= {"format": CLASS_SET_FORMAT, "students": len(papers)}
    ordered = {"format": None, "students": None} | fields
    if not with_answers:
        papers = sorted(papers)  # The roster's order would tell whose each is.
    data = as_yaml(ordered) + "".join(["papers:\n", *papers, _END]).encode()
    if len(data) > LARGEST_FILE_MB * 2**20:
        raise TutorError(
            f"The set would be over the limit of {LARGEST_FILE_MB} MB. Export each section of the "
            "class by itself, or ask fewer questions."
        )
    return data
