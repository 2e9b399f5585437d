"""Symbols, compiled formulas and merged slips."""

from itertools import product
from random import Random

import numpy as np
import pytest

from backprop_tutor.notation.compiling import compiled, quietly
from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.notation.formula import Name, call
from backprop_tutor.notation.merging import Clash, merged
from backprop_tutor.notation.numbers import MathError, exact
from backprop_tutor.notation.operations import FUNCTIONS, evaluate
from backprop_tutor.notation.reading import read_formula
from backprop_tutor.notation.symbols import symbol


@pytest.mark.parametrize(
    ("name", "shown", "timeless"),
    [
        ("dR/dw11", "∂R/∂w₁₁", "dR/dw11"),
        ("new_W2_1_3", "new W₂[1,3]", "W2_1_3"),
        ("dR/dz1_2_ex3_t1", "∂R/∂z₁[2]⁽³⁾(1)", "dR/dz1_2"),
        ("new_mhat_beta1", "new m̂[β₁]", "mhat_beta1"),
        ("v_t2", "v(2)", "v"),
        ("clipped_w", "clipped g[w]", "clipped_w"),
        ("stopping_epoch", "stopping epoch", "stopping_epoch"),
    ],
)
def test_a_name_is_shown_from_its_record(name, shown, timeless):
    assert (USUAL.label(name), symbol(name).timeless) == (shown, timeless)
    assert symbol(name).is_gradient == shown.startswith("∂")


@pytest.mark.parametrize(
    "text",
    [
        *(f"{name}(a{', b' * (one.arity != 1)})" for name, one in FUNCTIONS.items()),
        *("a + b - a*b", "a/b", "a^b", "a^3", "0.1*a + 0.2*a - 0.3*a", "floor(a/0.1)"),
    ],
)
def test_a_compiled_formula_is_the_exact_value_or_fails_with_it(text):
    formula, random = read_formula(text), Random(text)
    cases = [{name: random.randint(-30, 30) / 10 for name in "ab"} for _ in range(30)]
    with quietly():
        at_once = compiled(formula)({name: np.array([c[name] for c in cases]) for name in "ab"})
        one_by_one = [compiled(formula)(values) for values in cases]
    for values, *found in zip(cases, at_once, one_by_one, strict=True):
        try:
            right = evaluate(formula, {name: exact(value) for name, value in values.items()})
        except MathError:
            assert not np.isfinite(found).any()
        else:
            assert found == pytest.approx([float(right)] * 2, rel=1e-9, abs=0)


@pytest.mark.parametrize("rank", [0, 1, 2, 3])
@pytest.mark.parametrize(("height", "width"), [(1, 3), (3, 1), (2, 2), (4, 2), (3, 4)])
def test_a_compiled_spectral_step_takes_no_noise_for_a_direction(height, width, rank):
    random, cells = Random(rank), list(product(range(height), range(width)))
    left, right = ([exact(random.randint(-30, 30)) / 7 for _ in range(12)] for _ in "lr")
    values = {
        f"g{i}{j}": sum((left[3 * i + k] * right[3 * j + k] for k in range(rank)), exact(0))
        for i, j in cells
    }
    rows = (call("list", *(Name(f"g{i}{j}") for j in range(width))) for i in range(height))
    matrix, floats = call("list", *rows), {name: float(value) for name, value in values.items()}
    for i, j in cells:
        entry = call("orthogonal", matrix, i + 1, j + 1)
        assert compiled(entry)(floats) == pytest.approx(float(evaluate(entry, values)), abs=1e-9)


@pytest.mark.parametrize(
    ("right", "one", "other", "both"),
    [
        ("d*w*a*(1 - a)", "d*w", "d*a*(1 - a)", "d"),
        ("-2*e", "2*e", "-e", "e"),
        ("w - r*g", "w + r*g", "w - g", "w + g"),
        ("(f - y)/n", "f - y", "(f - y)*f/n", "(f - y)*f"),
        ("d*x + 2*r*w", "d*x", "d + 2*r*w", "d"),
        ("d*x + e*y", "d*x", "d*w + e*w", "d*w"),
        ("d*x + e*y", "d*x*e*y", "d*w + e*y", "d*w*e*y"),
        ("(d*x + e*y)*a", "d*x*a", "(d + e)*a", "d*a"),
    ],
)
def test_two_slips_in_one_line_are_both_made(right, one, other, both):
    values = {name: exact(at + 2) / 7 for at, name in enumerate("adefgnrwxy")}
    for pair in ((one, other), (other, one)):
        found = merged(*map(read_formula, (right, *pair)))
        assert evaluate(found, values) == evaluate(read_formula(both), values)


def test_two_wrong_forms_of_one_slope_cannot_both_be_made():
    with pytest.raises(Clash):
        merged(*map(read_formula, ("d*a*(1 - a)", "d*z*(1 - z)", "d")))
