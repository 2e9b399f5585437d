from contextlib import suppress

from backprop_tutor import TutorError, check
from backprop_tutor.pages.as_problem import problem_fields


def try_page(page):
    """Any text gives a report on its own lines, or a TutorError."""
    with suppress(TutorError):
        report = check(f"{page}\n")
        assert all(1 <= line.line <= len(page.splitlines()) for line in report.lines)
        assert all(line.says for line in report.lines if line.verdict in ("wrong", "unchecked"))
        assert repr(report)
        assert report._repr_html_()
        problem_fields(page)
