"""The gradient of a weight that is used in several places, as in a convolution."""

from dataclasses import replace
from functools import cache

from backprop_tutor.notation.numbers import Value, sign
from backprop_tutor.questions.from_problem import formula_part, problem_question
from backprop_tutor.questions.parts import Part, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.graph import graph_model
from backprop_tutor.solver.problems import Graph, Update
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.graphs.branches import SMALL_VALUES, VALUES, parsed_nodes
from backprop_tutor.topics.random_draws import Draw, require, require_friendly
from backprop_tutor.topics.shared.asking import for_skill, question
from backprop_tutor.topics.shared.cells import entries, named, numbered
from backprop_tutor.topics.shared.excerpts import excerpt, steps_of

SHARING = "shared weights"

MISSES = (-3, -2, 2, 3, 4)


def _residual(target: str, prediction: str, is_turned: bool) -> str:
    return f"{prediction} − {target}" if is_turned else f"{target} − {prediction}"


def _used_twice(draw: Draw, update: Update | None = None) -> tuple[Graph, Working]:
    """A chain of two units with the same weight."""
    w, x = draw.number((-2, -0.5, 0.5, 2, 3), "weights"), draw.number(SMALL_VALUES, "x")
    b = draw.number((-2, -1, 1, 2, 3), "biases")
    is_halved = draw.loss("squared", "half-squared") == "half-squared"
    loss = f"{'0.5*' * is_halved}({_residual('y', 'f', draw.turns_residual)})^2"
    nodes = parsed_nodes({"h": "w*x + b", "f": "w*h", "R": loss})
    unaimed = Graph((("w", w),), nodes, (("x", x), ("b", b)), update)
    y = working_of(unaimed)["f"] + draw.number(MISSES)
    graph = replace(unaimed, constants=(*unaimed.constants, ("y", y)))
    working = working_of(graph)
    require(sign(working["dR/dw"]), "the gradient is 0")
    return graph, working.extended(working.steps["dR/dw"].testing(mistakes.PATHS_AVERAGED))


def shared_weight(draw: Draw) -> Question:
    graph, working = _used_twice(draw)
    text = "The same weight {@w} is used twice on the way to the loss {@R}. Find its gradient."
    parts: list[str | Part] = ["h", "f", "dR/df", "dR/dh", *for_skill(SHARING, "dR/dw")]
    return problem_question(graph, text, parts, working=working)


@cache
def _convolution_steps(places: int, turns_residual: bool) -> dict[str, Step]:
    """A kernel of two weights at so many places, under the loss ½Σ(y − z)²."""
    nodes = {f"z{k}": f"w1*x{k} + w2*x{k + 1}" for k in range(1, places + 1)}
    misses = (_residual(f"y{k}", f"z{k}", turns_residual) for k in range(1, places + 1))
    nodes["R"] = " + ".join(f"0.5*({miss})^2" for miss in misses)
    inputs = (*numbered("w", 2), *numbered("x", places + 1))
    steps = steps_of(graph_model(inputs, parsed_nodes(nodes)), {})
    return steps | {
        name: steps[name].testing(mistakes.PATHS_AVERAGED) for name in numbered("dR/dw", 2)
    }


def _convolution(draw: Draw, places: int) -> tuple[str, dict[str, Value | float]]:
    givens = named(numbered("w", 2), draw.random.sample(SMALL_VALUES, 2))
    givens |= named(numbered("x", places + 1), draw.random.sample(VALUES, places + 1))
    last = f"`{{@z{places}}} = {{@w1}}·{{@x{places}}} + {{@w2}}·{{@x{places + 1}}}`"
    middle = ", `{@z2} = {@w1}·{@x2} + {@w2}·{@x3}`" if places == 3 else ""
    text = (
        "A convolution slides the kernel {@w} along {@x}: `{@z1} = {@w1}·{@x1} + "
        f"{{@w2}}·{{@x2}}`{middle} and {last}."
    )
    return text, givens


def _from_outputs(draw: Draw, places: int, *parts: Part) -> Question:
    text, givens = _convolution(draw, places)
    steps, arriving = _convolution_steps(places, draw.turns_residual), entries("dR/dz", places)
    givens |= named(arriving.cells, draw.random.sample(MISSES, places))
    return question(
        f"{text} The gradient of the loss {{@R}} has come back as far as {{@z}}.",
        excerpt(steps, givens, *(part.name for part in parts)),
        *parts,
        given=[entries("w", 2), entries("x", places + 1), arriving],
    )


def short_convolution(draw: Draw) -> Question:
    return _from_outputs(draw, 2, *for_skill(SHARING, draw.one_of("dR/dw1", "dR/dw2")))


def convolution(draw: Draw) -> Question:
    at_input = ask(draw.one_of("dR/dx2", "dR/dx3"))
    return _from_outputs(draw, 3, *for_skill(SHARING, "dR/dw1", "dR/dw2"), at_input)


def shared_step(draw: Draw) -> Question:
    graph, working = _used_twice(draw, Update(draw.number((0.01, 0.02, 0.05), "rate")))
    require_friendly(working, "new_w")
    using = ["w", "x", "h", "f", "y"]
    formula = formula_part(working, "dR/dw", using, "Write {@dR/dw} as a formula.", also=["b"])
    text = (
        "The same weight {@w} is used twice, and it is the only parameter. Train it for one step."
    )
    parts = for_skill(SHARING, formula, "dR/dw", "new_w")
    return problem_question(graph, text, parts, working=working)


def whole_convolution(draw: Draw) -> Question:
    text, givens = _convolution(draw, 3)
    steps, z, y = _convolution_steps(3, draw.turns_residual), numbered("z", 3), numbered("y", 3)
    forward, misses = excerpt(steps, givens, *z), draw.random.sample(MISSES, 3)
    givens |= named(y, [forward[name] + miss for name, miss in zip(z, misses, strict=True)])
    miss = _residual("{@y}", "{@z}", draw.turns_residual)
    return question(
        f"{text} The loss is `{{@R}} = ½·Σ({miss})²`. Do both passes on paper.",
        excerpt(steps, givens, "dR/dw1", "dR/dw2"),
        *for_skill(SHARING, "dR/dw1", "dR/dw2"),
        given=[entries("w", 2), entries("x", 4), entries("y", 3)],
    )
