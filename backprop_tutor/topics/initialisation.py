"""Steps from all-zero and all-equal starts, and what they leave unmoved or alike."""

from dataclasses import replace

from backprop_tutor.notation.numbers import ZERO, sign
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.parts import ChoicePart, NumberPart, Option, Part, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.problems import Activation, Network, Update
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.backprop import FORWARD
from backprop_tutor.topics.drawing import Draw, require, require_friendly
from backprop_tutor.topics.shared.small_network import (
    INPUTS,
    UNITS,
    build,
    draw_network,
)

ZERO_STARTS = "all-zero starts"
EQUAL_STARTS = "equal starts"

NOTHING_MOVES = Mistake("zero-start-frozen", "thought that nothing moves from an all-zero start")
ALL_MOVE = Mistake("zero-start-all-move", "sent a gradient back through a weight of 0")
WEIGHT_ON_ZERO = Mistake("zero-input-trains", "gave a gradient to a weight whose input is 0")
SIGMOID_OF_ZERO = Mistake("sigmoid-of-zero", "took σ(0) to be 0")
TWINS_PART = Mistake("twins-part", "expected identical units to drift apart")
TWINS_STUCK = Mistake("twins-stuck", "took identical units to be unable to move")
FALSE_TWINS = Mistake("false-twins", "overlooked that two units' outgoing weights differ")

_RATES = (0.05, 0.1, 0.2, 0.25)
_TARGETS = (-6, -5, -4, -3, -2, 2, 3, 4, 5, 6, 8)
_AT_ZERO = {"relu": "Take ReLU's slope at 0 to be 0.", "sigmoid": "Remember that σ(0) = 0.5."}
_MOVERS = {
    "none": "None of the seven.",
    "relu": "Only the output's bias β₀.",
    "sigmoid": "Only β₀, β₁ and β₂.",
    "all": "All seven, in both layers.",
}
_BLOCKED = "A hidden unit's gradient is multiplied by its outgoing weight, which is still 0."
# With equal units, the other unit's weight is the right number.
_SAME_EITHER_WAY = (mistakes.OTHER_UNITS_WEIGHT.id,)


def _asked(skill: str, *names: str) -> list[NumberPart]:
    return [ask(name, skill=skill) for name in names]


def _all_zero(draw: Draw, activation: Activation, steps: int) -> tuple[Network, Working]:
    x, y = draw.number(INPUTS, "x"), draw.number(_TARGETS, "y")
    require(sign(x) and sign(y), "an input or a target of 0 would hide what moves")
    loss = draw.loss("squared", "squared", "half-squared")
    update = Update(draw.number(_RATES, "rate")) if steps else None
    network = build([(ZERO, ZERO)] * 2, [ZERO] * 3, x, y, activation, loss, update)
    network = replace(network, steps=max(steps, 1))
    return network, working_of(network)


def _movers_part(draw: Draw, activation: Activation) -> ChoicePart:
    inputs = "The gradients of β₁ and β₂ are ∂R/∂f times the activations, and "
    if activation == "relu":
        inputs += "ReLU(0) = 0."
        near_miss = Option(_MOVERS["sigmoid"], WEIGHT_ON_ZERO, inputs)
    else:
        inputs += "σ(0) = 0.5."
        near_miss = Option(_MOVERS["relu"], SIGMOID_OF_ZERO, inputs)
    bias = "The gradient of β₀ is ∂R/∂f itself, which is not 0."
    return draw.choice(
        "movers",
        "Which parameters move in the first step of gradient descent?",
        _MOVERS[activation],
        near_miss,
        Option(_MOVERS["none"], NOTHING_MOVES, bias),
        Option(_MOVERS["all"], ALL_MOVE, _BLOCKED),
        why=f"{bias} {inputs} {_BLOCKED}",
        hint="A parameter moves if its gradient is not 0. Look for a 0 among each one's factors.",
        skill=ZERO_STARTS,
    )


def zero_start(draw: Draw) -> Question:
    activation = draw.activation("relu", "sigmoid")
    network, working = _all_zero(draw, activation, steps=0)
    parts = _asked(ZERO_STARTS, "dR/dbeta0", f"dR/dbeta{draw.one_of(*UNITS)}")
    text = f"Every parameter starts at 0. {_AT_ZERO[activation]}"
    return problem_question(
        network, text, [*parts, _movers_part(draw, activation)], working=working, supplied=["f"]
    )


def step_from_zero(draw: Draw) -> Question:
    activation = draw.activation("relu", "sigmoid")
    network, working = _all_zero(draw, activation, steps=1)
    k = draw.one_of(*UNITS)
    parts = _asked(ZERO_STARTS, "dR/df", "new_beta0", f"new_beta{k}", f"dR/dz{k}", f"new_w{k}1")
    why = {
        "relu": "Only β₀ moved, and only β₀ ever will: the network can learn just a constant.",
        "sigmoid": "β₁ and β₂ are no longer 0, so the hidden layer can move from step 2.",
    }
    parts.append(ask("new_f", why=why[activation], skill=ZERO_STARTS))
    require_friendly(working, "new_f")
    text = f"Every parameter starts at 0. Take one step, and see what moves. {_AT_ZERO[activation]}"
    return problem_question(network, text, parts, working=working)


def two_steps_from_zero(draw: Draw) -> Question:
    activation = draw.activation("sigmoid", "sigmoid", "relu")
    network, working = _all_zero(draw, activation, steps=2)
    parts = _asked(ZERO_STARTS, "beta1_t1", "w11_t1", "beta0_t2", "w11_t2")
    require(sign(working["e_t1"]), "the first step lands on the target")
    require_friendly(working, "beta0_t2", "w11_t2", figures=4)
    why = {
        "relu": "Both units still give 0 and pass nothing back. Only β₀ ever moves.",
        "sigmoid": "The hidden layer moves at step 2, but both units move alike and stay copies.",
    }
    parts.append(ask("w21_t2", why=why[activation], skill=EQUAL_STARTS))
    text = f"Every parameter starts at 0. Take two steps on this example. {_AT_ZERO[activation]}"
    return problem_question(network, text, parts, working=working, excused=_SAME_EITHER_WAY)


def _equal_units(
    draw: Draw, activation: Activation, update: Update | None = None
) -> tuple[Network, Working]:
    """Both units have the same bias and weight, and most often the same outgoing weight."""
    network, drawn = draw_network(draw, activation, signs=(1, 1), small=True)
    outgoing = drawn["beta1"]
    other = outgoing if draw.settled(True, True, False) else drawn["beta2"]
    hidden, betas = [(drawn["w10"], drawn["w11"])] * 2, (drawn["beta0"], outgoing, other)
    network = build(hidden, betas, drawn["x"], drawn["y"], activation, network.loss, update)
    working = working_of(network)
    require(0.3 <= abs(working["e"]) <= 5, "the residual is too small or too large")
    require(sign(working["dR/dw11"]) and sign(working["dR/dw21"]), "a unit gets no gradient")
    return network, working


def _twins_part(draw: Draw, working: Working) -> ChoicePart:
    alike = "They move, but always stay equal to each other."
    apart = "They move differently, and so stop being equal."
    stuck = Option(
        "They cannot move at all while they are equal.",
        TWINS_STUCK,
        "Being equal does not make their gradients 0.",
    )
    if working["beta1"] == working["beta2"]:
        why = (
            "Equal weights in and out give equal gradients, so each step keeps them equal. "
            "Two units then do the work of one. A random start breaks the tie."
        )
        right, wrong = alike, Option(apart, TWINS_PART, "Equal gradients give equal steps.")
    else:
        why = working.filled("{beta1=} and {beta2=} differ, so the units get different gradients.")
        right, wrong = apart, Option(alike, FALSE_TWINS, why)
    return draw.choice(
        "twins",
        "What does gradient descent do to w₁₁ and w₂₁?",
        right,
        wrong,
        stuck,
        why=why,
        hint="Compare the two units' gradients, factor by factor.",
        skill=EQUAL_STARTS,
    )


def _twins_question(
    draw: Draw, network: Network, working: Working, names: list[str], supplied: tuple[str, ...]
) -> Question:
    require_friendly(working, *names)
    parts: list[Part] = [*_asked(EQUAL_STARTS, *names), _twins_part(draw, working)]
    text = "The two hidden units start with the same bias, and the same weight from x."
    return problem_question(
        network, text, parts, working=working, supplied=supplied, excused=_SAME_EITHER_WAY
    )


def equal_start(draw: Draw) -> Question:
    network, working = _equal_units(draw, draw.activation("relu"))
    return _twins_question(draw, network, working, ["dR/dz1", "dR/dz2"], (*FORWARD[:4], "dR/df"))


def step_from_equal(draw: Draw) -> Question:
    update = Update(draw.number(_RATES[:2], "rate"))
    network, working = _equal_units(draw, draw.activation("relu", "relu", "sigmoid"), update)
    names = ["dR/df", "dR/dw11", "dR/dw21", "new_w11", "new_w21"]
    return _twins_question(draw, network, working, names, FORWARD)


def exam_equal(draw: Draw) -> Question:
    update = Update(draw.number(_RATES[:2], "rate"))
    network, working = _equal_units(draw, draw.activation("relu", "relu", "sigmoid"), update)
    return _twins_question(draw, network, working, ["new_beta1", "new_w11", "new_w21"], ())


MAKERS = {
    1: (zero_start, equal_start),
    2: (step_from_zero, step_from_equal),
    3: (two_steps_from_zero, exam_equal),
}
