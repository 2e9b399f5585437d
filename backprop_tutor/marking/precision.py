"""What earns a mark. The marker, fair draws and the websites' tolerances all ask here.

An interval is carried along the route, which holds all that rounding its results can come to.
The digits that a student types say how far their lines were rounded.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, Decimal
from enum import IntEnum
from functools import cached_property
from itertools import chain

from backprop_tutor.marking.lines import Depth, Lines
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.formula import NOTHING, Formula, Name, Num, operands
from backprop_tutor.notation.intervals import Interval
from backprop_tutor.notation.numbers import (
    SHORT_FIGURES,
    Value,
    as_decimal,
    figures_in,
    is_short,
    show,
    to_figures,
)
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.precision import USUAL_FIGURES, Precision
from backprop_tutor.questions.parts import NumberPart

FEWEST_DIGITS = 2
"""The fewest figures, or decimal places, that anyone ordinarily keeps."""

# An answer such as sqrt(2)^2 is off in its fiftieth digit, and is still exactly right.
_TRUSTED_FIGURES = 30
_FIGURES_OF_A_FLOAT32 = 6
_MOST_BY_HAND = 12

# An interval allows for the worst at every line at once, so it could let guesses in. Within
# these limits it comes before any wrong rule.
_MOST_DRIFT = Decimal("0.05")
_MOST_UNITS_ADRIFT = 6
_FEW_LINES = 3
# Within these, an interval of three digits is still taken whole, where no wrong rule fits.
_NARROW = Decimal("0.75")
_LINES_BY_HAND = 12
_MOST_LOST_TO_ONE_FIGURE = Decimal("0.2")
_PLAIN_HABITS = (Depth.LINES, Depth.LOOKUPS, Depth.OPERATIONS)
_COARSEST_WAYS = (Precision(FEWEST_DIGITS), Precision(FEWEST_DIGITS, counts_places=True))
_FINER_WAYS = (Precision(USUAL_FIGURES), Precision(USUAL_FIGURES, counts_places=True))


def typed_number(value: Value) -> Decimal:
    return to_figures(as_decimal(value), _TRUSTED_FIGURES)


def as_written(formula: Formula) -> Interval | None:
    """What a lone decimal such as 0.333 may have been rounded from."""
    (part,) = operands(formula, "neg")
    if not isinstance(part, Num) or part.value.is_Integer or not is_short(part.value):
        return None
    number = as_decimal(evaluate(formula, {})).normalize()
    figures = figures_in(number)
    # Of those with two figures, 2.4 and 0.25 are far likelier to be exact than 0.67 is.
    if figures < FEWEST_DIGITS + (abs(number) > 1 or number.as_tuple().digits[-1] == 5):
        return None
    return Precision(figures).before_rounding(number)


@dataclass(frozen=True)
class Target:
    """A value, and the typed numbers that count as it."""

    number: Decimal
    interval: Interval
    """The number, and all else that the method can come to."""
    margin: Decimal | None
    """If None, only what is in the interval, or a correct rounding of that, counts."""
    figures: int = USUAL_FIGURES

    @classmethod
    def of(cls, value: Value, figures: int = USUAL_FIGURES, *, loose: bool = False) -> "Target":
        number = typed_number(value)
        is_exact = not number or (not loose and is_short(value))
        margin = None if is_exact else Precision(figures).unit(number)
        return cls(number, Interval(number, number), margin, figures)

    @cached_property
    def accepted(self) -> list[Interval]:
        if self.margin is not None:
            return [self.interval.widened(self.margin)]
        figures = range(self.figures, max(SHORT_FIGURES, self.figures + 1))
        ends = dict.fromkeys(
            end for kept in figures for end in Precision(kept).rounded(self.interval)
        )
        return [
            self.interval,
            *(Interval(end, end) for end in ends if not self.interval.holds(end)),
        ]

    def accepts(self, typed: Decimal) -> bool:
        return any(interval.holds(typed) for interval in self.accepted) or self._is_off_by_noise(
            typed
        )

    def _is_off_by_noise(self, typed: Decimal) -> bool:
        """As 0.30000000000000004 from Python is, or 0.10000000149011612 from PyTorch."""
        if self.margin is not None:
            return False
        noise = abs(self.number).scaleb(-max(_FIGURES_OF_A_FLOAT32, self.figures + 1))
        return abs(typed - self.number) <= noise and figures_in(typed) > _MOST_BY_HAND

    @property
    def reach(self) -> Decimal:
        """The farthest from the number that an accepted answer lies."""
        return max(abs(end - self.number) for interval in self.accepted for end in interval)


@dataclass(frozen=True)
class Shortfall:
    """The verdict on the right method with too few figures, and what to tell the student."""

    verdict: Verdict
    note: str


class Rival(IntEnum):
    """How well a wrong rule explains what was typed."""

    NONE = 0
    ROUNDED = 1
    EXACT = 2


class Method:
    """One way to work a part out, and what counts as its result."""

    def __init__(self, part: NumberPart, lines: Lines) -> None:
        self._part, self._lines, self._working = part, lines, lines.working
        self.cells = part.quantity.cells
        self._keys: dict[str, Target] = {}
        self._targets: dict[str, list[Target]] = {}

    def key(self, cell: str) -> Target:
        """With nothing rounded on the way."""
        if cell not in self._keys:
            self._keys[cell] = self._find_key(cell)
        return self._keys[cell]

    def targets(self, cell: str) -> list[Target]:
        """The key, and all that comes of keeping the figures asked for in every line."""
        if cell not in self._targets:
            self._targets[cell] = list(self._find_targets(cell))
        return self._targets[cell]

    def _find_key(self, cell: str) -> Target:
        part, working = self._part, self._working
        loose = not is_short(working[cell])
        target = Target.of(self._lines.values[cell], working.figures(cell), loose=loose)
        if part.tolerance is not None or part.is_count:
            return replace(target, margin=as_decimal(part.tolerance or NOTHING.value))
        written = as_written(working.steps[cell].formula)
        return (
            replace(target, interval=written)
            if written and written.holds(target.number)
            else target
        )

    def _find_targets(self, cell: str) -> Iterator[Target]:
        yield (key := self.key(cell))
        if self._part.is_count:
            return
        carried = self._carried(cell, None)
        limits = key.interval.widened(_MOST_DRIFT * abs(key.number))
        if carried and (carried.joined(limits) == limits or self._lines.count <= _FEW_LINES):
            yield self._drifted(key, carried)
            return
        yield self._drifted(key, carried.cut_to(limits) if carried else limits)
        for way in (None, Precision(key.figures + 1)):
            yield from (self._drifted(key, interval) for interval in self._by_habit(cell, way))

    def far_targets(self, cell: str) -> Iterator[Target]:
        """What else keeping those figures can come to, which gives way to a wrong rule."""
        carried = None if self._part.is_count else self._carried(cell, None)
        if carried and carried.high - carried.low <= _NARROW * abs(self.key(cell).number):
            yield self._drifted(self.key(cell), carried)

    def _drifted(self, key: Target, interval: Interval) -> Target:
        if self._part.tolerance is not None or key.margin is None:
            return replace(key, interval=interval)
        # Where the key may be cut short instead of rounded, as in 0.666, so may this.
        cut = Interval.over(to_figures(end, key.figures, ROUND_DOWN) for end in interval)
        return replace(
            key, interval=Precision(key.figures).perhaps_rounded(interval).joined(cut), margin=None
        )

    def _carried(self, cell: str, way: Precision | None) -> Interval | None:
        return self._lines.results(way, Depth.ANYWHERE).get(cell)

    def _by_habit(self, cell: str, way: Precision | None) -> Iterator[Interval]:
        """Each is one number, unless a tie on the way has split it."""
        for depth in _PLAIN_HABITS:
            interval = self._lines.results(way, depth).get(cell)
            if interval and self._is_narrow(interval, cell):
                yield interval

    def _is_narrow(self, interval: Interval, cell: str) -> bool:
        is_by_hand = self._lines.count <= _LINES_BY_HAND
        return is_by_hand or interval.high - interval.low <= _NARROW * abs(self.key(cell).number)

    def accepts(self, typed: Sequence[Decimal], *, is_far: bool = False) -> bool:
        pairs = zip(self.cells, typed, strict=True)
        return all(self.accepts_cell(cell, number, is_far=is_far) for cell, number in pairs)

    @property
    def numbers(self) -> list[Decimal]:
        return [self.key(cell).number for cell in self.cells]

    def may_round_to(self, cell: str, typed: Decimal, figures: int) -> bool:
        """With lines of three digits or more, or of two if the number typed has no more."""
        coarse = (way for way in _COARSEST_WAYS if _as_typed(way, typed, figures) == way)
        return any(self._is_within_reach(typed, cell, way) for way in (*_FINER_WAYS, *coarse))

    def work_ahead(self) -> None:
        for way in (None, *_COARSEST_WAYS):
            self._lines.results(way, Depth.ANYWHERE)

    def accepts_cell(self, cell: str, typed: Decimal, *, is_far: bool = False) -> bool:
        if self.key(cell).accepts(typed):
            return True
        targets = chain(self.targets(cell), self.far_targets(cell) if is_far else ())
        return any(one.accepts(typed) for one in targets) and typed not in self.for_free(cell)

    def for_free(self, cell: str) -> dict[Decimal, Formula]:
        """The numbers that need no work: 0, and such as a weight before any update."""
        steps = self._working.steps
        formulas: list[Formula] = [NOTHING]
        near = steps[cell].near
        while near and near not in formulas:
            formulas.append(near)
            near = steps[near.name].near if isinstance(near, Name) and near.name in steps else None
        return {typed_number(evaluate(f, self._lines.values)): f for f in formulas}

    def can_come_to_nothing(self, cell: str) -> bool:
        """Whether a student who keeps the figures asked for may get a number that needs no work."""
        key = self.key(cell)
        free = [number for number in self.for_free(cell) if not key.accepts(number)]
        if self._part.is_count or not free:
            return False
        carried = self._carried(cell, None)
        return not carried or any(map(Precision(key.figures).perhaps_rounded(carried).holds, free))

    def shortfall(
        self, typed: Sequence[Decimal], written: Sequence[int | None], rival: Rival
    ) -> Shortfall | None:
        """Whether keeping too few figures leads to what was typed, with so many figures written."""
        if self._part.is_count:
            return None
        found = []
        for cell, number, figures in zip(self.cells, typed, written, strict=True):
            if not self.accepts_cell(cell, number):
                if not (way := next(self._ways(cell, number, figures, rival), None)):
                    return None
                found.append((cell, number, way))
        return self._explained(*found[0], typed)

    def half_marks(self, cell: str, slips: Sequence[Target]) -> list[Decimal]:
        """The numbers near the key that are imprecise, for a site that needs them listed."""
        key, found = self.key(cell).number, set[Decimal]()
        for way in () if self._part.is_count else (*_COARSEST_WAYS, *_FINER_WAYS):
            if way != Precision(self.key(cell).figures) and (carried := self._carried(cell, way)):
                unit, reach = way.unit(key), way.perhaps_rounded(carried)
                nearest = way.rounded(Interval(key, key)).low
                units = range(-_MOST_UNITS_ADRIFT, _MOST_UNITS_ADRIFT + 1)
                found.update(filter(reach.holds, (nearest + unit * count for count in units)))
        return [
            number
            for number in sorted(found.difference(self.for_free(cell)))
            if not self.accepts_cell(cell, number)
            if all(slip.number != number for slip in slips)
            or any(self._ways(cell, number, None, Rival.EXACT))
        ]

    def is_the_key_cut_short(self, cell: str, typed: Decimal) -> bool:
        """As 6.6 is for 6.55. A wrong rule that led there would earn half a mark."""
        roundings = (way.rounded(self.key(cell).interval) for way in _COARSEST_WAYS)
        return figures_in(typed) >= FEWEST_DIGITS and any(typed in ends for ends in roundings)

    def _ways(
        self, cell: str, typed: Decimal, written: int | None, rival: Rival
    ) -> Iterator[Precision]:
        """Those that lead to the number, surest first, as long as they are surer than the rival."""
        key, figures = self.key(cell), max(figures_in(typed), written or 0)
        is_near = abs(typed - key.number) <= _MOST_LOST_TO_ONE_FIGURE * abs(key.number)
        is_one_figure = written == 1 and is_near and Precision(1).rounded(key.interval).holds(typed)
        # Every finer way's interval lies within these, so most wrong answers need no other.
        if any(self._is_within_reach(typed, cell, way) for way in _COARSEST_WAYS):
            for way in (_as_typed(way, typed, figures) for way in _FINER_WAYS):
                if self._may_lead_to(typed, cell, way) or self._leads_to(typed, cell, way, way):
                    yield way
            for way in (way for way in _COARSEST_WAYS if _as_typed(way, typed, figures) == way):
                is_likely = rival is not Rival.EXACT and self._may_lead_to(typed, cell, way)
                if is_likely or self._leads_to(typed, cell, way, way):
                    yield way
            yield from self._less_sure_ways(cell, typed) if rival is Rival.NONE else ()
        if rival is Rival.NONE and is_one_figure:
            yield Precision(1)

    def _less_sure_ways(self, cell: str, typed: Decimal) -> Iterator[Precision]:
        """With a last line that keeps more than the rest, or with far drift."""
        for way in (*_COARSEST_WAYS, *_FINER_WAYS):
            last = _as_typed(way, typed, figures_in(typed))
            if self._leads_to(typed, cell, way, last):
                yield way
            if self._may_lead_to(typed, cell, last, is_far=last.digits > FEWEST_DIGITS):
                yield last

    def _is_within_reach(self, typed: Decimal, cell: str, way: Precision) -> bool:
        carried = self._carried(cell, way)
        return not carried or way.perhaps_rounded(carried).holds(typed)

    def _leads_to(self, typed: Decimal, cell: str, way: Precision, last: Precision) -> bool:
        """Whether a plain habit does, with the `last` line rounded in a way of its own."""
        if not self._is_within_reach(typed, cell, way):
            return False
        results = chain([self.key(cell).interval], self._by_habit(cell, way))
        if last != way:
            # What lies between the two sides of a tie comes only of rounding the last line too.
            results = chain.from_iterable(
                [Interval(end, end) for end in interval] for interval in results
            )
        return any(last.rounded(result).holds(typed) for result in results)

    def _may_lead_to(
        self, typed: Decimal, cell: str, way: Precision, *, is_far: bool = False
    ) -> bool:
        key = self.key(cell).number
        limit = max(_MOST_DRIFT * abs(key), _MOST_UNITS_ADRIFT * way.unit(key))
        if (is_adrift := abs(typed - key) > limit) and not is_far:
            return False
        # Whoever rounded a divisor to 0 got no answer, so this one had more digits.
        finer = (self._carried(cell, way._replace(digits=way.digits + more)) for more in range(3))
        if not (carried := next(filter(None, finer), None)):
            return not is_adrift
        is_trusted = not is_adrift or self._is_narrow(carried, cell)
        return is_trusted and way.perhaps_rounded(carried).holds(typed)

    def _explained(
        self, cell: str, number: Decimal, way: Precision, typed: Sequence[Decimal]
    ) -> Shortfall:
        keep = self._advice(max(map(self._working.figures, self.cells)))
        if all(one in self.for_free(each) for each, one in zip(self.cells, typed, strict=True)):
            free = self._working.style.text(self.for_free(cell)[number])
            return Shortfall(Verdict.ROUNDED_AWAY, f"That cannot be told from {free}. {keep}.")
        if way.rounded(self.key(cell).interval).holds(number):
            return Shortfall(Verdict.IMPRECISE, f"{keep}.")
        figures = self._lines.most_figures
        if not way.counts_places and way.digits >= figures:
            return Shortfall(Verdict.IMPRECISE, "Small errors grow here. Keep more figures.")
        early = self._lines.first_cut_short(way, self.cells)
        label = self._working.notation.label
        where = f"at {label(early)}" if early else "before the last operation"
        note = f"Rounding too early, {where}, can lead to that. {self._advice(figures)}"
        return Shortfall(Verdict.IMPRECISE, f"{note}, in every line.")

    def _advice(self, figures: int) -> str:
        if self._part.tolerance is not None:
            return f"Keep enough figures to end within {show(self._part.tolerance)}"
        return f"Keep at least {figures} significant figures"


def _as_typed(way: Precision, typed: Decimal, figures: int) -> Precision:
    """The way, with more digits if the number typed has more."""
    digits = figures - typed.adjusted() - 1 if way.counts_places else figures
    return way._replace(digits=max(way.digits, digits if typed else 0))
