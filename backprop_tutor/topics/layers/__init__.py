"""Backprop through whole layers: Wᵀδ, δxᵀ, ReLU's diagonal Jacobian, and their shapes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property

from backprop_tutor.notation.formula import Name, call
from backprop_tutor.notation.numbers import Value, as_decimal, sign
from backprop_tutor.questions.conventions import unbroken
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.parts import Quantity, ask, matrix, vector
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.backward import local_slopes
from backprop_tutor.solver.problems import Layer, Network
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.drawing import Draw, question, require
from backprop_tutor.topics.layers.layer_shapes import batch_shapes, shapes
from backprop_tutor.topics.shared.excerpts import (
    excerpt,
    layered_model,
    named,
    numbered,
    renamed,
    under,
)

TO_WEIGHTS = "a layer's weight gradients"
TO_INPUTS = "going back through a matrix"
THROUGH_RELU = "ReLU's Jacobian"

ONE_EXAMPLE_KEPT = Mistake("one-example-kept", "used only one example of the batch")
MEAN_FOR_SUM = Mistake("mean-for-sum", "averaged where the loss is a sum")

WEIGHTS = (-3, -2, -1, 2, 3, 4)
INPUTS = (-3, -2, 2, 3, 4)
GRADIENTS = (-4, -3, -2, 2, 3, 5)
SIZES = (2, 3, 4, 5)

_LAYER = unbroken("A layer finds `z = W·x + b`, where x and z are columns")
_DELTA = "δ is ∂R/∂z, the gradient of the loss R at z."


@dataclass(frozen=True)
class _Names:
    """One layer's vectors and matrices."""

    inputs: int
    units: int

    def per_input(self, stem: str) -> Quantity:
        return vector(stem, numbered(stem, self.inputs))

    def per_unit(self, stem: str) -> Quantity:
        return vector(stem, numbered(stem, self.units))

    def per_weight(self, stem: str) -> Quantity:
        return matrix(stem, [numbered(row, self.inputs) for row in numbered(stem, self.units)])

    @cached_property
    def from_solver(self) -> dict[str, str]:
        """The layer is the solver's second. A linear one before it gives x a gradient."""
        names: dict[str, str] = {}
        for j in range(1, self.inputs + 1):
            names |= {f"z1_{j}": f"x{j}", f"A1_{j}": f"x{j}"}
            names |= {f"W2_{k}_{j}": f"W{k}{j}" for k in range(1, self.units + 1)}
        for k in range(1, self.units + 1):
            names |= {f"z2_{k}": f"z{k}", f"b2_{k}": f"b{k}", f"f{k}": f"A{k}"}
            names[f"dR/dz2_{k}"] = f"delta{k}"
        return names


def _reworded(old: Step, meaning: str, why: str, says: Mapping[Mistake, str] | None = None) -> Step:
    """With `says`, only the slips that it lists are kept."""
    if says is not None:
        slips = (replace(s, says=says[s.mistake]) for s in old.slips if s.mistake in says)
        old = replace(old, slips=tuple(slips))
    return replace(old, meaning=meaning, why=why)


@cache
def _layer_steps(layer: _Names) -> dict[str, Step]:
    model = layered_model((1, layer.inputs, layer.units), ("linear", "relu"))
    steps = renamed(model, layer.from_solver)
    for j in range(1, layer.inputs + 1):
        column = ", ".join(f"{{W{k}{j}}}" for k in range(1, layer.units + 1))
        rule = f"Entry {j} of Wᵀδ is column {j} of W, [{column}], times δ entry by entry, added up."
        says = {
            mistakes.TRANSPOSE_MISSED: f"That uses a row of W, as W·δ does. {rule}",
            mistakes.OUTGOING_WEIGHT_OMITTED: rule,
            mistakes.ONE_PATH_KEPT: f"Each input feeds every unit. {rule}",
        }
        why = "∂R/∂x = Wᵀδ: each column of W times δ, entry by entry, added up."
        steps[f"dR/dx{j}"] = _reworded(steps[f"dR/dx{j}"], f"the gradient at input {j}", why, says)
        for k in range(1, layer.units + 1):
            name, meaning = f"dR/dW{k}{j}", f"the gradient of the weight to unit {k} from input {j}"
            why = "∂R/∂W = δxᵀ: each entry is its row's δ times its column's x."
            steps[name] = _reworded(steps[name], meaning, why)
    for k in range(1, layer.units + 1):
        why = "The Jacobian is diagonal: an entry passes where z is above 0, and is otherwise 0."
        steps[f"delta{k}"] = _reworded(steps[f"delta{k}"], f"the gradient at unit {k}'s z", why)
        steps[f"J{k}{k}"] = _jacobian_entry(steps[f"A{k}"], k)
    return steps


def _jacobian_entry(activation: Step, k: int) -> Step:
    says = f"ReLU's slope is 1 if z is above 0, and otherwise 0. Here {{z{k}=}}."
    return step(
        f"J{k}{k}",
        local_slopes(activation, {f"z{k}"})[f"z{k}"],
        f"ReLU's slope at unit {k}",
        "Each A depends only on its own z, with slope 1 if z is above 0 and otherwise 0.",
        mistakes.SLOPE_IS_ACTIVATION.slip(activation.formula, says),
        mistakes.MASK_FROM_GRADIENT.slip(call("relu_slope", Name(f"dR/dA{k}")), says),
    )


def _filled(draw: Draw, quantity: Quantity, options: tuple[float, ...]) -> dict[str, Value | float]:
    return named(quantity.cells, draw.random.sample(options, len(quantity.cells)))


def _at_relu(draw: Draw, layer: _Names) -> dict[str, Value | float]:
    """One unit is off, and the sign of an arriving gradient never tells which."""
    signs = draw.random.sample([(1, 1), (1, -1), (-1, -1)], layer.units)
    sizes = draw.random.sample(SIZES, layer.units), draw.random.sample(SIZES, layer.units)
    givens: dict[str, Value | float] = {}
    for stem, at in (("z", 0), ("dR/dA", 1)):
        values = [pair[at] * size for pair, size in zip(signs, sizes[at], strict=True)]
        givens |= named(layer.per_unit(stem).cells, values)
    return givens


def weight_gradient(draw: Draw) -> Question:
    layer = _Names(*draw.settled((2, 2), (3, 2), (2, 3)))
    x, delta = layer.per_input("x"), layer.per_unit("delta")
    at_w, at_b = layer.per_weight("dR/dW"), layer.per_unit("dR/db")
    givens = _filled(draw, x, INPUTS) | _filled(draw, delta, GRADIENTS)
    working = excerpt(_layer_steps(layer), givens, *at_w.cells, *at_b.cells)
    parts = under(TO_WEIGHTS, ask(at_w, "Find ∂R/∂W, laid out like W."), at_b)
    return question(f"{_LAYER}. {_DELTA}", working, *parts, given=[x, delta])


def input_gradient(draw: Draw) -> Question:
    layer = _Names(*draw.settled((2, 2), (2, 2), (3, 2)))
    w, delta, at_x = layer.per_weight("W"), layer.per_unit("delta"), layer.per_input("dR/dx")
    givens = _filled(draw, w, WEIGHTS) | _filled(draw, delta, GRADIENTS)
    working = excerpt(_layer_steps(layer), givens, *at_x.cells)
    part = ask(at_x, "Find ∂R/∂x, the gradient that goes back to the layer before.")
    return question(f"{_LAYER}. {_DELTA}", working, *under(TO_INPUTS, part), given=[w, delta])


def through_relu(draw: Draw) -> Question:
    layer = _Names(2, 3)
    diagonal = vector("diagonal", ["J11", "J22", "J33"])
    delta = layer.per_unit("delta")
    targets = (*diagonal.cells, *layer.per_unit("A").cells, *delta.cells)
    text = unbroken(
        "A layer ends with `A = ReLU(z)`, entry by entry. The gradient of the loss R has come "
        "back as far as A."
    )
    return question(
        text,
        excerpt(_layer_steps(layer), _at_relu(draw, layer), *targets),
        *under(
            THROUGH_RELU,
            ask(diagonal, "The Jacobian ∂A/∂z is 0 off its diagonal. Give the diagonal."),
            ask(delta, "Find δ = ∂R/∂z."),
        ),
        given=[layer.per_unit("z"), layer.per_unit("dR/dA")],
    )


def whole_layer(draw: Draw) -> Question:
    layer = _Names(2, 3)
    w, x, delta = layer.per_weight("W"), layer.per_input("x"), layer.per_unit("delta")
    at_w, at_x = layer.per_weight("dR/dW"), layer.per_input("dR/dx")
    givens = _at_relu(draw, layer) | _filled(draw, w, WEIGHTS) | _filled(draw, x, INPUTS)
    targets = (*layer.per_unit("A").cells, *at_w.cells, *at_x.cells)
    text = unbroken(
        f"{_LAYER}, then `A = ReLU(z)`. The forward pass is done, and the gradient of the loss R "
        "has come back as far as A. Take it through the layer."
    )
    return question(
        text,
        excerpt(_layer_steps(layer), givens, *targets),
        *under(THROUGH_RELU, ask(delta, "Find δ = ∂R/∂z.")),
        *under(TO_WEIGHTS, ask(at_w, "Find ∂R/∂W, laid out like W.")),
        *under(TO_INPUTS, at_x),
        given=[w, x, layer.per_unit("z"), layer.per_unit("dR/dA")],
    )


def _two_layers(draw: Draw) -> tuple[Network, Working]:
    """Two inputs, two ReLU units and two linear outputs, with no biases."""
    x = tuple(draw.number((size, -size), "x") for size in draw.random.sample((2, 3), 2))
    signs = draw.settled((1, -1), (-1, 1), (1, 1))
    first = Layer(tuple(_row_for(draw, x, wanted) for wanted in signs), (), "relu")
    second = Layer(tuple(draw.numbers(2, (-3, -2, 2, 3), "weights") for _ in x), (), "linear")
    require(all(len(set(layer.weights)) == 2 for layer in (first, second)), "two units are alike")
    loss = draw.loss("half-squared", "squared")
    unaimed = Network((first, second), (x,), (x,), loss)
    predictions = working_of(unaimed)
    misses = draw.random.sample((-3, -2, 2, 3), 2)
    y = tuple(predictions[f] + miss for f, miss in zip(("f1", "f2"), misses, strict=True))
    network = replace(unaimed, y=(y,))
    return network, working_of(network)


def _row_for(draw: Draw, x: tuple[Value, ...], wanted: int) -> tuple[Value, ...]:
    """Weights that give a small weighted sum of the sign wanted."""
    for _ in range(40):
        row = draw.numbers(2, (-2, -1, 1, 2, 3), "weights")
        z = row[0] * x[0] + row[1] * x[1]
        if is_suitable := sign(z) == wanted and 2 <= abs(as_decimal(z)) <= 5:
            break
    require(is_suitable, "no weighted sum has the sign needed and a size from 2 to 5")
    return row


def _gradient_matrix(layer: int) -> Quantity:
    return matrix(f"dR/dW{layer}", [numbered(f"dR/dW{layer}_{k}_", 2) for k in (1, 2)])


_TWO_LAYERS = unbroken("Here `A₁ = ReLU(z₁)`, with `z₁ = W₁·x`, and `f = W₂·A₁`.")


def two_layers(draw: Draw) -> Question:
    network, working = _two_layers(draw)
    last, first = vector("delta2", numbered("dR/df", 2)), vector("delta1", numbered("dR/dz1_", 2))
    parts = [
        *under(TO_WEIGHTS, ask(last, "Find δ₂ = ∂R/∂f."), _gradient_matrix(2)),
        *under(TO_INPUTS, ask(first, "Find δ₁ = ∂R/∂z₁.")),
        *under(TO_WEIGHTS, _gradient_matrix(1)),
    ]
    forward = [vector(name, numbered(f"{name}_", 2)) for name in ("z1", "A1")]
    forward.append(vector("f", numbered("f", 2)))
    text = f"The forward pass is done; go back a layer at a time. {_TWO_LAYERS}"
    return problem_question(network, text, parts, working=working, supplied=forward)


def both_matrices(draw: Draw) -> Question:
    network, working = _two_layers(draw)
    parts = [*under(TO_WEIGHTS, _gradient_matrix(2)), *under(TO_INPUTS, _gradient_matrix(1))]
    text = f"Do both passes on paper, in matrix form. {_TWO_LAYERS}"
    return problem_question(network, text, parts, working=working)


@cache
def _batch_steps() -> dict[str, Step]:
    names = {f"W1_{k}_{j}": f"W{k}{j}" for k in (1, 2) for j in (1, 2)}
    names |= {f"b1_{k}": f"b{k}" for k in (1, 2)}
    names |= {f"dR/df{k}_ex{n}": f"delta{k}_ex{n}" for k in (1, 2) for n in (1, 2)}
    steps = renamed(layered_model((2, 2), ("linear",), examples=2), names)
    says = "The loss adds up both examples, so their two gradients are added."
    for name in (*_Names(2, 2).per_weight("dR/dW").cells, "dR/db1", "dR/db2"):
        both = steps[name].formula
        first = steps[name].renamed({n: Name(n.replace("_ex2", "_ex1")) for n in both.names})
        steps[name] = steps[name].with_slips(
            ONE_EXAMPLE_KEPT.slip(first.formula / 2, says), MEAN_FOR_SUM.slip(both / 2, says)
        )
    return steps


def batch_of_two(draw: Draw) -> Question:
    def of_example(stem: str, n: int) -> Quantity:
        return vector(f"{stem}_ex{n}", [f"{cell}_ex{n}" for cell in numbered(stem, 2)])

    shown = []
    givens: dict[str, Value | float] = {}
    for n in (1, 2):
        for stem, options in (("x", INPUTS), ("delta", GRADIENTS)):
            shown.append(of_example(stem, n))
            givens |= _filled(draw, shown[-1], options)
    at_w, at_b = _Names(2, 2).per_weight("dR/dW"), _Names(2, 2).per_unit("dR/db")
    text = f"{_LAYER}. The loss R is a sum over a batch of two examples, marked ⁽¹⁾ and ⁽²⁾."
    return question(
        f"{text} {_DELTA}",
        excerpt(_batch_steps(), givens, *at_w.cells, *at_b.cells),
        *under(TO_WEIGHTS, ask(at_w, "Find ∂R/∂W, laid out like W."), at_b),
        given=shown,
    )


MAKERS = {
    1: (weight_gradient, input_gradient, through_relu, shapes),
    2: (whole_layer, two_layers),
    3: (both_matrices, batch_of_two, batch_shapes),
}
