"""A network from its fields in a file, with its shapes checked, and back again."""

from collections.abc import Sequence

from backprop_tutor.banks.faults import Place
from backprop_tutor.banks.network_schema import NetworkSpec
from backprop_tutor.banks.plain_data import Data, kept, numeral, numerals
from backprop_tutor.notation.arithmetic import Matrix, compare, total
from backprop_tutor.notation.numbers import ONE, Value, sign
from backprop_tutor.solver.problems import Layer, Network


def _count(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 'es' if thing.endswith('s') else 's'}"


def network_from(spec: NetworkSpec, place: Place) -> Network:
    width = len(spec.layers[0].weights[0])
    x = _examples(spec.x, width, "the first layer takes", place.at("x"))
    layers = []
    for index, layer in enumerate(spec.layers):
        here = place.at("layers", index)
        for unit, row in enumerate(layer.weights):
            if len(row) != width or not row:
                here.at("weights", unit).report(
                    f"row {unit + 1} of layer {index + 1} has {_count(len(row), 'number')}, but "
                    f"the layer has {_count(width, 'input')}. Write one row per unit, each with "
                    "one weight per input, as in [[1, 2], [3, 4]]"
                )
                break
        width = len(layer.weights)
        if layer.biases and len(layer.biases) != width:
            here.at("biases").report(
                f"layer {index + 1} has {_count(width, 'unit')} but "
                f"{_count(len(layer.biases), 'bias')}. Give one per row of weights"
            )
        layers.append(Layer(_matrix(layer.weights), tuple(layer.biases), layer.activation))
    y = _examples(spec.y, width, "the last layer gives", place.at("y"))
    if not place.faults and len(x) != len(y):
        counts = f"x has {_count(len(x), 'example')} but y has {len(y)}"
        place.at("y").report(f"{counts}. Give one row of y for each row of x")
    if spec.loss == "cross-entropy" and not place.faults:
        _check_probabilities(layers[-1], y, place)
    if sign(spec.ridge) < 0:
        place.at("ridge").report("a penalty cannot be negative. Use 0 or more")
    mean = spec.reduce == "mean"
    return Network(tuple(layers), x, y, spec.loss, mean, spec.ridge, steps=spec.steps)


def _matrix(rows: Sequence[Sequence[Value]]) -> Matrix:
    return tuple(tuple(row) for row in rows)


def _examples(rows: list[list[Value]], width: int, whose: str, place: Place) -> Matrix:
    """A flat list is one example, unless each example is a single number."""
    is_flat = isinstance(place.node, list) and not any(isinstance(i, list) for i in place.node)
    if is_flat and width > 1:
        rows = [[row[0] for row in rows]]
    for index, row in enumerate(rows):
        if len(row) != width:
            place.at(index).report(
                f"example {index + 1} has {_count(len(row), 'number')}, but {whose} {width}. "
                "Write one row per example here, and one row of weights per unit"
            )
            break
    return _matrix(rows)


def _check_probabilities(last: Layer, y: Matrix, place: Place) -> None:
    if last.activation not in ("sigmoid", "softmax"):
        place.at("loss").report("cross-entropy needs a last activation of sigmoid or softmax")
    for index, row in enumerate(y):
        here = place.at("y", index)
        if any(sign(value) < 0 or compare(value, ONE) > 0 for value in row):
            here.report("cross-entropy needs targets from 0 to 1. Write a class as 1, others as 0")
        elif last.activation == "softmax" and compare(total(*row), ONE):
            here.report("under softmax an example's targets add up to 1, as in [0, 1, 0]")


def network_data(problem: Network) -> Data:
    return kept(
        kind="network",
        layers=[
            kept(
                weights=numerals(layer.weights),
                biases=numerals(layer.biases),
                activation=layer.activation,
            )
            for layer in problem.layers
        ],
        x=numerals(problem.x),
        y=numerals(problem.y),
        loss=problem.loss,
        reduce=problem.mean and "mean",
        ridge=sign(problem.ridge) and numeral(problem.ridge),
    )
