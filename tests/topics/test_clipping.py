from math import hypot

import pytest

from tests.topics.stepping import assert_named, assert_right, cases, listed, right_option


def rescaled(g, c):
    return g if hypot(*g) <= c else [entry * c / hypot(*g) for entry in g]


def clamped(g, c):
    return [sorted((-c, entry, c))[1] for entry in g]


def stepped(n, g):
    return [theta - n("eta") * entry for theta, entry in zip(listed(n, "theta"), g, strict=True)]


@pytest.mark.parametrize(("level", "kind"), [(1, "rescale"), (2, "rescale-and-step")])
def test_long_gradients_are_rescaled_and_short_ones_kept(level, kind):
    were_long = set()
    for question, n in cases("clipping", level, kind):
        g, c = listed(n, "g"), n("c")
        assert_right(question, "norm", hypot(*g))
        assert_named(question, "norm", hypot(*g) ** 2, "squared-norm")
        assert_right(question, "clipped_g", rescaled(g, c))
        assert listed(n, "new_theta") == pytest.approx(stepped(n, rescaled(g, c)))
        if hypot(*g) > c:
            assert_named(question, "clipped_g", clamped(g, c), "clamped-for-rescaled")
        else:
            stretched = [entry * c / hypot(*g) for entry in g]
            assert_named(question, "clipped_g", stretched, "rescaled-below-limit")
        were_long.add(hypot(*g) > c)
    assert were_long == {True, False}


@pytest.mark.parametrize(("level", "kind"), [(1, "clamp-entries"), (2, "clamp-and-step")])
def test_entries_are_clamped_on_both_sides(level, kind):
    for question, n in cases("clipping", level, kind):
        g, c = listed(n, "g"), n("c")
        assert_right(question, "clamped_g", clamped(g, c))
        assert listed(n, "new_theta") == pytest.approx(stepped(n, clamped(g, c)))
        assert_named(question, "clamped_g", rescaled(g, c), "rescaled-for-clamped")
        assert_named(question, "clamped_g", [min(entry, c) for entry in g], "clamped-one-side")


def test_only_rescaling_keeps_the_direction():
    for question, n in cases("clipping", 2, "both-ways"):
        g, c = listed(n, "g"), n("c")
        assert_right(question, "clipped_g", rescaled(g, c))
        assert_right(question, "clamped_g", clamped(g, c))
        x, y = clamped(g, c)
        assert abs(x * g[1] - y * g[0]) > 0.1
        assert right_option(question) == "Only the one clipped by norm."


def test_one_norm_covers_both_layers():
    for question, n in cases("clipping", 3, "across-layers"):
        g, c = listed(n, "g"), n("c")
        layer = slice(2) if "layer 1" in question.parts[1].prompt else slice(2, 4)
        assert_right(question, "new_weights", stepped(n, rescaled(g, c))[layer])
        apart = rescaled(g[:2], c) + rescaled(g[2:], c)
        assert_named(question, "new_weights", stepped(n, apart)[layer], "norm-per-layer")


def test_the_longest_step_and_the_longest_clamped_gradient():
    for question, n in cases("clipping", 2, "longest-step", 10):
        assert_right(question, "distance", n("eta") * rescaled([n("norm")], n("c"))[0])
    for question, n in cases("clipping", 3, "longest-clamped", 10):
        assert_right(question, "longest", hypot(*clamped([1e6] * int(n("n")), n("c"))))
