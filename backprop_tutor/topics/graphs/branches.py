"""Backprop through the branches and merges of a small graph."""

from collections.abc import Mapping

from backprop_tutor.notation.formula import Formula, Op
from backprop_tutor.notation.numbers import as_decimal, exact, sign
from backprop_tutor.notation.reading import read_formula
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.parts import ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.problems import Graph
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require

VALUES = (-4, -3, -2, 2, 3, 4, 5)
SMALL_VALUES = (-3, -2, 2, 3)
LARGEST = 200

Nodes = Mapping[str, str]

# In each of these x reaches f by two or more paths.
BRANCHING: tuple[Nodes, ...] = (
    {"p": "x + y", "q": "x*y", "f": "p*q"},
    {"p": "x*y", "q": "x - y", "f": "p*q"},
    {"p": "x^2", "q": "x + y", "f": "p*q"},
    {"p": "x*y", "q": "p + x", "f": "q^2"},
    {"p": "x + y", "q": "p*x", "f": "q*y"},
    {"p": "max(x, y)", "q": "x*y", "f": "p*q"},
    {"p": "x*y", "q": "relu(p) + x", "f": "q^2"},
)
# Here a node branches too.
TANGLED: tuple[Nodes, ...] = (
    {"p": "x*y", "q": "p + z", "r": "p - x", "f": "q*r"},
    {"p": "x + y", "q": "p*z", "r": "p + x", "f": "q*r"},
    {"p": "x - y", "q": "p*z", "r": "max(p, z)", "f": "q*r"},
    {"p": "x*y", "q": "p + x", "r": "q*z", "f": "2*r + p^2"},
)

_PASSED_ON = {
    "a + b": "A sum hands the gradient to each of its inputs, whole.",
    "a - b": "A difference hands the gradient on, with a minus for what is subtracted.",
    "a*b": "A product multiplies the gradient by the other input.",
    "max(a, b)": "A max hands the whole gradient to the larger input, and none to the other.",
}


def parsed_nodes(nodes: Nodes) -> tuple[tuple[str, Formula], ...]:
    return tuple((name, read_formula(formula)) for name, formula in nodes.items())


def _one_of(draw: Draw, shapes: tuple[Nodes, ...]) -> Nodes:
    index: int = draw.one_for_all_tries(*range(len(shapes)))
    return shapes[index]


def _graph(draw: Draw, nodes: Nodes, options: tuple[int, ...] = VALUES) -> tuple[Graph, Working]:
    parsed = parsed_nodes(nodes)
    inputs = sorted({name for _, formula in parsed for name in formula.names} - nodes.keys())
    values = map(exact, draw.random.sample(options, len(inputs)))
    graph = Graph(tuple(zip(inputs, values, strict=True)), parsed)
    working = working_of(graph)
    require(all(abs(as_decimal(working[name])) <= LARGEST for name in working.steps))
    require(all(sign(working[name]) for name in nodes), "a node is 0")
    for _, formula in parsed:
        if isinstance(formula, Op) and formula.op == "max":
            require(len({working[name] for name in formula.names}) == 2, "a max is tied")
    return graph, working


def _excused(graph: Graph) -> list[str]:
    """Where a max or ReLU blocks a path, multiplying the paths looks like keeping that one."""
    parts = (part for _, formula in graph.nodes for part in formula.walk())
    blocks = any(isinstance(part, Op) and part.op in ("max", "relu") for part in parts)
    return [mistakes.PATHS_MULTIPLIED.id] if blocks else []


def one_node(draw: Draw) -> Question:
    merge = draw.one_for_all_tries(*_PASSED_ON)
    graph, working = _graph(draw, {"q": merge, "f": draw.one_of("q*c", "q^2")})
    text = (
        "The gradient of the output {@f} has come back as far as {@q}. Pass it on to {@a} and {@b}."
    )
    parts = [ask("df/da"), ask("df/db", why=_PASSED_ON[merge])]
    return problem_question(graph, text, parts, working=working, supplied=["q", "f", "df/dq"])


def two_paths(draw: Draw) -> Question:
    # Not x*a with x*b, whose two paths are always equal.
    p, q = draw.one_of(("x*a", "x + b"), ("x + a", "x*b"), ("x^2", "x + b"), ("x^2", "x*b"))
    nodes = {"p": p, "q": q, "f": "p*q"}
    graph, working = _graph(draw, nodes)
    text = (
        "{@x} is used twice. The gradient of the output {@f} has come back as far as {@p} and {@q}."
    )
    supplied = [*nodes, "df/dp", "df/dq"]
    return problem_question(graph, text, ["df/dx"], working=working, supplied=supplied)


def node_by_node(draw: Draw) -> Question:
    graph, working = _graph(draw, _one_of(draw, BRANCHING))
    text = "Work forward to the output {@f}, then take its gradient back, one node at a time."
    parts = ["p", "q", "f", "df/dq", "df/dp", "df/dy", "df/dx"]
    return problem_question(graph, text, parts, working=working, excused=_excused(graph))


def tangled_graph(draw: Draw) -> Question:
    graph, working = _graph(draw, _one_of(draw, TANGLED), (*SMALL_VALUES, 4))
    text = "Do both passes on paper, and give the gradient of the output {@f} at each input."
    parts = ["df/dx", "df/dy", "df/dz"]
    return problem_question(graph, text, parts, working=working, excused=_excused(graph))
