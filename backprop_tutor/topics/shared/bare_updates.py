"""The solver's update rules with no network behind them, under the names that a textbook uses."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import isqrt

from backprop_tutor.notation.formula import Formula, Name, number
from backprop_tutor.notation.numbers import Value, exact
from backprop_tutor.notation.printing import PLAIN
from backprop_tutor.questions.conventions import UPDATE_RULES, clipping_rules, unbroken
from backprop_tutor.questions.parts import NumberPart, Quantity, ask, vector
from backprop_tutor.solver.graph import graph_model
from backprop_tutor.solver.model import Block
from backprop_tutor.solver.problems import Graph, Update
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.solver.updates import Recipe, Updater
from backprop_tutor.solver.working import Plan, Working
from backprop_tutor.topics.drawing import Draw

STARTS = (-5, -4, -3, -2, 2, 3, 4, 5, 6)
COUNTING_STEPS = "Subscripts count the steps: step 1 uses g₁, and takes θ₀ to θ₁."

# Each has a whole number for its length.
WHOLE_LENGTHS = {
    2: ((3, 4), (3, 4), (6, 8), (9, 12), (12, 16), (5, 12)),
    3: ((1, 2, 2), (2, 4, 4), (2, 3, 6), (4, 4, 7), (1, 4, 8)),
    4: ((2, 4, 4, 8), (1, 1, 7, 7), (1, 5, 5, 7), (3, 6, 6, 12)),
}

STALE_GRADIENT = Mistake("stale-gradient", "reused an earlier step's gradient")


def rules(update: Update) -> str:
    return unbroken(" ".join([*clipping_rules(update), f"{UPDATE_RULES[update.rule]}."]))


def entries(name: str, count: int) -> Quantity:
    return vector(name, [f"{name}{index + 1}" for index in range(count)])


def ask_new_theta(count: int) -> NumberPart:
    return ask(entries("new_theta", count), "Find new θ, the parameters after the step.")


def vector_givens(count: int) -> list[str | Quantity]:
    return ["eta", entries("theta", count), entries("g", count)]


def signed(draw: Draw, sizes: Sequence[float]) -> tuple[Value, ...]:
    """The sizes in a random order, each with a random sign."""
    shuffled = draw.random.sample(sizes, len(sizes))
    return tuple(draw.one_of(-1, 1) * exact(size) for size in shuffled)


def whole_length_vector(draw: Draw, count: int) -> tuple[tuple[Value, ...], Value]:
    sizes = draw.one_of(*WHOLE_LENGTHS[count])
    return signed(draw, sizes), exact(isqrt(sum(size**2 for size in sizes)))


def vector_update(
    update: Update, start: Sequence[Value], gradient: Sequence[Value], layers: int = 1
) -> Working:
    """One step from theta1, theta2, … with the gradient g1, g2, …, split evenly into layers."""
    count = len(start)
    updater, plan = _vector_plan(Recipe.of(update), count, layers)
    givens = updater.givens(update)
    givens.pop(updater.clock.name, None)
    givens |= zip(entries("theta", count).cells, start, strict=True)
    givens |= zip(entries("g", count).cells, gradient, strict=True)
    return Working(plan, givens)


@cache
def _vector_plan(recipe: Recipe, count: int, layers: int) -> tuple[Updater, Plan]:
    def gradient_of(name: str) -> str:
        return name.replace("theta", "g")

    column, size = [(name,) for name in entries("theta", count).cells], count // layers
    blocks = [Block(tuple(column[at * size : (at + 1) * size]), at) for at in range(layers)]
    updater = Updater(recipe, blocks, gradient_of)
    clipped = (s.name for s in updater.steps if s.name.startswith(("clipped", "clamped")))
    names: dict[str, Formula] = {name: Name(gradient_of(name)) for name in clipped}
    names[updater.clock.name] = number(1)
    return updater, Plan(s.renamed(names) for s in updater.steps)


def handed_run(update: Update, start: Value, gradients: Sequence[Value]) -> Working:
    """Steps of one parameter from theta0, with the gradients g1, g2, … handed over."""
    handed = dict(zip(entries("g", len(gradients)).cells, gradients, strict=True))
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
    (slope,) = graph_model(("theta",), (("L", loss),)).backward
    says = "θ has moved, so find the gradient again, at {theta=}."
    return step(
        "g",
        slope.formula,
        "the gradient",
        "Take the slope of the loss at the θ that this step starts from.",
        *([STALE_GRADIENT.slip(Name(f"g{time - 1}"), says)] if time > 1 else []),
        skill="updates",
    )


def bowl(draw: Draw, update: Update, gradient: Sequence[Value]) -> tuple[Graph, str]:
    """A loss a·x² + b·y², started where its gradient is the one given, and that loss as text."""
    a, b = (exact(size) for size in draw.random.sample((0.5, 1, 2), 2))
    loss = number(a) * Name("x") ** 2 + number(b) * Name("y") ** 2
    start = (("x", gradient[0] / (2 * a)), ("y", gradient[1] / (2 * b)))
    return Graph(start, (("L", loss),), update=update), loss_text(loss)


def loss_text(loss: Formula) -> str:
    return unbroken(f"`L = {PLAIN.text(loss).replace(' · ', '')}`")
