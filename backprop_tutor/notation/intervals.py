"""Arithmetic on numbers that are known only to lie between two bounds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from functools import lru_cache, reduce
from itertools import combinations, product
from typing import NamedTuple

from backprop_tutor.notation.formula import Formula, Name, Num, Op
from backprop_tutor.notation.numbers import LARGEST_EXPONENT, MathError, Value, as_decimal, exact
from backprop_tutor.notation.operations import OPERATIONS, evaluate

WIDE = Context(prec=60, Emax=MAX_EMAX, Emin=MIN_EMIN)

_MOST_REGROUPED = 4
_MOST_CORNERED = 3
_ZERO = Decimal(0)


class Interval(NamedTuple):
    low: Decimal
    high: Decimal

    @classmethod
    def of(cls, value: Value) -> "Interval":
        number = WIDE.plus(as_decimal(value))
        return cls(number, number)

    @classmethod
    def over(cls, numbers: Iterable[Decimal]) -> "Interval":
        ordered = sorted(numbers)
        return cls(ordered[0], ordered[-1])

    def holds(self, number: Decimal) -> bool:
        return self.low <= number <= self.high

    def overlaps(self, other: "Interval") -> bool:
        return self.low <= other.high and other.low <= self.high

    def widened(self, margin: Decimal) -> "Interval":
        return Interval(WIDE.subtract(self.low, margin), WIDE.add(self.high, margin))

    def joined(self, other: "Interval") -> "Interval":
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def cut_to(self, other: "Interval") -> "Interval":
        return Interval(*(min(max(end, other.low), other.high) for end in self))


_UNITY = Interval(Decimal(1), Decimal(1))


@dataclass(frozen=True)
class Rounded(Num):
    """A number in a formula that stands for any in its interval."""

    interval: Interval


Rounder = Callable[[Interval, str], Interval]
"""What may become of an operation's result before it is used, as when it is rounded."""


def interval_of(
    formula: Formula, intervals: Mapping[str, Interval], rounder: Rounder, *, regroups: bool
) -> Interval:
    """All that the formula can come to. Its last operation is left unrounded.

    With `regroups`, a short sum or product is worked in every order. Raises MathError if the
    result has no bounds, or a name has no interval.
    """

    def used(part: Formula) -> Interval:
        if isinstance(part, Op):
            return (
                negated(used(part.args[0])) if part.op == "neg" else rounder(result(part), part.op)
            )
        return result(part)

    def result(part: Formula) -> Interval:
        if isinstance(part, Num):
            return part.interval if isinstance(part, Rounded) else Interval.of(part.value)
        if isinstance(part, Name):
            return _named(part.name, intervals)
        assert isinstance(part, Op)
        if part.op == "neg":
            return negated(result(part.args[0]))
        if part.op == "orthogonal":
            return _factorised(part, intervals, regroups)
        if regroups and 2 < len(factors := factors_of(part)) <= _MOST_REGROUPED:
            args = [_quotient(_UNITY, used(f)) if divides else used(f) for f, divides in factors]
            return _in_bounds(_regrouped("*", args, rounder))
        args = [used(arg) for arg in part.args]
        if part.op == "+" and regroups and 2 < len(args) <= _MOST_REGROUPED:
            return _regrouped("+", args, rounder)
        if part.op in _JOINS:
            join, first = _JOINS[part.op], _JOINS[part.op](*args[:2])
            return _in_bounds(reduce(lambda a, b: join(rounder(a, part.op), b), args[2:], first))
        return _quotient(*args) if part.op == "/" else _over_the_corners(part.op, args)

    return result(formula)


def negated(interval: Interval) -> Interval:
    return Interval(interval.high.copy_negate(), interval.low.copy_negate())


def _named(name: str, intervals: Mapping[str, Interval]) -> Interval:
    try:
        return intervals[name]
    except KeyError:
        raise MathError("it uses a number that has no bounds") from None


def _in_bounds(interval: Interval) -> Interval:
    if any(end and abs(end.adjusted()) > LARGEST_EXPONENT for end in interval):
        raise MathError("the number is too large or too small to work with")
    return interval


def _sum(one: Interval, other: Interval) -> Interval:
    return Interval(WIDE.add(one.low, other.low), WIDE.add(one.high, other.high))


def _product(one: Interval, other: Interval) -> Interval:
    return Interval.over([WIDE.multiply(a, b) for a in one for b in other])


def _quotient(top: Interval, bottom: Interval) -> Interval:
    if bottom.holds(_ZERO):
        raise MathError("it may divide by zero")
    return _in_bounds(Interval.over([WIDE.divide(a, b) for a in top for b in bottom]))


_JOINS = {"+": _sum, "*": _product}


def factors_of(formula: Formula) -> list[tuple[Formula, bool]]:
    """Each with whether it divides, since a·b/c may be worked as (a/c)·b."""
    if isinstance(formula, Op) and formula.op == "*":
        return [factor for arg in formula.args for factor in factors_of(arg)]
    if isinstance(formula, Op) and formula.op in ("/", "direction"):
        return [*factors_of(formula.args[0]), (formula.args[1], True)]
    return [(formula, False)]


def _regrouped(op: str, args: Sequence[Interval], rounder: Rounder) -> Interval:
    """Each group of the terms or factors is a set of bits, built up from its halves."""
    join = _JOINS[op]
    groups = {1 << at: arg for at, arg in enumerate(args)}
    for size in range(2, len(args) + 1):
        for members in combinations(range(len(args)), size):
            whole = sum(1 << at for at in members)
            halves = [half for half in groups if half & whole == half and half < whole - half]
            interval = reduce(Interval.joined, (join(groups[h], groups[whole - h]) for h in halves))
            groups[whole] = rounder(interval, op)
    return interval


def _over_the_corners(op: str, args: Sequence[Interval]) -> Interval:
    """Over a narrow interval, a function is most and least at an end, or else at 0."""
    ends = [{*arg, _ZERO} if arg.holds(_ZERO) else {*arg} for arg in args]
    corners = product(*ends) if len(args) <= _MOST_CORNERED else zip(*args, strict=True)
    return Interval.over([_value_at(op, corner) for corner in corners])


@lru_cache(maxsize=4096)
def _value_at(op: str, numbers: tuple[Decimal, ...]) -> Decimal:
    return Interval.of(OPERATIONS[op].value(*map(exact, numbers))).low


def _factorised(
    formula: Formula, intervals: Mapping[str, Interval], needs_bounds: bool
) -> Interval:
    """The least change to a matrix can change its rank, and with it the whole of UVᵀ."""
    entries = {name: _named(name, intervals) for name in formula.names}
    if needs_bounds and any(low != high for low, high in entries.values()):
        raise MathError("it has no bounds")
    return Interval.of(
        evaluate(formula, {name: exact(interval.high) for name, interval in entries.items()})
    )
