"""Formulas in floats, to sift thousands of wrong methods. An estimate never earns a mark."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import combinations
from typing import Any

from backprop_tutor.notation.formula import Formula, Name, Num, Op
from backprop_tutor.notation.numbers import MathError, Value, as_decimal, exact
from backprop_tutor.notation.operations import evaluate

Estimator = Callable[[Mapping[str, float]], float]
NO_ESTIMATE = (ArithmeticError, ValueError, MathError)

_NOISE = 1e-13
_LEAST_SINGULAR_VALUE = 1e-11
_MOST_SWEEPS = 20


def estimate(value: Value) -> float:
    return float(as_decimal(value))


def _total(*terms: float) -> float:
    total = sum(terms)
    return total if abs(total) > _NOISE * abs(terms[0]) else 0.0


@lru_cache(maxsize=16)
def _orthogonal_factor(matrix: tuple[tuple[float, ...], ...]) -> list[list[float]]:
    """Turns pairs of rows until all are at right angles, scales them to 1, and turns them back.

    The exact method would take a float's noise for a direction of the matrix.
    """
    rows, turns = [list(row) for row in matrix], list[tuple[int, int, float]]()
    noise = _LEAST_SINGULAR_VALUE * max(math.hypot(*row) for row in rows)

    def turn(i: int, j: int, angle: float) -> None:
        cos, sin, pairs = math.cos(angle), math.sin(angle), [*zip(rows[i], rows[j], strict=True)]
        rows[i] = [cos * a + sin * b for a, b in pairs]
        rows[j] = [cos * b - sin * a for a, b in pairs]

    for _ in range(_MOST_SWEEPS):
        before = len(turns)
        for i, j in combinations(range(len(rows)), 2):
            one, other = math.hypot(*rows[i]), math.hypot(*rows[j])
            dot = sum(map(operator.mul, rows[i], rows[j]))
            if min(one, other) > noise and abs(dot) > _NOISE * one * other:
                turns.append((i, j, math.atan2(2 * dot, one**2 - other**2) / 2))
                turn(*turns[-1])
        if len(turns) == before:
            break
    for row in rows:
        length = math.hypot(*row)
        row[:] = [entry / length if length > noise else 0.0 for entry in row]
    for i, j, angle in reversed(turns):
        turn(i, j, -angle)
    return [[entry if abs(entry) > _NOISE else 0.0 for entry in row] for row in rows]


# The commonest operations. Any other is worked out exactly.
_QUICK: dict[str, Callable[..., Any]] = {
    "+": _total,
    "neg": operator.neg,
    "*": lambda *factors: math.prod(factors),
    "/": operator.truediv,
    "^": math.pow,
    "max": max,
    "min": min,
    "abs": abs,
    "ln": math.log,
    "relu": lambda z: max(z, 0.0),
    "relu_slope": lambda z: float(z > 0),
    "sigmoid": lambda z: 1 / (1 + math.exp(min(-z, 700))),
    "sign": lambda number: float((number > 0) - (number < 0)),
    "direction": lambda g, length: g / length if length else 0.0,
    "list": lambda *items: items,
    "orthogonal": lambda g, row, column: _orthogonal_factor(g)[int(row) - 1][int(column) - 1],
    **{name: getattr(math, name) for name in ("exp", "sqrt", "tanh", "sin", "cos", "tan")},
}


def estimator(formula: Formula) -> Estimator:
    """What it returns raises one of NO_ESTIMATE where the formula has no value."""
    if isinstance(formula, Name):
        return operator.itemgetter(formula.name)
    if isinstance(formula, Num):
        number = estimate(formula.value)
        return lambda values: number
    assert isinstance(formula, Op)
    if not (quick := _QUICK.get(formula.op)):
        return lambda values: estimate(
            evaluate(formula, {n: _exact(values[n]) for n in formula.names})
        )
    args = [estimator(arg) for arg in formula.args]
    if len(args) == 2:
        first, second = args
        return lambda values: quick(first(values), second(values))
    return lambda values: quick(*[arg(values) for arg in args])


def _exact(number: float) -> Value:
    return exact(f"{number:.14e}")
