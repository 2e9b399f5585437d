"""What every typeset format says of a question, whatever its markup."""

from string import ascii_lowercase

from backprop_tutor.exports.pictures.graph_picture import graph_picture
from backprop_tutor.exports.pictures.network_picture import network_in_words, network_picture
from backprop_tutor.exports.pictures.svg import Picture
from backprop_tutor.exports.typesetting import Typeset
from backprop_tutor.notation.formula import Name, Num
from backprop_tutor.questions.explaining import Worked
from backprop_tutor.questions.parts import FormulaPart, NumberPart, Part, Quantity
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.graph import whole_nodes
from backprop_tutor.solver.lines import Line
from backprop_tutor.solver.networks.layout import Layout
from backprop_tutor.solver.problems import Graph, Network


def diagram(question: Question) -> Picture | None:
    """None if there is no problem, or it is too large to draw."""
    problem = question.problem
    if isinstance(problem, Network):
        return network_picture(Layout.of(problem), question.notation)
    return graph_picture(whole_nodes(problem), question.notation) if problem else None


def rules(question: Question) -> str:
    """With all that the diagram shows of a network, for those who cannot see it."""
    if isinstance(question.problem, Network):
        return f"{network_in_words(Layout.of(question.problem))} {question.rules}"
    return question.rules


def definitions(question: Question, style: Typeset) -> list[str]:
    nodes = whole_nodes(question.problem) if isinstance(question.problem, Graph) else ()
    return [f"{style.text(Name(name))} = {style.text(formula)}" for name, formula in nodes]


def equation(question: Question, quantity: Quantity, style: Typeset) -> str:
    name, sign, value = question.equation(quantity, style)
    return style.chain(name, [(sign, value)])


def lookups(question: Question, style: Typeset) -> list[str]:
    return [
        style.chain(style.text(call), [("≈", style.text(Num(value)))])
        for call, value in question.lookups
    ]


def worked_line(line: Line, style: Typeset) -> str:
    return style.chain(style.text(Name(line.step.name)), line.stages(style))


def typeset_answer(question: Question, part: Part, style: Typeset) -> str:
    """Empty for a part that is answered in letters."""
    if isinstance(part, NumberPart):
        return equation(question, part.quantity, style)
    return style.text(part.key) if isinstance(part, FormulaPart) else ""


def remarks(worked: Worked) -> tuple[str, ...]:
    """The solution's notes, less the one that the typeset answer repeats."""
    part = worked.part
    is_repeated = isinstance(part, FormulaPart) or (
        isinstance(part, NumberPart) and part.quantity.shape
    )
    return worked.notes[1:] if is_repeated else worked.notes


def part_label(question: Question, index: int) -> str:
    """(a), (b) and so on, or numbers if there are too many. A lone part has none."""
    count = len(question.parts)
    if count == 1:
        return ""
    return f"({ascii_lowercase[index] if count <= len(ascii_lowercase) else index + 1})"
