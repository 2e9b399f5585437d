"""What the straight-line surrogate predicts, and how far the true loss is from it."""

from collections.abc import Sequence
from dataclasses import replace

from backprop_tutor.notation.formula import Formula, Name, add
from backprop_tutor.questions.from_problem import formula_part
from backprop_tutor.questions.parts import ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Update
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.updates import SKILLS
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require, require_friendly
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.cells import entries, named
from backprop_tutor.topics.shared.vector_updates import (
    STARTS,
    bowl,
    rules,
    signed,
    vector_givens,
    vector_update,
)
from backprop_tutor.topics.steepest_descent.regions import SURROGATES, draw_ball

SURROGATE = (
    "The surrogate predicts `{@L} + {@g1}·{@d1} + {@g2}·{@d2}` for the loss after a move {@d}."
)

CHANGE_FOR_VALUE = Mistake("change-for-value", "gave the change and not the new loss")
CHANGE_SUBTRACTED = Mistake("change-subtracted", "subtracted the predicted change")
POSITION_FOR_MOVE = Mistake("position-for-move", "used the new parameters in place of the move")
SURROGATE_AS_LOSS = Mistake("surrogate-as-loss", "took the surrogate for the true loss")


def _prediction(name: str, slopes: Sequence[str], moves: Sequence[Formula], meaning: str) -> Step:
    change = add(*(Name(slope) * move for slope, move in zip(slopes, moves, strict=True)))
    return step(
        name,
        Name("L") + change,
        meaning,
        "Multiply each entry of the move by its gradient, and add the results to the loss.",
        CHANGE_FOR_VALUE.slip(change, "That is the change. Add it to {L=}."),
        CHANGE_SUBTRACTED.slip(
            Name("L") - change, "The products carry their own signs, so add them to {L=}."
        ),
        skill=SURROGATES,
        near="L",
    )


def surrogate_value(draw: Draw) -> Question:
    g, d = entries("g", 2), entries("d", 2)
    slopes = signed(draw, draw.random.sample((2, 3, 4, 5, 6), 2))
    moves = signed(draw, draw.random.sample((0.1, 0.2, 0.3, 0.5), 2))
    givens = named(g.cells, slopes) | named(d.cells, moves)
    predicted = _prediction(
        "estimate",
        g.cells,
        [Name(cell) for cell in d.cells],
        "the surrogate's value after the move",
    )
    working = Working.of(givens | {"L": draw.number(range(6, 13))}, predicted)
    part = ask("estimate", "What loss does the surrogate predict after this move?")
    text = f"The loss is now {{@L}}, and its gradient is {{@g}}. {SURROGATE}"
    return question(text, working, part, given=["L", g, d])


def surrogate_and_truth(draw: Draw) -> Question:
    update, gradient = draw_ball(draw, 2)
    if draw.one_for_all_tries(True, False):
        update = Update(draw.number((0.2, 0.5), "rate"), "sign")
    working, loss = bowl(draw, update, gradient)
    moves = [Name(f"new_{name}") - Name(name) for name in "xy"]
    predicted = _prediction("estimate", ("dL/dx", "dL/dy"), moves, "the surrogate's value")
    says = "The move is each new parameter minus its old value."
    at_position = Name("L") + add(*(Name(f"dL/d{name}") * Name(f"new_{name}") for name in "xy"))
    predicted = predicted.with_slips(POSITION_FOR_MOVE.slip(at_position, says))
    why = "Put the new {@x} and {@y} into the loss itself."
    truth = replace(
        working.steps["new_L"], why=why, skill=SURROGATES, near=Name(predicted.name)
    ).with_slips(SURROGATE_AS_LOSS.slip(Name(predicted.name), why))
    working = working.extended(predicted, truth)
    require_friendly(working, "estimate", "new_L")
    require(working["L"] <= 60, "the loss is too large")
    text = (
        f"{loss} Take one step. The surrogate is the old loss, plus each entry of the move times "
        f"that entry's gradient.\n{rules(update)}"
    )
    lesson = (
        "The loss curves upwards and the surrogate does not, so the surrogate promised too much."
    )
    parts = (
        "new_x",
        "new_y",
        ask("estimate", "What loss does the surrogate predict after the step?"),
        ask("new_L", "What is the true loss after the step?", why=lesson),
    )
    return question(text, working, *parts, given=["eta", "x", "y"])


def ball_formula(draw: Draw) -> Question:
    update, gradient = draw_ball(draw, 2)
    working = vector_update(update, draw.numbers(2, STARTS), gradient)
    k = draw.one_of(1, 2)
    name, shown = f"new_theta{k}", f"{{@new_theta{k}}}"
    require_friendly(working, name)
    prompt = f"Write {shown} as a formula, with sqrt(…) for a square root."
    formula = formula_part(working, name, [f"theta{k}", "eta", "g1", "g2"], prompt)
    text = (
        f"{SURROGATE} Steepest descent takes the move that makes this smallest, among all moves "
        "with `{@d1}² + {@d2}² ≤ {@eta}²`. Then `new {@theta} = {@theta} + {@d}`."
    )
    hint = "The allowed moves fill a ball. Go straight against the gradient, as far as its edge."
    why = "The allowed moves fill a ball, so the best is −{@eta} times {@g} over its own length."
    formula = replace(formula, hint=hint, why=why, skill=SKILLS["normalised"])
    return question(text, working, formula, name, given=vector_givens(2))
