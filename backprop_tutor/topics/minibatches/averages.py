"""Averaging gradients and losses over a minibatch."""

from collections.abc import Sequence

from backprop_tutor.notation.formula import Name, add
from backprop_tutor.notation.numbers import Value, show, sign
from backprop_tutor.questions.figures import Table, table
from backprop_tutor.questions.parts import ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.problems import Loss
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require, require_friendly
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.cells import named, numbered
from backprop_tutor.topics.shared.descent import descent_steps
from backprop_tutor.topics.shared.excerpts import line_gradient, renamed

AVERAGING = "averaging over a batch"

MEAN_OF_MEANS = Mistake("mean-of-batch-means", "averaged batch means without weighting them")
STALE_WEIGHT = Mistake("stale-weight", "used the weight from before the last step")


def _mean(name: str, terms: Sequence[str], meaning: str) -> Step:
    total = add(*map(Name, terms))
    return step(
        name,
        total / Name("B"),
        meaning,
        "A batch's gradient is the mean of its examples' gradients: add up, and divide once.",
        mistakes.SUM_FOR_MEAN.slip(total, "That is the sum. Divide it by the batch size, {B}."),
        mistakes.DIVIDED_TWICE.slip(total / Name("B") ** 2, "Divide by {B} only once."),
        skill=AVERAGING,
    )


def _example(draw: Draw, loss: Loss, at: int, weight: str = "w") -> tuple[Step, ...]:
    return line_gradient(draw, loss, at, weight, f"example {at}", AVERAGING)


def _data(draw: Draw, count: int, weight: Value) -> tuple[dict[str, Value], Table]:
    xs = draw.random.sample((-3, -2, 2, 3, 4), count)
    ys = [int(weight * x) + draw.one_of(-3, -2, 2, 3, 4) for x in xs]
    givens = named(numbered("x", count), xs) | named(numbered("y", count), ys)
    rows = (("example", range(1, count + 1)), ("{@x}", xs), ("{@y}", ys))
    return givens, table(*([name, *map(show, row)] for name, row in rows))


def _line_rules(loss: Loss) -> str:
    each = "½{@e}²" if loss == "half-squared" else "{@e}²"
    return (
        "The model is `{@f} = {@w}·{@x}`. An example's residual is `{@e} = {@e:terms}`, and its "
        f"own loss is {each}. A batch's loss {{@R}} is the mean of those, and a step is `new "
        "{@w} = {@w} − {@eta}·{@dR/dw}`."
    )


def average_the_gradients(draw: Draw) -> Question:
    size = draw.one_of(3, 4, 4, 5)
    names = numbered("g", size)
    gradients = draw.numbers(size, (-8, -6, -5, -3, -2, -1, 1, 2, 3, 4, 6, 7, 9))
    working = Working.of(
        {
            **named(names, gradients),
            "B": size,
            "w": draw.number((-2, -1, 0.5, 2, 3), "weights"),
            "eta": draw.number((0.1, 0.2, 0.5), "rate"),
        },
        _mean("g", names, "the batch's gradient"),
        *descent_steps(["w"], AVERAGING, "g"),
    )
    require(sign(working["g"]), "the gradients cancel")
    require_friendly(working, "new_w")
    text = (
        "Each of the {B} examples in a minibatch gives its own gradient for the weight `{w=}`. The "
        "batch's loss is the mean of their losses. Take one step, `new {@w} = {@w} − {@eta}·{@g}`, "
        "with `{eta=}`."
    )
    return question(text, working, "g", "new_w", given=names)


def step_on_a_batch(draw: Draw) -> Question:
    size, loss = draw.one_for_all_tries(2, 3), draw.loss("squared", "half-squared")
    weight = draw.number((-2, -1, 0.5, 2, 3), "weights")
    data, figure = _data(draw, size, weight)
    gradients = numbered("g", size)
    working = Working.of(
        {**data, "w": weight, "B": size, "eta": draw.number((0.01, 0.05, 0.1), "rate")},
        *(one for at in range(1, size + 1) for one in _example(draw, loss, at)),
        _mean("dR/dw", gradients, "the batch's gradient"),
        *descent_steps(["w"], AVERAGING),
    )
    require(sign(working["dR/dw"]), "the gradients cancel")
    require_friendly(working, "new_w")
    text = f"{_line_rules(loss)} Take one step on this batch, from `{{w=}}` with `{{eta=}}`."
    return question(text, working, *gradients, "dR/dw", "new_w", figures=[figure])


def loss_of_an_epoch(draw: Draw) -> Question:
    size, last = draw.one_of((8, 4), (10, 5), (20, 10), (16, 8), (40, 20), (24, 2), (45, 10))
    losses = {"R1": draw.number((1, 2, 3, 4)), "R2": draw.number((0.5, 1.5, 2, 3, 5))}
    losses["R3"] = draw.number((6, 7, 8, 9, 10))
    working = Working.of(
        {**losses, "B": size, "last": last, "n": 2 * size + last},
        step(
            "total",
            "B * R1 + B * R2 + last * R3",
            "the sum of all the examples' losses",
            "A batch's mean times its size gives back the sum of its examples' losses.",
            skill=AVERAGING,
        ),
        step(
            "mean",
            "total / n",
            "the mean loss per example",
            "Turn each batch's mean back into a sum, and divide once by the count of examples.",
            MEAN_OF_MEANS.slip(
                "(R1 + R2 + R3) / 3",
                "That gives the batch of {last} as much say as one of {B}. Weight each by size.",
            ),
            mistakes.SUM_FOR_MEAN.slip("total", "That is the sum. Divide it by {n} examples."),
            skill=AVERAGING,
        ),
    )
    figure = table(
        ["batch", "1", "2", "3"],
        ["examples", *map(str, (size, size, last))],
        ["mean loss", *map(show, losses.values())],
    )
    return question(
        "A network is scored on {n} examples, in three batches. Each reports its own mean loss.",
        working,
        ask("mean", "What is the mean loss over all {n} examples?"),
        figures=[figure],
    )


def one_epoch_by_hand(draw: Draw) -> Question:
    loss, weight = draw.loss("squared", "half-squared"), draw.number((-2, -1, 2, 3), "weights")
    data, figure = _data(draw, 4, weight)
    (update,) = descent_steps(["w"], AVERAGING)
    stale = "The weight moves after every batch, so the second batch starts from {w_t1=}."
    working = Working.of(
        {**data, "w": weight, "B": 2, "eta": draw.number((0.1,), "rate")},
        *_example(draw, loss, 1),
        *_example(draw, loss, 2),
        _mean("dR/dw", ["g1", "g2"], "the first batch's gradient"),
        renamed(update, {"new_w": "w_t1"}),
        *(
            one.with_slips(STALE_WEIGHT.slip(f"w * x{at}", stale)) if one.name[0] == "f" else one
            for at in (3, 4)
            for one in _example(draw, loss, at, "w_t1")
        ),
        _mean("dR/dw_t1", ["g3", "g4"], "the second batch's gradient"),
        renamed(update, {"w": "w_t1", "new_w": "w_t2", "dR/dw": "dR/dw_t1"}),
    )
    require(sign(working["dR/dw"]) and sign(working["dR/dw_t1"]), "the gradients cancel")
    require_friendly(working, "w_t2", figures=4)
    text = (
        f"{_line_rules(loss)} Run one epoch in batches of 2, in the order shown, from `{{w=}}` "
        "with `{eta=}`."
    )
    return question(
        text,
        working,
        ask("w_t1", "Find {@w_t1}, the weight after the first batch."),
        ask("w_t2", "Find {@w_t2}, the weight at the end of the epoch."),
        figures=[figure],
    )
