"""The 1-2-1 network in plain floats, differentiated numerically, apart from the solver."""

import math

import pytest

PARAMETERS = ("beta0", "beta1", "beta2", "w10", "w11", "w20", "w21")
WEIGHTS = ("beta1", "beta2", "w11", "w21")
NUDGE = 1e-6


def sigmoid(z):
    return 1 / (1 + math.exp(-z))


def near(value):
    return pytest.approx(value, rel=1e-5, abs=1e-7)


def givens(question):
    return {name: float(value) for name, value in question.working.givens.items()}


def key(question, name):
    return float(question.working[name])


def right_option(question):
    (part,) = (part for part in question.parts if hasattr(part, "options"))
    return part.options[part.right].text


def slope(function, at):
    return (function(at + NUDGE) - function(at - NUDGE)) / (2 * NUDGE)


class FloatNetwork:
    def __init__(self, question):
        problem = question.problem
        self.bend = sigmoid if problem.layers[0].activation == "sigmoid" else lambda z: max(z, 0)
        self.scale = 0.5 if problem.loss == "half-squared" else 1
        self.ridge = float(problem.ridge)
        self.rate = problem.update and float(problem.update.rate)
        self.data = [(float(x), float(y)) for (x,), (y,) in zip(problem.x, problem.y, strict=True)]
        self.start = {name: key(question, name) for name in PARAMETERS}

    def z(self, p, unit, x):
        return p[f"w{unit}0"] + p[f"w{unit}1"] * x

    def predict(self, p, x):
        return p["beta0"] + sum(p[f"beta{k}"] * self.bend(self.z(p, k, x)) for k in (1, 2))

    def loss(self, p):
        misses = sum((y - self.predict(p, x)) ** 2 for x, y in self.data)
        return self.scale * misses + self.ridge * sum(p[name] ** 2 for name in WEIGHTS)

    def gradient(self, p, name):
        return slope(lambda value: self.loss(p | {name: value}), p[name])

    def stepped(self, p):
        return {name: p[name] - self.rate * self.gradient(p, name) for name in p}

    def values(self):
        """What a question may ask for, under the tutor's names."""
        start, (x, y) = self.start, self.data[0]
        found = {f"dR/d{name}": self.gradient(start, name) for name in PARAMETERS}
        found["R"] = self.loss(start)
        if len(self.data) == 1:
            found |= {f"z{k}": self.z(start, k, x) for k in (1, 2)}
            found |= {f"A{k}": self.bend(found[f"z{k}"]) for k in (1, 2)}
            found |= {"f": self.predict(start, x), "e": y - self.predict(start, x)}
            found["dR/df"] = slope(lambda f: self.scale * (y - f) ** 2, self.predict(start, x))
            found |= {f"dR/dz{k}": found[f"dR/dw{k}0"] for k in (1, 2)}
        if self.rate:
            first = self.stepped(start)
            for pattern, p in (("new_{}", first), ("{}_t1", first), ("{}_t2", self.stepped(first))):
                found |= {pattern.format(name): value for name, value in p.items()}
            found["new_f"] = self.predict(first, x)
            found |= {"new_e": y - found["new_f"], "new_R": self.loss(first)}
            found |= {f"new_z{k}": self.z(first, k, x) for k in (1, 2)}
        return found


def assert_keys_match(question, expected):
    assert question.asked
    for name in question.asked:
        assert key(question, name) == near(expected[name]), (question.kind, name)
