"""Reads a question as a student would: from what it shows, and not from its working."""

import re

from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.questions.figures import Plot, Table
from backprop_tutor.questions.parts import ChoicePart, NumberPart

_AS_PYTHON = str.maketrans(
    {"−": "-", "\N{NO-BREAK SPACE}": " ", "²": "**2", "³": "**3", "⁴": "**4"}
)


def plain(text):
    return text.translate(_AS_PYTHON)


def stated(text, pattern):
    """The number at the # of the pattern."""
    return float(re.search(pattern.replace("#", r"(-?[0-9]+(?:\.[0-9]+)?)"), plain(text))[1])


def stated_curve(question, before, letter):
    """The polynomial that follows the words given, as a function."""
    written = re.search(f"{before}((?:[-+ *0-9]|{letter})+)", plain(question.text))[1]
    source = re.sub(f"(?<=[0-9]){letter}", f"*{letter}", written)
    return eval(f"lambda {letter}: {source}")


def rows(question):
    (table,) = (figure for figure in question.figures if isinstance(figure, Table))
    return {plain(name): [plain(cell) for cell in cells] for name, *cells in table.rows}


def number_row(question, name):
    return [float(cell) for cell in rows(question)[name]]


def plotted(question):
    (plot,) = (figure for figure in question.figures if isinstance(figure, Plot))
    return {series.label: series.points for series in plot.series}


def keys(question):
    parts = (part for part in question.parts if isinstance(part, NumberPart))
    return [float(question.working[cell]) for part in parts for cell in part.quantity.cells]


def right_option(question):
    (part,) = (part for part in question.parts if isinstance(part, ChoicePart))
    return part.options[part.right].text


def named_mistakes(question, name, typed):
    (part,) = (part for part in question.parts if part.name == name)
    mark = Attempt(question).mark(part, f"{round(typed, 9):.10g}")
    assert mark.verdict == "wrong"
    return mark.mistakes
