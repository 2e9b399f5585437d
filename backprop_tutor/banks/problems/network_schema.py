"""The fields of a network and of an update rule."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field, WithJsonSchema

from backprop_tutor.banks.reading.fields import Number, Spec, listed, one_of
from backprop_tutor.limits import MOST_STEPS
from backprop_tutor.notation.numbers import ZERO
from backprop_tutor.solver.problems import Activation, Loss, Rule

MOST_LAYERS = 100

Kind = Literal["network", "graph"]
Reduce = Literal["sum", "mean"]
Orientation = Literal["units-by-inputs", "inputs-by-units"]
Steps = Annotated[int, Field(ge=1, le=MOST_STEPS, description="How many updates to make.")]
Row = Annotated[
    list[Number], BeforeValidator(listed), WithJsonSchema({"type": ["number", "string", "array"]})
]
Rows = Annotated[
    list[Row],
    BeforeValidator(listed),
    Field(min_length=1),
    WithJsonSchema({"type": ["number", "string", "array"]}),
]


_ACTIVATIONS = {
    "leaky-relu": "leaky lrelu",
    "sigmoid": "logistic",
    "step": "heaviside threshold unit-step binary-step",
    "linear": "none",
}
_LOSSES = {
    "squared": "mse mse-loss mean-squared-error sse squared-error l2",
    "half-squared": "half-mse half-sse half-squared-error",
    "absolute": "mae l1-loss mean-absolute-error absolute-error l1",
    "cross-entropy": (
        "ce nll log-loss cross-entropy-loss categorical-cross-entropy "
        "sparse-categorical-cross-entropy bce bce-loss binary-cross-entropy"
    ),
    "hinge": "svm multi-margin-loss",
}
_RULES = {"gd": "gradient-descent", "momentum": "heavy-ball", "nesterov": "nag", "sign": "sign-sgd"}


def bare(word: object) -> str:
    """The same for LeakyReLU, leaky_relu and 'leaky relu'."""
    return re.sub("[-_ ]", "", str(word).lower())


def _aliased(choices: Any, aliases: Mapping[str, str]) -> BeforeValidator:
    names = {
        bare(name): choice
        for choice in get_args(choices)
        for name in (choice, *aliases.get(choice, "").split())
    }
    return BeforeValidator(lambda word: names.get(bare(word), word))


class UpdateSpec(Spec):
    rule: Annotated[Rule, one_of(Rule), _aliased(Rule, _RULES)] | None = None
    rate: Number
    momentum: Number | None = None
    clip_norm: Number | None = None
    clip_value: Number | None = None
    freeze_biases: bool = False
    beta1: Number | None = None
    beta2: Number | None = None
    epsilon: Number | None = None
    decay: Number | None = None
    weight_decay: Number | None = None


class LayerSpec(Spec):
    weights: Rows = Field(description="One row per unit, unless `layout` says otherwise.")
    biases: Row = Field(default_factory=list)
    activation: Annotated[Activation, one_of(Activation), _aliased(Activation, _ACTIVATIONS)]
    slope: Number | None = Field(None, description="A leaky ReLU's, below 0.")


class NetworkSpec(Spec):
    kind: Annotated[Kind, one_of(Kind)] = "network"
    layers: list[LayerSpec] = Field(min_length=1, max_length=MOST_LAYERS)
    x: Rows = Field(description="One row per example.")
    y: Rows | None = Field(None, description="Leave it out for a forward pass alone.")
    layout: Annotated[Orientation, one_of(Orientation)] | None = None
    loss: Annotated[Loss, one_of(Loss), _aliased(Loss, _LOSSES)] = "squared"
    reduce: Annotated[Reduce, one_of(Reduce)] | None = None
    margin: Number | None = None
    ridge: Number = Field(default_factory=lambda: ZERO)
    update: UpdateSpec | None = None
    steps: Steps = 1
