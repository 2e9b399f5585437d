"""A worksheet and its worked key, typeset by Typst."""

import re
from importlib.resources import files
from importlib.util import find_spec
from typing import BinaryIO

from backprop_tutor.errors import TutorError
from backprop_tutor.exports.notes import Notes
from backprop_tutor.exports.paper import Paper
from backprop_tutor.exports.typst_markup import call, in_key, literal, on_worksheet, prose

# As it looks in a string literal, where a backslash is doubled.
_LATEX = re.compile(r"\\\\[(\[]|\\\\[a-z]+\{|\$\$")


def write(paper: Paper, worksheet: BinaryIO, key: BinaryIO | None = None) -> list[str]:
    if not find_spec("typst"):
        raise TutorError(
            "A PDF needs typst, which comes with the pdf extra. In the project's folder, run "
            ".venv/bin/pip install '.[pdf]', or uv tool install '.[pdf]' if you use uv. "
            "With pipx, run pipx inject backprop-tutor typst."
        )
    notes = Notes()
    asked: list[str] = []
    solved: list[str] = []
    for question in paper.questions:
        asked.append(on_worksheet(question, is_first=not asked))
        if key:
            solved.append(in_key(question))
        if _LATEX.search(asked[-1]):
            notes.add("LaTeX in the text is printed as typed. Use letters such as β₁.", question.id)
    if paper.glossary:
        asked.append(call("question-heading", literal("Terms"), literal("")))
        asked += [call("terms.item", *map(prose, entry)) for entry in paper.glossary.items()]
    worksheet.write(_typeset(paper.full_title, asked, is_key=False))
    if key:
        key.write(_typeset(f"{paper.full_title}: worked key", solved, is_key=True))
    return notes.texts()


def _typeset(title: str, blocks: list[str], *, is_key: bool) -> bytes:
    import typst

    template = files(__package__).joinpath("pdf.typ").read_text("utf-8")
    start = "show: " + call("sheet.with", literal(title), str(is_key).lower())
    source = "\n#".join([template, start, *blocks])
    return typst.compile(source.encode())
