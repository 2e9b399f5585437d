"""The rows of a CSV file, as a spreadsheet or an online form saves it."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from backprop_tutor.banks.text_files import read_text
from backprop_tutor.errors import TutorError

LARGEST_FILE_MB = 32
MOST_ROWS_ABOVE_THE_HEADINGS = 50

_SEPARATORS = ",;\t|"
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_SAVE_AS = "CSV in UTF-8 (in Excel, 'CSV UTF-8')"


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    has_stray_quote: bool = False

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    headings: Row
    rows: list[Row]
    separator: str


def read_table(path: Path, likeness: Callable[[Sequence[str]], int]) -> Table:
    """The heading row, and its separator, are those that `likeness` scores highest."""
    if path.suffix.lower() in _WORKBOOKS:
        raise TutorError(f"{path} is a workbook. Save its sheet as {_SAVE_AS}.")
    lines = list(io.StringIO(read_text(path, LARGEST_FILE_MB, _SAVE_AS), newline=""))
    csv.field_size_limit(LARGEST_FILE_MB * 1024 * 1024)
    candidates = [
        (row, separator)
        for separator in _SEPARATORS
        for row in islice(_rows(lines, separator), MOST_ROWS_ABOVE_THE_HEADINGS + 1)
    ]
    if not candidates:
        raise TutorError(f"{path} is empty. It needs a row of headings, then a row per student.")
    headings, separator = max(candidates, key=lambda candidate: likeness(candidate[0].cells))
    rows = [row for row in _rows(lines, separator) if row.line > headings.line]
    return Table(headings, rows, separator)


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    """A quote that is never closed spoils its own row, and not the rows below it."""
    start = 0
    while start < len(lines):
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            row, length = Row(start + 1, _trimmed(next(reader))), reader.line_num
        except csv.Error:
            row, length = _row_with_a_stray_quote(start + 1, lines[start], separator), 1
        if any(row.cells):
            yield row
        start += length


def _row_with_a_stray_quote(line: int, text: str, separator: str) -> Row:
    is_unclosed = text.count('"') % 2 == 1
    unquoted = text.replace('"', "") if is_unclosed else text
    cells = next(csv.reader([unquoted], delimiter=separator, skipinitialspace=True))
    return Row(line, _trimmed(cells), is_unclosed)


def _trimmed(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells]
