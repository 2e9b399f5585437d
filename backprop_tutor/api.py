"""The interface for Python, which the command line uses too."""

from pathlib import Path

from backprop_tutor.banks.text_files import is_a_page, read_text
from backprop_tutor.limits import LARGEST_PAGE_MB
from backprop_tutor.pages.checking import check_page
from backprop_tutor.pages.report import Report


def check(page: str | Path, problem: Path | None = None) -> Report:
    """Each statement of a page of working. With a problem, the page need hold only results."""
    if problem is None:
        return check_page(text_of(page))
    if not holds_a_problem(problem):
        return check_page(text_of(page), setting=text_of(problem))

    from backprop_tutor.banks.loading import load_problem

    return check_page(text_of(page), load_problem(problem))


def text_of(page: str | Path) -> str:
    return page if isinstance(page, str) else read_text(page, LARGEST_PAGE_MB)


def holds_a_problem(path: Path) -> bool:
    return not is_a_page(path)
