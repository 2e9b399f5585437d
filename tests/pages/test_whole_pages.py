from pathlib import Path

import numpy as np
import pytest

import backprop_tutor as tutor
from backprop_tutor.banks.builtin.files import examples
from tests import learners
from tests.pages.cases import CASES, PAGES
from tests.pages.writers import written_page

FAULTS = ("wrong", "unchecked")


def lines_with(report, *verdicts):
    return [line.line for line in report.lines if line.verdict in verdicts]


@pytest.mark.parametrize("name", CASES)
def test_the_first_wrong_line_is_found_and_no_other_is_accused(name):
    case, report = CASES[name], tutor.check(PAGES[name])
    if case["first_wrong_line"] is None:
        assert report.passes
        return
    assert set(lines_with(report, "wrong")) <= {
        case["first_wrong_line"],
        *case.get("also_lines", []),
    }
    assert report.first_wrong.kind == case["kind"]


@pytest.mark.parametrize("name", [name for name in CASES if name != "second/02.txt"])
def test_nothing_is_left_unchecked(name):
    assert not lines_with(tutor.check(PAGES[name]), "unchecked")


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "right" in case])
def test_the_right_value_is_given(name):
    found, wanted = tutor.check(PAGES[name]).first_wrong.right, CASES[name]["right"]
    assert np.ravel(found) == pytest.approx(np.ravel(wanted), rel=0.01, abs=2e-4)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("slips", [False, True])
def test_a_planted_slip_is_caught_at_its_line_and_nowhere_else(seed, slips):
    page = written_page(seed, slips=slips)
    report = tutor.check(page.text)
    found = [(line.line, line.kind) for line in report.lines if line.verdict in FAULTS]
    assert found == ([(page.slip_line, page.slip_kind)] if page.slip_line else [])


def assert_its_solution_passes(problem):
    report = tutor.check(repr(tutor.solve(problem)))
    faults = [line for line in report.lines if line.verdict not in ("given", "correct")]
    assert not faults
    assert lines_with(report, "correct")


EXERCISES = sorted(map(str, (Path(__file__).parents[1] / "cases" / "exercises").glob("*.yaml")))


@pytest.mark.parametrize("example", [*examples(), *EXERCISES], ids=lambda name: Path(name).stem)
def test_what_solve_prints_for_an_example_passes(example):
    assert_its_solution_passes(example)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("drawn", [learners.homework_graph, learners.homework_network])
def test_what_solve_prints_for_a_random_problem_passes(drawn, seed):
    problem = drawn(seed)
    assert_its_solution_passes(problem | {"steps": 1 + seed % 3 * bool(problem.get("update"))})
