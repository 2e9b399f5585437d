"""The wrong answers that a marker is likeliest to meet, and the mistake behind each."""

from collections.abc import Iterator
from typing import NamedTuple

from backprop_tutor.exports.typesetting import Typeset
from backprop_tutor.marking.diagnosis.outcomes import Outcomes
from backprop_tutor.marking.diagnosis.routes import route_to
from backprop_tutor.marking.equality import agree
from backprop_tutor.notation.formula import Num
from backprop_tutor.notation.numbers import tidy
from backprop_tutor.questions.parts import ChoicePart, FormulaPart, NumberPart, Part, letters
from backprop_tutor.questions.question import Question


class WrongAnswer(NamedTuple):
    answer: str
    did: str
    is_maths: bool = True


def likely_wrong(question: Question, index: int, style: Typeset) -> Iterator[WrongAnswer]:
    """For one part, the likeliest first, from right answers to the parts before it."""
    said: set[str] = set()
    for wrong in _wrong_answers(question, question.parts[index], index, style):
        if said.isdisjoint((wrong.answer, wrong.did)):
            said |= {wrong.answer, wrong.did}
            yield wrong


def _wrong_answers(
    question: Question, part: Part, index: int, style: Typeset
) -> Iterator[WrongAnswer]:
    if isinstance(part, NumberPart):
        earlier = (p.quantity.cells for p in question.parts[:index] if isinstance(p, NumberPart))
        yield from _numbers(question, part, question.supplied.union(*earlier), style)
    elif isinstance(part, FormulaPart):
        for slip in part.slips:
            if not agree(question.working, part, part.key, slip.formula):
                yield WrongAnswer(style.text(slip.formula), slip.mistake.did_in(question.notation))
    elif isinstance(part, ChoicePart):
        for at, option in enumerate(part.options):
            if option.mistake:
                did = option.mistake.did_in(question.notation)
                yield WrongAnswer(letters([at]), did, is_maths=False)
    else:
        for wrong in part.misorders:
            order = letters(wrong.lines).replace(" ", " before ")
            yield WrongAnswer(order, wrong.mistake.did_in(question.notation), is_maths=False)


def _numbers(
    question: Question, part: NumberPart, known: frozenset[str], style: Typeset
) -> Iterator[WrongAnswer]:
    quantity = part.quantity
    outcomes = Outcomes(question, part, route_to(question, part, known), {})
    chances = outcomes.by_usual_mistake
    for outcome in sorted(chances, key=lambda outcome: -chances[outcome]):
        numbers = zip(quantity.cells, outcome.method.numbers, strict=True)
        right = outcomes.right.method
        if astray := [cell for cell, number in numbers if not right.accepts_cell(cell, number)]:
            texts = {
                cell: style.text(
                    Num(tidy(outcome.values[cell], question.working.shown_figures(cell)))
                )
                for cell in quantity.cells
            }
            answer = style.array(quantity.rows(texts)) if quantity.shape else texts[astray[0]]
            causes = outcome.causes(astray[0])
            did = " and ".join(cause.mistake.did_in(question.notation) for cause in causes)
            yield WrongAnswer(answer, did)
