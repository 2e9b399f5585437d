import pytest

from backprop_tutor.marking.attempt import Attempt
from tests.support import of_kind
from tests.topics.small_floats import FloatNetwork, assert_keys_match, givens, key, near, slope


def questions(level, kind):
    return of_kind("ridge", level, kind, 40)


def penalty_slope(strength, weight):
    return slope(lambda w: strength * w * w, weight)


@pytest.mark.parametrize(
    ("level", "kind"), [(1, "penalised-loss"), (2, "penalised-step"), (3, "exam-step")]
)
def test_a_networks_keys_match_plain_floats(level, kind):
    for question in questions(level, kind):
        assert question.problem.ridge > 0
        assert_keys_match(question, FloatNetwork(question).values())


def test_the_penalty_acts_on_the_weight_and_not_on_the_bias():
    for question in questions(1, "one-weight"):
        g = givens(question)
        gradient = g["dL/dw"] + penalty_slope(g["lambda"], g["w"])
        new = {"new_w": g["w"] - g["eta"] * gradient, "new_b": g["b"] - g["eta"] * g["dL/db"]}
        assert_keys_match(question, new | {"dR/dw": gradient})


def test_the_step_may_be_written_as_a_shrink_and_a_plain_step():
    for question in questions(3, "step-formula"):
        g = givens(question)
        gradient = g["g"] + penalty_slope(g["lambda"], g["w"])
        assert_keys_match(question, {"new_w": g["w"] - g["eta"] * gradient})
    formula = question.parts[0]
    assert Attempt(question).mark(formula, "(1 - 2ηλ)w - ηg").verdict == "correct"
    assert "ridge-two-dropped" in Attempt(question).mark(formula, "w - η(g + λw)").mistakes


def test_with_no_gradient_from_the_data_a_weight_decays():
    for question in questions(2, "no-pull-from-the-data"):
        g = givens(question)
        w = g["w"]
        for _ in range(2):
            w -= g["eta"] * penalty_slope(g["lambda"], w)
        assert key(question, "w_t2") == near(w)


def test_taking_weight_decay_for_lambda_is_named_in_both_directions():
    asked = set()
    for question in questions(1, "to-weight-decay"):
        (part,), (given,) = question.parts, givens(question).values()
        assert key(question, "weight_decay") == near(penalty_slope(key(question, "lambda"), 1))
        assert (
            "weight-decay-as-lambda" in Attempt(question).mark(part, f"{float(given):.5f}").mistakes
        )
        asked.add(part.name)
    assert asked == {"lambda", "weight_decay"}
