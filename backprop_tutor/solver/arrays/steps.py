"""The vectors and matrices of a graph, each a group of its scalar cells."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.reading import Shape
from backprop_tutor.notation.symbols import cell_names, symbol, whole_of


@dataclass(frozen=True)
class ArrayValue:
    """A number, vector or matrix. A graph that has any lists every input, constant and node so."""

    name: str
    shape: Shape = ()
    formula: Formula | None = None
    """A node's, in whole arrays."""
    written: str = ""
    """That formula as its file has it."""

    @property
    def cells(self) -> tuple[str, ...]:
        """Row by row."""
        return cell_names(self.name, self.shape)


def nodes_between(arrays: Sequence[ArrayValue], inputs: Iterable[str]) -> list[ArrayValue]:
    """Those on a way from an input to the output. Every entry of them has a gradient."""
    uses = {array.name: array.formula.names for array in arrays if array.formula}
    moving = set(map(whole_of, inputs))
    for name, used in uses.items():
        moving.update([name] if moving.intersection(used) else [])
    needed = {array.name for array in arrays[-1:]}
    for name in reversed(uses):
        needed.update(uses[name] if name in needed else ())
    needed &= moving
    return [array for array in arrays[:-1] if array.formula and array.name in needed]


@dataclass(frozen=True)
class Group:
    """Those values of a working that make up one number, vector or matrix."""

    name: str
    cells: tuple[str, ...]
    shape: Shape

    def nested(self, entry: Callable[[str], Any]) -> Any:
        """One entry, a list of them, or a list of rows."""
        entries = [entry(cell) for cell in self.cells]
        if len(self.shape) < 2:
            return entries if self.shape else entries[0]
        width = self.shape[1]
        return [entries[start : start + width] for start in range(0, len(entries), width)]


def grouped(names: Iterable[str]) -> list[Group]:
    """In the order of their first cells. The names have all of an array's cells, or none."""
    cells: dict[str, list[str]] = {}
    for name in names:
        cells.setdefault(whole_of(name), []).append(name)
    return [_group(name, sorted(own, key=_place)) for name, own in cells.items()]


def _group(name: str, cells: list[str]) -> Group:
    return Group(name, tuple(cells), _place(cells[-1]))


def _place(cell: str) -> Shape:
    value = symbol(cell).by or symbol(cell)
    while value.owner:
        value = value.owner
    return value.entry
