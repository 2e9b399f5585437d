"""Arithmetic in floats, on one number or on a NumPy array of them. NaN stands for no value."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import mul
from typing import Any, TypeAlias

import numpy as np

from backprop_tutor.notation.numbers import Value

Floats: TypeAlias = Any
"""A float, or an array with one float for each case that is being worked out at the same time."""

_NOISE = 1e-13
_LEAST_SINGULAR_VALUE = 1e-11


def as_float(value: Value) -> float:
    return value.p / value.q if value.is_Rational and _fits_a_float(value) else float(value)


def _fits_a_float(value: Value) -> bool:
    return bool(value.p.bit_length() < 1000)


def total(first: Floats, *others: Floats) -> Floats:
    """Returns the sum, which is 0 where the terms cancel but for noise, as 0.1 + 0.2 − 0.3 do."""
    result = sum(others, first)
    return result * (abs(result) > _NOISE * abs(first))


def product(*factors: Floats) -> Floats:
    return reduce(mul, factors)


def direction(gradient: Floats, length: Floats) -> Floats:
    return np.where(length == 0, 0.0, np.divide(gradient, length))[()]


def is_positive(number: Floats) -> Floats:
    return (number > 0) * 1.0


def sigmoid(number: Floats) -> Floats:
    return 1 / (1 + np.exp(-number))


def largest(*numbers: Floats) -> Floats:
    return reduce(np.maximum, numbers)


def smallest(*numbers: Floats) -> Floats:
    return reduce(np.minimum, numbers)


def share_of_largest(number: Floats, *others: Floats) -> Floats:
    gaps = [total(number, -other) for other in others]
    return (smallest(0.0, *gaps) == 0) / (1 + sum(gap == 0 for gap in gaps))


def floor(number: Floats) -> Floats:
    """Returns the floor, taking 0.3 / 0.1 for 3 although its float is just under."""
    return np.floor(number + _NOISE * abs(number))


def orthogonal_entry(matrix: Sequence[Sequence[Floats]], row: float, column: float) -> Floats:
    """Returns one entry of UVᵀ, with its row and column counted from 1."""
    entries = np.stack(np.broadcast_arrays(*(entry for line in matrix for entry in line)), axis=-1)
    shape = (*entries.shape[:-1], len(matrix), len(matrix[0]))
    factor = _orthogonal_factor(entries.astype(float).tobytes(), shape)
    return factor[..., int(row) - 1, int(column) - 1][()]


@lru_cache(maxsize=4)  # Each entry is a step of its own, and they all ask for the same matrix.
def _orthogonal_factor(entries: bytes, shape: tuple[int, ...]) -> Floats:
    matrices = np.frombuffer(entries).reshape(shape)
    has_value = np.isfinite(matrices).all(axis=(-2, -1), keepdims=True)
    left, sizes, right = np.linalg.svd(np.where(has_value, matrices, 0), full_matrices=False)
    is_a_direction = sizes > _LEAST_SINGULAR_VALUE * sizes[..., :1]
    factor = (left * is_a_direction[..., None, :]) @ right
    return np.where(has_value, factor * (abs(factor) > _NOISE), np.nan)
