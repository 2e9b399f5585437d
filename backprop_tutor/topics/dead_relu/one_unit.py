"""One ReLU unit and three examples: whether it is dead, and what would revive it."""

from collections.abc import Sequence
from dataclasses import replace

from backprop_tutor.notation.numbers import Value, exact, sign
from backprop_tutor.questions.parts import ChoicePart, Quantity, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.dead_relu.unit_state import (
    OFF_GRADIENTS,
    OFF_OR_DEAD,
    State,
    per_example,
    state_of,
    state_part,
)
from backprop_tutor.topics.random_draws import Draw, require, require_friendly
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.cells import named
from backprop_tutor.topics.shared.descent import DESCENT_RULE
from backprop_tutor.topics.shared.lone_unit import weighted_sum
from backprop_tutor.topics.shared.penalty import PENALISED_STEP
from backprop_tutor.topics.shared.small_network import BIASES, WEIGHTS

REVIVING = "reviving a unit"
FARTHEST_EXAMPLE = Mistake("farthest-example", "used the example farthest from switching on")
OLD_INPUTS = Mistake("old-inputs-used", "used a unit's inputs from before the step")
THRESHOLD_SIGN = Mistake("threshold-sign", "lost a sign in finding where a unit switches")

_TRAINING_INPUTS = (-4, -3, -2, -1, 0.5, 2, 3, 4, 5)
_EARLIER_ACTIVATIONS = (0.5, 1.5, 2, 3, 4, 5, 6)


_X = per_example("x")
_Z = per_example("z")
_NEW_Z = per_example("new_z")
_ASK_Z = ask(_Z, "Find {@z} for each of the three inputs, in order.", skill=OFF_OR_DEAD)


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
    givens = {"b": bias, "w": weight, **named(_X.cells, inputs)}
    return Working.of(givens, *_sums(_Z, "b", "w", _X))


def _state_after(draw: Draw, working: Working, lesson: str) -> ChoicePart:
    """The unit has been revived in two questions out of three."""
    state = state_of(working[z] for z in _NEW_Z.cells)
    require(state == draw.one_for_all_tries("mixed", "mixed", "dead"))
    return state_part(draw, working, _NEW_Z.cells, "What is the state of the unit now?", lesson)


def off_or_dead(draw: Draw) -> Question:
    working = _lone_unit(draw, draw.one_for_all_tries("on", "mixed", "mixed", "dead", "dead"))
    return question(
        "A ReLU unit has `{@z} = {@b} + {@w}·{@x}`. The whole training set is the three inputs "
        "in {@x}.",
        working,
        _ASK_Z,
        state_part(draw, working, _Z.cells, "What is the state of this unit?"),
        given=["b", "w", _X],
    )


def switching_point(draw: Draw) -> Question:
    working = _lone_unit(draw, "dead")
    sums = ", ".join(_Z.cells)
    nearest = "The example with the largest {@z} is the first to switch on."
    working = working.extended(
        step(
            "rise",
            f"-max({sums})",
            "the rise in {@b}",
            f"Raising {{@b}} raises every {{@z}} by as much. {nearest}",
            FARTHEST_EXAMPLE.slip(f"-min({sums})", f"One example is enough. {nearest}"),
            THRESHOLD_SIGN.slip(f"max({sums})", "That {@z} is below 0, so {@b} has to go up."),
        ),
        step(
            "edge",
            "-b/w",
            "the input at which {@z} is 0",
            "Solve {@b} + {@w}·{@x} = 0. The training inputs all lie on one side of that point, "
            "and an example on the other side would switch the unit on.",
            THRESHOLD_SIGN.slip(
                "b/w", "{@b} + {@w}·{@x} = 0 gives {@w}·{@x} = −{@b}. Here {b=} and {w=}."
            ),
        ),
    )
    require_friendly(working, "edge", figures=3)
    text = (
        "A ReLU unit has `{@z} = {@b} + {@w}·{@x}`. It is dead on the training set, the three "
        "inputs in {@x}. A higher bias could revive it, and so could a new example."
    )
    return question(
        text,
        working,
        _ASK_Z,
        ask("rise", "What is the least rise in {@b} that lifts some {@z} to 0?", skill=REVIVING),
        ask("edge", "Leave {@b} as it was. At what input {@x} is {@z} exactly 0?", skill=REVIVING),
        given=["b", "w", _X],
    )


def deeper_unit(draw: Draw) -> Question:
    draw.activation("relu")
    weight = draw.number((-2, -1.5, -0.5, 0.5, 1.5, 2), "weights")
    bias = -sign(weight) * draw.number((1, 2, 3, 4, 5))
    before = _inputs(draw, bias, weight, "dead", _EARLIER_ACTIVATIONS)
    shift = draw.number((-1, -0.5, 0.5, 1, 1.5))
    require(sign(before[0] + shift) >= 0, "an activation is negative")
    old, new = per_example("old_A"), per_example("new_A")
    givens = {"b": bias, "w": weight, **named(old.cells, before)}
    givens |= named(new.cells, [a + shift for a in before])
    unmoved = "The unit was dead, so its own {@b} and {@w} got no gradient and are as they were."
    moved = "The first layer has moved, so this unit now gets the new {@A}."
    sums = (
        replace(z, why=unmoved).with_slips(OLD_INPUTS.slip(f"b + w*{stale}", moved))
        for z, stale in zip(_sums(_NEW_Z, "b", "w", new), old.cells, strict=True)
    )
    working = Working.of(givens, *sums)
    text = (
        "A ReLU unit in the second hidden layer has `{@z} = {@b} + {@w}·{@A}`, where {@A} comes "
        "from the first layer. It is dead on all three training examples. The first layer still "
        "learns, through other units, and one step of plain gradient descent changes {@A} from old "
        "to new."
    )
    lesson = "In a later layer a unit's inputs can move, even while its own {@b} and {@w} cannot."
    return question(
        text,
        working,
        ask(_NEW_Z, "Find {@z} for each of the three examples after that step.", skill=REVIVING),
        _state_after(draw, working, lesson),
        given=["b", "w", old, new],
    )


def under_a_penalty(draw: Draw) -> Question:
    draw.activation("relu")
    bias = draw.number((-2, -1, 2, 2.5, 4, 5, 7, 8), "biases")
    weight = draw.number((-4, -3, -1.5, 1.5, 3, 4), "weights")
    inputs = _inputs(draw, bias, weight, "dead", (-5, -4, -3, -2, 2, 3, 4, 5))
    givens = {"b": bias, "w": weight, **named(_X.cells, inputs)}
    givens |= {"eta": draw.number((0.1, 0.2, 0.25), "rate"), "lambda": draw.number((0.5, 1, 2))}
    silent = "The unit is off for every example, so the data give it no gradient."
    from_data = [step(f"dL/d{name}", "0", "the gradient from the data", silent) for name in "wb"]
    sums = _sums(_NEW_Z, "new_b", "new_w", _X)
    working = Working.of(givens, *from_data, *PENALISED_STEP, *sums)
    require(sign(working["new_w"]) == sign(weight), "the penalty wipes out the weight")
    text = (
        "A first-layer ReLU unit has `{@z} = {@b} + {@w}·{@x}`, and is dead on the training set, "
        "the three inputs in {@x}. The loss is `{@R} = {@L} + {@lambda}{@w}²`: the loss {@L} on "
        f"the data, plus a penalty on {{@w}} but not on {{@b}}. Take one step, {DESCENT_RULE}."
    )
    lesson = "A penalty moves a dead unit's weight, and that can switch the unit back on."
    return question(
        text,
        working,
        ask("dR/dw", skill=OFF_GRADIENTS),
        ask("new_w", skill="updates"),
        ask(_NEW_Z, "Find {@z} for each of the three inputs after the step.", skill=REVIVING),
        _state_after(draw, working, lesson),
        given=["b", "w", _X, "eta", "lambda"],
    )
