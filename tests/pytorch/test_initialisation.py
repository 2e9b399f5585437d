"""What moves from all-zero and all-equal starts, run in PyTorch."""

import pytest

torch = pytest.importorskip("torch")
nn = torch.nn
X = torch.tensor([[-1.0], [2.0], [3.0]], dtype=torch.float64)
Y = torch.tensor([[1.0], [4.0], [2.0]], dtype=torch.float64)
OUTPUT_LAYER = {"2.weight", "2.bias"}
HIDDEN_LAYER = {"0.weight", "0.bias"}


def started_at(value, activation):
    model = nn.Sequential(nn.Linear(1, 2), activation(), nn.Linear(2, 1)).double()
    for parameter in model.parameters():
        nn.init.constant_(parameter, value)
    return model


def step(model, rows=slice(None)):
    """The names of the parameters that move."""
    optimiser = torch.optim.SGD(model.parameters(), lr=0.02)
    optimiser.zero_grad()
    nn.functional.mse_loss(model(X[rows]), Y[rows]).backward()
    optimiser.step()
    return {name for name, parameter in model.named_parameters() if parameter.grad.any()}


def are_copies(model):
    pairs = (model[0].weight, model[0].bias, model[2].weight.T)
    return all(torch.allclose(one, other, rtol=1e-12, atol=0) for one, other in pairs)


def test_from_zero_with_relu_only_the_output_bias_ever_moves():
    model = started_at(0, nn.ReLU)
    assert all(step(model) == {"2.bias"} for _ in range(30))


def test_from_zero_with_the_sigmoid_the_hidden_layer_moves_from_step_two():
    model = started_at(0, nn.Sigmoid)
    assert step(model) == OUTPUT_LAYER
    assert step(model) == OUTPUT_LAYER | HIDDEN_LAYER


@pytest.mark.parametrize(
    ("value", "activation"), [(0, nn.Sigmoid), (0.01, nn.Sigmoid), (0.5, nn.ReLU)]
)
def test_copies_stay_copies_whatever_the_order_of_the_examples(value, activation):
    torch.manual_seed(0)
    model = started_at(value, activation)
    for _ in range(30):
        step(model, torch.randint(3, (1,)))
    assert model[0].weight[0].item() != value
    assert are_copies(model)


def test_random_weights_with_zero_biases_give_the_units_different_gradients():
    torch.manual_seed(0)
    model = started_at(0, nn.Sigmoid)
    for layer in (model[0], model[2]):
        nn.init.normal_(layer.weight, std=0.1)
    assert step(model) == OUTPUT_LAYER | HIDDEN_LAYER
    assert not torch.allclose(*model[0].bias.grad)
