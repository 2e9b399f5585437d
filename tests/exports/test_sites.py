"""Guesses, typed orders and literal dollar signs, as Moodle and Canvas treat them."""

import html
import json
import re
from itertools import permutations
from xml.etree import ElementTree

import pytest

from backprop_tutor.banks.loading import load_bank
from backprop_tutor.exports.lms import canvas, moodle
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.questions.parts import letters
from tests.exports.support import written
from tests.exports.test_authors_text import LECTURE
from tests.exports.test_canvas import items_in, right_values, text_of
from tests.exports.test_moodle import matched, read_back
from tests.marking.support import usual_outcomes
from tests.support import questions_from

ORDER = "questions: [{id: o, parts: [{name: o, lines: [one, two, three, four, five]}]}]"


def earned(gaps, numbers):
    return sum(matched(gap, number).share for gap, number in zip(gaps, numbers, strict=True))


def with_zeros_in_its_key():
    return next(question for question in load_bank(LECTURE).questions() if question.id == "mat")


def test_an_array_of_zeros_earns_nothing_in_moodle_and_usual_mistakes_pay_no_penalty():
    ((question, gaps),) = read_back([with_zeros_in_its_key()])
    known = question.supplied
    for part in question.parts:
        key, own = [float(question.working[cell]) for cell in part.quantity.cells], gaps[part.name]
        assert earned(own, key) == len(key)
        assert earned(own, [0] * len(key)) == 0
        for outcome in usual_outcomes(question, part, known).by_usual_mistake:
            right = sum(pair[0] == pair[1] for pair in zip(outcome.numbers, key, strict=True))
            assert earned(own, outcome.numbers) == (right if any(outcome.numbers) else 0)
        known |= set(part.quantity.cells)


def test_parameters_that_are_copied_with_no_update_earn_nothing_in_moodle():
    ((question, gaps),) = read_back(
        questions_from("""questions:
        - id: q
          problem: {inputs: {w: [2, -1]}, nodes: {L: sum(relu(w))}, update: {rate: 0.5}}
          parts: [{name: new_w, marks: 2}]""")
    )
    assert Attempt(question).mark(question.parts[0], "[2, -1]").share == 0
    assert [earned(gaps["new_w"], typed) for typed in ([2, -1], [1.5, -1], [9, -1])] == [0, 2, 1]


def test_canvas_names_a_question_that_pays_for_zeros():
    assert any("mat: an array of zeros" in n for n in written(canvas, [with_zeros_in_its_key()])[1])


@pytest.mark.parametrize("ending", ["", "."])
@pytest.mark.parametrize("separator", ["", " ", "  ", ", ", "-", " - ", "->", " -> ", " → "])
def test_an_order_is_marked_as_the_tutor_marks_it(separator, ending):
    ((question, gaps),) = read_back(questions_from(ORDER))
    (part,), (item,) = question.parts, items_in([question])
    assert "separated by spaces" in text_of(item)
    for order in permutations(range(5)):
        typed = letters(order).replace(" ", separator) + ending
        is_right = Attempt(question).mark(part, typed).verdict.is_right
        assert is_right == (order in part.orders)
        assert matched(gaps["o"][0], typed.lower()).is_right == is_right
        assert (typed in right_values(item)) == is_right


def test_repeating_the_letters_does_not_match_an_order_in_moodle():
    ((_, gaps),) = read_back(questions_from(ORDER))
    assert not matched(gaps["o"][0], "ABCDE" * 5).is_right


def test_a_literal_sign_opens_no_maths():
    """MathJax looks for a delimiter within each run of text between two tags."""
    text = r"Pay \$\$7 or \$\$8, see \[1 and \begin{x}, and find $y$."
    bank = {"questions": [{"text": text, "parts": [{"name": "n", "answer": 1}]}]}
    questions = questions_from(json.dumps(bank))
    quiz = ElementTree.fromstring(written(moodle, questions)[0])
    for markup in (quiz.findtext("question/questiontext/text"), text_of(items_in(questions)[0])):
        runs = [html.unescape(run) for run in re.split("<[^>]*>", markup.split("</p>")[0])]
        assert "".join(runs) == r"Pay $$7 or $$8, see \[1 and \begin{x}, and find \(y\)."
        assert re.findall(r"\$\$|\\[(\[]|\\begin", "\0".join(runs)) == [r"\("]
