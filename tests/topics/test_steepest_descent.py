import re
from itertools import product
from math import cos, hypot, pi, sin

import pytest

from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.notation.arithmetic import orthogonal_factor
from backprop_tutor.notation.numbers import exact
from tests.topics.stepping import (
    assert_named,
    assert_right,
    cases,
    listed,
    numbers_in,
    right_option,
    square,
)

TOPIC = "steepest-descent"


def dot(one, other):
    return sum(a * b for a, b in zip(one, other, strict=True))


def plus(one, other):
    return [a + b for a, b in zip(one, other, strict=True)]


def best_in_box(g, eta):
    """By trying every corner. An entry that makes no difference stays at 0."""
    return min(product((0, -eta, eta), repeat=len(g)), key=lambda move: dot(g, move))


def best_in_ball(g, eta):
    return [-eta * entry / hypot(*g) for entry in g]


def test_the_box_step_is_the_best_corner_and_a_zero_gradient_stays_still():
    zeros = 0
    for question, n in cases(TOPIC, 1, "box-step"):
        theta, g, eta = listed(n, "theta"), listed(n, "g"), n("eta")
        assert_right(question, "new_theta", plus(theta, best_in_box(g, eta)))
        if 0 in g:
            zeros += 1
            wrong = plus(theta, [-eta if entry >= 0 else eta for entry in g])
            assert_named(question, "new_theta", wrong, "sign-of-zero")
    assert zeros


def test_no_move_of_the_same_length_beats_the_ball_step():
    for question, n in cases(TOPIC, 1, "ball-step"):
        theta, g, eta = listed(n, "theta"), listed(n, "g"), n("eta")
        move = plus(listed(n, "new_theta"), [-entry for entry in theta])
        circle = [(eta * cos(k * pi / 180), eta * sin(k * pi / 180)) for k in range(360)]
        assert hypot(*move) == pytest.approx(eta)
        assert dot(g, move) <= min(dot(g, other) for other in circle) + 1e-9
        assert_named(question, "new_theta", plus(theta, [-eta * x for x in g]), "not-normalised")
        assert_named(question, "new_theta", plus(theta, best_in_box(g, eta)), "sign-for-ball")


def test_ball_and_box_start_from_the_same_place():
    for question, n in cases(TOPIC, 2, "ball-and-box"):
        theta, g, eta = listed(n, "theta"), listed(n, "g"), n("eta")
        assert_right(question, "ball", plus(theta, best_in_ball(g, eta)))
        assert_right(question, "box", plus(theta, best_in_box(g, eta)))
        assert_named(question, "box", plus(theta, best_in_ball(g, eta)), "ball-for-box")


def test_the_move_shown_fits_only_the_region_named():
    for question, n in cases(TOPIC, 2, "name-the-region"):
        g, eta, move = listed(n, "g"), n("eta"), numbers_in(question.text)
        best = {
            "A ball": best_in_ball(g, eta),
            "A box": list(best_in_box(g, eta)),
            "Neither": [-eta * entry for entry in g],
        }
        fitting = [name for name in best if best[name] == pytest.approx(move)]
        assert fitting == [right_option(question).split(":")[0]]


def test_the_surrogate_is_a_straight_line():
    for question, n in cases(TOPIC, 1, "surrogate-value"):
        assert_right(question, "estimate", n("L") + dot(listed(n, "g"), listed(n, "d")))
    for question, n in cases(TOPIC, 2, "best-fall-in-a-box"):
        g = listed(n, "g")
        assert_right(question, "fall", -dot(g, best_in_box(g, n("eta"))))


def test_the_surrogate_promises_more_than_a_bowl_gives():
    for question, n in cases(TOPIC, 3, "surrogate-and-truth"):
        found = re.search(r"([\d.]*)x²\s\+\s([\d.]*)y²", question.text)
        sizes, start = [float(size or 1) for size in found.groups()], [n("x"), n("y")]
        g = [2 * size * at for size, at in zip(sizes, start, strict=True)]
        move = (best_in_box if "Box" in question.text else best_in_ball)(g, n("eta"))
        old, new = (dot(sizes, [at**2 for at in point]) for point in (start, plus(start, move)))
        assert_right(question, "estimate", old + dot(g, move))
        assert_right(question, "new_L", new)
        assert old + dot(g, move) < new
        assert_named(question, "new_L", old + dot(g, move), "surrogate-as-loss")
        assert_named(question, "estimate", old + dot(g, plus(start, move)), "position-for-move")


def test_the_ball_formula_may_be_written_another_way():
    for question, _ in cases(TOPIC, 3, "ball-formula", 4):
        k = question.parts[1].name[-1]
        typed = f"theta{k} - g{k}*eta*(g2^2 + g1^2)^-0.5"
        assert Attempt(question).mark(question.parts[0], typed).verdict == "correct"


def gradient_of(question, n):
    if "G11" in question.working:
        return square(n, "G")
    sizes = listed(n, "s")
    scaled = [[u * size for u, size in zip(row, sizes, strict=True)] for row in square(n, "U")]
    return [[dot(row, other) for other in square(n, "V")] for row in scaled]


@pytest.mark.parametrize(
    ("level", "kind"),
    [(2, "spectral-of-a-diagonal"), (2, "spectral-from-factors"), (3, "spectral-from-columns")],
)
def test_the_method_on_paper_agrees_with_a_singular_value_decomposition(level, kind):
    for question, n in cases(TOPIC, level, kind, 20):
        (a, b), (c, d) = gradient = gradient_of(question, n)
        assert abs(a * d - b * c) > 0.5
        factor = orthogonal_factor(tuple(tuple(map(exact, row)) for row in gradient))
        factor = [list(map(float, row)) for row in factor]
        moves = ([-n("eta") * entry for entry in row] for row in factor)
        assert_right(question, "Q", factor)
        assert_right(question, "new_W", list(map(plus, square(n, "W"), moves)))
        assert_named(question, "Q", gradient, "singular-values-kept")


def test_scaling_the_rows_or_the_whole_matrix_is_named():
    for question, n in cases(TOPIC, 3, "spectral-from-columns", 10):
        top, bottom = gradient = square(n, "G")
        by_rows = [[entry / hypot(*row) for entry in row] for row in gradient]
        as_one = [[entry / hypot(*top, *bottom) for entry in row] for row in gradient]
        assert abs(dot(top, bottom)) > 1
        assert_named(question, "Q", by_rows, "rows-for-columns")
        assert_named(question, "Q", as_one, "ball-for-spectral")
