import re
from itertools import pairwise

import pytest

from backprop_tutor.marking.attempt import Attempt
from tests.topics.stepping import assert_named, assert_right, cases, listed, right_option


def path(theta, gradient_at, rounds, eta, alpha):
    """Written with the last two positions, and no velocity."""
    thetas = [theta, theta]
    for t in range(rounds):
        now, before = thetas[-1], thetas[-2]
        thetas.append(now - eta * gradient_at(t, now) + alpha * (now - before))
    return thetas[1:]


def slope_in(text):
    size = float(re.search(r"L\s=\s([\d.]*)θ²", text)[1] or 1)
    return lambda _, theta: 2 * size * theta


def test_one_update_follows_from_the_numbers_shown():
    for question, n in cases("momentum", 1, "next-update"):
        v = n("alpha") * n("v1") - n("eta") * n("g2")
        assert_right(question, "v2", v)
        assert_right(question, "theta2", n("theta1") + v)


def test_each_wrong_rule_is_named():
    for question, n in cases("momentum", 1, "next-update"):
        alpha, eta, v, g = map(n, ("alpha", "eta", "v1", "g2"))
        assert_named(question, "v2", -alpha * v - eta * g, "momentum-subtracted")
        assert_named(question, "v2", eta * (alpha * v - g), "momentum-times-rate")
        assert_named(question, "v2", alpha * v - eta * (1 - alpha) * g, "momentum-averaged")
        assert_named(question, "theta2", n("theta1") + v, "old-velocity")


@pytest.mark.parametrize(("level", "kind"), [(1, "from-rest"), (2, "three-steps"), (3, "unrolled")])
def test_handed_gradients_give_the_same_updates_as_the_two_position_form(level, kind):
    for question, n in cases("momentum", level, kind):
        g = listed(n, "g")
        thetas = path(n("theta0"), lambda t, _, g=g: g[t], len(g), n("eta"), n("alpha"))
        assert listed(n, "theta") == pytest.approx(thetas[1:])
        assert_right(question, f"v{len(g)}", thetas[-1] - thetas[-2])


def test_each_gradient_is_taken_where_its_step_starts():
    for question, n in cases("momentum", 2, "two-steps"):
        slope = slope_in(question.text)
        assert_right(question, "theta2", path(n("theta0"), slope, 2, n("eta"), n("alpha"))[2])
        assert_named(question, "g2", slope(0, n("theta0")), "stale-gradient")


def test_an_overshoot_is_blamed_on_momentum_only_if_plain_descent_has_none():
    seen = set()
    for question, n in cases("momentum", 3, "overshoot"):
        slope = slope_in(question.text)
        real, plain = (path(n("theta0"), slope, 3, n("eta"), a) for a in (n("alpha"), 0))
        passes, plain_passes = (min(run) < 0 < max(run) for run in (real, plain))
        expected = "No" if not passes else "Yes, but" if plain_passes else "Yes, and"
        assert right_option(question).startswith(expected)
        assert_right(question, "theta3", real[3])
        seen.add(expected)
    assert len(seen) == 3


def test_the_plotted_run_has_the_shape_that_its_alpha_is_said_to_give():
    for question, _ in cases("momentum", 2, "reading-a-run"):
        thetas = [theta for _, theta in question.figures[0].series[0].points]
        swings = any(a * b < 0 for a, b in pairwise(thetas))
        grows = max(map(abs, thetas[15:])) > 1.5 * abs(thetas[0])
        assert right_option(question) == ("α = 1.1" if grows else "α = 0.8" if swings else "α = 0")


def test_the_unrolled_formula_may_be_multiplied_out():
    for question, _ in cases("momentum", 3, "unrolled", 3):
        typed = "alpha^2 v1 - eta*(alpha g2 + g3)"
        assert Attempt(question).mark(question.parts[0], typed).verdict == "correct"


def test_the_top_speed_is_where_a_long_run_settles():
    for question, n in cases("momentum", 3, "top-speed"):
        thetas = path(0, lambda *_, n=n: n("g"), 600, n("eta"), n("alpha"))
        assert_right(question, "v", thetas[-1] - thetas[-2])
