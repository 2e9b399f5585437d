import re
import subprocess
import sys
from pathlib import Path

import pytest

import backprop_tutor as tutor


def modules_after(code):
    script = f"import sys, backprop_tutor as tutor; {code}; print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, text=True)
    return set(ran.stdout.split())


def test_the_import_loads_nothing_heavy():
    loaded = modules_after("dir(tutor)")
    assert "backprop_tutor" in loaded
    assert not loaded & {"sympy", "numpy", "yaml", "rich", "typer", "pydantic", "torch"}


def test_solving_and_checking_need_neither_torch_nor_the_command_line():
    loaded = modules_after("repr(tutor.solve('branch')); tutor.check('z1 = 2', 'one-step')")
    assert "sympy" in loaded
    assert not loaded & {"torch", "typer", "prompt_toolkit"}


def test_the_names_are_listed_and_others_are_refused():
    assert {"solve", "check", "practice", "from_torch", "TutorError"} <= set(dir(tutor))
    assert isinstance(solution := tutor.solve("branch"), tutor.Solution)
    assert isinstance(solution.problem, tutor.Problem)
    assert isinstance(report := tutor.check("z1 = 2", "one-step"), tutor.Report)
    assert isinstance(report.lines[0], tutor.CheckedLine)
    with pytest.raises(AttributeError, match="slove"):
        _ = tutor.slove


def test_the_manuals_example_prints_what_it_says(capsys):
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")
    (example,) = re.findall(r"(?s)```python\n(.*?)```", manual)
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall("  # (.*)", example)
