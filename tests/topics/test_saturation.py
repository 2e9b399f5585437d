import math

import pytest

from backprop_tutor.marking.attempt import Attempt
from tests.support import of_kind
from tests.topics.small_floats import (
    FloatNetwork,
    assert_keys_match,
    givens,
    key,
    near,
    right_option,
    sigmoid,
    slope,
)

NETWORKS = pytest.mark.parametrize(
    ("level", "kind"), [(2, "saturated-unit"), (3, "saturated-network")]
)


def questions(level, kind):
    return of_kind("saturation", level, kind, 40)


def slope_at_output(a):
    return slope(sigmoid, math.log(a / (1 - a)))


def growth(factor):
    return "holds" if abs(factor) == near(1) else "vanishes" if abs(factor) < 1 else "explodes"


@pytest.mark.parametrize(
    ("level", "kind"), [(1, "tiny-slope"), (2, "along-a-chain"), (3, "chain-formula")]
)
def test_a_chains_gradient_is_the_product_of_its_slopes_and_weights(level, kind):
    for question in questions(level, kind):
        g, expected = givens(question), {}
        gradient = g.get("g") or g.get("dR/dA3") or g["dR/dA1"]
        for k in (k for k in (3, 2, 1) if f"A{k}" in g):
            expected[f"dA{k}/dz{k}"] = slope_at_output(g[f"A{k}"])
            gradient *= g.get(f"w{k + 1}", 1) * expected[f"dA{k}/dz{k}"]
            expected[f"dR/dz{k}"] = gradient
        assert_keys_match(question, expected)


def test_the_chain_formula_is_accepted_in_another_order():
    question = questions(3, "chain-formula")[0]
    typed = "w2*w3*g*(A1 - A1^2)*(A2 - A2^2)"
    assert Attempt(question).mark(question.parts[0], typed).verdict == "correct"


def test_the_right_point_has_the_smallest_slope():
    for question in questions(1, "flattest-point"):
        texts = [option.text for option in question.parts[0].options]
        flattest = min(texts, key=lambda text: slope(sigmoid, float(text[4:].replace("−", "-"))))
        assert right_option(question) == flattest


@pytest.mark.parametrize(("level", "kind"), [(1, "repeated-factor"), (3, "deep-chain")])
def test_a_deep_chain_multiplies_once_for_each_layer(level, kind):
    seen = set()
    for question in questions(level, kind):
        g = givens(question)
        factor = g.get("factor") or g["w"] * (slope_at_output(g["A"]) if "A" in g else 1)
        result = math.prod([g["g"], *[factor] * int(g["n"])])
        assert_keys_match(question, {"factor": factor, "result": result})
        assert growth(factor) in right_option(question)
        seen.add(growth(factor))
    assert seen >= {"vanishes", "explodes"}


def test_a_sigmoid_chain_can_vanish_hold_or_explode():
    chains = (q for q in of_kind("saturation", 3, "deep-chain", 150) if "A" in givens(q))
    assert {growth(key(q, "factor")) for q in chains} == {"vanishes", "holds", "explodes"}


@NETWORKS
def test_the_saturated_unit_learns_much_more_slowly(level, kind):
    for question in questions(level, kind):
        values = FloatNetwork(question).values()
        assert_keys_match(question, values)
        flat = max((1, 2), key=lambda k: abs(key(question, f"z{k}")))
        assert f"nit {flat} is saturated" in question.parts[-1].why
        assert 5 * abs(values[f"dR/dw{flat}1"]) < abs(values[f"dR/dw{3 - flat}1"])


def test_working_from_the_printed_table_of_sigmoids_is_marked_correct():
    for question in questions(3, "saturated-network"):
        g, network = givens(question), FloatNetwork(question)
        table = {float(call.args[0].value): float(value) for call, value in question.lookups}
        a1, a2 = (table[network.z(g, k, g["x"])] for k in (1, 2))
        e = g["y"] - g["beta0"] - g["beta1"] * a1 - g["beta2"] * a2
        for part, a, beta in zip(question.parts, (a1, a2), (g["beta1"], g["beta2"]), strict=True):
            typed = f"{-2 * network.scale * e * beta * a * (1 - a) * g['x']:.3g}"
            assert Attempt(question).mark(part, typed).verdict == "correct"


def test_the_balancing_weight_undoes_the_slope():
    for question in questions(3, "weight-that-balances"):
        assert key(question, "w") * slope_at_output(key(question, "A")) == near(1)
