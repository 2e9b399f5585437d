"""Backprop through branches and merges, and the gradient of a shared weight."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from backprop_tutor.notation.formula import Formula, Op, operands
from backprop_tutor.notation.labels import label
from backprop_tutor.notation.numbers import Value, as_decimal, exact, sign
from backprop_tutor.notation.reading import read_formula
from backprop_tutor.questions.conventions import unbroken
from backprop_tutor.questions.from_problem import formula_part, problem_question
from backprop_tutor.questions.parts import NumberPart, Part, ask, vector
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.graph import graph_model
from backprop_tutor.solver.problems import Graph, Update
from backprop_tutor.solver.steps import Mistake, Step
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.drawing import Draw, question, require, require_friendly
from backprop_tutor.topics.shared.excerpts import excerpt, named, numbered, renamed, under

SHARING = "shared weights"

PATHS_AVERAGED = Mistake("paths-averaged", "averaged the paths instead of adding them")

VALUES = (-4, -3, -2, 2, 3, 4, 5)
SMALL_VALUES = (-3, -2, 2, 3)
MISSES = (-3, -2, 2, 3, 4)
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


def _parsed(nodes: Nodes) -> tuple[tuple[str, Formula], ...]:
    return tuple((name, read_formula(formula)) for name, formula in nodes.items())


def _one_of(draw: Draw, shapes: tuple[Nodes, ...]) -> Nodes:
    index: int = draw.settled(*range(len(shapes)))
    return shapes[index]


def _graph(draw: Draw, nodes: Nodes, options: tuple[int, ...] = VALUES) -> tuple[Graph, Working]:
    parsed = _parsed(nodes)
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


def _also_averaged(gradient: Step) -> Step:
    paths = len(operands(gradient.formula, "+"))
    says = f"Each of its {paths} uses moves the loss in full, so they are added, not averaged."
    return gradient.with_slips(PATHS_AVERAGED.slip(gradient.formula / paths, says))


def _of_squared_error(gradient: Step, *, is_halved: bool) -> Step:
    right = gradient.formula
    two = "The ½ cancels the 2 from the square." if is_halved else "The square brings down a 2."
    return gradient.with_slips(
        mistakes.LOSS_SIGN.slip(-right, "It is subtracted from y, so a minus sign appears."),
        mistakes.FACTOR_TWO.slip(2 * right if is_halved else right / 2, two),
    )


def one_node(draw: Draw) -> Question:
    merge = draw.settled(*_PASSED_ON)
    graph, working = _graph(draw, {"q": merge, "f": draw.one_of("q*c", "q^2")})
    text = "The gradient of the output f has come back as far as q. Pass it on to a and b."
    parts = [ask("df/da"), ask("df/db", why=_PASSED_ON[merge])]
    return problem_question(graph, text, parts, working=working, supplied=["q", "f", "df/dq"])


def two_paths(draw: Draw) -> Question:
    nodes = {"p": draw.one_of("x*a", "x^2", "x + a"), "q": "x*b", "f": "p*q"}
    graph, working = _graph(draw, nodes)
    text = "x is used twice. The gradient of the output f has come back as far as p and q."
    supplied = [*nodes, "df/dp", "df/dq"]
    return problem_question(graph, text, ["df/dx"], working=working, supplied=supplied)


def node_by_node(draw: Draw) -> Question:
    graph, working = _graph(draw, _one_of(draw, BRANCHING))
    text = "Work forward to the output f, then take its gradient back, one node at a time."
    parts = ["p", "q", "f", "df/dq", "df/dp", "df/dy", "df/dx"]
    return problem_question(graph, text, parts, working=working, excused=_excused(graph))


def _used_twice(draw: Draw, update: Update | None = None) -> tuple[Graph, Working]:
    """A chain of two units with the same weight."""
    w, x = draw.number((-2, -0.5, 0.5, 2, 3), "weights"), draw.number(SMALL_VALUES, "x")
    b = draw.number((-2, -1, 1, 2, 3), "biases")
    is_halved = draw.loss("squared", "half-squared") == "half-squared"
    nodes = _parsed({"h": "w*x + b", "f": "w*h", "R": f"{'0.5*' * is_halved}(y - f)^2"})
    unaimed = Graph((("w", w),), nodes, (("x", x), ("b", b)), update)
    y = working_of(unaimed)["f"] + draw.number(MISSES)
    graph = replace(unaimed, constants=(*unaimed.constants, ("y", y)))
    working = working_of(graph)
    require(sign(working["dR/dw"]), "the gradient is 0")
    at_loss = _of_squared_error(working.steps["dR/df"], is_halved=is_halved)
    return graph, working.extended(at_loss, _also_averaged(working.steps["dR/dw"]))


def shared_weight(draw: Draw) -> Question:
    graph, working = _used_twice(draw)
    text = "The same weight w is used twice on the way to the loss R. Find its gradient."
    parts = [*map(ask, ("h", "f", "dR/df", "dR/dh")), *under(SHARING, "dR/dw")]
    return problem_question(graph, text, parts, working=working)


@cache
def _convolution_steps(places: int) -> dict[str, Step]:
    """A kernel of two weights at so many places, under the loss ½Σ(y − z)²."""
    nodes = {f"z{k}": f"w1*x{k} + w2*x{k + 1}" for k in range(1, places + 1)}
    nodes["R"] = " + ".join(f"0.5*(y{k} - z{k})^2" for k in range(1, places + 1))
    inputs = (*numbered("w", 2), *numbered("x", places + 1))
    steps = renamed(graph_model(inputs, _parsed(nodes)), {})
    for name in numbered("dR/dz", places):
        steps[name] = _of_squared_error(steps[name], is_halved=True)
    return steps | {name: _also_averaged(steps[name]) for name in numbered("dR/dw", 2)}


def _convolution(draw: Draw, places: int) -> tuple[str, dict[str, Value | float]]:
    givens = named(numbered("w", 2), draw.random.sample(SMALL_VALUES, 2))
    givens |= named(numbered("x", places + 1), draw.random.sample(VALUES, places + 1))
    last = f"`{label(f'z{places}')} = w₁·{label(f'x{places}')} + w₂·{label(f'x{places + 1}')}`"
    middle = ", `z₂ = w₁·x₂ + w₂·x₃`" if places == 3 else ""
    text = f"A convolution slides the kernel w along x: `z₁ = w₁·x₁ + w₂·x₂`{middle} and {last}."
    return unbroken(text), givens


def _from_outputs(draw: Draw, places: int, *parts: NumberPart) -> Question:
    text, givens = _convolution(draw, places)
    arriving = vector("dR/dz", numbered("dR/dz", places))
    givens |= named(arriving.cells, draw.random.sample(MISSES, places))
    return question(
        f"{text} The gradient of the loss R has come back as far as z.",
        excerpt(_convolution_steps(places), givens, *(part.name for part in parts)),
        *parts,
        given=[vector("w", numbered("w", 2)), vector("x", numbered("x", places + 1)), arriving],
    )


def short_convolution(draw: Draw) -> Question:
    return _from_outputs(draw, 2, *under(SHARING, draw.one_of("dR/dw1", "dR/dw2")))


def convolution(draw: Draw) -> Question:
    at_input = ask(draw.one_of("dR/dx2", "dR/dx3"))
    return _from_outputs(draw, 3, *under(SHARING, "dR/dw1", "dR/dw2"), at_input)


def tangled_graph(draw: Draw) -> Question:
    graph, working = _graph(draw, _one_of(draw, TANGLED), (*SMALL_VALUES, 4))
    text = "Do both passes on paper, and give the gradient of the output f at each input."
    parts = ["df/dx", "df/dy", "df/dz"]
    return problem_question(graph, text, parts, working=working, excused=_excused(graph))


def shared_step(draw: Draw) -> Question:
    graph, working = _used_twice(draw, Update(draw.number((0.01, 0.02, 0.05), "rate")))
    require_friendly(working, "new_w")
    using = ["w", "x", "h", "f", "y"]
    formula = formula_part(working, "dR/dw", using, "Write ∂R/∂w as a formula.", also=["b"])
    text = "The same weight w is used twice, and it is the only parameter. Train it for one step."
    parts: list[Part] = [replace(formula, skill=SHARING), *under(SHARING, "dR/dw", "new_w")]
    return problem_question(graph, text, parts, working=working)


def whole_convolution(draw: Draw) -> Question:
    text, givens = _convolution(draw, 3)
    steps, z, y = _convolution_steps(3), numbered("z", 3), numbered("y", 3)
    forward, misses = excerpt(steps, givens, *z), draw.random.sample(MISSES, 3)
    givens |= named(y, [forward[name] + miss for name, miss in zip(z, misses, strict=True)])
    return question(
        unbroken(f"{text} The loss is `R = ½·Σ(y − z)²`. Do both passes on paper."),
        excerpt(steps, givens, "dR/dw1", "dR/dw2"),
        *under(SHARING, "dR/dw1", "dR/dw2"),
        given=[vector("w", numbered("w", 2)), vector("x", numbered("x", 4)), vector("y", y)],
    )


MAKERS = {
    1: (one_node, two_paths, short_convolution),
    2: (node_by_node, shared_weight, convolution),
    3: (tangled_graph, whole_convolution, shared_step),
}
