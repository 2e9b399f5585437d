"""The commands and examples in the instructors' pages work as written."""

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


def page(name):
    return (DOCS / f"{name}.md").read_text("utf-8")


def blocks(name):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page(name))


def words(text):
    return " ".join(text.split())


def test_the_guide_runs_from_start_to_end(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for language, block in blocks("instructors"):
        if language != "console":
            name, _, content = block.partition("\n")
            Path(name.removeprefix("# ")).write_text(content, "utf-8")
            continue
        for command, shown in re.findall(r"(?m)^\$ backprop-tutor (.*)\n([^$]*)", block):
            if "pdf" not in command or find_spec("typst"):
                ran = run(*shlex.split(command))
                assert ran.code == 0, (command, ran.err)
                assert words(shown) in words(ran.out)
    grades = Path("grades.csv").read_text("utf-8").splitlines()[1:]
    assert [row.split(",")[:2] for row in grades] == [["s1", "3"], ["s2", "2"], ["s3", "2"]]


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
