"""A vector that comes from a matrix keeps its axis, whether or not the matrix is square."""

import numpy as np
import pytest

import backprop_tutor as tutor
from tests.arrays.support import working_of
from tests.arrays.test_working import checked_forms

REDUCTIONS = {"sum": np.sum, "mean": np.mean, "var": np.var, "max": np.max, "min": np.min}
REDUCTIONS |= {"norm": np.linalg.norm}
MATRIX = np.array([[1, 2, 7], [0.5, 3, 4], [6, 1.5, 2.5]])


def value_of(matrix, **nodes):
    problem = {"inputs": {"A": matrix.tolist()}, "nodes": nodes | {"L": "sum(sin(Z))"}}
    checked_forms(problem)
    return np.array(working_of(problem)["Z"]["value"])


@pytest.mark.parametrize("reduction", REDUCTIONS)
@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize(("rows", "columns"), [(2, 2), (2, 3)])
def test_a_reduction_broadcasts_back_along_its_own_axis(reduction, axis, rows, columns):
    matrix, formula = MATRIX[:rows, :columns], f"{reduction}(A, axis={axis})"
    kept = REDUCTIONS[reduction](matrix, axis=axis, keepdims=True)
    assert value_of(matrix, Z=f"A / {formula}") == pytest.approx(matrix / kept)
    named = {"s": formula, "t": "2 * s + 1", "B": "A^T"}
    assert value_of(matrix, **named, Z="t - A") == pytest.approx(2 * kept + 1 - matrix)
    assert value_of(matrix, **named, Z="B / s") == pytest.approx((matrix / kept).T)


@pytest.mark.parametrize(("rows", "columns"), [(3, 3), (2, 3)])
def test_functions_of_several_arrays_keep_the_axis(rows, columns):
    matrix = MATRIX[:rows, :columns]
    floored = np.maximum(matrix, matrix.mean(axis=1, keepdims=True))
    for formula in ("max(A, mean(A, axis=1))", "clip(A, mean(A, axis=1), 99)"):
        assert value_of(matrix, Z=formula) == pytest.approx(floored)


def test_a_softmax_across_a_lone_row_is_refused():
    with pytest.raises(tutor.TutorError, match="one entry to each softmax"):
        value_of(MATRIX[:1], Z="softmax(A, axis=0)")


@pytest.mark.parametrize(
    "lines", ["P = A / sum(A, axis=1)", "s = sum(A, axis=1)\nP = A / s"], ids=["inline", "named"]
)
def test_a_page_keeps_the_axis(lines):
    page = f"A = [[1, 3], [2, 8]]\n{lines}\nL = sum(P^2)\nL = 1.305"
    assert tutor.check(page).passes
