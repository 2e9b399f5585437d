"""progress."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from backprop_tutor.api.selection import course_in_force
from backprop_tutor.cli.options import AsJson, CourseName, Force, print_json
from backprop_tutor.errors import TutorError


def progress(
    as_json: AsJson = False,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every answer to a CSV file.")
    ] = None,
    force: Force = False,
    course: CourseName = None,
    reset: Annotated[bool, typer.Option("--reset", help="Erase the history.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Reset without being asked first.")] = False,
) -> None:
    """Show your mastery, mistakes, exams and reviews due."""
    from backprop_tutor.files import written_whole
    from backprop_tutor.session.student.history import History, history_path
    from backprop_tutor.session.student.progress import answer_rows, progress_of
    from backprop_tutor.terminal.console import report
    from backprop_tutor.terminal.layout import print_lines
    from backprop_tutor.terminal.progress import progress_lines

    history = History(history_path())
    standing = progress_of(history.learner(), time.time(), course_in_force(course))
    if csv:
        from backprop_tutor.exports.spreadsheet import write_rows
        from backprop_tutor.terminal.stages import stage_shown

        if csv.resolve() == history.path.resolve():
            raise TutorError(f"{csv} is the history itself. Choose another name.")
        with stage_shown("Writing"), written_whole(csv, overwrite=force) as file:
            write_rows(answer_rows(history.answers()), file)
        report(f"Wrote {csv}.")
    if reset:
        question = f"Erase all {standing.answered:,} answers? This cannot be undone."
        if not (yes or typer.confirm(question, err=True)):
            raise TutorError("Nothing was erased.")
        from backprop_tutor.session.exams.saved_exam import SavedExam

        history.reset()
        for exam in SavedExam.all_in(history.path.parent):
            exam.remove()
        report("The history is empty.")
    elif as_json:
        print_json(asdict(standing))
    elif not csv:
        print_lines(progress_lines(standing))
