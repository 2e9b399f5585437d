"""When a dead unit stays dead, run in PyTorch."""

import pytest

from tests.support import of_kind
from tests.topics.small_floats import givens, key

torch = pytest.importorskip("torch")
X = torch.tensor([2.0, 3.0, 4.0])


def parameters(*values):
    return [torch.tensor(float(value), requires_grad=True) for value in values]


def ever_on(sums, loss, optimiser, steps=50):
    for _ in range(steps):
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
        if (sums() > 0).any():
            return True
    return False


class FirstLayerUnit:
    def __init__(self):
        self.all = self.b, self.w, self.beta0, self.beta1 = parameters(3, -2, 0, 1)
        assert (self.sums() < 0).all()

    def sums(self):
        return self.b + self.w * X

    def loss(self):
        return ((5 - self.beta0 - self.beta1 * self.sums().relu()) ** 2).mean()


@pytest.mark.parametrize("rate", [0.01, 0.1, 0.9])
def test_a_first_layer_unit_stays_dead_under_plain_descent_at_any_rate(rate):
    unit = FirstLayerUnit()
    assert not ever_on(unit.sums, unit.loss, torch.optim.SGD(unit.all, lr=rate))
    assert (unit.b.item(), unit.w.item(), unit.beta1.item()) == (3, -2, 1)
    assert unit.beta0.item() > 0


def test_a_penalty_on_the_weight_can_revive_a_unit():
    unit = FirstLayerUnit()
    optimiser = torch.optim.SGD(unit.all, lr=0.1)
    assert ever_on(unit.sums, lambda: unit.loss() + 0.1 * unit.w**2, optimiser)


def test_momentum_left_from_earlier_steps_can_revive_a_unit():
    unit = FirstLayerUnit()
    optimiser = torch.optim.SGD(unit.all, lr=0.1, momentum=0.9)
    unit.b.grad = torch.tensor(-2.0)
    optimiser.step()
    assert (unit.sums() < 0).all()
    assert ever_on(unit.sums, unit.loss, optimiser)


def test_a_second_layer_unit_can_revive_as_the_first_layer_learns():
    everything = first, bias, weight, neighbour = parameters(0.5, -3, 1, 1)

    def sums():
        return bias + weight * (first * X).relu()

    def loss():
        return ((4 * X - sums().relu() - (neighbour * (first * X).relu()).relu()) ** 2).mean()

    assert (sums() < 0).all()
    assert ever_on(sums, loss, torch.optim.SGD(everything, lr=0.001))
    assert (bias.item(), weight.item()) == (-3, 1)


def test_a_leaky_relu_lets_back_the_gradient_in_the_key():
    for question in of_kind("dead-relu", 2, "leaky-slope", 20):
        g = givens(question)
        (z,) = parameters(g["z"])
        (g["g"] * torch.nn.functional.leaky_relu(z, g["leak"])).backward()
        assert z.grad.item() == pytest.approx(key(question, "dR/dz"))
