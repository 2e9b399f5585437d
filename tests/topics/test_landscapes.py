from itertools import pairwise

import pytest
from pytest import approx

from backprop_tutor.marking.attempt import Attempt
from tests.support import of_kind
from tests.topics.reading import keys, named_mistakes, plotted, right_option, stated, stated_curve


def drawn(level, kind):
    return of_kind("landscapes", level, kind, 30)


def slope(curve, at):
    return (curve(at + 1e-6) - curve(at - 1e-6)) / 2e-6


def descend(curve, at, rate, steps):
    for _ in range(steps):
        at -= rate * slope(curve, at)
    return at


def roll_down(points, start):
    """Where a ball on the plotted curve comes to rest."""
    at = min(range(len(points)), key=lambda index: abs(points[index][0] - start))
    while True:
        lower = min(range(max(at - 1, 0), min(at + 2, len(points))), key=lambda i: points[i][1])
        if lower == at:
            return points[at]
        at = lower


def test_the_marked_spot_has_the_shape_that_the_answer_names():
    seen = set()
    for question in drawn(1, "name-the-spot"):
        points, (spot,) = plotted(question).values()
        at = points.index(spot)
        left, right = ((b[1] - a[1]) / (b[0] - a[0]) for a, b in pairwise(points[at - 1 : at + 2]))
        shapes = {
            "A plateau": left == right == 0,
            "A cliff": left * right > 400,
            "A kink": left > 3 and right < -3,
            "A local minimum": -1 < left < 0 < right < 1,
        }
        assert [name for name, fits in shapes.items() if fits] == [right_option(question)]
        seen.add(right_option(question))
    assert len(seen) == 4


def test_one_step_goes_down_the_plotted_curve_towards_the_valley_named():
    for question in drawn(1, "one-step-down"):
        start, given_slope, rate = (float(question.working[q.name]) for q in question.given)
        assert keys(question) == approx([start - rate * given_slope])
        assert plotted(question)["X"][0][0] == start
        end, _ = roll_down(plotted(question)["loss R"], start)
        assert (keys(question)[0] - start) * (end - start) > 0
        assert ("left" if end < 0 else "right") in right_option(question)


def test_two_starts_end_where_a_long_descent_takes_them():
    for question in drawn(2, "two-starts"):
        curve, rate = stated_curve(question, "R = ", "θ"), stated(question.text, "η = #")
        starts = [stated(question.text, f"θ{run} = #") for run in "₁₂"]
        steps = [(slope(curve, start), descend(curve, start, rate, 1)) for start in starts]
        assert keys(question) == approx([*steps[0], *steps[1]], abs=1e-6)
        lowest = min(curve(at / 100) for at in range(-400, 400))
        won = tuple(curve(descend(curve, start, rate, 300)) < lowest + 0.01 for start in starts)
        names = {(1, 0): "Run 1 only", (0, 1): "Run 2 only", (1, 1): "Both runs"}
        assert right_option(question) == names.get(won, "Neither run")
        untilted = slope(curve, starts[0]) - slope(curve, 0)
        assert "linear-term-lost" in named_mistakes(question, "dR/dtheta1", round(untilted, 4))
        for points in plotted(question).values():
            assert [y for _, y in points] == approx([curve(x) for x, _ in points], abs=0.01)


def test_both_valleys_and_their_difference_in_depth_fill_a_row_of_the_plot():
    for question in drawn(2, "two-starts"):
        points = plotted(question)["loss R"]
        floors = [roll_down(points, start)[1] for start in (-1, 1)]
        row = (max(y for _, y in points) - min(floors)) / 9
        hilltop = max(y for x, y in points if abs(x) < 1)
        assert min(hilltop - max(floors), abs(floors[0] - floors[1])) > row


def test_the_plateau_and_cliff_are_plotted_with_the_slopes_stated():
    for question in drawn(2, "flat-and-cliff"):
        gentle, steep, first, second, rate = (
            stated(question.text, f"{name} = #") for name in ("g₁", "g₂", "θ₁", "θ₂", "η")
        )
        corners = plotted(question)["loss R"]
        slopes = [(b[1] - a[1]) / (b[0] - a[0]) for a, b in pairwise(corners)]
        assert slopes[:2] == approx([gentle, steep])
        at, count = first, 0
        while at < corners[1][0] - 1e-9:
            at, count = at - rate * gentle, count + 1
        assert keys(question) == approx([first - rate * gentle, count, second - rate * steep])
        floor, _ = min(corners, key=lambda point: point[1])
        assert second < floor < second + 1 < keys(question)[-1]


def test_steps_hop_across_a_kink_without_settling():
    for question in drawn(2, "across-a-kink"):
        size, corner = stated(question.text, "R = #"), stated(question.text, "kink at θ = #")
        start, rate = stated(question.text, "θ₀ = #"), stated(question.text, "η = #")

        def curve(at, size=size, corner=corner):
            return size * abs(at - corner)

        path = [descend(curve, start, rate, steps) for steps in (1, 2, 3, 50, 51)]
        assert keys(question) == approx([slope(curve, start), *path[:3]], abs=1e-6)
        assert "wrong-arm" in named_mistakes(question, "g1", round(-slope(curve, start), 4))
        assert path[3:] == approx(path[1:3], abs=1e-6)
        assert (path[3] - corner) * (path[4] - corner) < 0


def test_two_steps_follow_the_stated_curve():
    for question in drawn(3, "two-steps"):
        curve = stated_curve(question, "R = ", "θ")
        start, rate = stated(question.text, "θ₀ = #"), stated(question.text, "η = #")
        assert keys(question) == approx([descend(curve, start, rate, n) for n in (1, 2)], abs=1e-6)
        linear, square = (curve(1) - curve(-1)) / 2, (curve(1) + curve(-1)) / 2 - 1
        typed = f"{linear} + {2 * square}θ + 4θ^3"
        assert Attempt(question).mark(question.parts[0], typed).verdict == "correct"


def test_tiny_steps_settle_in_the_valley_of_the_key():
    for question in drawn(3, "trapped"):
        curve = stated_curve(question, "R = ", "θ")
        end = descend(curve, stated(question.text, "starts at θ = #"), 0.001, 2000)
        deepest = min(range(-5, 6), key=curve)
        assert keys(question) == approx([end, curve(end), curve(deepest)], abs=1e-4)
        if round(end) != deepest:
            assert "deepest-assumed" in named_mistakes(question, "theta", deepest)
            assert "deepest-assumed" in named_mistakes(question, "lowest", curve(round(end)))


@pytest.mark.parametrize("nudge", [-0.01, 0.01])
def test_the_closed_formula_gives_the_lowest_loss(nudge):
    for question in drawn(3, "formula-for-a-bowl"):
        x1, x2, y1, y2, w = (float(question.working[n]) for n in ("x1", "x2", "y1", "y2", "w"))
        best, near = ((y1 - x1 * at) ** 2 + (y2 - x2 * at) ** 2 for at in (w, w + nudge))
        assert best < near
