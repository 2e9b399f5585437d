import pytest

from backprop_tutor.marking.attempt import Attempt
from tests.marking.support import formula_question, marked
from tests.support import as_yaml, of_kind, questions_from

DIFFERENT = [
    ("max(-5, min(5, x))", "x"),
    ("max(-1e9, min(1e9, x))", "x"),
    ("max(1e-12, abs(x))", "abs(x)"),
    ("x*min(1, 10/abs(x))", "x"),
    ("x*min(1, 500/sqrt(x^2 + y^2))", "x"),
    ("min(max(x, 0), 6)", "relu(x)"),
    ("min(max(x, 0), 6)", "min(max(x, 0), 6.001)"),
    ("max(0, 1 - x)", "1 - x"),
    ("relu(1 - (x - 731)^2) + x", "x"),
    ("relu(1 - abs(x - y - 4000))", "0"),
    ("min(x, y, 1000)", "min(x, y)"),
    ("min(sigmoid(x), 0.99999)", "sigmoid(x)"),
    ("sqrt((x - 90)^2)", "90 - x"),
    ("abs(x)", "sqrt(x)^2"),
    ("ln(abs(x))", "ln(x)"),
    ("x", "min(x, 123456)"),
    ("(1 - 2*x)^y", "(2x - 1)^y"),
    ("(-1)^y*x", "x"),
    ("ceil(x/y)", "floor(x/y) + 1"),
    ("x/3", "0.334x"),
    ("(1 - 0.999)*x", "0.0012x"),
]
EQUAL = [
    ("max(-5, min(5, x))", "(abs(x + 5) - abs(x - 5))/2"),
    ("min(max(x, 0), 6)", "relu(x) - relu(x - 6)"),
    ("x*min(1, 10/abs(x))", "max(-10, min(10, x))"),
    ("abs(x - y)", "sqrt((y - x)^2)"),
    ("sign(x)", "x/|x|"),
    ("max(x, 0) + ln(1 + exp(-abs(x)))", "ln(1 + exp(x))"),
    ("sigmoid(x)*(1 - sigmoid(x))", "exp(-x)/(1 + exp(-x))^2"),
    ("ln(1 - sigmoid(x))", "ln(1 - 1/(1 + exp(-x)))"),
    ("sigmoid(x)", "(1 - sigmoid(x))*exp(x)"),
    ("1 - tanh(x)^2", "sech(x)^2"),
    ("1 - tanh(x)^2", "1/cosh(x)^2"),
    ("1 - tanh(x)^2", "sech² x"),
    ("x*sin(x)", "x sin x"),
    ("sin(2*x)", "2 sin x cos x"),
    ("ceil(x/y)", "floor((x + y - 1)/y)"),
    ("x^y*x", "x^(y + 1)"),
    ("1.125*x", "1.13x"),
    ("sqrt(2/x)", "1.41/sqrt(x)"),
    ("exp(x)", "2.718^x"),
    ("x/3", "0.333x"),
    ("0.333*x", "x/3"),
    ("x/sqrt(2)", "0.707x"),
]
TEMPLATE = """questions:
- variables: {w: [1, 2], x: [2, 3], y: [9, 10], n: [100, 130], b: [32, 64]}
  steps: [{name: z, formula: w*x}, {name: A, formula: relu(z)}]
  where: [b > 0 and n >= 1]
  parts:
  - {name: fa, symbols: [z], answer: relu(z)}
  - {name: fb, symbols: [y, A], answer: abs(y - A)}
  - {name: fc, symbols: [z, A], answer: 2*A}
  - {name: fd, symbols: [v], answer: sqrt(v^2), where: v > 0}
  - {name: fe, symbols: [b], answer: abs(b)}
  - {name: ff, symbols: [n, b], answer: ceil(n/b)}
  - {name: fg, symbols: [t, p], answer: t*p, where: t == 0 or t == 1}
  - {name: fh, symbols: [p, q], answer: p*(1 - p), where: p + q == 1}
"""


@pytest.mark.parametrize(("key", "typed"), DIFFERENT)
def test_formulas_that_differ_anywhere_are_not_equal(key, typed):
    assert marked(formula_question(key, "xy"), typed).verdict == "wrong"


@pytest.mark.parametrize(("key", "typed"), EQUAL)
def test_formulas_that_agree_everywhere_are_equal(key, typed):
    assert marked(formula_question(key, "xy"), typed).verdict == "correct"


def test_a_number_in_a_formula_is_held_to_the_same_figures_as_any_other():
    assert marked(formula_question("x/3", "x"), "0.33x").verdict == "imprecise"


@pytest.mark.parametrize(
    ("name", "typed", "verdict"),
    [
        ("fa", "z", "wrong"),
        ("fb", "y - A", "wrong"),
        ("fc", "2z", "wrong"),
        ("fc", "z + |z|", "correct"),
        ("fd", "v", "correct"),
        ("fg", "t^2*p", "correct"),
        ("fg", "p", "wrong"),
        ("fh", "p*q", "correct"),
        ("fh", "q^2", "wrong"),
        ("fe", "b", "correct"),
        ("ff", "floor((n + b - 1)/b)", "correct"),
        ("ff", "floor(n/b) + 1", "wrong"),
    ],
)
def test_symbols_take_every_value_that_the_question_allows_and_no_other(name, typed, verdict):
    drawn = questions_from(TEMPLATE)
    for (question,) in (drawn, questions_from(as_yaml(drawn))):
        (part,) = (part for part in question.parts if part.name == name)
        assert Attempt(question).mark(part, typed).verdict == verdict


def test_the_size_of_an_error_is_not_the_error():
    for question in of_kind("classification", 3, "gradient-formula", 8):
        part = question.parts[0]
        assert marked(question, question.key(part).replace("(f", "abs(f")).verdict == "wrong"


def test_a_unit_that_is_said_to_be_on_may_keep_its_slope():
    questions = of_kind("backprop", 3, "chain-rule-formula", 12)
    on = [(q, q.parts[0].prompt[-8]) for q in questions if q.parts[0].prompt.endswith("is on.")]
    assert on
    for question, unit in on:
        typed = f"({question.key(question.parts[0])})*relu'(z{unit})"
        assert marked(question, typed).verdict == "correct"
