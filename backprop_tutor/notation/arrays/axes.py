"""Tracks which axis of a matrix a vector runs along, since a square matrix's shape cannot say.

`sum(A, axis=1)` has an entry for each row of A. It broadcasts along A's rows at any size, and along
the columns of A's transpose. A vector that came from no matrix follows NumPy's rule.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from backprop_tutor.notation.formula import Formula

Array: TypeAlias = NDArray[Any]
"""An array of formulas."""


class Axis(NamedTuple):
    """Identifies the rows (0) or the columns (1) of the matrix that has this first entry."""

    first_entry: Formula
    number: int


class _Labelled(np.ndarray[Any, Any]):
    """An array that knows its axes. A reshaped or sliced one falls back to these defaults."""

    axes: tuple[Axis, ...] = ()
    is_column: bool = False


def labelled(array: Array, *axes: Axis, is_column: bool = False) -> Array:
    """Returns the array with these axes. `is_column` says how it meets an unrelated matrix."""
    view = array.view(_Labelled)
    view.axes, view.is_column = axes, is_column
    return view


def axes_of(array: Array) -> tuple[Axis, ...]:
    """Returns the array's axes. A matrix always has two, and a vector may have none."""
    if isinstance(array, _Labelled) and array.axes:
        return array.axes
    if array.ndim == 2 and array.size:
        return Axis(array[0, 0], 0), Axis(array[0, 0], 1)
    return ()


def labelled_like(array: Array, *sources: Array) -> Array:
    """Returns the array with the axes of the first source that has any, and has its shape."""
    for source in sources:
        if source.shape == array.shape and (axes := axes_of(source)):
            return labelled(array, *axes, is_column=_is_column(source))
    return array


def stands_as_column(vector: Array, matrix: Array) -> bool:
    """Says whether the vector is known to have an entry for each of the matrix's rows."""
    if vector.ndim != 1 or matrix.ndim != 2 or len(vector) != len(matrix) or not axes_of(vector):
        return False
    (own,), (rows, columns) = axes_of(vector), axes_of(matrix)
    if rows != columns and own in (rows, columns):
        return own == rows
    return _is_column(vector)


def _is_column(array: Array) -> bool:
    return isinstance(array, _Labelled) and array.is_column
