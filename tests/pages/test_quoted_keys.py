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
    "The solution manual has dL/dw = {}",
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


def test_a_key_that_comes_first_takes_no_step():
    working = "dL/dw = 2(z - y) = -0.8\nw_new = w - eta*dL/dw = 0.58"
    report = check(f"Key: dL/dw = -1.6, w_new = 0.66\n{FORWARD}{working}")
    assert (report.first_wrong.line, report.first_wrong.right) == (5, -1.6)
    assert report.lines[-1].verdict == "follow-through"
    assert "The key is right about dL/dw and w_new." in report.summary


@pytest.mark.parametrize(
    ("number", "verdict"), [(-1.6, "correct"), (-0.32, "correct"), (5, "wrong")]
)
def test_a_key_may_belong_to_any_step_and_is_given_no_value_of_another(number, verdict):
    second = "z = w*x + b = 0.92\nL = (z - y)^2 = 0.0064\ndL/dw = -0.32\n"
    key = check(f"{GRADIENT}{UPDATES[2]}{second}Key: dL/dw = {number}").lines[-1]
    assert (key.is_of_the_key, key.verdict, key.should_be) == (True, verdict, "")


def test_a_key_with_a_loss_of_its_own_is_held_to_the_pages():
    report = check(f"{GRADIENT}\nAnswer key\nL = 0.5*(z - y)^2 = 0.08\ndL/dw = (z - y)*x = -0.8")
    assert "do not lead to the key's L and dL/dw" in report.summary


@pytest.mark.parametrize(
    "lines",
    [
        "| value | key | mine |\n|--|--|--|\n| dL/dw | -1.6 | -0.8 |",
        "| value | mine | key |\n|--|--|--|\n| dL/dw | -0.8 | -1.6 |",
        "The key says dL/dw = -1.6 but I get -0.8",
    ],
)
def test_the_key_may_share_a_line_with_the_students_number(lines):
    report = check(FORWARD + lines)
    assert report.first_wrong.right == -1.6
    assert "The key is right about dL/dw." in report.summary


def test_a_vector_may_be_quoted_without_its_name():
    page = "w = [1, 2], x = [3, 4]\nL = w·x = 11\ndL/dw = [3, 4], but the key says [6, 8]"
    assert "do not lead to the key's dL/dw" in check(page).summary


def test_what_a_book_gives_may_be_the_problem_itself():
    page = "The book gives dL/da = 2\nz = 0.5\na = 3*z = 1.5\ndL/dz = dL/da * 3 = 6"
    assert check(page).summary == "Every line is right."


def test_results_under_a_books_name_are_the_students_if_there_are_no_others():
    assert check("Textbook problem 3\ndR/dw11 = 99", "one-step").first_wrong.line == 2
