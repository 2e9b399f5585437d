"""Going back through one layer, from a gradient that is given."""

from backprop_tutor.notation.numbers import Value
from backprop_tutor.questions.parts import NumberPart, Quantity, ask, vector
from backprop_tutor.questions.question import Question
from backprop_tutor.topics.layers.matrix_steps import (
    THROUGH_RELU,
    TO_INPUTS,
    TO_WEIGHTS,
    LayerNames,
    batch_steps,
    layer_steps,
)
from backprop_tutor.topics.random_draws import Draw
from backprop_tutor.topics.shared.asking import for_skill, question
from backprop_tutor.topics.shared.cells import named, numbered
from backprop_tutor.topics.shared.excerpts import excerpt

WEIGHTS = (-3, -2, -1, 2, 3, 4)
INPUTS = (-3, -2, 2, 3, 4)
GRADIENTS = (-4, -3, -2, 2, 3, 5)
SIZES = (2, 3, 4, 5)

_LAYER = "A layer finds `{@z} = {@W}·{@x} + {@b}`, where {@x} and {@z} are columns"
_DELTA = "{@delta} is {@dR/dz}, the gradient of the loss {@R} at {@z}."


def _filled(draw: Draw, quantity: Quantity, options: tuple[float, ...]) -> dict[str, Value | float]:
    return named(quantity.cells, draw.random.sample(options, len(quantity.cells)))


def _at_relu(draw: Draw, layer: LayerNames) -> dict[str, Value | float]:
    """One unit is off, and the sign of an arriving gradient never tells which."""
    signs = draw.random.sample([(1, 1), (1, -1), (-1, -1)], layer.units)
    sizes = draw.random.sample(SIZES, layer.units), draw.random.sample(SIZES, layer.units)
    givens: dict[str, Value | float] = {}
    for stem, at in (("z", 0), ("dR/dA", 1)):
        values = [pair[at] * size for pair, size in zip(signs, sizes[at], strict=True)]
        givens |= named(layer.per_unit(stem).cells, values)
    return givens


def _laid_out(at_w: Quantity) -> NumberPart:
    return ask(at_w, "Find {@dR/dW}, laid out like {@W}.")


def weight_gradient(draw: Draw) -> Question:
    layer = LayerNames(*draw.one_for_all_tries((2, 2), (3, 2), (2, 3)))
    x, delta = layer.per_input("x"), layer.per_unit("delta")
    at_w, at_b = layer.per_weight("dR/dW"), layer.per_unit("dR/db")
    givens = _filled(draw, x, INPUTS) | _filled(draw, delta, GRADIENTS)
    working = excerpt(layer_steps(layer), givens, *at_w.cells, *at_b.cells)
    parts = for_skill(TO_WEIGHTS, _laid_out(at_w), at_b)
    return question(f"{_LAYER}. {_DELTA}", working, *parts, given=[x, delta])


def input_gradient(draw: Draw) -> Question:
    layer = LayerNames(*draw.one_for_all_tries((2, 2), (2, 2), (3, 2)))
    w, delta, at_x = layer.per_weight("W"), layer.per_unit("delta"), layer.per_input("dR/dx")
    givens = _filled(draw, w, WEIGHTS) | _filled(draw, delta, GRADIENTS)
    working = excerpt(layer_steps(layer), givens, *at_x.cells)
    part = ask(at_x, "Find {@dR/dx}, the gradient that goes back to the layer before.")
    return question(f"{_LAYER}. {_DELTA}", working, *for_skill(TO_INPUTS, part), given=[w, delta])


def through_relu(draw: Draw) -> Question:
    layer = LayerNames(2, 3)
    diagonal = vector("diagonal", ["J11", "J22", "J33"])
    delta = layer.per_unit("delta")
    targets = (*diagonal.cells, *layer.per_unit("A").cells, *delta.cells)
    text = (
        "A layer ends with `{@A} = ReLU({@z})`, entry by entry. The gradient of the loss {@R} has "
        "come back as far as {@A}."
    )
    return question(
        text,
        excerpt(layer_steps(layer), _at_relu(draw, layer), *targets),
        *for_skill(
            THROUGH_RELU,
            ask(diagonal, "The Jacobian {@J} = {@dA/dz} is 0 off its diagonal. Give the diagonal."),
            ask(delta, "Find {@delta} = {@dR/dz}."),
        ),
        given=[layer.per_unit("z"), layer.per_unit("dR/dA")],
    )


def whole_layer(draw: Draw) -> Question:
    layer = LayerNames(2, 3)
    w, x, delta = layer.per_weight("W"), layer.per_input("x"), layer.per_unit("delta")
    at_w, at_x = layer.per_weight("dR/dW"), layer.per_input("dR/dx")
    givens = _at_relu(draw, layer) | _filled(draw, w, WEIGHTS) | _filled(draw, x, INPUTS)
    targets = (*layer.per_unit("A").cells, *at_w.cells, *at_x.cells)
    text = (
        f"{_LAYER}, then `{{@A}} = ReLU({{@z}})`. The forward pass is done, and the gradient of "
        "the loss {@R} has come back as far as {@A}. Take it through the layer."
    )
    return question(
        text,
        excerpt(layer_steps(layer), givens, *targets),
        *for_skill(THROUGH_RELU, ask(delta, "Find {@delta} = {@dR/dz}.")),
        *for_skill(TO_WEIGHTS, _laid_out(at_w)),
        *for_skill(TO_INPUTS, at_x),
        given=[w, x, layer.per_unit("z"), layer.per_unit("dR/dA")],
    )


def batch_of_two(draw: Draw) -> Question:
    def of_example(stem: str, n: int) -> Quantity:
        return vector(f"{stem}_ex{n}", [f"{cell}_ex{n}" for cell in numbered(stem, 2)])

    shown = []
    givens: dict[str, Value | float] = {}
    for n in (1, 2):
        for stem, options in (("x", INPUTS), ("delta", GRADIENTS)):
            shown.append(of_example(stem, n))
            givens |= _filled(draw, shown[-1], options)
    at_w, at_b = LayerNames(2, 2).per_weight("dR/dW"), LayerNames(2, 2).per_unit("dR/db")
    text = f"{_LAYER}. The loss {{@R}} is a sum over a batch of two examples, marked ⁽¹⁾ and ⁽²⁾."
    return question(
        f"{text} {_DELTA}",
        excerpt(batch_steps(), givens, *at_w.cells, *at_b.cells),
        *for_skill(TO_WEIGHTS, _laid_out(at_w), at_b),
        given=shown,
    )
