"""A gradient that vanishes or explodes on its way back through many layers."""

from dataclasses import replace

from backprop_tutor.notation.numbers import ONE, exact, show, sign
from backprop_tutor.questions.from_problem import formula_part
from backprop_tutor.questions.parts import ChoicePart, Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require_friendly
from backprop_tutor.topics.saturation.chain_steps import (
    ARRIVING,
    CHAINS,
    sigmoid_chain,
    sigmoid_slope,
)
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.excerpts import renamed

TIMES_DEPTH = Mistake("factor-times-depth", "multiplied by the depth instead of taking a power")
ONE_LAYER_ONLY = Mistake("factor-used-once", "applied a layer's factor only once")
GROWTH_MISJUDGED = {
    "vanishes": Mistake("growth-taken-for-vanishing", "wrongly expected a gradient to vanish"),
    "explodes": Mistake("growth-taken-for-exploding", "wrongly expected a gradient to explode"),
    "holds": Mistake("growth-taken-for-steady", "wrongly expected a gradient to keep its size"),
}

_GROWTH = {
    "vanishes": ("It vanishes: its size heads for 0.", "below 1"),
    "explodes": ("It explodes: its size keeps growing.", "above 1"),
    "holds": ("It holds: its size stays the same.", "of exactly 1"),
}
_CHAIN_OUTPUTS = (0.1, 0.2, 0.8, 0.9)
_CHAIN_RULE = (
    "Each layer has one sigmoid unit: `{@z2} = {@b2} + {@w2}·{@A1}` and `{@A2} = σ({@z2})`, and so "
    "on."
)
_UNWORKED_ALLOWED = "You may leave it as a calculation."


def _after_many_layers() -> Step:
    once = (
        "Every one of the {n=} layers multiplies by {factor}, so that is raised to the power {@n}."
    )
    return step(
        "result",
        "g*factor^n",
        "the gradient after all {@n} layers",
        "Each layer multiplies by the same factor, so {@n} layers multiply by it {@n} times.",
        TIMES_DEPTH.slip("g*factor*n", once),
        ONE_LAYER_ONLY.slip("g*factor", once),
        skill=CHAINS,
    )


def _growth_part(draw: Draw, working: Working) -> ChoicePart:
    size = abs(working["factor"])
    growth = ("vanishes", "holds", "explodes")[sign(size - ONE) + 1]
    fact = f"one layer's factor has size {show(size)}"
    return draw.choice(
        "growth",
        "What happens to the gradient as more and more such layers are added?",
        _GROWTH[growth][0],
        *(
            Option(text, GROWTH_MISJUDGED[other], f"That needs a size {needs}, but {fact}.")
            for other, (text, needs) in _GROWTH.items()
            if other != growth
        ),
        why=f"Here {fact}. Below 1 the gradient vanishes, and above 1 it explodes.",
        hint="Compare the size of one layer's factor with 1.",
        skill=CHAINS,
    )


def repeated_factor(draw: Draw) -> Question:
    factor = draw.number((0.1, 0.2, 0.5, 2, 3, 10))
    givens = {"g": draw.number((-4, -2, 2, 3, 5, 8)), "factor": factor}
    working = Working.of(givens | {"n": draw.number((3, 4, 5))}, _after_many_layers())
    text = "A gradient {g=} goes back through {n=} layers. Each layer multiplies it by {factor}."
    result = ask("result", f"What is the gradient after all the layers? {_UNWORKED_ALLOWED}")
    return question(text, working, result, _growth_part(draw, working))


def _chain(draw: Draw) -> Working:
    draw.activation("sigmoid")
    outputs = [*draw.numbers(2, _CHAIN_OUTPUTS), draw.number((0.1, 0.2, 0.4, 0.6, 0.8, 0.9))]
    givens = {f"A{k}": output for k, output in enumerate(outputs, 1)}
    givens |= {f"w{k}": draw.number((-5, -2, -0.5, 0.5, 2, 5), "weights") for k in (2, 3)}
    working = Working(sigmoid_chain(3), givens | {"dR/dA3": draw.number(ARRIVING)})
    require_friendly(working, "dR/dz1", figures=4)
    return working


def along_a_chain(draw: Draw) -> Question:
    working = _chain(draw)
    text = f"A network is a chain of three layers. {_CHAIN_RULE} Take {{@dR/dA3}} back along it."
    parts = [name for k in (3, 2, 1) for name in (f"dA{k}/dz{k}", f"dR/dz{k}")]
    return question(text, working, *parts, given=list(working.givens))


def chain_formula(draw: Draw) -> Question:
    chain = _chain(draw)
    shown = [name for name in chain.givens if name not in ("A3", "dR/dA3")]
    givens = {name: chain[name] for name in shown} | {"g": chain["dR/dA3"]}
    steps = (renamed(s, {"dR/dz3": "g"}) for s in chain.plan.route(["dR/dz1"], ["dR/dz3"]))
    working = Working.of(givens, *steps)
    formula = formula_part(working, "dR/dz1", list(givens), "Write {@dR/dz1} as a formula.")
    text = (
        f"A network is a chain of layers. {_CHAIN_RULE} The gradient at {{@z3}} is `{{@g}} = "
        "{@dR/dz3}`."
    )
    return question(text, working, replace(formula, skill=CHAINS), "dR/dz1", given=list(givens))


def deep_chain(draw: Draw) -> Question:
    if draw.activation("sigmoid", "relu") == "sigmoid":
        output, weights = draw.one_of(
            (0.5, (-8, -4, -2, 0.8, 2, 4, 8, 12)), (0.2, (-2.5, 2.5, 5)), (0.8, (-5, 2.5, 12.5))
        )
        givens = {"A": exact(output), "w": draw.number(weights, "weights")}
        slope = sigmoid_slope()
        units = "one sigmoid unit, with the same weight {w=} and the same output {A=}"
    else:
        givens = {"w": draw.number((-3, -2, -0.5, 0.1, 0.2, 0.5, 1.5, 2, 3), "weights")}
        slope = step("dA/dz", "1", "ReLU's slope", "A ReLU unit that is on has a slope of 1.")
        units = "one ReLU unit that is on, with the same weight {w=}"
    factor = step(
        "factor",
        "w*`dA/dz`",
        "what one layer multiplies the gradient by",
        "Going back through a layer multiplies by the activation's slope and by the weight.",
        mistakes.SLOPE_OMITTED.slip("w", "The activation's slope, {dA/dz}, multiplies it too."),
        mistakes.OUTGOING_WEIGHT_OMITTED.slip("`dA/dz`", "The weight {w=} multiplies it too."),
        skill=CHAINS,
    )
    givens |= {"g": draw.number((-4, -2, 2, 3, 5)), "n": draw.number((4, 5, 6, 8, 10))}
    working = Working.of(givens, slope, factor, _after_many_layers())
    require_friendly(working, "result")
    # At A = 0.5, A and 1 − A are the same number.
    excused = [mistakes.SIGMOID_SLOPE_ONE_FACTOR.id] if givens.get("A") == exact(0.5) else []
    excused += [ONE_LAYER_ONLY.id] if working["factor"] == ONE else []
    text = (
        f"A chain has {{n=}} layers. Each is {units}. A gradient {{g=}} arrives at the last "
        "layer's output, and goes back to the first layer's input."
    )
    return question(
        text,
        working,
        ask("factor", "What factor does one layer multiply the gradient by?"),
        ask("result", f"What is the gradient at the first layer's input? {_UNWORKED_ALLOWED}"),
        _growth_part(draw, working),
        excused=excused,
    )
