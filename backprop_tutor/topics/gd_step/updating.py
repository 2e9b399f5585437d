"""Moving the small network's parameters, and predicting again."""

from collections.abc import Sequence

from backprop_tutor.notation.numbers import as_decimal, sign
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Activation, Network, Update
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require, require_friendly
from backprop_tutor.topics.shared.mental_arithmetic import without_calculator
from backprop_tutor.topics.shared.small_network import (
    FORWARD,
    GRADIENTS,
    LARGE_RATES,
    PARAMETERS,
    RATES,
    UNITS,
    draw_network,
    on_unit,
)


def stepping(
    draw: Draw, activation: Activation, rates: Sequence[float] = RATES
) -> tuple[Network, Working]:
    # Sigmoid gradients are small, so a small rate would hardly move anything.
    update = Update(draw.number(rates if activation == "relu" else LARGE_RATES, "rate"))
    return draw_network(draw, activation, update=update, small=True)


def require_clear_prediction(working: Working) -> None:
    require(all(sign(working[f"new_z{unit}"]) for unit in UNITS), "a new z is 0")
    require(abs(as_decimal(working["new_e"])) >= 0.05, "the new residual is too near 0")
    require_friendly(working, "new_f")


def one_update(draw: Draw) -> Question:
    activation = draw.relu_unless_told()
    network, working = stepping(draw, activation)
    unit = on_unit(draw, working, activation)
    names = [draw.one_of(f"beta{unit}", f"w{unit}1"), draw.one_of("beta0", f"w{unit}0")]
    parts = [f"new_{name}" for name in names]
    require_friendly(working, *parts)
    text = "Two gradients are already found. Use them to update a weight and a bias."
    supplied = [f"dR/d{name}" for name in names]
    drawn = problem_question(network, text, parts, working=working, supplied=supplied)
    return without_calculator(draw, drawn)


def update_everything(draw: Draw) -> Question:
    activation = draw.activation("relu", "sigmoid")
    network, working = stepping(draw, activation)
    parts = [f"new_{name}" for name in PARAMETERS]
    text = "The gradients are already found. Update every parameter"
    if activation == "relu":
        require_clear_prediction(working)
        parts.append("new_f")
        text += ", then predict again"
    return problem_question(network, f"{text}.", parts, working=working, supplied=GRADIENTS)


def gradient_then_update(draw: Draw) -> Question:
    activation = draw.activation("relu", "sigmoid")
    network, working = stepping(draw, activation)
    k = on_unit(draw, working, activation)
    parts = ["dR/df", f"dR/dbeta{k}", f"new_beta{k}", f"dR/dz{k}", f"dR/dw{k}1"]
    parts += [f"new_w{k}1", f"new_w{k}0"]
    require_friendly(working, *parts)
    text = f"The forward pass is done. Train the path through unit {k} for one step."
    return problem_question(network, text, parts, working=working, supplied=FORWARD)


def exam_step(draw: Draw) -> Question:
    activation = draw.activation("relu", "relu", "sigmoid")
    network, working = stepping(draw, activation)
    unit = on_unit(draw, working, activation)
    parts = ["new_beta0", f"new_beta{unit}", f"new_w{unit}0", f"new_w{unit}1"]
    if activation == "relu":
        require_clear_prediction(working)
        require_friendly(working, "new_R", figures=7)
        parts += ["new_f", "new_R"]
    text = "Take one whole step on paper, moving all seven parameters."
    return problem_question(network, text, parts, working=working)
