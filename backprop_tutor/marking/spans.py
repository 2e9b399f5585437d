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
_NOUGHT = Decimal(0)


class Span(NamedTuple):
    low: Decimal
    high: Decimal

    @classmethod
    def of(cls, value: Value) -> "Span":
        number = WIDE.plus(as_decimal(value))
        return cls(number, number)

    @classmethod
    def over(cls, numbers: Iterable[Decimal]) -> "Span":
        ordered = sorted(numbers)
        return cls(ordered[0], ordered[-1])

    def holds(self, number: Decimal) -> bool:
        return self.low <= number <= self.high

    def widened(self, margin: Decimal) -> "Span":
        return Span(WIDE.subtract(self.low, margin), WIDE.add(self.high, margin))

    def joined(self, other: "Span") -> "Span":
        return Span(min(self.low, other.low), max(self.high, other.high))

    def cut_to(self, other: "Span") -> "Span":
        return Span(*(min(max(end, other.low), other.high) for end in self))


_UNITY = Span(Decimal(1), Decimal(1))


@dataclass(frozen=True)
class Rounded(Num):
    """A number in a formula that stands for any in its span."""

    span: Span


Blur = Callable[[Span, str], Span]
"""What may become of an operation's result before it is used, as when it is rounded."""


def span_of(formula: Formula, spans: Mapping[str, Span], blur: Blur, *, regroups: bool) -> Span:
    """All that the formula can come to. Its last operation is left unblurred.

    With `regroups`, a short sum or product is worked in every order. Raises MathError if the
    result has no bounds, or a name has no span.
    """

    def used(part: Formula) -> Span:
        if isinstance(part, Op):
            return negated(used(part.args[0])) if part.op == "neg" else blur(result(part), part.op)
        return result(part)

    def result(part: Formula) -> Span:
        if isinstance(part, Num):
            return part.span if isinstance(part, Rounded) else Span.of(part.value)
        if isinstance(part, Name):
            return _named(part.name, spans)
        assert isinstance(part, Op)
        if part.op == "neg":
            return negated(result(part.args[0]))
        if part.op == "orthogonal":
            return _factorised(part, spans, regroups)
        if regroups and 2 < len(factors := _factors(part)) <= _MOST_REGROUPED:
            args = [_quotient(_UNITY, used(f)) if divides else used(f) for f, divides in factors]
            return _in_bounds(_regrouped("*", args, blur))
        args = [used(arg) for arg in part.args]
        if part.op == "+" and regroups and 2 < len(args) <= _MOST_REGROUPED:
            return _regrouped("+", args, blur)
        if part.op in _JOINS:
            join, first = _JOINS[part.op], _JOINS[part.op](*args[:2])
            return _in_bounds(reduce(lambda a, b: join(blur(a, part.op), b), args[2:], first))
        return _quotient(*args) if part.op == "/" else _over_the_corners(part.op, args)

    return result(formula)


def negated(span: Span) -> Span:
    return Span(span.high.copy_negate(), span.low.copy_negate())


def _named(name: str, spans: Mapping[str, Span]) -> Span:
    try:
        return spans[name]
    except KeyError:
        raise MathError("it uses a number that has no bounds") from None


def _in_bounds(span: Span) -> Span:
    if any(end and abs(end.adjusted()) > LARGEST_EXPONENT for end in span):
        raise MathError("the number is too large or too small to work with")
    return span


def _sum(one: Span, other: Span) -> Span:
    return Span(WIDE.add(one.low, other.low), WIDE.add(one.high, other.high))


def _product(one: Span, other: Span) -> Span:
    return Span.over([WIDE.multiply(a, b) for a in one for b in other])


def _quotient(top: Span, bottom: Span) -> Span:
    if bottom.holds(_NOUGHT):
        raise MathError("it may divide by zero")
    return _in_bounds(Span.over([WIDE.divide(a, b) for a in top for b in bottom]))


_JOINS = {"+": _sum, "*": _product}


def _factors(formula: Formula) -> list[tuple[Formula, bool]]:
    """Each with whether it divides, since a·b/c may be worked as (a/c)·b."""
    if isinstance(formula, Op) and formula.op == "*":
        return [factor for arg in formula.args for factor in _factors(arg)]
    if isinstance(formula, Op) and formula.op in ("/", "direction"):
        return [*_factors(formula.args[0]), (formula.args[1], True)]
    return [(formula, False)]


def _regrouped(op: str, args: Sequence[Span], blur: Blur) -> Span:
    """Each group of the terms or factors is a set of bits, built up from its halves."""
    join = _JOINS[op]
    groups = {1 << at: arg for at, arg in enumerate(args)}
    for size in range(2, len(args) + 1):
        for members in combinations(range(len(args)), size):
            whole = sum(1 << at for at in members)
            halves = [half for half in groups if half & whole == half and half < whole - half]
            span = reduce(Span.joined, (join(groups[h], groups[whole - h]) for h in halves))
            groups[whole] = blur(span, op)
    return span


def _over_the_corners(op: str, args: Sequence[Span]) -> Span:
    """Over a narrow span, a function is most and least at an end, or else at 0."""
    ends = [{*arg, _NOUGHT} if arg.holds(_NOUGHT) else {*arg} for arg in args]
    corners = product(*ends) if len(args) <= _MOST_CORNERED else zip(*args, strict=True)
    return Span.over([_value_at(op, corner) for corner in corners])


@lru_cache(maxsize=4096)
def _value_at(op: str, numbers: tuple[Decimal, ...]) -> Decimal:
    return Span.of(OPERATIONS[op].value(*map(exact, numbers))).low


def _factorised(formula: Formula, spans: Mapping[str, Span], needs_bounds: bool) -> Span:
    """The least change to a matrix can change its rank, and with it the whole of UVᵀ."""
    entries = {name: _named(name, spans) for name in formula.names}
    if needs_bounds and any(low != high for low, high in entries.values()):
        raise MathError("it has no bounds")
    return Span.of(evaluate(formula, {name: exact(span.high) for name, span in entries.items()}))
