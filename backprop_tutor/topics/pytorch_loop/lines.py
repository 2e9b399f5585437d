"""The lines of a PyTorch training loop: what each does, and the orders in which they work."""

from collections.abc import Sequence
from itertools import permutations
from typing import Literal

from backprop_tutor.questions.figures import Code
from backprop_tutor.questions.parts import Misorder, Option, OrderPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.topics.random_draws import Draw

SKILL = "the lines of the loop"

Role = Literal["clear", "predict", "score", "backward", "clip", "step", "log"]
Order = tuple[Role, ...]

CLEARS_FIRST: Order = ("clear", "predict", "score", "backward", "step")
CLEARS_MIDWAY: Order = ("predict", "score", "clear", "backward", "step")
CLEARS_LAST: Order = ("predict", "score", "backward", "step", "clear")

ZERO_GRAD_RESETS_WEIGHTS = Mistake("zero-grad-resets-weights", "had zero_grad() reset the weights")
BACKWARD_MOVES_WEIGHTS = Mistake("backward-moves-weights", "had backward() move the weights")
STEP_FINDS_GRADIENTS = Mistake("step-finds-gradients", "had step() find the gradients")
STEP_CLEARS = Mistake("step-clears-gradients", "had step() clear the gradients")
GRADIENT_REPLACED = Mistake("gradient-replaced", "had backward() replace the stored gradient")
LINE_MISREAD = Mistake("line-misread", "took one line of the loop for another")
USED_BEFORE_MADE = Mistake("used-before-made", "used a value before the line that makes it")
STEP_TOO_EARLY = Mistake("step-before-backward", "put step() before backward()")
CLEARED_TOO_SOON = Mistake("cleared-before-step", "put zero_grad() between backward() and step()")
CLIP_MISPLACED = Mistake("clip-misplaced", "clipped anywhere but between backward() and step()")

WEIGHTS_STAY = "backward() only fills in each .grad. The weights move when step() is called."
ONLY_GRADIENTS = "zero_grad() touches only the gradients. The weights keep their values."
GRADIENTS_ADD = "backward() adds to what each .grad holds, and only zero_grad() clears it."

_JOBS: dict[Role, str] = {
    "clear": "It throws away the gradients that are stored.",
    "predict": "It works out the model's output for this batch.",
    "score": "It measures how far the outputs are from the targets.",
    "backward": "It finds each gradient and adds it to .grad.",
    "step": "It moves each weight, using the stored gradients.",
}
_IN_FULL: dict[Role, str] = {
    "clear": "Without it, gradients from earlier batches would be added into this batch's.",
    "predict": "This is the forward pass. Autograd records it, ready for the backward pass.",
    "score": "The loss is one number for the whole batch. No gradient has been found yet.",
    "backward": "This is backpropagation. No weight moves until step().",
    "step": "This is the only line that changes the weights. It leaves the gradients in place.",
}
_MISREADINGS: dict[Role, tuple[Option, ...]] = {
    "clear": (
        Option(
            "It sets every weight of the model back to 0.", ZERO_GRAD_RESETS_WEIGHTS, ONLY_GRADIENTS
        ),
    ),
    "backward": (
        Option(
            "It finds each gradient and moves the weights.", BACKWARD_MOVES_WEIGHTS, WEIGHTS_STAY
        ),
        Option("It finds each gradient and overwrites .grad.", GRADIENT_REPLACED, GRADIENTS_ADD),
    ),
    "step": (
        Option(
            "It finds the gradients, then moves each weight.",
            STEP_FINDS_GRADIENTS,
            "step() only reads the gradients that backward() has stored.",
        ),
        Option("It moves each weight, then clears the gradients.", STEP_CLEARS, GRADIENTS_ADD),
    ),
}

_BREAKS: tuple[tuple[Order, Mistake, str], ...] = (
    (("score", "predict"), USED_BEFORE_MADE, "The loss is worked out from the model's output."),
    (("backward", "score"), USED_BEFORE_MADE, "backward() starts from the loss, so it needs one."),
    (("log", "score"), USED_BEFORE_MADE, "The loss has to be found before it is added up."),
    (
        ("step", "backward"),
        STEP_TOO_EARLY,
        "This batch has no gradient until backward(). Before that, step() has at best an old one.",
    ),
    (
        ("backward", "clear", "step"),
        CLEARED_TOO_SOON,
        "That wipes the gradients before step() has used them, so no weight ever moves.",
    ),
    (
        ("clip", "backward"),
        CLIP_MISPLACED,
        "Before backward(), this batch has no gradient to clip.",
    ),
    (("step", "clip"), CLIP_MISPLACED, "After step(), the unclipped gradient has been used."),
)


def spelt_lines(draw: Draw) -> dict[Role, str]:
    """Each line, under names that vary as they do in real code."""
    optimiser, loss_fn = draw.one_of("opt", "optimizer"), draw.one_of("loss_fn", "criterion")
    output = draw.one_of("out", "pred", "output")
    return {
        "clear": f"{optimiser}.zero_grad()",
        "predict": f"{output} = model(x)",
        "score": f"loss = {loss_fn}({output}, y)",
        "backward": "loss.backward()",
        "clip": f"clip_grad_norm_(model.parameters(), {draw.one_of(0.5, 1.0, 2.0)})",
        "step": f"{optimiser}.step()",
        "log": "total += loss.item()",
    }


def indented(heading: str, lines: Sequence[str]) -> list[str]:
    return [heading, *(f"    {line}" for line in lines)]


def what_a_line_does(draw: Draw) -> Question:
    order, lines = draw.one_of(CLEARS_FIRST, CLEARS_MIDWAY, CLEARS_LAST), spelt_lines(draw)
    role = draw.one_of(*order, "clear", "backward", "step")
    others = [
        Option(_JOBS[other], LINE_MISREAD, f"That is the job of {lines[other]}.")
        for other in draw.random.sample(order, len(order))
        if other != role
    ]
    part = draw.choice(
        "job",
        f"What does line {order.index(role) + 2} do?",
        _JOBS[role],
        *[*_MISREADINGS.get(role, ()), *others][:3],
        why=_IN_FULL[role],
        hint="Each round predicts, measures the loss, finds the gradients and moves the weights.",
        skill=SKILL,
    )
    code = Code("\n".join(indented("for x, y in loader:", [lines[role] for role in order])))
    text = (
        "This PyTorch loop trains a model, one batch of inputs x and targets y at a time. Each "
        "weight's gradient is stored in its .grad."
    )
    return Question(text, (part,), figures=(code,))


def _orders(roles: Order) -> tuple[tuple[tuple[int, ...], ...], tuple[Misorder, ...]]:
    """Every order that breaks no rule is right."""
    misorders = tuple(
        Misorder(tuple(map(roles.index, wrong)), mistake, says)
        for wrong, mistake, says in _BREAKS
        if set(wrong) <= set(roles)
    )
    orders = tuple(
        order
        for order in permutations(range(len(roles)))
        if all(tuple(sorted(wrong.lines, key=order.index)) != wrong.lines for wrong in misorders)
    )
    return orders, misorders


def _ordering(draw: Draw, roles: Order, aim: str, rule: str = "") -> Question:
    lines = spelt_lines(draw)
    orders, misorders = _orders(roles)
    part = OrderPart(
        name="order",
        prompt="Put the lines in an order that does that.",
        lines=tuple(lines[role] for role in roles),
        orders=orders,
        misorders=misorders,
        is_code=True,
        hint="Ask what each line needs. The loss needs an output, and a step needs gradients.",
        why=f"zero_grad() may go anywhere except between backward() and step(). {rule}".strip(),
        skill=SKILL,
    )
    text = (
        "These lines are the body of a PyTorch loop over batches of inputs x and targets y. "
        f"Each round of the loop has to move the weights by that same batch's gradient{aim}."
    )
    return Question(text, (draw.shuffled(part),))


def order_the_lines(draw: Draw) -> Question:
    return _ordering(draw, CLEARS_FIRST, ", and no other")


def order_a_longer_loop(draw: Draw) -> Question:
    if draw.one_of(True, True, False):
        roles: Order = ("clear", "predict", "score", "backward", "clip", "step")
        return _ordering(draw, roles, " alone, clipped", "Clipping has to go between them.")
    rule = "The total may be added to at any point after the loss is found."
    return _ordering(draw, (*CLEARS_FIRST, "log"), " alone, and add its loss to the total", rule)
