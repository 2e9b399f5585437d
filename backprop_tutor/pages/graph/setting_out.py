"""A question's own values, under the names that a page may call them."""

import re

import numpy as np

from backprop_tutor.notation.formula import Name
from backprop_tutor.notation.in_force import in_force
from backprop_tutor.notation.labels import label
from backprop_tutor.notation.spelling import ids_typed
from backprop_tutor.notation.symbols import gradient_sides, symbol
from backprop_tutor.pages.graph.ledger import PageValue, Role
from backprop_tutor.pages.graph.reader import Reader
from backprop_tutor.pages.text.markup import plain_text
from backprop_tutor.pages.text.names import key_of
from backprop_tutor.questions.parts import NumberPart, scalar
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.training import model_of


def with_whole_labels(text: str, question: Question) -> str:
    """A label of several words, such as "scaled y", is one name."""
    stems = {symbol(name).stem for name in question.working.names if not symbol(name).is_gradient}
    for stem in sorted((stem for stem in stems if "_" in stem), key=len, reverse=True):
        ways = (*ids_typed(stem), plain_text(label(stem)))
        words = "|".join(re.escape(way.replace("_", " ")) for way in ways)
        text = re.sub(rf"\b(?:{words})(?!\w)", in_force().typed(stem), text)
    return text


def set_out(question: Question, reader: Reader) -> None:
    """Each goes by its label and by its id."""
    ledger, working = reader.ledger, question.working
    model = model_of(question.problem) if question.problem else None
    gradients = {name for name in working.names if symbol(name).is_gradient}
    forward = {step.name for step in model.forward} if model else working.steps.keys() - gradients
    ledger.backward |= gradients
    if (letter := in_force().activation) and working.plan.activation:
        reader.functions.of_the_question[letter] = working.plan.activation
    ledger.fed_forward |= {
        used
        for step in working.steps.values()
        if step.name in forward
        for used in step.formula.names
    }
    reader.derivatives.losses.differentiated.update([model.output] if model else [])
    asked = (part.quantity for part in question.parts if isinstance(part, NumberPart))
    arrays = [quantity for quantity in (*question.given, *asked) if quantity.shape]
    named = [*arrays, *map(scalar, (*working.givens, *working.steps))]
    for one in sorted(named, key=lambda one: symbol(one.name).is_gradient):
        first = one.cells[0]
        role: Role = (
            "given" if first in working.givens else "node" if first in forward else "update"
        )
        if role == "update" and model and symbol(first).timeless in model.parameters:
            ledger.starts.add(one.name)
        cells = np.array([*map(Name, one.cells)], dtype=object).reshape(one.shape)
        if not (sides := gradient_sides(one.name)):
            for spelling in _ways(one.name):
                reader.scope.bind(spelling, PageValue(label(one.name), cells, role))
        elif not model or symbol(sides[1]).time:
            by = reader.scope.find(in_force().typed(sides[1])) or _stand_in(sides[1], reader)
            known = reader.derivatives.of_the_question.setdefault(tuple(by.ids), {})
            gradient = PageValue(label(one.name), cells, "gradient")
            known |= {key_of(top): gradient for top in _ways(sides[0])}


def _stand_in(name: str, reader: Reader) -> PageValue:
    """For the z of ∂R/∂z, where z itself has no value. No formula can use it."""
    quantity = PageValue(label(name), np.array(Name(name), dtype=object), "given")
    reader.derivatives.without_values |= {key_of(way): quantity for way in _ways(name)}
    return quantity


def _ways(name: str) -> tuple[str, ...]:
    return *ids_typed(name), plain_text(label(name))
