"""A class's roster: reading it, and finding on it the student whom a row or a file names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from backprop_tutor.banks.sets.students import Student, alias
from backprop_tutor.classroom.notices import Notices, listing
from backprop_tutor.classroom.reading.answer_files import files_at, tables_in
from backprop_tutor.classroom.reading.headings import STUDENT, folded
from backprop_tutor.classroom.reading.identities import IdentityColumns, held_by
from backprop_tutor.classroom.reading.student_rows import is_a_students, without_decoration
from backprop_tutor.classroom.reading.table_reader import column_called
from backprop_tutor.classroom.reading.tables import Row, Sheet
from backprop_tutor.errors import TutorError

MOST_STUDENTS = 5_000

_OF_A_SECTION = re.compile("(?:section|group)s?")
_COUNTING = re.compile(r"[0-9]{1,4}\.?|[^0-9]*")
_OF_A_ROW_NUMBER = ("no", "no.")


class Roster:
    def __init__(self, students: Sequence[Student]) -> None:
        self.students = students
        self._called = defaultdict[str, set[int]](set)
        for at, student in enumerate(students):
            for name in student.aliases:
                self._called[name].add(at)
        self._kinds = {_kind(kind) for student in students for kind in student.ids}

    def matches(self, named: Student) -> list[set[int]]:
        """For each of its names and ids that is on the roster, the places of those who have it."""
        by_id = [self._called[id] for id in map(alias, named.ids.values()) if id in self._called]
        if not by_id and self._kinds.intersection(map(_kind, named.ids)):
            return []  # With another id, a namesake is someone else.
        return [self._called[name] for name in named.aliases if name in self._called]

    def place_of(self, named: Student) -> int:
        if not (matches := self.matches(named)):
            raise TutorError(f"{named.in_full[:80]} is not on the roster")
        if len(agreed := set.intersection(*matches)) != 1:
            could_be = [self.students[at] for at in sorted(agreed or set.union(*matches))]
            names = listing([with_id(student) for student in could_be], 3)
            raise TutorError(f"{named.in_full[:80]} could be any of {names}")
        return min(agreed)


def _kind(numbered: str) -> str:
    return numbered.split()[0]


def with_id(student: Student) -> str:
    shown = student.in_full
    return shown if student.id in shown else f"{shown} ({student.id})"


def read_roster(path: Path, chosen: Sequence[str], notices: Notices) -> list[Student]:
    def likeness(row: Row) -> tuple[int, ...]:
        names = sum(bool(held_by(c)) or folded(c[:200]) in map(folded, chosen) for c in row.cells)
        return min(names, 2), -row.line, names, len(row.cells)

    files = files_at(path, notices)
    tables = [_headed(t) for name, data in files for t in tables_in(name, data, likeness)]
    listed = [one for table in tables for one in _students(table, chosen, notices)]
    if not listed:
        headings = [cell for table in tables for cell in table.headings.cells if cell]
        cure = f" Or name one with --student-column: {listing(headings)}." if headings else ""
        raise TutorError(
            f"{path} lists no students. It needs a column headed Name, Student ID, Email or "
            f"Username, with a row for each.{cure}"
        )
    if len(listed) > MOST_STUDENTS:
        raise TutorError(f"{path} is over the limit of {MOST_STUDENTS:,} students. Split it up.")
    return _each_once(listed)


def _headed(table: Sheet) -> Sheet:
    """A bare list of ids or emails has no heading."""
    first = table.headings
    if len(first.cells) == 1 and re.fullmatch(r"\S*[0-9@]\S*", first.cells[0][:200]):
        return replace(table, headings=Row(0, [STUDENT]), rows=[first, *table.rows])
    return table


def _students(
    table: Sheet, names: Sequence[str], notices: Notices
) -> Iterator[tuple[str, Student]]:
    table = without_decoration(table)
    headings = dict(enumerate(table.headings.cells))
    chosen = [column_called(table, name) for name in names]
    row_numbers = [
        at
        for at, cell in headings.items()
        if folded(cell) in _OF_A_ROW_NUMBER and all(map(_COUNTING.fullmatch, table.column(at)))
    ]
    who = IdentityColumns(table, chosen, row_numbers, may_be_a_form=False)
    sections = [at for at, cell in headings.items() if _OF_A_SECTION.fullmatch(folded(cell))]
    for row in table.rows if who.all else ():
        student = who.student(row)
        if not student.label:
            notices.add(table.place(row), "this row names no student, so it gets no paper.")
        elif is_a_students(table, row, student, (), notices):
            identity = {**student.identity, **{headings[at]: row.cell(at) for at in sections}}
            ids = student.ids or {"STUDENT 1": student.label}
            yield table.place(row), replace(student, identity=identity, ids=ids)


def _each_once(listed: Sequence[tuple[str, Student]]) -> list[Student]:
    """One who is in two sections is listed twice. A name alone may be two students'."""
    students, first_with = [], dict[tuple[str, str], tuple[str, Student]]()
    for place, student in listed:
        keys = [(kind, alias(id)) for kind, id in (*student.ids.items(), ("", student.id))]
        if earlier := next((first_with[key] for key in keys if key in first_with), None):
            is_an_id = re.search("[0-9@]", student.id) or student.id != student.label
            if not is_an_id or earlier[1].aliases != student.aliases:
                raise TutorError(
                    f"{place}: {with_id(student)[:80]} cannot be told from the student at "
                    f"{earlier[0]}. Give each an id of their own, or remove a row."
                )
        else:
            first_with |= dict.fromkeys(keys, (place, student))
            students.append(student)
    return students
