"""The sheets of an Excel or OpenDocument workbook, with every cell as text."""

import re
from collections.abc import Iterator, Sequence
from io import BytesIO

from backprop_tutor.classroom.reading.archives import is_zip, unpacked
from backprop_tutor.classroom.reading.tables import Likeness, Row, Sheet, table_of_rows
from backprop_tutor.errors import TutorError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MOST_CELLS = 5_000_000

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^>]*(?<!/)>')


def tables_in_workbook(name: str, data: bytes, likeness: Likeness) -> list[Sheet]:
    from python_calamine import CalamineError

    if is_zip(data):
        for member, content in unpacked(name, data):
            if "worksheets/" in member:
                _refuse_a_vast_sheet(name, content)
    try:
        sheets = dict(_visible_sheets(data))
    except CalamineError:
        raise TutorError(
            f"{name} is damaged, has a password, or is not a workbook. Save its sheet as CSV."
        ) from None
    return [
        table_of_rows(f"{name}[{title}]" if len(sheets) > 1 else name, rows, likeness)
        for title, rows in sheets.items()
    ] or [table_of_rows(name, [], likeness)]


def _refuse_a_vast_sheet(name: str, sheet: bytes) -> None:
    """The reader sets memory aside for every cell up to the furthest one that is filled."""
    height, letters = 0, b""
    for cell in _FILLED_CELL.finditer(sheet):
        height = max(height, int(cell[2]))
        letters = max(letters, cell[1].rjust(3, b"@"))
    width = sum((letter - ord("@")) * 26**at for at, letter in enumerate(reversed(letters)))
    if height * width > MOST_CELLS:
        raise TutorError(
            f"{name} has a sheet of {height:,} rows by {width:,} columns, over the limit of "
            f"{MOST_CELLS:,} cells. Clear any stray cell far from the answers, or split it up."
        )


def _visible_sheets(data: bytes) -> Iterator[tuple[str, list[Row]]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(BytesIO(data))
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            values: Sequence[Sequence[object]] = sheet.to_python(
                skip_empty_area=False, preserve_errors=True
            )
            rows = (Row(at + 1, list(map(_shown, values[at]))) for at in range(len(values)))
            if filled := [row for row in rows if any(row.cells)]:
                yield about.name, filled


def _shown(value: object) -> str:
    """A date comes out as 2027-01-03, so that a fraction which became one is noticed."""
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(getattr(value, "value", value)).strip()  # An error, such as #NAME?, has a value.
