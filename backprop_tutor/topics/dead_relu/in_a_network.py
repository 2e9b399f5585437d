"""An off unit in the small network: which gradients vanish, and how a step kills it."""

from dataclasses import replace

from backprop_tutor.notation.numbers import sign
from backprop_tutor.notation.placeholders import written_early
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.parts import Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Update
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.training import working_of
from backprop_tutor.topics.dead_relu.unit_state import (
    OFF_GRADIENTS,
    OFF_OR_DEAD,
    per_example,
    state_of,
    state_part,
)
from backprop_tutor.topics.random_draws import Draw, require, require_friendly
from backprop_tutor.topics.shared.asking import for_skill
from backprop_tutor.topics.shared.lone_unit import weighted_sum
from backprop_tutor.topics.shared.small_network import (
    FORWARD,
    INPUTS,
    LARGE_RATES,
    UNITS,
    draw_network,
)

OUTGOING_SURVIVES = Mistake("off-outgoing-trained", "gave an off unit's outgoing weight a gradient")
BIAS_SURVIVES = Mistake("off-bias-trained", "gave an off unit's bias a gradient")
OUTPUT_BIAS_STOPPED = Mistake("output-bias-stopped", "thought that the output's bias was stuck")


def which_vanish(draw: Draw) -> Question:
    off = draw.one_of(*UNITS)
    signs = (-1, 1) if off == 1 else (1, -1)
    network, working = draw_network(draw, draw.activation("relu"), signs=signs)
    require(sign(working[f"dR/dw{3 - off}1"]), "the unit that is on gets no gradient")
    symbols = f"{{@w{off}0}}", f"{{@w{off}1}}", f"{{@beta{off}}}"
    bias, weight, outgoing = map(written_early, symbols)
    blocked = f"ReLU's slope is 0 at {{z{off}=}}, so nothing gets back to {bias} or {weight}."
    silent = f"The gradient of {outgoing} is {{@dR/df}} times its input, and {{A{off}=}}."
    vanishing = draw.choice(
        "zeros",
        "Which parameters get a gradient of 0 from this example?",
        f"{bias}, {weight} and {outgoing}",
        Option(f"{bias} and {weight} only", OUTGOING_SURVIVES, silent),
        Option(f"{weight} and {outgoing} only", BIAS_SURVIVES, blocked),
        Option(
            f"{bias}, {weight}, {outgoing} and {{@beta0}}",
            OUTPUT_BIAS_STOPPED,
            "{@beta0} is added straight to {@f}, so its gradient goes through no hidden unit.",
        ),
        why=f"{blocked} {silent} Another example may still switch the unit on.",
        hint="Find the unit that is off. What does it send forward, and what does it let back?",
        skill=OFF_GRADIENTS,
    )
    survivor = ask(draw.one_of(f"dR/dbeta{3 - off}", f"dR/dw{3 - off}0"), skill=OFF_GRADIENTS)
    text = "The forward pass is done, and one unit is off."
    supplied = (*FORWARD[:4], "dR/df")
    return problem_question(
        network, text, [vanishing, survivor], working=working, supplied=supplied
    )


def across_examples(draw: Draw) -> Question:
    k = draw.one_of(*UNITS)
    state = draw.one_for_all_tries("mixed", "mixed", "dead")
    first = draw.one_of(1, -1) if state == "mixed" else -1
    signs = (first, 1) if k == 1 else (1, first)
    network, single = draw_network(draw, draw.activation("relu"), signs=signs, small=True)
    x = draw.number(INPUTS, "x")
    require(state_of([single[f"z{k}"], single[f"w{k}0"] + single[f"w{k}1"] * x]) == state)
    require(x != single["x"], "the two inputs are equal")
    y = draw.number(range(-3, 7), "y")
    network = replace(network, x=(*network.x, (x,)), y=(*network.y, (y,)))
    working = working_of(network)
    require(sign(working["e_ex2"]) and sign(working[f"z{3 - k}_ex2"]), "a residual or a z is 0")
    sums = per_example(f"z{k}", 2)
    back = per_example(f"dR/dz{k}", 2)
    gradients = [f"dR/dw{k}0", f"dR/dw{k}1"]
    require_friendly(working, *gradients, figures=4)
    parts = [
        ask(sums, f"Find {{@{sums.name}}} for each of the two examples.", skill=OFF_OR_DEAD),
        ask(back, f"Find {{@{back.name}}} for each of the two examples.", skill=OFF_GRADIENTS),
        *for_skill(OFF_GRADIENTS, *gradients),
        state_part(draw, working, sums.cells, f"What is the state of unit {k}?"),
    ]
    text = f"The whole training set is these two examples. Does ReLU unit {k} learn from them?"
    supplied = ["dR/df_ex1", "dR/df_ex2"]
    return problem_question(network, text, parts, working=working, supplied=supplied)


def large_step(draw: Draw) -> Question:
    update = Update(draw.number(LARGE_RATES, "rate"))
    activation = draw.activation("relu")
    network, working = draw_network(draw, activation, signs=(1, 1), update=update, small=True)
    switched_off = [k for k in UNITS if sign(working[f"new_z{k}"]) < 0]
    require(switched_off, "the step switches no unit off")
    k = draw.one_of(*switched_off)
    bias, weight, here, there = f"new_w{k}0", f"new_w{k}1", f"new_z{k}", f"new_z{k}_ex2"
    other = draw.number(INPUTS, "x")
    require(other != working["x"], "the two inputs are equal")
    state = state_of([working[here], working[bias] + working[weight] * other])
    require(state == draw.one_for_all_tries("mixed", "dead"))
    working = working.extended(weighted_sum(there, bias, weight, "x_ex2"), givens={"x_ex2": other})
    require_friendly(working, here, there, figures=4)
    lesson = "One large step can kill a unit." if state == "dead" else ""
    parts = [
        *for_skill("updates", bias, weight),
        ask(here, f"Find {{@{here}}}, at the same input {{@x}}.", skill=OFF_OR_DEAD),
        ask(there, f"Find {{@{there}}}, at the other input {{@x_ex2}}.", skill=OFF_OR_DEAD),
        state_part(draw, working, [here, there], f"What is the state of unit {k} now?", lesson),
    ]
    text = "The training set has two inputs, {@x} and {@x_ex2}. Take one step on {@x} alone."
    return problem_question(network, text, parts, working=working)
