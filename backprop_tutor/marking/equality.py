"""Whether two formulas are equal, for every value that a question allows its symbols.

They are compared on both sides of every kink, and from tiny sizes to huge ones. Each value is
worked out as an interval that is sure to hold it, so lost digits can never pass for a difference.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from itertools import islice, pairwise
from random import Random

from backprop_tutor.marking.kinks import Kinks, Line, has_kinks
from backprop_tutor.notation.formula import Formula, Op
from backprop_tutor.notation.intervals import WIDE, Interval, interval_of
from backprop_tutor.notation.numbers import MathError, as_decimal
from backprop_tutor.questions.parts import FormulaPart
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.working import Working

Point = Mapping[str, Decimal]

_TRUSTED_DIGITS = 40
_UNDERFLOW = Decimal("1e-300")
_ORDINARY_RANGES = ((0, 1), (0, 4), (-4, 4), (-4, 4)) * 4
_LADDER = [
    Decimal(f"{sign}1.37e{power}") for power in (-9, -4, -2, 1, 2, 3, 6, 12) for sign in "+-"
]
_QUICK_POINTS = 5
_MOST_AXES = 12
_WHOLE_POINTS = 60


@lru_cache(maxsize=1024)
def agree(working: Working, part: FormulaPart, one: Formula, key: Formula) -> bool:
    """Symbols that are steps keep their meaning, so e and y − f are the same answer."""
    if one == key:
        return has_a_value(working, key)
    # What holds for unrelated symbols holds for related ones, and is much quicker to see.
    if _Space(working, (one, key), (), is_tied=False).holds_throughout():
        return True
    names = (*one.names, *key.names)
    may_differ = part.where or any(name in working.steps for name in names)
    return bool(may_differ) and _Space(working, (one, key), part.where).holds_throughout()


def plainly_differ(working: Working, part: FormulaPart, one: Formula, key: Formula) -> bool:
    """At the question's own numbers, or at others of an ordinary size."""
    return _Space(working, (one, key), part.where).differs_at_ordinary_points()


def has_equality(conditions: Sequence[Formula]) -> bool:
    parts = (part for condition in conditions for part in condition.walk())
    return any(isinstance(part, Op) and part.op == "==" for part in parts)


def has_a_value(working: Working, formula: Formula) -> bool:
    return _Space(working, (formula, formula), (), is_tied=False).has_a_value()


class _Space:
    """The values that the names in two formulas can take."""

    def __init__(
        self,
        working: Working,
        pair: tuple[Formula, Formula],
        where: Sequence[Formula],
        *,
        is_tied: bool = True,
    ) -> None:
        self._pair, self._where = pair, where
        names = dict.fromkeys(name for formula in (*pair, *where) for name in formula.names)
        # A step that is a written-out number has to vary too, or 4 would pass for z².
        route = working.plan.route(names) if is_tied else ()
        self._steps: list[Step] = [step for step in route if step.formula.names]
        names |= dict.fromkeys(name for step in self._steps for name in step.formula.names)
        worked = {step.name for step in self._steps}
        self._variables = [name for name in names if name not in worked]
        self._stated = {n: as_decimal(working[n]) for n in self._variables if n in working}
        self._random = Random(0)

    def holds_throughout(self) -> bool:
        counts = self._counts()
        verdicts = set()
        for point, is_ordinary in self._whole_points(counts) if counts else self._points():
            verdicts.add(self._agree_at(point, is_ordinary))
            if False in verdicts:
                return False
        # Where no point was found that meets the conditions, the question's own numbers do.
        if True not in verdicts and self._where:
            self._where = ()
            return bool(self._agree_at(self._near_the_question(), is_ordinary=True))
        return True in verdicts

    def differs_at_ordinary_points(self) -> bool:
        points = islice(self._points(), _QUICK_POINTS)
        return any(self._agree_at(*point) is False for point in points)

    def has_a_value(self) -> bool:
        return any(self._agree_at(point, is_ordinary=False) for point, _ in self._points())

    def _agree_at(self, point: Point, is_ordinary: bool) -> bool | None:
        """None where the point is not allowed, or shows nothing."""
        intervals = {name: Interval(number, number) for name, number in point.items()}
        for step in self._steps:
            if interval := _enclosed(step.formula, intervals):
                intervals[step.name] = interval
        if not all((met := _enclosed(rule, intervals)) and met.low > 0 for rule in self._where):
            return None
        one, key = (_enclosed(formula, intervals) for formula in self._pair)
        if one and key:
            return (
                max(WIDE.subtract(one.low, key.high), WIDE.subtract(key.low, one.high)) < _UNDERFLOW
            )
        # 2·ln(x) is ln(x²) wherever it has a value, but ln(x) covers only one side of ln(|x|).
        lacks_a_side = key and is_ordinary and intervals.keys() >= set(self._pair[0].names)
        return False if lacks_a_side and has_kinks(self._pair[1:]) else None

    def _drawn(self, low: int, high: int) -> Decimal:
        return Decimal(self._random.randint(low * 10**5, high * 10**5) * 10 + 3).scaleb(-6)

    def _anywhere(self, low: int, high: int) -> dict[str, Decimal]:
        return {name: self._drawn(low, high) for name in self._variables}

    def _near_the_question(self) -> Point:
        nudged = {name: WIDE.add(n, self._drawn(0, 1) / 10**4) for name, n in self._stated.items()}
        return self._anywhere(0, 1) | nudged

    def _points(self) -> Iterator[tuple[Point, bool]]:
        """Each with whether its numbers are of an ordinary size."""
        near = self._near_the_question()
        yield near, True
        yield from ((self._anywhere(*ends), True) for ends in _ORDINARY_RANGES)
        # Only at a whole power does a negative base have a value.
        if powers := self._inside(self._pair, lambda part: part.args[1:] if part.op == "^" else ()):
            for whole in (*range(1, 5), *range(1, 5), *range(1, 5)):
                yield self._anywhere(-4, 4) | dict.fromkeys(powers, Decimal(whole)), False
        formulas = [*self._pair, *self._where]
        is_kinked = bool(self._where) or has_kinks(
            [*formulas, *(s.formula for s in self._steps)], or_roots=True
        )
        nought, one = Decimal(0), Decimal(1)
        rays = (self._anywhere(*ends) for ends in ((0, 4), (-4, 4)))
        lines: list[Line] = [{name: (nought, d) for name, d in ray.items()} for ray in rays]
        for axis in self._variables[:_MOST_AXES] if is_kinked else ():
            lines.append({name: (a, nought) for name, a in near.items()} | {axis: (nought, one)})
        for at, line in enumerate(lines):
            kinks = Kinks(line, self._steps, formulas) if is_kinked else None
            needs_ladder = at < 2 or not (kinks and kinks.are_all_found)
            cuts = kinks.found if kinks else set()
            on_them = sorted(cuts) if has_equality(self._where) else []
            for t in _between(cuts) + on_them + _LADDER * needs_ladder:
                yield {name: WIDE.fma(t, d, a) for name, (a, d) in line.items()}, False

    def _counts(self) -> list[str]:
        """Under floor or ceil, whole numbers are counts, and ⌈n/b⌉ is ⌊(n + b − 1)/b⌋."""
        floored = [
            p for p in self._pair[1].walk() if isinstance(p, Op) and p.op in ("floor", "ceil")
        ]
        divided = self._inside(floored, lambda part: part.args if part.op == "/" else ())
        whole = [name for name, n in self._stated.items() if n > 0 and n == n.to_integral_value()]
        return whole + [name for name in divided if name not in self._stated] if floored else []

    def _inside(
        self, formulas: Sequence[Formula], args: Callable[[Op], Sequence[Formula]]
    ) -> list[str]:
        """The variables in some of the arguments of the formulas' operations."""
        parts = (part for formula in formulas for part in formula.walk() if isinstance(part, Op))
        names = {name for part in parts for arg in args(part) for name in arg.names}
        return [name for name in self._variables if name in names]

    def _whole_points(self, counts: Sequence[str]) -> Iterator[tuple[Point, bool]]:
        for at in range(_WHOLE_POINTS):
            sizes = (self._random.choice((4, 12, 10 ** (at % 7 + 1))) for _ in counts)
            whole = (Decimal(self._random.randint(1, size)) for size in sizes)
            yield {**self._near_the_question(), **dict(zip(counts, whole, strict=True))}, False


def _between(cuts: set[Decimal]) -> list[Decimal]:
    """A number in each stretch that the cuts make."""
    if not cuts:
        return []
    beyond = 2 * max(map(abs, cuts)) + 1
    ends = sorted({-beyond, *cuts, beyond})
    gaps = ((low, WIDE.subtract(high, low)) for low, high in pairwise(ends))
    return [WIDE.fma(gap, Decimal("0.4137"), low) for low, gap in gaps if gap > Decimal("1e-20")]


def _enclosed(formula: Formula, intervals: Mapping[str, Interval]) -> Interval | None:
    with suppress(MathError):
        return _with_lost_digits(
            interval_of(formula, intervals, _with_lost_digits, regroups=False), ""
        )
    return None


def _with_lost_digits(interval: Interval, op: str) -> Interval:
    """A sigmoid that is 1 to every digit kept looks exact, and is not."""
    looks_exact = (
        interval.low == interval.high and len(interval.low.as_tuple().digits) < _TRUSTED_DIGITS
    )
    if looks_exact and op not in ("sigmoid", "tanh"):
        return interval
    return interval.widened(
        max(interval.low.copy_abs(), interval.high.copy_abs()).scaleb(-_TRUSTED_DIGITS)
    )
