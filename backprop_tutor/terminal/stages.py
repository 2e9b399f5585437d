"""A progress bar for work that goes through several stages."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rich.progress import Progress

from backprop_tutor.terminal.console import console

Begin = Callable[[str, int | None], Callable[[], None]]
"""Starts a stage of so many steps, and gives what to call after each."""


@contextmanager
def stages_shown() -> Iterator[Begin]:
    errors = console(stderr=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:

        def begin(name: str, steps: int | None) -> Callable[[], None]:
            for task in bar.task_ids:
                bar.remove_task(task)
            return partial(bar.advance, bar.add_task(name, total=steps))

        yield begin
