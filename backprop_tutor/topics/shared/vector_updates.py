"""One step of the solver's update rules on a bare vector θ, with no network behind it."""

from collections.abc import Sequence
from functools import lru_cache
from math import isqrt

from backprop_tutor.notation.formula import Formula, Name, number
from backprop_tutor.notation.numbers import Value, exact
from backprop_tutor.notation.symbols import symbol
from backprop_tutor.questions.conventions import UPDATE_RULES, clipping_rules
from backprop_tutor.questions.parts import NumberPart, Quantity, ask
from backprop_tutor.solver.model import Block
from backprop_tutor.solver.problems import Graph, Update
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.updates import Recipe, Updater
from backprop_tutor.solver.working import Plan, Working
from backprop_tutor.topics.random_draws import Draw
from backprop_tutor.topics.shared.cells import entries, numbered
from backprop_tutor.topics.shared.curves import written

STARTS = (-5, -4, -3, -2, 2, 3, 4, 5, 6)

# Each has a whole number for its length.
WHOLE_LENGTHS = {
    2: ((3, 4), (3, 4), (6, 8), (9, 12), (12, 16), (5, 12)),
    3: ((1, 2, 2), (2, 4, 4), (2, 3, 6), (4, 4, 7), (1, 4, 8)),
    4: ((2, 4, 4, 8), (1, 1, 7, 7), (1, 5, 5, 7), (3, 6, 6, 12)),
}


def rules(update: Update) -> str:
    return " ".join([*clipping_rules(update), f"{UPDATE_RULES[update.rule]}."])


def ask_new_theta(count: int) -> NumberPart:
    return ask(entries("new_theta", count), "Find new {@theta}, the parameters after the step.")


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
    givens |= zip(numbered("theta", count), start, strict=True)
    givens |= zip(numbered("g", count), gradient, strict=True)
    return Working(plan, givens)


@lru_cache(maxsize=1024)
def _vector_plan(recipe: Recipe, count: int, layers: int) -> tuple[Updater, Plan]:
    def gradient_of(name: str) -> str:
        return name.replace("theta", "g")

    column, size = [(name,) for name in numbered("theta", count)], count // layers
    blocks = [Block(tuple(column[at * size : (at + 1) * size]), at) for at in range(layers)]
    updater = Updater(recipe, blocks, gradient_of)
    clipped = (
        s.name for s in updater.steps if s.name not in updater.results and symbol(s.name).stage
    )
    names: dict[str, Formula] = {name: Name(gradient_of(name)) for name in clipped}
    names |= dict.fromkeys(updater.clocks, number(1))
    return updater, Plan(s.renamed(names) for s in updater.steps)


def bowl(draw: Draw, update: Update, gradient: Sequence[Value]) -> tuple[Working, str]:
    """One step on a·x² + b·y², from where its gradient is the one given, and that loss in words."""
    a, b = (exact(size) for size in draw.random.sample((0.5, 1, 2), 2))
    loss = number(a) * Name("x") ** 2 + number(b) * Name("y") ** 2
    start = (("x", gradient[0] / (2 * a)), ("y", gradient[1] / (2 * b)))
    words = f"The loss {written(loss, '{@L} = ')} has the parameters "
    words += "`{@theta} = [{@x}, {@y}]`."
    return working_of(Graph(start, (("L", loss),), update=update)), words
