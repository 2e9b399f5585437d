"""From a formula in vectors and matrices to a formula for each of its entries.

People leave much unsaid: whether W·x is a matrix product, and which way a vector stands. So a
formula has a list of readings, the most usual first.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice, product

import numpy as np

from backprop_tutor.notation.arrays.axes import axes_of, labelled
from backprop_tutor.notation.arrays.operations import (
    ARRAY_OPERATIONS,
    Array,
    Misshapen,
    applied,
    each,
    is_vector,
    lined_up,
    matrix_products,
    single,
    size_in_words,
)
from backprop_tutor.notation.formula import Formula, Name, Num, Op
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.operations import OPERATIONS, evaluate

MOST_READINGS = 8

_KEYWORDS = {"dim": "axis", "keepdim": "keepdims", "kernel_size": "size"}
_ENTRY_BY_ENTRY = {"multiply": "*", "power": "^"}


@dataclass(frozen=True, eq=False)
class Lowered(Formula):
    """A part of a formula whose readings have already been found."""

    readings: Sequence[Array]
    source: Formula
    """What they were found from."""


@dataclass(frozen=True)
class ArrayReader:
    arrays: Mapping[str, Array]
    first_index: int = 1

    def readings(self, formula: Formula) -> list[Array]:
        """Raises Misshapen if there is none."""
        match formula:
            case Lowered(readings):
                return list(readings)
            case Name(name):
                return [self.arrays[name]]
            case Op("^", (array, Name("T"))) if "T" not in self.arrays:
                return self.readings(Op("transpose", (array,)))
            case Op("^", (Op("norm", args), Num(power))) if power == 2:
                # Its slope at 0 has a value, which the root's does not.
                return self.readings(Op("sum", (Op("square", args[:1]), *args[1:])))
            case Op("either", ways):
                return _some(reading for way in ways for reading in self.readings(way))
            case Op("index", (array, *places)):
                return [self._indexed(one, places) for one in self.readings(array)]
            case Op("slope", (Op() as inner,)):
                return _some(self._slope(inner, args) for args in self._every(inner.args))
            case Op("list", (Op("list") as row,)):
                return [one[None] for one in self.readings(row)]
            case Op("list", items):
                return _some(map(_stacked, self._every(items)))
            case Op(op, args) if op in ARRAY_OPERATIONS and not compares_two(formula):
                return self._called(op, args)
            case Op(op, args):
                return self._combined(op, args)
        return [single(formula)]

    def _every(self, args: Sequence[Formula]) -> Iterator[tuple[Array, ...]]:
        return product(*map(self.readings, args))

    def _combined(self, op: str, args: Sequence[Formula]) -> list[Array]:
        known = _ENTRY_BY_ENTRY.get(op, op)
        if known not in OPERATIONS and op != "matmul":
            raise Misshapen(f"{op.strip('`')} is not a function that can be used here")
        if op in FUNCTIONS and FUNCTIONS[op].arity == 1 and len(args) > 1:
            raise Misshapen(f"{op} takes one number")
        if len(args) == 1:
            if op in ("matmul", *_ENTRY_BY_ENTRY):
                raise Misshapen(f"{op} takes two arrays")
            return [applied(known, one) for one in self.readings(args[0])]
        if op == "is_largest":
            return _some(applied(op, *arrays) for arrays in self._every(args))

        def joined(lefts: list[Array], arg: Formula) -> list[Array]:
            rights = self.readings(arg)
            found = _some(r for pair in product(lefts, rights) for r in _joined(op, *pair))
            if not found:
                sizes = f"{size_in_words(lefts[0])} and {size_in_words(rights[0])}"
                cure = "check for a transpose" if op in ("*", "matmul") else "check their sizes"
                raise Misshapen(f"{sizes} do not fit together; {cure}")
            return found

        return reduce(joined, args[1:], self.readings(args[0]))

    def _called(self, op: str, args: Sequence[Formula]) -> list[Array]:
        count, operation = ARRAY_OPERATIONS[op]
        plain = [arg for arg in args if not _is(arg, "keyword")]
        options = {word: self._whole(value)[0] for word, value in keywords_in(args).items()}
        wholes = [whole for arg in plain[count:] for whole in self._whole(arg)]
        found = []
        for arrays in islice(self._every(plain[:count]), MOST_READINGS):
            try:
                found.append(operation(*arrays, *wholes, **options))
            except (TypeError, ValueError, IndexError):
                sizes = " and ".join(map(size_in_words, arrays))
                raise Misshapen(f"{op} cannot take {sizes} with those arguments") from None
        return found

    def _whole(self, formula: Formula) -> list[int]:
        entries = self.readings(formula)[0].ravel()
        values = [evaluate(entry, {}) for entry in entries if not entry.names]
        if len(values) < len(entries) or not all(value.is_Integer for value in values):
            raise Misshapen("an index, an axis or a size has to be a whole number")
        return list(map(int, values))

    def _indexed(self, array: Array, places: Sequence[Formula]) -> Array:
        def place(formula: Formula) -> int | slice:
            if isinstance(formula, Op) and formula.op == "stretch":
                first, last = (None if _is(end, "open") else end for end in formula.args)
                return slice(first and place(first), last and self._whole(last)[0])
            if (whole := self._whole(formula)[0]) == 0 and self.first_index:
                raise Misshapen("entries are counted from 1")
            return whole - self.first_index if whole >= 0 else whole

        if is_vector(array) or array.size == 1:
            array = array if len(places) == array.ndim else array.ravel()
            array = array.reshape(1, -1) if len(places) > array.ndim else array
        try:
            found = np.asarray(array[tuple(map(place, places))], dtype=object)
        except IndexError:
            found = np.array([])
        if not found.size:
            raise Misshapen(f"{size_in_words(array)} has no such entry")
        if array.ndim == 2 and found.ndim == 1:
            kept = 0 if _is(places[0], "stretch") else 1
            if len(found) == array.shape[kept]:
                return labelled(found, axes_of(array)[kept])
        return found

    def _slope(self, inner: Op, args: Sequence[Array]) -> Array:
        if inner.op not in FUNCTIONS or len(args) > 1:
            raise Misshapen(f"{inner.op.strip('`')} has no slope that a prime can stand for")
        return each(lambda z: FUNCTIONS[inner.op].slope((z,), 0, Op(inner.op, (z,))), args[0])


def keywords_in(args: Sequence[Formula]) -> dict[str, Formula]:
    found = {}
    for arg in args:
        match arg:
            case Op("keyword", (Op(word), value)):
                found[_KEYWORDS.get(word, word)] = value
    return found


def _is(formula: Formula, op: str) -> bool:
    return isinstance(formula, Op) and formula.op == op


def compares_two(formula: Op) -> bool:
    """As max(0, z) does, and max(z, axis=0) does not."""
    return formula.op in FUNCTIONS and sum(not _is(arg, "keyword") for arg in formula.args) > 1


def _some(readings: Iterable[Array]) -> list[Array]:
    return list(islice(readings, MOST_READINGS))


def _stacked(rows: Sequence[Array]) -> Array:
    if len(rows) == 1:
        return rows[0] if rows[0].ndim else rows[0][None]
    if len({row.squeeze().shape for row in rows}) > 1:
        raise Misshapen("every row needs the same count of numbers")
    shape = rows[0].shape if rows[0].ndim < 2 else rows[0].squeeze().shape
    return np.stack([row.reshape(shape) for row in rows])


def _joined(op: str, left: Array, right: Array) -> Iterator[Array]:
    by_entry = (applied(_ENTRY_BY_ENTRY.get(op, op), *pair) for pair in lined_up(left, right))
    if op == "matmul":
        yield from matrix_products(left, right)
    elif op != "*" or 1 in (left.size, right.size):
        yield from by_entry
    else:
        ways = [by_entry, matrix_products(left, right)]
        yield from (one for way in ways[:: 1 if left.shape == right.shape else -1] for one in way)
