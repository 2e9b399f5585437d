"""The whole loss is written as one expression, and sympy differentiates it."""

import pytest
import sympy

from tests.solver.support import assert_holds, random_graph, random_network, run_graph, solved


class Point:
    """Symbols with values. A kink is replaced by the side of it that the point is on."""

    def __init__(self):
        self.values = {}

    def symbol(self, value):
        symbol = sympy.Symbol(f"p{len(self.values)}")
        self.values[symbol] = sympy.Float(str(value), 30)
        return symbol

    def value(self, expression):
        return float(sympy.sympify(expression).xreplace(self.values))

    def slope(self, expression, symbol):
        return self.value(sympy.diff(expression, symbol))

    def functions(self):
        return {
            name: getattr(sympy, name) for name in ("exp", "ln", "sqrt", "sin", "cos", "tanh")
        } | {
            "sigmoid": lambda z: 1 / (1 + sympy.exp(-z)),
            "linear": lambda z: z,
            "relu": lambda z: z if self.value(z) > 0 else sympy.S.Zero,
            "abs": lambda z: max(z, -z, key=self.value),
            "max": lambda *items: sympy.S(max(items, key=self.value)),
            "min": lambda *items: sympy.S(min(items, key=self.value)),
        }


def activated(sums, activation, point):
    if activation == "softmax":
        return [sympy.exp(z) / sum(map(sympy.exp, sums)) for z in sums]
    return [point.functions()[activation](z) for z in sums]


def loss_of(problem, layers, point):
    last = problem["layers"][-1]["activation"]
    terms = []
    for row, targets in zip(problem["x"], problem["y"], strict=True):
        row = [point.symbol(x) for x in row]
        for given, layer in zip(problem["layers"], layers, strict=True):
            sums = sympy.Matrix(layer["weights"]) * sympy.Matrix(row)
            sums += sympy.Matrix(layer["biases"] or [0] * len(sums))
            row = activated(list(sums), given["activation"], point)
        pairs = list(zip(map(point.symbol, targets), row, strict=True))
        if problem["loss"] != "cross-entropy":
            terms += [(y - f) ** 2 / (1 if problem["loss"] == "squared" else 2) for y, f in pairs]
        elif last == "softmax":
            terms.append(-sum(y * sympy.ln(f) for y, f in pairs))
        else:
            terms += [-y * sympy.ln(f) - (1 - y) * sympy.ln(1 - f) for y, f in pairs]
    squares = sum(w**2 for layer in layers for row in layer["weights"] for w in row)
    count = len(terms) if problem["reduce"] == "mean" else 1
    return sum(terms) / count + problem["ridge"] * squares


def each_parameter(function, layers):
    return [
        {
            "weights": [[function(weight) for weight in row] for row in layer["weights"]],
            "biases": [function(bias) for bias in layer["biases"]],
        }
        for layer in layers
    ]


@pytest.mark.parametrize("seed", range(40))
def test_a_random_networks_gradients_are_its_losss_derivatives(seed, tmp_path):
    problem, point = random_network(seed, widest=2, trained=False), Point()
    layers = each_parameter(point.symbol, problem["layers"])
    loss = loss_of(problem, layers, point)
    gradients = each_parameter(lambda symbol: point.slope(loss, symbol), layers)
    assert_holds(solved(problem, tmp_path), {"loss": point.value(loss), "gradients": gradients})


@pytest.mark.parametrize("seed", range(144))
def test_a_random_graphs_gradients_are_its_outputs_derivatives(seed, tmp_path):
    problem, point = random_graph(seed, most_nodes=4, trained=False), Point()
    inputs = {name: point.symbol(value) for name, value in problem["inputs"].items()}
    output = run_graph(problem, inputs, point.functions())
    gradients = {name: point.slope(output, symbol) for name, symbol in inputs.items()}
    assert_holds(solved(problem, tmp_path), {"value": point.value(output), "gradients": gradients})
