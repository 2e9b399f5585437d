"""A question's own values, under the names that a page may call them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.arrays.operations import single
from backprop_tutor.notation.formula import Name
from backprop_tutor.notation.spelling import ids_typed
from backprop_tutor.notation.symbols import after, gradient_sides, symbol
from backprop_tutor.notation.written.latex import plain_tokens
from backprop_tutor.notation.written.parser import parse_written
from backprop_tutor.notation.written.tree import Symbol
from backprop_tutor.notation.written.vocabulary import Vocabulary
from backprop_tutor.pages.model.graph import Sides
from backprop_tutor.pages.model.heads import name_in
from backprop_tutor.pages.model.scope import Scope
from backprop_tutor.pages.model.tidying import with_time
from backprop_tutor.pages.reading.phrases import in_symbols, with_whole_names
from backprop_tutor.questions.parts import NumberPart, scalar
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.training import model_of


def labels_of(question: Question) -> set[str]:
    """Returns the words of each name that the question has, such as "z" and "scaled y"."""
    names = {side for name in question.working.names for side in gradient_sides(name) or (name,)}
    stems = {symbol(name).stem for name in names}
    notation = question.notation
    ways = (way for stem in stems for way in (*ids_typed(stem, notation), notation.label(stem)))
    words = {way.replace("_", " ") for way in ways}
    stages = (name for name in names if symbol(name).stage in ("clipped", "clamped"))
    return words | {f"{symbol(name).stage} {symbol(name).stem}" for name in stages}


def set_out(question: Question, scope: Scope) -> None:
    """Puts the question's working into the graph. Each value goes by its label and by its id."""
    graph, working = scope.graph, question.working
    model = model_of(question.problem) if question.problem else None
    graph.problem = working
    graph.steps |= working.steps
    graph.values |= working.givens
    scope.fixed |= working.names
    forward = {step.name for step in model.forward} if model else set(working.steps)
    for name in working.names:
        if sides := gradient_sides(name):
            graph.sides[name] = Sides(*sides)
            graph.backward.add(name)
        elif name in forward:
            graph.first_user |= dict.fromkeys(working.steps[name].formula.names, name)
        elif model and name in working.steps and symbol(name).timeless in model.parameters:
            graph.starts.add(name)
    if (letter := question.notation.activation) and working.plan.activation:
        scope.activations[letter] = working.plan.activation
        scope.outline.functions.add(letter)
    _bind_names(question, scope)
    _bind_later_losses(question, scope)
    if model:
        scope.derivatives.losses.of_the_problem = next(_symbols(model.output, question), None)
        for name in working.names:
            for rounds in (1, 2):
                if (new := after(name, 1, rounds)) in working.names:
                    scope.fixed_updates[name] = new


def _bind_names(question: Question, scope: Scope) -> None:
    asked = (part.quantity for part in question.parts if isinstance(part, NumberPart))
    arrays = [quantity for quantity in (*question.given, *asked) if quantity.shape]
    names = (*question.working.givens, *question.working.steps)
    sides = (side for name in names for side in gradient_sides(name) or ())
    for one in (*arrays, *map(scalar, dict.fromkeys((*names, *sides)))):
        cells = np.array([*map(Name, one.cells)], dtype=object).reshape(one.shape)
        for name in () if gradient_sides(one.name) else _symbols(one.name, question):
            scope.bind(name, cells)
            if not one.shape:
                scope.graph.symbols.setdefault(one.name, name)


def _bind_later_losses(question: Question, scope: Scope) -> None:
    """A page's ∂R/∂w(1) is of R(1). Where the question has only an R, that is the one."""
    for top, by in filter(None, map(gradient_sides, question.working.names)):
        if symbol(top).timeless == top and symbol(by).timeless != by:
            for loss, later in product(_symbols(top, question), _symbols(by, question)):
                name = replace(loss, above=(*loss.above, *later.above[-1:]))
                scope.bound.setdefault(name, single(Name(top)))


def _symbols(name: str, question: Question) -> Iterator[Symbol]:
    labels, notation = labels_of(question), question.notation
    vocabulary = Vocabulary({one.replace(" ", "") for one in labels})
    vocabulary.stems = set(vocabulary.names)
    for spelling in dict.fromkeys((notation.label(name), *ids_typed(name, notation))):
        tokens = plain_tokens(f"{spelling}\n")
        tokens = in_symbols(with_whole_names(tokens, labels), vocabulary)[:-1]
        with suppress(TutorError):
            if found := name_in(with_time(parse_written(tokens, vocabulary))):
                yield found
