"""What ties a handed-in answer to the question that was on the screen."""

import json
from hashlib import sha256

from backprop_tutor.notation.printing import SOURCE
from backprop_tutor.questions.figures import Code, Figure, Table
from backprop_tutor.questions.parts import lettered_lines
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Network


def fingerprint_of(question: Question) -> str:
    """Of the words and numbers that a set stores and a student is shown, and of no key.

    Handouts store it, so it must not change between releases.
    """
    cells = sorted({cell for quantity in question.given for cell in quantity.cells})
    shown = [
        _words(question.text),
        [[cell, f"{float(question.working[cell]):.9g}"] for cell in cells],
        [_figure(figure) for figure in question.figures],
        [
            [part.name, _words(part.prompt), [_words(text) for _, text in lettered_lines(part)]]
            for part in question.parts
        ],
        _rules(question),
    ]
    return sha256(json.dumps(shown).encode()).hexdigest()[:16]


def _words(text: str) -> str:
    return "".join(text.split())


def _figure(figure: Figure) -> object:
    if isinstance(figure, Code):
        return _words(figure.source)
    if isinstance(figure, Table):
        return [list(map(_words, row)) for row in figure.rows]
    return [[f"{n + 0.0:.5g}" for point in line.points for n in point] for line in figure.series]


def _rules(question: Question) -> object:
    problem = question.problem
    if problem is None:
        return None
    rule = problem.update and problem.update.rule
    if isinstance(problem, Network):
        turned = ["turned"] * problem.turns_residual
        return [rule, problem.loss, [layer.activation for layer in problem.layers], *turned]
    return [rule, [_words(f"{name}={SOURCE.text(formula)}") for name, formula in problem.nodes]]
