"""A solved problem for a notebook, whose own MathJax sets the formulas."""

from base64 import b64encode
from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter

from backprop_tutor.exports import statement
from backprop_tutor.exports.pictures.svg import Picture
from backprop_tutor.exports.typesetting import Latex
from backprop_tutor.exports.web_markup import escaped, maths, paragraph, stem
from backprop_tutor.outlines.solution import ending, long_run, opening, staged_lines
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.training import Solved

MOST_LINES_TYPESET = 300
"""Many more would freeze the browser."""


def solution_html(solution: Solved) -> str:
    pieces = [_heading("Problem"), stem(opening(solution), _inlined), *_working(solution)]
    if run := long_run(solution):
        title, figures = run
        pieces += [
            _heading(title),
            stem(Question("", (), solution.working, figures=figures), _inlined),
        ]
    if end := ending(solution):
        title, values = end
        pieces += [_heading(title), stem(values, _inlined)]
    return f'<div style="overflow-x: auto">{"".join(pieces)}</div>'


def _working(solution: Solved) -> Iterator[str]:
    lines = staged_lines(solution)
    for title, stage in groupby(islice(lines, MOST_LINES_TYPESET), key=itemgetter(0)):
        yield _heading(title)
        for _, line in stage:
            if line.why:
                yield f'<div style="opacity: 0.75; margin-top: 0.8em">{escaped(line.why)}</div>'
            worked = maths(statement.worked_line(line, Latex(line.notation)))
            yield f'<div style="margin: 0.5em 0 0.5em 1.5em">{worked}</div>'
    if next(lines, None):
        yield paragraph(
            f"These are the first {MOST_LINES_TYPESET} lines.",
            "<code>print(solution)</code> gives them all.",
        )


def _heading(title: str) -> str:
    return f"<h4>{escaped(title)}</h4>"


def _inlined(picture: Picture) -> str:
    return f"data:image/svg+xml;base64,{b64encode(picture.svg.encode()).decode()}"
