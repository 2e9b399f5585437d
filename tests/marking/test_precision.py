"""What earns a mark when lines are rounded, on numbers that can be checked by hand."""

from fractions import Fraction
from random import Random

import pytest

from backprop_tutor.marking.attempt import Attempt
from tests.marking.rounders import Habits, Rounder, Way, number_parts
from tests.marking.support import marked, number_question
from tests.support import drawn as drawn_in_turn
from tests.support import of_kind, questions_from

SIGMOID = """
  variables: {z: 1, b: -1.5}
  steps: [{name: A, formula: sigmoid(z)}, {name: g, formula: b*A*(1 - A)}]
  parts: [g]"""
SHORT = """
  variables: {a: -1.25}
  steps: [{name: e, formula: 1.5*a}, {name: g, formula: 3*e}]
  parts: [g]"""
ADAM = """
  variables: {b: 0.6, v1: 67.6, g: -1}
  steps: [{name: v2, formula: b*v1 + (1 - b)*g^2}, {name: vhat, formula: v2/(1 - b^2)}]
  parts: [vhat]"""
SLOPE = """
  variables: {A: 0.98}
  steps: [{name: s, formula: A*(1 - A), mistakes: [{id: alone, formula: 1 - A}]}]"""
STEP = """
  variables: {w: 1.5, g: -0.1449}
  steps: [{name: new_w, formula: w - 0.1*g, near: w, mistakes: [{id: frozen, formula: w}]}]"""


def question(entry):
    (only,) = questions_from("questions:\n- text: A question." + entry)
    return only


@pytest.mark.parametrize(
    ("entry", "typed", "verdict"),
    [
        # −1.875 kept as −1.88 or −1.87, and as −1.9.
        (SHORT, "-5.64", "correct"),
        (SHORT, "-5.61", "correct"),
        (SHORT, "-5.7", "imprecise"),
        (SHORT, "-5.66", "wrong"),
        # 40.96 kept as 41.0.
        (ADAM, "64.1", "correct"),
        (ADAM, "64.4", "wrong"),
        # 0.731 × 0.269 kept as 0.197; then 0.73 × 0.27 as 0.20.
        (SIGMOID, "-0.296", "correct"),
        (SIGMOID, "-0.3", "imprecise"),
        (SIGMOID, "-0.31", "wrong"),
        (SIGMOID, "-0.291", "wrong"),
        # σ(1) kept as 0.73, and the rest in full.
        (SIGMOID.replace("(1 - A)", "(A - 0.6)"), "-0.14235", "imprecise"),
        (SLOPE, "0.02", "imprecise"),
        (SLOPE, "0.020", "imprecise"),
        (STEP, "1.514", "correct"),
        (STEP, "1.51", "imprecise"),
        (STEP, "1.5", "rounded-away"),
    ],
)
def test_the_right_method_is_judged_by_the_figures_that_it_kept(entry, typed, verdict):
    mark = marked(question(entry), typed)
    assert (mark.verdict, mark.mistakes) == (verdict, [])


def test_the_student_is_told_where_the_rounding_came_too_early():
    assert "too early, at e," in marked(question(SHORT), "-5.7").note
    assert "too early" not in marked(question(SHORT), "-5.6").note


def test_a_wrong_rule_that_looks_like_rounding_is_named_once_it_cannot_be():
    asked = question(SLOPE)
    assert marked(asked, "0.0200").mistakes == ["alone"]
    attempt = Attempt(asked, asks_again=True)
    assert [attempt.answer(asked.parts[0], "0.02").mistakes for _ in range(2)] == [[], ["alone"]]


def test_a_number_that_needs_no_work_earns_nothing_even_where_rounding_leads_to_it():
    cancelling = question("""
  variables: {y: 2.72}
  steps: [{name: f, formula: exp(1)}, {name: e, formula: y - f}]
  parts: [e]""")
    assert cancelling.instruction(cancelling.parts[0]).endswith(
        "5 significant figures in every line."
    )
    typed = ("0.0017", "0.002", "0")
    assert [marked(cancelling, one).verdict.marks for one in typed] == [1, 0.5, 0]


def test_no_question_asks_for_more_figures_than_its_table_can_give():
    for drawn in of_kind("ridge", 3, "exam-step", 150):
        from_the_table = Habits(Way(9, "figures"), reads_the_table=True)
        student = Rounder(drawn, from_the_table, Random(0))
        for part in drawn.parts:
            old, typed = drawn.cell_key(part.name.removeprefix("new_")), student.answer(part)
            assert not Attempt(drawn).mark(part, old).verdict.marks
            moved = float(drawn.working[part.name]) - float(Fraction(old))
            assert float(Fraction(typed) - Fraction(old)) == pytest.approx(moved, rel=0.25)


def test_the_ridge_step_that_moved_by_less_than_its_table_shows_is_not_drawn():
    for drawn in drawn_in_turn("ridge", 3, 2, "11"):
        assert all(drawn.figures_needed(part) < 6 for part in number_parts(drawn))


def test_a_line_that_needs_more_figures_is_announced_even_if_it_is_not_asked():
    saturated = question("""
  variables: {z: 7}
  steps: [{name: A, formula: sigmoid(z), near: 1}, {name: s, formula: A*(1 - A)}]
  parts: [s]""")
    assert saturated.instruction(saturated.parts[0]).endswith(
        "4 significant figures in every line."
    )


@pytest.mark.parametrize(
    ("key", "typed", "verdict"),
    [
        ("0.333", "1/3", "correct"),
        ("1.414", "sqrt(2)", "correct"),
        ("-0.67", "-2/3", "correct"),
        ("0.6225", "sigmoid(0.5)", "correct"),
        ("0.333", "0.334", "wrong"),
        ("0.25", "0.254", "wrong"),
    ],
)
def test_a_key_that_was_written_rounded_takes_the_number_in_full(key, typed, verdict):
    assert marked(number_question(key), typed).verdict == verdict


def test_a_long_route_lets_no_guess_in():
    steps = [f"{{name: s{at + 1}, formula: 3*sin(s{at}) - sin(3*s{at})/7}}" for at in range(80)]
    chaotic = question(f"\n  variables: {{s0: 1}}\n  steps: [{', '.join(steps)}]\n  parts: [s80]")
    guesses = [f"{n / 100:.2f}" for n in range(-299, 300, 2)]
    assert sum(bool(marked(chaotic, guess).verdict.marks) for guess in guesses) < 0.08 * len(
        guesses
    )


def on_a_network(first, second, rest, part):
    layers = (
        f"{{weights: {w}, biases: {b}, activation: {kind}}}" for w, b, kind in (first, second)
    )
    return question(f"\n  problem: {{layers: [{', '.join(layers)}], {rest}}}\n  parts: [{part}]")


def test_two_figure_working_is_not_blamed_on_a_rule_that_happens_to_round_there():
    first = ([[0.5, -0.5], [0.35, -1.5]], [-0.5, 1.5], "sigmoid")
    second = ([[2, 0.5], [1.5, -0.5]], [0.8, -1.5], "sigmoid")
    asked = on_a_network(first, second, "x: [2, 0.5], y: [1, 0]", "dR/dW1_1_1")
    assert marked(asked, "0.056").verdict == "imprecise"


def test_a_softmax_keeps_its_digits_far_out():
    layer = "{weights: [[200], [0]], activation: softmax}"
    asked = question(
        f"\n  problem: {{layers: [{layer}], x: 1, y: [1, 0], loss: cross-entropy}}\n  parts: [R]"
    )
    assert marked(asked, "exp(-200)").verdict == "correct"
