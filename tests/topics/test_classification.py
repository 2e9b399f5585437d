import math
import re

import pytest
from pytest import approx

from tests.topics.reading import draws, given, keys_by_name, marked, right_option


def sigmoid(z):
    return 1 / (1 + math.exp(-z))


def logit(f):
    return math.log(f / (1 - f))


def softmax(z):
    return [math.exp(one) / sum(map(math.exp, z)) for one in z]


def cross_entropy(f, y):
    return -math.log(f if y else 1 - f)


def slope(function, at):
    return approx((function(at + 1e-6) - function(at - 1e-6)) / 2e-6, rel=1e-5, abs=1e-7)


def softmax_slopes(z, right):
    def loss(k):
        return lambda value: -math.log(softmax([*z[:k], value, *z[k + 1 :]])[right])

    return [slope(loss(k), z[k]) for k in range(len(z))]


@pytest.mark.parametrize("kind", ["sigmoid-output", "the-long-way", "confidently-wrong"])
def test_gradients_at_a_sigmoid_match_finite_differences(kind):
    for question in draws("classification", kind):
        f, y = given(question)["f"], given(question)["y"]
        half = 0.5 if "½" in question.text else 1
        expected = {
            "R": approx(cross_entropy(f, y)),
            "dR/df": slope(lambda f, y=y: cross_entropy(f, y), f),
            "df/dz": slope(sigmoid, logit(f)),
            "dR/dz": slope(lambda z, y=y: cross_entropy(sigmoid(z), y), logit(f)),
            "dQ/dz": slope(lambda z, y=y, half=half: half * (y - sigmoid(z)) ** 2, logit(f)),
        }
        assert keys_by_name(question) == {name: expected[name] for name in keys_by_name(question)}


def logistic_loss(numbers, name):
    def loss(value):
        n = numbers | {name: value}
        return cross_entropy(sigmoid(n["b"] + n["w1"] * n["x1"] + n["w2"] * n["x2"]), n["y"])

    return loss


@pytest.mark.parametrize("kind", ["sigmoid-chain", "gradient-formula"])
def test_a_logistic_models_gradients_match_finite_differences(kind):
    for question in draws("classification", kind):
        numbers = given(question)
        asked = [name for name in ("b", "w1", "w2") if f"dR/d{name}" in keys_by_name(question)]
        assert asked
        for name in asked:
            expected = slope(logistic_loss(numbers, name), numbers[name])
            assert keys_by_name(question)[f"dR/d{name}"] == expected


def test_the_formula_is_accepted_with_or_without_the_sigmoid_written_out():
    for question in draws("classification", "gradient-formula", 6):
        x = f"x{question.parts[1].name[-1]}"
        for formula in (f"(f - y)*{x}", f"{x}*(sigmoid(z) - y)"):
            assert marked(question, "formula", formula).verdict == "correct"
        twice = marked(question, "formula", f"(f - y)*f*(1 - f)*{x}")
        assert list(twice.mistakes) == ["slope-counted-twice"]


def test_softmax_shares_add_the_exponentials():
    for question in draws("classification", "softmax-share"):
        z = given(question)["z"]
        share = softmax(z)[int(question.parts[1].name[1]) - 1]
        assert list(keys_by_name(question).values()) == approx([sum(map(math.exp, z)), share])


def test_softmax_loss_and_gradient_match_finite_differences():
    for question in draws("classification", "softmax-output"):
        f, right = given(question)["f"], given(question)["y"].index(1)
        assert sum(f) == approx(1)
        assert f"true class is {right + 1}" in question.text
        assert keys_by_name(question)["R"] == approx(-math.log(f[right]))
        assert keys_by_name(question)["dR/dz"] == softmax_slopes([math.log(p) for p in f], right)


def test_descent_raises_only_the_right_logit():
    for question in draws("classification", "softmax-chain"):
        right = int(re.search(r"true class is (\d)", question.text)[1]) - 1
        *_, at_logits, at_weights = keys_by_name(question).values()
        assert at_logits == softmax_slopes(given(question)["z"], right)
        unit = int(re.search(r"class (\d)", question.parts[3].prompt)[1]) - 1
        assert at_weights == approx([at_logits[unit] * x for x in given(question)["x"]])
        assert [gradient < 0 for gradient in at_logits] == [k == right for k in range(3)]
        pushes = f"Class {right + 1}'s goes up, and the other two go down."
        assert right_option(question) == pushes


def test_a_student_who_uses_only_the_table_is_marked_correct():
    for question in draws("classification", "softmax-layer", 60):
        numbers = given(question)
        table = {float(call.args[0].value): float(value) for call, value in question.lookups}
        x = numbers["x"]
        powers = [table[row[0] * x[0] + row[1] * x[1]] for row in numbers["W"]]
        delta = [power / sum(powers) - y for power, y in zip(powers, numbers["y"], strict=True)]
        answer = [[float(f"{d * one:.3g}") for one in x] for d in delta]
        assert marked(question, "dR/dW", answer).verdict == "correct"


@pytest.mark.parametrize("kind", ["sigmoid-chain", "gradient-formula", "hidden-layer"])
def test_the_sigmoids_value_is_supplied(kind):
    assert all(question.lookups for question in draws("classification", kind, 60))


def test_the_written_questions_hold():
    (worst,) = draws("classification", "largest-loss", 1)
    losses = {o.text: -math.log(float(o.text.split(",")[0])) for o in worst.parts[0].options}
    assert right_option(worst) == max(losses, key=losses.get)
    for question in draws("classification", "guessing-loss", 8):
        f = softmax([1.5] * int(question.working["C"]))[0]
        assert keys_by_name(question) == approx({"f": f, "R": -math.log(f)})
    for question in draws("classification", "gradients-add-to-zero", 8):
        first = [float(question.working[name]) for name in ("g1", "g2")]
        z = [math.log(f) for f in (*first, 1 - sum(first))]
        assert [*first, keys_by_name(question)["g3"]] == softmax_slopes(z, 2)
