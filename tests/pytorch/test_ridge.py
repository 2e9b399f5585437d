"""What the ridge topic says about weight_decay, run in PyTorch."""

import copy

import pytest

from tests.support import of_kind
from tests.topics.small_floats import givens, key

torch = pytest.importorskip("torch")
SGD = torch.optim.SGD
STRENGTH = 0.3


def line_and_data(examples=8, inputs=3, *, bias=False):
    torch.manual_seed(0)
    x, y = torch.randn(examples, inputs).double(), torch.randn(examples, 1).double()
    return torch.nn.Linear(inputs, 1, bias=bias).double(), x, y


def trained(start, optimiser_for, loss_of, steps=3):
    model = copy.deepcopy(start)
    optimiser = optimiser_for(model)
    for _ in range(steps):
        optimiser.zero_grad()
        loss_of(model).backward()
        optimiser.step()
    return torch.nn.utils.parameters_to_vector(model.parameters()).detach()


def using(optimiser, lr, weight_decay=0.0):
    return lambda model: optimiser(model.parameters(), lr=lr, weight_decay=weight_decay)


def squares(x, y, strength=0.0):
    return lambda model: ((y - model(x)) ** 2).sum() + strength * (model.weight**2).sum()


def same(one, other):
    return torch.allclose(one, other, rtol=1e-9, atol=1e-12)


def test_the_penalty_matches_a_weight_decay_of_twice_lambda_and_not_of_lambda():
    model, x, y = line_and_data()
    for question in of_kind("ridge", 1, "to-weight-decay", 12):
        strength, decay = key(question, "lambda"), key(question, "weight_decay")
        on_paper = trained(model, using(SGD, 0.01), squares(x, y, strength))
        assert same(on_paper, trained(model, using(SGD, 0.01, decay), squares(x, y)))
        assert not same(on_paper, trained(model, using(SGD, 0.01, strength), squares(x, y)))


def test_the_code_shown_takes_the_step_in_the_key_and_decays_the_bias():
    for question in of_kind("ridge", 2, "pytorch-step", 30):
        g, scope = givens(question), {"torch": torch}
        exec(question.figures[0].source, scope)
        parameters = {"w": scope["model"].weight, "b": scope["model"].bias}
        for name, parameter in parameters.items():
            parameter.data.fill_(g[name])
            parameter.grad = torch.full_like(parameter, g[f"dL/d{name}"])
        scope["optimiser"].step()
        for name, parameter in parameters.items():
            assert parameter.item() == pytest.approx(key(question, f"new_{name}"), abs=1e-5)
        on_paper = g["w"] - g["eta"] * (g["dL/dw"] + 2 * key(question, "lambda") * g["w"])
        assert parameters["w"].item() == pytest.approx(on_paper, abs=1e-5)


def test_the_code_shown_with_the_keys_put_in_follows_the_summed_loss():
    for question in of_kind("ridge", 3, "summed-to-mean", 20):
        g = givens(question)
        model, x, y = line_and_data(int(g["n"]))
        on_paper = trained(model, using(SGD, g["eta"]), squares(x, y, g["lambda"]))
        scope = {name: key(question, name) for name in ("lr", "weight_decay")}
        scope |= {"torch": torch, "model": model}
        exec(question.figures[0].source, scope)
        for _ in range(3):
            scope["optimiser"].zero_grad()
            scope["loss_fn"](model(x), y).backward()
            scope["optimiser"].step()
        assert same(on_paper, model.weight.detach().flatten())


def test_a_bias_is_spared_only_in_a_group_of_its_own():
    model, x, y = line_and_data(bias=True)
    on_paper = trained(model, using(SGD, 0.1), squares(x, y, 0.01))

    def as_shown(model):
        scope = {"torch": torch, "model": model}
        (question,) = of_kind("ridge", 2, "sparing-the-bias", 1)
        exec(question.figures[0].source.split("\n", 1)[1], scope)
        return scope["optimiser"]

    def grouped(model):
        groups = [{"params": [model.weight]}, {"params": [model.bias], "weight_decay": 0}]
        return SGD(groups, lr=0.1, weight_decay=0.02)

    assert not same(on_paper, trained(model, as_shown, squares(x, y)))
    assert same(on_paper, trained(model, grouped, squares(x, y)))


@pytest.mark.parametrize("decay", [STRENGTH, 2 * STRENGTH])
def test_adamw_is_not_adam_on_a_penalised_loss(decay):
    model, x, y = line_and_data()
    penalised = trained(model, using(torch.optim.Adam, 0.1), squares(x, y, STRENGTH))
    decoupled = trained(model, using(torch.optim.AdamW, 0.1, decay), squares(x, y))
    assert not torch.allclose(penalised, decoupled, atol=1e-3)


def test_adamw_shrinks_each_parameter_apart_from_its_gradient_step():
    model, x, y = line_and_data(bias=True)
    start = trained(model, using(SGD, 0.1), squares(x, y), steps=0)
    move = trained(model, using(torch.optim.Adam, 0.1), squares(x, y), steps=1) - start
    after = trained(model, using(torch.optim.AdamW, 0.1, STRENGTH), squares(x, y), steps=1)
    assert same(after, start * (1 - 0.1 * STRENGTH) + move)


def test_a_huge_penalty_leaves_a_flat_line_at_the_average_target():
    model, x, y = line_and_data(inputs=1, bias=True)

    def rates(model):
        return SGD([{"params": [model.weight], "lr": 1e-7}, {"params": [model.bias]}], lr=0.02)

    weight, bias = trained(model, rates, squares(x, y + 5, 1e6), steps=100)
    assert (weight.item(), bias.item()) == pytest.approx((0, y.mean().item() + 5), abs=1e-4)
