import pytest

from backprop_tutor.notation.markup.latex import Unshowable, read_latex
from backprop_tutor.notation.markup.plain import plain
from backprop_tutor.notation.markup.spans import lines_of, spans


@pytest.mark.parametrize(
    "typed", [r"$\eta$", r"$$\eta$$", r"\(\eta\)", r"\[ \eta \]", r"$ \eta $", r"**$\eta$**"]
)
def test_every_delimiter_is_read(typed):
    assert plain(typed).strip() == "η"


@pytest.mark.parametrize(
    "typed",
    [
        "$5 or $6",
        "from $5-$6, or 5$ and 6$",
        "5 $ or 6 $",
        "$5 if a = 1, else $6",
        "in $ per unit_cost, or $ per hour",
        "x**2 + y**2 and (a)**2 + (b)**2",
        "f(**options, **more) * 2",
        "a lone ` and a lone \\( and a lone $",
    ],
)
def test_money_and_python_stay_as_typed(typed):
    assert plain(typed) == typed


def test_money_code_and_maths_can_share_a_sentence():
    typed = r"$5 ($x_1$ each), US\$6, **all** of `$HOME/$USER`"
    assert plain(typed) == "$5 (x₁ each), US$6, all of $HOME/$USER"
    assert [span.text for span in spans(typed) if span.is_bold] == ["all"]


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"\theta^{t+1} \gets \theta^t - \eta \nabla J", "θᵗ⁺¹ ← θᵗ − η∇J"),
        (r"\tfrac12 \|w\|_2^2", "½‖w‖₂²"),
        (r"\frac{4}{3}\theta^2", "(4/3)θ²"),
        (r"\frac{a+b}{2n}", "(a + b)/(2n)"),
        (r"a/\frac{b}{c}", "a/(b/c)"),
        (r"\frac{a}{b}^2", "(a/b)²"),
        (r"\frac{\partial R}{\partial w_{11}} = -2e", "∂R/∂w₁₁ = −2e"),
        (r"\frac{1}{1+e^{-z}}", "1/(1 + e⁻ᶻ)"),
        (r"e^{\eta q} w_b x", "e^(ηq)w_b x"),
        (r"\sqrt{a+b} + \sqrt{2}x", "√(a + b) + √2 x"),
        (r"\mathbf{W}^\top \hat y \in \mathbb{R}^n", "Wᵀŷ ∈ ℝⁿ"),
        (r"\begin{bmatrix}1&-2\\3&4\end{bmatrix}", "[1, −2; 3, 4]"),
        (r"\begin{cases}1&x>0\\0&\text{else}\end{cases}", "{1, x > 0; 0, else}"),
        (r"\operatorname{ReLU}'(z) \ne 1{,}000.5", "ReLU′(z) ≠ 1,000.5"),
        (r"50% + x", "50% + x"),
    ],
)
def test_maths_in_unicode_means_what_it_meant(latex, shown):
    assert plain(f"${latex}$") == shown


@pytest.mark.parametrize(
    ("latex", "reason"),
    [
        (r"x + \foo{y}", r"\foo is not"),
        (r"\href{a}{b}", r"\href is not"),
        (r"\begin{tikzpicture}x\end{tikzpicture}", "tikzpicture"),
        (r"\frac{a", "no partner"),
        (r"\frac{a}", r"missing after \frac"),
        (r"\left( x", r"no \right"),
        ("x_1_2", "twice"),
        ("a & b", "matrix"),
        ("{" * 1500 + "}" * 1500, "deep"),
        (r"\hat" * 500 + " x", "deep"),
        ("x" * 5000, "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_shown_is_named_and_stays_as_typed(latex, reason):
    with pytest.raises(Unshowable) as raised:
        read_latex(latex)
    assert reason in str(raised.value)
    assert plain(rf"\({latex}\)") == rf"\({latex}\)"


def test_a_displayed_formula_has_a_line_of_its_own_and_is_never_cut():
    typed = "So\n$$\na =\nb\n$$\nholds."
    assert plain(typed) == "So\n    a = b\nholds."
    assert lines_of(typed) == ["So", "$$\na =\nb\n$$", "holds."]
