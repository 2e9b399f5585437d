"""The ridge penalty by hand, for one weight and for the small network."""

from dataclasses import replace

from backprop_tutor.notation.numbers import sign
from backprop_tutor.questions.from_problem import formula_part, problem_question
from backprop_tutor.questions.parts import ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Activation, Network, Update
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require, require_friendly
from backprop_tutor.topics.shared.asking import for_skill, question
from backprop_tutor.topics.shared.descent import DESCENT_RULE
from backprop_tutor.topics.shared.excerpts import renamed
from backprop_tutor.topics.shared.penalty import DATA_GRADIENTS, PENALISED_STEP, PENALISED_WEIGHTS
from backprop_tutor.topics.shared.small_network import BIASES, FORWARD, UNITS, draw_network

PENALTY = "the penalty and its gradient"
STEPS = "steps with a penalty"

_STRENGTHS = (0.1, 0.2, 0.5)
_RATES = (0.1, 0.2)
# In Σw², the names would suggest w₁₀ and not β₁.
_WEIGHTS = "The weights are {@w11}, {@w21}, {@beta1} and {@beta2}."
_LOSS = (
    "The loss is `{@R} = {@L} + {@lambda}{@w}²`: the loss {@L} on the data, plus a ridge penalty "
    "on the weight {@w}."
)


def _lone_weight(draw: Draw) -> Working:
    givens = {"w": draw.number(PENALISED_WEIGHTS, "weights"), "b": draw.number(BIASES)}
    givens |= {f"dL/d{name}": draw.number(DATA_GRADIENTS) for name in "wb"}
    givens |= {"lambda": draw.number(_STRENGTHS), "eta": draw.number(_RATES, "rate")}
    return Working.of(givens, *PENALISED_STEP)


def one_weight(draw: Draw) -> Question:
    working = _lone_weight(draw)
    return question(
        f"{_LOSS} The bias {{@b}} is not in the penalty. Take one step, {DESCENT_RULE}.",
        working,
        ask("dR/dw", skill=PENALTY),
        *for_skill(STEPS, "new_w", "new_b"),
        given=list(working.givens),
    )


def step_formula(draw: Draw) -> Question:
    lone = _lone_weight(draw)
    givens = {"g": lone["dL/dw"]} | {name: lone[name] for name in ("w", "lambda", "eta")}
    steps = (renamed(step, {"dL/dw": "g"}) for step in lone.plan.route(["new_w"]))
    working = Working.of(givens, *steps)
    formula = formula_part(working, "new_w", list(givens), "Write new {@w} as a formula.")
    why = (
        "The step is also (1 − 2{@eta}{@lambda})·{@w} − {@eta}·{@g}: shrink the weight, then take "
        "the usual step."
    )
    return question(
        f"{_LOSS} With `{{@g}} = {{@dL/dw}}`, take one step of gradient descent on {{@R}}, at "
        "the rate {@eta}.",
        working,
        replace(formula, skill=STEPS),
        ask("new_w", why=why, skill=STEPS),
        given=list(givens),
    )


def _penalised(
    draw: Draw, activation: Activation, update: Update | None = None
) -> tuple[Network, Working]:
    network, _ = draw_network(draw, activation, update=update, small=True)
    network = replace(network, ridge=draw.number(_STRENGTHS))
    return network, working_of(network)


def _with_a_unit_to_train(draw: Draw) -> tuple[Network, Working, int]:
    update = Update(draw.number(_RATES, "rate"))
    network, working = _penalised(draw, draw.activation("relu", "relu", "sigmoid"), update)
    on = [k for k in UNITS if sign(working[f"A{k}"])]
    fair = [k for k in on if 2 not in (abs(working[f"beta{k}"]), abs(working[f"w{k}1"]))]
    require(fair, "a weight of ±2 would hide a slip")
    return network, working, draw.one_of(*fair)


def penalised_loss(draw: Draw) -> Question:
    network, working = _penalised(draw, draw.activation("relu"))
    require_friendly(working, "R", figures=4)
    text = f"Finish this forward pass, penalty included. {_WEIGHTS}"
    part = ask("R", skill=PENALTY)
    return problem_question(network, text, [part], working=working, supplied=FORWARD)


def penalised_step(draw: Draw) -> Question:
    network, working, k = _with_a_unit_to_train(draw)
    parts = [
        ask(f"{prefix}{name}", skill=skill)
        for name in (f"beta{k}", f"w{k}1", f"w{k}0")
        for prefix, skill in (("dR/d", PENALTY), ("new_", STEPS))
    ]
    require_friendly(working, *(part.name for part in parts), figures=4)
    text = f"Take one step for unit {k}. {_WEIGHTS}"
    supplied = (*FORWARD[:4], "dR/df", f"dR/dz{k}")
    return problem_question(network, text, parts, working=working, supplied=supplied)


def exam_step(draw: Draw) -> Question:
    network, working, k = _with_a_unit_to_train(draw)
    names = ["new_beta0", f"new_beta{k}", f"new_w{k}0", f"new_w{k}1"]
    require_friendly(working, *names, figures=4)
    text = f"Take one whole step on paper. {_WEIGHTS}"
    return problem_question(network, text, for_skill(STEPS, *names), working=working)
