"""A network from its fields in a file, checked, and back again."""

import re

from backprop_tutor.banks.plain_data import Data, kept, numeral, numerals
from backprop_tutor.banks.problems.network_schema import LayerSpec, NetworkSpec, bare
from backprop_tutor.banks.problems.network_shapes import shaped
from backprop_tutor.banks.reading.faults import Place
from backprop_tutor.notation.arithmetic import Matrix, compare, total
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.numbers import ONE, ZERO, sign
from backprop_tutor.solver.networks.layout import Layout
from backprop_tutor.solver.problems import USUAL_LEAK, Layer, Network

_NAMES_A_MEAN = re.compile("mse|mae|mean|^(l1|bce|crossentropy|multimargin)loss")
"""PyTorch's own classes average, too."""
_NAMES_AN_ACTIVATION = {"sigmoid": "bce|binary", "softmax": "categorical|crossentropyloss"}


def network_from(spec: NetworkSpec, place: Place, notation: Notation) -> Network:
    weights, x, y, by_inputs, reads_both_ways = shaped(spec, place)
    layers = tuple(
        _layer(layer, weights[index], place.at("layers", index))
        for index, layer in enumerate(spec.layers)
    )
    named = bare(place.at("loss").node) if isinstance(place.at("loss").node, str) else ""
    _check_settings(spec, place)
    if y and not place.faults:
        if spec.loss == "cross-entropy":
            _check_probabilities(layers[-1], y, named, place)
        elif spec.loss == "hinge":
            _check_labels(y, place)
    return Network(
        layers,
        x,
        y,
        spec.loss,
        mean=spec.reduce == "mean" if spec.reduce else bool(_NAMES_A_MEAN.search(named)),
        ridge=spec.ridge,
        steps=spec.steps,
        margin=ONE if spec.margin is None else spec.margin,
        by_inputs=by_inputs,
        turns_residual=notation.turns_residual,
        # Those who are set a bank's question have no file to mend.
        reads_both_ways=reads_both_ways and not place.name,
    )


def _layer(spec: LayerSpec, weights: Matrix, place: Place) -> Layer:
    if spec.slope is not None and spec.activation != "leaky-relu":
        place.at("slope").report("only 'activation: leaky-relu' uses this. Remove it or use that")
    slope = USUAL_LEAK if spec.slope is None else spec.slope
    return Layer(weights, tuple(spec.biases), spec.activation, slope)


def _check_settings(spec: NetworkSpec, place: Place) -> None:
    if sign(spec.ridge) < 0:
        place.at("ridge").report("a penalty cannot be negative. Use 0 or more")
    if spec.margin is not None and spec.loss != "hinge":
        place.at("margin").report("only 'loss: hinge' uses this. Remove it or use that")
    elif spec.margin is not None and sign(spec.margin) < 0:
        place.at("margin").report("a margin cannot be negative. Use 0 or more")
    needing_targets = sorted(spec.model_fields_set & {"loss", "reduce", "ridge", "update"})
    if spec.y is None and needing_targets:
        fields = " and ".join(f"'{field}'" for field in needing_targets)
        place.report(f"'y' is missing. Add it, or remove {fields} for a forward pass alone")
    elif spec.update and spec.layers[-1].activation == "step":
        place.at("update").report(
            "a step's slope is 0, so no gradient gets back from a step output. "
            "Remove 'update', or use a sigmoid"
        )


def _check_labels(y: Matrix, place: Place) -> None:
    for index, row in enumerate(y):
        here = place.at("y", index)
        if len(row) == 1 and abs(row[0]) != ONE:
            here.report("with one output, the hinge loss needs targets of 1 or -1")
        elif len(row) > 1 and sorted(row) != [ZERO] * (len(row) - 1) + [ONE]:
            here.report("the hinge loss needs one right class. Give its index, or as in [0, 1, 0]")


def _check_probabilities(last: Layer, y: Matrix, named: str, place: Place) -> None:
    meant = [kind for kind, words in _NAMES_AN_ACTIVATION.items() if re.search(words, named)]
    if last.activation not in (allowed := meant or list(_NAMES_AN_ACTIVATION)):
        loss = "this loss" if meant else "cross-entropy"
        place.at("loss").report(f"{loss} needs a last activation of {' or '.join(allowed)}")
    for index, row in enumerate(y):
        here = place.at("y", index)
        if any(sign(value) < 0 or compare(value, ONE) > 0 for value in row):
            here.report("cross-entropy needs targets from 0 to 1. Write a class as 1, others as 0")
        elif last.activation == "softmax" and compare(total(*row), ONE):
            here.report("under softmax an example's targets add up to 1, as in [0, 1, 0]")


def network_data(problem: Network) -> Data:
    layout = Layout.of(problem)
    return kept(
        kind="network",
        layout=problem.by_inputs and "inputs-by-units",
        layers=[
            kept(
                weights=numerals(layout.as_written(layer.weights)),
                biases=numerals(layer.biases),
                activation=layer.activation,
                slope=layer.activation == "leaky-relu" and numeral(layer.slope),
            )
            for layer in problem.layers
        ],
        x=numerals(problem.x),
        y=numerals(problem.y),
        loss=problem.y and problem.loss,
        margin=problem.loss == "hinge" and numeral(problem.margin),
        reduce=problem.mean and "mean",
        ridge=sign(problem.ridge) and numeral(problem.ridge),
    )
