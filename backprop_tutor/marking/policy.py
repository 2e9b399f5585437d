"""What earns a mark. The marker, fair draws and the websites' tolerances all ask here.

1. `correct`: the key, or what comes of keeping the figures asked for in every line, within 5%.
2. `imprecise`, for half: what comes of keeping fewer digits.
3. `rounded-away`, for nothing: the same, where it is a number that needs no work.
4. `wrong`: anything else.

`reach.py` says what comes of rounding. docs/marking.md gives these rules to students.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_DOWN, Decimal
from typing import NamedTuple, TypeVar

from backprop_tutor.marking.keys import Key, as_written, typed_number
from backprop_tutor.marking.reach import CLOSE_TO_ZERO, Reach, as_typed
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.formula import NOTHING, Formula, Name
from backprop_tutor.notation.intervals import Interval
from backprop_tutor.notation.numbers import as_decimal, figures_in, is_short, show, to_figures
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.precision import Precision
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.solver.rounding import RoundedWork

MOST_DRIFT = Decimal("0.05")
"""An answer that is further than this from the key is never correct."""
MOST_LOST_TO_ONE_FIGURE = Decimal("0.2")
"""The key to one figure earns half, if it is this near."""

_JUST_OVER = Decimal("1.00005")


Result = TypeVar("Result")


def _remembered(results: dict[str, Result], cell: str, find: Callable[[str], Result]) -> Result:
    """Returns the cell's result, found once. A cached method would keep its arrays in a cycle."""
    if cell not in results:
        results[cell] = find(cell)
    return results[cell]


class Typed(NamedTuple):
    """One number of an answer."""

    number: Decimal
    figures: int
    """How many it was written with: three for 0.690."""


class Shortfall(NamedTuple):
    """The verdict on the right method with too few figures, and what to tell the student."""

    verdict: Verdict
    note: str


class Method:
    """The right method for a part from some starting values, and what each answer earns by it."""

    def __init__(self, part: NumberPart, work: RoundedWork) -> None:
        self._part, self._work, self._working = part, work, work.working
        self.cells = part.quantity.cells
        self._keys: dict[str, Key] = {}
        self._reaches: dict[str, Reach] = {}
        self._free_numbers: dict[str, dict[Decimal, Formula]] = {}
        self._roundings: dict[str, list[Interval]] = {}

    def key(self, cell: str) -> Key:
        return _remembered(self._keys, cell, self._key)

    def reach(self, cell: str) -> Reach:
        return _remembered(self._reaches, cell, self._reach)

    def need_no_work(self, cell: str) -> dict[Decimal, Formula]:
        """Returns the numbers that anyone could give: 0, and a weight before any update."""
        return _remembered(self._free_numbers, cell, self._need_no_work)

    def by_rounding(self, cell: str) -> list[Interval]:
        """Returns the answers besides the key's own that keeping the figures asked for gives."""
        return _remembered(self._roundings, cell, self._by_rounding)

    def is_correct(self, cell: str, typed: Decimal) -> bool:
        if self.key(cell).accepts(typed):
            return True
        is_reached = any(interval.holds(typed) for interval in self.by_rounding(cell))
        return is_reached and typed not in self.need_no_work(cell)

    def are_correct(self, answer: Sequence[Typed]) -> bool:
        pairs = zip(self.cells, answer, strict=True)
        return all(self.is_correct(cell, typed.number) for cell, typed in pairs)

    def too_few_digits(self, cell: str, typed: Typed, *, is_lenient: bool) -> Precision | None:
        """Returns a precision that leads to the number, if any does.

        Where it `is_lenient`, three less ordinary habits count too: the key to one figure, zeros
        added at the end, and a last line that keeps more digits than the rest.
        """
        if self._part.is_count:
            return None
        key, reach = self.key(cell), self.reach(cell)
        precision = reach.precision_that_gives(*typed)
        if precision or not is_lenient:
            return precision
        is_near = abs(typed.number - key.number) <= MOST_LOST_TO_ONE_FIGURE * abs(key.number)
        if typed.figures == 1 and is_near and typed.number in Precision(1).rounded(key.interval):
            return Precision(1)
        unpadded = reach.precision_that_gives(typed.number, figures_in(typed.number))
        return unpadded or reach.precision_before_the_last_line(*typed)

    def may_give(self, cell: str, typed: Typed) -> bool:
        """Says whether any ordinary way of rounding leads to the number, however far off it is."""
        if self._part.is_count:
            return False
        reach = self.reach(cell)
        is_as_asked = any(interval.holds(typed.number) for interval in reach.as_asked)
        return is_as_asked or reach.may_give(*typed)

    def shortfall(self, answer: Sequence[Typed], *, is_lenient: bool) -> Shortfall | None:
        """Returns the verdict if each number is correct or only has too few digits, and one has."""
        short = []
        for cell, typed in zip(self.cells, answer, strict=True):
            if not self.is_correct(cell, typed.number):
                if not (precision := self.too_few_digits(cell, typed, is_lenient=is_lenient)):
                    return None
                short.append((cell, typed.number, precision))
        cell, number, precision = short[0]
        if self.needs_no_work(answer):
            free = self._working.style.text(self.need_no_work(cell)[number])
            note = f"That cannot be told from {free}. {self._advice(self.cells)}."
            return Shortfall(Verdict.ROUNDED_AWAY, note)
        return Shortfall(Verdict.IMPRECISE, self._note(cell, number, precision))

    def is_reached(self, cell: str, typed: Typed) -> bool:
        """Says whether ordinary rounding leads to the number, with any of the usual precisions."""
        if self._part.tolerance is not None and self.is_correct(cell, typed.number):
            return True
        return bool(self.too_few_digits(cell, typed, is_lenient=False))

    def earn_half(self, cell: str) -> list[Decimal]:
        """Returns numbers that are imprecise, nearest first, for a site that needs them listed."""
        numbers = [] if self._part.is_count else self.reach(cell).with_fewer_digits()
        free = self.need_no_work(cell)
        return [n for n in numbers if n not in free and not self.is_correct(cell, n)]

    def can_come_to_nothing(self, cell: str) -> bool:
        """Says whether keeping the figures asked for may give a number that needs no work."""
        key = self.key(cell)
        free = [number for number in self.need_no_work(cell) if not key.accepts(number)]
        if self._part.is_count or not free:
            return False
        return any(self.reach(cell).is_written_as_asked(float(number)) for number in free)

    def needs_no_work(self, answer: Sequence[Typed]) -> bool:
        pairs = zip(self.cells, answer, strict=True)
        return all(typed.number in self.need_no_work(cell) for cell, typed in pairs)

    def _key(self, cell: str) -> Key:
        part, working = self._part, self._working
        loose = not is_short(working[cell])
        key = Key.of(self._work.values[cell], working.figures(cell), loose=loose)
        if part.tolerance is not None or part.is_count:
            return replace(key, margin=as_decimal(part.tolerance or NOTHING.value))
        written = as_written(working.steps[cell].formula)
        return replace(key, interval=written) if written and written.holds(key.number) else key

    def _reach(self, cell: str) -> Reach:
        key = self.key(cell).number
        distances = (abs(key - free) for free in self.need_no_work(cell) if free != key)
        return Reach(self._work, cell, float(key), float(min(distances, default=0)))

    def _need_no_work(self, cell: str) -> dict[Decimal, Formula]:
        steps = self._working.steps
        formulas: list[Formula] = [NOTHING]
        near = steps[cell].near
        while near and near not in formulas:
            formulas.append(near)
            near = steps[near.name].near if isinstance(near, Name) and near.name in steps else None
        return {typed_number(evaluate(one, self._work.values)): one for one in formulas}

    def _by_rounding(self, cell: str) -> list[Interval]:
        key = self.key(cell)
        if self._part.is_count:
            return []
        reach = self.reach(cell)
        exact = Interval(as_typed(float(key.number)), as_typed(float(key.number)))
        reached = [self._as_written(one, key) for one in reach.as_asked if one != exact]
        if not key.number:
            return [one for one in reached if max(map(abs, one)) <= 2 * CLOSE_TO_ZERO]
        # The student's own earlier answers, though accepted, may lead somewhat away from the key.
        centres = {key.number, as_typed(reach.unrounded)} if reached else set()
        limits = [Interval(c, c).widened(MOST_DRIFT * abs(c)) for c in sorted(centres)]
        return [one.cut_to(limit) for one in reached for limit in limits if one.overlaps(limit)]

    def _as_written(self, results: Interval, key: Key) -> Interval:
        """Returns the results together with all that a student may write for them."""
        if self._part.tolerance is not None:
            return results.widened(as_decimal(self._part.tolerance))
        written = results.joined(Precision(key.figures).rounded(results))
        if key.margin is None:
            return written
        # Where the key may be cut short instead of rounded, as in 0.666, so may these.
        cut_short = (to_figures(end * _JUST_OVER, key.figures, ROUND_DOWN) for end in results)
        return written.joined(Interval.over(cut_short))

    def _note(self, cell: str, typed: Decimal, precision: Precision) -> str:
        if precision.rounded(self.key(cell).interval).holds(typed):
            return f"{self._advice(self.cells)}."
        lines = list(self._lines_before())
        figures = max(map(self._work.figures_of, (*lines, *self.cells)))
        if not precision.counts_places and precision.digits >= figures:
            return "Small errors grow here. Keep more figures."
        early = next((name for name in lines if self._is_cut_short(name, precision)), None)
        where = (
            f"at {self._working.notation.label(early)}" if early else "before the last operation"
        )
        advice = self._advice((*lines, *self.cells))
        return f"Rounding too early, {where}, can lead to that. {advice}, in every line."

    def _lines_before(self) -> Iterator[str]:
        """Yields the lines on the way to the answer that the student may have rounded."""
        for step in self._working.plan.route(self.cells):
            if step.name not in self.cells and self._work.may_round(step.name):
                yield step.name

    def _is_cut_short(self, name: str, precision: Precision) -> bool:
        value = Interval.of(self._work.values[name])
        kept = Precision(self._work.figures_of(name)).perhaps_rounded(value)
        return precision.rounded(value).joined(kept) != kept

    def _advice(self, lines: Sequence[str]) -> str:
        if self._part.tolerance is not None:
            return f"Keep enough figures to end within {show(self._part.tolerance)}"
        return f"Keep at least {max(map(self._work.figures_of, lines))} significant figures"
