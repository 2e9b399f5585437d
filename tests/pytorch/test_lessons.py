"""Claims in lessons and concept questions that belong to no generated question."""

import math

import pytest
from pytest import approx

from tests.topics.reading import draws, right_option

torch = pytest.importorskip("torch")


def first_move(optimiser, gradient, **settings):
    weights = torch.zeros_like(gradient, requires_grad=True)
    weights.grad = gradient.clone()
    optimiser([weights], lr=0.1, **settings).step()
    return weights.detach()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("function", ["relu", "abs"])
def test_at_a_kink_pytorch_gives_zero_without_complaint(function):
    z = torch.zeros((), requires_grad=True)
    getattr(torch, function)(z).backward()
    assert z.grad == 0
    assert right_option(*draws("landscapes", "gradient-at-a-kink", 1)).startswith("It gives 0,")


@pytest.mark.parametrize("z", [-3.0, 0.0, 0.5])
def test_the_sigmoids_formula(z):
    assert torch.sigmoid(torch.tensor(z)).item() == approx(1 / (1 + math.exp(-z)))


def test_adams_first_step_is_sign_descent():
    move = first_move(torch.optim.Adam, torch.tensor([0.01, -100.0]))
    assert move.tolist() == approx([-0.1, 0.1], rel=1e-5)


def test_muon_moves_roughly_along_the_spectral_step():
    gradient = torch.tensor([[12.0, -0.8], [16.0, 0.6]])
    u, _, v_transposed = torch.linalg.svd(gradient)
    move = first_move(torch.optim.Muon, gradient, weight_decay=0)

    def likeness(direction):
        return torch.cosine_similarity(move.flatten(), -direction.flatten(), dim=0)

    assert likeness(u @ v_transposed) > 0.95 > likeness(gradient)
