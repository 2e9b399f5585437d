"""A solved network's results, for scripts."""

from collections.abc import Callable, Iterable
from typing import Any

from backprop_tutor.exports.solutions.json_numbers import json_number
from backprop_tutor.solver.networks.layout import Layout
from backprop_tutor.solver.problems import Layer, Network
from backprop_tutor.solver.training import Solved, model_of
from backprop_tutor.solver.working import Values


def _row(values: Values, names: Iterable[str]) -> list[float]:
    return [json_number(values[name]) for name in names]


def _activation(layer: Layer) -> dict[str, Any]:
    slope = {"slope": json_number(layer.slope)} if layer.activation == "leaky-relu" else {}
    return {"activation": layer.activation} | slope


def network_results(solution: Solved, network: Network) -> dict[str, Any]:
    layout = Layout.of(network)

    def results(values: Values) -> dict[str, Any]:
        outputs = [_row(values, row) for row in layout.per_example(layout.last)]
        loss = {"loss": json_number(values["R"])} if layout.has_targets else {}
        return {"outputs": outputs} | loss

    def layers(values: Values, named: Callable[[str], str] = str) -> list[dict[str, Any]]:
        return [
            {
                "weights": [
                    _row(values, map(named, row))
                    for row in layout.as_written(layout.weights(layer))
                ],
                "biases": _row(values, map(named, layout.biases(layer))),
            }
            for layer in range(layout.last + 1)
        ]

    start = solution.working.values
    data = results(start)
    if layout.has_gradients:
        data["gradients"] = layers(start, model_of(network).gradient_of)
    if network.update:
        moved = zip(layers(solution.final), network.layers, strict=True)
        after = [numbers | _activation(layer) for numbers, layer in moved]
        data["after"] = {"layers": after} | results(solution.final)
    return data
