"""What a step does: it may overshoot, or switch a ReLU unit on or off."""

from backprop_tutor.notation.arithmetic import compare
from backprop_tutor.notation.numbers import is_short, sign
from backprop_tutor.notation.placeholders import written_early
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.parts import ChoicePart, Option, Part, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.gd_step.updating import require_clear_prediction, stepping
from backprop_tutor.topics.random_draws import Draw, require, require_friendly
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.descent import DESCENT_RULE, plain_descent
from backprop_tutor.topics.shared.lone_unit import SWITCH_MISREAD, weighted_sum
from backprop_tutor.topics.shared.mental_arithmetic import without_calculator
from backprop_tutor.topics.shared.small_network import (
    BIASES,
    INPUTS,
    LARGE_RATES,
    SMALL_WEIGHTS,
    UNITS,
)

JUDGING = "judging a step"

STEP_MISREAD = Mistake("step-misread", "misjudged what a step did to the prediction")

_OUTCOMES = {
    "short": "It moved {@f} towards {@y} and stopped short, so the loss fell.",
    "past": "It carried {@f} past {@y}, but the loss still fell.",
    "far": "It carried {@f} so far past {@y} that the loss rose.",
    "away": "It moved {@f} directly away from {@y}, so the loss rose.",
}
_SWITCHES = {
    (True, True): "It was on, and it stayed on.",
    (True, False): "It was on, and it switched off.",
    (False, True): "It was off, and it switched on.",
    (False, False): "It was off, and it stayed off.",
}


def _outcome(working: Working) -> str | None:
    """None if the loss is unchanged, or rose for some reason other than overshooting."""
    change = compare(working["new_R"], working["R"])
    if sign(working["new_e"]) == sign(working["e"]):
        return "short" if change < 0 else None
    return {-1: "past", 1: "far"}.get(change)


def _effect_part(draw: Draw, working: Working) -> ChoicePart:
    outcome = _outcome(working)
    require(outcome)
    assert outcome
    facts = written_early(
        "The target is {y}, and {@f} went from {f} to {new_f}. The loss went from {R} to {new_R}."
    )
    lesson = "The gradient gives a direction, not a distance: too large a rate overshoots."
    return draw.choice(
        "effect",
        "What did the step do?",
        _OUTCOMES[outcome],
        *(Option(text, STEP_MISREAD, facts) for key, text in _OUTCOMES.items() if key != outcome),
        why=facts if outcome == "short" else f"{facts} {lesson}",
        hint="Put the old {@f}, the new {@f} and the target {@y} on a number line.",
        skill=JUDGING,
    )


def before_and_after(draw: Draw) -> Question:
    network, working = stepping(draw, draw.activation("relu"))
    require(_outcome(working) == draw.one_for_all_tries("short", "past", "far"))
    require_clear_prediction(working)
    require(is_short(working["new_f"], 4), "the new prediction is not short")
    parts: list[str | Part] = ["e", "new_e", _effect_part(draw, working)]
    text = "One step has moved the prediction from {@f} to new {@f}. Did it help?"
    drawn = problem_question(network, text, parts, working=working, supplied=["f", "new_f"])
    return without_calculator(draw, drawn)


def overshoot(draw: Draw) -> Question:
    network, working = stepping(draw, draw.activation("relu"), (0.02, 0.02, 0.05, 0.1, 0.2))
    require_clear_prediction(working)
    require_friendly(working, "new_R", figures=7)
    parts: list[str | Part] = ["f", "new_f", "new_R", _effect_part(draw, working)]
    text = "Take one whole step on paper, moving all seven parameters, and see if it helps."
    return problem_question(network, text, parts, working=working)


def _is_on(working: Working, z: str) -> bool:
    require(sign(working[z]), "a z is 0")
    return sign(working[z]) > 0


def _switch_part(draw: Draw, working: Working, z: str, unit: str, lesson: str) -> ChoicePart:
    states = (_is_on(working, z), _is_on(working, f"new_{z}"))
    facts = written_early(
        f"A ReLU unit is on when {{@z}} is above 0, and {{@{z}}} went from {{{z}}} to {{new_{z}}}."
    )
    return draw.choice(
        "switch",
        f"What happened to {unit}, for this {{@x}}?",
        _SWITCHES[states],
        *(Option(text, SWITCH_MISREAD, facts) for key, text in _SWITCHES.items() if key != states),
        why=f"{facts} {lesson}".strip(),
        hint="Look at the sign of {@z} before the step and after it.",
        skill=JUDGING,
    )


def another_input(draw: Draw) -> Question:
    """No step on x can switch a unit on for x itself, so this one steps on another example."""
    draw.activation("relu")
    bias, weight = draw.number(BIASES, "biases"), draw.number(SMALL_WEIGHTS, "weights")
    trained_on, x = draw.numbers(2, INPUTS, "x")
    require(trained_on != x and sign(bias + weight * trained_on) > 0)
    arriving = draw.number((-6, -4, -3, -2, 2, 3, 4, 6))
    givens = {"b": bias, "w": weight, "dR/db": arriving, "dR/dw": arriving * trained_on}
    givens |= {"eta": draw.number((0.1, 0.2, 0.5), "rate"), "x": x}
    working = Working.of(
        givens,
        weighted_sum("z", "b", "w", "x"),
        *plain_descent(lambda name: f"dR/d{name}"),
        weighted_sum("new_z", "new_b", "new_w", "x"),
    )
    states = (_is_on(working, "z"), _is_on(working, "new_z"))
    require(
        states
        == draw.one_for_all_tries((False, True), (False, True), (False, False), (True, False))
    )
    text = (
        "A ReLU unit has `{@z} = {@b} + {@w}·{@x}`. One example gave these gradients. Take a step, "
        f"{DESCENT_RULE}, and watch the unit at a different input, `{{x=}}`."
    )
    lesson = (
        "Every input shares {@b} and {@w}, so a step on one example can switch the unit for "
        "another."
    )
    return question(
        text,
        working,
        ask("z", "Find {@z} for this {@x}, before the step.", skill=JUDGING),
        "new_b",
        "new_w",
        ask("new_z", "Find new {@z} for this {@x}, after the step.", skill=JUDGING),
        _switch_part(draw, working, "z", "the unit", lesson),
        given=["b", "w", "dR/db", "dR/dw", "eta"],
    )


def switching(draw: Draw) -> Question:
    network, working = stepping(draw, draw.activation("relu"), LARGE_RATES)
    unit = draw.one_of(*UNITS)
    z, new_z = f"z{unit}", f"new_z{unit}"
    is_on = _is_on(working, new_z)
    require((_is_on(working, z) != is_on) == draw.one_for_all_tries(True, True, False))
    require_friendly(working, new_z)
    lesson = "An off unit gets no gradient from this {@x}, so more steps on it cannot switch it on."
    change = _switch_part(draw, working, z, f"unit {unit}", "" if is_on else lesson)
    parts: list[str | Part] = [f"new_w{unit}0", f"new_w{unit}1", new_z, change]
    text = f"Take one step on paper, and watch unit {unit}."
    return problem_question(network, text, parts, working=working)
