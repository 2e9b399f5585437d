"""Ending tidily when the program is told to stop, or its terminal is closed."""

import errno
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def before_any_stop(last_act: Callable[[], None]) -> Iterator[None]:
    """The signal then takes its usual course, since an exception could land anywhere."""

    def stop(number: int, frame: object) -> None:
        last_act()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    # One that is ignored, as under nohup, stays so.
    caught = [number for number in _STOPS if signal.getsignal(number) == signal.SIG_DFL]
    for number in caught:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def quietly_if_the_terminal_goes() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if error.args[:1] != (errno.EIO,) or os.isatty(0):
            raise
        # Whatever is still to be written to it would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
