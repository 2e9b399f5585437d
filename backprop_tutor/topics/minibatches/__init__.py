"""Averaging over a minibatch, and what its size does to noise and cost."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from statistics import pstdev

from backprop_tutor.notation.formula import Formula, Name, add
from backprop_tutor.notation.numbers import ONE, Value, show, sign
from backprop_tutor.questions.conventions import unbroken
from backprop_tutor.questions.figures import Plot, Table, series, table
from backprop_tutor.questions.parts import Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.problems import Layer, Loss, Network
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.drawing import Draw, question, require, require_friendly
from backprop_tutor.topics.minibatches import batch_counts
from backprop_tutor.topics.shared.curves import descent_steps

AVERAGING = "averaging over a batch"
NOISE = "batch size and noise"

MEAN_OF_MEANS = Mistake("mean-of-batch-means", "averaged batch means without weighting them")
STALE_WEIGHT = Mistake("stale-weight", "used the weight from before the last step")
NOISE_BACKWARDS = Mistake("noise-backwards", "expected a larger batch to be noisier")
NOISE_UNCHANGED = Mistake("noise-unchanged", "expected noise not to depend on the batch size")
SPREAD_MISREAD = Mistake("spread-misread", "saw a change in scatter where there was none")
COST_UNCHANGED = Mistake("cost-unchanged", "expected a step to cost the same at any batch size")
VARIANCE_FOR_SPREAD = Mistake("variance-for-spread", "mixed up the variance and its square root")

_HALF = 30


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


def _example(loss: Loss, at: int, weight: str = "w") -> Iterator[Step]:
    """The solver's steps for f = w·x on one example, ending at its gradient g."""
    meanings = {"f": "prediction", "e": "residual", "dR/df": "loss's slope", "g": "gradient"}
    names: dict[str, Formula] = {name: Name(f"{name}{at}") for name in "xyfe"}
    names |= {"W1_1_1": Name(weight), "dR/df": Name(f"dR{at}/df{at}"), "dR/dW1_1_1": Name(f"g{at}")}
    for one, meaning in zip(_line_steps(loss), meanings.values(), strict=True):
        yield replace(
            one.renamed(names), meaning=f"the {meaning} for example {at}", skill=AVERAGING
        )


@cache
def _line_steps(loss: Loss) -> tuple[Step, ...]:
    line = Network((Layer(((ONE,),), (), "linear"),), ((ONE,),), ((ONE,),), loss)
    return working_of(line).plan.route(["dR/dW1_1_1"])


def _data(draw: Draw, count: int, weight: Value) -> tuple[dict[str, Value], Table]:
    xs = draw.random.sample((-3, -2, 2, 3, 4), count)
    ys = [int(weight * x) + draw.one_of(-3, -2, 2, 3, 4) for x in xs]
    numbers = range(1, count + 1)
    givens = {f"x{at}": x for at, x in zip(numbers, xs, strict=True)}
    givens |= {f"y{at}": y for at, y in zip(numbers, ys, strict=True)}
    rows = (("example", numbers), ("x", xs), ("y", ys))
    return givens, table(*([name, *map(show, row)] for name, row in rows))


def _line_rules(loss: Loss) -> str:
    each = "½e²" if loss == "half-squared" else "e²"
    return (
        f"The model is `f = w·x`. An example's residual is `e = y − f`, and its loss is {each}. "
        "A batch's loss R is the mean over its examples, and a step is `new w = w − η·∂R/∂w`."
    )


def average_the_gradients(draw: Draw) -> Question:
    size = draw.one_of(3, 4, 4, 5)
    names = [f"g{at}" for at in range(1, size + 1)]
    gradients = draw.numbers(size, (-8, -6, -5, -3, -2, -1, 1, 2, 3, 4, 6, 7, 9))
    working = Working.of(
        {
            **dict(zip(names, gradients, strict=True)),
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
        "Each of the {B} examples in a minibatch gives its own gradient for the weight `{w=}`. "
        "The batch's loss is the mean of their losses. Take one step, `new w = w − η·g`, with "
        "`{eta=}`."
    )
    return question(unbroken(working.filled(text)), working, "g", "new_w", given=names)


def read_the_noise(draw: Draw) -> Question:
    before, after = draw.settled((4, 100), (100, 4), (4, 64), (64, 4), (16, 16))
    true = draw.one_of(-3, -2, 2, 3)
    halves = [
        [true + draw.random.gauss(0, 4) / size**0.5 for _ in range(_HALF)]
        for size in (before, after)
    ]
    change = pstdev(halves[1]) / pstdev(halves[0]) / (before / after) ** 0.5
    require(0.85 < change < 1.15, "the scatter is not typical of the batch sizes")
    options = {
        1: "It was made much larger.",
        -1: "It was made much smaller.",
        0: "It was left as it was.",
    }
    moved = (after > before) - (after < before)
    seen = {1: "shrinks", -1: "grows", 0: "stays about the same"}[moved]
    rule = "A larger batch averages away more of the noise, so its gradient scatters less."

    def mistake(guess: int) -> Mistake:
        return SPREAD_MISREAD if not moved else NOISE_BACKWARDS if guess else NOISE_UNCHANGED

    part = draw.choice(
        "size",
        f"What happened to the batch size after batch {_HALF}?",
        options[moved],
        *(Option(text, mistake(key), rule) for key, text in options.items() if key != moved),
        why=f"The scatter {seen}: the size was {before}, then {after}. {rule}",
        hint="Compare how far the line jumps about in the left half and in the right half.",
        skill=NOISE,
    )
    plot = Plot("batch", "gradient", (series("gradient", enumerate(halves[0] + halves[1], 1)),))
    text = "In this simulation the weights are held still, and each random batch gives a gradient."
    return question(text, Working.of({}), part, figures=[plot])


def step_on_a_batch(draw: Draw) -> Question:
    size, loss = draw.settled(2, 3), draw.loss("squared", "half-squared")
    weight = draw.number((-2, -1, 0.5, 2, 3), "weights")
    data, figure = _data(draw, size, weight)
    gradients = [f"g{at}" for at in range(1, size + 1)]
    working = Working.of(
        {**data, "w": weight, "B": size, "eta": draw.number((0.01, 0.05, 0.1), "rate")},
        *(one for at in range(1, size + 1) for one in _example(loss, at)),
        _mean("dR/dw", gradients, "the batch's gradient"),
        *descent_steps(["w"], AVERAGING),
    )
    require(sign(working["dR/dw"]), "the gradients cancel")
    require_friendly(working, "new_w")
    text = f"{_line_rules(loss)} Take one step on this batch, from `{{w=}}` with `{{eta=}}`."
    return question(
        unbroken(working.filled(text)), working, *gradients, "dR/dw", "new_w", figures=[figure]
    )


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
        ask("mean", working.filled("What is the mean loss over all {n} examples?")),
        figures=[figure],
    )


def one_epoch_by_hand(draw: Draw) -> Question:
    loss, weight = draw.loss("squared", "half-squared"), draw.number((-2, -1, 2, 3), "weights")
    data, figure = _data(draw, 4, weight)
    moved = {"w": Name("w_t1"), "new_w": Name("w_t2"), "dR/dw": Name("dR/dw_t1")}
    (update,) = descent_steps(["w"], AVERAGING)
    stale = "The weight moves after every batch, so the second batch starts from {w_t1=}."
    working = Working.of(
        {**data, "w": weight, "B": 2, "eta": draw.number((0.1,), "rate")},
        *_example(loss, 1),
        *_example(loss, 2),
        _mean("dR/dw", ["g1", "g2"], "the first batch's gradient"),
        update.renamed({"new_w": Name("w_t1")}),
        *(
            one.with_slips(STALE_WEIGHT.slip(f"w * x{at}", stale)) if one.name[0] == "f" else one
            for at in (3, 4)
            for one in _example(loss, at, "w_t1")
        ),
        _mean("dR/dw_t1", ["g3", "g4"], "the second batch's gradient"),
        update.renamed(moved),
    )
    require(sign(working["dR/dw"]) and sign(working["dR/dw_t1"]), "the gradients cancel")
    require_friendly(working, "w_t2", figures=4)
    text = (
        f"{_line_rules(loss)} Run one epoch in batches of 2, in the order shown, from `{{w=}}` "
        "with `{eta=}`."
    )
    return question(
        unbroken(working.filled(text)),
        working,
        ask("w_t1", "Find w(1), the weight after the first batch."),
        ask("w_t2", "Find w(2), the weight at the end of the epoch."),
        figures=[figure],
    )


def noise_against_cost(draw: Draw) -> Question:
    size, gain = draw.one_of(4, 16, 25, 100), draw.one_of(3, 4, 5, 10)
    root = "The standard deviation is the square root of the variance."
    working = Working.of(
        {"V": draw.one_of(6, 8, 12, 20, 30) ** 2, "B": size, "k": gain},
        step(
            "variance",
            "V / B",
            "the variance of the batch's gradient",
            "The mean of B independent values has 1/B of the variance of one.",
            NOISE_UNCHANGED.slip("V", "The examples' errors partly cancel in a mean of {B}."),
            mistakes.SUM_FOR_MEAN.slip("V * B", "That is the variance of the sum, not the mean."),
            mistakes.DIVIDED_TWICE.slip("V / B^2", "The variance falls by {B}, not its square."),
            skill=NOISE,
        ),
        step(
            "deviation",
            "sqrt(variance)",
            "the standard deviation of the batch's gradient",
            root,
            VARIANCE_FOR_SPREAD.slip("variance", root),
            skill=NOISE,
        ),
        step(
            "new_B",
            "B * k^2",
            "the batch size needed",
            "To divide the standard deviation by k, the variance has to be divided by k².",
            VARIANCE_FOR_SPREAD.slip(
                "B * k", "That divides the variance by {k}, and its square root by less."
            ),
            skill=NOISE,
        ),
    )
    trade = draw.choice(
        "trade",
        f"How much arithmetic does a step on that batch take, against one on {size} examples?",
        f"About {gain**2} times as much",
        Option(
            f"About {gain} times as much",
            VARIANCE_FOR_SPREAD,
            "The work follows the count of examples, and not the fall in noise.",
        ),
        Option(
            "About the same amount",
            COST_UNCHANGED,
            "Every example in the batch needs its own forward and backward pass.",
        ),
        why=(
            f"{gain**2} times the work cuts the noise only {gain} times. That is why many cheap, "
            "rough steps often beat a few accurate ones."
        ),
        hint="Each example in a batch takes the same work.",
        skill=NOISE,
    )
    text = (
        "The gradient from one random example has variance `{V=}`. A batch's gradient is the mean "
        "over `{B=}` examples, each drawn independently."
    )
    needed = f"What batch size would make that standard deviation k = {gain} times smaller?"
    return question(
        unbroken(working.filled(text)),
        working,
        ask("variance", "What is the variance of the batch's gradient?"),
        ask("deviation", "What is its standard deviation?"),
        ask("new_B", needed, is_count=True),
        trade,
    )


MAKERS = {
    1: (batch_counts.steps_in_an_epoch, average_the_gradients, read_the_noise),
    2: (batch_counts.count_a_run, step_on_a_batch, loss_of_an_epoch),
    3: (batch_counts.read_the_loader, one_epoch_by_hand, noise_against_cost),
}
