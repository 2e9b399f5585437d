"""check, and its report."""

import os

from backprop_tutor.api.sources import (
    Source,
    TextOrPath,
    equations_in,
    file_or_text,
    in_the_course,
    page_text,
)
from backprop_tutor.errors import TutorError
from backprop_tutor.pages import report
from backprop_tutor.pages.checking import check_page
from backprop_tutor.terminal.stages import stage_shown


class Report(report.PageReport):
    """A checked page. Its `lines` hold the verdict on each statement."""

    def show(self) -> None:
        """Prints it in colour, as the command does."""
        from backprop_tutor.terminal.layout import print_lines
        from backprop_tutor.terminal.page import page_lines

        print_lines(page_lines(self))

    def __repr__(self) -> str:
        from backprop_tutor.terminal.page import page_lines

        return "\n".join(line.plain for line in page_lines(self))

    def _repr_html_(self) -> str:
        from backprop_tutor.exports.solutions.page_html import page_html

        return page_html(self)


def check(page: TextOrPath, problem: Source | None = None) -> Report:
    """Check each statement on a page of working, given as text or a path.

    With a problem, in any form that `solve` takes, the page need hold only results.
    """
    if not isinstance(page, str | os.PathLike):
        raise TutorError(f"This is of type {type(page).__name__}, not a page. Give text or a path.")
    return check_text(page_text(file_or_text(page)), problem)


@stage_shown("Checking")
def check_text(page: str, problem: Source | None = None) -> Report:
    """The text is never taken for a file's name."""
    if problem is None:
        checked = check_page(page)
    elif (equations := equations_in(problem)) is not None:
        checked = check_page(page, setting=equations)
    else:
        found, notation = in_the_course(problem)
        with notation.applied():
            checked = check_page(page, found)
    return Report(**vars(checked))
