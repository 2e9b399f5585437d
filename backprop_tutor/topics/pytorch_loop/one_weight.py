"""Two rounds of a loop, right or buggy, followed on a model with one weight."""

from dataclasses import replace

from backprop_tutor.notation.formula import Name, substitute
from backprop_tutor.notation.numbers import Value, as_decimal, in_full, sign
from backprop_tutor.questions.figures import Code
from backprop_tutor.questions.parts import ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.model import Block
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.updates import Updater
from backprop_tutor.solver.working import Plan, Working
from backprop_tutor.topics.pytorch_loop import bugs
from backprop_tutor.topics.pytorch_loop.bugs import DAMAGE, Bug
from backprop_tutor.topics.pytorch_loop.debugging import order_with
from backprop_tutor.topics.pytorch_loop.lines import (
    BACKWARD_MOVES_WEIGHTS,
    GRADIENT_REPLACED,
    GRADIENTS_ADD,
    WEIGHTS_STAY,
    Role,
    indented,
)
from backprop_tutor.topics.random_draws import Draw, require, require_friendly
from backprop_tutor.topics.shared.asking import for_skill, question
from backprop_tutor.topics.shared.descent import PLAIN_DESCENT
from backprop_tutor.topics.shared.excerpts import line_gradient, renamed

TOTAL_FOR_OWN = Mistake("total-for-own", "gave the stored total for one round's gradient")

ROUNDS = (1, 2)

_WHATS_MISSING = "Two of a training loop's usual five lines are missing. What would each have done?"

_LINES: dict[Role, str] = {
    "clear": "opt.zero_grad()",
    "predict": "f = w * x",
    "score": "loss = (y - f) ** 2",
    "backward": "loss.backward()",
    "step": "opt.step()",
}


def _gradient_steps(draw: Draw, k: int, weight: str) -> tuple[Step, ...]:
    return line_gradient(draw, "squared", k, weight, f"round {k}", DAMAGE)


def _update_steps(k: int, gradient: str, *, clamps: bool) -> list[Step]:
    """From w(k−1) to w(k)."""
    updater = Updater(
        replace(PLAIN_DESCENT, clips_value=clamps), [Block((("w",),))], lambda _: gradient
    )
    names = {"w": f"w{k - 1}", "new_w": f"w{k}", "clamped_w": f"clamped_g{k}"}
    *clamping, move = (renamed(s, names) for s in updater.steps)
    return [*clamping, replace(move, meaning=f"the value of w after round {k}")]


def _two_rounds(draw: Draw, bug: Bug, *, clips: bool) -> Plan:
    steps: list[Step] = []
    for k in ROUNDS:
        steps += _gradient_steps(draw, k, f"w{k - 1}")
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


def _one_weight(draw: Draw) -> dict[str, Value]:
    givens = {"w0": draw.number((-2, -1, 0.5, 1.5, 2, 3), "weights")}
    for k, x in zip(ROUNDS, draw.numbers(2, (-2, -1, 2, 3), "x"), strict=True):
        givens |= {f"x{k}": x, f"y{k}": draw.number(range(-4, 7), "y")}
    return givens


def _small_loop(working: Working, body: list[str], *setup: str) -> Code:
    pairs = (f"({in_full(working[f'x{k}'])}, {in_full(working[f'y{k}'])})" for k in ROUNDS)
    start = f"w = torch.tensor({float(working['w0'])}, requires_grad=True)"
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
    working = Working(_two_rounds(draw, bug, clips=clips), givens)
    require_friendly(working, "w2", "g1", "g2", figures=3)
    require(all(sign(working[f"g{k}"]) for k in ROUNDS), "a gradient is 0")
    require(not clips or abs(as_decimal(working["g1"])) > givens["c"], "nothing needs clipping")
    optimiser = f"opt = torch.optim.SGD([w], lr={in_full(givens['eta'])})"
    code = _small_loop(working, [lines[r] for r in order_with(draw, bug, clips=clips)], optimiser)
    given = ["w0", "eta", *(["c"] if clips else [])]
    last = ask("w2", why=f"This loop has no bug. {bug.why}" if bug is bugs.NO_BUG else "")
    return question(text, working, *for_skill(DAMAGE, *earlier, last), given=given, figures=[code])


def gradients_pile_up(draw: Draw) -> Question:
    stays = BACKWARD_MOVES_WEIGHTS
    working = Working.of(
        _one_weight(draw),
        *(one for k in ROUNDS for one in _gradient_steps(draw, k, "w0")),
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
        ask("stored", "What does w.grad hold after the loop?", hint=_WHATS_MISSING, skill=DAMAGE),
        ask("final_w", "What is w after the loop?", hint=_WHATS_MISSING, skill=DAMAGE),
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
