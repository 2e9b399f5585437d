"""A key's result beside the student's own. The numbers were worked out with a calculator."""

import pytest

from backprop_tutor import check

FORWARD = """x = 2, y = 1, w = 0.5, b = -0.4, eta = 0.1
z = w*x + b = 0.6
L = (z - y)^2 = 0.16
"""
GRADIENT = f"{FORWARD}dL/dw = 2(z - y)*x = -1.6\n"
UPDATES = ["", "w_new = w - eta*dL/dw = 0.66\n", "w = w - eta*dL/dw = 0.66\n"]
QUOTES = [
    "Key: dL/dw = {}",
    "The answer key says dL/dw = {}",
    "## Official solutions\n\ndL/dw = {}",
    "I think so, but the textbook has dL/dw = {}",
    "(the solution says dL/dw = {})",
]


@pytest.mark.parametrize("update", UPDATES)
@pytest.mark.parametrize("quote", QUOTES)
def test_a_wrong_key_is_held_to_the_pass_that_was_worked(update, quote):
    report = check(GRADIENT + update + quote.format(-0.8))
    key = report.lines[-1]
    assert (key.is_of_the_key, key.verdict, key.right) == (True, "wrong", -1.6)
    assert report.first_wrong is None
    assert "Every line of yours is right" in report.summary
    assert "do not lead to the key's dL/dw" in report.summary


@pytest.mark.parametrize("quote", [", the key says -1.6", " (key: -1.6)", "\nKey: dL/dw = -1.6"])
def test_a_right_key_leaves_the_student_to_go_on_from_their_own_value(quote):
    report = check(f"{FORWARD}dL/dw = -0.8{quote}\nw_new = w - eta*dL/dw = 0.58")
    assert [line.verdict for line in report.lines[-3:]] == ["wrong", "correct", "follow-through"]
    assert "The key is right about dL/dw." in report.summary


def test_a_key_may_give_a_result_of_the_next_pass():
    key = check(f"{GRADIENT}{UPDATES[2]}Key: L = 0.0064").lines[-1]
    assert (key.is_of_the_key, key.verdict) == (True, "correct")


@pytest.mark.parametrize("words", ["Key results:", "As expected,", "The key is odd. I get"])
def test_the_students_own_summary_is_no_key(words):
    assert check(f"{GRADIENT}{words} dL/dw = -0.8").first_wrong.line == 5
