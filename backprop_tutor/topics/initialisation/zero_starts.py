"""Steps from a start at which every parameter is 0."""

from dataclasses import replace

from backprop_tutor.notation.numbers import ZERO, sign
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.parts import ChoicePart, Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.problems import Activation, Network, Update
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.initialisation.equal_starts import EQUAL_STARTS, SAME_EITHER_WAY
from backprop_tutor.topics.random_draws import Draw, require, require_friendly
from backprop_tutor.topics.shared.asking import for_skill
from backprop_tutor.topics.shared.small_network import INPUTS, UNITS, build

ZERO_STARTS = "all-zero starts"

NOTHING_MOVES = Mistake("zero-start-frozen", "thought that nothing moves from an all-zero start")
ALL_MOVE = Mistake("zero-start-all-move", "sent a gradient back through a weight of 0")
WEIGHT_ON_ZERO = Mistake("zero-input-trains", "gave a gradient to a weight whose input is 0")
SIGMOID_OF_ZERO = Mistake("sigmoid-of-zero", "took σ(0) to be 0")

_RATES = (0.05, 0.1, 0.2, 0.25)
_TARGETS = (-6, -5, -4, -3, -2, 2, 3, 4, 5, 6, 8)
_AT_ZERO = {"relu": "Take ReLU's slope at 0 to be 0.", "sigmoid": "Remember that σ(0) = 0.5."}
_MOVERS = {
    "none": "None of the seven.",
    "relu": "Only the output's bias {@beta0}.",
    "sigmoid": "Only {@beta0}, {@beta1} and {@beta2}.",
    "all": "All seven, in both layers.",
}
_BIAS_MOVES = "The gradient of {@beta0} is {@dR/df} itself, which is not 0."
_BLOCKED = "A hidden unit's gradient is multiplied by its outgoing weight, which is still 0."


def _all_zero(draw: Draw, activation: Activation, steps: int) -> tuple[Network, Working]:
    x, y = draw.number(INPUTS, "x"), draw.number(_TARGETS, "y")
    require(sign(x) and sign(y), "an input or a target of 0 would hide what moves")
    loss = draw.loss("squared", "squared", "half-squared")
    update = Update(draw.number(_RATES, "rate")) if steps else None
    network = build(draw, [(ZERO, ZERO)] * 2, [ZERO] * 3, x, y, activation, loss, update)
    network = replace(network, steps=max(steps, 1))
    return network, _with_nothing_moving(working_of(network))


def _with_nothing_moving(working: Working) -> Working:
    """Whoever gives β₀ no gradient here expects zeros all round, and has not multiplied by β₀."""
    gradient = working.steps["dR/dbeta0"]
    others = tuple(slip for slip in gradient.slips if slip.mistake != mistakes.BIAS_TIMES_BIAS)
    frozen = NOTHING_MOVES.slip("0", _BIAS_MOVES)
    return working.extended(replace(gradient, slips=(*others, frozen)))


def _movers_part(draw: Draw, activation: Activation) -> ChoicePart:
    inputs = "The gradients of {@beta1} and {@beta2} are {@dR/df} times the activations, and "
    if activation == "relu":
        inputs += "ReLU(0) = 0."
        near_miss = Option(_MOVERS["sigmoid"], WEIGHT_ON_ZERO, inputs)
    else:
        inputs += "σ(0) = 0.5."
        near_miss = Option(_MOVERS["relu"], SIGMOID_OF_ZERO, inputs)
    return draw.choice(
        "movers",
        "Which parameters move in the first step of gradient descent?",
        _MOVERS[activation],
        near_miss,
        Option(_MOVERS["none"], NOTHING_MOVES, _BIAS_MOVES),
        Option(_MOVERS["all"], ALL_MOVE, _BLOCKED),
        why=f"{_BIAS_MOVES} {inputs} {_BLOCKED}",
        hint="A parameter moves if its gradient is not 0. Look for a 0 among each one's factors.",
        skill=ZERO_STARTS,
    )


def zero_start(draw: Draw) -> Question:
    activation = draw.activation("relu", "sigmoid")
    network, working = _all_zero(draw, activation, steps=0)
    parts = for_skill(ZERO_STARTS, "dR/dbeta0", f"dR/dbeta{draw.one_of(*UNITS)}")
    text = f"Every parameter starts at 0. {_AT_ZERO[activation]}"
    return problem_question(
        network, text, [*parts, _movers_part(draw, activation)], working=working, supplied=["f"]
    )


def step_from_zero(draw: Draw) -> Question:
    activation = draw.activation("relu", "sigmoid")
    network, working = _all_zero(draw, activation, steps=1)
    k = draw.one_of(*UNITS)
    parts = for_skill(ZERO_STARTS, "dR/df", "new_beta0", f"new_beta{k}", f"dR/dz{k}", f"new_w{k}1")
    why = {
        "relu": (
            "Only {@beta0} moved, and only {@beta0} ever will: the network can learn just a "
            "constant."
        ),
        "sigmoid": (
            "{@beta1} and {@beta2} are no longer 0, so the hidden layer can move from step 2."
        ),
    }
    parts.append(ask("new_f", why=why[activation], skill=ZERO_STARTS))
    require_friendly(working, "new_f")
    text = f"Every parameter starts at 0. Take one step, and see what moves. {_AT_ZERO[activation]}"
    return problem_question(network, text, parts, working=working)


def two_steps_from_zero(draw: Draw) -> Question:
    activation = draw.activation("sigmoid", "sigmoid", "relu")
    network, working = _all_zero(draw, activation, steps=2)
    parts = for_skill(ZERO_STARTS, "beta1_t1", "w11_t1", "beta0_t2", "w11_t2")
    require(sign(working["e_t1"]), "the first step lands on the target")
    require_friendly(working, "beta0_t2", "w11_t2", figures=4)
    why = {
        "relu": "Both units still give 0 and pass nothing back. Only {@beta0} ever moves.",
        "sigmoid": "The hidden layer moves at step 2, but both units move alike and stay copies.",
    }
    parts.append(ask("w21_t2", why=why[activation], skill=EQUAL_STARTS))
    text = f"Every parameter starts at 0. Take two steps on this example. {_AT_ZERO[activation]}"
    return problem_question(network, text, parts, working=working, excused=SAME_EITHER_WAY)
