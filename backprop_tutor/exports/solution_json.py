"""A solved problem, for scripts."""

from typing import Any

from backprop_tutor.exports.json_numbers import json_number
from backprop_tutor.exports.network_json import network_results
from backprop_tutor.notation.numbers import in_full
from backprop_tutor.notation.printing import SOURCE
from backprop_tutor.notation.symbols import gradient_name
from backprop_tutor.solver.graph import groups_in
from backprop_tutor.solver.problems import Graph, Network
from backprop_tutor.solver.training import Solution


def solution_data(solution: Solution) -> dict[str, Any]:
    problem, working = solution.problem, solution.working
    data = (
        network_results(solution, problem)
        if isinstance(problem, Network)
        else _graph(solution, problem)
    )
    if problem.update:
        data["history"] = [json_number(loss) for loss in solution.losses]
    data["working"] = [
        {
            "name": name,
            "formula": SOURCE.text(step.formula),
            "value": json_number(working[name]),
            "exact": str(working[name]) if working[name].is_Rational else in_full(working[name]),
        }
        for name, step in working.steps.items()
    ]
    return data


def _graph(solution: Solution, graph: Graph) -> dict[str, Any]:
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
