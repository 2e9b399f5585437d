"""Several classes: a logit for each, a softmax, and cross-entropy."""

from dataclasses import replace
from functools import cache

from backprop_tutor.notation.numbers import ONE, ZERO, Value, as_decimal, sign
from backprop_tutor.questions.parts import ChoicePart, Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, Step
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
from backprop_tutor.topics.shared.cells import entries, grid, named
from backprop_tutor.topics.shared.excerpts import excerpt, layered_model, steps_of

WRONG_CLASS_RAISED = Mistake("wrong-class-raised", "raised a wrong class's logit")

CLASSES = 3
LOGITS = (-2, -1, -0.5, 0.5, 1.5, 2)
SHARES = ((0.1, 0.2, 0.7), (0.1, 0.3, 0.6), (0.05, 0.15, 0.8), (0.15, 0.25, 0.6), (0.2, 0.35, 0.45))

Z, F, Y = (entries(letter, CLASSES) for letter in "zfy")
X = entries("x", 2)
AT_Z = entries("dR/dz", CLASSES)
_ASK_AT_Z = ask(AT_Z, "Find {@dR/dz}, the gradient at the three logits.")

_SOFTMAX = (
    "Softmax turns the logits {@z} into the probabilities {@f}. The target {@y} is one-hot, and "
    "the loss is the cross-entropy `{@R} = −Σ {@y}·ln {@f}`."
)


@cache
def softmax_steps(classes: int = CLASSES) -> dict[str, Step]:
    """A softmax layer on two inputs, with no biases: logits z1, z2, … and weights such as W21."""
    units = range(1, classes + 1)
    names = {f"z1_{k}": f"z{k}" for k in units}
    names |= {f"W1_{k}_{j}": f"W{k}{j}" for k in units for j in (1, 2)}
    steps = steps_of(
        layered_model((2, classes), ("softmax",), "cross-entropy", biases=False), names
    )
    steps["R"] = steps["R"].testing(mistakes.EVERY_CLASS_SCORED)
    for k in units:
        steps[f"f{k}"] = replace(steps[f"f{k}"], meaning=f"the probability of class {k}")
        steps[f"dR/dz{k}"] = steps[f"dR/dz{k}"].testing(
            mistakes.OTHER_CLASSES_IGNORED, mistakes.ONE_OFF_EVERY_CLASS
        )
    return steps


def _one_hot(right: int) -> tuple[Value, ...]:
    return tuple(ONE if k == right else ZERO for k in range(1, CLASSES + 1))


def _logits(draw: Draw) -> dict[str, Value | float]:
    return named(Z.cells, draw.random.sample(LOGITS, CLASSES))


def softmax_share(draw: Draw) -> Question:
    share = draw.one_of(*F.cells)
    text = (
        "A classifier gives each of three classes a raw score, its logit {@z}. Softmax turns these "
        "into probabilities: `{@f} = exp({@z}) / {@S}`, where {@S} adds up exp({@z}) over the "
        "classes."
    )
    working = excerpt(softmax_steps(), _logits(draw), share)
    return question(text, working, *for_skill(PROBABILITIES, "S", share), given=[Z])


def softmax_output(draw: Draw) -> Question:
    right = draw.random.randint(1, CLASSES)
    givens = named(F.cells, draw.random.sample(draw.one_of(*SHARES), CLASSES))
    working = excerpt(softmax_steps(), givens | named(Y.cells, _one_hot(right)), "R", *AT_Z.cells)
    parts = [*for_skill(PROBABILITIES, "R"), *for_skill(AT_LOGITS, _ASK_AT_Z)]
    return question(f"{_SOFTMAX} The true class is {right}.", working, *parts, given=[F, Y])


def softmax_chain(draw: Draw) -> Question:
    right, unit = draw.random.randint(1, CLASSES), draw.random.randint(1, CLASSES)
    givens = _logits(draw) | named(Y.cells, _one_hot(right))
    givens |= named(X.cells, draw.numbers(2, INPUTS, "x"))
    row = entries(f"dR/dW{unit}", 2)
    working = excerpt(softmax_steps(), givens, *AT_Z.cells, *row.cells)
    text = f"Two inputs {{@x}} feed three logits, through the weights {{@W}}. {_SOFTMAX}"
    total = ask("S", "Find {@S}, the total of exp({@z}) over the three classes.")
    prompt = f"Find the gradients of class {unit}'s two weights, from {{@x1}} and from {{@x2}}."
    return question(
        f"{text} The true class is {right}.",
        working,
        *for_skill(PROBABILITIES, total, ask(F, "Find {@f}, the three probabilities.")),
        *for_skill(AT_LOGITS, _ASK_AT_Z),
        *for_skill(AT_WEIGHTS, ask(row, prompt)),
        _pushes(draw, working, right),
        given=[X, Z],
    )


def _pushes(draw: Draw, working: Working, right: int) -> ChoicePart:
    def only(k: int, way: str, other_way: str) -> str:
        return f"Class {k}'s goes {way}, and the other two {other_way}."

    others = [k for k in range(1, CLASSES + 1) if k != right]
    rival = max(others, key=lambda k: as_decimal(working[f"f{k}"]))
    rule = f"A step goes against the gradient, and only class {right}'s is negative."
    ignored = "A wrong class's gradient is its probability, which is above 0, so it is pushed down."
    return draw.choice(
        "push",
        "Which way does gradient descent push the logits?",
        only(right, "up", "go down"),
        Option(only(right, "down", "go up"), mistakes.UPHILL, rule),
        Option(only(right, "up", "stay put"), mistakes.OTHER_CLASSES_IGNORED, ignored),
        Option(only(rival, "up", "go down"), WRONG_CLASS_RAISED, rule),
        why=f"{rule} The likelier a wrong class is, the harder it is pushed down.",
        hint="Look at the sign of each entry of {@dR/dz}.",
        skill=AT_LOGITS,
    )


def softmax_layer(draw: Draw) -> Question:
    x, right = draw.numbers(2, (-2, -1, 2), "x"), draw.random.randint(1, CLASSES)
    require(x[0] != x[1], "the inputs are equal")
    w, at_w = grid("W", CLASSES, 2), grid("dR/dW", CLASSES, 2)
    givens = named(X.cells, x) | named(Y.cells, _one_hot(right))
    givens |= named(w.cells, [weight for _ in range(CLASSES) for weight in _row_for(draw, x)])
    working = excerpt(softmax_steps(), givens, *at_w.cells)
    require(len({working[z] for z in Z.cells}) == CLASSES, "two logits are equal")
    text = "A layer finds three logits, `{@z} = {@W}·{@x}`, with a row of {@W} for each class."
    return question(
        f"{text} {_SOFTMAX} Do both passes on paper.",
        working,
        *for_skill(AT_LOGITS, _ASK_AT_Z),
        *for_skill(AT_WEIGHTS, ask(at_w, "Find {@dR/dW}, laid out like {@W}.")),
        given=[X, w, Y],
    )


def _row_for(draw: Draw, x: tuple[Value, ...]) -> tuple[Value, ...]:
    """Weights that give a small logit other than 0, if a few tries find any."""
    for _ in range(20):
        row = draw.numbers(2, (-1, -0.5, 0.5, 1, 1.5), "weights")
        logit = row[0] * x[0] + row[1] * x[1]
        if sign(logit) and abs(as_decimal(logit)) <= 2:
            break
    require_moderate(logit)
    return row
