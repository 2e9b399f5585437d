"""Small pages, each with one habit of writing. Their numbers were worked out with a calculator."""

import pytest

from backprop_tutor.pages.checking import check_page

GIVENS = "x = 2, y = 1, w = 0.5, b = -0.4, η = 0.1\n"
FORWARD = f"{GIVENS}z = wx + b = 0.6\na = σ(z) = 0.6457\nL = ½(a - y)² = 0.06278\n"
BACKWARD = f"{FORWARD}dL/dz = -0.08107\ndL/dw = -0.1621\ndL/db = -0.08107\n"
MATRIX = """x = [1, 2], t = [1, 0], W = [[0.5, -1], [2, 0.25]]
z = W x = [-1.5, 2.5]
L = ½‖z - t‖² = 6.25
"""


def verdicts(page):
    return [line.verdict for line in check_page(page).lines]


def last(page):
    return check_page(page).lines[-1]


DERIVATIVES = [
    "dL/dw",
    "∂L/∂w",
    r"\frac{\partial L}{\partial w}",
    r"$\dfrac{dL}{dw}$",
    "dloss_dw",
    "dLdw",
    "dw",
    "grad_w",
    "w.grad",
    "∇_w L",
    r"\nabla_{w} L",
    "∇L(w)",
    "w̄",
    "d(L)/d(w)",
    "δL/δw",
    "∂L / ∂w",
    "del L/del w",
    "the gradient of the loss with respect to w",
]
UPDATES = [
    "w_new = {}",
    "w(new) = {}",
    "w' = {}",
    "w⁺ = {}",
    "w* = {}",
    "w ← {}",
    "w := {}",
    "w <- {}",
    "w = {}",
    "new w = {}",
    "Updated w: {}",
    "w^{{(t+1)}} = {}",
    r"w_{{\text{{new}}}} = {}",
]
PRODUCTS = [
    "{}*{}",
    "{} × {}",
    "{}·{}",
    "{} x {}",
    "({})({})",
    "{}({})",
    r"{} \cdot {}",
    "({})x({})",
]


@pytest.mark.parametrize("head", DERIVATIVES)
def test_a_derivative(head):
    assert last(f"{FORWARD}{head} = -0.1621").verdict == "correct"
    wrong = last(f"{FORWARD}{head} = -0.08107")
    assert (wrong.verdict, wrong.mistakes[0]) == ("wrong", "input-omitted")
    assert wrong.right == pytest.approx(-0.16214, abs=1e-5)


@pytest.mark.parametrize("form", UPDATES)
@pytest.mark.parametrize("rule", ["w {} η·dL/dw", "0.5 {} 0.1 × (-0.1621)"])
def test_an_update(form, rule):
    assert last(BACKWARD + form.format(rule.format("-") + " = 0.5162")).verdict == "correct"
    wrong = last(BACKWARD + form.format(rule.format("+") + " = 0.4838"))
    assert (wrong.verdict, wrong.kind, wrong.mistakes[0]) == ("wrong", "rule", "uphill")


@pytest.mark.parametrize("product", PRODUCTS)
@pytest.mark.parametrize("sign", ["=", "≈", "~=", r"\approx"])
def test_a_product_and_its_sign(product, sign):
    line = f"{FORWARD}dL/dw = {product.format(-0.08107, 2)} {sign} "
    assert last(line + "-0.1621").verdict == "correct"
    assert last(line + "-0.1261").mistakes == ("digits-swapped",)


RIGHT = {
    "in place": BACKWARD + "w -= η*dw  # 0.5162",
    "a local slope": FORWARD + "da/dz = a(1 - a) = 0.2288\ndz/dw = x = 2\ndL/da = a - y = -0.3543",
    "the chain rule in symbols": FORWARD + "dL/dw = dL/da · da/dz · dz/dw = -0.1621",
    "an operator": FORWARD + "dL/da = ∂/∂a ½(a - y)² = a - y = -0.3543",
    "a function's slope": FORWARD + "σ'(z) = σ(z)(1 - σ(z)) = 0.2288",
    "delta": FORWARD + "δ = (a - y)a(1 - a) = -0.08107\ndw = δx = -0.1621",
    "delta the other way": FORWARD + "δ = (y - a)a(1 - a) = 0.08107\nw' = w + ηδx = 0.5162",
    "delta at the output": FORWARD + "δ = y - a = 0.3543\ndw = -δ a(1 - a) x = -0.1621",
    "delta named": FORWARD + "δ = ∂L/∂z = (a - y)σ'(z) = -0.08107\ndw = δx = -0.1621",
    "a move": BACKWARD + "Δw = -η dL/dw = 0.01621\nw = w + Δw = 0.5162",
    "a second pass": BACKWARD + "w = w - η dw = 0.5162\nb = b - η db = -0.3919\n"
    "z = wx + b = 0.6405\na = σ(0.6405) = 0.6549\nL = 0.05956\ndL/dz = -0.078",
    "a second pass with new names": BACKWARD + "w' = 0.5162, b' = -0.3919\n"
    "z' = w'x + b' = 0.6405\na_new = σ(z') = 0.6549\nnew L = 0.05956",
    "a second example": FORWARD + "Now x = 3.\nz = wx + b = 1.1\na = 0.7503\ndL/db = -0.04679",
    "a value recalled after an update": BACKWARD + "w = w - η dw = 0.5162\nRecall that a = 0.6457",
    "formulas first": "z = wx + b\na = σ(z)\nL = ½(a - y)²\ndL/dz = (a - y)a(1 - a)\n"
    + GIVENS
    + "z = 0.6, a = 0.6457\ndL/dz = -0.3543 × 0.2288 = -0.0811",
    "numbers only": GIVENS + "z = 0.5*2 - 0.4 = 0.6\na = 1/(1 + e^-0.6) = 0.6457\n"
    "L = ½(a - y)²\ndL/dw = -0.1621",
    "continuation lines": GIVENS + "z = w*x\n    + b\n  = 1 - 0.4\n\n  = 0.6   (so far so good)",
    "align": GIVENS + "\\begin{align}\nz &= wx + b \\\\\n &= 0.6 \\\\\n"
    "a &= \\sigma(z) \\approx 0.646\n\\end{align}",
    "own commands": "\\newcommand{\\pd}[2]{\\frac{\\partial #1}{\\partial #2}}\n"
    + FORWARD
    + "\\pd{L}{w} = -0.162",
    "spaces alone": "x=2 y=1 w=0.5   b = -0.4\nz = wx + b = 0.6",
    "sentences": "Let x = 2. w = 0.5 and b is -0.4. Then z = wx + b = 0.6, which is positive.",
    "several at once": "w1, w2 = 0.5, 0.3\nx1 = x2 = 2\nz = w1x1 + w2x2 = 1.6\ndz/dw2 = 2",
    "decimal commas": "x = 2; w = 0,5; b = 0,25\nz = w·x + b = 1,25",
    "colons": "x: 2\nw: 0.5\nLearning rate: 0.1\nL = (wx)^2 = 1\ndL/dw: 4\nw_new = 0.1",
    "a table of results": FORWARD + "| weight | old | gradient | new |\n|---|---|---|---|\n"
    "| w | 0.5 | -0.1621 | 0.5162 |\n| b | -0.4 | -0.0811 | -0.3919 |",
    "an upstream gradient": "x = 3, y = -4\nq = xy = -12\ndL/dq = 2\ndL/dx = dL/dq · y = -8",
    "adding to a gradient": "x = 3\np = 2x\nq = x^2\nf = p*q\ndp = q # 9\ndq = p # 6\n"
    "dx = 2*dp # 18\ndx += 2*x*dq # 54",
    "a slope and then the total": "x = 3\nq = x^2\nf = x*q = 27\ndf/dx = q = 9\n"
    "df/dx = q + x·2x = 27",
    "momentum": BACKWARD + "v = 0.2, β = 0.9\nv = βv + dw = 0.0179\nw = w - ηv = 0.4982",
    "ascent": "We maximise J.\nw = 1, η = 0.1\nJ = 3w^2\ndJ/dw = 6\nw = w + η dJ/dw = 1.6",
    "a side calculation": GIVENS + "wx = 0.5 × 2 = 1\nz = wx + b = 0.6\nz^2 = 0.36\ndz/dw = 2",
    "two figures": GIVENS + "z = wx + b = 0.6\na = σ(z) = 0.65\nL = ½(a - y)² = 0.063",
    "a name that is a function's too": "x = [1, 2, 6]\nvar = var(x) = 4.667\n"
    "std = sqrt(var) = 2.16\ndstd/dvar = 0.2315",
    "names of two words": "w = 2, x = 3\nnet h = wx = 6\ndata loss = (net h - 1)^2 = 25\n"
    "∂data loss/∂net h = 10",
    "a product in brackets at the end": "m = 2, e = 6\nJ = e/(2m) = 6 / (2 × 2)",
    "an index past 9": f"x = {[*range(1, 13)]}\nz = x₁₁ + x_10 = 21",
    "a large number": "z = 15\nS = exp(z) = 3269000\np = 1/S = 1/3270000 = 3.06e-7",
    "cut short": FORWARD + "da/dz = 0.228",
    "powers of ten": FORWARD + "dL/dz = -8.11e-2 = -8.11 × 10^-2 = -8.11·10⁻²",
    "a fraction": "x = 1/2, w = 1/3\nz = wx = 1/6\nL = z^2 = 1/36\ndL/dw = 2zx = 1/6",
    "an outer product": MATRIX + "δ = z - t = [-2.5, 2.5]\n∂L/∂W = δ xᵀ = [[-2.5, -5], [2.5, 5]]",
    "a transpose": MATRIX + "dz = z - t\ndx = W.T @ dz # [3.75, 3.125]",
    "an entry": MATRIX + "∂L/∂W[1,2] = -5\n∂L/∂W₂₁ = (z₂ - t₂)x₁ = 2.5",
    "a compact Jacobian": MATRIX + "∂z/∂W = x = [1, 2]\n∂z/∂x = W",
    "rows on their own lines": "W = [1 2]\n    [3 4]\nV = [1 0\n     0 2]\nU =\n 1 1\n 0 1\n"
    "Z = W V U = [1 5; 3 11]",
    "a dot product": "w = (0.5, -1), x = (2, 3)\nz = w·x + 1 = -1\ndz/dw = (2, 3)",
    "a sum with an index": "w1 = 1, w2 = 2, x1 = 3, x2 = 4\nz = Σ w_i x_i = 11\n∂z/∂w_i = x_i",
    "convolution and pooling": "x = [1, -2, 3, 4], k = [1, 2]\nc = conv(x, k) = [-3, 4, 11]\n"
    "L = max(c) = 11\ndk = [3, 4]",
    "an activation in words": "All units are sigmoids.\nz = 0.6\na = f(z) = 0.6457\nf'(z) = 0.2288",
    "cross-entropy": "z = [1, 2], y = [0, 1]\np = softmax(z) = [0.269, 0.731]\n"
    "L = -Σ y_i log p_i = 0.313\ndz = p - y = [0.269, -0.269]",
}


@pytest.mark.parametrize("habit", RIGHT)
def test_a_right_page_passes(habit):
    found = verdicts(RIGHT[habit])
    assert set(found) <= {"given", "correct"}
    assert found[-1] == "correct"


UNCHECKED = {
    "z has no formula on this page": GIVENS + "z = 0.6\na = σ(z)\nL = ½(a - y)²\ndL/dw = -0.162",
    "q has no value or formula": GIVENS + "z = wq + b = 0.6",
    "brackets do not match": GIVENS + "z = (wx + b = 0.6",
    "h2 has no formula": "w = 1, x = 2\nh1 = wx\nh2 = 0.881\nL = h1 + h2\ndL/dw = 2.21",
    "no formula for the loss": GIVENS + "z = wx + b\na = σ(z)\ndL/dz = 0.3",
    "kink": "w = 0, x = 2\nL = relu(wx)\ndL/dw = 2",
    "no learning rate": "w = 1\nL = w^2\ndL/dw = 2\nw_new = 0.8",
    "Nothing here says how −0.171 is found": FORWARD + "So the answer comes to -0.171",
    "is a vector of 2": MATRIX + "dL/dz = 2.5",
    "I cannot tell what is claimed": BACKWARD + "Setting dL/dw = 0 would give the minimum.",
    "do not fit together": MATRIX + "v = [1, 2, 3]\nu = W @ v = [1, 2]",
    "check for a transpose": MATRIX + "v = [1, 2, 3]\nu = W @ v",
    "z has no formula": GIVENS + "z = 0.5*2.6 - 0.4 = 0.9",
}


@pytest.mark.parametrize("reason", UNCHECKED)
def test_what_cannot_be_checked_is_neither_passed_nor_blamed(reason):
    report = check_page(UNCHECKED[reason])
    assert not report.passes
    assert not report.having("wrong")
    assert reason in report.lines[-1].says


WRONG = {
    "dL/dz = (a - y)·z(1 - z) = -0.085": ("rule", "sigmoid-slope-of-z"),
    "dL/dz = (a - y)·a = -0.2288": ("rule", None),
    "dL/dz = (a - y)a(1 - a) = -0.3543 × 0.6 × 0.3543 = -0.0753": (
        "substitution",
        "wrong-number-used",
    ),
    "dL/da = a - y = 0.6457 + 1 = 1.6457": ("substitution", "sign-slip"),
    "dL/da = a - y = 0.6457 - 1 = 0.3543": ("arithmetic", "sign-slip"),
    "dL/da = a - y = 0.6457 - 1 = -0.03543": ("arithmetic", "point-moved"),
    "dL/da = a - y = 0.6457 - 1 = -0.4543": ("arithmetic", "arithmetic-slip"),
    "dL/da = a - y = 0.6457 + 1 = -0.3543": ("substitution", "sign-slip"),
    "c = -ln(a) = 0.19": ("arithmetic", "log-base-ten"),
    "3 × 0.4 = 1.5": ("arithmetic", "arithmetic-slip"),
}


@pytest.mark.parametrize("line", WRONG)
def test_the_kind_of_a_wrong_line(line):
    found, (kind, mistake) = last(FORWARD + line), WRONG[line]
    assert (found.line, found.verdict, found.kind) == (5, "wrong", kind)
    assert not mistake or mistake in found.mistakes


@pytest.mark.parametrize(
    "later",
    ["dL/dz = -0.3543 × 0.24 = -0.085", "dL/dz = dL/da · da/dz = -0.085", "dL/dw = -0.17"],
)
def test_later_lines_follow_from_a_wrong_local_slope(later):
    assert verdicts(f"{FORWARD}da/dz = z(1 - z) = 0.24\n{later}")[-2:] == [
        "wrong",
        "follow-through",
    ]


def test_a_second_slip_is_found_too():
    page = f"{FORWARD}dL/dz = -0.085\ndL/dw = dL/dz · x = -0.085 × 2 = -0.71"
    assert verdicts(page)[-2:] == ["wrong", "wrong"]


def test_a_weight_that_was_already_updated_is_not_the_one_to_go_back_through():
    page = "x = 2, w = 0.5, v = 3, η = 0.1\nh = wx\nL = (vh)^2\ndv = 6\nv = v - η dv = 2.4\n"
    assert last(page + "dw = 2vh·v·x = 6 × 3 × 2 = 36").verdict == "correct"
    assert last(page + "dw = 2vh·v·x = 6 × 2.4 × 2 = 28.8").verdict == "wrong"


def test_rounding_too_early_is_imprecise_and_says_where():
    found = last(GIVENS + "z = wx + b\na = σ(z) = 0.65\nL = ½(a - y)² = ½(0.35)² = 0.06125")
    assert found.verdict == "imprecise"
    assert "line 3" in found.says


def test_the_answer_is_in_the_students_own_names():
    found = last("inp = 3, gain_1 = 2\nnet_o = gain_1*inp\ncost = net_o^2\ndcost/dgain_1 = 12")
    assert found.should_be == "dcost/dgain_1 = ∂cost/∂net_o · inp = 12 × 3 = 36"


def test_code_is_never_run(tmp_path):
    report = check_page(f"x = 2\ny = open({str(tmp_path / 'made')!r}, 'w')  # 3\nz = exit(x)  # 4")
    assert not report.passes
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("result", "verdict"),
    [("-0.00113", "correct"), ("0.0015", "imprecise"), ("0.00068", "wrong"), ("-0.00136", "wrong")],
)
def test_a_result_far_from_the_right_one_passes_only_if_rounding_gives_it(result, verdict):
    # f = 1.602633. Kept as 1.60, it makes e = 0.0015.
    page = "x = 2, y = 1.6015\nA1 = sigmoid(0.7*x + 0.1)\nA2 = sigmoid(-0.4*x + 0.3)\n"
    assert last(f"{page}f = 1.3*A1 + 0.9*A2 + 0.2\ne = y - f\ne = {result}\n").verdict == verdict


@pytest.mark.parametrize(
    ("result", "mistake"), [("[-9, 0]", "mask-reversed"), ("[-9, 4.5]", "slope-omitted")]
)
def test_a_cause_reproduces_every_entry(result, mistake):
    page = "z = [-1, 3.5], y = 1, W = [2, -1]\nh = relu(z) = [0, 3.5]\nf = W·h = -3.5\n"
    page += f"J = ½(f - y)² = 10.125\ndJ/dh = [-9, 4.5]\ndJ/dz = {result}\n"
    named = last(page).mistakes
    assert named[0] == mistake
    assert ("mask-reversed" in named) == (mistake == "mask-reversed")
