"""Each command imports what it needs when it runs, so that help and completion are instant."""

import sys
from typing import Annotated

import typer

from backprop_tutor import __version__
from backprop_tutor.api.startup import collect_garbage_seldom, start_no_blas_threads
from backprop_tutor.cli import (
    bank,
    check,
    course,
    exam,
    export,
    learn,
    mark,
    practice,
    progress,
    solve,
)
from backprop_tutor.cli.leaving import quietly_if_the_terminal_goes
from backprop_tutor.cli.options import with_each_mistake_flagged
from backprop_tutor.errors import TutorError

app = typer.Typer(
    name="backprop-tutor",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    practice.practice,
    check.check,
    exam.exam,
    learn.topics,
    learn.learn,
    solve.solve,
    progress.progress,
    course.course,
    export.export,
):
    app.command()(command)
app.add_typer(bank.app, name="bank")
app.command()(mark.mark)


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Learn to train neural networks by hand. With no command, practice starts at once."""
    if version:
        print(f"backprop-tutor {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        practice.practice()


def main() -> None:
    collect_garbage_seldom()
    start_no_blas_threads()
    try:
        with quietly_if_the_terminal_goes():
            app(with_each_mistake_flagged(sys.argv[1:]), prog_name="backprop-tutor")
    except TutorError as error:
        from backprop_tutor.terminal.console import report

        report(str(error))
        sys.exit(1)
