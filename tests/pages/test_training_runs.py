"""Simulated pages that train one sigmoid unit for several steps, under the same names."""

from math import exp
from random import Random

import pytest

from backprop_tutor import check


def training_page(seed, steps, slip_at=None):
    """With `slip_at`, that step's dL/dw has the wrong sign, and later lines carry it on."""
    random = Random(seed)
    w, b, x = (random.randint(3, 15) / 10 for _ in range(3))
    rate, figures = random.choice((0.01, 0.05, 0.1, 0.5)), random.choice((4, 5, 6))
    keeps_all_digits = random.random() < 0.5
    lines = [f"w = {w}, b = {b}, x = {x}, y = 1, lr = {rate}"]

    def written(start, value):
        lines.append(f"{start} = {value:#.{figures}g}")
        return value if keeps_all_digits else float(f"{value:.{figures}g}")

    for step in range(steps):
        z = written("z = w*x + b", w * x + b)
        a = written("a = sigmoid(z)", 1 / (1 + exp(-z)))
        written("L = 0.5*(a - y)^2", (a - 1) ** 2 / 2)
        dz = written("dL/dz", (a - 1) * a * (1 - a))
        dw = written("dL/dw", -dz * x if step == slip_at else dz * x)
        db = written("dL/db", dz)
        w = written("w = w - lr*dL/dw", w - rate * dw)
        b = written("b = b - lr*dL/db", b - rate * db)
    return "\n".join(lines)


def wrong_lines(page):
    return [line.line for line in check(page).having("wrong")]


@pytest.mark.parametrize("seed", range(10))
def test_small_steps_are_not_taken_for_the_pass_before(seed):
    assert wrong_lines(training_page(seed, 6)) == []


@pytest.mark.parametrize("seed", range(10))
def test_only_the_slip_is_called_wrong(seed):
    assert wrong_lines(training_page(seed, 6, slip_at=1)) == [14]


def test_a_slip_is_explained_after_hundreds_of_passes():
    assert wrong_lines(training_page(0, 250, slip_at=249)) == [1998]


def test_a_wrong_sign_in_a_gradient_does_not_excuse_one_in_the_next_pass():
    page = training_page(1, 2, slip_at=0).splitlines()[:10]
    page[-1] = page[-1].replace("b = ", "b = -")
    assert wrong_lines("\n".join(page)) == [6, 10]
