"""A solved problem: its diagram, its working, and the course of a long run."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from backprop_tutor.outlines.solution import ending, long_run, opening, staged_lines
from backprop_tutor.solver.training import Solved, model_of
from backprop_tutor.terminal.figures import figure_lines
from backprop_tutor.terminal.layout import Lines, heading, paragraph, spaced
from backprop_tutor.terminal.sitting.board import Board, givens_lines
from backprop_tutor.terminal.sitting.feedback import line_lines


def solution_lines(solution: Solved) -> Lines:
    model = model_of(solution.problem)
    first_pass = {step.name for step in (*model.forward, *model.backward)}
    board = Board(opening(solution), first_pass, is_solved=True).roomy()
    sections = [[*heading("Problem"), *board], *_working(solution)]
    if run := long_run(solution):
        title, figures = run
        sections.append([*heading(title), *spaced(*map(figure_lines, figures))])
    if end := ending(solution):
        title, values = end
        sections.append([*heading(title), *givens_lines(values, values.given, "Now")])
    return spaced(*sections)


def _working(solution: Solved) -> Iterator[Lines]:
    for title, stage in groupby(staged_lines(solution), key=itemgetter(0)):
        lines = heading(title)
        for _, line in stage:
            lines += paragraph(line.why, "aside") if line.why else []
            lines += line_lines(line)
        yield lines
