"""Values: sympy Rationals wherever possible, and Reals of at least 50 digits otherwise."""

from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_UP, Context, Decimal
from functools import cache, lru_cache
from typing import Any, TypeAlias

import gmpy2
from sympy import Rational

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.reals import BITS, DIGITS, Binary, Real, as_binary, exponent_of

Value: TypeAlias = Any
"""A Rational or a Real. `is_Rational` tells which."""

SHOWN_FIGURES = 4
SHORT_FIGURES = 7
LARGEST_EXPONENT = 4000
ZERO = Rational(0)
ONE = Rational(1)

_EXACT_BITS = 400
_LARGEST_BITS = LARGEST_EXPONENT * 10 // 3
_LARGEST_SHOWN_DENOMINATOR = 99
_WIDE = Context(prec=130, Emax=MAX_EMAX, Emin=MIN_EMIN)


class MathError(TutorError):
    """A calculation with no answer, such as a division by zero."""


def exact(number: Value | int | float | str | Decimal) -> Value:
    """The number as written: 0.1 is one tenth."""
    if isinstance(number, (Real, Rational)):
        return number
    return _as_written(number)


@lru_cache(maxsize=1024, typed=True)
def _as_written(number: int | float | str | Decimal) -> Value:
    return Rational(*Decimal(str(number)).as_integer_ratio())


def inexact(number: Binary) -> Value:
    size = exponent_of(number)
    if size > _LARGEST_BITS:
        raise MathError("the number is too large to work with")
    return Real(number) if number and size >= -_LARGEST_BITS else ZERO


@lru_cache(maxsize=8192)  # Friendly numbers recur, and making a Rational takes four times as long.
def fraction(top: int, bottom: int) -> Value:
    """Fractions grow exponentially under repeated updates, so big ones go on as Reals."""
    value = Rational(top, bottom)
    if value.p.bit_length() <= _EXACT_BITS and value.q.bit_length() <= _EXACT_BITS:
        return value
    return inexact(gmpy2.mpfr(as_binary(value), BITS))


def binary_size(value: Value) -> int:
    """About log₂ of the value's size."""
    if value.is_Rational:
        return int(value.p.bit_length() - value.q.bit_length())
    return exponent_of(value.number)


def sign(value: Value) -> int:
    # sympy's own comparisons go through its assumptions, which costs a hundred times more.
    number = value.p if value.is_Rational else value.number
    return -1 if number < 0 else 1 if number else 0


def as_decimal(value: Value) -> Decimal:
    if value.is_Rational:
        return _divided(value.p, value.q)
    return _WIDE.divide(*map(int, value.number.as_integer_ratio()))


@lru_cache(maxsize=8192)
def _divided(top: int, bottom: int) -> Decimal:
    return _WIDE.divide(top, bottom)


@cache
def _keeping(figures: int, rounding: str) -> Context:
    return Context(prec=figures, rounding=rounding, Emax=MAX_EMAX, Emin=MIN_EMIN)


def to_figures(number: Decimal, figures: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    return _keeping(figures, rounding).plus(number)


def figures_in(number: Decimal) -> int:
    return len("".join(map(str, number.as_tuple().digits)).strip("0"))


def rounded(value: Value, figures: int) -> Value:
    return Rational(*to_figures(as_decimal(value), figures).as_integer_ratio())


def is_short(value: Value, figures: int = SHORT_FIGURES) -> bool:
    """Whether it is a decimal that ends within so many significant figures."""
    return bool(value.is_Rational) and _is_short_fraction(value.p, value.q, figures)


@lru_cache(maxsize=8192)
def _is_short_fraction(top: int, bottom: int, figures: int) -> bool:
    number = _divided(top, bottom)
    return to_figures(number, figures) == number


def tidy(value: Value, figures: int = SHOWN_FIGURES) -> Value:
    """The value as the tutor prints it: itself where that is easy to read, or else rounded."""
    if value.is_Rational and (_is_simple_fraction(value) or is_short(value)):
        return value
    return rounded(value, figures)


def _is_simple_fraction(value: Value) -> bool:
    return bool(value.q <= _LARGEST_SHOWN_DENOMINATOR and abs(value.p) < 1000) or (
        value.q == 1 and abs(value.p) < 10**15
    )


def in_full(value: Value) -> str:
    """Text that reads back as the same value: a decimal if one ends, or else a fraction."""
    if value.is_Rational:
        return _fraction_in_full(value.p, value.q)
    return _decimal_text(as_decimal(value).normalize(Context(DIGITS)))


@lru_cache(maxsize=8192)
def _fraction_in_full(top: int, bottom: int) -> str:
    if pow(10, bottom.bit_length(), bottom):
        return f"{top}/{bottom}"
    return _decimal_text(_divided(top, bottom).normalize(_WIDE))


def _decimal_text(number: Decimal) -> str:
    return format(number, "f" if -7 < number.adjusted() < 15 else "e").replace("e+", "e")


def typeable(value: Value, figures: int = SHOWN_FIGURES) -> str:
    return in_full(tidy(value, figures))


def show(value: Value | int | float, figures: int = SHOWN_FIGURES) -> str:
    return typeable(exact(value), figures).replace("-", "−")
