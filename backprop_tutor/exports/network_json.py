"""A solved network's results, for scripts."""

from collections.abc import Callable, Iterable
from typing import Any

from backprop_tutor.exports.json_numbers import json_number
from backprop_tutor.solver.layout import Layout
from backprop_tutor.solver.problems import Network
from backprop_tutor.solver.training import Solution, model_of
from backprop_tutor.solver.working import Values


def _row(values: Values, names: Iterable[str]) -> list[float]:
    return [json_number(values[name]) for name in names]


def network_results(solution: Solution, network: Network) -> dict[str, Any]:
    layout = Layout.of(network)

    def results(values: Values) -> dict[str, Any]:
        outputs = [_row(values, row) for row in layout.per_example(layout.last)]
        return {"outputs": outputs, "loss": json_number(values["R"])}

    def layers(values: Values, named: Callable[[str], str] = str) -> list[dict[str, Any]]:
        return [
            {
                "weights": [_row(values, map(named, row)) for row in layout.weights(layer)],
                "biases": _row(values, map(named, layout.biases(layer))),
            }
            for layer in range(layout.last + 1)
        ]

    start = solution.working.values
    data = results(start) | {"gradients": layers(start, model_of(network).gradient_of)}
    if network.update:
        moved = zip(layers(solution.final), layout.activations, strict=True)
        after = [layer | {"activation": activation} for layer, activation in moved]
        data["after"] = {"layers": after} | results(solution.final)
    return data
