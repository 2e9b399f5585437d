import operator
from random import Random

import pytest
import sympy

from backprop_tutor.notation import arithmetic as maths
from backprop_tutor.notation.numbers import MathError, as_decimal, exact

FUNCTIONS = {
    "exp": sympy.exp,
    "ln": sympy.log,
    "sqrt": sympy.sqrt,
    "sin": sympy.sin,
    "cos": sympy.cos,
    "tanh": sympy.tanh,
    "sigmoid": lambda z: 1 / (1 + sympy.exp(-z)),
    "softplus": lambda z: sympy.log(1 + sympy.exp(z)),
}


def agrees(value, expression):
    return abs(sympy.Float(str(as_decimal(value)), 80) / expression.evalf(80) - 1) < 1e-45


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_agrees_with_sympy_to_45_digits(name):
    random = Random(name)
    for number in (sympy.Rational(random.randint(1, 9000), 701) for _ in range(10)):
        assert agrees(getattr(maths, name)(number), FUNCTIONS[name](number))
        assert agrees(getattr(maths, name)(maths.sqrt(number)), FUNCTIONS[name](sympy.sqrt(number)))


@pytest.mark.parametrize("op", [operator.add, operator.sub, operator.mul, operator.truediv])
@pytest.mark.parametrize("other", [3, sympy.Integer(3), sympy.Rational(1, 3)])
def test_no_digits_are_lost_on_either_side_of_an_exact_number(op, other):
    real, expression = maths.sqrt(exact(2)), sympy.sqrt(2)
    assert agrees(op(real, other), op(expression, other))
    assert agrees(op(other, -real), op(other, -expression))
    assert (real < other, other < real) == (expression < other, other < expression)


def test_one_minus_a_saturated_sigmoid_keeps_its_digits():
    gap = maths.total(exact(1), -maths.sigmoid(exact(300)))
    assert agrees(gap, 1 / (1 + sympy.exp(300)))


def test_terms_that_cancel_come_to_exactly_nothing():
    root, large = maths.sqrt(exact(2)), exact(10**9)
    assert maths.total(root, large, -large, -root) == 0


def test_a_power_past_any_exponent_is_refused():
    with pytest.raises(MathError, match="too large"):
        maths.power(maths.exp(exact(100)), exact(10**17))
