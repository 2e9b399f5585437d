"""A blank CSV with a column for each part, which `mark` reads once it is filled in."""

from typing import BinaryIO

from backprop_tutor.classroom.headings import STUDENT, heading
from backprop_tutor.exports.paper import Paper
from backprop_tutor.exports.spreadsheet import write_rows

MOST_SPREADSHEET_COLUMNS = 16_384


def write(paper: Paper, file: BinaryIO) -> list[str]:
    headings = [heading(question, part) for question in paper.questions for part in question.parts]
    write_rows([[STUDENT, *headings]], file)
    if len(headings) < MOST_SPREADSHEET_COLUMNS:
        return []
    return [f"Excel and LibreOffice open only the first {MOST_SPREADSHEET_COLUMNS:,} columns."]
