"""A solved problem: its diagram, its working, and the course of a long run."""

from itertools import groupby

from backprop_tutor.notation.formula import Num
from backprop_tutor.notation.labels import label
from backprop_tutor.notation.numbers import as_decimal, show, sign
from backprop_tutor.questions.figures import Plot, series, table
from backprop_tutor.questions.from_problem import problem_givens, problem_question
from backprop_tutor.questions.parts import matrix, scalar
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.layout import Layout
from backprop_tutor.solver.lines import line_of
from backprop_tutor.solver.problems import Network
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.training import MOST_WRITTEN_STEPS, Solution, model_of
from backprop_tutor.solver.working import Working
from backprop_tutor.terminal.board import Board, givens_lines
from backprop_tutor.terminal.feedback import line_lines
from backprop_tutor.terminal.figures import figure_lines
from backprop_tutor.terminal.layout import Lines, heading, paragraph, spaced

_MOST_TABLE_ROWS = 12
_RANGE_PLOTTED_AS_LOG = 1000


def solution_lines(solution: Solution) -> Lines:
    problem = solution.problem
    model = model_of(problem)
    first_pass = [step.name for step in (*model.forward, *model.backward)]
    question = problem_question(
        problem, parts=list(solution.working.steps), working=solution.working
    )
    board = Board(question, set(first_pass), is_solved=True).roomy()
    is_long = problem.steps > MOST_WRITTEN_STEPS
    sections = [[*heading("Problem"), *board]]
    sections += _working(solution)
    sections += [_run(solution)] if is_long else []
    if problem.update:
        sections.append(_ending(solution))
    return spaced(*sections)


def _working(solution: Solution) -> list[Lines]:
    model, working = model_of(solution.problem), solution.working
    stage = {step.name: "Forward pass" for step in model.forward}
    stage |= {step.name: "Backward pass" for step in model.backward}
    sections = []
    said = set()
    for title, names in groupby(working.steps, key=lambda name: stage.get(name, "Update")):
        lines = heading(title)
        for name in names:
            line = line_of(working, name)
            if line.why and line.why not in said:
                lines += paragraph(line.why, "aside")
                said.add(line.why)
            lines += line_lines(line)
        sections.append(lines)
    return sections


def _run(solution: Solution) -> Lines:
    losses, name = solution.losses, label(model_of(solution.problem).output)
    last = len(losses) - 1
    stride = -(-last // (_MOST_TABLE_ROWS - 2))
    listed = sorted({1, *range(0, last, stride), last})
    rows = table(("step", name), *((str(at), show(losses[at], 6)) for at in listed))
    sizes = [as_decimal(loss) for loss in losses]
    if all(sign(loss) > 0 for loss in losses) and max(sizes) > _RANGE_PLOTTED_AS_LOG * min(sizes):
        sizes, name = [size.log10() for size in sizes], f"log₁₀ {name}"
    curve = series(name, ((at, float(size)) for at, size in enumerate(sizes)))
    plot = Plot("step", name, (curve,))
    return [*heading(f"{last:,} steps"), *spaced(figure_lines(rows), figure_lines(plot))]


def _ending(solution: Solution) -> Lines:
    problem = solution.problem
    model = model_of(problem)
    parameters = set(model.parameters)
    # As steps, the final values are rounded for print; givens would be written in full.
    results = [scalar(model.output)]
    if isinstance(problem, Network):
        layout = Layout.of(problem)
        rows = layout.per_example(layout.last)
        results.insert(0, matrix("f", rows) if len(rows) > 1 or len(rows[0]) > 1 else scalar("f"))
    names = (*parameters, *(cell for result in results for cell in result.cells))
    final = Working.of({}, *(Step(name, Num(solution.final[name])) for name in names))
    moved = [q for q in problem_givens(problem, solution.working) if parameters >= set(q.cells)]
    ending = Question("", (), final)
    steps = "the step" if problem.steps == 1 else f"{problem.steps:,} steps"
    lines = givens_lines(ending, [*moved, *results], "Now")
    return [*heading(f"After {steps}"), *lines]
