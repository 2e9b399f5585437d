"""The rows of a table, as a spreadsheet or an online form saves it."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

_SEPARATORS = ",;\t|"
MOST_ROWS_ABOVE_THE_HEADINGS = 50


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    has_stray_quote: bool = False

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    name: str
    headings: Row
    rows: list[Row]
    decimal_comma: bool = False

    def place(self, row: Row) -> str:
        return f"{self.name}:{row.line}"

    def column(self, at: int) -> list[str]:
        return [row.cell(at) for row in self.rows]


Likeness = Callable[[Row], tuple[int, ...]]
"""It is highest for the row of headings."""


def table_of_rows(name: str, rows: list[Row], likeness: Likeness) -> Sheet:
    top = max(rows[: MOST_ROWS_ABOVE_THE_HEADINGS + 1], key=likeness, default=Row(1, []))
    return Sheet(name, top, [row for row in rows if row.line > top.line])


def table_in_text(name: str, text: str, likeness: Likeness) -> Sheet:
    """The separator is the one that gives the likeliest headings."""
    lines = list(io.StringIO(text, newline=""))
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    candidates = [
        (row, separator)
        for separator in _SEPARATORS
        for row in islice(_rows(lines, separator), MOST_ROWS_ABOVE_THE_HEADINGS + 1)
    ]
    top, separator = max(candidates, key=lambda pair: likeness(pair[0]), default=(Row(1, []), ","))
    rows = [row for row in _rows(lines, separator) if row.line > top.line]
    return Sheet(name, top, rows, decimal_comma=separator == ";")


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
