"""A graph's values in floats: at the page's own numbers, near them, and at random."""

from collections.abc import Callable, Collection, Mapping
from math import isfinite, isnan, nan
from random import Random

from backprop_tutor.notation.compiling import compiled, quietly
from backprop_tutor.notation.floats import as_float
from backprop_tutor.notation.formula import Formula
from backprop_tutor.pages.model.graph import Graph

_POSITIVE_POINTS, _SIGNED_POINTS = 2, 5
_NEARBY = 0.03
"""A small step keeps each ReLU on its side."""

Fixed = Callable[[str], float | None]
"""Gives a cell's value where it is not to be worked out from its formula."""


class Point(dict[str, float]):
    """Cells are worked out as they are needed. One that has no value is NaN."""

    def __init__(
        self, graph: Graph, fixed: Fixed, formulas: Mapping[str, Formula] | None = None
    ) -> None:
        self._graph, self._fixed, self._formulas = graph, fixed, formulas or {}

    def of(self, formula: Formula) -> float:
        if any(isnan(self[name]) for name in formula.names):
            return nan
        try:
            with quietly():
                value = compiled(formula)(self)
        except TypeError:  # A list stands where a number should.
            return nan
        return float(value) if isinstance(value, float) and isfinite(value) else nan

    def __missing__(self, wanted: str) -> float:
        waiting, opened = [wanted], set[str]()
        while waiting:
            cell = waiting[-1]
            formula = self._formulas.get(cell) or self._graph.formula(cell)
            if cell in self:
                waiting.pop()
            elif cell not in opened and (value := self._fixed(cell)) is not None:
                self[cell] = value
            elif formula is None:
                self[cell] = nan
            elif unknown := [name for name in formula.names if name not in self]:
                is_circular = cell in opened
                opened.add(cell)
                self.update({cell: nan} if is_circular else {})
                waiting += [] if is_circular else unknown
            else:
                self[cell] = self.of(formula)
        return self[wanted]


class Points:
    """The points at which a page's formulas are compared."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._version = graph, graph.version
        self._page = Point(graph, self.given)
        self._draws: list[dict[str, float]] = [{} for _ in range(_POSITIVE_POINTS + _SIGNED_POINTS)]
        self._random = Random(0)
        self._generic = self.generic_with({})

    def _refresh(self) -> None:
        if self._version != self._graph.version:
            self._version = self._graph.version
            for point in (self._page, *self._generic):
                point.clear()

    def given(self, cell: str) -> float | None:
        value = self._graph.values.get(cell)
        return None if value is None else as_float(value)

    @property
    def page(self) -> Point:
        self._refresh()
        return self._page

    @property
    def generic(self) -> list[Point]:
        """The first few have only positive leaves, for the sake of logarithms and roots."""
        self._refresh()
        return self._generic

    def generic_with(self, formulas: Mapping[str, Formula]) -> list[Point]:
        """Returns the random points, for someone who has other formulas for some cells."""
        return [Point(self._graph, self._drawer(at), formulas) for at in range(len(self._draws))]

    def _is_free(self, cell: str) -> bool:
        return cell in self._graph.starts or self._graph.formula(cell) is None

    def _drawer(self, at: int) -> Fixed:
        draws = self._draws[at]

        def drawn(cell: str) -> float | None:
            if not self._is_free(cell):
                return None
            if cell in self._graph.samples:
                given = self.given(cell)
                return self._graph.samples[cell] if given is None else given
            if cell not in draws:
                is_negative = at >= _POSITIVE_POINTS and self._random.random() < 0.5
                size = self._random.uniform(0.15, 0.9)
                draws[cell] = -size if is_negative else size
            return draws[cell]

        return drawn

    def near(self, at: int, frozen: Collection[str], formulas: Mapping[str, Formula]) -> Point:
        """Returns a point close to the page's numbers, where the frozen cells keep theirs."""
        drawn, page = self._drawer(at + _POSITIVE_POINTS), self.page
        positive = self._drawer(at)

        def moved(cell: str) -> float | None:
            if cell in frozen:
                return page[cell]
            if (draw := drawn(cell)) is None or isnan(value := page[cell]):
                return positive(cell)
            return value if cell in self._graph.samples else value * (1 + _NEARBY * draw)

        return Point(self._graph, moved, formulas)
