"""A solved problem, for scripts."""

from collections.abc import Iterable
from typing import Any

from backprop_tutor.exports.solutions.json_numbers import json_number
from backprop_tutor.exports.solutions.network_json import network_results
from backprop_tutor.notation.numbers import in_full
from backprop_tutor.notation.printing import SOURCE
from backprop_tutor.notation.symbols import gradient_name
from backprop_tutor.outlines.solution import opening
from backprop_tutor.questions.explaining import lines_of
from backprop_tutor.solver.arrays.steps import Group
from backprop_tutor.solver.graph import groups_in, has_arrays
from backprop_tutor.solver.problems import Graph, Network
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.training import Solved
from backprop_tutor.solver.working import Working


def solution_data(solution: Solved) -> dict[str, Any]:
    problem, working = solution.problem, solution.working
    data = (
        network_results(solution, problem)
        if isinstance(problem, Network)
        else _graph(solution, problem)
    )
    if problem.update:
        data["history"] = [json_number(loss) for loss in solution.losses]
    steps: Iterable[Step] = working.steps.values()
    if has_arrays(problem):
        steps = (line.step for line in lines_of(opening(solution), working.steps))
    groups = {group.name: group for group in groups_in(problem, working.steps)}
    data["working"] = [
        _step(step, groups.get(step.name) or Group(step.name, (step.name,), ()), working)
        for step in steps
    ]
    return data


def _step(step: Step, group: Group, working: Working) -> dict[str, Any]:
    def exact(cell: str) -> str:
        return str(working[cell]) if working[cell].is_Rational else in_full(working[cell])

    return {
        "name": step.name,
        "formula": SOURCE.text(step.formula),
        "value": group.nested(lambda cell: json_number(working[cell])),
        "exact": group.nested(exact),
    }


def _graph(solution: Solved, graph: Graph) -> dict[str, Any]:
    output, start, final = graph.nodes[-1][0], solution.working, solution.final
    groups = groups_in(graph, (name for name, _ in graph.inputs))
    gradients = {
        group.name: group.nested(lambda cell: json_number(start[gradient_name(output, cell)]))
        for group in groups
    }
    data: dict[str, Any] = {"value": json_number(start[output]), "gradients": gradients}
    if graph.update:
        inputs = {
            group.name: group.nested(lambda cell: json_number(final[cell])) for group in groups
        }
        data["after"] = {"inputs": inputs, "value": json_number(final[output])}
    return data
