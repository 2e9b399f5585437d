"""The values that have no exact form, such as σ(1), kept by MPFR to 50 digits or more.

sympy's Float does the same in Python, and takes ten times as long.
"""

from collections.abc import Callable, Iterable
from functools import cache, total_ordering
from math import ceil, log2
from typing import Any, TypeAlias

import gmpy2
from sympy import Rational
from sympy.core.sympify import CantSympify

Binary: TypeAlias = Any
"""An mpfr, or an exact mpq."""

DIGITS = 50

exponent_of: Callable[[Binary], int] = gmpy2.get_exp


def bits_for(digits: int) -> int:
    return ceil((digits + 1) * log2(10)) - 1


BITS = bits_for(DIGITS)


@cache
def context_with(bits: int) -> Any:
    return gmpy2.context(precision=bits)


def as_binary(value: Any) -> Binary:
    """Of a value, or of an int or a float."""
    if type(value) is Real:
        return value.number
    return gmpy2.mpq(value.p, value.q) if isinstance(value, Rational) else gmpy2.mpq(value)


def in_binary(values: Iterable[Any]) -> tuple[list[Binary], int]:
    """With the bits that their result keeps: as many as the longest has."""
    numbers, bits = [], BITS
    for value in values:
        if type(value) is Real:
            numbers.append(number := value.number)
            if number.precision > bits:
                bits = number.precision
        else:
            numbers.append(gmpy2.mpq(value.p, value.q))
    return numbers, bits


def _operator(name: str, *, is_reflected: bool = False) -> Callable[[Any, Any], Any]:
    def apply(real: "Real", other: Any) -> Any:
        numbers = real.number, as_binary(other)
        bits = max(one.number.precision for one in (real, other) if type(one) is Real)
        result = getattr(context_with(bits), name)(*(numbers[::-1] if is_reflected else numbers))
        return Real(result) if result else Rational(0)

    return apply


@total_ordering
class Real(CantSympify):  # type: ignore[misc]
    """It mixes with Rationals and Python's numbers. sympy may not take it in, and lose digits."""

    __slots__ = ("number",)
    is_Rational = is_Integer = False

    def __init__(self, number: Binary) -> None:
        self.number = number

    __add__ = __radd__ = _operator("add")
    __mul__ = __rmul__ = _operator("mul")
    __sub__, __rsub__ = _operator("sub"), _operator("sub", is_reflected=True)
    __truediv__, __rtruediv__ = _operator("div"), _operator("div", is_reflected=True)

    def __neg__(self) -> "Real":
        return Real(context_with(self.number.precision).minus(self.number))

    def __abs__(self) -> "Real":
        return -self if self.number < 0 else self

    def __lt__(self, other: Any) -> bool:
        return bool(self.number < as_binary(other))

    def __eq__(self, other: object) -> bool:
        return type(other) is Real and bool(self.number == other.number)

    def __hash__(self) -> int:
        return hash(self.number)

    def __float__(self) -> float:
        return float(self.number)

    def __repr__(self) -> str:
        return str(self.number)
