"""One submission for each student, and a label of their own for each namesake."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from backprop_tutor.banks.sets.students import Student
from backprop_tutor.classroom.notices import Notices
from backprop_tutor.classroom.reading.headings import folded
from backprop_tutor.classroom.reading.timestamps import in_order
from backprop_tutor.classroom.submissions import Submission

_MOST_COMPARED = 50


def one_for_each_student(submissions: Sequence[Submission], notices: Notices) -> list[Submission]:
    """Where it is not sure that two rows are one student's, or which is later, both are kept."""
    kept = _labelled_apart([s for rows in _by_student(submissions) for s in _latest(rows)])
    first_with: dict[object, Submission] = {}
    for submission in kept:
        student = submission.student
        if not student.label:
            notices.add(submission.place, "this row names no student. It is marked all the same.")
            continue
        keys = _keys(student) or [("name", folded(student.label))]
        firsts = [first_with.setdefault(key, submission) for key in keys]
        if first := next((first for first in firsts if first is not submission), None):
            notices.add(submission.place, _repeat(submission, first), "repeated")
    return kept


def _repeat(submission: Submission, first: Submission) -> str:
    student = submission.student
    if not student.ids:
        why = "a name alone may be two students'"
    elif _are_one(student, first.student):
        why = "no time says which is later"
    else:
        why = "their names or other ids differ"
    return (
        f"the student {student.label[:60]} is repeated from {first.place}. Both rows are marked, "
        f"since {why}. Remove any that should not count."
    )


def _keys(student: Student) -> list[tuple[str, str]]:
    """A spreadsheet drops the noughts at the start of a number."""
    return [(kind, id.casefold().lstrip("0")) for kind, id in student.ids.items()]


def _are_one(one: Student, other: Student) -> bool:
    """Sharing an id is not enough, since a student may mistype theirs as another's."""
    ids = dict(_keys(one))
    first, second = (set(re.findall(r"\w+", s.name.casefold())) for s in (one, other))
    names_agree = first <= second or second <= first
    return names_agree and all(ids.get(kind, id) == id for kind, id in _keys(other))


def _by_student(submissions: Sequence[Submission]) -> list[list[Submission]]:
    groups: list[list[Submission]] = []
    with_key = defaultdict[tuple[str, str], list[list[Submission]]](list)
    for submission in submissions:
        keys = _keys(submission.student)
        sharing = chain.from_iterable(with_key[key][:_MOST_COMPARED] for key in keys)
        group = next((g for g in sharing if _are_one(g[0].student, submission.student)), [])
        if not group:
            groups.append(group)
            for key in keys:
                with_key[key].append(group)
        group.append(submission)
    return groups


def _latest(rows: list[Submission]) -> list[Submission]:
    """Files that hold different parts are joined. An empty row replaces nothing."""
    rows = [row for row in rows if not row.is_empty] or [max(rows, key=lambda r: r.is_set_aside)]
    if len(rows) == 1:
        return rows
    order = in_order([row.time for row in rows])
    if order is None and not _agree(rows):
        return rows
    *earlier, latest = [rows[at] for at in order] if order else rows
    same_paper = (row for row in earlier if row.version == latest.version)
    joined = [*(row for row in same_paper if row.answers.keys() - latest.answers.keys()), latest]
    replaced = (
        row.place + " (which has more answers)" * (_filled(row) > _filled(latest))
        for row in earlier
        if row.version != latest.version or row.answers.keys() & latest.answers
    )
    return [
        replace(
            latest,
            answers={name: cells for row in joined for name, cells in row.answers.items()},
            doubt=next((row.doubt for row in joined if row.doubt), ""),
            replaced=tuple(replaced),
        )
    ]


def _filled(row: Submission) -> int:
    return sum(map(any, row.answers.values()))


def _agree(rows: Sequence[Submission]) -> bool:
    seen: dict[str, Sequence[str]] = {}
    answers = (pair for row in rows for pair in row.answers.items())
    is_one_paper = len({row.version for row in rows}) == 1
    return is_one_paper and all(seen.setdefault(name, cells) == cells for name, cells in answers)


def _labelled_apart(submissions: Sequence[Submission]) -> list[Submission]:
    ids = defaultdict[str, set[tuple[str, ...]]](set)
    for student in (submission.student for submission in submissions):
        ids[folded(student.label)].add(tuple(id for _, id in _keys(student)))

    def apart(student: Student) -> Student:
        others = [id for id in student.ids.values() if id != student.label]
        is_shared = len(ids[folded(student.label)]) > 1
        label = f"{student.label} ({', '.join(others)})" if is_shared and others else student.label
        return replace(student, label=label)

    return [replace(submission, student=apart(submission.student)) for submission in submissions]
