"""The marker's rules as numbers with absolute tolerances, which is all that a website takes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, ROUND_UP, Decimal

from backprop_tutor.marking.marks import Cause
from backprop_tutor.marking.outcomes import Outcomes, Targets
from backprop_tutor.marking.precision import Target
from backprop_tutor.notation.numbers import SHORT_FIGURES, Value, exact, to_figures
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question

_FIGURES_IN_A_FLOAT = 15
_PLACES_BELOW_THE_MARGIN = 4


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
    wrong: tuple[tuple[Band, tuple[Cause, ...]], ...]
    """With every mistake that leads there. Each is centred outside all the right bands."""
    figures: int


def decimal_text(number: Decimal) -> str:
    return format(number.normalize() + 0, "f" if abs(number.adjusted()) < 30 else "e")


def cell_keys(question: Question) -> Iterator[list[CellKey]]:
    """For each number part in turn, the keys of its cells."""
    known = question.supplied
    students = [_Rounder(way) for way in (ROUND_HALF_UP, ROUND_HALF_DOWN, ROUND_HALF_EVEN)]
    for part in question.parts:
        if not isinstance(part, NumberPart):
            continue
        outcomes = Outcomes(question, part, known)
        own = [student.answer(outcomes) for student in students]
        right = list(dict.fromkeys([outcomes.key, *own, *outcomes.by_rounding()]))
        wrong = outcomes.by_mistake({})
        yield [
            _cell_key([targets[at] for targets in right], [(w.targets[at], w.cause) for w in wrong])
            for at in range(len(outcomes.cells))
        ]
        known = known.union(outcomes.cells)


class _Rounder:
    """A student who writes as few figures as allowed, and works on from what is written."""

    def __init__(self, ties: str) -> None:
        self._ties = ties
        self._written: dict[str, Value] = {}

    def answer(self, outcomes: Outcomes) -> Targets:
        used = {name: self._written[name] for name in outcomes.inputs if name in self._written}
        targets = next(outcomes.starting_from(used), outcomes.key) if used else outcomes.key
        for cell, target in zip(outcomes.cells, targets, strict=True):
            number = to_figures(target.number, target.figures, self._ties)
            if target.accepts(number) and exact(number) != outcomes.working[cell]:
                self._written[cell] = exact(number)
        return targets


def _cell_key(right: Sequence[Target], wrong: Sequence[tuple[Target, Cause]]) -> CellKey:
    wrong = [(t, cause) for t, cause in wrong if not any(r.accepts(t.number) for r in right)]
    slips = [target.number for target, _ in wrong]
    key, *others = (band for target in right for band in _right_bands(target, slips))
    bands = (key, *_merged(band for band in others if not key.covers(band)))
    reached = [(Band.of(target), cause) for target, cause in wrong]
    named = {}
    for band, _ in reached:
        if band.centre not in named and not any(b.holds(band.centre) for b in bands):
            causes = {c.mistake.id: c for other, c in reversed(reached) if _overlap(band, other)}
            named[band.centre] = (band, tuple(reversed(causes.values())))
    return CellKey(bands, tuple(named.values()), right[0].figures)


def _overlap(one: Band, other: Band) -> bool:
    return one.low <= other.high and other.low <= one.high


def _right_bands(target: Target, slips: Sequence[Decimal]) -> list[Band]:
    band = Band.of(target)
    if target.margin is not None or not any(map(band.holds, slips)):
        return [band]
    # A mistake lies between an exact key and its roundings, so each is listed alone.
    roundings = (
        to_figures(target.number, figures, way)
        for figures in range(target.figures, SHORT_FIGURES)
        for way in (ROUND_HALF_UP, ROUND_HALF_DOWN)
    )
    return [Band(number) for number in dict.fromkeys([target.number, *roundings])]


def _merged(bands: Iterable[Band]) -> list[Band]:
    merged: list[Band] = []
    for band in sorted(bands, key=lambda band: band.low):
        if merged and _overlap(merged[-1], band):
            last = merged.pop()
            low, high = last.low, max(last.high, band.high)
            band = Band((low + high) / 2, (high - low) / 2)
        merged.append(band)
    return merged
