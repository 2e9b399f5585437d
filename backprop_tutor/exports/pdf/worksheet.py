"""A worksheet and its key, typeset by Typst."""

from fractions import Fraction
from importlib.resources import files
from importlib.util import find_spec
from typing import BinaryIO

from backprop_tutor.errors import TutorError
from backprop_tutor.exports.paper import Paper
from backprop_tutor.exports.pdf.typst_markup import answer_rows, in_key, on_worksheet
from backprop_tutor.exports.pdf.typst_text import array, call, flag, joined, literal, prose
from backprop_tutor.marking.marks import marks_in_words, worth
from backprop_tutor.notation.markup.plain import plain

_ROUNDING = "If you round, keep at least 3 significant figures."
_FOR_MARKERS = (
    "Give the marks for the right method on an earlier slip, and for each right entry of a matrix."
)


def write(paper: Paper, worksheet: BinaryIO, key: BinaryIO | None = None) -> list[str]:
    if not find_spec("typst"):
        raise TutorError(
            "A PDF needs typst, which comes with the pdf extra. In the project's folder, run "
            ".venv/bin/pip install '.[pdf]', or uv tool install '.[pdf]' if you use uv. "
            "With pipx, run pipx inject backprop-tutor typst."
        )
    asked, answers, solved, total = [], [], [], Fraction()
    for number, question in enumerate(paper.questions, 1):
        total += worth(question)
        asked.append(on_worksheet(question, number))
        if key:
            answers.append(answer_rows(question, number))
            solved.append(in_key(question, number))
    pieces = [_alone(_front(paper, total)), *asked, *map(_alone, _terms(paper))]
    worksheet.write(_typeset(paper, paper.full_title, [call("worksheet", *pieces)]))
    if key:
        opening = joined([_banner(paper, total, "Key for markers"), _aside(_FOR_MARKERS)])
        first_page = call("answers", opening, *answers)
        key.write(_typeset(paper, f"{paper.full_title}: key", [first_page, "pagebreak()", *solved]))
    return []


def _alone(piece: str) -> str:
    return array([array([piece, "0mm"])])


def _name(text: str) -> str:
    return prose(text, finds_symbols=False)


def _aside(words: str) -> str:
    return call("block", call("text", "grey", literal(words)))


def _course(paper: Paper) -> str:
    """Unless the title has said it."""
    return "" if paper.details.course in paper.title else paper.details.course


def _banner(paper: Paper, total: Fraction, kind: str = "") -> str:
    above = " · ".join(filter(None, [_course(paper), kind]))
    facts = map(literal, filter(None, [paper.time_allowed, f"Total: {marks_in_words(total)}"]))
    return call("banner", _name(above) if above else "none", _name(paper.full_title), array(facts))


def _front(paper: Paper, total: Fraction) -> str:
    details = paper.details
    fields = [("Name", "5fr", paper.student_name)]
    fields += [("Student ID", "3fr", paper.student_id)] * bool(details.id_line or paper.student_id)
    fields += [("Date", "2fr", "")]
    lines = (array([literal(label), width, literal(value)]) for label, width, value in fields)
    where = " on other paper" * details.compact
    blocks = [_banner(paper, total), call("particulars", *lines)]
    blocks += [call("block", _name(details.instructions))] * bool(details.instructions)
    return joined([*blocks, _aside(f"Show your working{where}. {_ROUNDING}")])


def _terms(paper: Paper) -> list[str]:
    heading = call("question-heading", literal("Terms"), "none")
    terms = [call("terms.item", *map(prose, entry)) for entry in paper.glossary.items()]
    return [joined([heading, *terms])] if terms else []


def _typeset(paper: Paper, title: str, blocks: list[str]) -> bytes:
    import typst

    details = paper.details
    settings = f"#let details = (size: {literal(details.size)}, compact: {flag(details.compact)})\n"
    template = files(__package__).joinpath("worksheet.typ").read_text("utf-8")
    footer = " · ".join(filter(None, [_course(paper), title, paper.student_name, paper.student_id]))
    start = "show: " + call("sheet.with", literal(plain(title)), literal(plain(footer)))
    return typst.compile("\n#".join([settings + template, start, *blocks]).encode())
