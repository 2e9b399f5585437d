"""Reads a question as a student would: from what it shows, and not from its working."""

import re

from backprop_tutor.banks.builtin.deck import kinds
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.questions.figures import Plot, Table
from backprop_tutor.questions.parts import ChoicePart, NumberPart
from backprop_tutor.topics.index import LEVELS
from tests.support import of_kind

_AS_PYTHON = str.maketrans(
    {"−": "-", "\N{NO-BREAK SPACE}": " ", "²": "**2", "³": "**3", "⁴": "**4"}
)


def draws(topic, kind, count=30):
    (level,) = (level for level in LEVELS if kind in kinds(topic, level))
    return of_kind(topic, level, kind, count)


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


def _floats(question, quantity):
    """A number, a list or a list of rows."""
    grid = quantity.rows({cell: float(question.working[cell]) for cell in quantity.cells})
    return [grid[0][0], grid[0], grid][len(quantity.shape)]


def given(question):
    return {quantity.name: _floats(question, quantity) for quantity in question.given}


def keys(question):
    return [float(question.working[cell]) for cell in question.asked]


def keys_by_name(question):
    parts = (part for part in question.parts if isinstance(part, NumberPart))
    return {part.name: _floats(question, part.quantity) for part in parts}


def right_option(question, name=None):
    """The name is needed only if the question has several choices."""
    choices = (part for part in question.parts if isinstance(part, ChoicePart))
    (part,) = (part for part in choices if name in (None, part.name))
    return part.options[part.right].text


def marked(question, name, answer):
    (part,) = (part for part in question.parts if part.name == name)
    return Attempt(question).mark(part, str(answer))


def named_mistakes(question, name, typed):
    mark = marked(question, name, f"{round(typed, 9):#.10g}")
    assert mark.verdict == "wrong", (mark, question.working.givens)
    return mark.mistakes
