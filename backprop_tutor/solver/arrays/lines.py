"""Lines of working in whole arrays."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from math import prod

from backprop_tutor.notation.arrays.lowering import Lowering, listed
from backprop_tutor.notation.arrays.operations import Misshapen
from backprop_tutor.notation.formula import Formula, Name, Num, Op, substitute
from backprop_tutor.notation.numbers import MathError, as_decimal, tidy
from backprop_tutor.notation.operations import READ_OFF, evaluate
from backprop_tutor.notation.symbols import whole_of
from backprop_tutor.solver.arrays.formulas import array_formulas
from backprop_tutor.solver.arrays.steps import Group, grouped
from backprop_tutor.solver.lines import Filler, Line, filler_for, line_of
from backprop_tutor.solver.problems import Graph
from backprop_tutor.solver.rounds import later_names
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.working import Working

_MOST_NUMBERS_PUT_IN = 32
_NOISE = 1e-25


class ArrayLines:
    def __init__(self, graph: Graph, working: Working) -> None:
        self._working = working
        self._groups = {g.name: g for g in grouped((*working.givens, *working.steps))}
        self._lowering = Lowering({})
        for group in self._groups.values():
            self._lowering.define(group.name, group.shape, group.cells)
        first = array_formulas(graph.arrays, tuple(name for name, _ in graph.inputs)).steps
        self._steps = dict(first)
        for later in later_names(graph, working):
            names = {whole_of(old): Name(whole_of(new)) for old, new in later.items()}
            renamed = (step.renamed(names) for step in first.values())
            self._steps = {step.name: step for step in renamed} | self._steps
        self._line = lru_cache(maxsize=None)(self._whole_line)

    def lines(self, names: Iterable[str]) -> Iterator[Line]:
        """One for each array that is all there and has a formula. Other cells have their own."""
        for asked in grouped(names):
            is_whole = asked.cells == self._groups[asked.name].cells
            if is_whole and (line := self._line(asked.name)):
                yield line
            else:
                yield from (line_of(self._working, cell) for cell in asked.cells)

    def _whole_line(self, name: str) -> Line | None:
        working, group = self._working, self._groups[name]
        step = self._steps.get(name) or self._common_step(group)
        if not step or not (entries := self._entries(step.formula, group)):
            return None
        if entries == {name: step.formula}:
            return None
        filler = filler_for(working, entries)
        count = sum(
            prod(self._groups[part.name].shape)
            for part in step.formula.walk()
            if isinstance(part, Name)
        )
        numbers = self._filled(step.formula, filler) if count <= _MOST_NUMBERS_PUT_IN else None
        values = {cell: tidy(working[cell], working.shown_figures(cell)) for cell in group.cells}
        is_exact = all(value is working[cell] for cell, value in values.items())
        return Line(
            step,
            working.filled(step.why),
            numbers or step.formula,
            listed(list(map(Num, values.values())), group.shape),
            numbers_are_exact=filler.is_exact or not numbers,
            value_is_exact=is_exact,
            notation=working.notation,
        )

    def _common_step(self, group: Group) -> Step | None:
        """An update does the same to every entry."""
        cells = (self._working.steps[cell] for cell in group.cells)
        first, *others = (
            replace(
                s, formula=substitute(s.formula, {n: Name(whole_of(n)) for n in s.formula.names})
            )
            for s in cells
        )
        if not others or any(other.formula != first.formula for other in others):
            return None
        try:
            formula = self._lowering.with_entrywise_signs(first.formula)
        except Misshapen:
            return None
        wholes = {cell: Name(whole_of(cell)) for cell in self._working.names}
        return replace(first.renamed(wholes), formula=formula)

    def _entries(self, formula: Formula, group: Group) -> dict[str, Formula] | None:
        """None unless they come to the cells' values: a bank may have replaced a step."""
        working = self._working
        try:
            if self._lowering.shape(formula) != group.shape:
                return None
            entries = dict(zip(group.cells, self._lowering.entries(formula), strict=True))
            gaps = [evaluate(e - Name(cell), working.values) for cell, e in entries.items()]
        except (Misshapen, MathError):
            return None
        scale = 1 + max(abs(as_decimal(working[cell])) for cell in group.cells)
        return entries if all(abs(as_decimal(gap)) / scale < _NOISE for gap in gaps) else None

    def _filled(self, formula: Formula, filler: Filler) -> Formula:
        if _is_looked_up(formula):
            entries = self._lowering.entries(formula)
            return listed(list(map(filler.filled, entries)), self._lowering.shape(formula))
        if isinstance(formula, Op):
            return Op(formula.op, tuple(self._filled(arg, filler) for arg in formula.args))
        return formula


def _is_looked_up(formula: Formula) -> bool:
    match formula:
        case Name() | Op("index", (Name(), *_)):
            return True
    return isinstance(formula, Op) and formula.op in READ_OFF


@lru_cache(maxsize=4)
def array_lines(graph: Graph, working: Working) -> ArrayLines:
    return ArrayLines(graph, working)
