import math
from random import Random

import pytest

from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.notation.course_notation import USUAL
from tests.support import of_kind
from tests.topics.small_floats import (
    PARAMETERS,
    FloatNetwork,
    assert_keys_match,
    givens,
    key,
    near,
    right_option,
)

EQUAL_STARTS = [(1, "equal-start"), (2, "step-from-equal"), (3, "exam-equal")]
ZERO_STARTS = [(1, "zero-start"), (2, "step-from-zero"), (3, "two-steps-from-zero")]


def questions(level, kind, count=40):
    return of_kind("initialisation", level, kind, count)


@pytest.mark.parametrize(("level", "kind"), ZERO_STARTS + EQUAL_STARTS)
def test_the_keys_match_plain_floats(level, kind):
    for question in questions(level, kind):
        assert_keys_match(question, FloatNetwork(question).values())


def test_the_right_option_lists_exactly_what_moves_from_zero():
    seen = set()
    for question in questions(1, "zero-start"):
        values = FloatNetwork(question).values()
        moving = {name for name in PARAMETERS if abs(values[f"dR/d{name}"]) > 1e-7}
        assert {
            name for name in PARAMETERS if USUAL.label(name) in right_option(question)
        } == moving
        seen.add(len(moving))
    assert seen == {1, 3}


def test_giving_the_output_bias_no_gradient_is_named_as_expecting_nothing_to_move():
    for question in questions(1, "zero-start", 10):
        assert Attempt(question).mark(question.parts[0], "0").mistakes[0] == "zero-start-frozen"


def test_the_hidden_layer_moves_at_step_two_under_the_sigmoid_alone():
    for question in questions(3, "two-steps-from-zero"):
        is_sigmoid = question.problem.layers[0].activation == "sigmoid"
        assert key(question, "w11_t1") == 0
        assert (key(question, "w11_t2") != 0) == is_sigmoid
        assert key(question, "w11_t2") == key(question, "w21_t2")


@pytest.mark.parametrize(("level", "kind"), EQUAL_STARTS)
def test_equal_units_stay_equal_unless_their_outgoing_weights_differ(level, kind):
    seen = set()
    for question in questions(level, kind):
        network = FloatNetwork(question)
        network.rate = 0.001
        p = network.start
        for _ in range(5):
            p = network.stepped(p)
        assert p["w11"] != network.start["w11"]
        are_equal = p["w11"] == near(p["w21"])
        assert ("always stay equal" if are_equal else "move differently") in right_option(question)
        seen.add(are_equal)
    assert seen == {True, False}


def test_a_simulated_random_sum_has_the_size_that_is_taught():
    random = Random(0)

    def typical_sum(count, size):
        sums = [sum(random.gauss(0, size) for _ in range(int(count))) for _ in range(200)]
        return math.sqrt(sum(z * z for z in sums) / len(sums))

    for question in questions(2, "size-of-the-sum", 4):
        g = givens(question)
        assert typical_sum(g["n"], g["s"]) == pytest.approx(key(question, "size"), rel=0.2)
        assert typical_sum(g["n"], key(question, "new_s")) == pytest.approx(1, rel=0.2)
