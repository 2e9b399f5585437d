"""A practice sitting: one question after another, with a summary every few."""

from typing import Protocol

from backprop_tutor.session.chooser import Pick
from backprop_tutor.session.memory import Memory
from backprop_tutor.session.turn import Turn

SUMMARY_EVERY = 5


class Order(Protocol):
    def next(self, last: Turn | None) -> Pick | None: ...


class Practice:
    def __init__(
        self, order: Order, memory: Memory, count: int | None = None, *, probes: bool = True
    ) -> None:
        self.memory = memory
        self.count = count
        self.asked = 0
        self._order = order
        self._probes = probes
        self._last: Turn | None = None

    def next(self) -> tuple[Pick, Turn] | None:
        if self.asked == self.count or (pick := self._order.next(self._last)) is None:
            return None
        self.asked += 1
        self._last = Turn(pick.question, self.memory, probes=self._probes)
        return pick, self._last

    @property
    def is_summary_due(self) -> bool:
        return self.asked % SUMMARY_EVERY == 0
