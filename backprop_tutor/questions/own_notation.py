"""The notation of one question, in which no two symbols look alike."""

from collections.abc import Iterator
from dataclasses import replace

from backprop_tutor.notation.course_notation import USUAL, Notation, words_of
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.placeholders import symbols_in
from backprop_tutor.questions.figures import Code, Plot
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.parts import ChoicePart, FormulaPart, NumberPart, OrderPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Network, Problem

_PARAMETERS = ("w", "W", "b", "beta")


def in_course(problem: Problem, course: Notation) -> tuple[Problem, Notation]:
    """Returns someone's own problem and its notation, as the course has them.

    A network's residual is put the course's way round. A graph keeps the names that it has.
    """
    if not isinstance(problem, Network):
        return problem, USUAL
    problem = replace(problem, turns_residual=course.turns_residual)
    return problem, suited_to(problem_question(problem), course) if course.has_new_names else course


def suited_to(question: Question, notation: Notation) -> Notation:
    """Returns the notation without any new name that another of the question's symbols has.

    It finds the symbols by their placeholders, so the question's text must not be written out yet.
    """
    if not notation.has_new_names:
        return notation
    notation = replace(notation, lettered=_lettered(question) if notation.activation else "")
    values = {word for name in _values(question) for word in words_of(name)}
    in_prose = {name for text in set(_prose(question)) for name in symbols_in(text)}
    words = values.union(*map(words_of, in_prose))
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
    """Yields each text of the question that may have placeholders."""
    yield from (question.text, question.unwritten_rules(USUAL))
    for figure in question.figures:
        if isinstance(figure, Code):
            yield figure.source
        elif isinstance(figure, Plot):
            yield from (figure.x_label, figure.y_label, *(line.label for line in figure.series))
        else:
            yield from (cell for row in figure.rows for cell in row)
    for step in question.working.steps.values():
        yield from (step.meaning, step.why)
    one_of_each_kind = {step.why: step for step in question.route}.values()
    slips = [slip for step in one_of_each_kind for slip in step.slips]
    for part in question.parts:
        yield from (part.prompt, part.hint, part.why)
        if isinstance(part, ChoicePart):
            yield from (text for option in part.options for text in (option.text, option.says))
        elif isinstance(part, OrderPart):
            yield from (*part.lines, *(wrong.says for wrong in part.misorders))
        elif isinstance(part, FormulaPart):
            slips += part.slips
    for slip in slips:
        yield from (slip.says, slip.mistake.wording)
