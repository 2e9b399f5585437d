import re
from contextlib import suppress
from random import Random

import pytest

import backprop_tutor as tutor
from backprop_tutor.notation.arrays.lowering import Lowering
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.solver import training
from backprop_tutor.solver.arrays.formulas import array_formulas
from backprop_tutor.solver.arrays.steps import grouped
from tests.arrays.support import CELL_BY_CELL, OPERATIONS, WITH_A_FORM, graph_of, working_of
from tests.support import run

EXAMPLES = ["rnn", "batch-norm", "attention", "conv-pool"]


def checked_forms(written):
    """The names of the steps in whole arrays, once each has given its cells' values."""
    graph = tutor.solve(written).problem
    working = training.working_of(graph)
    groups = {group.name: group for group in grouped(working.names)}
    lowering = Lowering({name: group.shape for name, group in groups.items()})
    steps = array_formulas(graph.arrays, tuple(name for name, _ in graph.inputs)).steps
    for name, step in steps.items():
        found = [float(evaluate(e, working.values)) for e in lowering.entries(step.formula)]
        wanted = [float(working[cell]) for cell in groups[name].cells]
        assert found == pytest.approx(wanted), (written["nodes"], name)
    return set(steps)


@pytest.mark.parametrize("formula", WITH_A_FORM)
def test_each_form_gives_the_scalar_gradients(formula):
    written = graph_of(formula)
    assert checked_forms(written) >= {f"dL/d{given}" for given in ("Z", *written["inputs"])}
    assert not any("__" in name for name in working_of(written))


NESTINGS = [
    *("# @ #", "# @ #", "# + #", "# - #", "# ⊙ #", "# / (2 + sin(#))", "s * #", "#^T", "#^2"),
    *("tanh(#)", "sum(#)", "sum(#, axis=0)", "mean(#, axis=1)", "sum(#, axis=-1, keepdims=1)"),
    *("var(#, axis=1)", "norm(#, axis=0)", "softmax(#)", "softmax(#, axis=0)", "flatten(#)"),
    *("outer(#, #)", "conv(#, #)", "maxpool(#, 2)", "max(#, #)", "log_softmax(#)"),
]


def nested(random, depth):
    if not depth:
        return random.choice("ABSRSuuvcrks")
    return re.sub(
        "#", lambda _: f"({nested(random, random.randrange(depth))})", random.choice(NESTINGS)
    )


def test_forms_hold_within_each_other():
    random, tried = Random(0), 0
    while tried < 100:
        with suppress(tutor.TutorError):
            checked_forms(graph_of(nested(random, 3)))
            tried += 1


@pytest.mark.parametrize("formula", CELL_BY_CELL)
def test_a_gradient_with_no_form_is_written_entry_by_entry(formula):
    assert any(name.startswith("dL/d") and "__" in name for name in working_of(graph_of(formula)))


@pytest.mark.parametrize(
    ("example", "line"),
    [
        ("rnn", "∂L/∂W = outer(∂L/∂z₁, h₀) + outer(∂L/∂z₂, h₁)"),
        ("batch-norm", "∂L/∂γ = sum(∂L/∂F ⊙ N, axis=0)"),
        ("attention", "∂L/∂Wq = Xᵀ @ ∂L/∂Q"),
        ("conv-pool", "new K = K − η · ∂L/∂K"),
    ],
)
def test_the_working_is_in_matrices(example, line):
    out = run("solve", example).out
    assert line in out
    assert "[1,1]" not in out


def test_a_notebook_and_a_script_get_matrices():
    solution = tutor.solve("attention")
    assert r"\begin{bmatrix}" in solution._repr_html_()
    queries = working_of("attention")["Q"]
    assert (queries["formula"], queries["value"]) == ("X @ Wq", [[0.75, 1], [-1.5, 0.5]])


def trained(**update):
    return graph_of("A @ v + u") | {"update": {"rate": 0.1, **update}}


UPDATED = [
    trained(rule="gd") | {"steps": 2},
    trained(rule="gd") | {"steps": 20},
    trained(rule="momentum", momentum=0.9),
    trained(rule="adam"),
    trained(rule="sign"),
    trained(rule="gd", clip_norm=0.1),
]


@pytest.mark.parametrize("problem", UPDATED)
def test_updates_are_in_matrices(problem):
    assert not any("__" in name for name in working_of(problem))


PRINTED = [*map(graph_of, OPERATIONS)]


@pytest.mark.parametrize("problem", [*EXAMPLES, *PRINTED, *UPDATED], ids=str)
def test_what_solve_prints_passes_check(problem, tmp_path):
    page = tmp_path / "page.txt"
    page.write_text(repr(tutor.solve(problem)), encoding="utf-8")
    ran = run("check", page)
    assert ran.code == 0, ran.out


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("S * R", "could mean two things. Write @ for the matrix product, or ⊙"),
        ("A * v", "could mean two things"),
        ("A @ C", "a 2×3 matrix @ a 2×3 matrix do not fit"),
        ("u + v", "do not fit together"),
        ("v[0]", "counted from 1"),
    ],
)
def test_a_formula_that_does_not_fit_is_refused(formula, message):
    with pytest.raises(tutor.TutorError, match=message):
        tutor.solve(graph_of(formula))


def test_a_typeset_problem_is_stated_in_matrices():
    assert "[1,1]" not in tutor.solve("attention")._repr_html_()
