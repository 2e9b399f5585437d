"""Choosing the loss, the targets' shape and the targets' scale."""

from backprop_tutor.questions.parts import ChoicePart, Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import Mistake, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.pytorch_loop import bugs
from backprop_tutor.topics.random_draws import Draw
from backprop_tutor.topics.shared.asking import question

SKILL = "losses and targets"

AMOUNT_FOR_CLASS = Mistake("amount-for-class", "treated a class as an amount")
CLASS_FOR_AMOUNT = Mistake("class-for-amount", "treated an amount as a class")
CLASS_LOSSES_SWAPPED = Mistake("class-losses-swapped", "mixed up the sigmoid and softmax losses")
LABELS_AS_COLUMN = Mistake("labels-as-column", "gave class numbers as a column")
TARGETS_AS_ROW = Mistake("targets-as-row", "laid a batch of targets out as a row")
MEAN_LEFT_OUT = Mistake("target-mean-omitted", "left out the targets' mean")
SPREAD_LEFT_OUT = Mistake("target-spread-omitted", "left out the targets' spread")
SCALED_WRONG_WAY = Mistake("scaled-wrong-way", "scaled in the wrong direction")
SPREAD_NOT_SQUARED = Mistake("spread-not-squared", "did not square the spread")

MSE, SOFTMAX, SIGMOID = "nn.MSELoss()", "nn.CrossEntropyLoss()", "nn.BCEWithLogitsLoss()"

AMOUNTS = ("a house's price", "tomorrow's temperature", "a journey's time", "a baby's weight")
YES_OR_NO = ("whether an email is spam", "whether a loan is repaid", "whether a part is faulty")
CLASSES = (("birds a photo shows", 5), ("digits an image shows", 10), ("languages a text is in", 4))

_USES = {
    MSE: "MSELoss is for amounts, where a near miss is better than a far one.",
    SOFTMAX: "CrossEntropyLoss is for picking one class, with one logit for each class.",
    SIGMOID: "BCEWithLogitsLoss is for yes or no. It applies a sigmoid to each logit on its own.",
}


def _loss_choice(draw: Draw, right: str) -> ChoicePart:
    def mistake(wrong: str) -> Mistake:
        if right == MSE:
            return CLASS_FOR_AMOUNT
        return AMOUNT_FOR_CLASS if wrong == MSE else CLASS_LOSSES_SWAPPED

    return draw.choice(
        "loss",
        "Which loss is made for this job?",
        right,
        *(Option(wrong, mistake(wrong), says) for wrong, says in _USES.items() if wrong != right),
        why=_USES[right],
        hint="Is the answer an amount, a yes or no, or one of several classes?",
        skill=SKILL,
    )


def _shape_choice(draw: Draw, loss: str, batch: int) -> ChoicePart:
    flat, column = f"({batch},)", f"({batch}, 1)"
    if loss == SOFTMAX:
        rule = "CrossEntropyLoss wants class numbers as a flat list, and refuses a column."
        right, wrong = flat, Option(column, LABELS_AS_COLUMN, rule)
    else:
        otherwise = "warns and gives the wrong loss" if loss == MSE else "stops with an error"
        rule = f"This loss needs {{@y}} shaped just like the output. Given {flat}, it {otherwise}."
        right, wrong = column, Option(flat, bugs.TARGET_SHAPE.missed, rule)
    return draw.choice(
        "shape",
        "{@y} holds one number for each example. What shape does that loss need it in?",
        right,
        wrong,
        Option(f"(1, {batch})", TARGETS_AS_ROW, "The first size is the count of examples."),
        why=rule,
        hint=f"{flat} is a flat list, and {column} is a column.",
        skill=SKILL,
    )


def loss_and_shape(draw: Draw) -> Question:
    loss, batch = draw.one_of(MSE, SOFTMAX, SIGMOID), draw.one_of(16, 32, 64)
    if loss == SOFTMAX:
        things, width = draw.one_of(*CLASSES)
        job = f"which of {width} {things}"
    else:
        job, width = draw.one_of(*(AMOUNTS if loss == MSE else YES_OR_NO)), 1
    text = (
        f"A PyTorch model predicts {job}. Its last layer is linear, and its output for a batch of "
        f"{batch} examples has shape ({batch}, {width})."
    )
    return Question(text, (_loss_choice(draw, loss), _shape_choice(draw, loss, batch)))


def target_scaling(draw: Draw) -> Question:
    mean, spread = draw.number((200, 250, 300, 400, 500)), draw.number((20, 40, 50, 60))
    scaled, output = draw.random.sample((-2, -1.5, -0.5, 0.5, 1.5, 2), 2)
    givens = {"mean": mean, "spread": spread, "output": output}
    givens |= {"y": mean + spread * draw.number([scaled]), "loss": draw.number((0.04, 0.09, 0.25))}
    undo = "Undo the scaling in reverse: multiply by {spread=}, then add {mean=}."
    squared = "Each error grows {spread} times, so its square grows {spread}² times."
    working = Working.of(
        givens,
        step(
            "scaled_y",
            "(y - mean)/spread",
            "the target that the model trains on",
            "Take off the mean, then divide by the spread.",
            MEAN_LEFT_OUT.slip("y/spread", "First take off {mean=}."),
            SPREAD_LEFT_OUT.slip("y - mean", "Then divide by {spread=}."),
            skill=SKILL,
        ),
        step(
            "rent",
            "mean + spread*output",
            "the rent that the model predicts",
            "The model answers on the scale that it was trained on, so undo the scaling.",
            MEAN_LEFT_OUT.slip("spread*output", undo),
            SPREAD_LEFT_OUT.slip("mean + output", undo),
            SCALED_WRONG_WAY.slip("(output - mean)/spread", undo),
            skill=SKILL,
        ),
        step(
            "unscaled_loss",
            "loss*spread^2",
            "the mean squared error in pounds squared",
            "The mean cancels in each error, and the spread is squared along with the error.",
            SPREAD_NOT_SQUARED.slip("loss*spread", squared),
            SCALED_WRONG_WAY.slip("loss/spread^2", squared),
            skill=SKILL,
        ),
    )
    text = (
        "Large targets make large gradients, so a model of weekly rents trains on "
        "`({@y} − mean) / spread`. Over the training set, the rents {@y} have a mean of £{mean} "
        "and a spread (standard deviation) of £{spread}."
    )
    parts = (
        ("scaled_y", "One rent is £{y}. What target does the model get for it?"),
        ("rent", "For another flat the model outputs {output}. What rent is that, in pounds?"),
        ("unscaled_loss", "MSELoss on the scaled targets is {loss}. What is it on the real rents?"),
    )
    return question(text, working, *(ask(name, prompt) for name, prompt in parts))
