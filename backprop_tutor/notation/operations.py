"""Every operation's value and its slope, side by side. Activations are defined here alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sympy import Rational

from backprop_tutor.notation import arithmetic as maths
from backprop_tutor.notation.formula import (
    NOTHING,
    UNITY,
    Formula,
    Name,
    Num,
    Op,
    call,
    multiply,
)
from backprop_tutor.notation.numbers import ONE, ZERO, Value, sign

Args = tuple[Formula, ...]
Slope = Callable[[Args, int, Formula], Formula]
"""From the arguments, which one moves, and the operation's own result."""


@dataclass(frozen=True)
class Operation:
    value: Callable[..., Any]
    slope: Slope = lambda args, index, result: NOTHING
    arity: int | None = 1


def _unary(value: Callable[[Value], Value], slope: Callable[..., Formula]) -> Operation:
    return Operation(value, lambda args, _, result: slope(args[0], result))


def _others(args: Args, index: int) -> Args:
    return args[:index] + args[index + 1 :]


def _quotient_slope(args: Args, index: int, result: Formula) -> Formula:
    top, bottom = args
    return 1 / bottom if index == 0 else -top / bottom**2


def _power_slope(args: Args, index: int, result: Formula) -> Formula:
    base, exponent = args
    if index == 1:
        return call("zero_at", base, result * call("ln", base))
    if exponent.names:
        return call("zero_at", exponent, exponent * base ** (exponent - 1))
    fixed = evaluate(exponent, {})
    return UNITY if fixed == ONE else Num(fixed) * base ** Num(fixed - 1)


def _max_slope(args: Args, index: int, result: Formula) -> Formula:
    return call("is_largest", args[index], *_others(args, index))


def _min_slope(args: Args, index: int, result: Formula) -> Formula:
    return _max_slope(tuple(-arg for arg in args), index, result)


def _comparison(*holds_for: int) -> Operation:
    return Operation(lambda a, b: ONE if maths.compare(a, b) in holds_for else ZERO, arity=2)


FUNCTIONS = {
    "relu": _unary(lambda z: z if sign(z) > 0 else ZERO, lambda z, _: call("relu_slope", z)),
    "sigmoid": _unary(maths.sigmoid, lambda _, a: a * (1 - a)),
    "tanh": _unary(maths.tanh, lambda _, a: 1 - a**2),
    "exp": _unary(maths.exp, lambda _, result: result),
    "ln": _unary(maths.ln, lambda x, _: 1 / x),
    "sqrt": _unary(maths.sqrt, lambda _, result: 1 / (2 * result)),
    "sin": _unary(maths.sin, lambda x, _: call("cos", x)),
    "cos": _unary(maths.cos, lambda x, _: -call("sin", x)),
    "tan": _unary(maths.tan, lambda _, result: 1 + result**2),
    "sinh": _unary(maths.sinh, lambda x, _: call("cosh", x)),
    "cosh": _unary(maths.cosh, lambda x, _: call("sinh", x)),
    "sech": _unary(lambda x: maths.quotient(ONE, maths.cosh(x)), lambda x, r: -r * call("tanh", x)),
    "softplus": _unary(maths.softplus, lambda x, _: call("sigmoid", x)),
    "abs": _unary(lambda x: -x if sign(x) < 0 else x, lambda x, _: call("sign", x)),
    "max": Operation(maths.largest, _max_slope, arity=None),
    "min": Operation(maths.smallest, _min_slope, arity=None),
    "sign": Operation(lambda x: Rational(sign(x))),
    "floor": Operation(maths.floor),
    "ceil": Operation(lambda x: -maths.floor(-x)),
    "relu_slope": Operation(lambda z: ONE if sign(z) > 0 else ZERO),
    "is_largest": Operation(maths.share_of_largest, arity=None),
}
"""What a formula may call by name."""

OPERATIONS = FUNCTIONS | {
    "+": Operation(maths.total, lambda *_: UNITY),
    "neg": Operation(lambda x: -x, lambda *_: -UNITY),
    "*": Operation(maths.product, lambda args, index, _: multiply(*_others(args, index))),
    "/": Operation(maths.quotient, _quotient_slope),
    "^": Operation(maths.power, _power_slope),
    "<": _comparison(-1),
    "<=": _comparison(-1, 0),
    "==": _comparison(0),
    "!=": _comparison(-1, 1),
    ">=": _comparison(0, 1),
    ">": _comparison(1),
    "and": Operation(maths.smallest),
    "or": Operation(maths.largest),
    "list": Operation(lambda *items: items),
    # A zero gradient has no direction, so a normalised step from it goes nowhere.
    "direction": Operation(lambda g, length: maths.quotient(g, length) if sign(length) else ZERO),
    # 0ʸ does not move with y, nor x⁰ with x, though the usual slopes have no value there.
    "zero_at": Operation(lambda guard, slope: slope),
    "orthogonal": Operation(lambda g, row, column: maths.orthogonal_factor(g)[row - 1][column - 1]),
}

READ_OFF = frozenset({"relu_slope", "is_largest", "orthogonal"})
"""No calculator has a key for these, so a line of working puts in their result."""


def is_zeroed(formula: Op, values: Mapping[str, Value]) -> bool:
    return formula.op == "zero_at" and not sign(evaluate(formula.args[0], values))


def evaluate(formula: Formula, values: Mapping[str, Value]) -> Value:
    if isinstance(formula, Op):
        if is_zeroed(formula, values):
            return ZERO
        args = [values[a.name] if type(a) is Name else evaluate(a, values) for a in formula.args]
        return OPERATIONS[formula.op].value(*args)
    if isinstance(formula, Name):
        return values[formula.name]
    assert isinstance(formula, Num)
    return formula.value
