import pytest
from sympy import Matrix, diag

from tests.topics.reading import draws, given, keys_by_name, marked


def columns(question):
    return {name: Matrix(value) for name, value in given(question).items()}


def assert_keys(question, **expected):
    found = [[float(cell) for cell in Matrix(key)] for key in keys_by_name(question).values()]
    assert found == [[float(cell) for cell in value] for value in expected.values()]
    assert [Matrix(key).shape for key in keys_by_name(question).values()] == [
        value.shape for value in expected.values()
    ]


def jacobian(z):
    return diag(*(int(bool(entry > 0)) for entry in z))


def test_the_weights_gradient_is_the_outer_product():
    for question in draws("layers", "weight-gradient"):
        n = columns(question)
        assert_keys(question, weights=n["delta"] * n["x"].T, biases=n["delta"])


def test_the_inputs_gradient_uses_the_transpose():
    for question in draws("layers", "input-gradient"):
        n = columns(question)
        assert_keys(question, inputs=n["W"].T * n["delta"])


def test_a_missed_transpose_is_named():
    squares = [q for q in draws("layers", "input-gradient") if columns(q)["W"].is_square]
    assert squares
    for question in squares:
        n = columns(question)
        mark = marked(question, "dR/dx", [float(cell) for cell in n["W"] * n["delta"]])
        assert list(mark.mistakes) == ["transpose-missed"]


def test_relus_jacobian_blanks_the_units_that_are_off():
    for question in draws("layers", "through-relu"):
        n = columns(question)
        slopes = jacobian(n["z"])
        assert_keys(question, diagonal=slopes.diagonal().T, delta=slopes * n["dR/dA"])
        by_gradient = [max(float(entry), 0) for entry in n["dR/dA"]]
        assert "mask-from-gradient" in marked(question, "delta", by_gradient).mistakes
    for question in draws("layers", "whole-jacobian", 8):
        assert_keys(question, whole=jacobian([question.working[z] for z in ("z1", "z2")]))


def test_a_whole_layer_chains_the_three_rules():
    for question in draws("layers", "whole-layer"):
        n = columns(question)
        delta = jacobian(n["z"]) * n["dR/dA"]
        assert_keys(question, delta=delta, weights=delta * n["x"].T, inputs=n["W"].T * delta)


@pytest.mark.parametrize("kind", ["two-layers", "both-matrices"])
def test_two_layers_match_the_matrix_formulas(kind):
    for question in draws("layers", kind):
        n = columns(question)
        slopes = jacobian(n["W1"] * n["x"])
        hidden = slopes * n["W1"] * n["x"]
        last = (n["W2"] * hidden - n["y"]) * (1 if "½" in question.rules else 2)
        first = slopes * n["W2"].T * last
        expected = {
            "delta2": last,
            "dR/dW2": last * hidden.T,
            "delta1": first,
            "dR/dW1": first * n["x"].T,
        }
        assert_keys(question, **{name: expected[name] for name in keys_by_name(question)})


def test_a_batch_adds_its_outer_products():
    for question in draws("layers", "batch-of-two"):
        n = columns(question)
        first, second = (n[f"delta_ex{k}"] * n[f"x_ex{k}"].T for k in (1, 2))
        assert_keys(question, weights=first + second, biases=n["delta_ex1"] + n["delta_ex2"])
        for alone in (first, second):
            typed = [[float(cell) for cell in row] for row in alone.tolist()]
            assert "one-example-kept" in marked(question, "dR/dW", typed).mistakes


def test_shapes_are_those_of_the_products():
    for question in draws("layers", "shapes"):
        inputs, units = (int(word) for word in question.text.split() if word.isdigit())
        x, delta = Matrix.ones(inputs, 1), Matrix.ones(units, 1)
        at_weights = delta * x.T
        assert list(keys_by_name(question).values()) == [
            list(at_weights.shape),
            len(at_weights.T * delta),
        ]
