"""CSV in which a spreadsheet finds no formula."""

import csv
import io
import re
from collections.abc import Iterable
from typing import BinaryIO

# Where commas mark decimals, a spreadsheet starts a new cell at each semicolon or tab.
_BEFORE_A_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]{0,200}[=+\-@＝＋－＠])""")


def write_rows(rows: Iterable[Iterable[str | int]], file: BinaryIO) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    # Excel needs the byte-order mark to take the file as UTF-8.
    file.write(text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig"))


def _inert(cell: str | int) -> str | int:
    return _BEFORE_A_FORMULA.sub("'", cell) if isinstance(cell, str) else cell
