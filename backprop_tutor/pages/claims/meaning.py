from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from backprop_tutor.notation.arrays.operations import Array
from backprop_tutor.pages.graph.ledger import PageValue, Role

Keep = Callable[[PageValue], object]


def forget(_: PageValue) -> None:
    """For a head that needs no name of its own afterwards."""


@dataclass
class Meaning:
    """What a statement's head may stand for.

    The first link is held to the first of the `values` that it agrees with. If it agrees with none
    it is wrong, unless there is a `role` in which it defines something new.
    """

    values: Iterable[PageValue] = ()
    role: Role | None = None
    doubt: str = ""
    """Why such a definition may really be a claim that could not be checked."""
    keep: Keep = forget
    """Told what the head turned out to stand for."""
    standing_for: dict[str, Array] = field(default_factory=dict)
    is_restated: bool = False


def held_to(values: Iterable[PageValue], role: Role, doubt: str, keep: Keep) -> Meaning:
    """While there is a doubt, a link that disagrees is not called wrong."""
    return Meaning(values, role if doubt else None, doubt, keep)
