"""ReLU units that are off for one example or dead for all, and what brings them back."""

from collections.abc import Sequence
from dataclasses import replace

from backprop_tutor.notation.labels import label
from backprop_tutor.notation.numbers import Value, exact, sign
from backprop_tutor.questions.conventions import unbroken
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.parts import Option, Part, Quantity, ask, vector
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Update
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.backprop import FORWARD
from backprop_tutor.topics.dead_relu.unit_state import (
    OFF_OR_DEAD,
    State,
    state_of,
    state_part,
    weighted_sum,
)
from backprop_tutor.topics.drawing import Draw, question, require, require_friendly
from backprop_tutor.topics.gd_step import LARGE_RATES
from backprop_tutor.topics.shared.penalty import PENALISED_STEP
from backprop_tutor.topics.shared.small_network import BIASES, INPUTS, UNITS, WEIGHTS, draw_network

GRADIENTS = "an off unit's gradients"
REVIVING = "reviving a unit"

OUTGOING_SURVIVES = Mistake("off-outgoing-trained", "gave an off unit's outgoing weight a gradient")
BIAS_SURVIVES = Mistake("off-bias-trained", "gave an off unit's bias a gradient")
OUTPUT_BIAS_STOPPED = Mistake("output-bias-stopped", "thought that the output's bias was stuck")
FARTHEST_EXAMPLE = Mistake("farthest-example", "used the example farthest from switching on")
THRESHOLD_SIGN = Mistake("threshold-sign", "lost a sign in solving z = 0")

_TRAINING_INPUTS = (-4, -3, -2, -1, 0.5, 2, 3, 4, 5)
_EARLIER_ACTIVATIONS = (0.5, 1.5, 2, 3, 4, 5, 6)


def _examples(name: str, count: int = 3) -> Quantity:
    return vector(name, [f"{name}_ex{at + 1}" for at in range(count)])


_X, _Z, _NEW_Z = _examples("x"), _examples("z"), _examples("new_z")


def _sums(sums: Quantity, bias: str, weight: str, sources: Quantity) -> list[Step]:
    pairs = zip(sums.cells, sources.cells, strict=True)
    return [weighted_sum(z, bias, weight, source) for z, source in pairs]


def _inputs(
    draw: Draw, bias: Value, weight: Value, state: State, options: Sequence[float]
) -> list[Value]:
    """Three different inputs that leave the unit in that state."""
    wanted = {"on": (1,), "mixed": (1, -1), "dead": (-1,)}[state]
    fitting = [x for x in map(exact, options) if sign(bias + weight * x) in wanted]
    require(len(fitting) >= 3)
    inputs = sorted(draw.random.sample(fitting, 3))
    require(state_of(bias + weight * x for x in inputs) == state)
    return inputs


def _lone_unit(draw: Draw, state: State) -> Working:
    draw.activation("relu")
    bias, weight = draw.number(BIASES, "biases"), draw.number(WEIGHTS, "weights")
    inputs = _inputs(draw, bias, weight, state, _TRAINING_INPUTS)
    givens = {"b": bias, "w": weight, **dict(zip(_X.cells, inputs, strict=True))}
    return Working.of(givens, *_sums(_Z, "b", "w", _X))


def off_or_dead(draw: Draw) -> Question:
    working = _lone_unit(draw, draw.settled("on", "mixed", "mixed", "dead", "dead"))
    return question(
        unbroken("A ReLU unit has `z = b + w·x`. The whole training set is the three inputs in x."),
        working,
        ask(_Z, "Find z for each of the three inputs, in order.", skill=OFF_OR_DEAD),
        state_part(draw, working, _Z.cells, "What is the state of this unit?"),
        given=["b", "w", _X],
    )


def which_vanish(draw: Draw) -> Question:
    off = draw.one_of(*UNITS)
    signs = (-1, 1) if off == 1 else (1, -1)
    network, working = draw_network(draw, draw.activation("relu"), signs=signs)
    require(sign(working[f"dR/dw{3 - off}1"]), "the unit that is on gets no gradient")
    bias, weight, outgoing = (label(name) for name in (f"w{off}0", f"w{off}1", f"beta{off}"))
    blocked = f"ReLU's slope is 0 at {{z{off}=}}, so nothing gets back to {bias} or {weight}."
    silent = f"The gradient of {outgoing} is ∂R/∂f times its input, and {{A{off}=}}."
    vanishing = draw.choice(
        "zeros",
        "Which parameters get a gradient of 0 from this example?",
        f"{bias}, {weight} and {outgoing}",
        Option(f"{bias} and {weight} only", OUTGOING_SURVIVES, working.filled(silent)),
        Option(f"{weight} and {outgoing} only", BIAS_SURVIVES, working.filled(blocked)),
        Option(
            f"{bias}, {weight}, {outgoing} and β₀",
            OUTPUT_BIAS_STOPPED,
            "β₀ is added straight to f, so its gradient goes through no hidden unit.",
        ),
        why=f"{blocked} {silent} Another example may still switch the unit on.",
        hint="Find the unit that is off. What does it send forward, and what does it let back?",
        skill=GRADIENTS,
    )
    survivor = ask(draw.one_of(f"dR/dbeta{3 - off}", f"dR/dw{3 - off}0"), skill=GRADIENTS)
    text = "The forward pass is done, and one unit is off."
    supplied = (*FORWARD[:4], "dR/df")
    return problem_question(
        network, text, [vanishing, survivor], working=working, supplied=supplied
    )


def across_examples(draw: Draw) -> Question:
    k = draw.one_of(*UNITS)
    state = draw.settled("mixed", "mixed", "dead")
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
    sums = _examples(f"z{k}", 2)
    by_example = [f"dR/d{z}" for z in sums.cells] if state == "mixed" else []
    gradients = [*by_example, f"dR/dw{k}0", f"dR/dw{k}1"]
    require_friendly(working, *gradients, figures=4)
    parts: list[Part] = [
        ask(sums, f"Find {label(sums.name)} for each of the two examples.", skill=OFF_OR_DEAD),
        *(ask(name, skill=GRADIENTS) for name in gradients),
        state_part(draw, working, sums.cells, f"What is the state of unit {k}?"),
    ]
    text = f"The whole training set is these two examples. Does ReLU unit {k} learn from them?"
    supplied = ["dR/df_ex1", "dR/df_ex2"]
    return problem_question(network, text, parts, working=working, supplied=supplied)


def switching_point(draw: Draw) -> Question:
    working = _lone_unit(draw, "dead")
    sums = ", ".join(_Z.cells)
    nearest = "The example with the largest z is the first to switch on."
    working = working.extended(
        step(
            "rise",
            f"-max({sums})",
            "the rise in b",
            f"Raising b raises every z by as much. {nearest}",
            FARTHEST_EXAMPLE.slip(f"-min({sums})", f"One example is enough. {nearest}"),
            THRESHOLD_SIGN.slip(f"max({sums})", "That z is below 0, so b has to go up."),
        ),
        step(
            "edge",
            "-b/w",
            "the input at which z is 0",
            "Solve b + w·x = 0. A new example beyond this input would switch the unit on.",
            THRESHOLD_SIGN.slip("b/w", "b + w·x = 0 gives w·x = −b. Here {b=} and {w=}."),
        ),
    )
    require_friendly(working, "edge", figures=3)
    text = (
        "A ReLU unit has `z = b + w·x`. It is dead on the training set, the three inputs in x. "
        "A higher bias would revive it, and so would a new example."
    )
    return question(
        unbroken(text),
        working,
        ask(_Z, "Find z for each of the three inputs, in order.", skill=OFF_OR_DEAD),
        ask("rise", "What is the least rise in b that lifts some z to 0?", skill=REVIVING),
        ask("edge", "Leave b as it was. At what input x is z exactly 0?", skill=REVIVING),
        given=["b", "w", _X],
    )


def deeper_unit(draw: Draw) -> Question:
    draw.activation("relu")
    weight = draw.number((-2, -1.5, -0.5, 0.5, 1.5, 2), "weights")
    bias = -sign(weight) * draw.number((1, 2, 3, 4, 5))
    before = _inputs(draw, bias, weight, "dead", _EARLIER_ACTIVATIONS)
    shift = draw.number((-1, -0.5, 0.5, 1, 1.5))
    require(sign(before[0] + shift) >= 0, "an activation is negative")
    old, new = _examples("old_A"), _examples("new_A")
    givens = {"b": bias, "w": weight, **dict(zip(old.cells, before, strict=True))}
    givens |= {name: a + shift for name, a in zip(new.cells, before, strict=True)}
    unmoved = "The unit was dead, so its own b and w got no gradient and are as they were."
    sums = (replace(z, why=unmoved) for z in _sums(_NEW_Z, "b", "w", new))
    working = Working.of(givens, *sums)
    require(state_of(working[z] for z in _NEW_Z.cells) == draw.settled("mixed", "mixed", "dead"))
    text = (
        "A ReLU unit in the second hidden layer has `z = b + w·A`, where A comes from the first "
        "layer. It is dead on all three training examples. The first layer still learns, through "
        "other units, and one step of plain gradient descent changes A from old to new."
    )
    lesson = "In a later layer a unit's inputs can move, even while its own b and w cannot."
    return question(
        unbroken(text),
        working,
        ask(_NEW_Z, "Find z for each of the three examples after that step.", skill=REVIVING),
        state_part(draw, working, _NEW_Z.cells, "What is the state of the unit now?", lesson),
        given=["b", "w", old, new],
    )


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
    require(state == draw.settled("mixed", "dead"))
    working = working.extended(weighted_sum(there, bias, weight, "x_ex2"), givens={"x_ex2": other})
    require_friendly(working, here, there, figures=4)
    lesson = "One large step can kill a unit." if state == "dead" else ""
    parts: list[Part] = [
        ask(bias, skill="updates"),
        ask(weight, skill="updates"),
        ask(here, f"Find {label(here)}, at the same input x.", skill=OFF_OR_DEAD),
        ask(there, f"Find {label(there)}, at the other input x⁽²⁾.", skill=OFF_OR_DEAD),
        state_part(draw, working, [here, there], f"What is the state of unit {k} now?", lesson),
    ]
    text = "The training set has two inputs, x and x⁽²⁾. Take one large step on x alone."
    return problem_question(network, text, parts, working=working)


def under_a_penalty(draw: Draw) -> Question:
    draw.activation("relu")
    bias = draw.number((-2, -1, 2, 2.5, 4, 5, 7, 8), "biases")
    weight = draw.number((-4, -3, -1.5, 1.5, 3, 4), "weights")
    inputs = _inputs(draw, bias, weight, "dead", (-5, -4, -3, -2, 2, 3, 4, 5))
    givens = {"b": bias, "w": weight, **dict(zip(_X.cells, inputs, strict=True))}
    givens |= {"eta": draw.number((0.1, 0.2, 0.25), "rate"), "lambda": draw.number((0.5, 1, 2))}
    silent = "The unit is off for every example, so the data give it no gradient."
    from_data = [step(f"dL/d{name}", "0", "the gradient from the data", silent) for name in "wb"]
    sums = _sums(_NEW_Z, "new_b", "new_w", _X)
    working = Working.of(givens, *from_data, *PENALISED_STEP, *sums)
    require(sign(working["new_w"]) == sign(weight), "the penalty wipes out the weight")
    require(state_of(working[z] for z in _NEW_Z.cells) == draw.settled("mixed", "mixed", "dead"))
    text = (
        "A first-layer ReLU unit has `z = b + w·x`, and is dead on the training set, the three "
        "inputs in x. The loss is `R = L + λw²`: the loss L on the data, plus a penalty on w but "
        "not on b. Take one step, `new θ = θ − η·∂R/∂θ`, for both w and b."
    )
    lesson = "A penalty moves a dead unit's weight, and that can switch the unit back on."
    return question(
        unbroken(text),
        working,
        ask("dR/dw", skill=GRADIENTS),
        ask("new_w", skill="updates"),
        ask(_NEW_Z, "Find z for each of the three inputs after the step.", skill=REVIVING),
        state_part(draw, working, _NEW_Z.cells, "What is the state of the unit now?", lesson),
        given=["b", "w", _X, "eta", "lambda"],
    )


MAKERS = {
    1: (off_or_dead, which_vanish),
    2: (across_examples, switching_point, deeper_unit),
    3: (large_step, under_a_penalty),
}
