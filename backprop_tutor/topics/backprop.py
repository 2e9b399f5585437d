"""The seven gradients of the small network."""

from backprop_tutor.questions.from_problem import formula_part, problem_question
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Activation, Network
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require_friendly
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.excerpts import excerpt, layered_model, steps_of
from backprop_tutor.topics.shared.mental_arithmetic import without_calculator
from backprop_tutor.topics.shared.slip_hunt import first_wrong_line
from backprop_tutor.topics.shared.small_network import (
    FORWARD,
    GRADIENTS,
    UNITS,
    draw_network,
    on_unit,
)


def _friendly(draw: Draw, activation: Activation) -> tuple[Network, Working]:
    network, working = draw_network(draw, activation)
    require_friendly(working, *GRADIENTS)
    return network, working


def first_step_back(draw: Draw) -> Question:
    activation = draw.relu_unless_told()
    network, working = _friendly(draw, activation)
    parts = ["dR/df", f"dR/dbeta{on_unit(draw, working, activation)}"]
    text = "The forward pass is done. Start back from the loss, to find a weight's gradient."
    drawn = problem_question(network, text, parts, working=working, supplied=FORWARD)
    return without_calculator(draw, drawn)


def through_a_unit(draw: Draw) -> Question:
    network, working = _friendly(draw, draw.relu_unless_told())
    unit = draw.one_of(*UNITS)
    text = f"The gradient has come back as far as {{@f}}. Take it on through hidden unit {unit}."
    supplied = (*FORWARD, "dR/df")
    drawn = problem_question(network, text, [f"dR/dz{unit}"], working=working, supplied=supplied)
    return without_calculator(draw, drawn)


def bias_and_weight(draw: Draw) -> Question:
    activation = draw.relu_unless_told()
    network, working = _friendly(draw, activation)
    unit = on_unit(draw, working, activation)
    text = f"The gradient has come back to {{@z{unit}}}. Pass it to the bias and the weight."
    supplied = (*FORWARD, "dR/df", f"dR/dz{unit}")
    parts = [f"dR/dw{unit}0", f"dR/dw{unit}1"]
    drawn = problem_question(network, text, parts, working=working, supplied=supplied)
    return without_calculator(draw, drawn)


def through_a_sigmoid(draw: Draw) -> Question:
    """On its own, since a network's sigmoid never has a round activation."""
    draw.activation("sigmoid")
    unit = draw.one_of(*UNITS)
    givens = {
        "dR/df": draw.number((-10, -5, -4, -2, 2, 4, 5, 10)),
        f"beta{unit}": draw.number((-3, -2, -0.5, 0.5, 2, 3), "weights"),
        f"A{unit}": draw.number((0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9)),
    }
    steps = steps_of(layered_model((1, 2, 1), ("sigmoid", "linear")), {})
    working = excerpt(steps, givens, f"dR/dz{unit}")
    text = (
        f"Hidden unit {unit} gives `{{@A{unit}}} = σ({{@z{unit}}})`, which reaches the prediction "
        f"{{@f}} through the weight {{@beta{unit}}}. The gradient of the loss {{@R}} has come back "
        "as far as {@f}. Take it on through the sigmoid."
    )
    return without_calculator(draw, question(text, working, f"dR/dz{unit}", given=list(givens)))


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
    text = f"A student works back to {{@{goal}}}, and makes one slip. Find it, then mend it."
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
    prompt = f"Write {{@{name}}} as a formula.{on}"
    using = ["e", "x", "beta1", "beta2", f"z{unit}", f"A{unit}"]
    formula = formula_part(working, name, using, prompt, ["y", "f"], [f"z{unit} > 0"] if on else [])
    text = "First write a gradient in letters, using the chain rule. Then find its value."
    return problem_question(network, text, [formula, name], working=working)


MAKERS = {
    1: (first_step_back, through_a_unit, bias_and_weight, through_a_sigmoid),
    2: (along_the_chain, find_the_slip),
    3: (all_seven, hidden_gradients, chain_rule_formula),
}
