"""Arithmetic on values: exact where an exact answer exists, and refused where none does."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

import mpmath
from sympy import Rational, integer_nthroot

from backprop_tutor.notation.numbers import (
    DIGITS,
    LARGEST_EXPONENT,
    ONE,
    ZERO,
    MathError,
    Value,
    approximate,
    as_decimal,
    binary_size,
    bounded,
    sign,
)

Matrix = tuple[tuple[Value, ...], ...]

_NOISE_BITS = 24
_LARGEST_EXACT_POWER = 400
_MOST_BITS_RAISED = 2000
_MOST_EXTRA_DIGITS = 400
_LARGEST_ANGLE_BITS = 60
_LARGEST_SIMPLE_DENOMINATOR = 1000


def total(*terms: Value) -> Value:
    result = sum(terms[1:], terms[0])
    if result.is_Float:
        # Terms that cancel leave rounding noise, and a key of 1e-51 would mark 0 wrong.
        largest = max(binary_size(term) for term in terms if sign(term))
        if binary_size(result) < largest - result._prec + _NOISE_BITS:
            return ZERO
    return bounded(result)


def product(*factors: Value) -> Value:
    result = factors[0]
    for factor in factors[1:]:
        result = bounded(result * factor)
    return result


def quotient(top: Value, bottom: Value) -> Value:
    if sign(bottom) == 0:
        raise MathError("it divides by zero")
    return bounded(top / bottom)


def compare(left: Value, right: Value) -> int:
    return sign(total(left, -right))


def largest(*values: Value) -> Value:
    return max(values, key=as_decimal)


def smallest(*values: Value) -> Value:
    return min(values, key=as_decimal)


def floor(value: Value) -> Value:
    whole = value.p // value.q if value.is_Rational else as_decimal(value).__floor__()
    return bounded(Rational(whole))


def _irrational(function: Callable[..., Any], *args: Value, digits: int = DIGITS) -> Value:
    with mpmath.workdps(digits):
        result = function(*(mpmath.mpf(approximate(arg, digits)) for arg in args))
        return bounded(approximate(result, digits)) if result else ZERO


def power(base: Value, exponent: Value) -> Value:
    if sign(base) == 0:
        if sign(exponent) < 0:
            raise MathError("it divides by zero")
        return ZERO if sign(exponent) else ONE
    if exponent.is_Integer and abs(exponent.p) <= _LARGEST_EXACT_POWER:
        return _whole_power(base, exponent.p)
    if sign(base) < 0 and compare(floor(exponent), exponent):
        raise MathError("it takes a root of a negative number")
    if binary_size(exponent) > 60:
        raise MathError("the power is too large to work with")
    if base.is_Rational and exponent.is_Rational and 1 < exponent.q <= _LARGEST_EXACT_POWER:
        top, top_is_exact = integer_nthroot(base.p, exponent.q)
        bottom, bottom_is_exact = integer_nthroot(base.q, exponent.q)
        if top_is_exact and bottom_is_exact:
            return power(Rational(top, bottom), Rational(exponent.p))
    return _irrational(mpmath.power, base, exponent)


def _whole_power(base: Value, exponent: int) -> Value:
    # sympy's own ** consults its assumptions, which costs as much as a hundred products.
    if base.is_Rational and (base.p * base.q).bit_length() * abs(exponent) < _MOST_BITS_RAISED:
        return bounded(Rational(*(Fraction(base.p, base.q) ** exponent).as_integer_ratio()))
    if exponent in (0, 2):
        return product(base, base) if exponent else ONE
    return _irrational(mpmath.power, base, exponent, digits=_digits_of(base))


def _digits_of(value: Value) -> int:
    return DIGITS if value.is_Rational else int(mpmath.libmp.prec_to_dps(value._prec))


def sqrt(value: Value) -> Value:
    return power(value, Rational(1, 2))


def exp(value: Value) -> Value:
    if abs(as_decimal(value)) > 3 * LARGEST_EXPONENT:
        if sign(value) < 0:
            return ZERO
        raise MathError("the number is too large to work with")
    # Far from 0, a sum such as 1 + exp(−200) needs more digits to keep both its terms.
    extra = min(int(abs(as_decimal(value))), _MOST_EXTRA_DIGITS) // 50 * 50
    return _irrational(mpmath.exp, value, digits=DIGITS + extra) if sign(value) else ONE


def ln(value: Value) -> Value:
    if sign(value) <= 0:
        raise MathError("it takes the logarithm of a number that is not above zero")
    return _irrational(mpmath.ln, value, digits=_digits_of(value))


def _angle(value: Value) -> Value:
    if binary_size(value) > _LARGEST_ANGLE_BITS:
        raise MathError("the angle is too large to work with")
    return value


def sin(value: Value) -> Value:
    return _irrational(mpmath.sin, _angle(value))


def cos(value: Value) -> Value:
    return _irrational(mpmath.cos, _angle(value)) if sign(value) else ONE


def tan(value: Value) -> Value:
    return quotient(sin(value), cos(value))


def cosh(value: Value) -> Value:
    return quotient(total(exp(value), exp(-value)), Rational(2))


def sinh(value: Value) -> Value:
    return product(tanh(value), cosh(value))


def softplus(value: Value) -> Value:
    """ln(1 + eˣ), with no overflow and no lost digits."""
    small = _irrational(mpmath.log1p, exp(-value if sign(value) > 0 else value))
    return total(value, small) if sign(value) > 0 else small


def _saturating(function: Callable[..., Any], value: Value) -> Value:
    """Far from 0 the result is 0.999…, so it needs more digits for 1 − A to keep its own."""
    size = int(min(abs(as_decimal(value)), Decimal(3 * LARGEST_EXPONENT)))
    if size == 3 * LARGEST_EXPONENT:
        value = Rational(sign(value) * size)
    return _irrational(function, value, digits=DIGITS + min(size, _MOST_EXTRA_DIGITS) // 10 * 10)


@lru_cache(maxsize=1024)
def sigmoid(value: Value) -> Value:
    return _saturating(mpmath.sigmoid, value) if sign(value) else Rational(1, 2)


def tanh(value: Value) -> Value:
    return _saturating(mpmath.tanh, value)


def share_of_largest(value: Value, *others: Value) -> Value:
    """1 for the largest and 0 for the rest. A tie is split evenly, as in PyTorch."""
    comparisons = [compare(value, other) for other in others]
    return ZERO if -1 in comparisons else Rational(1, 1 + comparisons.count(0))


@lru_cache(maxsize=16)
def orthogonal_factor(matrix: Matrix) -> Matrix:
    """UVᵀ from the singular value decomposition, leaving out directions of size zero."""
    with mpmath.workdps(DIGITS):
        entries = mpmath.matrix([[mpmath.mpf(approximate(v)) for v in row] for row in matrix])
        left, sizes, right = mpmath.svd_r(entries)
        noise = mpmath.mpf(10) ** (15 - DIGITS)
        factor = left * mpmath.diag([int(size > noise * max(sizes)) for size in sizes]) * right
        return tuple(tuple(_without_noise(v, noise) for v in row) for row in factor.tolist())


def _without_noise(number: Any, noise: Any) -> Value:
    """A simple fraction, such as 0 or 3/5, if the number is one but for noise."""
    fraction = Fraction(str(number)).limit_denominator(_LARGEST_SIMPLE_DENOMINATOR)
    top, bottom = fraction.as_integer_ratio()
    return Rational(top, bottom) if abs(number * bottom - top) < noise else approximate(number)
