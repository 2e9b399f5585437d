"""Keeping imports and garbage collection out of the moments when someone is waiting."""

import gc
from importlib import import_module
from threading import Timer

_NEEDED_LATER = ("backprop_tutor.banks.entries.templates", "plotille")
_SECONDS_TO_THE_FIRST_PROMPT = 0.3
_SELDOM = (200_000, 20, 100)


def collect_garbage_seldom() -> None:
    """Importing sympy makes many lasting objects, which frequent collections would scan in vain."""
    gc.set_threshold(*_SELDOM)


def get_ready_for_answers() -> None:
    from backprop_tutor.notation.reading import read_number
    from backprop_tutor.terminal.figures import highlighted

    # Each builds a parser on first use.
    read_number("1 + 1")
    highlighted("x = 1")
    for module in _NEEDED_LATER:
        import_module(module)
    # The collector of a program that only imports the tutor is left alone.
    if gc.get_threshold()[0] == _SELDOM[0]:
        # From here on, many small collections are better than one that can be felt.
        gc.freeze()
        gc.set_threshold(5_000, 10, 100)


def get_ready_while_the_student_reads() -> None:
    timer = Timer(_SECONDS_TO_THE_FIRST_PROMPT, get_ready_for_answers)
    timer.daemon = True
    timer.start()
