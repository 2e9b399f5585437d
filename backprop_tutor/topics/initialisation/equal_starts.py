"""Two hidden units that start alike, and whether they ever come apart."""

from backprop_tutor.notation.numbers import sign
from backprop_tutor.notation.placeholders import written_early
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.parts import ChoicePart, Option
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.problems import Activation, Network, Update
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require, require_friendly
from backprop_tutor.topics.shared.asking import for_skill
from backprop_tutor.topics.shared.small_network import FORWARD, build, draw_network

EQUAL_STARTS = "equal starts"
TWINS_PART = Mistake("twins-part", "expected identical units to drift apart")
TWINS_STUCK = Mistake("twins-stuck", "took identical units to be unable to move")
FALSE_TWINS = Mistake("false-twins", "overlooked that two units' outgoing weights differ")
_SMALL_RATES = (0.05, 0.1)
# With equal units, the other unit's weight is the right number.
SAME_EITHER_WAY = (mistakes.OTHER_UNITS_WEIGHT.id,)


def _equal_units(
    draw: Draw, activation: Activation, update: Update | None = None
) -> tuple[Network, Working]:
    """Both units have the same bias and weight, and most often the same outgoing weight."""
    network, drawn = draw_network(draw, activation, signs=(1, 1), small=True)
    outgoing = drawn["beta1"]
    other = outgoing if draw.one_for_all_tries(True, True, False) else drawn["beta2"]
    hidden, betas = [(drawn["w10"], drawn["w11"])] * 2, (drawn["beta0"], outgoing, other)
    network = build(draw, hidden, betas, drawn["x"], drawn["y"], activation, network.loss, update)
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
        why = written_early("{beta1=} and {beta2=} differ, so the units get different gradients.")
        right, wrong = apart, Option(alike, FALSE_TWINS, why)
    return draw.choice(
        "twins",
        "What does gradient descent do to {@w11} and {@w21}?",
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
    parts = [*for_skill(EQUAL_STARTS, *names), _twins_part(draw, working)]
    text = "The two hidden units start with the same bias, and the same weight from {@x}."
    return problem_question(
        network, text, parts, working=working, supplied=supplied, excused=SAME_EITHER_WAY
    )


def equal_start(draw: Draw) -> Question:
    network, working = _equal_units(draw, draw.activation("relu"))
    return _twins_question(draw, network, working, ["dR/dz1", "dR/dz2"], (*FORWARD[:4], "dR/df"))


def step_from_equal(draw: Draw) -> Question:
    update = Update(draw.number(_SMALL_RATES, "rate"))
    network, working = _equal_units(draw, draw.activation("relu", "relu", "sigmoid"), update)
    names = ["dR/df", "dR/dw11", "dR/dw21", "new_w11", "new_w21"]
    return _twins_question(draw, network, working, names, FORWARD)


def exam_equal(draw: Draw) -> Question:
    update = Update(draw.number(_SMALL_RATES, "rate"))
    network, working = _equal_units(draw, draw.activation("relu", "relu", "sigmoid"), update)
    return _twins_question(draw, network, working, ["new_beta1", "new_w11", "new_w21"], ())
