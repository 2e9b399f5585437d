"""A checked page: which of its lines are shown back, and how each is marked."""

from typing import Literal, NamedTuple

from backprop_tutor.pages.report import PageLine, PageReport, Verdict, by_line

Tone = Literal["right", "wrong", "notice", "value", "aside"]


class MarginMark(NamedTuple):
    sign: str
    tone: Tone


MARKS: dict[Verdict, MarginMark] = {
    "wrong": MarginMark("✗", "wrong"),
    "unchecked": MarginMark("?", "notice"),
    "imprecise": MarginMark("≈", "notice"),
    "follow-through": MarginMark("→", "value"),
    "correct": MarginMark("✓", "right"),
    "given": MarginMark(" ", "aside"),
}
_MOST_LINES_REPEATED = 150


def rows_shown(report: PageReport) -> list[PageLine]:
    """On a very long page, only the lines that need attention."""
    rows = list(by_line(report))
    if len(rows) > _MOST_LINES_REPEATED:
        return [row for row in rows if row.verdict in ("wrong", "unchecked", "imprecise")]
    return rows


def summary_tone(report: PageReport) -> Tone:
    return "wrong" if report.first_wrong else "right" if report.passes else "notice"
