"""A page of equations as a problem, and asking for some of a problem's results."""

import pytest

import backprop_tutor as tutor
from tests.api.support import ONE_STEP, SETTING, practised, printed_json
from tests.support import run


@pytest.fixture
def page(tmp_path):
    (file := tmp_path / "homework.md").write_text(SETTING)
    return file


def test_equations_are_solved_as_text_or_a_file(page):
    printed = printed_json("solve", page)
    assert (printed["value"], printed["gradients"]["w"], printed["gradients"]["b"]) == (1, -4, -2)
    assert tutor.solve(SETTING).as_dict() == tutor.solve(page).as_dict() == printed
    assert tutor.solve("w = 3\nL = w^2").as_dict()["gradients"] == {"w": 6}


def test_a_fault_in_equations_is_the_commands(page):
    page.write_text("L = w^2")
    with pytest.raises(tutor.TutorError) as raised:
        tutor.solve(page)
    assert run("solve", page).err == f"{raised.value}\n"


def test_a_page_is_practised(page):
    out = run("practice", page, "--find", "dL/dw", typed="-4\n").out
    assert "1 of 1 part right" in out
    assert practised(SETTING, find="dL/dw", typed="-4\n") == out


def test_only_the_results_named_are_asked():
    out = run("practice", "one-step", "--find", "f", "--find", "dR/dw11", typed="2.5\n-2\n").out
    assert "2 of 2 parts right" in out
    for problem in (ONE_STEP, tutor.solve(ONE_STEP).problem):
        assert "2 of 2 parts right" in practised(problem, find=["f", "dR/dw11"], typed="2.5\n-2\n")


def test_an_unknown_result_is_refused():
    with pytest.raises(tutor.TutorError, match="nonsense") as raised:
        tutor.practice("one-step", find="nonsense")
    assert run("practice", "one-step", "--find", "nonsense").err == f"{raised.value}\n"
