"""A blank CSV with a column for each part, which `mark` reads once it is filled in."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

from backprop_tutor.banks.sets.students import Student
from backprop_tutor.classroom.reading.headings import STUDENT, heading
from backprop_tutor.exports.paper import Paper
from backprop_tutor.exports.spreadsheet import write_rows
from backprop_tutor.questions.question import Question

MOST_SPREADSHEET_COLUMNS = 16_384


def write(paper: Paper, file: BinaryIO) -> list[str]:
    return write_for([], paper.questions, file)


def write_for(
    students: Sequence[Student], questions: Iterable[Question], file: BinaryIO
) -> list[str]:
    headings = [heading(question, part) for question in questions for part in question.parts]
    who = list(dict.fromkeys(name for student in students for name in student.identity))
    rows = ([student.identity.get(name, "") for name in who] for student in students)
    write_rows([[*(who or [STUDENT]), *headings], *rows], file)
    if len(headings) < MOST_SPREADSHEET_COLUMNS:
        return []
    return [f"Excel and LibreOffice open only the first {MOST_SPREADSHEET_COLUMNS:,} columns."]
