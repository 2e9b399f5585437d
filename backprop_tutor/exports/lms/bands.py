"""The marker's rules as numbers with absolute tolerances, which is all that a website takes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_UP, Decimal

from backprop_tutor.marking.diagnosis.outcomes import Outcome, Outcomes
from backprop_tutor.marking.diagnosis.priors import ODDS_TO_RULE_OUT
from backprop_tutor.marking.diagnosis.routes import route_to
from backprop_tutor.marking.marks import Diagnosis
from backprop_tutor.marking.policy import Method
from backprop_tutor.marking.reach import as_typed
from backprop_tutor.notation.intervals import Interval
from backprop_tutor.notation.numbers import SHORT_FIGURES, to_figures
from backprop_tutor.notation.precision import Precision
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question

_FIGURES_IN_A_FLOAT = 15
_PLACES_BELOW_THE_MARGIN = 4
_MOST_HALF_MARKS_LISTED = 40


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
    def over(cls, interval: Interval) -> "Band":
        low, high = interval
        centre = cls.around((low + high) / 2, (high - low) / 2).centre
        return cls(centre, to_figures(max(centre - low, high - centre), SHORT_FIGURES, ROUND_UP))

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
    """Yields the keys of each number part's cells. A site cannot look at earlier answers."""
    known = question.supplied
    for part in question.parts:
        if isinstance(part, NumberPart):
            method = Method(part, question.rounded_work(part))
            route = route_to(question, part, known)
            wrong = Outcomes(question, part, route, {}).by_usual_mistake if with_slips else None
            yield [_cell_key(method, cell, wrong) for cell in method.cells]
            known = known.union(method.cells)


def _cell_key(method: Method, cell: str, wrong: Sequence[Outcome] | None) -> CellKey:
    right, figures = _right_bands(method, cell), method.key(cell).figures
    if wrong is None:
        return CellKey(right, (), figures)
    half = sorted(method.earn_half(cell)[:_MOST_HALF_MARKS_LISTED])
    at = method.cells.index(cell)
    # Mistakes that round to the same answer cannot be told apart.
    by_answer: dict[Decimal, list[Outcome]] = {}
    bands: dict[Decimal, Band] = {}
    for outcome in wrong:
        if not method.is_correct(cell, number := as_typed(outcome.numbers[at])):
            answer = to_figures(number, figures)
            by_answer.setdefault(answer, []).append(outcome)
            if answer not in bands or number != answer:
                bands[answer] = _wrong_band(number, answer, figures)
    named = tuple((bands[answer], _diagnosis(by_answer[answer], cell)) for answer in bands)
    return CellKey(right, named, figures, half)


def _wrong_band(number: Decimal, answer: Decimal, figures: int) -> Band:
    """Returns all that rounds to the answer, unless the number has no more figures than it."""
    return Band(answer, Precision(figures).unit(answer) / 2 if number != answer else Decimal(0))


def _diagnosis(outcomes: Sequence[Outcome], cell: str) -> Diagnosis:
    least = max(outcome.rules[0].prior for outcome in outcomes) / ODDS_TO_RULE_OUT
    likely: dict[str, Outcome] = {}
    for outcome in outcomes:
        if outcome.rules[0].prior >= least:
            likely.setdefault(outcome.rules[0].mistake, outcome)
    return Diagnosis.any_of(*(outcome.causes(cell)[0] for outcome in likely.values()))


def _right_bands(method: Method, cell: str) -> tuple[Band, ...]:
    """Returns all that is correct. The first is centred on the key, since a site shows it."""
    key = method.key(cell)
    first = Band.around(key.number, key.margin or Decimal(0))
    gap = Precision(key.figures).unit(key.number) / 100
    holes = [Interval(number, number).widened(gap) for number in method.need_no_work(cell)]
    intervals = [*key.accepted, *_without(method.by_rounding(cell), holes)]
    others = map(Band.over, _merged(intervals))
    return (first, *(band for band in others if not first.covers(band)))


def _without(intervals: Iterable[Interval], holes: Sequence[Interval]) -> Iterator[Interval]:
    for low, high in intervals:
        for hole in sorted(hole for hole in holes if hole.low <= high):
            if low < hole.low:
                yield Interval(low, hole.low)
            low = max(low, hole.high)
        if low <= high:
            yield Interval(low, high)


def _merged(intervals: Iterable[Interval]) -> list[Interval]:
    merged: list[Interval] = []
    for interval in sorted(intervals):
        joins_the_last = merged and merged[-1].overlaps(interval)
        merged.append(merged.pop().joined(interval) if joins_the_last else interval)
    return merged
