"""A tape gives the values and the errors that working step by step gives."""

import pytest

import backprop_tutor as tutor
from backprop_tutor.banks.builtin.files import examples
from backprop_tutor.solver.tape import Tape
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import NoValue, Working

GUARDED = [{"inputs": {"x": x, "y": y}, "nodes": {"L": "x^y"}} for x, y in ((0, 2), (2, 0))]


@pytest.mark.parametrize("source", [*examples(), *GUARDED])
def test_every_value_is_the_same(source):
    problem = tutor.solve(source).problem
    taped = working_of(problem)
    Tape(taped.steps.values()).solve(taped)
    assert dict(taped.values) == dict(working_of(problem).solved().values)


def test_a_step_with_no_value_is_named():
    plan = working_of(tutor.solve({"inputs": {"x": 1}, "nodes": {"L": "ln(x)"}}).problem).plan
    with pytest.raises(NoValue, match=r"L = ln\(x\) has no value"):
        Tape(plan.steps.values()).solve(Working(plan, {"x": -1}))
