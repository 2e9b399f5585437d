"""The functions that a formula may call, each with its value, its slope and their wrong forms."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from sympy import Rational

from backprop_tutor.notation import arithmetic as maths
from backprop_tutor.notation import floats
from backprop_tutor.notation.formula import NOTHING, UNITY, Formula, call, number
from backprop_tutor.notation.numbers import ONE, ZERO, Value, sign
from backprop_tutor.notation.operation import Args, Operation, WrongSlope, function


def _extreme(value: Callable[..., Value], word: str, way: int) -> Operation:
    def share(args: Args, index: int, way: int) -> Formula:
        signed = [way * arg if way < 0 else arg for arg in args]
        return call("is_largest", signed.pop(index), *signed)

    return Operation(
        value,
        lambda args, index, _: share(args, index, way),
        f"The whole gradient goes to the {word} input, and none to the others.",
        {"max-to-wrong-input": lambda args, index, _, g: g * share(args, index, -way)},
        arity=None,
        in_floats=floats.largest if way > 0 else floats.smallest,
    )


def _in_radians(name: str) -> dict[str, Any]:
    wrong = {"degrees-for-radians": lambda x: call(name, number(math.pi / 180) * x)}
    return {"wrong_values": wrong, "in_words": "Angles are in radians."}


def _is_positive(z: Value) -> Value:
    return ONE if sign(z) > 0 else ZERO


def _sigmoid_slope(a: Formula) -> Formula:
    return a * (1 - a)


def _leaky_slope(z: Formula, leak: Formula) -> Formula:
    return leak + (1 - leak) * call("relu_slope", z)


def _wrong_leaky_slope(wrong: Callable[[Formula, Formula, Formula], Formula]) -> WrongSlope:
    """From the input, the leak and the gradient that arrives."""
    return lambda args, index, _, g: None if index else wrong(args[0], args[1], g)


FUNCTIONS = {
    "relu": function(
        lambda z: z if sign(z) > 0 else ZERO,
        lambda z, _: call("relu_slope", z),
        "ReLU's slope is 1 if {@z} is above 0, and otherwise 0.",
        {
            "mask-alone": lambda z, a, g: call("relu_slope", z),
            "mask-from-gradient": lambda z, a, g: g * call("relu_slope", g),
            "mask-reversed": lambda z, a, g: g * (1 - call("relu_slope", z)),
            "mask-open-at-zero": lambda z, a, g: g * (1 - call("relu_slope", -z)),
        },
        in_words="ReLU keeps a positive number and turns anything else into 0.",
        wrong_values={"relu-as-size": lambda z: call("abs", z)},
        label="ReLU",
        is_activation=True,
        in_floats=lambda z: np.maximum(z, 0.0),
    ),
    # Pages of working spell these two leaky_relu and step, and write them out in terms of ReLU.
    "leakyrelu": Operation(
        lambda z, leak: z if sign(z) > 0 else maths.product(leak, z),
        lambda args, index, _: -call("relu", -args[0]) if index else _leaky_slope(*args),
        (
            "A leaky ReLU's slope is 1 if {@z} is above 0, and otherwise its leak.",
            "A leaky ReLU's slope in its leak is {@z} if {@z} is below 0, and otherwise 0.",
        ),
        {
            "leak-omitted": _wrong_leaky_slope(lambda z, _, g: g * call("relu_slope", z)),
            "leak-everywhere": _wrong_leaky_slope(lambda _, leak, g: g * leak),
            "mask-open-at-zero": _wrong_leaky_slope(
                lambda z, leak, g: g * (1 - (1 - leak) * call("relu_slope", -z))
            ),
        },
        wrong_values={
            "leak-omitted": lambda z, _: call("relu", z),
            "leak-everywhere": lambda z, leak: leak * z,
            "leak-sign": lambda z, leak: call("leakyrelu", z, -leak),
        },
        in_words="A leaky ReLU keeps a positive number and multiplies anything else by its leak.",
        arity=2,
        label="LeakyReLU",
        is_activation=True,
        in_floats=lambda z, leak: np.maximum(z, 0.0) + leak * np.minimum(z, 0.0),
    ),
    "heaviside": function(
        _is_positive,
        lambda *_: NOTHING,
        "A step is flat on both sides, so its slope is 0.",
        in_words="A step unit gives 1 for a positive number, and 0 for anything else.",
        wrong_values={
            "step-on-at-zero": lambda z: 1 - call("heaviside", -z),
            "sign-for-step": lambda z: 2 * call("heaviside", z) - 1,
        },
        label="step",
        is_activation=True,
        in_floats=floats.is_positive,
    ),
    "sigmoid": function(
        maths.sigmoid,
        lambda _, a: _sigmoid_slope(a),
        "The sigmoid's slope is its own output times 1 minus that output.",
        {
            "sigmoid-slope-of-z": lambda z, a, g: g * _sigmoid_slope(z),
            "sigmoid-twice": lambda z, a, g: g * _sigmoid_slope(call("sigmoid", a)),
            "sigmoid-slope-one-factor": lambda z, a, g: g * (1 - a),
            "sigmoid-slope-plus": lambda z, a, g: g * a * (1 + a),
            "tanh-slope-for-sigmoid": lambda z, a, g: g * (1 - a**2),
            "minus-added": lambda z, a, g: g * a * (a - 1),
            "slope-at-the-gradient": lambda z, a, g: g * _sigmoid_slope(call("sigmoid", g)),
        },
        in_words=(
            "The sigmoid squashes a number to between 0 and 1: σ({@z}) = 1 / (1 + exp(−{@z}))."
        ),
        wrong_values={
            "sigmoid-sign": lambda z: call("sigmoid", -z),
            "sigmoid-without-one": lambda z: call("exp", z),
            "sigmoid-one-minus": lambda z: 1 / (1 - call("exp", -z)),
            "sigmoid-not-inverted": lambda z: 1 + call("exp", -z),
        },
        label="σ",
        is_activation=True,
        limit=lambda _: UNITY,
        in_floats=floats.sigmoid,
    ),
    "tanh": function(
        maths.tanh,
        lambda _, a: 1 - a**2,
        "tanh's slope is 1 minus the square of its own output.",
        {
            "tanh-slope-of-z": lambda z, a, g: g * (1 - z**2),
            "tanh-twice": lambda z, a, g: g * (1 - call("tanh", a) ** 2),
            "sigmoid-slope-for-tanh": lambda z, a, g: g * _sigmoid_slope(a),
            "tanh-slope-not-squared": lambda z, a, g: g * (1 - a),
            "tan-slope-for-tanh": lambda z, a, g: g * (1 + a**2),
            "arctan-slope-for-tanh": lambda z, a, g: g / (1 + z**2),
            "sech-not-squared": lambda z, a, g: g * call("sech", z),
            "bracket-misplaced": lambda z, a, g: g * (1 - a) ** 2,
            "minus-added": lambda z, a, g: g * (a**2 - 1),
            "slope-at-the-gradient": lambda z, a, g: g * (1 - call("tanh", g) ** 2),
        },
        in_words="tanh squashes a number to between −1 and 1.",
        wrong_values={
            "tanh-without-two": lambda z: call("tanh", z / 2),
            "tan-for-tanh": lambda z: call("tan", z),
        },
        is_activation=True,
        limit=lambda z: call("sign", z),
        in_floats=np.tanh,
    ),
    "softplus": function(
        maths.softplus,
        lambda z, _: call("sigmoid", z),
        "The slope of softplus is the sigmoid of its input.",
        {"softplus-slope-of-output": lambda z, a, g: g * call("sigmoid", a)},
        in_words="softplus({@z}) is ln(1 + exp({@z})).",
        wrong_values={"log-base-ten": lambda z: call("softplus", z) / call("ln", 10)},
        is_activation=True,
        in_floats=lambda z: np.logaddexp(0.0, z),
    ),
    "exp": function(
        maths.exp,
        lambda _, result: result,
        "The slope of exp is its own output.",
        {"power-rule-on-exponential": lambda x, _, g: g * x * call("exp", x - 1)},
        in_floats=np.exp,
    ),
    "ln": function(
        maths.ln,
        lambda x, _: 1 / x,
        "The slope of ln is 1 over its input.",
        {
            "minus-added": lambda x, _, g: -g / x,
            "log-base-ten": lambda x, _, g: g / (x * call("ln", 10)),
            "output-for-input": lambda _, result, g: g / result,
        },
        in_words="This is the natural logarithm: the calculator's ln key.",
        wrong_values={
            "log-base-ten": lambda x: call("ln", x) / call("ln", 10),
            "log-base-two": lambda x: call("ln", x) / call("ln", 2),
        },
        in_floats=np.log,
    ),
    "sqrt": function(
        maths.sqrt,
        lambda _, root: 1 / (2 * root),
        "A square root's slope is 1 over twice that root.",
        {
            "exponent-omitted": lambda _, root, g: g / root,
            "power-not-lowered": lambda _, root, g: g * root / 2,
            "minus-added": lambda _, root, g: -g / (2 * root),
        },
        label="√",
        in_floats=np.sqrt,
    ),
    "sin": function(
        maths.sin,
        lambda x, _: call("cos", x),
        "The slope of sin is cos.",
        {"minus-added": lambda x, _, g: -g * call("cos", x)},
        in_floats=np.sin,
        **_in_radians("sin"),
    ),
    "cos": function(
        maths.cos,
        lambda x, _: -call("sin", x),
        "The slope of cos is −sin.",
        {"minus-lost": lambda x, _, g: g * call("sin", x)},
        in_floats=np.cos,
        **_in_radians("cos"),
    ),
    "tan": function(
        maths.tan, lambda _, out: 1 + out**2, "The slope of tan is 1 + tan².", in_floats=np.tan
    ),
    "sinh": function(
        maths.sinh, lambda x, _: call("cosh", x), "The slope of sinh is cosh.", in_floats=np.sinh
    ),
    "cosh": function(
        maths.cosh,
        lambda x, _: call("sinh", x),
        "The slope of cosh is sinh.",
        {"minus-added": lambda x, _, g: -g * call("sinh", x)},
        in_floats=np.cosh,
    ),
    "sech": function(
        lambda x: maths.quotient(ONE, maths.cosh(x)),
        lambda x, result: -result * call("tanh", x),
        "The slope of sech is −sech · tanh.",
        {"minus-lost": lambda x, result, g: g * result * call("tanh", x)},
        in_floats=lambda x: 1 / np.cosh(x),
    ),
    "abs": function(
        lambda x: -x if sign(x) < 0 else x,
        lambda x, _: call("sign", x),
        "The slope of abs is 1 above 0, and −1 below it.",
        in_floats=abs,
    ),
    "max": _extreme(maths.largest, "largest", 1),
    "min": _extreme(maths.smallest, "smallest", -1),
    "sign": Operation(lambda x: Rational(sign(x)), in_floats=np.sign),
    "floor": Operation(maths.floor, in_floats=floats.floor),
    "ceil": Operation(lambda x: -maths.floor(-x), in_floats=lambda x: -floats.floor(-x)),
    "relu_slope": Operation(_is_positive, label="ReLU′", in_floats=floats.is_positive),
    "is_largest": Operation(
        maths.share_of_largest, arity=None, label="is-largest", in_floats=floats.share_of_largest
    ),
}


def function_label(name: str) -> str:
    return FUNCTIONS[name].label or name if name in FUNCTIONS else name
