"""Graphs in arrays, and the formulas that are printed for their gradients, against PyTorch."""

from pathlib import Path

import pytest
import yaml

import backprop_tutor as tutor
from tests.arrays.support import OPERATIONS, graph_of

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
