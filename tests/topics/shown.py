"""A question's numbers as plain floats, for checking its keys by other means."""

from backprop_tutor.banks.deck import kinds
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.topics.index import LEVELS
from tests.support import of_kind


def draws(topic, kind, count=30):
    (level,) = (level for level in LEVELS if kind in kinds(topic, level))
    return of_kind(topic, level, kind, count)


def _floats(question, quantity):
    rows = quantity.rows({cell: float(question.working[cell]) for cell in quantity.cells})
    return [rows[0][0], rows[0], rows][len(quantity.shape)]


def given(question):
    return {quantity.name: _floats(question, quantity) for quantity in question.given}


def keys(question):
    parts = (part for part in question.parts if isinstance(part, NumberPart))
    return {part.name: _floats(question, part.quantity) for part in parts}


def right_option(part):
    return part.options[part.right].text


def marked(question, name, answer):
    (part,) = (part for part in question.parts if part.name == name)
    return Attempt(question).mark(part, str(answer))
