"""The forward pass: z, A, f, the residual and the loss."""

from backprop_tutor.questions.from_problem import formula_part, problem_question
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Activation, Network
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require_friendly
from backprop_tutor.topics.shared.mental_arithmetic import without_calculator
from backprop_tutor.topics.shared.slip_hunt import first_wrong_line
from backprop_tutor.topics.shared.small_network import UNITS, draw_network


def _friendly(draw: Draw, activation: Activation) -> tuple[Network, Working]:
    network, working = draw_network(draw, activation)
    require_friendly(working, "R")
    return network, working


def one_unit(draw: Draw) -> Question:
    network, working = draw_network(draw, draw.activation("relu", "relu", "relu", "sigmoid"))
    unit = draw.one_of(*UNITS)
    text = f"Follow the input {{@x}} into hidden unit {unit}."
    drawn = problem_question(network, text, [f"z{unit}", f"A{unit}"], working=working)
    return without_calculator(draw, drawn)


def prediction(draw: Draw) -> Question:
    network, working = draw_network(draw, draw.relu_unless_told())
    text = "The hidden units are already worked out. Combine them at the output."
    supplied = ["z1", "z2", "A1", "A2"]
    drawn = problem_question(network, text, ["f"], working=working, supplied=supplied)
    return without_calculator(draw, drawn)


def loss(draw: Draw) -> Question:
    network, working = _friendly(draw, draw.relu_unless_told())
    text = "The network has made its prediction {@f}. How far is it from the target {@y}?"
    supplied = ["z1", "z2", "A1", "A2", "f"]
    drawn = problem_question(network, text, ["e", "R"], working=working, supplied=supplied)
    return without_calculator(draw, drawn)


def whole_pass(draw: Draw) -> Question:
    network, working = _friendly(draw, draw.activation("relu", "sigmoid"))
    text = "Work through the forward pass, from the input to the loss."
    return problem_question(network, text, ["z1", "A1", "z2", "A2", "f", "e", "R"], working=working)


def find_the_slip(draw: Draw) -> Question:
    network, working = _friendly(draw, draw.activation("relu", "relu", "sigmoid"))
    unit, other = draw.one_of(UNITS, UNITS[::-1])
    hunt = first_wrong_line(draw, working, [f"z{unit}", f"A{unit}", "f", "e"])
    text = "A student makes one slip in this forward pass. Spot it, then find the true loss."
    supplied = [f"z{other}", f"A{other}"]
    return problem_question(network, text, [hunt, "R"], working=working, supplied=supplied)


def exam_result(draw: Draw) -> Question:
    network, working = _friendly(draw, draw.activation("relu", "sigmoid"))
    text = "Do the forward pass on paper, and give only the results."
    return problem_question(network, text, ["f", "R"], working=working)


def exam_formula(draw: Draw) -> Question:
    network, working = _friendly(draw, draw.activation("relu", "sigmoid"))
    prompt = (
        "Write the loss {@R} as a formula in {@y}, {@beta0}, {@beta1}, {@beta2}, {@A1} and {@A2}."
    )
    using = ["y", "beta0", "beta1", "beta2", "A1", "A2"]
    formula = formula_part(working, "R", using, prompt)
    text = "First write the loss in letters, then find its value."
    return problem_question(network, text, [formula, "R"], working=working)


MAKERS = {
    1: (one_unit, prediction, loss),
    2: (whole_pass, find_the_slip),
    3: (exam_result, exam_formula),
}
