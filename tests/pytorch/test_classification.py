import pytest
from pytest import approx

from tests.topics.reading import draws, given, keys_by_name

torch = pytest.importorskip("torch")
functional = torch.nn.functional


def tensors(question):
    return {
        name: torch.tensor(value, dtype=torch.float64, requires_grad=name != "y")
        for name, value in given(question).items()
    }


def test_a_softmax_layers_gradients_are_pytorchs():
    for question in draws("classification", "softmax-layer"):
        n = tensors(question)
        logits = n["W"] @ n["x"]
        loss = functional.cross_entropy(logits, n["y"].argmax())
        expected = torch.autograd.grad(loss, [logits, n["W"]])
        for key, gradient in zip(keys_by_name(question).values(), expected, strict=True):
            assert torch.allclose(torch.tensor(key, dtype=torch.float64), gradient)


def test_gradients_through_a_hidden_layer_are_pytorchs():
    for question in draws("classification", "hidden-layer"):
        n = tensors(question)
        units = (n[f"beta{k}"] * (n[f"w{k}0"] + n[f"w{k}1"] * n["x"]).relu() for k in (1, 2))
        n["s"] = n["beta0"] + sum(units)
        loss = functional.binary_cross_entropy_with_logits(n["s"], n["y"])
        expected = torch.autograd.grad(loss, [n[name[4:]] for name in keys_by_name(question)])
        assert list(keys_by_name(question).values()) == approx([one.item() for one in expected])
