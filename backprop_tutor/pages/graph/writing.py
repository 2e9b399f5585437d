"""A page's values, under the names and in the formulas that a graph's file allows."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice, product
from math import isclose
from random import Random
from typing import Any

import numpy as np

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.arrays.lowering import Lowering
from backprop_tutor.notation.arrays.operations import Array
from backprop_tutor.notation.formula import Formula, Name, Num, Op, number, substitute
from backprop_tutor.notation.numbers import Value, exact, in_full
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.printing import SOURCE
from backprop_tutor.notation.symbols import cell_names
from backprop_tutor.pages.graph.ledger import Ledger, PageValue
from backprop_tutor.pages.graph.numerals import as_plain
from backprop_tutor.pages.graph.scanning import Read
from backprop_tutor.pages.text.markup import plain_text
from backprop_tutor.pages.text.names import key_of

_MOST_WAYS = 64


class GraphWriter:
    def __init__(self, ledger: Ledger, shaped: Callable[[Array], Array]) -> None:
        self._ledger, self._shaped, self._lowering = ledger, shaped, Lowering({})
        self._wholes: dict[tuple[str, ...], str] = {}
        self._entries: dict[str, Formula] = {}
        self._trial: dict[str, Value] = {}
        """Under both names of a cell. The page's own numbers might hide a transpose."""
        self._random = Random(0)

    def fields(
        self,
        values: Iterable[PageValue],
        reads: Mapping[str, Read],
        constants: Collection[PageValue],
    ) -> dict[str, Any]:
        """`reads` has each node's formula as it was read, by its first cell."""
        fields = dict[str, Any](inputs={}, constants={}, nodes={})
        for one in values:
            if one.role == "given":
                numbers = np.array([in_full(self._ledger.working[cell]) for cell in one.ids])
                section = "constants" if one in constants else "inputs"
                text = numbers.reshape(self._shaped(one.cells).shape).tolist()
            else:
                section, text = "nodes", SOURCE.text(self._formula(one, reads.get(one.ids[0])))
            fields[section][self._named(one)] = text
        return fields

    def _named(self, quantity: PageValue) -> str:
        has_arrays = any(cells[1:] for cells in (*self._wholes, quantity.ids))
        name = _file_name(quantity.shown, has_arrays=has_arrays)
        shape = self._shaped(quantity.cells).shape
        while name in self._wholes.values():
            name += "b"
        self._wholes[tuple(quantity.ids)] = name
        self._lowering.define(name, shape)
        cells = zip(quantity.ids, np.ndindex(*shape), cell_names(name, shape), strict=True)
        for old, place, new in cells:
            indices = (number(at + 1) for at in place)
            self._entries[old] = Op("index", (Name(name), *indices)) if shape else Name(name)
            self._trial[old] = self._trial[new] = exact(self._random.randint(100, 900)) / 1000
        return name

    def _formula(self, node: PageValue, read: Read | None) -> Formula:
        """In whole arrays if some way of reading it is the page's, or else entry by entry."""
        if read and any(one.cells.size > 1 for one in read.uses.values()):
            tokens = {token: self._whole(cells) for token, cells in read.reader.arrays.items()}
            for way in islice(_ways(read.formula), _MOST_WAYS):
                with suppress(TutorError, KeyError):
                    if self._gives(
                        node, found := self._lowering.in_one_spelling(substitute(way, tokens))
                    ):
                        return found
        return self._listed(self._shaped(node.cells))

    def _gives(self, node: PageValue, formula: Formula) -> bool:
        if self._lowering.shape(formula) != self._shaped(node.cells).shape:
            return False
        own = (self._ledger.steps[cell].formula for cell in node.ids)
        pairs = zip(self._lowering.entries(formula), own, strict=True)
        return all(isclose(evaluate(a, self._trial), evaluate(b, self._trial)) for a, b in pairs)

    def _whole(self, cells: Array) -> Formula:
        name = self._wholes.get(tuple(name for cell in cells.flat for name in cell.names))
        return Name(name) if name else self._listed(self._shaped(cells))

    def _listed(self, cells: Array) -> Formula:
        if cells.ndim:
            return Op("list", tuple(self._listed(np.asarray(row, dtype=object)) for row in cells))
        return self._written_out(as_plain(cells.item()))

    def _written_out(self, formula: Formula) -> Formula:
        return substitute(formula, {name: self._entry(name) for name in formula.names})

    def _entry(self, cell: str) -> Formula:
        if cell in self._entries:
            return self._entries[cell]
        step = self._ledger.steps.get(cell)
        return self._written_out(step.formula) if step else Num(self._ledger.working[cell])


def _file_name(shown: str, *, has_arrays: bool) -> str:
    """As near to the student's as a file allows. Among numbers, a layer comes first: w2_1_3."""
    if re.fullmatch(r"[A-Za-z](?:_?[A-Za-z0-9])*", shown):
        return re.sub(r"(?<=[A-Za-z])_(?=[0-9])", "", shown)[:50]
    key = key_of(plain_text(shown))
    if not has_arrays and (found := re.fullmatch(r"([A-Za-z]+)([0-9]{1,2})[~^]([0-9])", key)):
        return "_".join([found[1] + found[3], *found[2]])
    return re.sub(r"[^A-Za-z0-9_]", "", re.sub(r"(?<=[0-9])\W+(?=[0-9])", "_", key))[:50]


def _ways(formula: Formula) -> Iterator[Formula]:
    """With each product made a matrix product or one by entry, as a file has to say which."""
    match formula:
        case Op("either", ways):
            yield from (one for way in ways for one in _ways(way))
        case Op("*", (*firsts, last)) if firsts:
            left = Op("*", tuple(firsts)) if firsts[1:] else firsts[0]
            for pair in product(islice(_ways(left), _MOST_WAYS), _ways(last)):
                yield from (Op(op, pair) for op in ("matmul", "multiply", "outer"))
        case Op("transpose", (array,)):
            yield from (way for one in _ways(array) for way in (one, Op("transpose", (one,))))
        case Op(op, args):
            each = (islice(_ways(arg), _MOST_WAYS) for arg in args)
            yield from (Op(op, one) for one in product(*each))
        case _:
            yield formula
