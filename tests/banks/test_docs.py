"""The commands and examples in the instructors' pages work as written."""

import csv
import re
import shlex
from importlib.util import find_spec
from pathlib import Path

import pytest

from backprop_tutor.solver.training import working_of
from tests.banks.support import REFERENCE
from tests.banks.test_problem_files import problem
from tests.support import run

DOCS = Path(__file__).parents[2] / "docs"
AS_ADA = "2.5\n0.5\n2\nquit\n"


def page(name):
    return (DOCS / f"{name}.md").read_text("utf-8")


def blocks(name):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page(name))


def words(text):
    return " ".join(text.split())


def test_the_guide_runs_from_start_to_end(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = ""
    for language, block in blocks("instructors"):
        if language != "console":
            name, _, content = block.partition("\n")
            Path(name.removeprefix("# ")).write_text(content, "utf-8")
            continue
        for folder in re.findall(r"(?m)^\$ mkdir (.*)", block):
            Path(folder).mkdir()
        for command, shown in re.findall(r"(?m)^\$ backprop-tutor (.*)\n([^$]*)", block):
            if "pdf" not in command or find_spec("typst"):
                ran = run(*shlex.split(command), typed=AS_ADA)
                assert ran.code == 0, (command, ran.err)
                assert words(shown) in words(ran.out)
                printed += ran.out
    grades = csv.DictReader(Path("grades.csv").read_text("utf-8").splitlines())
    assert [(row["Email"][:3], row["score"], row["out_of"]) for row in grades] == [
        ("ada", "2", "10"),
        ("ben", "2", "10"),
        ("chi", "0", "10"),
    ]
    (follow_up,) = re.findall(r"backprop-tutor (export --mistake .*)", printed)
    assert run(*follow_up.split()).code == 0
    assert (
        "Question 1" in run("practice", "follow-up.yaml", "--mistake", "forward-bias-dropped").out
    )
    pages = "".join(path.read_text("utf-8") for path in Path("feedback").iterdir())
    suggested = set(re.findall(r"backprop-tutor (practice [^<]*)", pages))
    assert "practice --mistake forward-bias-dropped" in suggested
    for command in suggested:
        assert "Question 1" in run(*command.split()).out


@pytest.mark.parametrize("name", ["banks", "problem-files"])
def test_each_example_is_sound(name, tmp_path):
    assert blocks(name)
    for _, block in blocks(name):
        (path := tmp_path / "example.yaml").write_text(block, "utf-8")
        assert run("bank", "check", path)[::2] == (0, "")


@pytest.mark.parametrize(
    ("row", "text"),
    [
        ("one input", REFERENCE),
        (
            "any other network",
            "{x: [1, 2], y: [3, 4], update: {rate: 1}, layers: [&layer "
            "{weights: [[1, 2], [3, 4]], biases: [1, 2], activation: tanh}, *layer]}",
        ),
        ("the graph above", blocks("problem-files")[1][1]),
    ],
)
def test_the_step_names_listed_are_the_solvers(row, text):
    given, steps = re.search(rf"\| {row}.*?\|(.*)\|(.*)\|", page("problem-files")).groups()
    working = working_of(problem(text))
    assert set(re.findall("`(.+?)`", given)) <= set(working.givens)
    assert set(re.findall("`(.+?)`", steps)) <= set(working.steps)
