"""Random problems, solved by the tutor and by PyTorch's own layers, losses and optimisers."""

import pytest

from tests.solver.support import assert_holds, random_graph, random_network, run_graph, solved

torch = pytest.importorskip("torch")
functional = torch.nn.functional

NOISE = 1e-13


def tensor(numbers, **options):
    return torch.tensor(numbers, dtype=torch.float64, **options)


def of_all(pick):
    return lambda *items: pick(
        torch.stack([torch.as_tensor(i, dtype=torch.float64) for i in items])
    )


FUNCTIONS = {
    **{name: getattr(torch, name) for name in ("exp", "sqrt", "sin", "cos", "tanh", "abs")},
    **{"relu": torch.relu, "sigmoid": torch.sigmoid, "ln": torch.log, "linear": lambda z: z},
    **{"softmax": lambda z: z.softmax(1), "max": of_all(torch.amax), "min": of_all(torch.amin)},
}


def steepest(rule, gradients):
    if rule == "sign":
        return [gradient.sign() for gradient in gradients]
    if rule == "normalised":
        length = torch.cat([gradient.flatten() for gradient in gradients]).norm()
        return [gradient / length if length else gradient for gradient in gradients]
    factors = [torch.linalg.svd(g.reshape(len(g), -1), full_matrices=False) for g in gradients]
    kept = [(u * (sizes > NOISE * sizes.max())) @ v for u, sizes, v in factors]
    return [way.reshape(gradient.shape) for way, gradient in zip(kept, gradients, strict=True)]


def train(parameters, loss, problem):
    update = problem["update"]
    if update["rule"] == "adam":
        betas = (update.get("beta1", 0.9), update.get("beta2", 0.999))
        optimiser = torch.optim.Adam(parameters, update["rate"], betas, update.get("epsilon", 1e-8))
    else:
        optimiser = torch.optim.SGD(parameters, update["rate"], update.get("momentum", 0))
    for _ in range(problem["steps"]):
        for parameter, gradient in zip(parameters, gradients_of(loss(), parameters), strict=True):
            # A gradient that cancels to 0 leaves noise in floats, and noise has a sign.
            parameter.grad = gradient * (gradient.abs() > NOISE)
        if "clip_norm" in update:
            torch.nn.utils.clip_grad_norm_(parameters, update["clip_norm"])
        if "clip_value" in update:
            torch.nn.utils.clip_grad_value_(parameters, update["clip_value"])
        if update["rule"] in ("normalised", "sign", "spectral"):
            ways = steepest(update["rule"], [parameter.grad for parameter in parameters])
            for parameter, way in zip(parameters, ways, strict=True):
                parameter.grad = way
        optimiser.step()


def gradients_of(loss, parameters):
    return torch.autograd.grad(loss, parameters, materialize_grads=True)


def closeness(problem):
    """PyTorch adds 1e-6 to the norm that it clips by."""
    return 1e-4 if "clip_norm" in problem["update"] else 1e-8


class Network:
    def __init__(self, problem):
        self.problem = problem
        self.layers = [
            {kind: tensor(layer[kind], requires_grad=True) for kind in ("weights", "biases")}
            for layer in problem["layers"]
        ]

    def forward(self):
        outputs = tensor(self.problem["x"])
        for given, layer in zip(self.problem["layers"], self.layers, strict=True):
            biases = layer["biases"] if given["biases"] else None
            sums = functional.linear(outputs, layer["weights"], biases)
            outputs = FUNCTIONS[given["activation"]](sums)
        return sums, outputs

    def loss(self):
        problem = self.problem
        (sums, outputs), y, reduction = self.forward(), tensor(problem["y"]), problem["reduce"]
        if problem["loss"] != "cross-entropy":
            loss = functional.mse_loss(outputs, y, reduction=reduction)
            loss = loss / (1 if problem["loss"] == "squared" else 2)
        elif problem["layers"][-1]["activation"] == "softmax":
            loss = functional.cross_entropy(sums, y, reduction=reduction)
        else:
            loss = functional.binary_cross_entropy_with_logits(sums, y, reduction=reduction)
        return loss + problem["ridge"] * sum(one["weights"].square().sum() for one in self.layers)

    def results(self):
        return {"outputs": self.forward()[1].tolist(), "loss": self.loss().item()}

    def each(self, function):
        return [{kind: function(p).tolist() for kind, p in one.items()} for one in self.layers]


@pytest.mark.parametrize("seed", range(180))
def test_a_random_network_trains_as_in_pytorch(seed, tmp_path):
    problem = random_network(seed)
    found, network = solved(problem, tmp_path), Network(problem)
    gradients = network.each(lambda parameter: gradients_of(network.loss(), [parameter])[0])
    assert_holds(found, network.results() | {"gradients": gradients})
    kinds = ["weights"] if problem["update"].get("freeze_biases") else ["weights", "biases"]
    moving = [layer[kind] for layer in network.layers for kind in kinds if len(layer[kind])]
    train(moving, network.loss, problem)
    after = network.results() | {"layers": network.each(torch.detach)}
    assert_holds(found["after"], after, closeness(problem))


@pytest.mark.parametrize("seed", range(180))
def test_a_random_graph_descends_as_in_pytorch(seed, tmp_path):
    problem = random_graph(seed)
    found, names = solved(problem, tmp_path), list(problem["inputs"])
    inputs = tensor(list(problem["inputs"].values()), requires_grad=True)

    def output():
        return run_graph(problem, zip(names, inputs, strict=True), FUNCTIONS)

    def by_name(numbers):
        return dict(zip(names, numbers.tolist(), strict=True))

    (gradients,) = gradients_of(output(), [inputs])
    assert_holds(found, {"value": output().item(), "gradients": by_name(gradients)})
    train([inputs], output, problem)
    after = {"value": output().item(), "inputs": by_name(inputs)}
    assert_holds(found["after"], after, closeness(problem))


@pytest.mark.parametrize("formula", ["relu(x - 1)", "abs(x - 1)", "max(x, 1)", "min(1, x, x)"])
def test_the_slope_exactly_at_a_kink_is_pytorchs(formula, tmp_path):
    problem, x = {"inputs": {"x": 1}, "nodes": {"f": formula}}, tensor(1, requires_grad=True)
    (slope,) = gradients_of(run_graph(problem, {"x": x}, FUNCTIONS), [x])
    assert_holds(solved(problem, tmp_path), {"gradients": {"x": slope.item()}})


@pytest.mark.parametrize("activation", ["sigmoid", "softmax"])
@pytest.mark.parametrize("size", [1, 40, 800, 1e5, 1e30])
def test_cross_entropy_is_finite_at_any_size(activation, size, tmp_path):
    layer = {"weights": [[size], [0.5], [-size]], "biases": [0, 1, 0], "activation": activation}
    problem = {"layers": [layer], "x": [[1], [-2]], "y": [[0, 0, 1], [0, 1, 0]]}
    problem |= {"loss": "cross-entropy", "reduce": "mean", "ridge": 0, "steps": 2}
    problem["update"] = {"rule": "gd", "rate": 0.5}
    found, network = solved(problem, tmp_path), Network(problem)
    gradients = network.each(lambda parameter: gradients_of(network.loss(), [parameter])[0])
    assert_holds(found, network.results() | {"gradients": gradients})
    train(list(network.layers[0].values()), network.loss, problem)
    assert_holds(found["after"], network.results())


def test_a_run_on_unscaled_inputs_goes_on_past_a_saturated_sigmoid(tmp_path):
    layer = {"weights": [[0.5, 0.5]], "biases": [0], "activation": "sigmoid"}
    problem = {"layers": [layer], "x": [[180, 80], [160, 55]], "y": [[1], [0]], "steps": 10}
    problem |= {"loss": "cross-entropy", "reduce": "sum", "ridge": 0}
    problem["update"] = {"rule": "gd", "rate": 0.1}
    found, network = solved(problem, tmp_path), Network(problem)
    train(list(network.layers[0].values()), network.loss, problem)
    assert_holds(found["after"], network.results())
    assert found["history"][4] == pytest.approx(1022.5)


def test_a_hidden_softmax_of_huge_sums_has_pytorchs_gradients(tmp_path):
    hidden = {"weights": [[20_000], [20_001]], "biases": [0, 0], "activation": "softmax"}
    output = {"weights": [[2, -3]], "biases": [1], "activation": "linear"}
    problem = {"layers": [hidden, output], "x": [[1]], "y": [[2]], "loss": "squared"}
    problem |= {"reduce": "sum", "ridge": 0}
    network = Network(problem)
    gradients = network.each(lambda parameter: gradients_of(network.loss(), [parameter])[0])
    assert_holds(solved(problem, tmp_path), network.results() | {"gradients": gradients})


@pytest.mark.parametrize(
    ("formula", "function", "x", "y"),
    [
        *(("x^y", torch.pow, 0, y) for y in (0, 1, 2, 2.5)),
        ("tan(x)*sinh(y)", lambda x, y: x.tan() * y.sinh(), 0.7, -1.2),
        ("sech(x)*cosh(y)", lambda x, y: y.cosh() / x.cosh(), 0.7, -1.2),
        ("softplus(x)*softplus(y)", lambda *xs: functional.softplus(torch.stack(xs)).prod(), 3, -2),
    ],
)
def test_powers_of_zero_and_the_rarer_functions(formula, function, x, y, tmp_path):
    found = solved({"inputs": {"x": x, "y": y}, "nodes": {"f": formula}}, tmp_path)
    inputs = [tensor(number, requires_grad=True) for number in (x, y)]
    gradients = [gradient.item() for gradient in gradients_of(function(*inputs), inputs)]
    expected = {
        "value": function(*inputs).item(),
        "gradients": dict(zip("xy", gradients, strict=True)),
    }
    assert_holds(found, expected)
