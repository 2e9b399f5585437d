"""The modules of an nn.Sequential, as a problem file's layers."""

from collections.abc import Iterator
from typing import Any

from backprop_tutor.banks.plain_data import Data
from backprop_tutor.banks.problems.loading import MOST_PARAMETERS
from backprop_tutor.banks.pytorch.hooks import refuse_module_hooks
from backprop_tutor.banks.pytorch.tensors import number_text, refuse_options, rows_of
from backprop_tutor.errors import TutorError

_ACTIVATIONS = {
    "ReLU": "relu",
    "LeakyReLU": "leaky-relu",
    "Sigmoid": "sigmoid",
    "Tanh": "tanh",
    "Softplus": "softplus",
    "Softmax": "softmax",
    "LogSoftmax": "log-softmax",
}
_TAKEN = ("Linear", *_ACTIVATIONS, "Flatten", "Identity")


def kind_in(home: Any, thing: object) -> str:
    """Its class's name if that is one of PyTorch's own, since a subclass may do anything."""
    name = type(thing).__name__
    return name if getattr(home, name, None) is type(thing) else ""


class TorchLayers:
    def __init__(self, torch: Any, model: Any) -> None:
        self._torch = torch
        self._modules = list(self._flattened(model, "model"))
        self.linears: list[Any] = []
        self._activations: list[Data] = []
        for place, module in self._modules:
            self._add(module, place)
        if not self.linears:
            raise TutorError("The model has no Linear layer. Add one.")
        parameters = [p for linear in self.linears for p in linear.parameters()]
        if len(set(map(id, parameters))) < len(parameters):
            raise TutorError("Two Linear layers share their weights. Write that as equations.")
        if (count := sum(p.numel() for p in parameters)) > MOST_PARAMETERS:
            raise TutorError(f"{count:,} parameters is over the limit of {MOST_PARAMETERS:,}.")
        self.inputs: int = self.linears[0].weight.shape[1]

    @property
    def last(self) -> str:
        """The last layer's activation."""
        return str(self._activations[-1]["activation"])

    @last.setter
    def last(self, activation: str) -> None:
        self._activations[-1] = {"activation": activation}

    def _flattened(self, module: Any, place: str) -> Iterator[tuple[str, Any]]:
        kind = kind_in(self._torch.nn, module)
        named = f"{place} ({type(module).__name__})"
        if kind not in ("Sequential", "Dropout", *_TAKEN):
            raise TutorError(f"{named} is not taken. Use an nn.Sequential of {', '.join(_TAKEN)}.")
        refuse_module_hooks(module, named)
        if kind == "Dropout":
            if module.training and module.p:
                raise TutorError(f"{named} is random while it trains. Call model.eval() first.")
        elif kind == "Sequential":
            for index, inner in enumerate(module):
                yield from self._flattened(inner, f"{place}[{index}]")
        else:
            yield named, module

    def _add(self, module: Any, place: str) -> None:
        kind = type(module).__name__
        if kind == "Linear":
            if self.linears and self.last == "log-softmax":
                raise TutorError(f"{place} follows a LogSoftmax, which is taken only at the end.")
            self.linears.append(module)
            self._activations.append({"activation": "linear"})
        elif kind in _ACTIVATIONS:
            if not self.linears or self.last != "linear":
                raise TutorError(f"{place} needs a Linear layer of its own before it.")
            self.last = _ACTIVATIONS[kind]
        if kind == "LeakyReLU":
            self._activations[-1]["slope"] = number_text(module.negative_slope)
        elif kind == "Softplus":
            refuse_options(module, vars(module), beta=1, threshold=20)

    def run(self, x: Any) -> Any:
        """PyTorch's own outputs, once it is seen that every layer keeps the examples apart."""
        width, values = self.inputs, x.to(self.linears[0].weight)
        for place, module in self._modules:
            kind, shape = type(module).__name__, tuple(values.shape)
            try:
                with self._torch.no_grad():
                    values = module(values)
            except (RuntimeError, IndexError) as error:
                raise TutorError(f"{place} cannot take a shape of {shape}: {error}") from None
            if kind == "Linear":
                if shape[-1] != width:
                    raise TutorError(f"{place} mixes examples. Put Flatten before the first layer.")
                width = values.shape[-1]
            elif kind.endswith("Softmax") and not _is_over_units(module.dim, shape, width):
                raise TutorError(f"{place} is not taken over each example's units. Use dim=-1.")
        return values

    def fields(self) -> list[Data]:
        layers = []
        for linear, activation in zip(self.linears, self._activations, strict=True):
            weights = rows_of(linear.weight, linear.weight.shape[1], "A layer's weight")
            biases = [] if linear.bias is None else rows_of(linear.bias, len(weights), "A bias")[0]
            layers.append({"weights": weights, "biases": biases} | activation)
        return layers


def _is_over_units(dim: int | None, shape: tuple[int, ...], units: int) -> bool:
    is_last = len(shape) <= 2 if dim is None else dim in (-1, len(shape) - 1)
    return is_last and shape[-1] == units
