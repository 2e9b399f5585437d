"""Telling students' rows from the totals, units and remarks that a table may also have."""

import re
from collections.abc import Collection
from dataclasses import replace

from backprop_tutor.banks.sets.students import Student
from backprop_tutor.classroom.notices import Notices
from backprop_tutor.classroom.reading.headings import folded
from backprop_tutor.classroom.reading.tables import Row, Sheet

_DECORATION = re.compile(r"(?:```|~~~)\w*|[-=:+|_*—\s\x1a]*")
_SUMMARY = re.compile(
    r"(?:class|grand|overall|group|sub)?(?:totals?|average|avg|mean|median|minimum|maximum"
    r"|std?dev|standarddeviation)(?:score|marks?|points)?(?:\(.*\))?|units?|answerkey|outof"
    r"|pointspossible|max(?:imum)?(?:points|marks|score)|(?:correct|model|right)answers?"
)
_REMARK = re.compile(
    r"(?i)#|//|\(?[0-9]+ (?:rows|records|responses|students)\b|.*: "
    r"|(?:exported|generated|downloaded|printed|end of|page [0-9])"
)
_UNIT = re.compile(r'(?i)[-–—]|[(\[]?(?:units?|numbers?|text|decimal|marks?|points|%)[)\]]?|\{".*')


def without_decoration(table: Sheet) -> Sheet:
    """Markdown's fences and rules, and the headings again where files were joined."""
    rows = (row for row in table.rows if row.cells != table.headings.cells)
    return replace(table, rows=[r for r in rows if not all(map(_DECORATION.fullmatch, r.cells))])


def is_a_students(
    table: Sheet, row: Row, student: Student, answers: Collection[int], notices: Notices
) -> bool:
    filled = [cell for cell in row.cells if cell]
    names = [cell for cell in student.identity.values() if cell]
    typed = [row.cell(at) for at in answers if row.cell(at)]
    is_summary = all(_SUMMARY.fullmatch(folded(name[:99])) for name in names or filled[:1])
    is_remark = len(filled) == 1 and row.cells[0] and _REMARK.match(row.cells[0][:200])
    is_units = typed and all(map(_UNIT.fullmatch, [*names, *typed]))
    is_headings = names and all(folded(k) == folded(v) for k, v in student.identity.items())
    if is_summary or is_remark or is_units or is_headings:
        message = f"the row '{filled[0][:40]}' is not a student's, so it is left aside."
        notices.add(table.place(row), message, "not a student")
        return False
    return bool(names or typed)
