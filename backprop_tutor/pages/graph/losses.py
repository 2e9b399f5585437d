"""Which of a page's values is the loss that dw, δ and an update have in mind."""

import re
from functools import lru_cache, partial

import numpy as np

from backprop_tutor.notation.arrays.operations import applied, reduced
from backprop_tutor.pages.graph.ledger import PageValue
from backprop_tutor.pages.graph.scope import Scope
from backprop_tutor.pages.text.names import key_of

_LOSS = re.compile(
    r"(?:[LJECR]|l(?![a-z])|(?i:(?:total|mean|avg)?(?:loss|cost|err|mse|sse|bce|ce|nll|obj)|total))"
    r"(?i:tot\w*|oss|or|ective|[nip]|[0-9]*)(?:\([0-9]+\)|\+)?"
)
_CURVED = ("*", "/", "^", "ln", "abs", "max", "relu", "exp")


@lru_cache(maxsize=8192)
def is_named_as_a_loss(spelling: str) -> bool:
    return bool(_LOSS.fullmatch(key_of(spelling)))


class Losses:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._ledger = scope, scope.ledger
        self.differentiated: set[str] = set()
        """The cells that the page has given a derivative of."""
        self._arriving: list[tuple[PageValue, PageValue]] = []
        self._unseen: PageValue | None = None

    def possible(self) -> list[PageValue]:
        """Those that are called a loss, and then any other that nothing uses. The latest first."""
        fed = self._ledger.fed_forward
        nodes = (
            one
            for one in reversed(self._scope.bound.values())
            if one.role == "node" and (one.ids[0] not in fed or is_named_as_a_loss(one.shown))
        )
        likely = (n for n in nodes if n.cells.size == 1 and (self.is_final(n) or self.is_one(n)))
        ranked = sorted(likely, key=lambda n: (not self.is_one(n), not self.is_final(n)))
        return [*filter(None, [self._unseen]), *ranked]

    def named(self) -> list[PageValue]:
        return [one for one in self.possible() if self.is_one(one) and one is not self._unseen]

    def is_one(self, output: PageValue) -> bool:
        is_differentiated = output.ids[0] in self.differentiated and self.is_final(output)
        if output is self._unseen or is_differentiated:
            return True
        return is_named_as_a_loss(output.shown) and not self._is_a_residual(output)

    def _is_a_residual(self, output: PageValue) -> bool:
        """An error that is only a difference is one."""
        has = partial(self._ledger.has_operation, output)
        return output.shown[0] in "eE" and has(("neg",)) and not has(_CURVED)

    def is_final(self, output: PageValue) -> bool:
        return output.ids[0] not in self._ledger.fed_forward

    def arrives(self, gradient: PageValue, at: PageValue) -> None:
        """Where the page has no loss, it is taken to be whatever has this gradient."""
        ledger = self._ledger
        beneath = ledger.beneath(at.ids)
        is_counted = any(earlier.ids[0] in beneath for _, earlier in self._arriving)
        if gradient.cells.size == at.cells.size and not is_counted:
            self._arriving.append((gradient, at))
            ledger.starts.update(gradient.ids)
            ledger.backward.difference_update(gradient.ids)
            terms = [applied("*", g.cells.ravel(), one.cells.ravel()) for g, one in self._arriving]
            self._unseen = ledger.add("L", reduced("+", np.concatenate(terms)), "note")
