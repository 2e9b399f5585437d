"""A graph from its fields in a file, with its names checked, and back again."""

import re
from collections.abc import Collection

from backprop_tutor.banks.faults import Place
from backprop_tutor.banks.plain_data import Data, kept, numeral
from backprop_tutor.banks.problem_schema import GraphSpec
from backprop_tutor.errors import suggestion
from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.printing import SOURCE
from backprop_tutor.notation.reading import read_name
from backprop_tutor.solver.problems import Graph
from backprop_tutor.solver.working import Cycle, in_order


def checked_name(written: str, place: Place) -> str:
    name = read_name(written)
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]{0,59}", name):
        place.report("this cannot be a name. Use a letter, then letters, digits or _, as in w1")
    return name


def check_names(formula: Formula, known: Collection[str], place: Place) -> None:
    for name in formula.names:
        if name not in known:
            cure = suggestion(name, known) or "Define it first."
            if name == "e":
                cure = "For Euler's number write exp(1), and for e^x write exp(x)."
            place.report(f"'{name}' is not defined or a known function. {cure}")


def graph_from(spec: GraphSpec, place: Place) -> Graph:
    names: dict[str, str] = {}
    for section in ("inputs", "constants", "nodes"):
        for written in getattr(spec, section):
            here = place.at(section, written)
            if (name := checked_name(written, here)) in names:
                here.report("this name is used twice. Rename one")
            names[name] = written
    nodes = {read_name(written): formula for written, formula in spec.nodes.items()}
    for name, formula in nodes.items():
        check_names(formula, names, place.at("nodes", names[name]))
    try:
        order = in_order(nodes)
    except Cycle as cycle:
        place.at("nodes", names[cycle.name]).report(str(cycle))
        order = list(nodes)
    if order[-1] != (output := list(nodes)[-1]):
        here = place.at("nodes", names[output])
        here.report(f"the last node is the output, but {order[-1]} uses it. Put the output last")
    return Graph(
        inputs=tuple((read_name(name), value) for name, value in spec.inputs.items()),
        nodes=tuple((name, nodes[name]) for name in order),
        constants=tuple((read_name(name), value) for name, value in spec.constants.items()),
        steps=spec.steps,
    )


def graph_data(problem: Graph) -> Data:
    return kept(
        kind="graph",
        inputs={name: numeral(value) for name, value in problem.inputs},
        constants={name: numeral(value) for name, value in problem.constants},
        nodes={name: SOURCE.text(formula) for name, formula in problem.nodes},
    )
