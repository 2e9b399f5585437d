"""Which of a page's values is the loss that dw, δ and an update have in mind."""

import re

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

        def rank(node: PageValue) -> tuple[bool, bool]:
            return not self.is_one(node), not self.is_final(node)

        nodes = (n for n in reversed(self._scope.having_role("node").values()) if n.cells.size == 1)
        ranked = (node for node in sorted(nodes, key=rank) if not all(rank(node)))
        return [*filter(None, [self._unseen]), *ranked]

    def named(self) -> list[PageValue]:
        return [one for one in self.possible() if self.is_one(one) and one is not self._unseen]

    def is_one(self, output: PageValue) -> bool:
        if output is self._unseen or (
            output.ids[0] in self.differentiated and self.is_final(output)
        ):
            return True
        # An error that is only a difference is a residual.
        is_a_residual = output.shown[0] in "eE" and not self._ledger.has_operation(output, _CURVED)
        return is_named_as_a_loss(output.shown) and not (is_a_residual and self._subtracts(output))

    def _subtracts(self, output: PageValue) -> bool:
        return self._ledger.has_operation(output, ("neg",))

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
