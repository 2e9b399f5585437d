"""Graphs in arrays, and the formulas that are printed for their gradients, against PyTorch."""

from pathlib import Path

import pytest
import yaml

import backprop_tutor as tutor
from backprop_tutor.marking.attempt import Attempt
from tests.arrays.support import OPERATIONS, graph_of
from tests.marking.test_ties import question_on

torch = pytest.importorskip("torch")
F = torch.nn.functional

EXAMPLES = Path(__file__).parents[2] / "question_bank" / "examples"


def tensors(givens):
    return {n: torch.tensor(v, dtype=torch.float64, requires_grad=True) for n, v in givens.items()}


def assert_agrees(problem, loss, inputs):
    solved = tutor.solve(problem).as_dict()
    loss.backward()
    assert solved["value"] == pytest.approx(loss.item())
    assert solved["gradients"].keys() == inputs.keys()
    for name, gradient in solved["gradients"].items():
        torch.testing.assert_close(torch.tensor(gradient, dtype=torch.float64), inputs[name].grad)


@pytest.mark.parametrize("formula", OPERATIONS)
def test_each_operation(formula):
    problem = graph_of(formula)
    inputs = tensors(problem["inputs"])
    result = eval(OPERATIONS[formula], {"torch": torch, "F": F, **inputs})
    assert_agrees(problem, result.sin().sum(), inputs)


def rnn(W, U, v, h0, x1, x2, y):
    cell = torch.nn.RNNCell(2, 2, bias=False)
    for x in (x1, x2):
        h0 = torch.func.functional_call(cell, {"weight_ih": U, "weight_hh": W}, (x, h0))
    return F.mse_loss(v @ h0, y) / 2


def batch_norm(X, gamma, beta, Y, epsilon):
    out = F.batch_norm(X, None, None, gamma, beta, training=True, eps=epsilon.item())
    return F.mse_loss(out, Y, reduction="sum") / 2


def attention(Wq, Wk, Wv, X, Y):
    out = F.scaled_dot_product_attention((X @ Wq)[None], (X @ Wk)[None], (X @ Wv)[None])[0]
    return F.mse_loss(out, Y, reduction="sum") / 2


def conv_pool(K, b, w, X, y):
    pooled = F.max_pool2d(F.conv2d(X[None], K[None, None], b[None]).relu(), 2)
    return F.mse_loss(w @ pooled.flatten(), y) / 2


@pytest.mark.parametrize("model", [rnn, batch_norm, attention, conv_pool])
def test_each_example(model):
    name = model.__name__.replace("_", "-")
    written = yaml.safe_load((EXAMPLES / f"{name}.yaml").read_text(encoding="utf-8"))
    inputs = tensors(written["inputs"])
    assert_agrees(name, model(**inputs, **tensors(written["constants"])), inputs)


@pytest.mark.parametrize(
    ("formula", "in_torch"),
    [
        ("maxpool(X, 2)", lambda X: F.max_pool2d(X[None], 2)),
        ("maxpool(relu(X), 2, stride=1)", lambda X: F.max_pool2d(X[None].relu(), 2, 1)),
        ("max(X, axis=1)", lambda X: X.max(1).values),
        ("max(X, axis=1)", lambda X: X.amax(1)),
        ("min(X, axis=0)", lambda X: X.min(0).values),
        ("max(0, X)", lambda X: X.clamp(min=0)),
        ("max(X, 0)", lambda X: X.clamp(min=0)),
        ("max(0, X)", lambda X: X.relu()),
    ],
)
def test_pytorchs_gradient_at_a_tie_is_marked_right(formula, in_torch):
    inputs = {"X": [[1, 2, 2, 0], [2, 2, 2, 0], [-1, 0, 3, 1], [-1, 0, 3, 3]]}
    (X,) = tensors(inputs).values()
    (in_torch(X) + 1).square().sum().backward()
    problem = {"inputs": inputs, "nodes": {"P": formula, "L": "sum((P + 1)^2)"}}
    question = question_on(problem, "dL/dX")
    assert Attempt(question).answer(question.parts[0], str(X.grad.tolist())).verdict.is_right
