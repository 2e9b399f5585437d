import json

from pytest import approx

from backprop_tutor.marking.attempt import Attempt
from tests.support import of_kind
from tests.topics.reading import (
    keys,
    named_mistakes,
    number_row,
    right_option,
    rows,
    stated,
    stated_curve,
)


def drawn(level, kind):
    return of_kind("perturbation", level, kind, 40)


def exact_slope(curve, at):
    """By a tiny imaginary nudge, which loses nothing to rounding."""
    return curve(complex(at, 1e-20)).imag / 1e-20


def test_the_best_trial_has_the_one_lowest_loss_and_improves():
    for question in drawn(1, "best-trial"):
        trials = sorted(zip(number_row(question, "loss"), rows(question)["trial"], strict=True))
        (lowest, best), (second, _) = trials[:2]
        assert lowest < min(second, now := stated(question.text, "now #"))
        assert right_option(question) == f"Move {best}"
        assert keys(question) == approx([lowest - now])


def test_a_nudge_gives_the_slope_and_the_way_down():
    for question in drawn(1, "slope-from-a-nudge"):
        rise = stated(question.text, "it is #") - stated(question.text, "loss is #")
        run = stated(question.text, "to w = #") - stated(question.text, "At w = #")
        assert keys(question) == approx([rise / run])
        assert right_option(question) == f"Make it a little {'smaller' if rise > 0 else 'larger'}."


def test_both_estimates_and_the_gradient_come_from_the_stated_curve():
    for question in drawn(2, "check-a-slope"):
        curve = stated_curve(question, "R = ", "w")
        w, h = stated(question.text, "at w = #"), stated(question.text, "h = #")
        up, down, exact = curve(w + h), curve(w - h), exact_slope(curve, w)
        assert keys(question) == approx([up, (up - curve(w)) / h, down, exact, exact])
        assert "half-the-gap" in named_mistakes(question, "central", (up - down) / h)


def test_the_exact_gradient_does_not_pass_for_the_one_sided_estimate():
    for question in drawn(2, "check-a-slope"):
        _, estimate, _, _, exact = question.parts
        assert not Attempt(question).mark(estimate, question.key(exact)).verdict.is_right


def test_each_weight_steps_against_its_own_measured_slope():
    for question in drawn(2, "nudge-each-weight"):
        now, rate = number_row(question, "now"), stated(question.text, "η = #")
        trials = [number_row(question, f"trial {at}") for at in (1, 2)]
        slopes = [(row[2] - now[2]) / (row[at] - now[at]) for at, row in enumerate(trials)]
        assert keys(question) == approx([*slopes, *(now[at] - rate * slopes[at] for at in (0, 1))])


def test_random_trials_are_weighted_by_what_they_did_to_the_loss():
    for question in drawn(3, "weigh-random-trials"):
        w1, w2, now, h, rate = (float(question.working[n]) for n in ("w1", "w2", "R", "h", "eta"))
        g = [0, 0]
        for direction, loss in (rows(question)[trial] for trial in "12"):
            for at, entry in enumerate(json.loads(direction.partition("=")[2])):
                g[at] += (float(loss) - now) * entry / (2 * h)
        assert keys(question) == approx([*g, w1 - rate * g[0], w2 - rate * g[1]])
        for direction, loss in (rows(question)[trial] for trial in "12"):
            across, up = json.loads(direction.partition("=")[2])
            assert (across * g[0] + up * g[1]) * (float(loss) - now) > 0


def test_exactly_one_bug_explains_the_codes_gradient():
    seen = set()
    for question in drawn(3, "catch-the-bug"):
        up, down = (stated(question.text, f"{way}.*?loss is #") for way in ("raised", "lowered"))
        estimate = (up - down) / (2 * stated(question.text, "h = #"))
        assert keys(question) == approx([estimate])
        ratio = estimate / stated(question.text, "gives .*? = #")
        ratios = {"right": [1], "minus": [-1], "factor": [2, 0.5]}
        ratios["input"] = [stated(question.text, "x = #")]
        (bug,) = (word for word, fitting in ratios.items() if approx(ratio) in fitting)
        assert bug in right_option(question)
        seen.add(bug)
    assert len(seen) == 4


def test_the_error_shrinks_with_h_as_the_answer_says():
    for question in drawn(3, "error-of-an-estimate"):
        curve, prompt = stated_curve(question, r"R\(w\) = ", "w"), question.parts[1].prompt
        w, size = stated(prompt, "w = #"), stated(prompt, "h = #")
        back = 1 if "2h" in question.text else 0
        errors = [
            (curve(w + h) - curve(w - back * h)) / (h + back * h) - exact_slope(curve, w)
            for h in (size, size / 10)
        ]
        assert keys(question) == approx(errors[:1])
        assert stated(right_option(question), "# times") == approx(errors[0] / errors[1])
        at_0, at_1 = (round(exact_slope(curve, at)) for at in (0, 1))
        exact = f"{at_0} + {at_1 - at_0}*w^{1 + back}"
        assert "exact-for-estimate" in Attempt(question).mark(question.parts[0], exact).mistakes


def test_a_nudge_that_is_too_small_prints_zero_and_a_larger_one_works(capsys):
    (code,) = drawn(3, "nudge-too-small")[0].figures
    exec(code.source, {})
    exec(code.source.replace("1e-20", "1e-5"), {})
    lost, found = capsys.readouterr().out.split()
    assert lost == "0.0"
    assert float(found) == approx(6)
