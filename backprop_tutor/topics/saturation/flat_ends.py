"""A saturated sigmoid unit, and how little gradient gets back through it."""

from backprop_tutor.notation.formula import Name, call
from backprop_tutor.notation.numbers import as_decimal, exact, show
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.placeholders import written_early
from backprop_tutor.questions.figures import Plot, series
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.parts import Option, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Network
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, require
from backprop_tutor.topics.saturation.chain_steps import ARRIVING, SLOPES, sigmoid_chain
from backprop_tutor.topics.shared.asking import question
from backprop_tutor.topics.shared.small_network import SMALL_WEIGHTS, UNITS, WEIGHTS, build

SPOTTING = "spotting saturation"

FLAT_ONE_SIDE = Mistake("flat-on-one-side", "took the sigmoid to be flat at one end only")
MIDDLE_AS_FLAT = Mistake("middle-as-flat", "took a small weighted sum to mean a small slope")
# With two places, the smaller factor alone would be the slope rounded, and so earn half.
_SATURATED_OUTPUTS = (0.025, 0.035, 0.045, 0.955, 0.965, 0.975)
_SIGMOID = call("sigmoid", Name("z"))


def tiny_slope(draw: Draw) -> Question:
    draw.activation("sigmoid")
    givens = {"A1": draw.number(_SATURATED_OUTPUTS), "dR/dA1": draw.number(ARRIVING)}
    text = (
        "A sigmoid unit's output `{@A1} = σ({@z1})` is near the end of its range, so the unit is "
        "saturated. How much of the gradient {@dR/dA1} gets back through it?"
    )
    return question(
        text,
        Working(sigmoid_chain(1), givens),
        ask("dA1/dz1", "Find {@dA1/dz1}, the sigmoid's slope."),
        ask("dR/dz1", "Find {@dR/dz1}, the gradient that gets through."),
        given=list(givens),
    )


def flattest_point(draw: Draw) -> Question:
    draw.activation("sigmoid")
    side = draw.one_of(-1, 1)
    far = side * draw.number((4, 5, 6))
    opposite, middle = -side * draw.number((2, 2.5, 3)), draw.number((-1, -0.5, 0, 0.5, 1))
    both_ends = (
        "The curve flattens at both ends, so the {@z} farthest from 0 has the smallest slope."
    )
    flattest = draw.choice(
        "flattest",
        "At which of these {@z} does a sigmoid unit let the least gradient back?",
        f"{{@z}} = {show(far)}",
        Option(f"{{@z}} = {show(opposite)}", FLAT_ONE_SIDE, both_ends),
        Option(
            f"{{@z}} = {show(middle)}",
            MIDDLE_AS_FLAT,
            "Near {@z} = 0 the curve is at its steepest.",
        ),
        why=both_ends,
        hint="The gradient is multiplied by the curve's slope. Where is the curve flattest?",
        skill=SPOTTING,
    )
    curve = ((at / 4, evaluate(_SIGMOID, {"z": exact(at / 4)})) for at in range(-24, 25))
    plot = Plot("{@z}", "σ({@z})", (series("σ({@z})", curve),))
    text = "This is the sigmoid, {@A} = σ({@z})."
    return Question(text, (flattest,), figures=(plot,))


def _one_unit_saturated(draw: Draw) -> tuple[Network, Working, int]:
    activation = draw.activation("sigmoid")
    saturated, x = draw.one_of(*UNITS), draw.number((-2, 2, 3), "x")
    hidden = []
    for k in UNITS:
        z = draw.number((-5, -4, 4, 5) if k == saturated else (-1.5, -0.5, 0.5, 1.5))
        weights = WEIGHTS if k == saturated else SMALL_WEIGHTS
        with_small_bias = [w for w in weights if 0 < abs(z - exact(w) * x) <= 3]
        require(with_small_bias, "the input is too large or too small")
        weight = draw.number(with_small_bias)
        hidden.append((z - weight * x, weight))
    betas = (draw.number((-1, 0.5, 1, 2)), *draw.numbers(2, (-3, -2, 2, 3)))
    loss = draw.loss("squared", "squared", "half-squared")
    network = build(draw, hidden, betas, x, draw.number(range(-3, 6), "y"), activation, loss)
    working = working_of(network)
    require(0.5 <= abs(as_decimal(working["e"])) <= 5, "the residual is too small or too large")
    return network, working, saturated


def saturated_unit(draw: Draw) -> Question:
    network, working, k = _one_unit_saturated(draw)
    z = written_early(f"{{@z{k}}}")
    why = (
        f"{z} is far from 0, so unit {k} is saturated: its slope {{@A}}(1 − {{@A}}) "
        f"is tiny, and it learns much more slowly than unit {3 - k}."
    )
    parts = [ask("dR/dz1", skill=SLOPES), ask("dR/dz2", why=why, skill=SLOPES)]
    text = "One of these units is saturated. Compare the gradients that get back through them."
    supplied = ["z1", "z2", "A1", "A2", "dR/df"]
    return problem_question(network, text, parts, working=working, supplied=supplied)


def saturated_network(draw: Draw) -> Question:
    network, working, k = _one_unit_saturated(draw)
    why = f"Unit {k} is saturated at {{z{k}=}}, so its weight learns much more slowly."
    parts = [ask("dR/dw11", skill=SLOPES), ask("dR/dw21", why=why, skill=SLOPES)]
    text = "Do both passes on paper, and compare how fast the two first-layer weights learn."
    return problem_question(network, text, parts, working=working)
