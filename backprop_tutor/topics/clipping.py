"""Cutting a gradient down before the step, by norm or by value."""

from dataclasses import replace

from backprop_tutor.notation.numbers import Value, exact, show
from backprop_tutor.notation.placeholders import written_early
from backprop_tutor.questions.conventions import clipping_rules
from backprop_tutor.questions.figures import Code
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.parts import ChoicePart, Option, Quantity, ask, vector
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Update
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require, require_friendly
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.cells import entries, numbered
from backprop_tutor.topics.shared.small_network import FORWARD, draw_network, on_unit
from backprop_tutor.topics.shared.vector_updates import (
    STARTS,
    ask_new_theta,
    bowl,
    rules,
    signed,
    vector_givens,
    vector_update,
    whole_length_vector,
)

RATES = (0.1, 0.2, 0.5)
NORM = ask("norm", "Find the norm of the gradient, which is its length.")

DIRECTION_MISJUDGED = Mistake("direction-misjudged", "misjudged which clipping keeps the direction")


def _by_norm(draw: Draw, length: Value, *, is_cut: bool) -> Update:
    shares = (0.2, 0.25, 0.4, 0.5, 0.6, 0.8) if is_cut else (1.2, 1.5, 2, 3)
    limits = [length * exact(share) for share in shares]
    limit = draw.one_of(*([limit for limit in limits if (2 * limit).is_Integer] or limits))
    return Update(draw.number(RATES, "rate"), clip_norm=limit)


def _usually_cut(draw: Draw, count: int) -> tuple[Update, tuple[Value, ...]]:
    gradient, length = whole_length_vector(draw, count)
    return _by_norm(draw, length, is_cut=draw.one_for_all_tries(True, True, True, False)), gradient


def _long_or_short(draw: Draw, count: int) -> tuple[Update, Working]:
    update, gradient = _usually_cut(draw, count)
    return update, vector_update(update, draw.numbers(count, STARTS), gradient)


def _by_value(draw: Draw) -> tuple[Update, Working]:
    """One entry is within the limit, one is beyond it on the minus side, and one on either side."""
    limit = draw.one_of(2, 3, 4, 5)
    within, *beyond = draw.one_of(0.5, 1, limit - 0.5), *draw.random.sample(range(limit + 1, 13), 2)
    gradient = [-exact(beyond[0]), *signed(draw, (within, beyond[1]))]
    draw.random.shuffle(gradient)
    update = Update(draw.number(RATES, "rate"), clip_value=exact(limit))
    return update, vector_update(update, draw.numbers(3, STARTS), gradient)


def clamp_entries(draw: Draw) -> Question:
    update, working = _by_value(draw)
    text = " ".join(["Clip the gradient {@g} by value.", *clipping_rules(update)])
    clamped = ask(entries("clamped_g", 3), "Find the clamped gradient.")
    return question(text, working, clamped, given=["c", entries("g", 3)])


def rescale(draw: Draw) -> Question:
    update, working = _long_or_short(draw, 2)
    text = " ".join(["Clip the gradient {@g} by norm.", *clipping_rules(update)])
    clipped = ask(entries("clipped_g", 2), "Find the gradient after clipping.")
    return question(text, working, NORM, clipped, given=["c", entries("g", 2)])


def rescale_and_step(draw: Draw) -> Question:
    count = draw.one_of(2, 3)
    update, working = _long_or_short(draw, count)
    parts = (
        ask("scale", "By what factor does clipping multiply each entry?"),
        ask(entries("clipped_g", count), "Find the gradient after clipping."),
        ask_new_theta(count),
    )
    text = f"Clip the gradient {{@g}} by norm, then take a step.\n{rules(update)}"
    return question(text, working, NORM, *parts, given=["c", *vector_givens(count)])


def clamp_and_step(draw: Draw) -> Question:
    update, working = _by_value(draw)
    parts = (ask(entries("clamped_g", 3), "Find the clamped gradient."), ask_new_theta(3))
    text = f"Clip the gradient {{@g}} by value, then take a step.\n{rules(update)}"
    return question(text, working, *parts, given=["c", *vector_givens(3)])


def both_ways(draw: Draw) -> Question:
    gradient, length = whole_length_vector(draw, 2)
    by_norm = _by_norm(draw, length, is_cut=True)
    by_value = replace(by_norm, clip_norm=None, clip_value=by_norm.clip_norm)
    start = draw.numbers(2, STARTS)
    clipped, clamped = entries("clipped_g", 2), entries("clamped_g", 2)
    clamping = vector_update(by_value, start, gradient).plan.route(clamped.cells)
    working = vector_update(by_norm, start, gradient).extended(*clamping)
    require(max(map(abs, gradient)) > working["c"], "no entry is clamped")
    text = "\n".join(
        [
            "Courses mean two different things by clipping. Try each on the same gradient {@g}.",
            " ".join(["By norm:", *clipping_rules(by_norm)]),
            " ".join(["By value:", *clipping_rules(by_value)]),
        ]
    )
    parts = (ask(clipped, "Clip {@g} by norm."), ask(clamped, "Clip the original {@g} by value."))
    given: list[str | Quantity] = ["c", entries("g", 2)]
    return question(text, working, *parts, _direction_part(draw, working), given=given)


def _direction_part(draw: Draw, working: Working) -> ChoicePart:
    ratios = [show(working[f"clamped_g{k}"] / working[f"g{k}"]) for k in (1, 2)]
    facts = written_early(
        "By norm, both entries were multiplied by {scale}, which keeps the direction. "
        f"By value, they were multiplied by {ratios[0]} and {ratios[1]}, which turns it."
    )
    wrong = ("Only the one clipped by value.", "Both of them.", "Neither of them.")
    return draw.choice(
        "direction",
        "Which result points in exactly the same direction as {@g}?",
        "Only the one clipped by norm.",
        *(Option(text, DIRECTION_MISJUDGED, facts) for text in wrong),
        why=facts,
        hint="A direction is kept when every entry is multiplied by the same positive number.",
        skill="clipping by norm",
    )


def across_layers(draw: Draw) -> Question:
    gradient, length = whole_length_vector(draw, 4)
    update = Update(draw.number(RATES, "rate"), clip_norm=length * draw.number((0.1, 0.2, 0.4)))
    working = vector_update(update, draw.numbers(4, STARTS), gradient, layers=2)
    layer = draw.one_of(1, 2)
    moved = numbered("new_theta", 4)[2 * layer - 2 : 2 * layer]
    code = (
        "opt = torch.optim.SGD(model.parameters(), lr={eta})\n"
        "loss.backward()\n"
        "torch.nn.utils.clip_grad_norm_(model.parameters(), max_norm={c})\n"
        "opt.step()"
    )
    text = (
        "A model has two layers. The first two entries of {@theta} are layer 1's weights, and the "
        "last two are layer 2's. Line 2 finds the gradient {@g}. Line 3 rescales a gradient that "
        "is longer than {c=} to that length (ignore the 0.000001 that PyTorch adds to the norm)."
    )
    parts = (
        ask("norm", "Find the norm that line 3 compares with {@c}."),
        ask(vector("new_weights", moved), f"Find layer {layer}'s two weights after line 4."),
    )
    given = [entries("theta", 4), entries("g", 4)]
    return question(text, working, *parts, given=given, figures=[Code(code)])


def clipping_on_a_loss(draw: Draw) -> Question:
    update, gradient = _usually_cut(draw, 2)
    working, loss = bowl(draw, update, gradient)
    require_friendly(working, "new_x", "new_y")
    text = f"{loss} Find its gradient, clip that by norm, and take one step.\n{rules(update)}"
    return question(text, working, NORM, "new_x", "new_y", given=["c", "eta", "x", "y"])


def clamped_network(draw: Draw) -> Question:
    activation = draw.activation("relu")
    update = Update(draw.number((0.05, 0.1), "rate"), clip_value=draw.number((2, 3, 4, 5)))
    network, working = draw_network(draw, activation, update=update, small=True)
    unit = on_unit(draw, working, activation)
    names = ("beta0", f"beta{unit}", f"w{unit}1")
    are_cut = {working[f"clamped_{name}"] != working[f"dR/d{name}"] for name in names}
    require(len(are_cut) == 2, "the limit cuts all of the gradients or none")
    parts = [f"new_{name}" for name in names]
    require_friendly(working, *parts)
    text = "The forward pass is done. Backpropagate, then clip by value, and step."
    return problem_question(network, text, parts, working=working, supplied=FORWARD)


MAKERS = {
    1: (clamp_entries, rescale),
    2: (rescale_and_step, clamp_and_step, both_ways),
    3: (across_layers, clipping_on_a_loss, clamped_network),
}
