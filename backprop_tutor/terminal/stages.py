"""A progress bar for work that may be long. It appears only on a terminal, and after a moment."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Timer

Begin = Callable[[str, int | None], Callable[[], None]]
"""Starts a stage of so many steps, and gives what to call after each."""

_SECONDS_UNSEEN = 0.7


@contextmanager
def stages_shown() -> Iterator[Begin]:
    """Nothing may be printed to standard output meanwhile."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda name, steps: lambda: None
        return

    from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TimeElapsedColumn

    from backprop_tutor.terminal.console import console

    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=console(stderr=True), transient=True, redirect_stdout=False)

    def begin(name: str, steps: int | None) -> Callable[[], None]:
        for task in bar.task_ids:
            bar.remove_task(task)
        return partial(advance, bar.add_task(name, total=steps))

    def advance(task: TaskID) -> None:
        if task in bar.task_ids:
            bar.advance(task)
        if bar.finished:
            begin("Finishing", None)

    appearing = Timer(_SECONDS_UNSEEN, bar.start)
    appearing.start()
    try:
        yield begin
    finally:
        appearing.cancel()
        appearing.join()
        bar.live.stop()


@contextmanager
def stage_shown(name: str, steps: int | None = None) -> Iterator[Callable[[], None]]:
    with stages_shown() as begin:
        yield begin(name, steps)
