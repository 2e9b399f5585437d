"""An export in which each student has a paper of their own, written whole or not at all."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from backprop_tutor.banks.bank import Bank
from backprop_tutor.banks.sets.class_set import (
    ClassSet,
    OwnPaper,
    class_set_bytes,
    paper_text,
    variant_for,
)
from backprop_tutor.banks.sets.students import Student
from backprop_tutor.classroom.reading.headings import heading
from backprop_tutor.errors import TutorError
from backprop_tutor.exports import answer_sheet
from backprop_tutor.exports.file_names import file_stems
from backprop_tutor.exports.formats import Format
from backprop_tutor.exports.job import Sameness, markup_notes
from backprop_tutor.exports.paper import Paper
from backprop_tutor.exports.pdf import worksheet
from backprop_tutor.files import make_folder, refuse_to_overwrite, written_together
from backprop_tutor.limits import MOST_EXPORTED
from backprop_tutor.questions.question import Question


@dataclass(frozen=True)
class Owned:
    student: Student
    questions: Callable[[], Sequence[Question]]
    frozen: str = ""
    """Its text, if it is in a set already."""


def frozen_papers(class_set: ClassSet) -> list[Owned]:
    def questions(paper: OwnPaper) -> list[Question]:
        return list(class_set.bank(paper).questions())

    owned = zip(class_set.students, class_set.papers, strict=True)
    return [Owned(student, partial(questions, paper), paper.text) for student, paper in owned]


def fresh_papers(bank: Bank, students: Sequence[Student]) -> list[Owned]:
    def questions(student: Student) -> list[Question]:
        return list(bank.questions(variant_for(student)))

    if len(bank) * len(students) > MOST_EXPORTED:
        raise TutorError(
            f"{len(bank):,} questions × {len(students):,} students is over the limit of "
            f"{MOST_EXPORTED:,}. Lower --count, or split the roster."
        )
    return [Owned(student, partial(questions, student)) for student in students]


def layout_of(questions: Sequence[Question]) -> list[object]:
    """What every paper of a class has to share."""
    return [(heading(q, part), float(part.marks)) for q in questions for part in q.parts]


@dataclass
class ClassJob:
    opening: Bank
    """It has the title and whatever else the papers share."""
    papers: Sequence[Owned]
    format: Format
    with_answers: bool
    _sameness: Sameness = field(default_factory=Sameness)

    def notes(self) -> list[str]:
        return [*markup_notes(self.opening, self.format), *self._sameness.notes("paper")]

    def paths(self, output: Path) -> list[list[Path]]:
        """For a PDF, each student's files. Otherwise the one file."""
        if not self.format.has_key_file:
            return [[output]]
        names = (" ".join(dict.fromkeys(_name_and_id(paper.student))) for paper in self.papers)
        return [
            self.format.paths(output.with_stem(f"{output.stem}-{stem}"), 1, self.with_answers)[0]
            for stem in file_stems(names)
        ]

    def save(
        self, output: Path, set_path: Path | None, overwrite: bool, advance: Callable[[], None]
    ) -> None:
        """`set_path` is where the papers are frozen, with their keys. It may be the output."""
        groups = [] if output == set_path else self.paths(output)
        paths = [path for group in groups for path in group]
        if len(set(paths)) < len(paths):
            raise TutorError(
                "One student's paper would take the name of another's key. Rename one."
            )
        for path in () if overwrite else paths:
            refuse_to_overwrite(path)
        if self.format.has_key_file:
            make_folder(output.parent)
        with written_together([*paths, *filter(None, [set_path])]) as drafts:
            frozen, handed_out, notation = [], [], self.opening.notation
            for at, (owned, questions) in enumerate(self._each(is_all_needed=bool(groups))):
                student = owned.student
                if set_path:
                    text = owned.frozen or paper_text(
                        student, questions, notation, with_answers=True
                    )
                    frozen.append(text)
                if self.format.has_key_file:
                    self._write_pdf(student, questions, [drafts[path] for path in groups[at]])
                elif not self.format.has_numbers:
                    with drafts[output].open("wb") as file:
                        answer_sheet.write_for([p.student for p in self.papers], questions, file)
                    break
                elif groups:
                    handed_out.append(paper_text(student, questions, notation, with_answers=False))
                advance()
            if handed_out:
                drafts[output].write_bytes(
                    class_set_bytes(self.opening, handed_out, with_answers=False)
                )
            if set_path:
                drafts[set_path].write_bytes(
                    class_set_bytes(self.opening, frozen, with_answers=True)
                )

    def _each(self, *, is_all_needed: bool) -> Iterator[tuple[Owned, Sequence[Question]]]:
        for owned in self.papers:
            questions = owned.questions() if is_all_needed or not owned.frozen else ()
            for question in () if owned.frozen else questions:
                self._sameness.add(question)
            yield owned, questions

    def _write_pdf(
        self, student: Student, questions: Sequence[Question], paths: Sequence[Path]
    ) -> None:
        self.format.check_size(len(questions))
        name, id = _name_and_id(student)
        paper = Paper.of(self.opening, questions, self.with_answers, name=name, id=id)
        with ExitStack() as opened:
            worksheet.write(paper, *(opened.enter_context(path.open("wb")) for path in paths))


def _name_and_id(student: Student) -> tuple[str, str]:
    """Where a roster has one column, a digit or an @ shows that it holds ids."""
    if student.name or student.label != student.id:
        name = student.name or ("" if student.label in student.ids.values() else student.label)
        return name, "" if student.id == name else student.id
    is_an_id = any(char.isdigit() or char == "@" for char in student.id)
    return ("", student.id) if is_an_id else (student.id, "")
