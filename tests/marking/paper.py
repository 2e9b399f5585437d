"""The 1-2-1 network as a student works it on paper. It shares no formula with the solver."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import sympy

from backprop_tutor.solver.problems import Network

Number = Any
"""A Fraction, or a sympy expression when the student is writing a formula."""

WRONG_RULES = (
    "residual-flipped",
    "loss-sign",
    "factor-two",
    "forward-bias-dropped",
    "forward-bias-dropped in z",
    "forward-bias-dropped in f",
    "activation-skipped",
    "slope-omitted",
    "sigmoid-slope-of-z",
    "sigmoid-twice",
    "slope-is-activation",
    "outgoing-weight-omitted",
    "updated-weight-used",
    "input-omitted",
    "input-omitted in w",
    "bias-times-input",
    "bias-times-input in w",
    "uphill",
    "rate-omitted",
    "biases-frozen",
)
"""A mistake's id, and where it is made if that is not everywhere."""


def sigmoid(z: Number) -> Number:
    if isinstance(z, sympy.Expr):
        return sympy.Function("sigmoid")(z)
    return Fraction(1 / (1 + math.exp(-z)))


class Paper:
    """`written` holds the values that the student takes as they are; `keep` rounds the rest."""

    def __init__(
        self,
        network: Network,
        written: Mapping[str, Number],
        rule: str = "",
        keep: Callable[[str, Number], Number] = lambda name, value: value,
        look_up: Callable[[Number], Number] = sigmoid,
    ) -> None:
        hidden, output = network.layers
        givens = {"x": network.x[0][0], "y": network.y[0][0], "beta0": output.biases[0]}
        for k in (1, 2):
            givens[f"w{k}0"], givens[f"w{k}1"] = hidden.biases[k - 1], hidden.weights[k - 1][0]
            givens[f"beta{k}"] = output.weights[0][k - 1]
        givens["eta"] = network.update.rate if network.update else 0
        self._values = {name: Fraction(str(value)) for name, value in givens.items()} | {**written}
        self._is_relu = hidden.activation == "relu"
        self._is_halved = network.loss == "half-squared"
        self._rule, self._keep, self._look_up = rule, keep, look_up

    def __getitem__(self, name: str) -> Number:
        if name not in self._values:
            self._values[name] = self._keep(name, self.work_out(name))
        return self._values[name]

    def _slips(self, mistake: str, where: str = "") -> bool:
        return self._rule in (mistake, f"{mistake} in {where}")

    def work_out(self, name: str) -> Number:
        if name.startswith("dR/d"):
            return self._gradient(name.removeprefix("dR/d"))
        if name.startswith(("new_w", "new_beta")):
            return self._updated(name.removeprefix("new_"))
        when = "new_" if name.startswith("new_") else ""
        return self._forward(name.removeprefix(when), lambda other: self[when + other])

    def _forward(self, name: str, now: Callable[[str], Number]) -> Number:
        k = name[-1]
        if name[0] == "z":
            bias = 0 if self._slips("forward-bias-dropped", "z") else now(f"w{k}0")
            return bias + now(f"w{k}1") * self["x"]
        if name[0] == "A":
            z = now(f"z{k}")
            if self._slips("activation-skipped"):
                return z
            return max(z, Fraction(0)) if self._is_relu else self._look_up(z)
        if name == "f":
            bias = 0 if self._slips("forward-bias-dropped", "f") else now("beta0")
            return bias + now("beta1") * now("A1") + now("beta2") * now("A2")
        if name == "e":
            return now("f") - self["y"] if self._slips("residual-flipped") else self["y"] - now("f")
        return now("e") ** 2 / (2 if self._is_halved else 1)

    def _gradient(self, name: str) -> Number:
        if name == "f":
            two = 1 if self._is_halved != self._slips("factor-two") else 2
            return (two if self._slips("loss-sign") else -two) * self["e"]
        if name[0] == "z":
            k = name[1]
            beta = self[f"beta{k}"]
            if self._slips("updated-weight-used"):
                beta = beta - self["eta"] * self[f"dR/dbeta{k}"]
            if self._slips("outgoing-weight-omitted"):
                beta = 1
            return self["dR/df"] * beta * self._slope(k)
        letter = "w" if name[0] == "w" else "beta"
        arriving = self[f"dR/dz{name[1]}" if letter == "w" else "dR/df"]
        if name[-1] == "0":
            return arriving * (self["x"] if self._slips("bias-times-input", letter) else 1)
        if self._slips("input-omitted", letter):
            return arriving
        return arriving * self["x" if letter == "w" else f"A{name[-1]}"]

    def _slope(self, k: str) -> Number:
        z, a = self[f"z{k}"], self[f"A{k}"]
        if self._slips("slope-omitted"):
            return 1
        if self._slips("slope-is-activation"):
            return a
        if self._is_relu:
            # A formula is asked only about a unit that is on.
            return 1 if isinstance(z, sympy.Expr) else int(z > 0)
        if self._slips("sigmoid-slope-of-z"):
            return z * (1 - z)
        if self._slips("sigmoid-twice"):
            return sigmoid(a) * (1 - sigmoid(a))
        return a * (1 - a)

    def _updated(self, name: str) -> Number:
        if name[-1] == "0" and self._slips("biases-frozen"):
            return self[name]
        move = self[f"dR/d{name}"] * (1 if self._slips("rate-omitted") else self["eta"])
        return self[name] + move if self._slips("uphill") else self[name] - move
