"""A statement that gives a δ, which each book defines in its own way."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from backprop_tutor.notation.arrays.operations import Array, each
from backprop_tutor.notation.formula import Formula, Name, Op, number
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.pages.claims.meaning import Meaning, held_to
from backprop_tutor.pages.graph.derivatives import Derivative
from backprop_tutor.pages.graph.ledger import PageValue
from backprop_tutor.pages.graph.reader import Reader
from backprop_tutor.pages.text.names import as_shown, stem_of
from backprop_tutor.pages.text.statements import Statement

_SQUASHING = ("sigmoid", "tanh", "relu", "exp", "max", "softplus")
_MOST_PLACES_TRIED = 40


class _Convention(NamedTuple):
    scale: float
    """δ is this times a gradient."""
    is_at_outputs: bool
    """That is the gradient at an activation, and not at the sum that goes into it."""


_CONVENTIONS = [_Convention(scale, at) for scale in (1, -1, 0.5, -0.5) for at in (False, True)]


class Deltas:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._ledger, self._derivatives = reader, reader.ledger, reader.derivatives
        self._places: dict[PageValue, PageValue] = {}
        self._taken: set[PageValue | None] = set()

    def meaning(self, label: str, statement: Statement) -> Meaning | None:
        """The `label` is the 2 of δ₂. None if the page has no value that it could belong to."""
        derivatives, head = self._derivatives, statement.head.text
        nodes = self._reader.scope.having_role("node")
        nodes = {key: node for key, node in nodes.items() if not derivatives.losses.is_one(node)}
        if not nodes:
            return None
        convention = self._reader.choices.pick("δ", _CONVENTIONS)
        named, others = self._likely_places(label, nodes, convention)
        likeliest = Derivative(None, None, (*named, *others, *nodes.values())[0])
        loss = next(filter(derivatives.losses.is_one, derivatives.tops(likeliest)), None)

        def keep(delta: PageValue) -> None:
            self._reader.scope.bind(head, delta)
            self._taken.add(self._places.get(delta))
            if named and not loss:
                gradient = self._scaled(head, delta.cells, 1 / convention.scale)
                derivatives.losses.arrives(gradient, named[0])

        if not loss:
            doubt = "" if statement.links[0].is_bare else derivatives.why_not(likeliest)
            return Meaning(role="gradient", doubt=doubt, keep=keep)
        unsure = f"I cannot tell which value {as_shown(head)} belongs to. Write ∂{loss.shown}/∂z"
        values = self._values(head, loss, [*named, *others][:_MOST_PLACES_TRIED], convention)
        return held_to(values, "gradient", derivatives.doubt(likeliest) if named else unsure, keep)

    def _likely_places(
        self, label: str, nodes: dict[str, PageValue], convention: _Convention
    ) -> tuple[list[PageValue], list[PageValue]]:
        """Those that the label points to, and the rest. A bias has its sum's gradient."""
        ledger = self._ledger
        squashed = [node for node in nodes.values() if ledger.has_operation(node, _SQUASHING)]
        sums = {name for node in squashed for name in ledger.formula_of(node).names}

        def is_a_place(node: PageValue) -> bool:
            if convention.is_at_outputs:
                return node.ids[0] not in sums
            return node not in squashed or self._has_its_sum_inside(node)

        places = {_plain(key): node for key, node in nodes.items() if is_a_place(node)}
        named = [node for key, node in places.items() if label and key.endswith(_plain(label))]
        left = [node for node in places.values() if node not in self._taken]
        named = named or (left if len(left) == 1 else [])
        givens = self._reader.scope.having_role("given")
        biases = (given for key, given in givens.items() if stem_of(key) == "b")
        return named, [one for one in (*reversed(places.values()), *biases) if one not in named]

    def _values(
        self, head: str, loss: PageValue, places: Sequence[PageValue], convention: _Convention
    ) -> Iterator[PageValue]:
        for place in (place for place in places if self._ledger.reaches(loss, place)):
            cells = self._derivatives.of(loss, place).cells
            if not convention.is_at_outputs and self._has_its_sum_inside(place):
                cells = each(lambda g, output: g * self._slope_at(output), cells, place.cells)
            delta = self._scaled(head, cells, convention.scale)
            self._places[delta] = place
            yield delta

    def _scaled(self, head: str, cells: Array, scale: float) -> PageValue:
        if scale == 1 and isinstance(cells.flat[0], Name):
            return PageValue(as_shown(head), cells, "gradient")
        scaled = each(lambda cell: number(scale) * cell, cells)
        return self._ledger.add(as_shown(head), scaled, "gradient")

    def _has_its_sum_inside(self, node: PageValue) -> bool:
        """As a = σ(wx + b) has."""
        match self._ledger.formula_of(node):
            case Op(op, (Op(),)):
                return op in FUNCTIONS and FUNCTIONS[op].is_activation
        return False

    def _slope_at(self, output: Name) -> Formula:
        formula = self._ledger.steps[output.name].formula
        assert isinstance(formula, Op)
        return FUNCTIONS[formula.op].slope(formula.args, 0, output)


def _plain(key: str) -> str:
    return re.sub(r"[~^\[\]]", "", key)
