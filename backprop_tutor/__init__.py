"""Backpropagation by hand: `solve` a problem, `check` a page of working, or `practice`."""

from importlib import import_module
from typing import TYPE_CHECKING

from backprop_tutor.errors import TutorError

__version__ = "0.2.0"
__all__ = [
    "CheckedLine",
    "Problem",
    "Report",
    "Solution",
    "TutorError",
    "check",
    "from_torch",
    "practice",
    "solve",
]

_HOMES = {
    "CheckedLine": "pages.report",
    "Problem": "solver.problems",
    "Report": "api.checking",
    "Solution": "api.solving",
    "check": "api.checking",
    "from_torch": "banks.pytorch.from_torch",
    "practice": "api.practising",
    "solve": "api.solving",
}

if TYPE_CHECKING:
    from backprop_tutor.api.checking import Report, check
    from backprop_tutor.api.practising import practice
    from backprop_tutor.api.solving import Solution, solve
    from backprop_tutor.banks.pytorch.from_torch import from_torch
    from backprop_tutor.pages.report import CheckedLine
    from backprop_tutor.solver.problems import Problem
else:
    # Hidden from type checkers, which would take it to allow any name.
    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
