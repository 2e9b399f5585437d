"""Arithmetic on values: exact where an exact answer exists, and refused where none does."""

from fractions import Fraction
from functools import cache, lru_cache, reduce
from math import lcm
from typing import Any

import gmpy2
import mpmath
from sympy import Rational, integer_nthroot

from backprop_tutor.notation.numbers import (
    LARGEST_EXPONENT,
    ONE,
    ZERO,
    MathError,
    Value,
    as_decimal,
    binary_size,
    fraction,
    inexact,
    sign,
)
from backprop_tutor.notation.reals import (
    BITS,
    DIGITS,
    Binary,
    Real,
    as_binary,
    bits_for,
    context_with,
    in_binary,
)

Matrix = tuple[tuple[Value, ...], ...]

_HALF = Rational(1, 2)
_LARGEST_POWER_OF_E = 3 * LARGEST_EXPONENT
_NOISE_BITS = 24
_LARGEST_EXACT_POWER = 400
_MOST_BITS_RAISED = 2000
_MOST_EXTRA_DIGITS = 400
_LARGEST_ANGLE_BITS = 60
_LARGEST_SIMPLE_DENOMINATOR = 1000


def total(*terms: Value) -> Value:
    top, bottom = 0, 1
    for term in terms:
        if type(term) is Real:
            return _inexact_total(terms)
        if term.q == bottom:
            top += term.p
        else:
            shared = lcm(bottom, term.q)
            top, bottom = top * (shared // bottom) + term.p * (shared // term.q), shared
    return fraction(top, bottom)


def _inexact_total(terms: tuple[Value, ...]) -> Value:
    numbers, bits = in_binary(terms)
    result = reduce(context_with(bits).add, numbers)
    # Terms that cancel leave rounding noise, and a key of 1e-51 would mark 0 wrong.
    most = abs(result) * _loudest(bits)
    for number in numbers:
        if gmpy2.cmp_abs(number, most) > 0:
            return ZERO
    return inexact(result)


@cache
def _loudest(bits: int) -> Binary:
    """How many times larger than a sum its terms can be, before it is only their noise."""
    return gmpy2.mpfr(2) ** (bits - _NOISE_BITS)


def negative(value: Value) -> Value:
    return fraction(-value.p, value.q) if value.is_Rational else -value


def product(*factors: Value) -> Value:
    top = bottom = 1
    for factor in factors:
        if type(factor) is Real:
            numbers, bits = in_binary(factors)
            return inexact(reduce(context_with(bits).mul, numbers))
        top, bottom = top * factor.p, bottom * factor.q
    return fraction(top, bottom)


def quotient(top: Value, bottom: Value) -> Value:
    if sign(bottom) == 0:
        raise MathError("it divides by zero")
    if top.is_Rational and bottom.is_Rational:
        return fraction(top.p * bottom.q, top.q * bottom.p)
    numbers, bits = in_binary((top, bottom))
    return inexact(context_with(bits).div(*numbers))


def compare(left: Value, right: Value) -> int:
    return sign(total(left, -right))


def largest(*values: Value) -> Value:
    return max(values, key=as_decimal)


def smallest(*values: Value) -> Value:
    return min(values, key=as_decimal)


def floor(value: Value) -> Value:
    whole = value.p // value.q if value.is_Rational else as_decimal(value).__floor__()
    return fraction(whole, 1)


def _irrational(function: str, *args: Value, bits: int = BITS) -> Value:
    """By the name that MPFR has for it."""
    numbers = [gmpy2.mpfr(as_binary(arg), bits) for arg in args]
    if gmpy2.is_infinite(result := getattr(context_with(bits), function)(*numbers)):
        raise MathError("the number is too large to work with")
    return inexact(result)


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
    return _irrational("pow", base, exponent)


def _whole_power(base: Value, exponent: int) -> Value:
    # sympy's own ** consults its assumptions, which costs as much as a hundred products.
    if base.is_Rational and (base.p * base.q).bit_length() * abs(exponent) < _MOST_BITS_RAISED:
        return fraction(*(Fraction(base.p, base.q) ** exponent).as_integer_ratio())
    if exponent in (0, 2):
        return product(base, base) if exponent else ONE
    return _irrational("pow", base, Rational(exponent), bits=_bits_of(base))


def _bits_of(value: Value) -> int:
    return BITS if value.is_Rational else int(value.number.precision)


def sqrt(value: Value) -> Value:
    is_plain = not value.is_Rational and sign(value) > 0
    return _irrational("sqrt", value) if is_plain else power(value, _HALF)


def exp(value: Value) -> Value:
    if abs(as_decimal(value)) > _LARGEST_POWER_OF_E:
        if sign(value) < 0:
            return ZERO
        raise MathError("the number is too large to work with")
    # Far from 0, a sum such as 1 + exp(−200) needs more digits to keep both its terms.
    extra = min(int(abs(as_decimal(value))), _MOST_EXTRA_DIGITS) // 50 * 50
    return _irrational("exp", value, bits=bits_for(DIGITS + extra)) if sign(value) else ONE


def ln(value: Value) -> Value:
    if sign(value) <= 0:
        raise MathError("it takes the logarithm of a number that is not above zero")
    return _irrational("log", value, bits=_bits_of(value))


def _angle(value: Value) -> Value:
    if binary_size(value) > _LARGEST_ANGLE_BITS:
        raise MathError("the angle is too large to work with")
    return value


def sin(value: Value) -> Value:
    return _irrational("sin", _angle(value))


def cos(value: Value) -> Value:
    return _irrational("cos", _angle(value)) if sign(value) else ONE


def tan(value: Value) -> Value:
    return quotient(sin(value), cos(value))


def cosh(value: Value) -> Value:
    return quotient(total(exp(value), exp(-value)), Rational(2))


def sinh(value: Value) -> Value:
    return product(tanh(value), cosh(value))


def softplus(value: Value) -> Value:
    """ln(1 + eˣ), with no overflow and no lost digits."""
    small = _irrational("log1p", exp(-value if sign(value) > 0 else value))
    return total(value, small) if sign(value) > 0 else small


def _saturating(value: Value) -> tuple[Binary, Any]:
    """Far from 0 the result is 0.999…, so it needs more digits for 1 − A to keep its own."""
    number = max(-_LARGEST_POWER_OF_E, min(as_binary(value), _LARGEST_POWER_OF_E))
    bits = bits_for(DIGITS + min(abs(int(number)), _MOST_EXTRA_DIGITS) // 10 * 10)
    return gmpy2.mpfr(number, bits), context_with(bits)


def sigmoid(value: Value) -> Value:
    if not sign(value):
        return _HALF
    number, context = _saturating(value)
    return inexact(context.div(1, context.add(1, context.exp(context.minus(number)))))


def tanh(value: Value) -> Value:
    number, context = _saturating(value)
    return inexact(context.tanh(number))


def share_of_largest(value: Value, *others: Value) -> Value:
    """1 for the largest and 0 for the rest. A tie is split evenly, as in PyTorch."""
    comparisons = [compare(value, other) for other in others]
    return ZERO if -1 in comparisons else Rational(1, 1 + comparisons.count(0))


@lru_cache(maxsize=16)
def orthogonal_factor(matrix: Matrix) -> Matrix:
    """UVᵀ from the singular value decomposition, leaving out directions of size zero."""
    with mpmath.workdps(DIGITS):
        entries = mpmath.matrix([[str(as_decimal(v)) for v in row] for row in matrix])
        left, sizes, right = mpmath.svd_r(entries)
        noise = mpmath.mpf(10) ** (15 - DIGITS)
        factor = left * mpmath.diag([int(size > noise * max(sizes)) for size in sizes]) * right
        return tuple(tuple(_without_noise(v, noise) for v in row) for row in factor.tolist())


def _without_noise(number: Any, noise: Any) -> Value:
    """A simple fraction, such as 0 or 3/5, if the number is one but for noise."""
    nearest = Fraction(str(number)).limit_denominator(_LARGEST_SIMPLE_DENOMINATOR)
    top, bottom = nearest.as_integer_ratio()
    is_simple = abs(number * bottom - top) < noise
    return Rational(top, bottom) if is_simple else inexact(gmpy2.mpfr(str(number), BITS))
