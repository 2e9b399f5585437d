"""Cross-entropy, and its gradient through a sigmoid or a softmax."""

from dataclasses import replace
from functools import cache

from backprop_tutor.notation.formula import Name, add, call
from backprop_tutor.notation.numbers import ONE, ZERO, Value, as_decimal, exact, is_short, sign
from backprop_tutor.questions.conventions import unbroken
from backprop_tutor.questions.from_problem import formula_part, problem_question
from backprop_tutor.questions.parts import ChoicePart, Option, Part, ask, matrix, vector
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.backward import local_slopes
from backprop_tutor.solver.problems import Layer, Loss, Network
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import USUAL_FIGURES, Working
from backprop_tutor.topics.drawing import Draw, question, require
from backprop_tutor.topics.shared.excerpts import (
    excerpt,
    layered_model,
    named,
    numbered,
    renamed,
    under,
)
from backprop_tutor.topics.shared.small_network import BIASES, SMALL_WEIGHTS, draw_network, on_unit

PROBABILITIES = "probabilities and their loss"
AT_LOGITS = "the gradient at the logits"
AT_WEIGHTS = "a classifier's weight gradients"

WRONG_CLASS = Mistake("wrong-class-scored", "scored the wrong class's probability")
EVERY_CLASS_SCORED = Mistake("every-class-scored", "added up the loss of every class")
OTHER_CLASSES_IGNORED = Mistake("other-classes-ignored", "gave the wrong classes no gradient")
ONE_OFF_EVERY_CLASS = Mistake("one-off-every-class", "took 1 from every class")
LOG_SLOPE = Mistake("log-slope", "used ln f as its own slope")
FAVOURITE_RAISED = Mistake("favourite-raised", "raised the likeliest class, not the right one")

CLASSES = 3
LOGITS = (-2, -1, -0.5, 0.5, 1.5, 2)
INPUTS = (-2, 0.5, 2, 3)
SHARES = ((0.1, 0.2, 0.7), (0.1, 0.3, 0.6), (0.05, 0.15, 0.8), (0.15, 0.25, 0.6), (0.2, 0.35, 0.45))

Z, F, Y = (vector(letter, numbered(letter, CLASSES)) for letter in "zfy")
AT_Z = vector("dR/dz", numbered("dR/dz", CLASSES))

_SIGMOID = unbroken(
    "The probability of class 1 is `f = σ(z)`, and the loss is the cross-entropy "
    "`R = −y·ln f − (1 − y)·ln(1 − f)`."
)
_LOGISTIC = unbroken(f"A classifier has the logit `z = b + w₁·x₁ + w₂·x₂`. {_SIGMOID}")
_SOFTMAX = unbroken(
    "Softmax turns the logits z into the probabilities f. The target y is one-hot, and the loss "
    "is the cross-entropy `R = −Σ y·ln f`."
)


@cache
def _sigmoid_steps(loss: Loss = "cross-entropy") -> dict[str, Step]:
    names = {"z1_1": "z", "W1_1_1": "w1", "W1_1_2": "w2", "b1_1": "b"}
    steps = renamed(layered_model((2, 1), ("sigmoid",), loss), names)
    steps["dR/dz"] = replace(steps["dR/dz"], meaning="how the loss changes with the logit")
    says = "Here {y=}. Class 1 has the probability f, and class 0 has 1 − f."
    swapped = WRONG_CLASS.slip("-(1 - y)*ln(f) - y*ln(1 - f)", says)
    return steps | {"R": steps["R"].with_slips(swapped)} if loss == "cross-entropy" else steps


@cache
def softmax_steps(classes: int = CLASSES) -> dict[str, Step]:
    """One softmax layer on two inputs, with the logits z1, z2, … and weights such as W21."""
    units = range(1, classes + 1)
    names = {f"z1_{k}": f"z{k}" for k in units}
    names |= {f"W1_{k}_{j}": f"W{k}{j}" for k in units for j in (1, 2)}
    steps = renamed(layered_model((2, classes), ("softmax",), "cross-entropy"), names)
    every_log = add(*(-call("ln", Name(f"f{k}")) for k in units))
    says = "y is 0 for each wrong class, so only the right class's term is left."
    steps["R"] = steps["R"].with_slips(EVERY_CLASS_SCORED.slip(every_log, says))
    one = add(*(Name(f"y{k}") for k in units))
    for k in units:
        steps[f"f{k}"] = replace(steps[f"f{k}"], meaning=f"the probability of class {k}")
        right = steps[f"dR/dz{k}"]
        says = f"A wrong class has {{y{k}=}}, so its gradient is its own probability, {{f{k}=}}."
        steps[right.name] = right.with_slips(
            OTHER_CLASSES_IGNORED.slip(right.formula * call("sign", Name(f"y{k}")), says),
            ONE_OFF_EVERY_CLASS.slip(Name(f"f{k}") - one, says),
        )
    return steps


def _one_hot(right: int) -> tuple[Value, ...]:
    return tuple(ONE if k == right else ZERO for k in range(1, CLASSES + 1))


def _logits(draw: Draw) -> dict[str, Value | float]:
    return named(Z.cells, draw.random.sample(LOGITS, CLASSES))


def _logistic(draw: Draw) -> Working:
    givens = named(("x1", "x2"), draw.numbers(2, INPUTS, "x"))
    givens |= named(("w1", "w2"), draw.numbers(2, SMALL_WEIGHTS, "weights"))
    givens |= {"b": draw.number(BIASES, "biases"), "y": draw.settled(0, 1)}
    working = excerpt(_sigmoid_steps(), givens, "dR/db", "dR/dw1", "dR/dw2")
    require(givens["x1"] != givens["x2"], "the inputs are equal")
    _require_moderate(working["z"])
    return working


def _require_moderate(logit: Value) -> None:
    require(0 < abs(as_decimal(logit)) <= 3, "a logit is 0, or its size is over 3")
    require(is_short(logit, USUAL_FIGURES), "a logit is too long to look up")


def sigmoid_output(draw: Draw) -> Question:
    f = draw.number((0.05, 0.1, 0.2, 0.25, 0.3, 0.4, 0.6, 0.7, 0.75, 0.8, 0.9, 0.95))
    working = excerpt(_sigmoid_steps(), {"f": f, "y": draw.one_of(0, 1)}, "R", "dR/dz")
    text = f"A classifier's raw score is the logit z, and the right class y is 0 or 1. {_SIGMOID}"
    parts = [*under(PROBABILITIES, "R"), *under(AT_LOGITS, "dR/dz")]
    return question(text, working, *parts, given=["f", "y"])


def softmax_share(draw: Draw) -> Question:
    share = draw.one_of(*F.cells)
    text = unbroken(
        "A classifier gives each of three classes a raw score, its logit z. Softmax turns these "
        "into probabilities: `f = exp(z) / S`, where S adds up exp(z) over the classes."
    )
    working = excerpt(softmax_steps(), _logits(draw), share)
    return question(text, working, *under(PROBABILITIES, "S", share), given=[Z])


def softmax_output(draw: Draw) -> Question:
    right = draw.random.randint(1, CLASSES)
    givens = named(F.cells, draw.random.sample(draw.one_of(*SHARES), CLASSES))
    working = excerpt(softmax_steps(), givens | named(Y.cells, _one_hot(right)), "R", *AT_Z.cells)
    gradient = ask(AT_Z, "Find ∂R/∂z, the gradient at the three logits.")
    parts = [*under(PROBABILITIES, "R"), *under(AT_LOGITS, gradient)]
    return question(f"{_SOFTMAX} Class {right} is right.", working, *parts, given=[F, Y])


def sigmoid_chain(draw: Draw) -> Question:
    parts = [*under(PROBABILITIES, "z", "f"), *under(AT_LOGITS, "dR/dz")]
    parts += under(AT_WEIGHTS, "dR/db", "dR/dw1", "dR/dw2")
    return question(_LOGISTIC, _logistic(draw), *parts, given=["x1", "x2", "y", "b", "w1", "w2"])


def softmax_chain(draw: Draw) -> Question:
    right, unit = draw.random.randint(1, CLASSES), draw.random.randint(1, CLASSES)
    x = vector("x", numbered("x", 2))
    givens = _logits(draw) | named(Y.cells, _one_hot(right))
    givens |= named(x.cells, draw.numbers(2, INPUTS, "x"))
    row = vector(f"dR/dW{unit}", numbered(f"dR/dW{unit}", 2))
    working = excerpt(softmax_steps(), givens, *AT_Z.cells, *row.cells)
    text = f"Two inputs x feed three logits, through the weights W. {_SOFTMAX}"
    prompt = f"Find the gradients of class {unit}'s two weights, from x₁ and from x₂."
    return question(
        f"{text} Class {right} is right.",
        working,
        *under(PROBABILITIES, "S", ask(F, "Find f, the three probabilities.")),
        *under(AT_LOGITS, ask(AT_Z, "Find ∂R/∂z, the gradient at the three logits.")),
        *under(AT_WEIGHTS, ask(row, prompt)),
        _pushes(draw, working, right),
        given=[x, Z],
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
        Option(only(right, "up", "stay put"), OTHER_CLASSES_IGNORED, ignored),
        Option(only(rival, "up", "go down"), FAVOURITE_RAISED, rule),
        why=f"{rule} The likelier a wrong class is, the harder it is pushed down.",
        hint="Look at the sign of each entry of ∂R/∂z.",
        skill=AT_LOGITS,
    )


@cache
def _uncancelled_steps() -> dict[str, Step]:
    steps = _sigmoid_steps()
    to_loss = local_slopes(steps["R"], {"f"})["f"]
    long_way = (
        step(
            "dR/df",
            to_loss,
            "how the loss changes with the probability",
            "The slope of −ln f is −1/f, and that of −ln(1 − f) is 1/(1 − f).",
            mistakes.LOSS_SIGN.slip(-to_loss, "The loss falls as f moves towards {y=}."),
            LOG_SLOPE.slip("-y*ln(f) - (1 - y)*ln(1 - f)", "That is R. The slope of ln f is 1/f."),
        ),
        step(
            "df/dz",
            local_slopes(steps["f"], {"z"})["z"],
            "the sigmoid's slope",
            "The sigmoid's slope is its own output times 1 minus that output.",
            mistakes.SLOPE_IS_ACTIVATION.slip("f", "The slope is f(1 − f). Here {f=}."),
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
    product = ask("dR/dz", why="That is {f} − {y}. The two slopes always cancel down to f − y.")
    return question(
        f"Go back from the loss to the logit z, one link at a time. {_SIGMOID}",
        excerpt(_uncancelled_steps(), givens, "dR/dz"),
        *under(AT_LOGITS, "dR/df", "df/dz", product),
        given=["f", "y"],
    )


def hidden_layer(draw: Draw) -> Question:
    regression, _ = draw_network(draw, draw.activation("relu"), small=True)
    hidden, output = regression.layers
    layers = (hidden, replace(output, activation="sigmoid"))
    network = Network(layers, regression.x, ((exact(draw.settled(0, 1)),),), "cross-entropy")
    working = working_of(network)
    _require_moderate(working["s"])
    unit = on_unit(draw, working, "relu")
    parts = under(AT_LOGITS, "dR/ds") + under(AT_WEIGHTS, f"dR/dbeta{unit}", f"dR/dw{unit}1")
    text = "This classifier's logit is s. Do both passes on paper, and give these gradients."
    return problem_question(network, text, parts, working=working)


def softmax_layer(draw: Draw) -> Question:
    x = draw.numbers(2, (-2, -1, 2), "x")
    require(x[0] != x[1], "the inputs are equal")
    weights = tuple(_row_for(draw, x) for _ in range(CLASSES))
    target = _one_hot(draw.random.randint(1, CLASSES))
    network = Network((Layer(weights, (), "softmax"),), (x,), (target,), "cross-entropy")
    working = working_of(network)
    require(len({working[z] for z in numbered("z1_", CLASSES)}) == CLASSES, "two logits are equal")
    gradient = matrix("dR/dW1", [numbered(f"dR/dW1_{k}_", 2) for k in range(1, CLASSES + 1)])
    parts = under(AT_LOGITS, ask(vector("dR/dz1", numbered("dR/dz1_", CLASSES))))
    parts += under(AT_WEIGHTS, ask(gradient, "Find ∂R/∂W₁, with one row for each class."))
    text = "One layer gives three logits, then a softmax. Do both passes on paper."
    return problem_question(network, text, parts, working=working)


def _row_for(draw: Draw, x: tuple[Value, ...]) -> tuple[Value, ...]:
    """Weights that give a small logit other than 0, if a few tries find any."""
    for _ in range(20):
        row = draw.numbers(2, (-1, -0.5, 0.5, 1, 1.5), "weights")
        logit = row[0] * x[0] + row[1] * x[1]
        if sign(logit) and abs(as_decimal(logit)) <= 2:
            break
    _require_moderate(logit)
    return row


def confidently_wrong(draw: Draw) -> Question:
    y, to_right_class = draw.one_of(0, 1), draw.number((0.01, 0.02, 0.03, 0.04, 0.05, 0.1))
    givens = {"f": to_right_class if y else 1 - to_right_class, "y": y}
    loss = draw.loss("squared", "half-squared")
    as_q = {f"dR/d{name}": Name(f"dQ/d{name}") for name in "fz"}
    squared = excerpt(_sigmoid_steps(loss), givens, "dR/dz").steps.values()
    working = excerpt(_sigmoid_steps(), givens, "dR/dz")
    working = working.extended(*(one.renamed(as_q) for one in squared))
    text = unbroken(
        f"A classifier is confident and wrong. {_SIGMOID} Compare it with the squared error "
        f"`Q = {'e²' if loss == 'squared' else '½e²'}`, where `e = y − f`."
    )
    lesson = (
        "Squared error keeps the sigmoid's tiny slope, so it barely corrects a confident mistake. "
        "Cross-entropy cancels that slope."
    )
    compared = ask("dQ/dz", "Find ∂Q/∂z, the gradient under squared error.", why=lesson)
    return question(text, working, *under(AT_LOGITS, "dR/dz", compared), given=["f", "y"])


def gradient_formula(draw: Draw) -> Question:
    working, k = _logistic(draw), draw.one_of(1, 2)
    prompt = f"Write ∂R/∂w{'₁₂'[k - 1]} as a formula."
    symbols = ["f", "y", "x1", "x2", "w1", "w2"]
    formula = formula_part(working, f"dR/dw{k}", symbols, prompt, also=["z", "b"])
    parts: list[Part] = [replace(formula, skill=AT_WEIGHTS), *under(AT_WEIGHTS, f"dR/dw{k}")]
    return question(_LOGISTIC, working, *parts, given=["x1", "x2", "y", "b", "w1", "w2"])


MAKERS = {
    1: (sigmoid_output, softmax_share, softmax_output),
    2: (sigmoid_chain, the_long_way, softmax_chain),
    3: (gradient_formula, confidently_wrong, hidden_layer, softmax_layer),
}
