import math

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from backprop_tutor.notation.formula import Name, Op, number
from backprop_tutor.notation.numbers import MathError, exact
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.printing import PLAIN, SOURCE
from backprop_tutor.notation.reading import read_formula, read_numbers, read_typed_formula
from tests.marking.any_text import TYPED_EXAMPLES, try_everywhere

PIECES = [
    *"0129.,;+-*/^()[]{}=:%'|\\`_ \nex²⁻½√σβ₁∂−",
    *("1e999", "1e-999", "exp(", "ln ", "tanh(", "max(", "σ'(", "\\frac", "beta1", "dR/df", "^T"),
]
VALUES = {"x": exact(0.7), "beta1": exact(-1.5), "dR/df": exact(3), "new_w11": exact(0.2)}


def formulas(leaves):
    def grown(inner):
        unary = st.tuples(st.sampled_from(["neg", "sigmoid", "relu", "sqrt"]), st.tuples(inner))
        binary = st.tuples(st.sampled_from([*"+*/^", "max"]), st.tuples(inner, inner))
        return (unary | binary).map(lambda pair: Op(*pair))

    return st.recursive(leaves, grown, max_leaves=8)


NUMBERS = st.sampled_from([0, 2, -3, 0.5, -1.25, 1.5e-7, exact(2) / 3, exact(-1) / 7]).map(number)


def value_of(formula):
    try:
        return evaluate(formula, VALUES)
    except MathError:
        assume(False)


def assert_close(one, other):
    assert math.isclose(float(one), float(other), rel_tol=1e-12, abs_tol=1e-30)


@settings(max_examples=300)
@given(
    st.text(max_size=20)
    | st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
    | st.lists(st.sampled_from(TYPED_EXAMPLES + PIECES), max_size=3).map("".join)
)
@example("6" * 40 + ",6%6*6% 1/" + "2" * 40)
def test_any_text_gives_a_mark_or_a_short_message(text):
    try_everywhere(text)


@pytest.mark.parametrize(
    "piece", ["(", "-", "9", "9^", "1,", "x ", "ﷺ", "σ'(", "√", "½", "²", "exp(", "=", "|", "1/"]
)
def test_a_long_or_deep_answer_gives_a_mark_or_a_short_message(piece):
    for count in (50, 990 // (len(piece) + piece.count("(")), 5000):
        try_everywhere(piece * count + "2" + ")" * count * piece.count("("))


@settings(max_examples=60)
@given(formulas(st.sampled_from(["50", "-400", "1e100", "1e999", "1e-999", "3e17"]).map(number)))
def test_arithmetic_on_extreme_numbers_gives_a_mark_or_a_short_message(formula):
    try_everywhere(SOURCE.text(formula))


@given(formulas(NUMBERS))
def test_arithmetic_reads_back_as_the_tutor_prints_it(formula):
    value = value_of(formula)
    for style in (PLAIN, SOURCE):
        (reading,) = read_numbers(style.text(formula))
        assert_close(reading.values[0], value)


@given(formulas(NUMBERS | st.sampled_from(list(VALUES)).map(Name)))
def test_a_formula_reads_back_as_the_tutor_prints_it(formula):
    value = value_of(formula)
    assert_close(evaluate(read_formula(SOURCE.text(formula)), VALUES), value)
    for style in (PLAIN, SOURCE):
        assert_close(evaluate(read_typed_formula(style.text(formula), VALUES), VALUES), value)


@given(
    st.recursive(
        st.sampled_from(["2", "3.5", ".7", "2**3", "2**-1", "2**3**.5", "1e-2"]),
        lambda inner: st.builds(
            str.format,
            st.sampled_from(["{}+{}", "{} - {}", "{}*{}", "{}/{}", "-{}", "({})"]),
            inner,
            inner,
        ),
    )
)
def test_plain_arithmetic_has_the_value_that_python_gives_it(text):
    value = value_of(read_formula(text))
    assert math.isclose(value, eval(text), rel_tol=1e-9, abs_tol=1e-9)
