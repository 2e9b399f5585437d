"""A class's marks as CSV: a row for each student, and the mark for each part."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import BinaryIO

from backprop_tutor.classroom.reading.headings import STUDENT, folded
from backprop_tutor.classroom.results import StudentResult
from backprop_tutor.exports.spreadsheet import write_rows
from backprop_tutor.marking.marks import Explanation, marks_text
from backprop_tutor.marking.verdicts import Verdict


def write(
    headings: Sequence[str], results: Sequence[StudentResult], pages: Sequence[str], file: BinaryIO
) -> None:
    """`pages` names each student's feedback, if any is written."""
    own = ["score", "out_of", *headings, "follow_through", "mistakes", "to_check", "notes"]
    own += ["feedback"] if pages else []
    submissions = [result.submission for result in results]
    identity = _columns(submission.student.identity for submission in submissions)
    others = _columns(submission.other_cells for submission in submissions)
    if all(_cells(s.student.identity, [STUDENT]) in ([s.student.label], [""]) for s in submissions):
        identity.pop(STUDENT, None)
    # Spreadsheets and gradebook importers find a column whatever its letter case.
    taken = set(map(folded, (STUDENT, *own)))
    before, after = (
        [f"{name} (as given)" if key in taken else name for key, name in columns.items()]
        for columns in (identity, others)
    )
    rows = (
        [
            submission.student.label,
            *_cells(submission.student.identity, identity),
            *_marks(headings, result),
            *pages[at : at + 1],
            *_cells(submission.other_cells, others),
        ]
        for at, (submission, result) in enumerate(zip(submissions, results, strict=True))
    )
    write_rows(chain([[STUDENT, *before, *own, *after]], rows), file)


def _columns(records: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """Files may spell one heading in several ways."""
    names = dict.fromkeys(chain.from_iterable(records))
    return {folded(name): name for name in names}


def _cells(record: Mapping[str, str], columns: Iterable[str]) -> list[str]:
    cells = {folded(name): cell for name, cell in record.items()}
    return [cells.get(column, "") for column in columns]


def _marks(headings: Sequence[str], result: StudentResult) -> Iterator[str]:
    is_marked = not result.submission.is_set_aside
    marks = {marked.heading: marked for marked in result.counted if is_marked}
    yield from (marks_text(result.score, 4) if is_marked else "", marks_text(result.out_of, 4))
    yield from (marks_text(marks[name].earned, 4) if name in marks else "" for name in headings)
    yield ", ".join(name for name, m in marks.items() if m.verdict is Verdict.FOLLOW_THROUGH)
    yield ", ".join(
        f"{name}: {' or '.join(map(_ids, marked.diagnosis.listed))}"
        for name, marked in marks.items()
        if marked.diagnosis.listed
    )
    yield ", ".join(f"{name}: {m.verdict}" for name, m in marks.items() if m.verdict.asks_again)
    yield "; ".join(_notes(result))


def _notes(result: StudentResult) -> Iterator[str]:
    submission = result.submission
    if submission.is_set_aside:
        yield f"not marked: {submission.place} answers another paper"
    elif result.is_blank:
        yield "handed in nothing"
    elif submission.doubt:
        yield f"{submission.place}: {submission.doubt}"
    if submission.replaced:
        yield f"{submission.place} replaces {', '.join(submission.replaced)}"


def _ids(explanation: Explanation) -> str:
    return " and ".join(cause.mistake.id for cause in explanation)
