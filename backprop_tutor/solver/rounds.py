"""The names that a problem's values take after its updates."""

from collections.abc import Iterator

from backprop_tutor.notation.symbols import after
from backprop_tutor.solver.problems import Problem
from backprop_tutor.solver.training import model_of
from backprop_tutor.solver.working import Working


def later_names(problem: Problem, working: Working) -> Iterator[dict[str, str]]:
    """For each update that the working writes out, by the names at the start."""
    if not problem.update:
        return
    model = model_of(problem)
    rounds = problem.steps if after(model.output, problem.steps, problem.steps) in working else 1
    for done in range(1, rounds + 1):
        names = {name: after(name, done, rounds) for name in model.moved_by.values()}
        yield names | {g: model.gradient_of(names[name]) for g, name in model.moved_by.items()}
