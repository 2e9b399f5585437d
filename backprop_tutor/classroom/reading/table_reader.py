"""From a table to each student's submission, with a notice for whatever does not fit."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from backprop_tutor.classroom.notices import Notices, listing
from backprop_tutor.classroom.reading.headings import PartHeadings, folded
from backprop_tutor.classroom.reading.identities import IdentityColumns, held_by
from backprop_tutor.classroom.reading.student_rows import is_a_students, without_decoration
from backprop_tutor.classroom.reading.tables import Row, Sheet
from backprop_tutor.classroom.reading.timestamps import timestamps
from backprop_tutor.classroom.submissions import Submission
from backprop_tutor.classroom.versions import Papers, version_column, version_in
from backprop_tutor.errors import TutorError, suggestion

_MOST_SUGGESTIONS = 12
_LIKE_A_PART = re.compile(r"\S+\.\S")
_OF_A_GRADEBOOK = {"score", "out_of", "follow_through"}


class NoAnswers(TutorError):
    """Among other tables, such a one is only passed over."""


@dataclass(frozen=True)
class Told:
    """What the instructor says of the files."""

    student_columns: Sequence[str] = ()
    version_column: str = ""
    version: int = 0
    """The one that everyone sat, unless a file has a column that says."""


class TableReader:
    def __init__(self, papers: Papers, told: Told, notices: Notices, *, has_roster: bool) -> None:
        self._has_roster = has_roster
        self._parts = PartHeadings(papers.values())
        self._version_count = len(papers)
        self._told = told
        self._notices = notices

    def likeness(self, row: Row) -> tuple[int, ...]:
        """The first row that names both students and parts, or else the nearest to that."""
        chosen = set(map(folded, self._told.student_columns))
        has_names = any(held_by(cell) or folded(cell[:200]) in chosen for cell in row.cells)
        parts = self._part_columns(row, ())
        if has_names and parts:
            return 2, -row.line, len(parts)
        # A student's answer, such as 2, may be the number of a question.
        worded = sum(not re.fullmatch(r"[0-9.]+", row.cells[at[0]]) for at in parts.values())
        return bool(has_names or worded), worded, -row.line, len(row.cells)

    def submissions(self, table: Sheet) -> list[Submission]:
        table, top = without_decoration(table), table.headings
        self._refuse_without_answers(table)
        chosen = [column_called(table, name) for name in self._told.student_columns]
        versions = self._version_column(table)
        parts = self._part_columns(top, {*chosen, versions})
        answers = [at for columns in parts.values() for at in columns]
        who = IdentityColumns(table, chosen, answers)
        if not who.all:
            raise _no_names(table, answers)
        taken = {*answers, *who.all, versions}
        spare = [at for at in range(len(top.cells)) if at not in taken]
        others = self._other_columns(table, spare, parts)
        times = timestamps(table, spare)
        submissions = []
        for row in table.rows:
            student = who.student(row)
            if is_a_students(table, row, student, answers, self._notices):
                version = self._told.version if versions is None else version_in(row.cell(versions))
                submissions.append(
                    Submission(
                        student,
                        table.place(row),
                        {name: _answers(row, columns) for name, columns in parts.items()},
                        version or 0,
                        _doubt(row, top, version),
                        table.decimal_comma,
                        times.get(row.line),
                        {top.cells[at]: row.cell(at) for at in others},
                    )
                )
        if not submissions:
            raise _no_students(table)
        return submissions

    def _part_columns(self, top: Row, taken: Collection[int | None]) -> dict[str, list[int]]:
        """A form's '1. Your name' is not question 1."""
        free = ((at, cell) for at, cell in enumerate(top.cells) if at not in taken)
        names = self._parts.names
        return self._parts.columns({at: c for at, c in free if c in names or not held_by(c)})

    def _refuse_without_answers(self, table: Sheet) -> None:
        top = table.headings
        if not top.cells:
            raise NoAnswers(
                f"{table.name} is empty. It needs a row of headings, then a row per student."
            )
        if _OF_A_GRADEBOOK.issubset(top.cells):
            raise NoAnswers(f"{table.name} is a gradebook. Give the students' own answers.")
        if not self._part_columns(top, ()):
            raise NoAnswers(
                f"{table.place(top)}: no heading here names a part of this set, such as "
                f"{listing(list(self._parts.names)[:3])}. Check that this is the set that the "
                "class sat; 'export --format answer-sheet' writes its headings."
            )
        if not table.rows:
            raise _no_students(table)

    def _version_column(self, table: Sheet) -> int | None:
        if self._has_roster:
            return None
        if self._told.version_column:
            return column_called(table, self._told.version_column)
        column = version_column(table)
        if column is None and not self._told.version and self._version_count > 1:
            raise TutorError(
                f"{table.place(table.headings)}: there are {self._version_count} sets, but no "
                "column says which version each student sat. Name it with --version-column, or "
                "give only the set that all sat."
            )
        return column

    def _other_columns(
        self, table: Sheet, spare: Sequence[int], parts: Mapping[str, Sequence[int]]
    ) -> list[int]:
        """The spare columns that are worth keeping, such as a section or a time."""
        top, place = table.headings, table.place(table.headings)
        missing = [name for name in self._parts.names if name not in parts]
        like_parts = [at for at in spare if _LIKE_A_PART.match(top.cells[at])]
        for index, cell in enumerate(top.cells[at] for at in like_parts):
            cure = suggestion(cell, missing, 3) if index < _MOST_SUGGESTIONS else ""
            message = f"the column '{cell[:60]}' matches no part, and is not marked. {cure}"
            self._notices.add(place, message.strip(), "unmatched")
        others = [at for at in sorted({*spare} - {*like_parts}) if any(table.column(at))]
        if missing and others:
            named = [top.cells[at] or f"column {at + 1} (no heading)" for at in others]
            self._notices.add(place, f"not taken for answers: {listing(named)}.")
        if repeated := [name for name, columns in parts.items() if len(columns) > 1]:
            self._notices.add(place, f"more than one column for {listing(repeated)}. All are read.")
        return [at for at in others if top.cells[at]]


def column_called(table: Sheet, name: str) -> int:
    cells = table.headings.cells
    if alike := [at for at, cell in enumerate(cells) if folded(cell) == folded(name)]:
        return next((at for at in alike if any(table.column(at))), alike[0])
    cure = suggestion(name, filter(None, cells), 8)
    raise TutorError(f"{table.place(table.headings)}: no column is headed '{name}'. {cure}")


def _no_students(table: Sheet) -> NoAnswers:
    return NoAnswers(f"{table.name} has no students. Add a row for each below the headings.")


def _no_names(table: Sheet, answers: Collection[int]) -> TutorError:
    headed = enumerate(table.headings.cells)
    others = [cell for at, cell in headed if cell and at not in answers and any(table.column(at))]
    cure = f"Name it with --student-column. Choose from: {listing(others)}."
    return TutorError(
        f"{table.place(table.headings)}: there is no 'student' column with names or ids in it. "
        + (cure if others else "Add one.")
    )


def _answers(row: Row, at: Sequence[int]) -> list[str]:
    """An apostrophe, or ="…", is how people make a spreadsheet keep 1/3 as it is."""
    cells = (row.cell(column) for column in at)
    plain = (c[2:-1] if c[:2] + c[-1:] == '=""' else c.removeprefix("'") for c in cells)
    return list(dict.fromkeys(filter(None, plain)))


def _doubt(row: Row, top: Row, version: int | None) -> str:
    if version is None:
        return "the row's version is not a number such as 2"
    if any(row.cells[len(top.cells) :]):
        return "the row has more cells than there are headings, as when a comma splits an answer"
    return "the row has a quote that is never closed" if row.has_stray_quote else ""
