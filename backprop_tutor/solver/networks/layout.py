"""A network's shape, and the names of everything in it. Indices count from 0, names from 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import TypeVar

from backprop_tutor.notation.formula import Formula, Name, Num, call
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.numbers import Value, sign
from backprop_tutor.notation.operation import Operation
from backprop_tutor.solver.model import Block, NameMatrix
from backprop_tutor.solver.problems import Activation, Loss, Network

Entry = TypeVar("Entry")

_FUNCTION_NAMES = {"leaky-relu": "leakyrelu", "step": "heaviside"}


def function_of(activation: Activation) -> Operation | None:
    """None for a linear layer or a softmax."""
    return FUNCTIONS.get(_FUNCTION_NAMES.get(activation, activation))


def turned(rows: Sequence[Sequence[Entry]]) -> tuple[tuple[Entry, ...], ...]:
    return tuple(zip(*rows, strict=True))


@dataclass(frozen=True)
class Layout:
    sizes: tuple[int, ...]
    """The count of inputs, then of each layer's units."""
    activations: tuple[Activation, ...]
    has_biases: tuple[bool, ...]
    examples: int
    loss: Loss
    mean: bool
    has_ridge: bool
    has_plain_descent: bool
    from_logits: bool = False
    has_targets: bool = True
    by_inputs: bool = False
    turns_residual: bool = False
    leaks: tuple[Value, ...] = ()
    """Each layer's slope below 0, if any is a leaky ReLU."""
    classes: tuple[int, ...] = ()
    """Each example's right class, under a hinge loss with several outputs."""

    @classmethod
    def of(cls, network: Network) -> "Layout":
        is_leaky = any(layer.activation == "leaky-relu" for layer in network.layers)
        ranks = network.loss == "hinge" and len(network.layers[-1].weights) > 1
        return _one_for_each_shape(
            sizes=(len(network.x[0]), *(len(layer.weights) for layer in network.layers)),
            activations=tuple(layer.activation for layer in network.layers),
            has_biases=tuple(bool(layer.biases) for layer in network.layers),
            examples=len(network.x),
            loss=network.loss,
            mean=network.mean,
            has_ridge=sign(network.ridge) != 0,
            has_plain_descent=network.update is not None and network.update.rule == "gd",
            from_logits=network.from_logits,
            has_targets=bool(network.y),
            by_inputs=network.by_inputs,
            turns_residual=network.turns_residual,
            leaks=tuple(layer.slope for layer in network.layers) if is_leaky else (),
            classes=tuple(row.index(max(row)) for row in network.y) if ranks else (),
        )

    @property
    def last(self) -> int:
        return len(self.activations) - 1

    @property
    def has_gradients(self) -> bool:
        """Nothing gets back through a step."""
        return self.has_targets and self.activations[-1] != "step"

    @cached_property
    def is_islp(self) -> bool:
        """One input, one hidden layer and one output take the names of ISLP section 10.7."""
        return len(self.sizes) == 3 and self.sizes[0] == self.sizes[2] == 1

    @property
    def divisor(self) -> int:
        """PyTorch's mean is over examples and outputs, but over examples alone for classes."""
        if not self.mean:
            return 1
        over_classes = self.loss == "cross-entropy" and self.activations[-1] == "softmax"
        return self.examples * (1 if over_classes else self.sizes[-1])

    def units(self, layer: int) -> range:
        return range(self.sizes[layer + 1])

    def sources(self, layer: int) -> range:
        return range(self.sizes[layer])

    def weight(self, layer: int, unit: int, source: int) -> str:
        if self.is_islp:
            return f"beta{source + 1}" if layer else f"w{unit + 1}1"
        row, column = (source, unit) if self.by_inputs else (unit, source)
        return f"W{layer + 1}_{row + 1}_{column + 1}"

    @property
    def lines_of_weights(self) -> tuple[str, str]:
        """What holds one unit's weights, and what holds one input's."""
        return ("column", "row") if self.by_inputs else ("row", "column")

    def as_written(self, by_unit: tuple[tuple[Entry, ...], ...]) -> tuple[tuple[Entry, ...], ...]:
        return turned(by_unit) if self.by_inputs else by_unit

    def activated(self, layer: int, z: Formula) -> Formula:
        """Of any layer but a softmax."""
        kind = self.activations[layer]
        leak = [Num(self.leaks[layer])] if kind == "leaky-relu" else []
        return z if kind == "linear" else call(_FUNCTION_NAMES.get(kind, kind), z, *leak)

    def bias(self, layer: int, unit: int) -> str:
        if self.is_islp:
            return "beta0" if layer else f"w{unit + 1}0"
        return f"b{layer + 1}_{unit + 1}"

    def weighted_sum(self, layer: int, unit: int, example: int) -> str:
        if layer == self.last and self.activations[layer] == "linear":
            return self.activation(layer, unit, example)
        if self.is_islp:
            return self._of_example("s" if layer else f"z{unit + 1}", example)
        return self._of_example(f"z{layer + 1}_{unit + 1}", example)

    def activation(self, layer: int, unit: int, example: int) -> str:
        """What a unit passes on. Layer −1 is the input."""
        if layer < 0:
            return self._of_example(f"x{unit + 1}" if self.sizes[0] > 1 else "x", example)
        if layer == self.last:
            return self.at_output("f", unit, example)
        name = f"A{unit + 1}" if self.is_islp else f"A{layer + 1}_{unit + 1}"
        return self._of_example(name, example)

    def softmax_total(self, layer: int, example: int) -> str:
        return self._of_example("S" if layer == self.last else f"S{layer + 1}", example)

    def largest_sum(self, layer: int, example: int) -> str:
        return self._of_example("M" if layer == self.last else f"M{layer + 1}", example)

    def exponent(self, layer: int, unit: int, example: int) -> Formula:
        """What a softmax takes exp of."""
        z = Name(self.weighted_sum(layer, unit, example))
        return z - Name(self.largest_sum(layer, example)) if self.from_logits else z

    def logits(self) -> list[str]:
        """The weighted sums that go into a softmax, or into a sigmoid under cross-entropy."""
        layers = {at for at, kind in enumerate(self.activations) if kind == "softmax"}
        layers |= {self.last} if self.loss == "cross-entropy" else set()
        return [
            self.weighted_sum(layer, unit, example)
            for layer in layers
            for unit in self.units(layer)
            for example in range(self.examples)
        ]

    def at_output(self, letter: str, unit: int, example: int) -> str:
        return self._of_example(f"{letter}{unit + 1}" if self.sizes[-1] > 1 else letter, example)

    def _of_example(self, name: str, example: int) -> str:
        return f"{name}_ex{example + 1}" if self.examples > 1 else name

    def unit_in_words(self, layer: int, unit: int, example: int | None = None) -> str:
        if layer == self.last:
            words = f"output {unit + 1}" if self.sizes[-1] > 1 else "the output"
        else:
            words = f"unit {unit + 1}" + (f" of layer {layer + 1}" if self.last > 1 else "")
        return words + self.example_in_words(example)

    def at_output_in_words(self, unit: int, example: int) -> str:
        where = self.unit_in_words(self.last, unit, example)
        return "" if where == "the output" else f" at {where}"

    def example_in_words(self, example: int | None) -> str:
        return f" for example {example + 1}" if example is not None and self.examples > 1 else ""

    def weights(self, layer: int) -> NameMatrix:
        return tuple(
            tuple(self.weight(layer, unit, source) for source in self.sources(layer))
            for unit in self.units(layer)
        )

    def biases(self, layer: int) -> tuple[str, ...]:
        units = self.units(layer) if self.has_biases[layer] else ()
        return tuple(self.bias(layer, unit) for unit in units)

    def per_example(self, layer: int) -> NameMatrix:
        """A layer's activations, one row per example."""
        return tuple(
            tuple(self.activation(layer, unit, example) for unit in self.units(layer))
            for example in range(self.examples)
        )

    @cached_property
    def targets(self) -> NameMatrix:
        return tuple(
            tuple(self.at_output("y", unit, example) for unit in self.units(self.last))
            for example in range(self.examples * self.has_targets)
        )

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """The parameters, from the output backwards as their gradients are found."""
        blocks = []
        for layer in reversed(range(self.last + 1)):
            if self.has_biases[layer]:
                column = tuple((name,) for name in self.biases(layer))
                blocks.append(Block(column, layer, are_biases=True))
            blocks.append(Block(self.weights(layer), layer))
        return tuple(blocks)

    @cached_property
    def _given_names(self) -> list[str]:
        layers = ((*self.weights(at), self.biases(at)) for at in range(self.last + 1))
        return [*chain(*self.per_example(-1), *self.targets, *chain.from_iterable(layers))]

    def givens(self, network: Network) -> dict[str, Value]:
        layers = ((*layer.weights, layer.biases) for layer in network.layers)
        values = chain(*network.x, *network.y, *chain.from_iterable(layers))
        givens = dict(zip(self._given_names, values, strict=True))
        if self.has_ridge:
            givens["lambda"] = network.ridge
        if self.loss == "hinge":
            givens["margin"] = network.margin
        if self.divisor > 1:
            givens["n"] = self.divisor
        return givens


_one_for_each_shape = lru_cache(maxsize=256)(Layout)
"""A generator draws thousands of networks of one shape, whose names are then made once."""
