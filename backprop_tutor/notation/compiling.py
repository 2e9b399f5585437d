"""Formulas compiled to functions of floats, so that thousands of cases are worked out at once.

Only searches use them. A key, and any number that is shown, comes from `operations.evaluate`.
"""

from collections.abc import Callable, Mapping
from functools import cache
from math import isfinite, nan
from operator import itemgetter

import numpy as np

from backprop_tutor.notation.floats import Floats, as_float
from backprop_tutor.notation.formula import Formula, Name, Num, Op
from backprop_tutor.notation.numbers import MathError, exact
from backprop_tutor.notation.operations import OPERATIONS

Compiled = Callable[[Mapping[str, Floats]], Floats]
"""Takes the values of a formula's names. Call it under `quietly`, since it may divide by zero."""


def quietly() -> np.errstate:
    """Returns a context in which NumPy gives NaN or infinity with no warning."""
    return np.errstate(all="ignore")


def compiled(formula: Formula) -> Compiled:
    """Returns the formula as a function. It is made once, and kept with the formula."""
    kept = vars(formula)
    if "compiled" not in kept:
        kept["compiled"] = _compiled(formula)
    function: Compiled = kept["compiled"]
    return function


def _compiled(formula: Formula) -> Compiled:
    if isinstance(formula, Name):
        return itemgetter(formula.name)
    if isinstance(formula, Num):
        number = as_float(formula.value)
        return lambda values: number
    assert isinstance(formula, Op)
    apply, args = in_floats(formula.op), [compiled(arg) for arg in formula.args]
    if len(args) == 1:
        (only,) = args
        return lambda values: apply(only(values))
    if len(args) == 2:
        first, second = args
        return lambda values: apply(first(values), second(values))
    return lambda values: apply(*[arg(values) for arg in args])


@cache
def in_floats(op: str) -> Callable[..., Floats]:
    """Returns an operation's function of floats. One that has none is worked out exactly."""
    operation = OPERATIONS[op]

    def exactly(*numbers: float) -> float:
        if not all(map(isfinite, numbers)):
            return nan
        try:
            return as_float(operation.value(*(exact(f"{number:.14e}") for number in numbers)))
        except MathError:
            return nan

    for_each_case = np.vectorize(exactly, otypes=[float])
    return operation.in_floats or (lambda *numbers: for_each_case(*numbers)[()])
