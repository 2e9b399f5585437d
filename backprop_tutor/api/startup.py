"""Keeping imports and garbage collection out of the moments when someone is waiting."""

import gc
import os
from collections.abc import Callable
from functools import partial
from importlib import import_module

_NEEDED_LATER = ("pydantic", "backprop_tutor.banks.entries.templates", "plotille")
_SELDOM = (200_000, 20, 100)


def collect_garbage_seldom() -> None:
    """Importing sympy makes many lasting objects, which frequent collections would scan in vain."""
    gc.set_threshold(*_SELDOM)


def start_no_blas_threads() -> None:
    """Stops NumPy's import from starting threads, which arrays this small would never use."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _collect_little_and_often() -> None:
    # The collector of a program that only imports the tutor is left alone.
    if gc.get_threshold()[0] == _SELDOM[0]:
        gc.freeze()
        gc.set_threshold(5_000, 10, 100)


def preparations() -> list[Callable[[], object]]:
    """What later answers and questions need, and the first question does without."""
    from backprop_tutor.terminal.figures import highlighted

    imports = [partial(import_module, module) for module in _NEEDED_LATER]
    return [partial(highlighted, "x = 1"), *imports, _collect_little_and_often]
