"""From the ridge penalty on paper to PyTorch's weight_decay."""

from backprop_tutor.notation.numbers import typeable
from backprop_tutor.questions.figures import Code
from backprop_tutor.questions.parts import ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require_friendly
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.descent import plain_descent
from backprop_tutor.topics.shared.penalty import DATA_GRADIENTS, PENALISED_WEIGHTS
from backprop_tutor.topics.shared.small_network import BIASES

DECAY = "weight decay"

DECAY_AS_LAMBDA = Mistake(
    "weight-decay-as-lambda", "took weight_decay to be the penalty's strength"
)
TWO_MISPLACED = Mistake("weight-decay-two-misplaced", "put weight_decay's 2 on the wrong side")
MEAN_IGNORED = Mistake("mean-loss-ignored", "ignored that MSELoss takes a mean")
MEAN_INVERTED = Mistake("mean-loss-inverted", "scaled by the count of examples the wrong way round")
BIAS_SPARED = Mistake("bias-spared", "spared a bias from weight_decay")
DECAY_DOUBLED = Mistake("weight-decay-doubled", "doubled weight_decay")

_STRENGTHS = (0.001, 0.002, 0.003, 0.004, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.1, 0.2, 0.3, 0.4)
_SGD_RULE = "PyTorch's SGD adds weight_decay × {@w} to the gradient of {@w}."
_TWICE = (
    "The penalty adds 2{@lambda}{@w} to the gradient, so weight_decay plays the part of 2{@lambda}."
)
_LAMBDA_FROM_DECAY = step(
    "lambda",
    "weight_decay/2",
    "the penalty's strength",
    _TWICE,
    DECAY_AS_LAMBDA.slip("weight_decay", _TWICE),
    TWO_MISPLACED.slip("2*weight_decay", f"{_TWICE} So {{@lambda}} is half of {{weight_decay}}."),
    skill=DECAY,
)
_ASK_LAMBDA = ask(
    "lambda", "Which {@lambda} in a penalty {@lambda}{@w}² would give the weight the same step?"
)


def to_weight_decay(draw: Draw) -> Question:
    strength = draw.number(_STRENGTHS)
    if draw.one_of(True, False):
        working = Working.of({"weight_decay": strength}, _LAMBDA_FROM_DECAY)
        text = f"{_SGD_RULE} A script sets weight_decay to {{weight_decay}}."
        return question(text, working, _ASK_LAMBDA)
    decay = step(
        "weight_decay",
        "2*lambda",
        "the setting for SGD",
        _TWICE,
        DECAY_AS_LAMBDA.slip("lambda", _TWICE),
        TWO_MISPLACED.slip("lambda/2", f"{_TWICE} Here {{lambda=}}."),
        skill=DECAY,
    )
    text = (
        "On paper you add the penalty {@lambda}{@w}² to the loss, with {lambda=}. "
        f"{_SGD_RULE}"
    )
    part = ask(
        "weight_decay", "Which weight_decay gives {@w} the same step, in place of the penalty?"
    )
    return question(text, Working.of({"lambda": strength}, decay), part)


def _decayed_gradient(name: str) -> Step:
    data = f"`dL/d{name}`"
    says = (
        f"SGD adds weight_decay × {{@{name}}}, with no 2. Here that is {{weight_decay}} × "
        f"{{{name}}}."
    )
    left_out = mistakes.RIDGE_OMITTED.slip(data, says)
    if name == "b":
        left_out = BIAS_SPARED.slip(data, "model.parameters() holds the bias, so it decays too.")
    return step(
        f"gradient_for_{name}",
        f"{data} + weight_decay*{name}",
        f"the gradient that SGD uses for {{@{name}}}",
        "SGD adds weight_decay times the parameter to every gradient, a bias's included.",
        left_out,
        DECAY_DOUBLED.slip(f"{data} + 2*weight_decay*{name}", says),
        mistakes.RIDGE_SUBTRACTED.slip(f"{data} - weight_decay*{name}", says),
    )


def pytorch_step(draw: Draw) -> Question:
    shown = {"w": draw.number(PENALISED_WEIGHTS, "weights"), "b": draw.number(BIASES, "biases")}
    shown |= {f"dL/d{name}": draw.number(DATA_GRADIENTS) for name in "wb"}
    rate, decay = draw.number((0.1, 0.2, 0.5), "rate"), draw.number((0.1, 0.2, 0.4))
    working = Working.of(
        shown | {"eta": rate, "weight_decay": decay},
        *map(_decayed_gradient, "wb"),
        *plain_descent(lambda name: f"gradient_for_{name}"),
        _LAMBDA_FROM_DECAY,
    )
    require_friendly(working, "new_w", "new_b", figures=3)
    code = (
        "model = torch.nn.Linear(1, 1)  # one weight w, one bias b\n"
        "optimiser = torch.optim.SGD(\n"
        f"    model.parameters(), lr={typeable(rate)}, weight_decay={typeable(decay)}\n"
        ")"
    )
    text = (
        "The loss {@L} has no penalty in it, and its gradients are already found. This optimiser "
        "now takes one step. Its lr is the learning rate {@eta}."
    )
    hint = "SGD first adds weight_decay × the parameter to each parameter's gradient."
    parts = [ask(name, hint=hint, skill=DECAY) for name in ("new_w", "new_b")]
    return question(text, working, *parts, _ASK_LAMBDA, given=list(shown), figures=[Code(code)])


def summed_to_mean(draw: Draw) -> Question:
    givens = {"n": draw.number((4, 5, 10, 20, 25, 50, 100, 200))}
    givens |= {"lambda": draw.number((0.1, 0.2, 0.5, 3, 4, 5))}
    givens |= {"eta": draw.number((0.001, 0.002, 0.005, 0.01), "rate")}
    smaller = "MSELoss is the sum divided by {n=}, so its gradient is {@n} times smaller."
    scaled = (
        "lr is {@n} times {@eta}, and it multiplies the decay too, so the 2{@lambda} is divided by "
        "{n=}."
    )
    working = Working.of(
        givens,
        step(
            "lr",
            "n*eta",
            "the learning rate for SGD",
            "MSELoss averages, so its gradient is {@n} times smaller. The rate makes up for that.",
            MEAN_IGNORED.slip("eta", smaller),
            MEAN_INVERTED.slip("eta/n", f"{smaller} The rate has to grow to make up for it."),
            skill=DECAY,
        ),
        step(
            "weight_decay",
            "2*lambda/n",
            "the setting for SGD",
            "Divide the whole loss by {@n}: the penalty becomes ({@lambda}/{@n})·{@w}², whose "
            "slope is (2{@lambda}/{@n})·{@w}.",
            DECAY_AS_LAMBDA.slip(
                "lambda/n", "The slope of {@lambda}{@w}² is 2{@lambda}{@w}, so a 2 is needed too."
            ),
            DECAY_AS_LAMBDA.slip(
                "lambda", f"The slope of {{@lambda}}{{@w}}² is 2{{@lambda}}{{@w}}. Also, {scaled}"
            ),
            MEAN_IGNORED.slip("2*lambda", scaled),
            MEAN_INVERTED.slip("2*lambda*n", scaled),
            skill=DECAY,
        ),
    )
    text = (
        "On paper you descend `{@R} = Σ{@e}² + {@lambda}·Σ{@w}²` at the rate {eta=}, with "
        "{lambda=}. The first sum is over {n=} examples. The model has one output and no biases. "
        "You want exactly the same steps from this code, with all {@n} examples in one batch and "
        "no penalty in its loss."
    )
    code = "loss_fn = torch.nn.MSELoss()\noptimiser = torch.optim.SGD(model.parameters(), lr=lr,\n"
    code += "                            weight_decay=weight_decay)"
    parts = [ask("lr", "What must lr be?"), ask("weight_decay", "What must weight_decay be?")]
    return question(text, working, *parts, figures=[Code(code)])
