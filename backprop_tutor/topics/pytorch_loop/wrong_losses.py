"""The loss that comes out when targets are broadcast, or softmax is applied twice."""

from dataclasses import replace

from backprop_tutor.notation.formula import Name, add
from backprop_tutor.questions.figures import Code
from backprop_tutor.questions.parts import ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.classification.softmax import softmax_steps
from backprop_tutor.topics.pytorch_loop import bugs
from backprop_tutor.topics.pytorch_loop.bugs import DAMAGE
from backprop_tutor.topics.random_draws import Draw
from backprop_tutor.topics.shared.asking import for_skill, question
from backprop_tutor.topics.shared.cells import named, numbered
from backprop_tutor.topics.shared.excerpts import excerpt

PAIRS_MISCOUNTED = Mistake("pairs-miscounted", "divided by the examples, not by all the pairs")


def broadcast_loss(draw: Draw) -> Question:
    f, y = (draw.random.sample(range(-2, 7), 2) for _ in "fy")
    squares = {(i, j): (Name(f"y{j}") - Name(f"f{i}")) ** 2 for i in (1, 2) for j in (1, 2)}
    paired, crossed = squares[1, 1] + squares[2, 2], add(*squares.values())
    is_silent = draw.one_of(True, False)
    working = Working.of(
        named(("f1", "f2", "y1", "y2"), [*f, *y]),
        step(
            "intended",
            paired / 2,
            "the loss with matching shapes",
            "Pair each prediction with its own target, and average the squares.",
            mistakes.SUM_FOR_MEAN.slip(paired, "The loss is a mean, so divide by 2."),
        ),
        step(
            "loss",
            crossed / 4,
            "the loss that the code gives",
            "Shapes (2, 1) and (2,) broadcast to (2, 2), so each prediction meets both targets.",
            bugs.TARGET_SHAPE.missed.slip(paired / 2, bugs.BROADCAST),
            PAIRS_MISCOUNTED.slip(crossed / 2, "The mean is over all 4 pairs."),
            mistakes.SUM_FOR_MEAN.slip(crossed, "The loss is a mean, so divide by 4."),
        ),
    )
    code = (
        f"f = torch.tensor([[{f[0]}.0], [{f[1]}.0]])  # shape (2, 1)\n"
        f"y = torch.tensor([{y[0]}.0, {y[1]}.0])  # shape (2,)\n"
        f"loss = {'((y - f) ** 2).mean()' if is_silent else 'nn.MSELoss()(f, y)'}"
    )
    warning = "This line gives no warning at all." if is_silent else "MSELoss warns, and goes on."
    return question(
        "f holds two predictions, and y their two targets. The code has a bug.",
        working,
        *for_skill(
            DAMAGE,
            ask("intended", "What should the mean squared error be?"),
            ask("loss", "What is the loss that the code gives?", why=warning),
        ),
        figures=[Code(code)],
    )


def second_softmax(draw: Draw) -> Question:
    sure, right = draw.number((0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)), draw.one_of(1, 2)
    logits = named(numbered("z", 2), (sure, 1 - sure) if right == 1 else (1 - sure, sure))
    working = excerpt(softmax_steps(2), logits, f"f{right}")
    share = working.steps[f"f{right}"]
    rule = "CrossEntropyLoss takes whatever it is given as logits, and applies softmax."
    missed = bugs.SOFTMAX_TWICE.missed.slip(f"z{right}", rule)
    working = Working.of(
        working.givens,
        replace(working.steps["S"], why=f"{rule} Add up exp of each.", slips=()),
        replace(share, meaning="the probability of the true class", slips=(missed,)),
        step("loss", f"-ln(f{right})", "", ""),
        step("intended", f"-ln(z{right})", "", ""),
    )
    outputs = ", ".join(str(float(working[name])) for name in logits)
    code = (
        f"z = torch.tensor([[{outputs}]])  # from softmax\n"
        f"y = torch.tensor([{right - 1}])\n"
        "loss = nn.CrossEntropyLoss()(z, y)"
    )
    part = ask(
        share.name,
        "What probability does CrossEntropyLoss work out for the true class?",
        why="The loss is −ln of that, about {loss}. One softmax would give about {intended}.",
    )
    text = (
        "By mistake, a model's outputs went through softmax before they reached the loss. They are "
        "{@z1} for class 0 and {@z2} for class 1, and y holds the true class. Softmax turns scores "
        "into probabilities: it divides exp of each score by {@S}, the total of exp over all of "
        "them."
    )
    return question(text, working, *for_skill(DAMAGE, part), figures=[Code(code)])
