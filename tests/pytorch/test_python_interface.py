import json

import pytest

import backprop_tutor as tutor
from tests.api.support import notebook_outputs

torch = pytest.importorskip("torch")

MODEL = """
import json, torch, backprop_tutor as tutor
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(2, 2), nn.Tanh(), nn.Linear(2, 1))
x, y, loss_fn = torch.tensor([[1.0, -2.0]]), torch.tensor([[0.5]]), nn.MSELoss()
solution = tutor.solve(tutor.from_torch(model, x, y, loss_fn))
solution
"""
BOTH_GRADIENTS = """
loss_fn(model(x), y).backward()
ours = solution.as_dict()["gradients"][0]["weights"]
print(json.dumps([sum(ours, []), model[0].weight.grad.flatten().tolist()]))
"""


def one_layer(weights, x, y):
    return {"layers": [{"weights": weights, "activation": "tanh"}], "x": x, "y": y}


def test_tensors_in_a_dict_are_read_as_they_print():
    weights = torch.nn.Parameter(torch.tensor([[0.1, -0.3]]))
    x, y = torch.tensor([1.5, 2], dtype=torch.bfloat16), torch.tensor(1)
    expected = tutor.solve(one_layer([[0.1, -0.3]], [1.5, 2], 1)).problem
    assert tutor.solve(one_layer(weights, x, y)).problem == expected


def test_a_bare_model_is_pointed_to_from_torch():
    with pytest.raises(tutor.TutorError, match="use from_torch"):
        tutor.solve(torch.nn.Sequential(torch.nn.Linear(1, 1)))


def test_a_model_is_solved_in_a_notebook():
    (shown,), (printed,) = notebook_outputs(MODEL, BOTH_GRADIENTS)
    assert "Backward pass" in shown.data["text/html"]
    ours, theirs = json.loads(printed.text)
    assert ours == pytest.approx(theirs, rel=1e-4)
