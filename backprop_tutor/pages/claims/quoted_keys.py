"""An answer key's results, checked once the student's own working has set out the problem."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from backprop_tutor.pages.claims.findings import Finding
from backprop_tutor.pages.graph.ledger import PageValue
from backprop_tutor.pages.graph.scope import Scope
from backprop_tutor.pages.text.statements import Statement

_MOST_PASSES_TRIED = 12
_RIGHT = ("correct", "imprecise")


class Pass(NamedTuple):
    """The names as they stood at the end of one forward pass and its updates."""

    bound: Mapping[str, PageValue]
    moves: Mapping[str, str]

    @classmethod
    def of(cls, scope: Scope) -> "Pass":
        return cls(dict(scope.bound), dict(scope.moves))

    def restore(self, scope: Scope) -> None:
        scope.bound, scope.moves = dict(self.bound), dict(self.moves)


def of_the_key(
    quoted: Statement,
    scope: Scope,
    passes: Sequence[Pass],
    judged: Callable[[Statement], Finding | None],
) -> Finding:
    """Its result may belong to any pass, or to the one after the last. Its formula is its own."""
    result, found = replace(quoted, links=quoted.links[-1:]), []
    for one in passes[::-1][:_MOST_PASSES_TRIED]:
        one.restore(scope)
        found.append(judged(result))
    passes[-1].restore(scope)
    if scope.moves:
        scope.next_pass(scope.moves)
        scope.moves = {}
        found.append(judged(result))
        passes[-1].restore(scope)
    right = next((one for one in found if one and one.verdict in _RIGHT), None)
    finding = right or _mismatch(quoted, found[0], len(passes))
    return replace(finding, statement=quoted, definition=None, is_of_the_key=True)


def _mismatch(quoted: Statement, finding: Finding | None, passes: int) -> Finding:
    line = quoted.links[-1].line
    if not finding or not finding.quantity or not quoted.links[-1].is_bare:
        return Finding(quoted, "unchecked", "I cannot tell which of this page's values it is.")
    if passes > _MOST_PASSES_TRIED:
        return Finding(quoted, "unchecked", "It is no result of the last few steps on this page.")
    if passes > 1:
        return Finding(quoted, "wrong", "No step on this page leads to it.", line=line)
    if finding.verdict == "wrong":
        return finding
    if finding.verdict == "follow-through":
        return Finding(quoted, "wrong", "It has the same slip as your working.", line=line)
    return Finding(quoted, "wrong", "This page has another value for it.", line=line)
