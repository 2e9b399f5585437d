"""Lines of the student's own working, typed or pasted at a prompt."""

import re
from typing import NamedTuple

from backprop_tutor.notation.labels import label
from backprop_tutor.pages.checking import judged, report_on
from backprop_tutor.pages.report import PageReport
from backprop_tutor.questions.parts import Part
from backprop_tutor.questions.question import Question


class OwnLines(NamedTuple):
    report: PageReport
    results: dict[tuple[str, ...], str]
    """The last number that is written for each value, by its cells."""
    corrected: set[str]
    """The cells whose right values the report gives away."""
    confirmed: set[str]


def checked_lines(question: Question, asked: Part, typed: str) -> OwnLines:
    """A line may be headed "answer". Raises TutorError."""
    if "answer" not in question.working:
        typed = re.sub(
            r"(?i)\b(?:final )?ans(?:wer)?(?= *[=≈])", lambda _: label(asked.name), typed
        )
    reader, findings = judged(typed, question)
    valued = [(one.quantity.ids, one) for one in findings if one.quantity and not one.is_of_the_key]
    results = {
        tuple(cells): one.statement.links[-1].text
        for cells, one in valued
        if not one.statement.links[-1].has_names
    }
    corrected = {cell for cells, one in valued if one.verdict == "wrong" for cell in cells}
    right = (cells for cells, one in valued if one.verdict == "correct" and tuple(cells) in results)
    confirmed = {cell for cells in right for cell in cells}
    return OwnLines(report_on(typed, reader, findings), results, corrected, confirmed)
