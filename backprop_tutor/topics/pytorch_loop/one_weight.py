"""What a loop, right or buggy, does to the numbers."""

from dataclasses import replace

from backprop_tutor.notation.formula import Name, add, substitute
from backprop_tutor.notation.in_force import cached_by_notation
from backprop_tutor.notation.numbers import Value, as_decimal, in_full, sign
from backprop_tutor.questions.figures import Code, table
from backprop_tutor.questions.parts import ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.model import Block
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.updates import Recipe, Updater
from backprop_tutor.solver.working import Plan, Working
from backprop_tutor.topics.classification.softmax import softmax_steps
from backprop_tutor.topics.pytorch_loop import bugs
from backprop_tutor.topics.pytorch_loop.bugs import Bug
from backprop_tutor.topics.pytorch_loop.debugging import keeping_best, order_with
from backprop_tutor.topics.pytorch_loop.lines import (
    BACKWARD_MOVES_WEIGHTS,
    GRADIENT_REPLACED,
    GRADIENTS_ADD,
    WEIGHTS_STAY,
    Role,
    indented,
)
from backprop_tutor.topics.random_draws import Draw, question, require, require_friendly
from backprop_tutor.topics.shared.excerpts import (
    excerpt,
    for_skill,
    line_gradient,
    named,
    numbered,
)

SKILL = "what a loop does to the numbers"

PAIRS_MISCOUNTED = Mistake("pairs-miscounted", "divided by the examples, not by all the pairs")
TOTAL_FOR_OWN = Mistake("total-for-own", "gave the stored total for one round's gradient")
COPY_FOLLOWS = Mistake("copy-follows-model", "had a copy go on changing with the model")

ROUNDS = (1, 2)

_WHATS_MISSING = "Two of a training loop's usual five lines are missing. What would each have done?"

_LINES: dict[Role, str] = {
    "clear": "opt.zero_grad()",
    "predict": "f = w * x",
    "score": "loss = (y - f) ** 2",
    "backward": "loss.backward()",
    "step": "opt.step()",
}


def _gradient_steps(k: int, weight: str) -> list[Step]:
    steps = line_gradient("squared", k, weight, f"round {k}")
    return [replace(one, skill=SKILL) for one in steps]


def _update_steps(k: int, gradient: str, *, clamps: bool) -> list[Step]:
    """From w(k−1) to w(k)."""
    updater = Updater(Recipe("gd", False, clamps, False), [Block((("w",),))], lambda _: gradient)
    names = {"w": f"w{k - 1}", "new_w": f"w{k}", "clamped_w": f"clamped_g{k}"}
    *clamping, move = (
        s.renamed({old: Name(new) for old, new in names.items()}) for s in updater.steps
    )
    return [*clamping, replace(move, meaning=f"the value of w after round {k}")]


@cached_by_notation
def _two_rounds(bug: Bug, *, clips: bool) -> Plan:
    steps = []
    for k in ROUNDS:
        steps += _gradient_steps(k, f"w{k - 1}")
        *clamping, intended = _update_steps(k, f"g{k}", clamps=clips)
        formula = substitute(intended.formula, {one.name: one.formula for one in clamping})
        missed = bug.missed.slip(formula, bug.why)
        if bug in (bugs.WIPED, bugs.NO_STEP):
            steps.append(step(intended.name, f"w{k - 1}", intended.meaning, bug.why, missed))
        elif bug is bugs.EARLY_CLIP:
            (move,) = _update_steps(k, f"g{k}", clamps=False)
            steps.append(replace(move, why=f"{bug.why} {move.why}").with_slips(missed))
        elif bug is bugs.NO_ZERO_GRAD and k > 1:
            says = "That is what w.grad holds. {@g2} is only what round 2 adds to it."
            steps[-1] = steps[-1].with_slips(
                TOTAL_FOR_OWN.slip(steps[-1].formula + Name("g1"), says)
            )
            meaning = f"what w.grad holds in round {k}"
            steps.append(
                step("stored", "g1 + g2", meaning, bug.why, bug.missed.slip("g2", bug.why))
            )
            steps += _update_steps(k, "stored", clamps=False)
        else:
            steps += [*clamping, intended]
    if bug is bugs.NO_BUG and not clips:
        (piled,) = _update_steps(2, "stored", clamps=False)
        formula = substitute(piled.formula, {"stored": Name("g1") + Name("g2")})
        says = "zero_grad() runs between the two backward() calls, so round 2 starts afresh."
        steps[-1] = steps[-1].with_slips(bugs.BUG_IMAGINED.slip(formula, says))
    return Plan(steps)


def _python(value: Value) -> str:
    return str(float(value))


def _one_weight(draw: Draw) -> dict[str, Value]:
    givens = {"w0": draw.number((-2, -1, 0.5, 1.5, 2, 3), "weights")}
    for k, x in zip(ROUNDS, draw.numbers(2, (-2, -1, 2, 3), "x"), strict=True):
        givens |= {f"x{k}": x, f"y{k}": draw.number(range(-4, 7), "y")}
    return givens


def _small_loop(working: Working, body: list[str], *setup: str) -> Code:
    pairs = (f"({in_full(working[f'x{k}'])}, {in_full(working[f'y{k}'])})" for k in ROUNDS)
    start = f"w = torch.tensor({_python(working['w0'])}, requires_grad=True)"
    loop = indented(f"for x, y in [{', '.join(pairs)}]:", body)
    return Code("\n".join([start, *setup, *loop]))


def _tracing(draw: Draw, bug: Bug, *earlier: str, clips: bool = False) -> Question:
    givens = _one_weight(draw) | {"eta": draw.number((0.05, 0.1, 0.2, 0.25), "rate")}
    lines, text = dict(_LINES), "This loop goes round twice, and it may have a bug."
    if clips:
        givens["c"] = draw.number((2, 3, 4))
        lines["clip"] = f"clip_grad_norm_([w], {in_full(givens['c'])})"
        text += (
            " With one weight, clip_grad_norm_ clamps a stored gradient to between −{@c} and {@c}."
        )
    working = Working(_two_rounds(bug, clips=clips), givens)
    require_friendly(working, "w2", "g1", "g2", figures=3)
    require(all(sign(working[f"g{k}"]) for k in ROUNDS), "a gradient is 0")
    require(not clips or abs(as_decimal(working["g1"])) > givens["c"], "nothing needs clipping")
    optimiser = f"opt = torch.optim.SGD([w], lr={in_full(givens['eta'])})"
    code = _small_loop(working, [lines[r] for r in order_with(draw, bug, clips=clips)], optimiser)
    given = ["w0", "eta", *(["c"] if clips else [])]
    last = ask("w2", why=f"This loop has no bug. {bug.why}" if bug is bugs.NO_BUG else "")
    return question(text, working, *for_skill(SKILL, *earlier, last), given=given, figures=[code])


def gradients_pile_up(draw: Draw) -> Question:
    stays = BACKWARD_MOVES_WEIGHTS
    working = Working.of(
        _one_weight(draw),
        *(one for k in ROUNDS for one in _gradient_steps(k, "w0")),
        step("stored", "g1 + g2", "", GRADIENTS_ADD, GRADIENT_REPLACED.slip("g2", GRADIENTS_ADD)),
        step("final_w", "w0", "", WEIGHTS_STAY, stays.slip("w0 - stored", WEIGHTS_STAY)),
    )
    require(sign(working["g1"]) and sign(working["g2"]), "a gradient is 0")
    text = (
        "This loop goes round twice. {@g1} and {@g2} are the gradients for w of each round's own "
        "loss."
    )
    return question(
        text,
        working,
        ask("stored", "What does w.grad hold after the loop?", hint=_WHATS_MISSING, skill=SKILL),
        ask("final_w", "What is w after the loop?", hint=_WHATS_MISSING, skill=SKILL),
        given=["w0", "g1", "g2"],
        figures=[_small_loop(working, [_LINES[role] for role in ("predict", "score", "backward")])],
    )


def trace_a_loop(draw: Draw) -> Question:
    bug = draw.one_for_all_tries(
        bugs.NO_ZERO_GRAD, bugs.NO_ZERO_GRAD, bugs.WIPED, bugs.NO_STEP, bugs.NO_BUG
    )
    return _tracing(draw, bug, "g1", "w1", "g2")


def final_weight(draw: Draw) -> Question:
    bug, clips = draw.one_for_all_tries(
        (bugs.NO_ZERO_GRAD, False), (bugs.EARLY_CLIP, True), (bugs.NO_BUG, True)
    )
    return _tracing(draw, bug, "w1", clips=clips)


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
            SKILL,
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
        replace(share, slips=(missed,)),
        step("loss", f"-ln(f{right})", "", ""),
        step("intended", f"-ln(z{right})", "", ""),
    )
    outputs = ", ".join(_python(working[name]) for name in logits)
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
    return question(text, working, *for_skill(SKILL, part), figures=[Code(code)])


def best_weights(draw: Draw) -> Question:
    epochs, best = 4, draw.one_of(2, 3)
    weights = sorted(draw.random.sample(range(5, 40), epochs), reverse=draw.one_of(True, False))
    lowest = draw.random.randint(20, 40)
    losses = [lowest + draw.random.randint(6, 9) * abs(k - best) for k in range(1, epochs + 1)]
    if copies := draw.one_for_all_tries(True, False, False):
        why = f"Epoch {best} has the lowest validation loss, and deepcopy keeps its weights safe."
        final = step("final_w", f"w{best}", "", why, COPY_FOLLOWS.slip(f"w{epochs}", why))
    else:
        bug = bugs.NO_COPY
        final = step("final_w", f"w{epochs}", "", bug.why, bug.missed.slip(f"w{best}", bug.why))
    epoch = keeping_best(["train_one_epoch(model)"], copies=copies)
    code = [
        *indented(f"for epoch in range(1, {epochs + 1}):", epoch),
        "model.load_state_dict(best)",
    ]
    hint = "Find the last epoch in which line 4 runs. Can best still change after that?"
    history = table(
        ("after epoch", *map(str, range(1, epochs + 1))),
        ("{@w}", *(str(tenths / 10) for tenths in weights)),
        ("validation loss", *(f"{loss / 100:.2f}" for loss in losses)),
    )
    return question(
        "This model has one weight, {@w}. The code may have a bug.",
        Working.of(named(numbered("w", epochs), [tenths / 10 for tenths in weights]), final),
        ask("final_w", "What is {@w} after the last line?", hint=hint, skill=SKILL),
        figures=[Code("\n".join(code)), history],
    )
