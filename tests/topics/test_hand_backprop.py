"""The forward, backprop and gd-step topics."""

import math
from random import Random

import pytest

from backprop_tutor.banks.builtin.deck import generators
from backprop_tutor.notation.numbers import exact
from backprop_tutor.topics.index import LEVELS
from backprop_tutor.topics.random_draws import Constraints, fair_draw
from tests.support import of_kind
from tests.topics.reading import draws, given, keys
from tests.topics.small_floats import (
    FloatNetwork,
    assert_keys_match,
    givens,
    key,
    right_option,
    sigmoid,
)

NETWORK_KINDS = [
    (topic, level, kind)
    for topic in ("forward", "backprop", "gd-step")
    for level in LEVELS
    for kind in generators(topic, level)
    if kind not in ("another-input", "through-a-sigmoid")
]


def switch(before, after):
    was, now = ("on" if z > 0 else "off" for z in (before, after))
    return f"It was {was}, and it {'stayed' if was == now else 'switched'} {now}."


@pytest.mark.parametrize(("topic", "level", "kind"), NETWORK_KINDS)
def test_the_keys_match_plain_floats(topic, level, kind):
    for question in of_kind(topic, level, kind, 30):
        assert_keys_match(question, FloatNetwork(question).values())


@pytest.mark.parametrize(("topic", "letters"), [("forward", "zAfe"), ("backprop", "e∂∂∂")])
def test_the_lines_are_right_up_to_the_slip_and_wrong_from_there_on(topic, letters):
    seen = set()
    for question in of_kind(topic, 2, "find-the-slip", 60):
        values, part = FloatNetwork(question).values(), question.parts[0]
        assert "".join(option.text.split()[1][0] for option in part.options) == letters
        for at, option in enumerate(part.options):
            _, name, _, number = option.text.translate(str.maketrans("∂₁₂−", "d12-")).split()
            is_right = float(number) == pytest.approx(values[name], rel=0.01)
            assert is_right == (at < part.right)
        seen.add(part.right)
    assert seen == {0, 1, 2, 3}


@pytest.mark.parametrize(("level", "kind"), [(1, "before-and-after"), (3, "overshoot")])
def test_a_step_may_stop_short_pass_the_target_or_raise_the_loss(level, kind):
    seen = set()
    for question in of_kind("gd-step", level, kind, 30):
        values = FloatNetwork(question).values()
        share_left = values["new_e"] / values["e"]
        assert share_left < 1
        effect = "short" if share_left > 0 else "still fell" if share_left > -1 else "so far past"
        assert effect in right_option(question)
        seen.add(effect)
    assert len(seen) == 3


def test_a_step_can_switch_a_unit_off_for_its_own_input():
    seen = set()
    for question in of_kind("gd-step", 3, "switching", 40):
        values, new_z = FloatNetwork(question).values(), question.asked[-1]
        assert right_option(question) == switch(values[new_z.removeprefix("new_")], values[new_z])
        seen.add(right_option(question))
    assert switch(1, -1) in seen


def test_a_step_on_one_example_can_switch_a_unit_on_for_another():
    seen = set()
    for question in of_kind("gd-step", 2, "another-input", 30):
        g = givens(question)
        assert g["b"] + g["w"] * g["dR/dw"] / g["dR/db"] > 0
        b, w = (g[name] - g["eta"] * g[f"dR/d{name}"] for name in "bw")
        z, new_z = g["b"] + g["w"] * g["x"], b + w * g["x"]
        assert_keys_match(question, {"z": z, "new_b": b, "new_w": w, "new_z": new_z})
        assert right_option(question) == switch(z, new_z)
        seen.add(right_option(question))
    assert seen >= {switch(-1, 1), switch(1, -1)}


def test_a_pool_with_zero_in_it_never_cuts_a_unit_off_from_the_loss():
    maker, random = generators("forward", 1)["one-unit"], Random(0)
    constraints = Constraints(pools={"weights": [exact(w) for w in (0, 2, -3)]})
    for _ in range(20):
        question = fair_draw(maker, random, constraints)
        assert key(question, "beta1") * key(question, "beta2") != 0


def test_a_gradient_through_a_lone_sigmoid_matches_a_finite_difference():
    for question in draws("backprop", "through-a-sigmoid"):
        arriving, outgoing, activation = given(question).values()
        z = math.log(activation / (1 - activation))
        slope = (sigmoid(z + 1e-6) - sigmoid(z - 1e-6)) / 2e-6
        assert keys(question) == [pytest.approx(arriving * outgoing * slope)]
