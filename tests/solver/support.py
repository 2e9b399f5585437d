"""Seeded random problem files, and what `solve --json` says of them."""

import json
from itertools import pairwise
from random import Random

import pytest
from typer.testing import CliRunner

from backprop_tutor.cli.main import app

ACTIVATIONS = ("relu", "sigmoid", "tanh", "linear", "softmax")
RULES = ("gd", "momentum", "adam", "normalised", "sign", "spectral")

# Each is Python as well as the tutor's grammar, and has a value wherever a and b lie.
SHAPES = (
    *("{a} + {b}", "{a} - {b}", "{a} * {b}", "-{a} * {b} * {a}", "{a} / (1 + {b}**2)", "{a}**3"),
    *("(2 + sin({a}))**cos({b})", "(1 + {a}**2)**-1.5", "2**tanh({a})", "exp(-{a}**2)"),
    *("ln(1 + {a}**2)", "sqrt(2 + {a}**2)", "sigmoid({a} * {b})", "relu({a}) + {b}"),
    *("max({a}, {b} + 0.003)", "min({a}, 0.307, -{b} - 0.001)", "abs({a} - 0.001)", "0.5*{a} - 1"),
)


def solved(problem, folder):
    file = folder / "problem.yaml"
    file.write_text(json.dumps(problem))
    result = CliRunner().invoke(app, ["solve", str(file), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


def assert_holds(found, expected, rel=1e-9, path=""):
    """Everything expected is found, with numbers that agree."""
    if isinstance(expected, dict):
        for key, item in expected.items():
            assert_holds(found[key], item, rel, f"{path}.{key}")
    elif isinstance(expected, list):
        for at, (one, other) in enumerate(zip(found, expected, strict=True)):
            assert_holds(one, other, rel, f"{path}.{at}")
    else:
        assert found == pytest.approx(expected, rel=rel, abs=rel / 100), path


def _numbers(random, count):
    return [random.choice((-1, 1)) * random.randint(1, 1499) / 1000 for _ in range(count)]


def _with_update(problem, seed, random):
    rule = RULES[seed % len(RULES)]
    update = {"rule": rule, "rate": random.choice((0.003, 0.01, 0.02))}
    if rule == "momentum":
        update["momentum"] = random.choice((0.5, 0.9))
    if rule == "adam" and random.random() < 0.5:
        update |= {"beta1": 0.6, "beta2": 0.8, "epsilon": 0.01}
    for option in ("clip_norm", "clip_value"):
        if random.random() < 0.3:
            update[option] = random.choice((0.2, 1, 5))
    if "layers" in problem and random.random() < 0.2:
        update["freeze_biases"] = True
    return problem | {"update": update, "steps": random.choice((1, 1, 2, 3, 6))}


def _targets(random, count, loss, activation):
    if loss != "cross-entropy":
        return _numbers(random, count)
    if activation == "sigmoid":
        return [random.choice((0, 1, 0.3)) for _ in range(count)]
    shares = random.choice(([1], [0.25, 0.75] if count > 1 else [1]))
    return random.sample(shares + [0] * (count - len(shares)), count)


def random_network(seed, *, widest=3, trained=True):
    random = Random(f"network {seed}")
    sizes = [random.randint(1, widest) for _ in range(random.randint(2, 4))]
    sizes = [1, 2, 1] if random.random() < 0.25 else sizes
    layers = [
        {
            "weights": [_numbers(random, inputs) for _ in range(units)],
            "biases": _numbers(random, units) if random.random() < 0.75 else [],
            "activation": random.choice(ACTIVATIONS),
        }
        for inputs, units in pairwise(sizes)
    ]
    loss = random.choice(("squared", "half-squared", "cross-entropy"))
    if loss == "cross-entropy":
        layers[-1]["activation"] = random.choice(("sigmoid", "softmax"))
    examples = range(random.randint(1, widest))
    problem = {
        "layers": layers,
        "x": [_numbers(random, sizes[0]) for _ in examples],
        "y": [_targets(random, sizes[-1], loss, layers[-1]["activation"]) for _ in examples],
        "loss": loss,
        "reduce": random.choice(("sum", "mean")),
        "ridge": random.choice((0, 0, 0.1)),
    }
    return _with_update(problem, seed, random) if trained else problem


def random_graph(seed, *, most_nodes=7, trained=True):
    random = Random(f"graph {seed}")
    # These are also the names of the update rules' own numbers.
    names = random.sample(
        ("x", "w", "eta", "c", "t", "alpha", "beta1", "norm"), random.randint(1, 3)
    )
    inputs = dict(zip(names, _numbers(random, len(names)), strict=True))
    nodes = {}
    for at in range(random.randint(1, most_nodes)):
        shape = SHAPES[seed % len(SHAPES)] if not at else random.choice(SHAPES)
        nodes[f"n{at}"] = shape.format(a=random.choice(names[-2:]), b=random.choice(names))
        names.append(f"n{at}")
    problem = {"inputs": inputs, "nodes": nodes}
    return _with_update(problem, seed, random) if trained else problem


def run_graph(problem, inputs, functions):
    values = dict(inputs)
    for name, formula in problem["nodes"].items():
        values[name] = eval(formula, dict(functions), values)
    return values[name]
