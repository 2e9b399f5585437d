import json
import re
from base64 import b64decode
from decimal import Decimal
from fractions import Fraction
from textwrap import indent

import numpy as np
import pytest

import backprop_tutor as tutor
from backprop_tutor.banks.builtin.files import examples
from backprop_tutor.exports.solutions.solution_html import MOST_LINES_TYPESET
from tests.api.support import ONE_STEP, Html, printed_json
from tests.support import run

FILE = examples()["one-step"]
WITH_ARRAYS = ONE_STEP | {
    "layers": (
        {"weights": np.array([[1], [-1]]), "biases": np.arange(2), "activation": "ReLU"},
        {"weights": [np.array([1.0, 2.0])], "biases": (Fraction(1, 2),), "activation": "linear"},
    ),
    "x": np.array(2),
    "ridge": None,
    "update": {"rate": np.float32(0.05), "freeze_biases": np.False_},
}


def square_of(number):
    return {"inputs": {"w": number}, "nodes": {"L": "w^2"}}


@pytest.mark.parametrize(
    "given",
    [
        "one-step",
        FILE,
        str(FILE),
        FILE.read_text("utf-8"),
        "\n" + indent(FILE.read_text("utf-8"), "    "),
        json.dumps(ONE_STEP),
        ONE_STEP,
        WITH_ARRAYS,
    ],
    ids=["example", "path", "name", "yaml", "indented", "json", "dict", "arrays"],
)
def test_every_form_of_a_problem_has_the_commands_solution(given):
    solution = tutor.solve(given)
    assert solution.as_dict() == printed_json("solve", "one-step")
    assert tutor.solve(solution.problem).as_dict() == solution.as_dict()


@pytest.mark.parametrize(
    ("number", "square"),
    [
        (0.1, "1/100"),
        (np.array([0.1], np.float32)[0], "1/100"),
        (np.array(0.1, np.float32), "1/100"),
        (-1e-05, "1/10000000000"),
        (2e16, f"4{'0' * 32}"),
        (Decimal("1E+2"), "10000"),
        (Fraction(-1, 3), "1/9"),
        ("1/3", "1/9"),
    ],
)
def test_a_number_is_read_as_it_prints(number, square):
    assert tutor.solve(square_of(number)).as_dict()["working"][0]["exact"] == square


@pytest.mark.parametrize(
    "fields",
    [
        ONE_STEP | {"x": [[1, 2]]},
        ONE_STEP | {"los": "squared"},
        ONE_STEP | {"y": [3, None]},
        ONE_STEP | {"y": True},
        ONE_STEP | {"steps": 0},
        {"inputs": {"w": 0}, "nodes": {"L": "1/w"}},
        {"inputs": {"w": 1}, "nodes": {"L": "v^2"}},
        {},
    ],
)
def test_faults_are_the_commands(fields, tmp_path):
    (file := tmp_path / "p.yaml").write_text(json.dumps(fields))
    message = run("solve", file).err.strip()
    for given, place in ((file, f"{file}:1: "), (file.read_text(), "<text>:1: "), (fields, "")):
        with pytest.raises(tutor.TutorError) as raised:
            tutor.solve(given)
        expected = message.replace(f"{file}:1: ", place)
        assert sorted(str(raised.value).splitlines()) == sorted(expected.splitlines())


def holding_itself():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("missing.yaml", "Cannot read missing.yaml"),
        ("", "this is empty"),
        (None, "NoneType, not a problem"),
        ({"questions": [{"topic": "adam"}]}, "is a bank"),
        (square_of(float("nan")), "w: 'nan' is not a number"),
        (square_of(float("inf")), "w: 'inf' is not a number"),
        (square_of(2j), "w: '2j' is not a number"),
        (square_of({1, 2}), "w: a set is not read"),
        (square_of(holding_itself()), "nested more than"),
        (ONE_STEP | {"x": np.zeros((400, 400))}, "x: this is over the limit"),
    ],
)
def test_bad_input_is_explained(given, message):
    with pytest.raises(tutor.TutorError, match=message):
        tutor.solve(given)


def test_its_text_is_the_commands():
    solution = tutor.solve("one-step")
    assert f"{solution}\n" == f"{solution!r}\n" == run("solve", "one-step").out


@pytest.mark.parametrize("example", examples())
def test_its_html_has_the_same_sections_and_every_line_and_fetches_nothing(example):
    solution = tutor.solve(example)
    markup = solution._repr_html_()
    assert re.findall("<h4>(.*?)</h4>", markup) == re.findall("(?m)^── (.*) ─", str(solution))
    lines = re.findall(r"<div[^>]*>\\\(", markup)
    assert len(lines) == min(len(solution.as_dict()["working"]), MOST_LINES_TYPESET)
    pictures = [attributes["src"] for tag, attributes in Html(markup).tags if tag == "img"]
    assert pictures
    for source in pictures:
        assert b64decode(source.removeprefix("data:image/svg+xml;base64,")).startswith(b"<svg")
    assert "<script" not in markup


def test_its_html_has_the_working_and_the_final_values():
    working, ending = Html(tutor.solve("one-step")._repr_html_()).text.split("After the step")
    assert r"\(e = y - f = 3 - 2.5 = 0.5\)" in working
    assert r"\(f = 3.025\)" in ending


def test_a_very_long_working_is_cut_short_and_says_so():
    layers = [{"weights": np.ones((20, 20)), "activation": "relu"}]
    markup = tutor.solve({"layers": layers, "x": np.ones(20), "y": np.ones(20)})._repr_html_()
    assert len(re.findall(r"<div[^>]*>\\\(", markup)) == MOST_LINES_TYPESET
    assert "print(solution)" in markup
    assert "print(solution)" not in tutor.solve("one-step")._repr_html_()
