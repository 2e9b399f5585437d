import pytest

from tests.support import of_kind
from tests.topics.reading import keys, stated

torch = pytest.importorskip("torch")


def test_at_relus_kink_pytorch_gives_zero_and_a_central_difference_does_not():
    for question in of_kind("perturbation", 3, "check-at-a-kink", 5):
        factor, h = stated(question.text, "R = #"), stated(question.text, "h = #")
        w = torch.tensor([-h, 0, h], requires_grad=True)
        losses = factor * torch.relu(w)
        losses[1].backward()
        assert w.grad[1] == stated(question.text, "the gradient #")
        assert keys(question) == pytest.approx([(losses[2] - losses[0]).item() / (2 * h)])
