"""Fitting a network's weights, examples and targets together, whichever way round W is written."""

from collections.abc import Sequence
from typing import NamedTuple

from backprop_tutor.banks.problems.network_schema import NetworkSpec
from backprop_tutor.banks.reading.faults import Place
from backprop_tutor.notation.arithmetic import Matrix
from backprop_tutor.notation.numbers import ONE, ZERO, Value
from backprop_tutor.solver.networks.layout import turned


class Shaped(NamedTuple):
    weights: list[Matrix]
    """Each with one row per unit."""
    x: Matrix
    y: Matrix
    by_inputs: bool
    reads_both_ways: bool = False


def _count(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 'es' if thing.endswith('s') else 's'}"


def shaped(spec: NetworkSpec, place: Place) -> Shaped:
    """A row is a unit, unless the file says otherwise or its shapes leave no doubt."""
    _check_rows(spec, place)
    if spec.layout:
        return _Fitting(spec, spec.layout == "inputs-by-units", place).shaped()
    as_usual, as_turned = place.apart(), place.apart()
    usual = _Fitting(spec, False, as_usual).shaped()
    other = _Fitting(spec, True, as_turned).shaped()
    if not as_usual.faults:
        return usual._replace(reads_both_ways=not as_turned.faults and usual[:3] != other[:3])
    if as_turned.faults:
        place.add(*as_usual.faults)
        return usual
    for index, weights in enumerate(usual.weights):
        if len(weights) == len(weights[0]) and weights != other.weights[index]:
            place.at("layers", index, "weights").report(
                f"layer {index + 1} is square, so it could have a row per unit or a row per input. "
                "If every layer has a row per input, add 'layout: inputs-by-units' beside 'layers'"
            )
            place.add(*as_usual.faults)
            break
    return other


def _check_rows(spec: NetworkSpec, place: Place) -> None:
    for index, layer in enumerate(spec.layers):
        width = len(layer.weights[0]) or 1
        for at, row in enumerate(layer.weights):
            if len(row) != width:
                place.at("layers", index, "weights", at).report(
                    f"row {at + 1} of layer {index + 1} has {_count(len(row), 'number')}. "
                    "Write rows of the same length, as in [[1, 2], [3, 4]]"
                )
                place.raise_faults()


class _Fitting:
    def __init__(self, spec: NetworkSpec, by_inputs: bool, place: Place) -> None:
        self._spec, self._by_inputs, self._place = spec, by_inputs, place
        self._line = "column" if by_inputs else "row"
        written = (_matrix(layer.weights) for layer in spec.layers)
        self._weights = [turned(rows) if by_inputs else rows for rows in written]

    def shaped(self) -> Shaped:
        width = len(self._weights[0][0])
        x = self._examples("x", width, "the first layer takes")
        for index in range(len(self._weights)):
            width = self._units(index, width)
        return Shaped(self._weights, x, self._targets(len(x), width), self._by_inputs)

    def _units(self, index: int, inputs: int) -> int:
        here, weights = self._place.at("layers", index), self._weights[index]
        if len(weights[0]) != inputs:
            here.at("weights", 0).report(
                f"{self._line} 1 of layer {index + 1} has {_count(len(weights[0]), 'number')}, but "
                f"the layer has {_count(inputs, 'input')}. Write one {self._line} per unit, each "
                "with one weight per input"
            )
        if (biases := self._spec.layers[index].biases) and len(biases) != len(weights):
            here.at("biases").report(
                f"layer {index + 1} has {_count(len(weights), 'unit')} but "
                f"{_count(len(biases), 'bias')}. Give one per {self._line} of weights"
            )
        return len(weights)

    def _examples(self, field: str, width: int, whose: str) -> Matrix:
        """A flat list is one example, unless each example is a single number."""
        rows, place = getattr(self._spec, field), self._place.at(field)
        is_flat = isinstance(place.node, list) and not any(isinstance(i, list) for i in place.node)
        if is_flat and width > 1:
            rows = [[row[0] for row in rows]]
        for index, row in enumerate(rows):
            if len(row) != width:
                place.at(index).report(
                    f"example {index + 1} has {_count(len(row), 'number')}, but {whose} {width}. "
                    f"Write one row per example here, and one {self._line} of weights per unit"
                )
                break
        return _matrix(rows)

    def _targets(self, examples: int, width: int) -> Matrix:
        spec, place = self._spec, self._place
        if spec.y is None:
            return ()
        has_classes = width > 1 and (
            spec.loss == "hinge" or spec.layers[-1].activation == "softmax"
        )
        if has_classes and [1] * examples == [len(row) for row in spec.y]:
            return self._one_hot([index for (index,) in spec.y], width)
        y = self._examples("y", width, "the last layer gives")
        if not place.faults and examples != len(y):
            counts = f"x has {_count(examples, 'example')} but y has {len(y)}"
            place.at("y").report(f"{counts}. Give one row of y for each row of x")
        return y

    def _one_hot(self, indices: Sequence[Value], width: int) -> Matrix:
        for example, index in enumerate(indices):
            if not (index.is_Integer and 0 <= index < width):
                self._place.at("y", example).report(
                    f"one number is a class, and classes count from 0 to {width - 1}. "
                    "Give one of those, or a row with a target for each output"
                )
                break
        return tuple(
            tuple(ONE if at == index else ZERO for at in range(width)) for index in indices
        )


def _matrix(rows: Sequence[Sequence[Value]]) -> Matrix:
    return tuple(tuple(row) for row in rows)
