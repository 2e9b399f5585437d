"""The history says what a mistake did in the usual names, whatever the notation."""

from typing import TYPE_CHECKING

from backprop_tutor.notation.in_force import USUAL, in_force

if TYPE_CHECKING:
    from backprop_tutor.solver.steps import Mistake


def as_recorded(mistake: "Mistake") -> str:
    with USUAL.applied():
        return mistake.did


def reworded(recorded: str) -> str:
    """In the notation in force."""
    if not in_force().renames:
        return recorded
    from backprop_tutor.solver.mistakes import BY_ID

    in_symbols = (mistake for mistake in BY_ID.values() if "{@" in mistake.wording)
    return next((one.did for one in in_symbols if as_recorded(one) == recorded), recorded)
