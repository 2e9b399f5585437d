"""One step of gradient descent on the small network, and what it does."""

from collections.abc import Sequence

from backprop_tutor.notation.arithmetic import compare
from backprop_tutor.notation.labels import label
from backprop_tutor.notation.numbers import as_decimal, sign
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.parts import ChoicePart, Option
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Activation, Network, Update
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.backprop import FORWARD, GRADIENTS
from backprop_tutor.topics.drawing import Draw, require, require_friendly
from backprop_tutor.topics.shared.small_network import (
    PARAMETERS,
    RATES,
    UNITS,
    draw_network,
    on_unit,
)

LARGE_RATES = (0.1, 0.2, 0.25, 0.5)

STEP_MISREAD = Mistake("step-misread", "misjudged what a step did to the prediction")
SWITCH_MISREAD = Mistake("switch-misread", "misjudged whether a unit was on or off")

_OUTCOMES = {
    "short": "It moved f towards y and stopped short, so the loss fell.",
    "past": "It carried f past y, but the loss still fell.",
    "far": "It carried f so far past y that the loss rose.",
    "away": "It moved f directly away from y, so the loss rose.",
}


def _stepping(
    draw: Draw, activation: Activation, rates: Sequence[float] = RATES
) -> tuple[Network, Working]:
    # Sigmoid gradients are small, so a small rate would hardly move anything.
    update = Update(draw.number(rates if activation == "relu" else LARGE_RATES, "rate"))
    return draw_network(draw, activation, update=update, small=True)


def _require_clear_prediction(working: Working) -> None:
    require(all(sign(working[f"new_z{unit}"]) for unit in UNITS), "a new z is 0")
    require(abs(as_decimal(working["new_e"])) >= 0.05, "the new residual is too near 0")
    require_friendly(working, "new_f")


def one_update(draw: Draw) -> Question:
    activation = draw.activation("relu", "relu", "sigmoid")
    network, working = _stepping(draw, activation)
    unit = on_unit(draw, working, activation)
    names = [draw.one_of(f"beta{unit}", f"w{unit}1"), draw.one_of("beta0", f"w{unit}0")]
    parts = [f"new_{name}" for name in names]
    require_friendly(working, *parts)
    text = "Two gradients are already found. Use them to update a weight and a bias."
    supplied = [f"dR/d{name}" for name in names]
    return problem_question(network, text, parts, working=working, supplied=supplied)


def update_everything(draw: Draw) -> Question:
    activation = draw.activation("relu", "sigmoid")
    network, working = _stepping(draw, activation)
    parts = [f"new_{name}" for name in PARAMETERS]
    text = "The gradients are already found. Update every parameter"
    if activation == "relu":
        _require_clear_prediction(working)
        parts.append("new_f")
        text += ", then predict again"
    return problem_question(network, f"{text}.", parts, working=working, supplied=GRADIENTS)


def gradient_then_update(draw: Draw) -> Question:
    activation = draw.activation("relu", "sigmoid")
    network, working = _stepping(draw, activation)
    k = on_unit(draw, working, activation)
    parts = ["dR/df", f"dR/dbeta{k}", f"new_beta{k}", f"dR/dz{k}", f"dR/dw{k}1"]
    parts += [f"new_w{k}1", f"new_w{k}0"]
    require_friendly(working, *parts)
    text = f"The forward pass is done. Train the path through unit {k} for one step."
    return problem_question(network, text, parts, working=working, supplied=FORWARD)


def exam_step(draw: Draw) -> Question:
    activation = draw.activation("relu", "relu", "sigmoid")
    network, working = _stepping(draw, activation)
    unit = on_unit(draw, working, activation)
    parts = ["new_beta0", f"new_beta{unit}", f"new_w{unit}0", f"new_w{unit}1"]
    if activation == "relu":
        _require_clear_prediction(working)
        require_friendly(working, "new_R", figures=7)
        parts += ["new_f", "new_R"]
    text = "Take one whole step on paper, moving all seven parameters, and give these results."
    return problem_question(network, text, parts, working=working)


def overshoot(draw: Draw) -> Question:
    network, working = _stepping(draw, draw.activation("relu"), (*RATES[1:], 0.2))
    _require_clear_prediction(working)
    require_friendly(working, "new_R", figures=7)
    change = compare(working["new_R"], working["R"])
    crossed = sign(working["new_e"]) != sign(working["e"])
    require(change and (crossed or change < 0))
    outcome = "short" if not crossed else "past" if change < 0 else "far"
    facts = working.filled(
        "{y=}, and f went from {f} to {new_f}. The loss went from {R} to {new_R}."
    )
    lesson = "The gradient gives a direction, not a distance: too large a rate overshoots."
    verdict = draw.choice(
        "effect",
        "What did the step do?",
        _OUTCOMES[outcome],
        *(Option(text, STEP_MISREAD, facts) for key, text in _OUTCOMES.items() if key != outcome),
        why=f"{facts} {lesson}",
        hint="Put the old f, the new f and the target y on a number line.",
        skill="judging a step",
    )
    text = "Take one whole step on paper, moving all seven parameters. Is this rate a good one?"
    return problem_question(network, text, ["f", "new_f", "new_R", verdict], working=working)


def switching(draw: Draw) -> Question:
    network, working = _stepping(draw, draw.activation("relu"), LARGE_RATES)
    unit = draw.one_of(*UNITS)
    z, new_z = f"z{unit}", f"new_z{unit}"
    require(sign(working[new_z]), "a new z is 0")
    was_on, is_on = sign(working[z]) > 0, sign(working[new_z]) > 0
    require((was_on != is_on) == draw.settled(True, True, False))
    require_friendly(working, new_z)
    parts = [f"new_w{unit}0", f"new_w{unit}1", new_z]
    text = f"Take one step with a large learning rate, and watch unit {unit}."
    change = _switch_part(draw, working, unit, (was_on, is_on))
    return problem_question(network, text, [*parts, change], working=working)


def _switch_part(draw: Draw, working: Working, unit: int, states: tuple[bool, bool]) -> ChoicePart:
    outcomes = {
        (True, True): "It was on, and it stayed on.",
        (True, False): "It was on, and it switched off.",
        (False, True): "It was off, and it switched on.",
        (False, False): "It was off, and it stayed off.",
    }
    facts = working.filled(
        f"A ReLU unit is on when z is above 0, and {label(f'z{unit}')} went from {{z{unit}}} "
        f"to {{new_z{unit}}}."
    )
    lesson = (
        "An off unit gets no gradient from this x, so only other examples can switch it back on."
    )
    return draw.choice(
        "switch",
        f"What happened to unit {unit}, for this x?",
        outcomes[states],
        *(Option(text, SWITCH_MISREAD, facts) for key, text in outcomes.items() if key != states),
        why=facts if states[1] else f"{facts} {lesson}",
        hint="Look at the sign of z before the step and after it.",
        skill="judging a step",
    )


MAKERS = {
    1: (one_update,),
    2: (update_everything, gradient_then_update),
    3: (exam_step, overshoot, switching),
}
