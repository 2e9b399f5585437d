import pytest

from tests.topics.stepping import cases, listed

torch = pytest.importorskip("torch")


def adam(start, gradients, **settings):
    """θ, m and v after each step."""
    theta = torch.tensor(start, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.Adam([theta], **settings)
    for g in gradients:
        theta.grad = torch.tensor(g, dtype=torch.float64)
        optimiser.step()
        state = optimiser.state[theta]
        yield theta.tolist(), state["exp_avg"].tolist(), state["exp_avg_sq"].tolist()


def moves(gradients, **settings):
    thetas = [0, *(theta for theta, _, _ in adam(0.0, gradients, lr=0.1, **settings))]
    return torch.tensor(thetas, dtype=torch.float64).diff().tolist()


@pytest.mark.parametrize(("level", "kind"), [(2, "first-step"), (3, "two-steps")])
def test_every_step_and_average_is_pytorchs(level, kind):
    for _, n in cases("adam", level, kind):
        run = adam(n("theta0"), listed(n, "g"), lr=n("eta"), betas=tuple(listed(n, "beta")))
        for t, found in enumerate(run, 1):
            assert found == pytest.approx((n(f"theta{t}"), n(f"m{t}"), n(f"v{t}")), abs=1e-6)


def test_uneven_gradients_move_as_under_pytorchs_defaults():
    for _, n in cases("adam", 3, "uneven-gradients"):
        ((theta, _, _),) = adam(listed(n, "theta"), [listed(n, "g")], lr=n("eta"))
        assert listed(n, "new_theta") == pytest.approx(theta, abs=1e-6)


def test_the_lesson_gives_pytorchs_defaults():
    defaults = torch.optim.Adam([torch.zeros(1)]).defaults
    assert (defaults["betas"], defaults["eps"]) == ((0.9, 0.999), 1e-8)


def test_scaling_the_loss_leaves_the_steps_alone():
    assert moves([300.0, -100.0, 700.0]) == pytest.approx(moves([3.0, -1.0, 7.0]))


def test_without_memory_adam_is_sign_descent():
    assert moves([3.0, -0.2, 70.0], betas=(0.0, 0.0)) == pytest.approx([-0.1, 0.1, -0.1])


def test_a_steady_gradient_moves_by_the_rate_and_a_flipping_one_by_much_less():
    assert moves([4.0] * 10) == pytest.approx([-0.1] * 10)
    assert max(map(abs, moves([4.0, -4.0] * 10)[10:])) < 0.02
