"""A solved problem: its lines stage by stage, the course of a long run, and where it ends."""

from collections.abc import Iterator
from dataclasses import replace

from backprop_tutor.notation.formula import Num
from backprop_tutor.notation.numbers import as_decimal, show, sign
from backprop_tutor.notation.symbols import whole_of
from backprop_tutor.questions.explaining import lines_of
from backprop_tutor.questions.figures import Figure, Plot, series, table
from backprop_tutor.questions.from_problem import problem_givens, problem_question
from backprop_tutor.questions.parts import matrix, scalar
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.lines import Line
from backprop_tutor.solver.networks.layout import Layout
from backprop_tutor.solver.problems import Network
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.training import MOST_WRITTEN_STEPS, Solved, model_of
from backprop_tutor.solver.working import Working

_MOST_TABLE_ROWS = 12
_RANGE_PLOTTED_AS_LOG = 1000


def opening(solution: Solved) -> Question:
    working = solution.working
    return problem_question(solution.problem, parts=list(working.steps), working=working)


def staged_lines(solution: Solved) -> Iterator[tuple[str, Line]]:
    """Each with its stage's title. A line has no `why` if an earlier one has said the same."""
    model, working = model_of(solution.problem), solution.working
    stage = {step.name: "Forward pass" for step in model.forward}
    stage |= {step.name: "Backward pass" for step in model.backward}
    stage = {whole_of(name): title for name, title in stage.items()} | stage
    said = set()
    for line in lines_of(opening(solution), working.steps):
        title = stage.get(line.step.name, "Update")
        yield title, replace(line, why="") if line.why in said else line
        said.add(line.why)


def long_run(solution: Solved) -> tuple[str, tuple[Figure, ...]] | None:
    """A title, and the loss as a table and a plot, if the steps are too many to write out."""
    if solution.problem.steps <= MOST_WRITTEN_STEPS:
        return None
    losses = solution.losses
    name = solution.working.notation.label(model_of(solution.problem).output)
    last = len(losses) - 1
    stride = -(-last // (_MOST_TABLE_ROWS - 2))
    listed = sorted({1, *range(0, last, stride), last})
    rows = table(("step", name), *((str(at), show(losses[at], 6)) for at in listed))
    sizes = [as_decimal(loss) for loss in losses]
    if all(sign(loss) > 0 for loss in losses) and max(sizes) > _RANGE_PLOTTED_AS_LOG * min(sizes):
        sizes, name = [size.log10() for size in sizes], f"log₁₀ {name}"
    curve = series(name, ((at, float(size)) for at, size in enumerate(sizes)))
    return f"{last:,} steps", (rows, Plot("step", name, (curve,)))


def ending(solution: Solved) -> tuple[str, Question] | None:
    """A title, and the final values as a question's givens, if there is an update."""
    problem = solution.problem
    if not problem.update:
        return None
    model = model_of(problem)
    parameters = set(model.parameters)
    results = [scalar(model.output)]
    if isinstance(problem, Network):
        layout = Layout.of(problem)
        rows = layout.per_example(layout.last)
        results.insert(0, matrix("f", rows) if len(rows) > 1 or len(rows[0]) > 1 else scalar("f"))
    names = (*parameters, *(cell for result in results for cell in result.cells))
    # As steps, the final values are rounded for print; givens would be written in full.
    final = Working.of({}, *(Step(name, Num(solution.final[name])) for name in names))
    final = final.in_notation(solution.working.notation)
    moved = [q for q in problem_givens(problem, solution.working) if parameters >= set(q.cells)]
    steps = "the step" if problem.steps == 1 else f"{problem.steps:,} steps"
    return f"After {steps}", Question("", (), final, given=(*moved, *results))
