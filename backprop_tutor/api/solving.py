"""solve, and its solution."""

from typing import Any

from backprop_tutor.api.sources import Source, in_the_course
from backprop_tutor.solver import training
from backprop_tutor.solver.problems import Problem
from backprop_tutor.terminal.stages import stage_shown, stages_shown

_WRITING = "Writing the working"


class Solution:
    """A problem's diagram and full working."""

    def __init__(self, solved: training.Solved) -> None:
        self._solved = solved

    @property
    def problem(self) -> Problem:
        return self._solved.problem

    def as_dict(self) -> dict[str, Any]:
        """What `solve --json` prints."""
        from backprop_tutor.exports.solutions.solution_json import solution_data

        with stage_shown(_WRITING):
            return solution_data(self._solved)

    def show(self) -> None:
        """Prints it in colour, as the command does."""
        from backprop_tutor.terminal.layout import print_lines
        from backprop_tutor.terminal.solution import solution_lines

        with stage_shown(_WRITING):
            lines = solution_lines(self._solved)
        print_lines(lines)

    def __repr__(self) -> str:
        from backprop_tutor.terminal.solution import solution_lines

        return "\n".join(line.plain for line in solution_lines(self._solved))

    def _repr_html_(self) -> str:
        from backprop_tutor.exports.solutions.solution_html import solution_html

        return solution_html(self._solved)


def solve(problem: Source) -> Solution:
    """Work out a problem exactly.

    Give a path, an example's name, a dict with a problem file's fields, YAML or equations as
    text, or what `from_torch` returns.
    """
    with stages_shown() as stage:
        stage("Reading the problem", None)
        found, notation = in_the_course(problem)
        return Solution(training.solve(found, stage("Solving", found.steps + 1), notation))
