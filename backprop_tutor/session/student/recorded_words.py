"""The history says what a mistake did in the usual names, whatever the notation."""

from typing import TYPE_CHECKING

from backprop_tutor.notation.course_notation import USUAL, Notation

if TYPE_CHECKING:
    from backprop_tutor.solver.steps import Mistake


def as_recorded(mistake: "Mistake") -> str:
    return mistake.did_in(USUAL)


def reworded(recorded: str, notation: Notation) -> str:
    """Returns what the history says of a mistake, in the notation."""
    if not notation.renames:
        return recorded
    from backprop_tutor.solver.mistakes import BY_ID

    in_symbols = (mistake for mistake in BY_ID.values() if "{@" in mistake.wording)
    matches = (one.did_in(notation) for one in in_symbols if as_recorded(one) == recorded)
    return next(matches, recorded)
