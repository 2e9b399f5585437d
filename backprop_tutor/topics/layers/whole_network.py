"""Both layers of a small network, from the loss back."""

from dataclasses import replace

from backprop_tutor.notation.numbers import Value, as_decimal, sign
from backprop_tutor.questions.conventions import unbroken
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.questions.parts import NumberPart, ask, matrix, vector
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Layer, Network
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.layers.matrix_steps import TO_INPUTS, TO_WEIGHTS
from backprop_tutor.topics.random_draws import Draw, require
from backprop_tutor.topics.shared.asking import for_skill
from backprop_tutor.topics.shared.cells import entries, numbered


def _two_layers(draw: Draw) -> tuple[Network, Working]:
    """Two inputs, two ReLU units and two linear outputs, with no biases."""
    x = tuple(draw.number((size, -size), "x") for size in draw.random.sample((2, 3), 2))
    signs = draw.one_for_all_tries((1, -1), (-1, 1), (1, 1))
    first = Layer(tuple(_row_for(draw, x, wanted) for wanted in signs), (), "relu")
    second = Layer(tuple(draw.numbers(2, (-3, -2, 2, 3), "weights") for _ in x), (), "linear")
    require(all(len(set(layer.weights)) == 2 for layer in (first, second)), "two units are alike")
    loss = draw.loss("half-squared", "squared")
    unaimed = Network((first, second), (x,), (x,), loss, turns_residual=draw.turns_residual)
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


def _gradient_matrix(layer: int) -> NumberPart:
    name = f"dR/dW{layer}"
    cells = matrix(name, [numbered(f"{name}_{k}_", 2) for k in (1, 2)])
    return ask(cells, f"Find {{@{name}}}, laid out like {{@W{layer}}}.")


_TWO_LAYERS = unbroken(
    "Here `{@A1} = ReLU({@z1})`, with `{@z1} = {@W1}·{@x}`, and `{@f} = {@W2}·{@A1}`."
)


def two_layers(draw: Draw) -> Question:
    network, working = _two_layers(draw)
    last, first = vector("delta2", numbered("dR/df", 2)), vector("delta1", numbered("dR/dz1_", 2))
    parts = [
        *for_skill(TO_WEIGHTS, ask(last, "Find {@delta2} = {@dR/df}."), _gradient_matrix(2)),
        *for_skill(TO_INPUTS, ask(first, "Find {@delta1} = {@dR/dz1}.")),
        *for_skill(TO_WEIGHTS, _gradient_matrix(1)),
    ]
    forward = [vector(name, numbered(f"{name}_", 2)) for name in ("z1", "A1")]
    forward.append(entries("f", 2))
    text = f"The forward pass is done; go back a layer at a time. {_TWO_LAYERS}"
    return problem_question(network, text, parts, working=working, supplied=forward)


def both_matrices(draw: Draw) -> Question:
    network, working = _two_layers(draw)
    parts = [
        *for_skill(TO_WEIGHTS, _gradient_matrix(2)),
        *for_skill(TO_INPUTS, _gradient_matrix(1)),
    ]
    text = f"Do both passes on paper, in matrix form. {_TWO_LAYERS}"
    return problem_question(network, text, parts, working=working)
