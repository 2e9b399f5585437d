from math import copysign, sqrt

import pytest

from tests.topics.stepping import assert_named, assert_right, cases, listed, mark, right_option


def weighted_mean(values, beta):
    """A corrected average is a mean in which each older value counts β times as much."""
    weights = [beta**age for age in reversed(range(len(values)))]
    return sum(w * value for w, value in zip(weights, values, strict=True)) / sum(weights)


def expected(n):
    found, theta = {}, n("theta0")
    for t in range(1, len(listed(n, "g")) + 1):
        seen = listed(n, "g")[:t]
        m, v = weighted_mean(seen, n("beta1")), weighted_mean([g * g for g in seen], n("beta2"))
        theta -= n("eta") * m / sqrt(v)
        found |= {f"mhat{t}": m, f"vhat{t}": v, f"theta{t}": theta}
        found |= {f"m{t}": m * (1 - n("beta1") ** t), f"v{t}": v * (1 - n("beta2") ** t)}
    return found


@pytest.mark.parametrize(
    ("level", "kind"),
    [
        (1, "running-averages"),
        (1, "correcting"),
        (2, "first-step"),
        (2, "second-step"),
        (3, "two-steps"),
    ],
)
def test_keys_are_exact_and_agree_with_weighted_means(level, kind):
    for question, n in cases("adam", level, kind, 20):
        for part in question.parts:
            assert_right(question, part.name, expected(n)[part.name])
            assert question.equation(part.quantity)[1] == "="


def test_each_wrong_correction_is_named():
    for question, n in cases("adam", 1, "correcting"):
        assert_named(question, "mhat2", n("m2"), "no-bias-correction")
        assert_named(question, "vhat2", n("v2") / (1 - n("beta2")), "correction-without-power")


def test_a_step_divides_by_the_root_and_a_dropped_root_is_named():
    for question, n in cases("adam", 1, "finishing-a-step"):
        assert_right(question, "theta2", n("theta1") - n("eta") * n("mhat2") / sqrt(n("vhat2")))
        wrong = n("theta1") - n("eta") * n("mhat2") / n("vhat2")
        assert_named(question, "theta2", wrong, "root-dropped")


def test_carrying_on_from_a_corrected_average_is_named():
    for question, n in cases("adam", 3, "two-steps"):
        beta = n("beta1")
        wrong = (beta * n("g1") + (1 - beta) * n("g2")) / (1 - beta**2)
        # It is rare, so a round number such as −5 gets it only as a guess.
        ((cause,), *_) = mark(question, "mhat2", wrong).diagnosis.explanations
        assert cause.mistake.id == "corrected-carried"


def test_the_first_step_is_the_sign_step():
    for question, n in cases("adam", 3, "uneven-gradients"):
        pairs = zip(listed(n, "theta"), listed(n, "g"), strict=True)
        assert_right(question, "new_theta", [theta - copysign(n("eta"), g) for theta, g in pairs])
        assert "sign" in right_option(question)


def test_without_correction_the_first_move_does_not_depend_on_the_gradient():
    for question, n in cases("adam", 3, "uncorrected-first-move"):
        assert_right(question, "distance", n("eta") * (1 - n("beta1")) / sqrt(1 - n("beta2")))
