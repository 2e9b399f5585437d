"""The two kinds of problem, as plain numbers."""

from dataclasses import dataclass
from typing import Literal

from backprop_tutor.notation.arithmetic import Matrix
from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.numbers import ZERO, Value, exact
from backprop_tutor.solver.array_steps import ArrayValue

Activation = Literal["relu", "sigmoid", "tanh", "linear", "softmax"]
Loss = Literal["squared", "half-squared", "cross-entropy"]
Rule = Literal["gd", "momentum", "adam", "normalised", "sign", "spectral"]

ADAM_DEFAULTS = {"beta1": exact("0.9"), "beta2": exact("0.999"), "epsilon": exact("1e-8")}


@dataclass(frozen=True)
class Update:
    rate: Value
    rule: Rule = "gd"
    momentum: Value = ZERO
    clip_norm: Value | None = None
    clip_value: Value | None = None
    freeze_biases: bool = False
    beta1: Value = ADAM_DEFAULTS["beta1"]
    beta2: Value = ADAM_DEFAULTS["beta2"]
    epsilon: Value = ADAM_DEFAULTS["epsilon"]


@dataclass(frozen=True)
class Layer:
    weights: Matrix
    """One row per unit."""
    biases: tuple[Value, ...]
    """Empty if the layer has none."""
    activation: Activation


@dataclass(frozen=True)
class Network:
    layers: tuple[Layer, ...]
    x: Matrix
    y: Matrix
    loss: Loss = "squared"
    mean: bool = False
    ridge: Value = ZERO
    update: Update | None = None
    steps: int = 1
    from_logits: bool = False
    """Whether softmax and cross-entropy take the forms that hold for sums of any size."""


@dataclass(frozen=True)
class Graph:
    inputs: tuple[tuple[str, Value], ...]
    nodes: tuple[tuple[str, Formula], ...]
    """Each uses only earlier ones, and the last is the output."""
    constants: tuple[tuple[str, Value], ...] = ()
    """Named numbers that get no gradient and no update."""
    update: Update | None = None
    steps: int = 1
    arrays: tuple[ArrayValue, ...] = ()


Problem = Network | Graph
