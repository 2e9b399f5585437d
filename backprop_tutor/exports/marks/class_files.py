"""A class's gradebook and feedback pages, all written or none."""

from collections.abc import Callable, Sequence
from pathlib import Path

from backprop_tutor.classroom.results import StudentResult
from backprop_tutor.exports.file_names import file_stems
from backprop_tutor.exports.marks import gradebook
from backprop_tutor.exports.marks.feedback_page import feedback_page
from backprop_tutor.files import make_folder, written_together
from backprop_tutor.notation.course_notation import Notation


def page_paths(folder: Path, labels: Sequence[str]) -> list[Path]:
    return [folder / f"{stem}.html" for stem in file_stems(labels)]


def write(
    results: Sequence[StudentResult],
    headings: Sequence[str],
    title: str,
    notation: Notation,
    grades: Path | None,
    pages: Sequence[Path],
    after_each_page: Callable[[], None],
) -> None:
    """`pages` has a path for each result, or none at all."""
    if pages:
        make_folder(pages[0].parent)
    with written_together([*pages, *filter(None, [grades])]) as drafts:
        if grades:
            with drafts[grades].open("wb") as file:
                gradebook.write(headings, results, [page.name for page in pages], file)
        for result, path in zip(results, pages, strict=False):
            page = feedback_page(result, title or "Your marks", notation)
            drafts[path].write_text(page, "utf-8")
            after_each_page()
