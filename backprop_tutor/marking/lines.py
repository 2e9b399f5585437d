"""Where some lines of working lead when a student rounds them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import IntEnum
from functools import cache, cached_property

from backprop_tutor.notation.formula import Formula, Op
from backprop_tutor.notation.intervals import Interval, Rounder, interval_of
from backprop_tutor.notation.numbers import MathError, figures_in
from backprop_tutor.notation.precision import Precision
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.working import Swaps, Values, Working

_MOST_OPERANDS = 10_000


class Depth(IntEnum):
    """Which results are rounded. Each of the first three takes in those before it."""

    LOOKUPS = 1
    """Those read from a table, a calculator's function key or an earlier part."""
    LINES = 2
    OPERATIONS = 3
    ANYWHERE = 4
    """Any or none of them, with sums and products taken in any order."""


class Lines:
    """A route, and the values that it starts from.

    `own` has what else a student may use for a step, such as their own rounded answer for it.
    """

    def __init__(
        self,
        working: Working,
        route: Sequence[Step],
        values: Values | None = None,
        own: Mapping[str, Interval] | None = None,
        swaps: Swaps | None = None,
    ) -> None:
        self.working = working
        self.values = working.values if values is None else values
        self._formulas = {step.name: (swaps or {}).get(step.name, step.formula) for step in route}
        self._own = own or {}
        self.count = len(self._formulas)
        self._found: dict[tuple[Precision | None, Depth], dict[str, Interval]] = {}

    @cached_property
    def _starts(self) -> dict[str, Interval]:
        used = (name for formula in self._formulas.values() for name in formula.names)
        return {
            n: Interval.of(self.values[n]) for n in dict.fromkeys(used) if n not in self._formulas
        }

    def results(self, way: Precision | None, depth: Depth) -> dict[str, Interval]:
        """Each line's result before it is rounded itself, leaving out any that has no bounds.

        With no `way`, each line keeps the figures that it is asked for.
        """
        if (way, depth) not in self._found:
            self._found[way, depth] = self._carried(way, depth)
        return self._found[way, depth]

    def _carried(self, way: Precision | None, depth: Depth) -> dict[str, Interval]:
        if sum(len(formula.names) for formula in self._formulas.values()) > _MOST_OPERANDS:
            return {}
        written = dict(self._starts)
        for name in written.keys() & self.working.steps.keys():
            written[name] = self._written(name, written[name], way, depth, "lookup")
        results = {}
        for name, formula in self._formulas.items():
            rounder = _blur(way or Precision(self.working.figures(name)), depth)
            with suppress(MathError):
                results[name] = interval_of(
                    formula, written, rounder, regroups=depth is Depth.ANYWHERE
                )
                written[name] = self._written(name, results[name], way, depth, _last_op(formula))
        return results

    def _written(
        self, name: str, interval: Interval, way: Precision | None, depth: Depth, op: str
    ) -> Interval:
        rounder, own = (
            _blur(way or Precision(self.working.figures(name)), depth),
            self._own.get(name),
        )
        is_typed = own and own.low == own.high
        if depth is not Depth.ANYWHERE:
            return rounder(
                own if own and is_typed else interval, op if depth is Depth.LOOKUPS else "line"
            )
        interval = rounder(interval.joined(own or interval), op)
        if own and is_typed:
            # An answer may be written with fewer figures than the student works on with.
            figures = max(self.working.figures(name), figures_in(own.low))
            return interval.joined(Precision(figures).before_rounding(own.low))
        return interval

    @property
    def most_figures(self) -> int:
        """That any of the lines, or any value that they start from, is asked for."""
        return max(map(self.working.figures, (*self._formulas, *self._starts)))

    def first_cut_short(self, way: Precision, cells: Sequence[str]) -> str | None:
        """The first line before the cells that this way leaves with fewer figures than asked."""
        starts = self._starts.keys() & self.working.steps.keys()
        for step in self.working.plan.route(cells):
            if step.name not in cells and (step.name in starts or step.name in self._formulas):
                interval = Interval.of(self.values[step.name])
                kept = Precision(self.working.figures(step.name)).perhaps_rounded(interval)
                if way.rounded(interval).joined(kept) != kept:
                    return step.name
        return None


def _last_op(formula: Formula) -> str:
    return formula.op if isinstance(formula, Op) else ""


@cache
def _blur(way: Precision, depth: Depth) -> Rounder:
    if depth is Depth.ANYWHERE:
        return lambda interval, op: way.perhaps_rounded(interval)
    # Functions have words for names, and arithmetic has signs.
    return lambda interval, op: (
        way.rounded(interval) if depth is Depth.OPERATIONS or op.isalpha() else interval
    )
