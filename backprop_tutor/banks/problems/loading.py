"""From a problem file to a problem, checking its size and that it has values."""

from contextlib import suppress
from dataclasses import replace

from backprop_tutor.banks.problems.graphs import graph_from
from backprop_tutor.banks.problems.network_schema import NetworkSpec
from backprop_tutor.banks.problems.networks import network_from
from backprop_tutor.banks.problems.schema import LARGEST_PASS, GraphSpec, spec_for
from backprop_tutor.banks.problems.update_rules import update_from
from backprop_tutor.banks.reading.faults import Place
from backprop_tutor.banks.reading.fields import validated
from backprop_tutor.errors import TutorError
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.notation.formula import Formula, Op
from backprop_tutor.notation.symbols import symbol, whole_of
from backprop_tutor.solver.problems import Graph, Network, Problem
from backprop_tutor.solver.training import model_of, steadied, working_of
from backprop_tutor.solver.working import NoValue, Working

MOST_PARAMETERS = 5_000
LARGEST_RUN = 600_000
"""The size of a pass times the update steps."""


def read_problem(place: Place, notation: Notation = USUAL) -> Problem:
    if spec := validated(spec_for(place.node), place):
        problem = problem_from(spec, place, notation)
        solved_working(problem, place, notation)
    place.raise_faults()
    return problem


def problem_from(spec: NetworkSpec | GraphSpec, place: Place, notation: Notation) -> Problem:
    problem = (
        network_from(spec, place, notation)
        if isinstance(spec, NetworkSpec)
        else graph_from(spec, place)
    )
    if spec.update:
        problem = replace(problem, update=update_from(spec.update, place.at("update")))
    elif spec.steps > 1:
        place.at("steps").report("steps need a rule. Add 'update: {rule: gd, rate: 0.1}'")
    _check_size(problem, place)
    place.raise_faults()
    with suppress(TutorError):  # `solved_working` reports it, with its place.
        return steadied(problem)
    return problem


def solved_working(problem: Problem, place: Place, notation: Notation) -> Working:
    try:
        working = working_of(problem, notation).solved()
    except NoValue as error:
        node = (symbol(error.name).by or symbol(error.name)).base
        is_input = isinstance(problem, Graph) and node in dict(problem.inputs)
        here = place.at("inputs" if is_input else "nodes", whole_of(node))
        here.report(f"{error}. Change the numbers that lead to it")
    except TutorError as error:
        place.report(str(error))
    place.raise_faults()
    if isinstance(problem, Graph) and problem.arrays:
        _check_array_names(working, place)
    return working


def _check_array_names(working: Working, place: Place) -> None:
    """An update's own names are kept apart from those of cells, but not those of whole arrays."""
    arrays = {whole_of(name) for name in working.names if whole_of(name) != name}
    if clashes := arrays & working.names:
        place.at("update").report(f"the update needs the name '{min(clashes)}' too. Rename yours")
    place.raise_faults()


def _check_size(problem: Problem, place: Place) -> None:
    if isinstance(problem, Network):
        shapes = [(len(layer.weights), len(layer.weights[0])) for layer in problem.layers]
        parameters = sum(rows * columns for rows, columns in shapes)
        parameters += sum(len(layer.biases) for layer in problem.layers)
        size, measure = parameters * len(problem.x), "parameters × examples"
        if problem.update and problem.update.rule == "spectral":
            size += sum(rows * columns * min(rows, columns) * 5 for rows, columns in shapes)
            measure += ", with the spectral step's share,"
    else:
        parameters = len(problem.inputs)
        size, measure = sum(_size(formula) for _, formula in problem.nodes), "the graph's size"
        if problem.arrays and problem.update and problem.update.rule == "spectral":
            # Each entry's step has the whole of its gradient in it.
            blocks = model_of(problem).blocks
            size += sum(len(block.flat) ** 2 for block in blocks)
            measure += ", with the spectral step's share,"
    if parameters > MOST_PARAMETERS:
        place.report(f"{parameters:,} parameters is over the limit of {MOST_PARAMETERS:,}")
    elif size > LARGEST_PASS * (10 if "spectral" in measure else 1):
        place.report(f"{measure} is {size:,}, over the limit of {LARGEST_PASS:,}. Make it smaller")
    elif size * problem.steps > LARGEST_RUN:
        place.at("steps").report(
            f"{measure} × steps is {size * problem.steps:,}, over the limit of {LARGEST_RUN:,}. "
            f"Take at most {LARGEST_RUN // size:,} steps"
        )


def _size(formula: Formula) -> int:
    """Each factor's slope repeats all the others, so a long product counts for more."""
    products = (p for p in formula.walk() if isinstance(p, Op) and p.op in ("*", "max", "min"))
    return sum(1 for _ in formula.walk()) + sum(len(p.args) ** 2 // 10 for p in products)
