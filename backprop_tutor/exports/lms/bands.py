"""The marker's rules as numbers with absolute tolerances, which is all that a website takes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_UP, Decimal
from functools import reduce

from backprop_tutor.marking.diagnosis.chances import ODDS_TO_RULE_OUT
from backprop_tutor.marking.diagnosis.outcomes import Outcome, Outcomes
from backprop_tutor.marking.diagnosis.routes import route_to
from backprop_tutor.marking.lines import Lines
from backprop_tutor.marking.marks import Diagnosis
from backprop_tutor.marking.precision import Method, Target
from backprop_tutor.notation.intervals import Interval
from backprop_tutor.notation.numbers import SHORT_FIGURES, to_figures
from backprop_tutor.notation.precision import Precision
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question

_FIGURES_IN_A_FLOAT = 15
_PLACES_BELOW_THE_MARGIN = 4
_SHARE_THAT_IS_NEAR = Decimal("0.1")


@dataclass(frozen=True)
class Band:
    centre: Decimal
    margin: Decimal = Decimal(0)

    @classmethod
    def around(cls, number: Decimal, margin: Decimal) -> "Band":
        """Rounded far enough below the margin that no typed answer changes sides."""
        figures = _FIGURES_IN_A_FLOAT
        if margin:
            wanted = number.adjusted() - margin.adjusted() + _PLACES_BELOW_THE_MARGIN + 1
            figures = min(figures, max(SHORT_FIGURES, wanted))
        return cls(to_figures(number, figures), to_figures(margin, SHORT_FIGURES, ROUND_UP))

    @classmethod
    def of(cls, target: Target) -> "Band":
        return cls.around(target.number, target.reach)

    @classmethod
    def over(cls, interval: Interval) -> "Band":
        return cls.around((interval.low + interval.high) / 2, (interval.high - interval.low) / 2)

    @property
    def low(self) -> Decimal:
        return self.centre - self.margin

    @property
    def high(self) -> Decimal:
        return self.centre + self.margin

    def holds(self, number: Decimal) -> bool:
        return self.low <= number <= self.high

    def covers(self, other: "Band") -> bool:
        return self.holds(other.low) and self.holds(other.high)

    def scaled(self, power: int) -> "Band":
        return Band(self.centre.scaleb(power), self.margin.scaleb(power))


@dataclass(frozen=True)
class CellKey:
    """How one typed number is marked."""

    right: tuple[Band, ...]
    """The key, then where the right method leads on rounded values."""
    wrong: tuple[tuple[Band, Diagnosis], ...]
    """With every mistake that leads there. Each is centred outside all the right bands."""
    figures: int
    half: Sequence[Decimal] = ()
    """Where the right method leads with too few figures."""


def decimal_text(number: Decimal) -> str:
    return format(number.normalize() + 0, "f" if abs(number.adjusted()) < 30 else "e")


def cell_keys(question: Question, *, with_slips: bool) -> Iterator[list[CellKey]]:
    """For each number part in turn, the keys of its cells."""
    working, known = question.working, question.supplied
    parts = [part for part in question.parts if isinstance(part, NumberPart)]
    # A site cannot look at earlier answers, so it allows for any that it would have accepted.
    methods = (Method(part, Lines(working, ())) for part in parts)
    accepted = {c: reduce(Interval.joined, m.key(c).accepted) for m in methods for c in m.cells}
    lines = Lines(working, question.route, own=accepted)
    for part in parts:
        route = route_to(question, part, known)
        method, wrong = Method(part, lines), Outcomes(question, part, route, {}).by_usual_mistake
        yield [_cell_key(method, cell, wrong, with_slips) for cell in method.cells]
        known = known.union(method.cells)


def _cell_key(
    method: Method, cell: str, outcomes: Mapping[Outcome, float], with_slips: bool
) -> CellKey:
    listed = outcomes if with_slips else _near_the_key(method, cell, outcomes)
    wrong = [(outcome.method.key(cell), outcome) for outcome in listed]
    wrong = [
        (slip, outcome) for slip, outcome in wrong if not method.key(cell).accepts(slip.number)
    ]
    bands = _right_bands(method, cell, [slip for slip, _ in wrong])
    figures = method.key(cell).figures
    if not with_slips:
        return CellKey(bands, (), figures)
    reached = [(Band.of(slip), outcome) for slip, outcome in wrong]
    named = {}
    for band, _ in reached:
        if band.centre not in named and not any(b.holds(band.centre) for b in bands):
            fits = [(other.centre, one) for other, one in reached if _overlap(band, other)]
            likeliest = {centre: outcomes[one] for centre, one in reversed(fits)}
            close = (one for at, one in fits if outcomes[one] * ODDS_TO_RULE_OUT >= likeliest[at])
            causes = (one.causes(cell)[0] for one in close)
            named[band.centre] = (band, Diagnosis.any_of(*causes))
    half = method.half_marks(cell, [slip for slip, _ in wrong])
    return CellKey(bands, tuple(named.values()), figures, half)


def _near_the_key(method: Method, cell: str, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
    """No other can narrow a right band, so no other is worked out exactly."""
    key, at = method.key(cell), method.cells.index(cell)
    targets = (*method.targets(cell), *method.far_targets(cell))
    farthest = max(
        abs(end - key.number) for t in targets for interval in t.accepted for end in interval
    )
    centre, reach = float(key.number), float(2 * farthest + abs(key.number) * _SHARE_THAT_IS_NEAR)
    return (one for one in outcomes if not abs(one.numbers[at] - centre) > reach)


def _overlap(one: Band, other: Band) -> bool:
    return one.low <= other.high and other.low <= one.high


def _right_bands(method: Method, cell: str, slips: Sequence[Target]) -> tuple[Band, ...]:
    """The first is centred on the key, since a site shows it as the answer."""
    key = method.key(cell)
    refused = [*method.for_free(cell), *(slip.number for slip in slips)]
    refused = [number for number in refused if not key.accepts(number)]
    first = Band.of(key)
    if any(map(first.holds, refused)):
        first = Band.around(key.number, Decimal(0))
    gap = Precision(key.figures).unit(key.number) / 100
    holes = [Interval(number, number).widened(gap) for number in refused]
    intervals = list(_without(method.targets(cell), holes))
    holes += [interval.widened(gap) for slip in slips for interval in slip.accepted]
    bands = map(Band.over, [*intervals, *_without(method.far_targets(cell), holes)])
    return (first, *_merged(band for band in bands if not first.covers(band)))


def _without(targets: Iterable[Target], holes: Sequence[Interval]) -> Iterator[Interval]:
    for low, high in (interval for target in targets for interval in target.accepted):
        for hole in sorted(hole for hole in holes if hole.low <= high):
            if low < hole.low:
                yield Interval(low, hole.low)
            low = max(low, hole.high)
        if low <= high:
            yield Interval(low, high)


def _merged(bands: Iterable[Band]) -> list[Band]:
    merged: list[Band] = []
    for band in sorted(bands, key=lambda band: band.low):
        if merged and _overlap(merged[-1], band):
            last = merged.pop()
            low, high = last.low, max(last.high, band.high)
            band = Band((low + high) / 2, (high - low) / 2)
        merged.append(band)
    return merged
