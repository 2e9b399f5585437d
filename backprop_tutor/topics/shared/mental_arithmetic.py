"""Questions that need no calculator."""

from collections.abc import Iterator

from backprop_tutor.notation.formula import Formula, Op
from backprop_tutor.notation.numbers import is_short
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.questions.question import Question
from backprop_tutor.topics.random_draws import Draw, require

_MOST_FIGURES = 3


def without_calculator(draw: Draw, question: Question) -> Question:
    """Draws again if an exact number on the way is long, unless an instructor chose the numbers."""
    for step in () if draw.is_given_numbers else question.route:
        for piece in _pieces(step.formula):
            value = evaluate(piece, question.working.values)
            require(not value.is_Rational or is_short(value, _MOST_FIGURES), "a number is long")
    return question


def _pieces(formula: Formula) -> Iterator[Formula]:
    """With each running total and product, from the left."""
    for piece in formula.walk():
        yield piece
        if isinstance(piece, Op) and piece.op in ("+", "*"):
            yield from (Op(piece.op, piece.args[:end]) for end in range(2, len(piece.args)))
