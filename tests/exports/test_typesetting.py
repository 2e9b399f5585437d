import pytest
import typst

from backprop_tutor.exports.prose import runs
from backprop_tutor.exports.typesetting import Latex, Typst
from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.notation.formula import Name, Op, number
from backprop_tutor.notation.operations import OPERATIONS
from backprop_tutor.notation.reading import read_formula


@pytest.mark.parametrize(
    ("source", "latex"),
    [
        ("-2*e*beta1", r"-2 \cdot e \cdot \beta_{1}"),
        ("(a + b)/(c - 1)", r"\dfrac{a + b}{c - 1}"),
        ("(a/b)^2", r"{\left(\dfrac{a}{b}\right)}^{2}"),
        ("a - (b - c)", r"a - \left(b - c\right)"),
        ("`dR/dw11`^2", r"{\left(\dfrac{\partial R}{\partial w_{11}}\right)}^{2}"),
        ("sqrt(vhat) + epsilon", r"\sqrt{\hat{v}} + \varepsilon"),
        ("relu_slope(new_z1)", r"\text{ReLU}'\left(\text{new}\,z_{1}\right)"),
        ("1.5e-9", r"1.5 \times {10}^{-9}"),
    ],
)
def test_latex_keeps_the_meaning(source, latex):
    assert Latex(USUAL).text(read_formula(source)) == latex


def test_typst_sets_every_operation_and_style_of_name():
    names = ["dR/dW1_2_3_ex2", "new_vhat_w11", "x_t2", "best_epoch", 'odd "#$ \\ name', "sin", "pi"]
    args = (Name("W1_2_3"), number(-2), number(1e-9))
    formulas = [
        *map(Name, names),
        *(Op(op, args[: 2 if op in "/^direction" else 3]) for op in OPERATIONS),
    ]
    source = "\n\n".join(f"${Typst(USUAL).text(formula)}$" for formula in formulas)
    output, warnings = typst.compile_with_warnings(source.encode())
    assert output.startswith(b"%PDF") and not warnings


@pytest.mark.parametrize(
    ("sentence", "symbols"),
    [
        ("A unit's z₁ is a sum, e.g. of x and η.", ["z", "x", "η"]),
        ("Then A = σ(z), and I stop.", ["A", "σ", "z"]),
        ("Call w.grad or loss_fn, été à Paris.", []),
        ("Η παράγωγος είναι μικρή", []),
    ],
)
def test_only_symbols_are_set_in_italics(sentence, symbols):
    assert [run for role, run in runs(sentence) if role == "variable"] == symbols
