"""The fields of a network and of an update rule."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema

from backprop_tutor.banks.fields import Number, Spec, listed, one_of
from backprop_tutor.limits import MOST_STEPS
from backprop_tutor.notation.numbers import ZERO
from backprop_tutor.solver.problems import Activation, Loss, Rule

MOST_LAYERS = 100

Kind = Literal["network", "graph"]
Reduce = Literal["sum", "mean"]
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


class UpdateSpec(Spec):
    rule: Annotated[Rule, one_of(Rule)] | None = None
    rate: Number
    momentum: Number | None = None
    clip_norm: Number | None = None
    clip_value: Number | None = None
    freeze_biases: bool = False
    beta1: Number | None = None
    beta2: Number | None = None
    epsilon: Number | None = None


class LayerSpec(Spec):
    weights: Rows = Field(description="One row per unit.")
    biases: Row = Field(default_factory=list)
    activation: Annotated[Activation, one_of(Activation)]


class NetworkSpec(Spec):
    kind: Annotated[Kind, one_of(Kind)] = "network"
    layers: list[LayerSpec] = Field(min_length=1, max_length=MOST_LAYERS)
    x: Rows = Field(description="One row per example.")
    y: Rows
    loss: Annotated[Loss, one_of(Loss)] = "squared"
    reduce: Annotated[Reduce, one_of(Reduce)] = "sum"
    ridge: Number = Field(default_factory=lambda: ZERO)
    update: UpdateSpec | None = None
    steps: Steps = 1
