import pytest

from tests.topics.stepping import assert_right, cases, listed

torch = pytest.importorskip("torch")


def sgd(start, gradients, rates, alpha):
    """θ and PyTorch's memory after each step."""
    theta = torch.tensor(start, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.SGD([theta], lr=rates[0], momentum=alpha)
    for g, rate in zip(gradients, rates, strict=True):
        optimiser.param_groups[0]["lr"] = rate
        theta.grad = torch.tensor(g, dtype=torch.float64)
        optimiser.step()
        yield theta.item(), optimiser.state[theta]["momentum_buffer"].item()


def test_at_a_fixed_rate_sgd_takes_the_same_steps_and_v_is_minus_eta_times_b():
    for _, n in cases("momentum", 2, "three-steps"):
        run = list(sgd(n("theta0"), listed(n, "g"), [n("eta")] * 3, n("alpha")))
        assert listed(n, "theta") == pytest.approx([theta for theta, _ in run])
        assert listed(n, "v") == pytest.approx([-n("eta") * b for _, b in run])


def test_once_the_rate_changes_sgd_goes_its_own_way():
    for question, n in cases("momentum", 3, "against-pytorch"):
        first, second = sgd(n("theta0"), listed(n, "g"), listed(n, "eta"), n("alpha"))
        assert first == pytest.approx((n("theta1"), n("g1")))
        assert second[1] == pytest.approx(n("b2"))
        assert_right(question, "p2", second[0])
        kept = n("alpha") * (first[0] - n("theta0"))
        assert_right(question, "theta2", first[0] + kept - n("eta2") * n("g2"))
        assert n("theta2") != pytest.approx(second[0])
