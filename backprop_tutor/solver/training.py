"""From a problem to its working, and through any number of update steps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from backprop_tutor.notation.formula import Formula, Name, number
from backprop_tutor.notation.numbers import MathError, Value, as_decimal, exact
from backprop_tutor.solver.backward import gradient_name
from backprop_tutor.solver.graph import graph_model
from backprop_tutor.solver.layout import Layout
from backprop_tutor.solver.model import Model
from backprop_tutor.solver.network_backward import network_model
from backprop_tutor.solver.problems import Network, Problem
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.updates import Recipe, Updater
from backprop_tutor.solver.working import Plan, Values, Working

MOST_WRITTEN_STEPS = 3
"""A longer run has the working of its first update only."""

LARGEST_RESULT_EXPONENT = 300

_LARGEST_PLAIN_SIGMOID = 30
_LARGEST_PLAIN_SOFTMAX = 700
"""exp of more than this is no JSON number."""


def model_of(problem: Problem) -> Model:
    if isinstance(problem, Network):
        return network_model(Layout.of(problem))
    return graph_model(tuple(name for name, _ in problem.inputs), problem.nodes)


def _givens(problem: Problem) -> dict[str, Value]:
    if isinstance(problem, Network):
        return Layout.of(problem).givens(problem)
    return dict(problem.inputs + problem.constants)


@lru_cache(maxsize=256)
def _updater(model: Model, recipe: Recipe, givens: frozenset[str]) -> Updater:
    taken = givens | {step.name for step in model.forward}
    return Updater(recipe, model.blocks, model.gradient_of, taken)


def working_of(problem: Problem) -> Working:
    """After one update a name gains new_. With several, w_t2 is w after two of them."""
    model, givens = model_of(problem), _givens(problem)
    if problem.update is None:
        return Working(_plan(model, None, 0), givens)
    updater = _updater(model, Recipe.of(problem.update), frozenset(givens))
    rounds = _written_rounds(problem)
    givens |= updater.givens(problem.update)
    if rounds > 1 and problem.update.rule == "adam":
        del givens[updater.clock.name]
    plan = _plan(model, updater, rounds)
    if clashes := givens.keys() & plan.steps.keys():
        raise MathError(f"the name '{min(clashes)}' is needed for a later step; rename it")
    return Working(plan, givens)


def steadied(problem: Problem) -> Problem:
    """With the forms for sums of any size, if the textbook's would overflow or lose its digits."""
    if not isinstance(problem, Network) or not (logits := Layout.of(problem).logits()):
        return problem
    steady = replace(problem, from_logits=True)
    working, rounds = working_of(steady), _written_rounds(problem) if problem.update else 0
    is_binary = problem.loss == "cross-entropy" and problem.layers[-1].activation == "sigmoid"
    limit = _LARGEST_PLAIN_SIGMOID if is_binary else _LARGEST_PLAIN_SOFTMAX
    names = (after(name, done, rounds) for done in range(rounds + 1) for name in logits)
    return steady if any(abs(as_decimal(working[name])) > limit for name in names) else problem


def _written_rounds(problem: Problem) -> int:
    return problem.steps if problem.steps <= MOST_WRITTEN_STEPS else 1


def after(name: str, updates: int, rounds: int) -> str:
    """A value's name once so many updates have been made, out of `rounds` in all."""
    if not updates:
        return name
    return f"new_{name}" if rounds == 1 else f"{name}_t{updates}"


@lru_cache(maxsize=256)
def _plan(model: Model, updater: Updater | None, rounds: int) -> Plan:
    if updater is None:
        return Plan((*model.forward, *model.backward))
    steps: list[Step] = []
    for done in range(rounds + 1):
        names = _names_after(model, updater, done, rounds)
        when = "" if not done else " after the step" if rounds == 1 else f" after step {done}"
        for step in (*model.forward, *(model.backward if done < rounds else ())):
            steps.append(replace(step.renamed(names), meaning=step.meaning + when))
        for step in updater.steps if done < rounds else ():
            meaning = step.meaning.replace("after the step", f"after step {done + 1}")
            meaning += f" in step {done + 1}" if meaning == step.meaning else ""
            steps.append(replace(step.renamed(names), meaning=meaning) if rounds > 1 else step)
    return Plan(steps)


def _names_after(model: Model, updater: Updater, done: int, rounds: int) -> dict[str, Formula]:
    values = [step.name for step in model.forward]
    names = {name: after(name, done, rounds) for name in (*values, *updater.moving, *updater.state)}
    for name in (*values, *model.parameters):
        names[model.gradient_of(name)] = gradient_name(model.output, after(name, done, rounds))
    for step in updater.steps:
        if step.name.startswith("new_"):
            names[step.name] = after(step.name.removeprefix("new_"), done + 1, rounds)
        else:
            names[step.name] = after(step.name, done, rounds)
    renamed: dict[str, Formula] = {old: Name(new) for old, new in names.items()}
    if rounds > 1 and updater.recipe.rule == "adam":
        renamed[updater.clock.name] = number(done + 1)
    return renamed


def visits(problem: Problem) -> Iterator[Values]:
    """The values at the start and after each update, all under the names they had at the start."""
    if isinstance(problem, Network):
        problem = replace(problem, from_logits=True)
    working = working_of(replace(problem, steps=1))
    yield working.values
    if problem.update is None:
        return
    model = model_of(problem)
    updater = _updater(model, Recipe.of(problem.update), frozenset(_givens(problem)))
    for done in range(1, problem.steps + 1):
        try:
            moved = {name: working[f"new_{name}"] for name in (*updater.moving, *updater.state)}
            if problem.update.rule == "adam":
                moved[updater.clock.name] = exact(done + 1)
            working = Working(working.plan, working.givens | moved)
            sizes = (as_decimal(working[name]) for name in (model.output, *updater.moving))
            if max(size.adjusted() for size in sizes) > LARGEST_RESULT_EXPONENT:
                raise MathError(f"the numbers have grown past 1e{LARGEST_RESULT_EXPONENT}")
        except MathError as error:
            cure = "Try a smaller rate, fewer steps or another start."
            raise MathError(f"at update step {done}, {error}. {cure}") from None
        yield working.values


@dataclass(frozen=True)
class Solution:
    problem: Problem
    working: Working
    losses: tuple[Value, ...]
    """At the start and after each update."""
    final: Values


def solve(problem: Problem) -> Solution:
    working = working_of(problem).solved()
    output = model_of(problem).output
    losses = []
    for final in visits(problem):
        losses.append(final[output])
    return Solution(problem, working, tuple(losses), final)
