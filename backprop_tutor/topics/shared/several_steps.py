"""Several steps of an update rule on one parameter, numbered as a textbook numbers them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.numbers import Value
from backprop_tutor.notation.symbols import symbol
from backprop_tutor.solver.mistakes import STALE_GRADIENT
from backprop_tutor.solver.model import Block
from backprop_tutor.solver.problems import Update
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.unrolling import in_step, unrolled
from backprop_tutor.solver.updates import Recipe, Updater
from backprop_tutor.solver.working import Plan, Working
from backprop_tutor.topics.shared.curves import slope_step

COUNTING_STEPS = "Subscripts count the steps: step 1 uses {@g1}, and takes {@theta0} to {@theta1}."


def run_on_given_gradients(update: Update, start: Value, gradients: Sequence[Value]) -> Working:
    """Steps of one parameter from theta0, with the gradients g1, g2, … handed over."""
    handed = {f"g{time}": gradient for time, gradient in enumerate(gradients, 1)}
    return _run(update, {"theta0": start} | handed, len(gradients), None)


def run_down(loss: Formula, update: Update, start: Value, rounds: int) -> Working:
    """Steps from theta0, each with the gradient of a loss in theta where that step starts."""
    return _run(update, {"theta0": start}, rounds, loss)


def _run(update: Update, givens: Mapping[str, Value], rounds: int, loss: Formula | None) -> Working:
    updater, plan = _run_plan(Recipe.of(update), rounds, loss)
    at_start = {
        _numbered(n, 0) if n in updater.memory else n: v for n, v in updater.givens(update).items()
    }
    return Working(plan, {**at_start, **givens})


@lru_cache(maxsize=1024)
def _run_plan(recipe: Recipe, rounds: int, loss: Formula | None) -> tuple[Updater, Plan]:
    def before(done: int) -> list[Step]:
        return [in_step(_gradient(loss), done + 1)] if loss and done < rounds else []

    def naming(name: str, done: int) -> str:
        """A gradient has the number of the step that it is for."""
        return _numbered(name, done + (name == "g"))

    updater = Updater(recipe, [Block((("theta",),))], lambda _: "g")
    return updater, Plan(
        s.testing(STALE_GRADIENT) for s in unrolled(updater, rounds, naming, before)
    )


def _numbered(name: str, time: int) -> str:
    return f"{symbol(name).stem}{time}"


def _gradient(loss: Formula) -> Step:
    why = "Take the slope of the loss at {@theta}, where this step starts."
    return replace(slope_step(loss, "theta", "updates"), name="g", meaning="the gradient", why=why)
