"""Tiny sigmoid slopes, and gradients that vanish or explode along a deep chain."""

from dataclasses import replace

from backprop_tutor.notation.formula import Name, call
from backprop_tutor.notation.labels import label
from backprop_tutor.notation.numbers import ONE, as_decimal, exact, show, sign
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.questions.conventions import unbroken
from backprop_tutor.questions.figures import Plot, series
from backprop_tutor.questions.from_problem import formula_part, problem_question
from backprop_tutor.questions.parts import ChoicePart, Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.problems import Network
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.drawing import Draw, question, require, require_friendly
from backprop_tutor.topics.saturation.chains import CHAINS, SLOPES, sigmoid_chain, sigmoid_slope
from backprop_tutor.topics.shared.small_network import SMALL_WEIGHTS, UNITS, WEIGHTS, build

SPOTTING = "spotting saturation"

FLAT_ONE_SIDE = Mistake("flat-on-one-side", "took the sigmoid to be flat at one end only")
MIDDLE_AS_FLAT = Mistake("middle-as-flat", "took a small z to mean a small slope")
TIMES_DEPTH = Mistake("factor-times-depth", "multiplied by the depth instead of taking a power")
ONE_LAYER_ONLY = Mistake("factor-used-once", "applied a layer's factor only once")
GROWTH_MISJUDGED = {
    "vanishes": Mistake("growth-taken-for-vanishing", "expected a gradient to vanish wrongly"),
    "explodes": Mistake("growth-taken-for-exploding", "expected a gradient to explode wrongly"),
    "holds": Mistake("growth-taken-for-steady", "expected a gradient to keep its size wrongly"),
}

_GROWTH = {
    "vanishes": ("It vanishes: its size heads for 0.", "below 1"),
    "explodes": ("It explodes: its size keeps growing.", "above 1"),
    "holds": ("It holds: its size stays the same.", "of exactly 1"),
}
_SATURATED_OUTPUTS = (0.01, 0.02, 0.03, 0.04, 0.05, 0.9, 0.95, 0.96, 0.97, 0.98, 0.99)
_CHAIN_OUTPUTS = (0.1, 0.2, 0.8, 0.9)
_ARRIVING = (-5, -4, -3, -2, 2, 3, 4, 5, 10)
_CHAIN_RULE = "Each layer has one sigmoid unit: `z₂ = b₂ + w₂·A₁` and `A₂ = σ(z₂)`, and so on."
_POWERS_ALLOWED = "You may type a power, in the style 5*0.3^4."
_SIGMOID = call("sigmoid", Name("z"))


def tiny_slope(draw: Draw) -> Question:
    draw.activation("sigmoid")
    givens = {"A1": draw.number(_SATURATED_OUTPUTS), "dR/dA1": draw.number(_ARRIVING)}
    text = (
        "A sigmoid unit's output `A₁ = σ(z₁)` is near the end of its range, so the unit is "
        "saturated. How much of the gradient ∂R/∂A₁ gets back through it?"
    )
    return question(
        unbroken(text),
        Working(sigmoid_chain(1), givens),
        ask("dA1/dz1", "Find ∂A₁/∂z₁, the sigmoid's slope."),
        ask("dR/dz1", "Find ∂R/∂z₁, the gradient that gets through."),
        given=list(givens),
    )


def flattest_point(draw: Draw) -> Question:
    draw.activation("sigmoid")
    side = draw.one_of(-1, 1)
    far = side * draw.number((4, 5, 6))
    opposite, middle = -side * draw.number((2, 2.5, 3)), draw.number((-1, -0.5, 0, 0.5, 1))
    both_ends = "The curve flattens at both ends, so the z farthest from 0 has the smallest slope."
    flattest = draw.choice(
        "flattest",
        "At which of these z does a sigmoid unit let the least gradient back?",
        f"z = {show(far)}",
        Option(f"z = {show(opposite)}", FLAT_ONE_SIDE, both_ends),
        Option(f"z = {show(middle)}", MIDDLE_AS_FLAT, "Near z = 0 the curve is at its steepest."),
        why=both_ends,
        hint="The gradient is multiplied by the curve's slope. Where is the curve flattest?",
        skill=SPOTTING,
    )
    curve = ((at / 4, evaluate(_SIGMOID, {"z": exact(at / 4)})) for at in range(-24, 25))
    plot = Plot("z", "σ(z)", (series("σ(z)", curve),))
    text = "This is the sigmoid, A = σ(z)."
    return question(text, Working.of({}), flattest, figures=[plot])


def _after_many_layers() -> Step:
    once = "Every one of the {n=} layers multiplies by {factor}, so that is raised to the power n."
    return step(
        "result",
        "g*factor^n",
        "the gradient after all n layers",
        "Each layer multiplies by the same factor, so n layers multiply by its nth power.",
        TIMES_DEPTH.slip("g*factor*n", once),
        ONE_LAYER_ONLY.slip("g*factor", once),
        skill=CHAINS,
    )


def _growth_part(draw: Draw, working: Working) -> ChoicePart:
    size = abs(working["factor"])
    growth = ("vanishes", "holds", "explodes")[sign(size - ONE) + 1]
    fact = f"each layer multiplies the gradient's size by {show(size)}"
    return draw.choice(
        "growth",
        "What happens to the gradient as more and more such layers are added?",
        _GROWTH[growth][0],
        *(
            Option(text, GROWTH_MISJUDGED[other], f"That takes a factor {needs}, and here {fact}.")
            for other, (text, needs) in _GROWTH.items()
            if other != growth
        ),
        why=f"Here {fact}. Below 1 it vanishes, and above 1 it explodes.",
        hint="Compare the size of one layer's factor with 1.",
        skill=CHAINS,
    )


def repeated_factor(draw: Draw) -> Question:
    factor = draw.number((0.1, 0.2, 0.5, 2, 3, 10))
    givens = {"g": draw.number((-4, -2, 2, 3, 5, 8)), "factor": factor}
    working = Working.of(givens | {"n": draw.number((3, 4, 5))}, _after_many_layers())
    text = "A gradient {g=} goes back through {n=} layers. Each layer multiplies it by {factor}."
    result = ask("result", f"What is the gradient after all the layers? {_POWERS_ALLOWED}")
    return question(text, working, result, _growth_part(draw, working))


def _chain(draw: Draw) -> Working:
    draw.activation("sigmoid")
    outputs = [*draw.numbers(2, _CHAIN_OUTPUTS), draw.number((0.1, 0.2, 0.4, 0.6, 0.8, 0.9))]
    givens = {f"A{k}": output for k, output in enumerate(outputs, 1)}
    givens |= {f"w{k}": draw.number((-5, -2, -0.5, 0.5, 2, 5), "weights") for k in (2, 3)}
    working = Working(sigmoid_chain(3), givens | {"dR/dA3": draw.number(_ARRIVING)})
    require_friendly(working, "dR/dz1", figures=4)
    return working


def along_a_chain(draw: Draw) -> Question:
    working = _chain(draw)
    text = f"A network is a chain of three layers. {_CHAIN_RULE} Take the gradient back along it."
    parts = [name for k in (3, 2, 1) for name in (f"dA{k}/dz{k}", f"dR/dz{k}")]
    return question(unbroken(text), working, *parts, given=list(working.givens))


def chain_formula(draw: Draw) -> Question:
    chain = _chain(draw)
    shown = [name for name in chain.givens if name not in ("A3", "dR/dA3")]
    givens = {name: chain[name] for name in shown} | {"g": chain["dR/dA3"]}
    renamed = {"dR/dz3": Name("g")}
    steps = (s.renamed(renamed) for s in chain.plan.route(["dR/dz1"], renamed))
    working = Working.of(givens, *steps)
    formula = formula_part(working, "dR/dz1", list(givens), "Write ∂R/∂z₁ as a formula.")
    text = f"A network is a chain of layers. {_CHAIN_RULE} The gradient at z₃ is `g = ∂R/∂z₃`."
    return question(
        unbroken(text), working, replace(formula, skill=CHAINS), "dR/dz1", given=list(givens)
    )


def _one_unit_saturated(draw: Draw) -> tuple[Network, Working, int]:
    activation = draw.activation("sigmoid")
    saturated, x = draw.one_of(*UNITS), draw.number((-2, 2, 3), "x")
    hidden = []
    for k in UNITS:
        z = draw.number((-5, -4, 4, 5) if k == saturated else (-1.5, -0.5, 0.5, 1.5))
        weights = WEIGHTS if k == saturated else SMALL_WEIGHTS
        with_small_bias = [w for w in weights if 0 < abs(z - exact(w) * x) <= 3]
        require(with_small_bias, "the input is too large or too small")
        weight = draw.number(with_small_bias)
        hidden.append((z - weight * x, weight))
    betas = (draw.number((-1, 0.5, 1, 2)), *draw.numbers(2, (-3, -2, 2, 3)))
    loss = draw.loss("squared", "squared", "half-squared")
    network = build(hidden, betas, x, draw.number(range(-3, 6), "y"), activation, loss)
    working = working_of(network)
    require(0.5 <= abs(as_decimal(working["e"])) <= 5, "the residual is too small or too large")
    return network, working, saturated


def saturated_unit(draw: Draw) -> Question:
    network, working, k = _one_unit_saturated(draw)
    why = (
        f"{label(f'z{k}')} is far from 0, so unit {k} is saturated: its slope A(1 − A) is tiny, "
        f"and it learns much more slowly than unit {3 - k}."
    )
    parts = [ask("dR/dz1", skill=SLOPES), ask("dR/dz2", why=why, skill=SLOPES)]
    text = "One of these units is saturated. Compare the gradients that get back through them."
    supplied = ["z1", "z2", "A1", "A2", "dR/df"]
    return problem_question(network, text, parts, working=working, supplied=supplied)


def saturated_network(draw: Draw) -> Question:
    network, working, k = _one_unit_saturated(draw)
    why = f"Unit {k} is saturated at {{z{k}=}}, so its weight learns much more slowly."
    parts = [ask("dR/dw11", skill=SLOPES), ask("dR/dw21", why=why, skill=SLOPES)]
    text = "Do both passes on paper, and compare how fast the two first-layer weights learn."
    return problem_question(network, text, parts, working=working)


def deep_chain(draw: Draw) -> Question:
    if draw.activation("sigmoid", "relu") == "sigmoid":
        output, weights = draw.one_of(
            (0.5, (-8, -2, 0.4, 0.8, 2, 4, 8)), (0.2, (-2.5, 1.25, 2.5, 5)), (0.8, (1.25, 2.5, 5))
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
    text = (
        f"A chain has {{n=}} layers. Each is {units}. A gradient {{g=}} arrives at the last "
        "layer's output, and goes back to the first layer's input."
    )
    return question(
        text,
        working,
        ask("factor", "What factor does one layer multiply the gradient by?"),
        ask("result", f"What is the gradient at the first layer's input? {_POWERS_ALLOWED}"),
        _growth_part(draw, working),
        excused=[ONE_LAYER_ONLY.id] if working["factor"] == ONE else [],
    )


MAKERS = {
    1: (tiny_slope, flattest_point, repeated_factor),
    2: (along_a_chain, saturated_unit),
    3: (deep_chain, chain_formula, saturated_network),
}
