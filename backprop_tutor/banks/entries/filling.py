"""Putting a template's numbers into its problem and parts."""

from collections.abc import Sequence
from dataclasses import replace

from backprop_tutor.notation.arithmetic import Matrix
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.formula import Num, substitute
from backprop_tutor.questions.parts import FormulaPart, OrderPart, Part, lettered_lines
from backprop_tutor.solver.networks.layout import Layout
from backprop_tutor.solver.problems import Graph, Problem
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import require


def filled_problem(problem: Problem, working: Working) -> Problem:
    """With the working's numbers, since a variable may take the place of any of its own."""
    if isinstance(problem, Graph):
        return replace(
            problem,
            inputs=tuple((name, working.givens.get(name, old)) for name, old in problem.inputs),
            constants=tuple((n, working.givens.get(n, old)) for n, old in problem.constants),
        )
    layout = Layout.of(problem)
    numbers = layout.givens(problem) | working.givens

    def rows(names: Sequence[Sequence[str]]) -> Matrix:
        return tuple(tuple(numbers[name] for name in row) for row in names)

    layers = tuple(
        replace(layer, weights=rows(layout.weights(at)), biases=rows([layout.biases(at)])[0])
        for at, layer in enumerate(problem.layers)
    )
    x, y = rows(layout.per_example(-1)), rows(layout.targets)
    require(not layout.classes or y == problem.y, "a variable changed a hinge loss's right class")
    margin = numbers["margin"] if problem.loss == "hinge" else problem.margin
    return replace(problem, layers=layers, x=x, y=y, margin=margin)


def require_distinct(part: Part, working: Working, notation: Notation) -> None:
    """Refuses numbers that make two of the part's options, or lines to order, read the same."""
    # New names are left out, since two symbols may share one until the question is written out.
    working = working.in_notation(Notation(turns_residual=notation.turns_residual))
    is_code = isinstance(part, OrderPart) and part.is_code
    texts = [working.filled(text, is_code=is_code) for _, text in lettered_lines(part)]
    require(len(set(texts)) == len(texts), f"two options or lines of '{part.name}' read the same")


def in_its_symbols(part: FormulaPart, working: Working) -> FormulaPart:
    """A variable in the key that is not one of the part's symbols stands for its number."""
    numbers = {name: Num(working[name]) for name in part.key.names if name not in part.symbols}
    if not numbers:
        return part
    slips = (replace(slip, formula=substitute(slip.formula, numbers)) for slip in part.slips)
    return replace(part, key=substitute(part.key, numbers), slips=tuple(slips))
