"""Lines of the student's own working, typed or pasted at a prompt."""

import re
from typing import NamedTuple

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
    """Checks the lines against the question. One may be headed "answer". Raises TutorError."""
    if "answer" not in question.working:
        label = question.notation.label(asked.name)
        typed = re.sub(r"(?i)\b(?:final )?ans(?:wer)?(?= *[=≈])", lambda _: label, typed)
    read = judged(typed, question)
    results: dict[tuple[str, ...], str] = {}
    corrected: set[str] = set()
    correct: list[tuple[str, ...]] = []
    for finding in read.findings:
        if finding.cells is None or finding.is_of_the_key:
            continue
        cells = tuple(name for cell in finding.cells.flat for name in cell.names)
        if not (last := finding.statement.links[-1]).has_names:
            results[cells] = last.text
        if finding.verdict == "wrong":
            corrected.update(cells)
        elif finding.verdict == "correct":
            correct.append(cells)
    confirmed = {cell for cells in correct if cells in results for cell in cells}
    return OwnLines(report_on(read), results, corrected, confirmed)
