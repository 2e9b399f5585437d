"""Ending tidily when the program is told to stop, or its terminal is closed."""

import errno
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_BY_A_SIGNAL = 128


@contextmanager
def leaving_tidily() -> Iterator[None]:
    """As an exception, a signal lets an exam be saved and half-written files be removed."""
    # One that is ignored, as under nohup, stays so.
    caught = [stop for stop in _STOPS if signal.getsignal(stop) == signal.SIG_DFL]
    for stop in caught:
        signal.signal(stop, _leave)
    try:
        yield
    except Exception as error:
        if error.args[:1] != (errno.EIO,):
            raise
        _stop_printing()
        sys.exit(1)
    finally:
        for stop in caught:
            signal.signal(stop, signal.SIG_DFL)


def _leave(number: int, frame: object) -> None:
    if number != signal.SIGTERM:
        _stop_printing()
    sys.exit(_BY_A_SIGNAL + number)


def _stop_printing() -> None:
    """The terminal is gone, so whatever is still to be written to it would fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
