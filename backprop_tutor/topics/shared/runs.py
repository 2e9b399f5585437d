"""Several steps of an update rule on one parameter, numbered as a textbook numbers them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from backprop_tutor.notation.formula import Formula, Name, number
from backprop_tutor.notation.numbers import Value
from backprop_tutor.solver.model import Block
from backprop_tutor.solver.problems import Update
from backprop_tutor.solver.steps import Mistake, Step
from backprop_tutor.solver.updates import Recipe, Updater
from backprop_tutor.solver.working import Plan, Working
from backprop_tutor.topics.shared.curves import slope_step

COUNTING_STEPS = "Subscripts count the steps: step 1 uses g₁, and takes θ₀ to θ₁."

STALE_GRADIENT = Mistake("stale-gradient", "reused an earlier step's gradient")


def handed_run(update: Update, start: Value, gradients: Sequence[Value]) -> Working:
    """Steps of one parameter from theta0, with the gradients g1, g2, … handed over."""
    handed = {f"g{time}": gradient for time, gradient in enumerate(gradients, 1)}
    return _run(update, {"theta0": start} | handed, len(gradients), None)


def run_down(loss: Formula, update: Update, start: Value, rounds: int) -> Working:
    """Like handed_run, but each gradient is that of a loss in theta, where the step starts."""
    return _run(update, {"theta0": start}, rounds, loss)


def _run(update: Update, givens: Mapping[str, Value], rounds: int, loss: Formula | None) -> Working:
    updater, plan = _run_plan(Recipe.of(update), rounds, loss)
    settings = updater.givens(update)
    settings.pop(updater.clock.name, None)
    at_start = {name.replace("_theta", "0"): value for name, value in settings.items()}
    return Working(plan, {**at_start, **givens})


@cache
def _run_plan(recipe: Recipe, rounds: int, loss: Formula | None) -> tuple[Updater, Plan]:
    def at(name: str, time: int) -> Name:
        return Name(f"{name.removeprefix('new_').removesuffix('_theta')}{time}")

    updater = Updater(recipe, [Block((("theta",),))], lambda _: "g")
    steps = []
    for time in range(1, rounds + 1):
        names: dict[str, Formula] = {old: at(old, time - 1) for old in ("theta", *updater.state)}
        names |= {new: at(new, time) for new in ("g", *(s.name for s in updater.steps))}
        names[updater.clock.name] = number(time)
        for each in (*([_gradient(loss, time)] if loss else []), *updater.steps):
            meaning = each.meaning.replace("after the step", f"after step {time}")
            meaning += f" in step {time}" if meaning == each.meaning else ""
            steps.append(replace(each.renamed(names), meaning=meaning))
    return updater, Plan(steps)


def _gradient(loss: Formula, time: int) -> Step:
    why = "Take the slope of the loss at the θ that this step starts from."
    slope = replace(slope_step(loss, "theta", "updates"), name="g", meaning="the gradient", why=why)
    if time == 1:
        return slope
    says = "θ has moved, so find the gradient again, at {theta=}."
    return slope.with_slips(STALE_GRADIENT.slip(Name(f"g{time - 1}"), says))
