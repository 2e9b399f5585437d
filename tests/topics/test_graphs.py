import pytest
import sympy
from pytest import approx

from backprop_tutor.notation.printing import SOURCE
from tests.topics.reading import draws, given, keys_by_name, marked

FUNCTIONS = {"max": sympy.Max, "relu": lambda z: sympy.Max(z, 0)}


def written_out(graph, name, *, kept=None):
    """A node in terms of the inputs, and of one other node that is kept as a symbol."""
    expression = sympy.Symbol(name)
    for node, formula in reversed(graph.nodes):
        if node != kept:
            parsed = sympy.sympify(SOURCE.text(formula), FUNCTIONS)
            expression = expression.subs(sympy.Symbol(node), parsed)
    return expression


def by_sympy(graph, name):
    at = dict(graph.inputs + graph.constants)
    at |= {node: written_out(graph, node).subs(at) for node, _ in graph.nodes}
    if name.startswith("new_"):
        return at["w"] - graph.update.rate * by_sympy(graph, "dR/dw")
    if "/" not in name:
        return at[name]
    output, moved = (half[1:] for half in name.split("/"))
    return written_out(graph, output, kept=moved).diff(moved).subs(at)


@pytest.mark.parametrize(
    "kind",
    ["one-node", "two-paths", "node-by-node", "shared-weight", "tangled-graph", "shared-step"],
)
def test_keys_match_sympys_differentiation(kind):
    for question in draws("graphs", kind, 14):
        expected = {
            name: float(by_sympy(question.problem, name)) for name in keys_by_name(question)
        }
        assert keys_by_name(question) == approx(expected)


def test_the_shared_weights_formula_is_accepted_however_it_is_factored():
    for question in draws("graphs", "shared-step", 6):
        two = 1 if "0.5" in SOURCE.text(question.problem.nodes[-1][1]) else 2
        for paths in ("h + w*x", "2*w*x + b"):
            assert marked(question, "formula", f"{two}*(f - y)*({paths})").verdict == "correct"
        assert "one-path-kept" in marked(question, "formula", f"{two}*(f - y)*h").mistakes


def convolution_loss(numbers):
    w, x = numbers["w"], numbers["x"]
    z = [w[0] * x[k] + w[1] * x[k + 1] for k in range(len(x) - 1)]
    if "y" in numbers:
        return sum((y - one) ** 2 for y, one in zip(numbers["y"], z, strict=True)) / 2
    return sum(slope * one for slope, one in zip(numbers["dR/dz"], z, strict=True))


@pytest.mark.parametrize("kind", ["short-convolution", "convolution", "whole-convolution"])
def test_a_convolutions_gradients_match_central_differences(kind):
    for question in draws("graphs", kind):
        for name, key in keys_by_name(question).items():
            losses = []
            for nudge in (1, -1):
                numbers = given(question)
                numbers[name[-2]][int(name[-1]) - 1] += nudge
                losses.append(convolution_loss(numbers))
            assert key == (losses[0] - losses[1]) / 2


def test_each_wrong_way_to_combine_a_shared_weights_paths_is_named():
    for question in draws("graphs", "short-convolution"):
        (name,), numbers = keys_by_name(question), given(question)
        inputs = numbers["x"][int(name[-1]) - 1 :]
        first, second = (slope * x for slope, x in zip(numbers["dR/dz"], inputs, strict=False))
        for mistake, answer in (
            ("one-path-kept", second),
            ("paths-multiplied", first * second),
            ("paths-averaged", (first + second) / 2),
        ):
            assert next(iter(marked(question, name, answer).mistakes)) == mistake


def test_the_templates_match_sympys_differentiation():
    x = sympy.Symbol("x")
    for question in draws("graphs", "skip-connection", 8):
        loss = question.working["g"] * (x + question.working["slope"] * x)
        assert keys_by_name(question) == approx({"dR/dx": float(loss.diff(x))})
    for question in draws("graphs", "why-paths-add", 8):
        p, q = (100 * question.working[name] * x for name in "ab")
        assert keys_by_name(question) == approx({"slope": float((p + q).diff(x))})
