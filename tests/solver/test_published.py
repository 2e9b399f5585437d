import pytest

from tests.marking.support import cases
from tests.solver.support import assert_holds, solved

PUBLISHED = cases("published")


@pytest.mark.parametrize("case", PUBLISHED, ids=lambda case: case["source"])
def test_a_published_example_is_reproduced(case, tmp_path):
    assert_holds(solved(case["problem"], tmp_path), case["gives"], rel=1e-10)


@pytest.mark.parametrize(("frozen", "exactly"), [(False, "121/40"), (True, "73/25")])
def test_the_reference_example_reaches_3_025_only_if_its_biases_move(frozen, exactly, tmp_path):
    problem = PUBLISHED[0]["problem"]
    problem = problem | {"update": problem["update"] | {"freeze_biases": frozen}}
    exact = {step["name"]: step["exact"] for step in solved(problem, tmp_path)["working"]}
    assert exact["new_f"] == exactly
