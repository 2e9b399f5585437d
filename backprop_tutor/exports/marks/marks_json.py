"""Every mark of a class, with its feedback, as JSON."""

import json
from collections.abc import Iterator, Sequence

from backprop_tutor.classroom.comments import comment
from backprop_tutor.classroom.practice_advice import practice_command
from backprop_tutor.classroom.results import Marked, StudentResult
from backprop_tutor.exports.marks.plain_working import plain_working
from backprop_tutor.notation.markup.plain import plain


def lines(results: Sequence[StudentResult]) -> Iterator[str]:
    """One mark to a line, as they are made, since a class has very many."""
    before = "["
    for result in (result for result in results if not result.submission.is_set_aside):
        student = result.submission.student
        for marked in result.marks:
            is_counted = marked.heading in result.submission.answers
            record = {"student": student.label, **_record(marked, is_counted)}
            yield f"{before}\n  {json.dumps(record | {'identity': student.identity})}"
            before = ","
    yield "\n]\n"


def _record(marked: Marked, is_counted: bool) -> dict[str, object]:
    working = plain_working(marked.question)[marked.part.name]
    return {
        "question": marked.question.id,
        "part": marked.part.name,
        "verdict": marked.verdict,
        "mistakes": [cause.mistake.id for cause in marked.diagnosis.causes],
        "answer": marked.typed,
        "marks": float(marked.earned),
        "out_of": float(marked.worth) if is_counted else 0,
        "right": plain(working.answer),
        "says": comment(marked),
        "working": [{"why": plain(why), "line": line} for why, line in working.lines],
        "practice": practice_command(marked) if is_counted else "",
    }
