"""The wrong answers that a marker is likeliest to meet, and the mistake behind each."""

from collections.abc import Iterator
from typing import NamedTuple

from backprop_tutor.exports.typesetting import Typeset
from backprop_tutor.marking.diagnosis.outcomes import Outcomes
from backprop_tutor.marking.diagnosis.routes import route_to
from backprop_tutor.marking.equality import agree
from backprop_tutor.marking.keys import typed_number
from backprop_tutor.marking.policy import Method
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
    right = Method(part, question.rounded_work(part))
    for outcome in outcomes.by_usual_mistake:
        if (values := outcome.values) is None:
            continue
        if astray := [
            c for c in quantity.cells if not right.is_correct(c, typed_number(values[c]))
        ]:
            texts = {
                cell: style.text(Num(tidy(values[cell], question.working.shown_figures(cell))))
                for cell in quantity.cells
            }
            answer = style.array(quantity.rows(texts)) if quantity.shape else texts[astray[0]]
            causes = outcome.causes(astray[0])
            did = " and ".join(cause.mistake.did_in(question.notation) for cause in causes)
            yield WrongAnswer(answer, did)
