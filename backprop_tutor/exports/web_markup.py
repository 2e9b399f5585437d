"""A question as HTML, with LaTeX between \\( and \\) for MathJax."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from backprop_tutor.exports import statement
from backprop_tutor.exports.pictures.plot_picture import plot_picture
from backprop_tutor.exports.pictures.svg import Picture
from backprop_tutor.exports.prose import printable
from backprop_tutor.exports.typesetting import Latex
from backprop_tutor.notation.markup.latex import Unshowable, read_latex, with_signs_escaped
from backprop_tutor.notation.markup.latex_symbols import STAND_INS
from backprop_tutor.notation.markup.plain import shown_spans
from backprop_tutor.notation.markup.spans import Stretch, spans
from backprop_tutor.questions.explaining import Worked
from backprop_tutor.questions.figures import Code, Figure, Table
from backprop_tutor.questions.parts import OrderPart, lettered_lines
from backprop_tutor.questions.question import Question

Attach = Callable[[Picture], str]
"""Stores a picture with the export, and gives its address."""

# Styled once and not cell by cell, since Canvas limits a question's length.
_TABLE = (
    '<table border="1" cellpadding="6" style="border: 1px solid #bbb; border-collapse: collapse; '
    'margin-bottom: 1em; text-align: center">'
)
_DISPLAYED = '<span style="display: block; margin: 0.6em 0; text-align: center">%s</span>'
_WITHIN_A_LINE = {
    "equation": "gathered",
    "gather": "gathered",
    "align": "aligned",
    "split": "aligned",
}
_ENVIRONMENT = re.compile(rf"(\\begin|\\end)\{{({'|'.join(_WITHIN_A_LINE)})\*?\}}")
_MAY_OPEN_MATHS = re.compile(r"\$(?=\$)|\\")
_CODE_STYLE = "background: #f7f7f7; color: #1c1c1c; white-space: pre-wrap"


def escaped(text: str) -> str:
    return html.escape(printable(text), quote=False).replace("\n", "<br>")


def maths(latex: str) -> str:
    return rf"\({escaped(latex)}\)"


def _literal(text: str) -> str:
    """Returns text that MathJax leaves alone, since a delimiter cannot span two elements."""
    return _MAY_OPEN_MATHS.sub(r'<span class="nolink">\g<0></span>', escaped(text))


@lru_cache(maxsize=2048)
def prose(text: str) -> str:
    """Nothing in it needs a paragraph to end, so that it can stand in an option too."""
    return "".join(f"<strong>{_span(s)}</strong>" if s.is_bold else _span(s) for s in spans(text))


def readable(text: str) -> str:
    """As `prose`, for a page with no MathJax: the maths is in Unicode."""
    pieces = []
    for span, shown in shown_spans(text, "\N{NO-BREAK SPACE}"):
        piece = escaped(shown) if span.kind == "maths" else _span(span)
        if span.kind == "display":
            piece = _DISPLAYED % escaped(shown.strip())
        pieces.append(f"<strong>{piece}</strong>" if span.is_bold else piece)
    return "".join(pieces)


def _span(span: Stretch) -> str:
    if span.kind == "words":
        return _literal(span.text)
    if span.kind == "code":
        return f"<code>{escaped(span.text)}</code>"
    if span.kind == "listing":
        return f'<code style="display: block; white-space: pre-wrap">{escaped(span.text)}</code>'
    try:
        tree = read_latex(span.text)
    except Unshowable:
        return f"<code>{escaped(span.typed)}</code>"  # MathJax leaves code alone.
    latex = _for_mathjax(span.text)
    if tree.kind == "lines":  # MathJax 3 breaks lines only in an environment.
        latex = rf"\begin{{gathered}}{latex}\end{{gathered}}"
    # Canvas does not look for \[.
    return _DISPLAYED % maths(rf"\displaystyle {latex}") if span.is_block else maths(latex)


def _for_mathjax(source: str) -> str:
    def standing_in(found: re.Match[str]) -> str:
        return " " + STAND_INS[found[1]] if found[1] in STAND_INS else found[0]

    latex = re.sub(r"\\([A-Za-z]+|.)", standing_in, with_signs_escaped(" ".join(source.split())))
    return _ENVIRONMENT.sub(lambda found: f"{found[1]}{{{_WITHIN_A_LINE[found[2]]}}}", latex)


def paragraph(*pieces: str) -> str:
    joined = " ".join(filter(None, pieces))
    return joined and f"<p>{joined}</p>"


def table(rows: Iterable[Sequence[str]], heading: Sequence[str] = ()) -> str:
    def row_of(tag: str, cells: Sequence[str]) -> str:
        inner = "".join(f"<{tag}>{cell}</{tag}>" for cell in cells)
        return inner and f"<tr>{inner}</tr>"

    body = row_of("th", heading) + "".join(row_of("td", row) for row in rows)
    return f"{_TABLE}{body}</table>"


def _highlighted(source: str) -> str:
    formatter = HtmlFormatter(nowrap=True, noclasses=True)
    marked_up: str = highlight(printable(source), PythonLexer(stripnl=False), formatter)
    return marked_up.removesuffix("\n")


def _image(picture: Picture, attach: Attach) -> str:
    # Moodle's filter would put a tag around $$…$$, even inside an attribute.
    description = html.escape(printable(picture.description))
    description = _MAY_OPEN_MATHS.sub(lambda sign: f"&#{ord(sign[0])};", description)
    size = f'width="{picture.width}" style="max-width: 100%"'
    return f'<p><img src="{attach(picture)}" alt="{description}" {size}></p>'


def figure_html(figure: Figure, attach: Attach, shown: Callable[[str], str] = prose) -> str:
    if isinstance(figure, Code):
        lines = enumerate(_highlighted(figure.source).split("\n"), 1)
        numbered = (f'<span style="color: #666">{at:2}</span>  {line}' for at, line in lines)
        return f'<pre style="{_CODE_STYLE}; padding: 0.6em">{"<br>".join(numbered)}</pre>'
    if isinstance(figure, Table):
        heading, *rows = ([shown(cell) for cell in row] for row in figure.rows)
        return table(rows, heading)
    return _image(plot_picture(figure), attach)


def stem(question: Question, attach: Attach) -> str:
    """Everything that comes before the parts."""
    diagram, style = statement.diagram(question), Latex(question.notation)
    facts = (
        statement.definitions(question, style),
        [statement.equation(question, quantity, style) for quantity in question.given],
        statement.lookups(question, style),
    )
    pieces = [
        *(paragraph(prose(text.strip())) for text in (question.text, statement.rules(question))),
        _image(diagram, attach) if diagram else "",
        *(paragraph(",\N{EM SPACE}".join(map(maths, group))) for group in facts),
        *(figure_html(figure, attach) for figure in question.figures),
    ]
    return "".join(pieces)


def lines_to_order(part: OrderPart) -> str:
    def shown(line: str) -> str:
        if part.is_code:
            return f'<code style="{_CODE_STYLE}">{_highlighted(line)}</code>'
        return prose(line)

    lines = (f"<strong>{letter}.</strong> {shown(line)}" for letter, line in lettered_lines(part))
    return paragraph("<br>".join(lines))


def solution(question: Question, worked: Worked) -> str:
    pieces, style = [], Latex(question.notation)
    for line in worked.lines:
        why = line.why and f"{prose(line.why)}<br>"
        pieces.append(why + maths(statement.worked_line(line, style)))
    pieces += map(prose, statement.remarks(worked))
    if answer := statement.typeset_answer(question, worked.part, style):
        pieces.append(f"<strong>Answer:</strong> {maths(answer)}")
    return "".join(map(paragraph, pieces))
