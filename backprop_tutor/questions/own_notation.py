"""The notation of one question, in which no two symbols look alike."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.in_force import USUAL, Notation, in_force, names_written, words_of
from backprop_tutor.notation.placeholders import with_symbols
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.parts import FormulaPart, NumberPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Network, Problem

Made = TypeVar("Made", bound=Question)

_PARAMETERS = ("w", "W", "b", "beta")


def in_own_notation(make: Callable[[], Made]) -> Made:
    """It is made in the usual names, to see which it has, and then again in those that suit it."""
    notation = in_force()
    if not notation.has_new_names:
        return make()
    with notation.in_usual_names.applied(), names_written() as written:
        question = make()
    with _suited(notation, question, written).applied():
        return make()


def notation_of(problem: Problem) -> Notation:
    """For someone's own problem. A graph has names of its own, and keeps them."""
    if not isinstance(problem, Network):
        return USUAL
    if not in_force().has_new_names:
        return in_force()
    return in_own_notation(lambda: problem_question(problem)).notation


def as_in_force(problem: Problem) -> Problem:
    """With the residual that way round, if it is a network, whenever it was made."""
    if isinstance(problem, Network):
        return replace(problem, turns_residual=in_force().turns_residual)
    return problem


def _suited(notation: Notation, question: Question, written: set[str]) -> Notation:
    notation = replace(notation, lettered=_lettered(question) if notation.activation else "")
    with names_written() as in_prose:
        for text in _prose(question):
            with_symbols(text)
    values = {word for name in _values(question) for word in words_of(name)}
    words = values.union(*map(words_of, written | in_prose))
    if "theta" not in values and "theta" in map(notation.word, _PARAMETERS):
        # In prose θ is any parameter, so a weight that is called θ is no other thing.
        words -= {"theta"}
    return notation.avoiding(words)


def _lettered(question: Question) -> str:
    """Only a network has rules, to say what the letter stands for."""
    if not isinstance(question.problem, Network):
        return ""
    function = question.working.plan.activation
    return function if function and FUNCTIONS[function].arity == 1 else ""


def _values(question: Question) -> Iterator[str]:
    yield from question.working.names
    yield from (quantity.name for quantity in question.given)
    for part in question.parts:
        yield from [part.name] if isinstance(part, NumberPart) else ()
        yield from part.symbols if isinstance(part, FormulaPart) else ()


def _prose(question: Question) -> Iterator[str]:
    """All that is written out only when it is shown."""
    yield question.unwritten_rules
    one_of_each_kind = {step.why: step for step in question.route}.values()
    slips = [slip for step in one_of_each_kind for slip in step.slips]
    yield from {
        text for step in question.working.steps.values() for text in (step.meaning, step.why)
    }
    for part in question.parts:
        yield from (part.hint, part.why)
        slips += part.slips if isinstance(part, FormulaPart) else ()
    yield from {text for slip in slips for text in (slip.says, slip.mistake.wording)}
