"""From a table to each student's answers, with a notice for whatever does not fit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from backprop_tutor.classroom import columns
from backprop_tutor.classroom.table import Row, Table, read_table
from backprop_tutor.classroom.versions import UNNUMBERED, Papers, version_in
from backprop_tutor.errors import TutorError, suggestion

MOST_ANSWERS = 2_000_000
_MOST_LISTED = 12
_MOST_SUGGESTIONS = 12


@dataclass(frozen=True)
class Script:
    """One student's row."""

    student: str
    line: int
    variant: int
    answers: Mapping[str, Sequence[str]]
    """By heading. There are several only where the heading is repeated and its cells differ."""
    doubt: str = ""
    """Why the row's answers may not belong to the questions that they stand under."""


@dataclass
class Sheet:
    file: str
    decimal_comma: bool
    papers: Papers
    scripts: list[Script] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    """One for each part, whether or not the file has it."""
    notices: list[str] = field(default_factory=list)

    def notice(self, line: int, message: str) -> None:
        self.notices.append(f"{self.file}:{line}: {message}")

    def notice_doubt(self, script: Script) -> None:
        if script.doubt:
            cure = (
                "Its answers that earn no credit count as unreadable. Mend the row, and mark again."
            )
            self.notice(script.line, f"{script.doubt}. {cure}")


def read_sheet(path: Path, papers: Papers, variant: int | None = None) -> Sheet:
    """`variant` is the one that everyone sat, unless the file has a column that says."""
    table = read_table(path, columns.likeness_to_headings)
    top = table.headings
    names = columns.student_column(top.cells)
    if names is None:
        raise TutorError(
            f"{path} has no 'student' column. Put that heading over the names, in the row "
            "that has headings such as q1.z1."
        )
    rows = [row for row in table.rows if row.cells != top.cells]  # Joined files repeat them.
    if not rows:
        raise TutorError(f"{path} has no students. Add a row for each below the headings.")
    variants = columns.variant_column(
        top.cells, lambda at: any(version_in(r.cell(at)) for r in rows)
    )
    if variants is None and variant is None and len(papers) > 1:
        raise TutorError(
            f"{path}:{top.line}: there are {len(papers)} sets, but no column says which version "
            "each student sat. Head that column 'version', or give only the set that all sat."
        )
    usual = variant or min(papers)
    sat = [usual if variants is None else version_in(row.cell(variants)) for row in rows]
    papers = _papers_sat(path, papers, dict(zip((row.line for row in rows), sat, strict=True)))
    sheet = Sheet(str(path), table.separator == ";", papers)
    found = _part_columns(sheet, table, {names, variants})
    for row, number in zip(rows, sat, strict=True):
        answers = {name: _answers(row, at) for name, at in found.items()}
        student = " ".join(row.cell(names).split())
        doubt = _doubt(row, top, number)
        sheet.scripts.append(Script(student, row.line, number or min(papers), answers, doubt))
    _notice_rows(sheet)
    return sheet


def _papers_sat(path: Path, papers: Papers, sat: Mapping[int, int | None]) -> Papers:
    """A set that is not numbered is the version that the first row names."""
    named = {line: version for line, version in sat.items() if version}
    if UNNUMBERED in papers and named:
        papers = {next(iter(named.values())): papers[UNNUMBERED]}
    for line, version in named.items():
        if version not in papers:
            raise TutorError(
                f"{path}:{line}: this student sat version {version}, and no set given is that "
                "version. Give the set of every version, as in: mark week4-v*.yaml answers.csv"
            )
    return papers


def _answers(row: Row, at: Sequence[int]) -> list[str]:
    """An apostrophe, or ="…", is how people make a spreadsheet keep 1/3 as it is."""
    cells = (row.cell(column) for column in at)
    plain = (c[2:-1] if c[:2] + c[-1:] == '=""' else c.removeprefix("'") for c in cells)
    return list(dict.fromkeys(filter(None, plain)))


def _doubt(row: Row, top: Row, variant: int | None) -> str:
    if variant is None:
        return "the row's version is not a number such as 2"
    if any(row.cells[len(top.cells) :]):
        return "the row has more cells than there are headings, as when a comma splits an answer"
    return "the row has a quote that is never closed" if row.has_stray_quote else ""


def listing(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(name[:60] for name in names[:_MOST_LISTED]) + more


def _part_columns(sheet: Sheet, table: Table, taken: set[int | None]) -> dict[str, list[int]]:
    top = table.headings
    questions = (question for paper in sheet.papers.values() for question in paper)
    wanted = dict.fromkeys(columns.heading(q, part) for q in questions for part in q.parts)
    if (size := len(wanted) * len(table.rows)) > MOST_ANSWERS:
        limit = f"the limit of {MOST_ANSWERS:,}"
        raise TutorError(f"{sheet.file} has {size:,} answers to mark, over {limit}. Split it up.")
    found = columns.matched(top.cells, wanted)
    if not found:
        raise TutorError(
            f"{sheet.file}:{top.line}: no heading here names a part of this set, such as "
            f"{listing(list(wanted)[:3])}. Check that this is the set that the class sat; "
            "'export --format answer-sheet' writes its headings."
        )
    missing = [name for name in wanted if name not in found]
    sheet.headings = list(wanted)
    _notice_spare_columns(sheet, table, taken.union(*found.values()), missing)
    if missing:
        sheet.notice(top.line, f"no column for {listing(missing)}, so left out of the scores.")
    if repeated := [name for name, at in found.items() if len(at) > 1]:
        sheet.notice(top.line, f"more than one column for {listing(repeated)}. All are read.")
    return found


def _notice_spare_columns(
    sheet: Sheet, table: Table, taken: set[int | None], missing: Sequence[str]
) -> None:
    top = table.headings
    filled = {at for row in table.rows for at, cell in enumerate(row.cells) if cell}
    spare = [
        cell or f"column {at + 1} (no heading)"
        for at, cell in enumerate(top.cells)
        if at not in taken and (cell or at in filled)
    ]
    like_parts = [cell for cell in spare if re.match(r"\S+\.\S", cell)]
    for index, cell in enumerate(like_parts):
        cure = suggestion(cell, missing, 3) if index < _MOST_SUGGESTIONS else ""
        message = f"the column '{cell[:60]}' matches no part, and is not marked. {cure}"
        sheet.notice(top.line, message.strip())
    if others := [cell for cell in spare if not re.match(r"\S+\.\S", cell)]:
        sheet.notice(top.line, f"not answers, so left aside: {listing(others)}.")


def _notice_rows(sheet: Sheet) -> None:
    first_lines: dict[str, int] = {}
    for script in sheet.scripts:
        first = first_lines.setdefault(columns.folded(script.student), script.line)
        if not script.student:
            sheet.notice(script.line, "this row names no student. It is marked all the same.")
        elif columns.folded(script.student) in ("total", "average", "mean", "median"):
            message = f"'{script.student}' is marked as a student. Remove the row if it is not one."
            sheet.notice(script.line, message)
        elif first != script.line:
            sheet.notice(
                script.line,
                f"the student {script.student[:60]} is repeated from line {first}. "
                "Both rows are marked; remove the one that should not count.",
            )
        sheet.notice_doubt(script)
