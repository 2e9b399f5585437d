"""Problems as other courses set them. The exercises' answers were found with PyTorch."""

import json
from itertools import product
from pathlib import Path
from random import Random

import pytest
import yaml

import backprop_tutor as tutor
from backprop_tutor.notation.numbers import as_decimal
from backprop_tutor.notation.operations import evaluate
from tests.marking.students import SOURCES, Carrier, refused
from tests.solver.support import assert_holds
from tests.support import as_yaml, keys, questions_from, run

EXERCISES = Path(__file__).parents[1] / "cases" / "exercises"
BY_LOGIT = [0.2447, -0.3348, 0.09003]
ANSWERS = {
    "class-index": {"gradients": [{"weights": [[slope] * 2 for slope in BY_LOGIT]}]},
    "hinge": {"loss": 8, "gradients": [{"weights": [[-1], [0], [1]]}]},
    "no-target": {"outputs": [[1, 6.9144e-13]]},
    "rmsprop": {"after": {"inputs": {"x1": -0.010598}}},
    "step-unit": {"outputs": [[0]]},
    "weights-inputs-by-units": {"gradients": [{"weights": [BY_LOGIT] * 2}]},
}


@pytest.mark.parametrize("name", ANSWERS)
def test_an_exercise_is_solved_and_practised(name, tmp_path):
    solution = tutor.solve(path := EXERCISES / f"{name}.yaml")
    assert_holds(solution.as_dict(), ANSWERS[name], 2e-4)
    bank = json.dumps({"questions": [{"problem": yaml.safe_load(path.read_text())}]})
    (file := tmp_path / "bank.yaml").write_text(bank)
    ran = run("practice", file, typed=keys(questions_from(bank)))
    assert (ran.code, ran.err) == (0, "")
    assert "✓" in ran.out
    assert "✗" not in ran.out


def layer(weights, activation="linear", **more):
    return {"weights": weights, "activation": activation, **more}


def network(*layers, **fields):
    return {"layers": list(layers), **fields}


SQUARE, TALL = layer([[1, 2], [3, 4]]), layer([[1], [-2]])


@pytest.mark.parametrize("fields", [{}, {"y": 1}])
def test_with_no_target_or_a_step_output_there_are_no_gradients(fields):
    output = layer([[1, 2]], "step" if fields else "sigmoid")
    solution = tutor.solve(network(TALL, output, x=2, **fields))
    assert solution.as_dict().keys() == {"outputs", "working", *(["loss"] if fields else [])}
    assert "Backward" not in repr(solution) + solution._repr_html_()
    assert ("loss" in repr(solution)) == bool(fields)


def test_square_weights_are_read_as_declared_or_else_it_is_said_how():
    plain = network(SQUARE, x=[1, 0])
    for layout, outputs in (("units-by-inputs", [1, 3]), ("inputs-by-units", [1, 2])):
        solution = tutor.solve(plain | {"layout": layout})
        assert solution.as_dict()["outputs"] == [outputs]
        assert "layout" not in repr(solution)
    assert tutor.solve(plain).as_dict()["outputs"] == [[1, 3]]
    assert "inputs-by-units" in repr(tutor.solve(plain))
    (in_a_bank,) = questions_from(json.dumps({"questions": [{"problem": plain}]}))
    assert "layout" not in in_a_bank.rules


def test_a_flat_list_of_classes_has_one_for_each_example():
    problem = network(layer([[1], [2]], "softmax"), x=[1, 2], y=[1, 0], loss="ce")
    assert tutor.solve(problem).problem.y == ((0, 1), (1, 0))


@pytest.mark.parametrize(
    ("alias", "meant"),
    [
        ({"loss": "MSE"}, {"loss": "squared", "reduce": "mean"}),
        ({"loss": "mse", "reduce": "sum"}, {"loss": "squared"}),
        ({"loss": "L1Loss"}, {"loss": "absolute", "reduce": "mean"}),
        ({"loss": "binary_crossentropy"}, {"loss": "cross-entropy"}),
        ({"loss": "BCELoss"}, {"loss": "cross-entropy", "reduce": "mean"}),
        (
            {"update": {"rule": "SGD", "rate": 1, "momentum": 0.5}},
            {"update": {"rule": "momentum", "rate": 1, "momentum": 0.5}},
        ),
    ],
)
def test_an_alias_means_what_it_does_elsewhere(alias, meant):
    problem = network(TALL | {"activation": "logistic"}, x=1, y=[1, 0])
    assert tutor.solve(problem | alias).problem == tutor.solve(problem | meant).problem


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        (network(SQUARE, TALL, x=[1, 2], y=1), "layer 1 is square.*layout: inputs-by-units"),
        (network(TALL, x=1, y=1, layout="inputs-by-units"), "the first layer takes 2"),
        (network(layer([[]]), x=1, y=1), "has 0 numbers"),
        (network(TALL, x=1, y=2, loss="hinge"), "count from 0 to 1"),
        (network(TALL, x=1, y=[1, 1], loss="hinge"), "one right class"),
        (network(layer([[1]]), x=1, y=0, loss="hinge"), "1 or -1"),
        (network(TALL, x=1, y=[1, 0], margin=2), "only 'loss: hinge'"),
        (network(TALL | {"slope": 0.1}, x=1), "only 'activation: leaky-relu'"),
        (network(TALL | {"activation": "softmax"}, x=1, y=1, loss="bce"), "of sigmoid\\."),
        (network(TALL, x=1, update={"rate": 1}), "'y' is missing"),
        (network(layer([[1]], "step"), x=1, y=1, update={"rate": 1}), "slope is 0"),
        (network(TALL, x=1, y=[1, 0], update={"rate": 1, "weight_decay": 1}), "'rule: adamw'"),
        (network(TALL, x=1, y=[1, 0], update={"rate": 1, "rule": "nag"}), "momentum: 0.9"),
    ],
)
def test_a_doubtful_problem_is_refused_with_the_cure(problem, words):
    with pytest.raises(tutor.TutorError, match=words):
        tutor.solve(problem)


HIDDEN = [{"activation": "leaky-relu", "slope": 0.2}, {"activation": "softplus"}]
HIDDEN += [{"activation": "step"}]
ENDS = [
    ([[0.7, -1.3], [0.2, 0.9]], {"loss": "mae", "y": [[1, 0], [0.5, 2]], "ridge": 0.1}),
    ([[0.7, -1.3], [0.2, 0.9]], {"loss": "hinge", "y": [1, 0], "margin": 2, "reduce": "mean"}),
    ([[0.7], [-1.3]], {"loss": "hinge", "y": [1, -1]}),
]
UPDATES = [{"rule": "nesterov", "momentum": 0.5}, {"rule": "rmsprop"}, {"rule": "adamw"}]


@pytest.mark.parametrize(("first", "second"), list(product(range(3), repeat=2)))
def test_each_is_marked_explained_and_exported_like_any_other(first, second):
    weights, fields = ENDS[second]
    problem = network(
        layer([[0.4, -0.8]], biases=[0.1, 0.3]) | HIDDEN[first],
        layer(weights),
        layout="inputs-by-units",
        x=[1.5, -0.6],
        update=UPDATES[(first + second) % 3] | {"rate": 0.1},
        **fields,
    )
    (question,) = questions_from(json.dumps({"questions": [{"problem": problem}]}))
    assert question.problem == tutor.solve(problem).problem
    (again,) = questions_from(as_yaml([question]))
    assert (again.problem, keys([again])) == (question.problem, keys([question]))
    assert refused(question, Carrier(question, SOURCES[second], Random(first)).answer) == []
    working = question.working
    for slip in (slip for step in working.steps.values() for slip in step.usual_slips):
        assert "{" not in working.filled(slip.says)
        assert as_decimal(evaluate(slip.formula, working.values)).is_finite()
