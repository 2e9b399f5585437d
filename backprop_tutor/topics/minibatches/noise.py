"""What the size of a batch does to its noise and its cost."""

from statistics import pstdev

from backprop_tutor.questions.figures import Plot, series
from backprop_tutor.questions.parts import Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, step
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require
from backprop_tutor.topics.shared.asking import question

NOISE = "batch size and noise"

NOISE_BACKWARDS = Mistake("noise-backwards", "expected a larger batch to be noisier")
NOISE_UNCHANGED = Mistake("noise-unchanged", "expected noise not to depend on the batch size")
SPREAD_MISREAD = Mistake("spread-misread", "saw a change in scatter where there was none")
COST_UNCHANGED = Mistake("cost-unchanged", "expected a step to cost the same at any batch size")
VARIANCE_FOR_SPREAD = Mistake("variance-for-spread", "mixed up the variance and its square root")

_HALF = 30


def read_the_noise(draw: Draw) -> Question:
    before, after = draw.one_for_all_tries((4, 100), (100, 4), (4, 64), (64, 4), (16, 16))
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
    sizes = f"went from {before} to {after}" if moved else f"was {before} throughout"
    rule = "A larger batch averages away more of the noise, so its gradient scatters less."

    def mistake(guess: int) -> Mistake:
        return SPREAD_MISREAD if not moved else NOISE_BACKWARDS if guess else NOISE_UNCHANGED

    part = draw.choice(
        "size",
        f"What happened to the batch size after batch {_HALF}?",
        options[moved],
        *(
            Option(text, mistake(key), f"The scatter {seen}. {rule}")
            for key, text in options.items()
            if key != moved
        ),
        why=f"The scatter {seen}: the size {sizes}. {rule}",
        hint="Compare how far the line jumps about in the left half and in the right half.",
        skill=NOISE,
    )
    plot = Plot("batch", "gradient", (series("gradient", enumerate(halves[0] + halves[1], 1)),))
    text = (
        "In this simulation a weight is held still, and each random batch estimates its gradient."
    )
    return Question(text, (part,), figures=(plot,))


def noise_against_cost(draw: Draw) -> Question:
    size, gain = draw.one_of(4, 16, 25, 100), draw.one_of(3, 4, 5, 10)
    root = "The standard deviation is the square root of the variance."
    working = Working.of(
        {"V": draw.one_of(6, 8, 12, 20, 30) ** 2, "B": size, "k": gain},
        step(
            "variance",
            "V / B",
            "the variance of the batch's gradient",
            "The mean of {@B} independent values has 1/{@B} of the variance of one.",
            NOISE_UNCHANGED.slip("V", "The examples' errors partly cancel in a mean of {B}."),
            mistakes.SUM_FOR_MEAN.slip("V * B", "That is the variance of the sum, not the mean."),
            mistakes.DIVIDED_TWICE.slip("V / B^2", "Divide the variance by {B} only once."),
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
            "To divide the standard deviation by {@k}, the variance has to be divided by {@k}².",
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
    needed = f"What batch size would make that standard deviation {{@k}} = {gain} times smaller?"
    return question(
        text,
        working,
        ask("variance", "What is the variance of the batch's gradient?"),
        ask("deviation", "What is its standard deviation?"),
        ask("new_B", needed, is_count=True),
        trade,
    )
