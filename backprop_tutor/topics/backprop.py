"""The seven gradients of the small network."""

from backprop_tutor.notation.labels import label
from backprop_tutor.questions.from_problem import formula_part, problem_question
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Activation, Network
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.drawing import Draw, require_friendly
from backprop_tutor.topics.shared.slip_hunt import first_wrong_line
from backprop_tutor.topics.shared.small_network import PARAMETERS, UNITS, draw_network, on_unit

FORWARD = ("z1", "z2", "A1", "A2", "f", "e")
GRADIENTS = tuple(f"dR/d{name}" for name in PARAMETERS)


def _friendly(draw: Draw, activation: Activation) -> tuple[Network, Working]:
    network, working = draw_network(draw, activation)
    require_friendly(working, *GRADIENTS)
    return network, working


def first_step_back(draw: Draw) -> Question:
    activation = draw.activation("relu", "relu", "sigmoid")
    network, working = _friendly(draw, activation)
    parts = ["dR/df", f"dR/dbeta{on_unit(draw, working, activation)}"]
    text = "The forward pass is done. Start back from the loss, to find a weight's gradient."
    return problem_question(network, text, parts, working=working, supplied=FORWARD)


def through_a_unit(draw: Draw) -> Question:
    network, working = _friendly(draw, draw.activation("relu", "relu", "sigmoid"))
    unit = draw.one_of(*UNITS)
    text = f"The gradient has come back as far as f. Take it on through hidden unit {unit}."
    supplied = (*FORWARD, "dR/df")
    return problem_question(network, text, [f"dR/dz{unit}"], working=working, supplied=supplied)


def bias_and_weight(draw: Draw) -> Question:
    activation = draw.activation("relu", "relu", "sigmoid")
    network, working = _friendly(draw, activation)
    unit = on_unit(draw, working, activation)
    text = f"The gradient has come back to {label(f'z{unit}')}. Pass it to the bias and the weight."
    supplied = (*FORWARD, "dR/df", f"dR/dz{unit}")
    parts = [f"dR/dw{unit}0", f"dR/dw{unit}1"]
    return problem_question(network, text, parts, working=working, supplied=supplied)


def along_the_chain(draw: Draw) -> Question:
    activation = draw.activation("relu", "sigmoid")
    network, working = _friendly(draw, activation)
    unit = on_unit(draw, working, activation)
    names = ["f", "beta0", f"beta{unit}", f"z{unit}", f"w{unit}0", f"w{unit}1", f"z{3 - unit}"]
    text = "The forward pass is done. Walk the chain rule back from the loss, one link at a time."
    parts = ["e", *(f"dR/d{name}" for name in names)]
    return problem_question(network, text, parts, working=working, supplied=FORWARD[:-1])


def find_the_slip(draw: Draw) -> Question:
    activation = draw.activation("relu", "relu", "sigmoid")
    network, working = _friendly(draw, activation)
    unit = on_unit(draw, working, activation)
    goal = f"dR/dw{unit}1"
    hunt = first_wrong_line(draw, working, ["e", "dR/df", f"dR/dz{unit}", goal])
    text = f"A student works back to {label(goal)}, and makes one slip. Find it, then mend it."
    return problem_question(network, text, [hunt, goal], working=working, supplied=FORWARD[:-1])


def all_seven(draw: Draw) -> Question:
    network, working = _friendly(draw, draw.activation("relu", "sigmoid"))
    text = "Do the forward and backward passes on paper, and give all seven gradients."
    return problem_question(network, text, GRADIENTS, working=working)


def hidden_gradients(draw: Draw) -> Question:
    network, working = _friendly(draw, draw.activation("relu", "sigmoid"))
    text = "Do both passes on paper, and give the gradients of the two first-layer weights."
    return problem_question(network, text, ["dR/dw11", "dR/dw21"], working=working)


def chain_rule_formula(draw: Draw) -> Question:
    activation = draw.activation("relu", "sigmoid")
    network, working = _friendly(draw, activation)
    unit = on_unit(draw, working, activation)
    name = draw.one_of(f"dR/dw{unit}1", f"dR/dw{unit}1", f"dR/dw{unit}0", f"dR/dbeta{unit}")
    on = f" Unit {unit} is on." if activation == "relu" else ""
    prompt = f"Write {label(name)} as a formula.{on}"
    using = ["e", "x", "beta1", "beta2", f"z{unit}", f"A{unit}"]
    formula = formula_part(working, name, using, prompt, ["y", "f"], [f"z{unit} > 0"] if on else [])
    text = "First write a gradient in letters, using the chain rule. Then find its value."
    return problem_question(network, text, [formula, name], working=working)


MAKERS = {
    1: (first_step_back, through_a_unit, bias_and_weight),
    2: (along_the_chain, find_the_slip),
    3: (all_seven, hidden_gradients, chain_rule_formula),
}
