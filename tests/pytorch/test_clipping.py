import re

import pytest

from tests.topics.stepping import cases, listed

torch = pytest.importorskip("torch")


def parameter(values):
    return torch.nn.Parameter(torch.tensor(values, dtype=torch.float64))


def test_the_code_shown_gives_the_key():
    for question, n in cases("clipping", 3, "across-layers"):
        theta, g = listed(n, "theta"), torch.tensor(listed(n, "g"))
        model = torch.nn.ParameterList([parameter(theta[:2]), parameter(theta[2:])])
        loss = (torch.cat(list(model)) * g).sum()
        exec(question.figures[0].source, {"torch": torch, "model": model, "loss": loss})
        assert listed(n, "new_theta") == pytest.approx(torch.cat(list(model)).tolist(), abs=1e-5)


def test_pytorch_adds_a_millionth_to_the_norm():
    theta = parameter([0.0, 0.0])
    theta.grad = torch.tensor([6.0, -8.0], dtype=torch.float64)
    torch.nn.utils.clip_grad_norm_([theta], 2)
    assert theta.grad[0].item() == pytest.approx(6 * 2 / 10.000001, abs=1e-12)


def test_a_clipped_step_on_a_loss_is_pytorchs():
    for question, n in cases("clipping", 3, "clipping-on-a-loss"):
        found = re.search(r"([\d.]*)x²\s\+\s([\d.]*)y²", question.text)
        point = parameter([n("x"), n("y")])
        (torch.tensor([float(size or 1) for size in found.groups()]) * point**2).sum().backward()
        assert torch.nn.utils.clip_grad_norm_([point], n("c")).item() == pytest.approx(n("norm"))
        torch.optim.SGD([point], lr=n("eta")).step()
        assert [n("new_x"), n("new_y")] == pytest.approx(point.tolist(), abs=1e-5)


def test_a_clamped_step_on_the_network_is_pytorchs():
    names = ("beta0", "beta1", "beta2", "w10", "w11", "w20", "w21")
    for question, n in cases("clipping", 3, "clamped-network"):
        theta = parameter([n(name) for name in names])
        f = theta[0] + theta[1:3] @ torch.relu(theta[3::2] + theta[4::2] * n("x"))
        ((0.5 if "½" in question.rules else 1) * (n("y") - f) ** 2).backward()
        torch.nn.utils.clip_grad_value_([theta], n("c"))
        torch.optim.SGD([theta], lr=n("eta")).step()
        assert [n(f"new_{name}") for name in names] == pytest.approx(theta.tolist())


def test_clipping_limits_the_step_only_between_backward_and_step():
    def distance(lines):
        model = torch.nn.Linear(1, 1, bias=False)
        torch.nn.init.zeros_(model.weight)
        names = {
            "model": model,
            "x": torch.ones(1, 1),
            "y": torch.full((1, 1), 50.0),
            "loss_fn": torch.nn.MSELoss(),
            "optimizer": torch.optim.SGD(model.parameters(), lr=1),
            "clip_grad_norm_": torch.nn.utils.clip_grad_norm_,
        }
        exec("\n".join(lines), names)
        return model.weight.item()

    ((question, _),) = cases("clipping", 2, "where-it-goes", 1)
    part = question.parts[0]
    forward, backward, clip, step = (part.lines[at] for at in part.orders[0])
    assert distance([forward, backward, clip, step]) == pytest.approx(1)
    assert distance([forward, clip, backward, step]) == 100
    assert distance([forward, backward, step, clip]) == 100


def test_clipping_never_enlarges_a_tiny_gradient():
    layers = [parameter(0.0), parameter(0.0)]
    (1e-6 * layers[0] + 0.3 * layers[1]).backward()
    torch.nn.utils.clip_grad_norm_(layers, 1.0)
    assert [layer.grad.item() for layer in layers] == [1e-6, 0.3]
