"""The network with one input, two hidden units and one output, drawn with friendly numbers."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from math import ceil, floor

from backprop_tutor.notation.arithmetic import product, total
from backprop_tutor.notation.numbers import Value, as_decimal, sign
from backprop_tutor.solver.problems import Activation, Layer, Loss, Network, Update
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.random_draws import Draw, Redraw, require

# A weight or input of 1 would let a forgotten factor pass, so neither is ever drawn.
WEIGHTS = (-3, -2, -1.5, -0.5, 0.5, 1.5, 2, 3)
SMALL_WEIGHTS = (-2, -1.5, -0.5, 0.5, 1.5, 2)
BIASES = (-3, -2, -1, -0.5, 0.5, 1, 2, 3)
INPUTS = (-3, -2, 2, 3, 4)
SMALL_INPUTS = (-2, 0.5, 2)
TARGETS = tuple(range(-6, 11))
RATES = (0.01, 0.02, 0.05, 0.1)
LARGE_RATES = (0.1, 0.2, 0.25, 0.5)

PARAMETERS = ("beta0", "beta1", "beta2", "w10", "w11", "w20", "w21")
GRADIENTS = tuple(f"dR/d{name}" for name in PARAMETERS)
FORWARD = ("z1", "z2", "A1", "A2", "f", "e")
UNITS = (1, 2)

_LARGEST_SIGMOID_INPUT = 3
_LARGEST_SUM = 9
_RESIDUALS_WITHIN = (Decimal("0.3"), 5)
_TRIES_PER_UNIT = 40


def build(
    draw: Draw,
    hidden: Sequence[tuple[Value, Value]],
    betas: Sequence[Value],
    x: Value,
    y: Value,
    activation: Activation,
    loss: Loss = "squared",
    update: Update | None = None,
) -> Network:
    """`hidden` has each unit's bias and weight; `betas` starts with the output's bias."""
    first = Layer(tuple((w,) for _, w in hidden), tuple(b for b, _ in hidden), activation)
    second = Layer((tuple(betas[1:]),), (betas[0],), "linear")
    network = Network((first, second), ((x,),), ((y,),), loss, update=update)
    return replace(network, turns_residual=draw.turns_residual)


def draw_network(
    draw: Draw,
    activation: Activation,
    *,
    signs: tuple[int, int] | None = None,
    update: Update | None = None,
    small: bool = False,
) -> tuple[Network, Working]:
    """`signs` fixes the sign of each z. Under ReLU at least one unit is on unless it says not."""
    small = small or activation != "relu"
    if signs is None:
        either = ((1, 1), (1, -1), (-1, 1))
        signs = draw.one_of(*either) if activation == "relu" else draw.one_of(*either, (-1, -1))
    weights = SMALL_WEIGHTS if small else WEIGHTS
    x = draw.number(SMALL_INPUTS if small else INPUTS, "x")
    hidden = [_unit(draw, x, weights, wanted, activation) for wanted in signs]
    first = draw.number(weights, "weights")
    taken = float(as_decimal(first))
    second = draw.number([weight for weight in weights if weight != taken], "weights")
    betas = (draw.number(_biases_for(x), "biases"), first, second)
    require(betas[1] != betas[2], "the output weights are equal")
    require(sign(first) and sign(second), "an output weight of 0 cuts its unit off")
    loss = draw.loss("squared", "squared", "half-squared")
    prediction = as_decimal(working_of(build(draw, hidden, betas, x, x, activation))["f"])
    least, most = _RESIDUALS_WITHIN
    most = 3 if small else most
    within = range(ceil(prediction - most), floor(prediction + most) + 1)
    nearby = [y for y in within if y in TARGETS and abs(y - prediction) >= least]
    require(nearby, "the prediction is too large")
    y = draw.number(nearby, "y")
    require(abs(as_decimal(y) - prediction) >= least, "the residual is too near 0")
    network = build(draw, hidden, betas, x, y, activation, loss, update)
    return network, working_of(network)


def _biases_for(x: Value) -> list[float]:
    """Returns those that hide no slip, as multiplying by 1, or by a bias that equals x, would."""
    hiding = (1, float(as_decimal(x)))
    return [bias for bias in BIASES if bias not in hiding]


def _unit(
    draw: Draw, x: Value, weights: Sequence[float], wanted: int, activation: Activation
) -> tuple[Value, Value]:
    limit = _LARGEST_SUM if activation == "relu" else _LARGEST_SIGMOID_INPUT
    biases = _biases_for(x)
    for _ in range(_TRIES_PER_UNIT):
        bias, weight = draw.number(biases, "biases"), draw.number(weights, "weights")
        z = total(bias, product(weight, x))
        if sign(z) == wanted and z != x and (size := abs(as_decimal(z))) <= limit and size != 1:
            return bias, weight
    raise Redraw(f"no weighted sum has the sign needed and a size of at most {limit}")


def on_unit(draw: Draw, working: Working, activation: Activation) -> int:
    """A unit that gradient flows through."""
    return draw.one_of(*(k for k in UNITS if activation != "relu" or sign(working[f"z{k}"]) > 0))
