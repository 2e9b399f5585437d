"""A checked page: each line as it was written, with what is said of it."""

from rich.text import Text

from backprop_tutor.pages.report import Report, by_line
from backprop_tutor.terminal.console import text
from backprop_tutor.terminal.layout import Lines, flow, paragraph, spaced

_MARKS = {
    "wrong": ("✗", "wrong"),
    "unchecked": ("?", "notice"),
    "imprecise": ("≈", "notice"),
    "follow-through": ("→", "value"),
    "correct": ("✓", "right"),
    "given": (" ", ""),
}
_MOST_LINES_REPEATED = 150


def page_lines(report: Report) -> Lines:
    """On a very long page, only the lines that need attention."""
    rows = list(by_line(report))
    if len(rows) > _MOST_LINES_REPEATED:
        rows = [row for row in rows if row.verdict in ("wrong", "unchecked", "imprecise")]
    digits, lines = len(str(rows[-1].number)) if rows else 0, Lines()
    indent = " " * (digits + 5)
    for row in rows:
        mark, style = _MARKS[row.verdict or "given"]
        lead = Text.assemble(text(f"{row.number:{digits}} ", "aside"), text(mark, style), " ")
        written = text(row.text.expandtabs(4).strip(), "" if row.verdict else "aside")
        lines += flow([written], lead=lead, hang=indent)
        for remark, verdict in row.remarks:
            lines += paragraph(remark, _MARKS[verdict][1].replace("wrong", ""), indent)
    style = "wrong" if report.first_wrong else "right" if report.passes else "notice"
    return spaced(lines, paragraph(report.summary, style))
