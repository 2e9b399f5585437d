"""At a tie in a max or min, the gradient may be shared, or go whole to the first or the last."""

import json

import pytest

from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.verdicts import Verdict
from tests.support import questions_from, run

POOL = {"inputs": {"X": [[1, 1], [0, 0]]}, "nodes": {"P": "maxpool(X, 2)", "L": "sum(P)"}}


def question_on(problem, *parts):
    return questions_from(json.dumps({"questions": [{"problem": problem, "parts": parts}]}))[0]


@pytest.mark.parametrize(
    ("typed", "is_right"),
    [
        ("[0.5, 0.5; 0, 0]", True),
        ("[1, 0; 0, 0]", True),
        ("[0, 1; 0, 0]", True),
        ("[1, 1; 0, 0]", False),
        ("[0, 0; 1, 0]", False),
        ("[0, 0; 0, 0]", False),
    ],
)
def test_a_pooling_window_passes_back_one_gradient_in_all(typed, is_right):
    question = question_on(POOL, "dL/dX")
    assert Attempt(question).answer(question.parts[0], typed).verdict.is_right == is_right


def test_later_parts_go_on_from_the_way_that_was_chosen():
    problem = {"inputs": {"a": 2, "b": 1}, "nodes": {"c": "2*b", "m": "min(a, c)", "L": "m^2"}}
    question = question_on(problem | {"update": {"rate": 0.1}}, "dL/da", "dL/dc", "dL/db", "new_b")
    for answers in (["2", "2", "4", "0.6"], ["4", "0", "0", "1"], ["0", "4", "8", "0.2"]):
        attempt = Attempt(question)
        marks = [attempt.answer(*pair) for pair in zip(question.parts, answers, strict=True)]
        assert [mark.verdict for mark in marks] == [Verdict.CORRECT] * 4


def test_the_question_and_the_verdict_mention_the_tie(tmp_path):
    file = tmp_path / "pool.yaml"
    file.write_text(json.dumps(POOL))
    shown = " ".join(run("practice", file, "--find", "dL/dX", typed="[1, 0; 0, 0]\n").out.split())
    assert "Inputs that tie" in shown
    assert "✓ Correct" in shown
    assert "as PyTorch's pooling does" in shown


def test_no_tie_is_mentioned_where_only_the_losers_are_equal():
    assert "tie" not in question_on(POOL | {"inputs": {"X": [[2, 1], [1, 0]]}}, "dL/dX").rules
