"""Two classes: one logit, a sigmoid, and cross-entropy."""

from dataclasses import replace
from functools import cache

from backprop_tutor.notation.formula import Name
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.numbers import exact
from backprop_tutor.questions.from_problem import formula_part, problem_question
from backprop_tutor.questions.parts import ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.backward import local_slopes
from backprop_tutor.solver.problems import Loss
from backprop_tutor.solver.slips.wrong_slopes import slope_slips
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.classification.logits import (
    AT_LOGITS,
    AT_WEIGHTS,
    INPUTS,
    PROBABILITIES,
    require_moderate,
)
from backprop_tutor.topics.random_draws import Draw, require
from backprop_tutor.topics.shared.asking import for_skill, question
from backprop_tutor.topics.shared.cells import named
from backprop_tutor.topics.shared.excerpts import excerpt, layered_model, renamed, steps_of
from backprop_tutor.topics.shared.small_network import BIASES, SMALL_WEIGHTS, draw_network, on_unit

LOG_SLOPE = Mistake("log-slope", "used a logarithm as its own slope")

_SIGMOID = (
    "The probability of class 1 is `{@f} = σ({@z})`, and the loss is the cross-entropy `{@R} = "
    "−{@y}·ln {@f} − (1 − {@y})·ln(1 − {@f})`."
)
_LOGISTIC = (
    f"A classifier has the logit `{{@z}} = {{@b}} + {{@w1}}·{{@x1}} + {{@w2}}·{{@x2}}`. {_SIGMOID}"
)


@cache
def _sigmoid_steps(loss: Loss = "cross-entropy", *, is_turned: bool = False) -> dict[str, Step]:
    names = {"z1_1": "z", "W1_1_1": "w1", "W1_1_2": "w2", "b1_1": "b"}
    model = layered_model((2, 1), ("sigmoid",), loss, turns_residual=is_turned)
    steps = steps_of(model, names)
    steps["z"] = replace(steps["z"], meaning="the logit")
    steps["f"] = replace(steps["f"], meaning="the probability of class 1")
    steps["dR/dz"] = replace(steps["dR/dz"], meaning="how the loss changes with the logit")
    return steps | {"R": steps["R"].testing(mistakes.WRONG_CLASS_SCORED)}


def _logistic(draw: Draw) -> Working:
    givens = named(("x1", "x2"), draw.numbers(2, INPUTS, "x"))
    givens |= named(("w1", "w2"), draw.numbers(2, SMALL_WEIGHTS, "weights"))
    givens |= {"b": draw.number(BIASES, "biases"), "y": draw.one_for_all_tries(0, 1)}
    working = excerpt(_sigmoid_steps(), givens, "dR/db", "dR/dw1", "dR/dw2")
    require(givens["x1"] != givens["x2"], "the inputs are equal")
    require_moderate(working["z"])
    return working


def sigmoid_output(draw: Draw) -> Question:
    f = draw.number((0.05, 0.1, 0.2, 0.25, 0.3, 0.4, 0.6, 0.7, 0.75, 0.8, 0.9, 0.95))
    working = excerpt(_sigmoid_steps(), {"f": f, "y": draw.one_of(0, 1)}, "R", "dR/dz")
    text = (
        "A classifier's raw score is the logit {@z}, and the true class {@y} is 0 or 1. "
        f"{_SIGMOID}"
    )
    parts = [*for_skill(PROBABILITIES, "R"), *for_skill(AT_LOGITS, "dR/dz")]
    return question(text, working, *parts, given=["f", "y"])


def sigmoid_chain(draw: Draw) -> Question:
    parts = [*for_skill(PROBABILITIES, "z", "f"), *for_skill(AT_LOGITS, "dR/dz")]
    parts += for_skill(AT_WEIGHTS, "dR/db", "dR/dw1", "dR/dw2")
    return question(_LOGISTIC, _logistic(draw), *parts, given=["x1", "x2", "y", "b", "w1", "w2"])


def _uncancelled_steps() -> dict[str, Step]:
    steps = _sigmoid_steps()
    to_loss = local_slopes(steps["R"], {"f"})["f"]
    long_way = (
        step(
            "dR/df",
            to_loss,
            "how the loss changes with the probability",
            "The slope of −ln {@f} is −1/{@f}, and that of −ln(1 − {@f}) is 1/(1 − {@f}).",
            mistakes.LOSS_SIGN.slip(-to_loss, "The loss falls as {@f} moves towards {y=}."),
            LOG_SLOPE.slip(
                "-y*ln(f) - (1 - y)*ln(1 - f)", "That is {@R}. The slope of ln {@f} is 1/{@f}."
            ),
        ),
        step(
            "df/dz",
            local_slopes(steps["f"], {"z"})["z"],
            "the sigmoid's slope",
            FUNCTIONS["sigmoid"].slope_in_words(),
            *(
                slip
                for slip in slope_slips(steps["f"], "z")
                if slip.mistake != mistakes.SLOPE_OMITTED
            ),
        ),
        step(
            "dR/dz",
            Name("dR/df") * Name("df/dz"),
            "how the loss changes with the logit",
            "The chain rule multiplies the two slopes.",
            mistakes.SLOPE_OMITTED.slip(Name("dR/df"), "{df/dz=} multiplies it too."),
        ),
    )
    return {one.name: one for one in long_way}


def the_long_way(draw: Draw) -> Question:
    y, to_right_class = draw.one_of(0, 1), draw.number((0.02, 0.04, 0.05, 0.1, 0.2, 0.25, 0.4, 0.8))
    givens = {"f": to_right_class if y else 1 - to_right_class, "y": y}
    product = ask(
        "dR/dz", why="That is {f} − {y}. The two slopes always cancel down to {@f} − {@y}."
    )
    return question(
        f"Go back from the loss to the logit {{@z}}, one link at a time. {_SIGMOID}",
        excerpt(_uncancelled_steps(), givens, "dR/dz"),
        *for_skill(AT_LOGITS, "dR/df", "df/dz", product),
        given=["f", "y"],
    )


def hidden_layer(draw: Draw) -> Question:
    regression, _ = draw_network(draw, draw.activation("relu"), small=True)
    hidden, output = regression.layers
    layers = (hidden, replace(output, activation="sigmoid"))
    y, loss = exact(draw.one_for_all_tries(0, 1)), draw.loss("cross-entropy")
    network = replace(regression, layers=layers, y=((y,),), loss=loss)
    working = working_of(network)
    require_moderate(working["s"])
    unit = on_unit(draw, working, "relu")
    at_logit = ask("dR/ds", "Find {@dR/ds}, how the loss changes with the logit.")
    parts = for_skill(AT_LOGITS, at_logit)
    parts += for_skill(AT_WEIGHTS, f"dR/dbeta{unit}", f"dR/dw{unit}1")
    text = "This classifier's logit is {@s}. Do both passes on paper, and give these gradients."
    return problem_question(network, text, parts, working=working)


def confidently_wrong(draw: Draw) -> Question:
    y, to_right_class = draw.one_of(0, 1), draw.number((0.01, 0.02, 0.03, 0.04, 0.05, 0.1))
    givens = {"f": to_right_class if y else 1 - to_right_class, "y": y}
    loss = draw.loss("squared", "half-squared")
    as_q = {"dR/df": "dQ/df", "dR/dz": "dQ/dz"}
    steps = _sigmoid_steps(loss, is_turned=draw.turns_residual)
    squared = excerpt(steps, givens, "dR/dz").steps.values()
    working = excerpt(_sigmoid_steps(), givens, "dR/dz")
    working = working.extended(*(renamed(one, as_q) for one in squared))
    text = (
        f"A classifier is confident and wrong. {_SIGMOID} Compare it with the squared error "
        f"`{{@Q}} = {'' if loss == 'squared' else '½'}{{@e}}²`, where `{{@e}} = {{@e:terms}}`."
    )
    lesson = (
        "Squared error keeps the sigmoid's tiny slope, so it barely corrects a confident mistake. "
        "Cross-entropy cancels that slope."
    )
    compared = ask("dQ/dz", "Find {@dQ/dz}, the gradient under squared error.", why=lesson)
    parts = for_skill(AT_LOGITS, "dR/dz", compared)
    return question(text, working, *parts, given=["f", "y"])


def gradient_formula(draw: Draw) -> Question:
    working, k = _logistic(draw), draw.one_of(1, 2)
    prompt = f"Write {{@dR/dw{k}}} as a formula."
    symbols = ["f", "y", "x1", "x2", "w1", "w2"]
    formula = formula_part(working, f"dR/dw{k}", symbols, prompt, also=["z", "b"])
    parts = for_skill(AT_WEIGHTS, formula, f"dR/dw{k}")
    return question(_LOGISTIC, working, *parts, given=["x1", "x2", "y", "b", "w1", "w2"])
