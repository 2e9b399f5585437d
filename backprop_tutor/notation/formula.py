"""Formulas as trees that keep the order in which they were written.

sympy reorders and merges terms, so it cannot print a line the way a student would write it.
The arithmetic operators here tidy only what a person would: zeros, ones and signs.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from backprop_tutor.notation.numbers import ONE, Value, exact, sign


class Formula:
    @cached_property
    def names(self) -> tuple[str, ...]:
        """The names that it uses, in order of appearance."""
        return tuple(dict.fromkeys(part.name for part in self.walk() if isinstance(part, Name)))

    @cached_property
    def size(self) -> int:
        return sum(1 for _ in self.walk())

    def walk(self) -> Iterator[Formula]:
        waiting = [self]
        while waiting:
            part = waiting.pop()
            yield part
            if isinstance(part, Op):
                waiting.extend(reversed(part.args))

    def __add__(self, other: Formula | int) -> Formula:
        return add(self, _formula(other))

    def __radd__(self, other: int) -> Formula:
        return add(_formula(other), self)

    def __sub__(self, other: Formula | int) -> Formula:
        return add(self, -_formula(other))

    def __rsub__(self, other: int) -> Formula:
        return add(_formula(other), -self)

    def __neg__(self) -> Formula:
        return multiply(number(-1), self)

    def __mul__(self, other: Formula | int) -> Formula:
        return multiply(self, _formula(other))

    def __rmul__(self, other: int) -> Formula:
        return multiply(_formula(other), self)

    def __truediv__(self, other: Formula | int) -> Formula:
        return self if _formula(other) == UNITY else call("/", self, other)

    def __rtruediv__(self, other: int) -> Formula:
        return _formula(other) / self

    def __pow__(self, other: Formula | int) -> Formula:
        return self if _formula(other) == UNITY else call("^", self, other)


@dataclass(frozen=True)
class Num(Formula):
    value: Value


@dataclass(frozen=True)
class Name(Formula):
    name: str


@dataclass(frozen=True)
class Op(Formula):
    op: str
    args: tuple[Formula, ...]


def number(value: Value | int | float) -> Num:
    return Num(exact(value))


NOTHING = number(0)
UNITY = number(1)


def _formula(item: Formula | int) -> Formula:
    return item if isinstance(item, Formula) else number(item)


def call(op: str, *args: Formula | int) -> Op:
    return Op(op, tuple(_formula(arg) for arg in args))


def operands(formula: Formula, op: str) -> tuple[Formula, ...]:
    """The terms of a sum or the factors of a product; anything else stands alone."""
    return formula.args if isinstance(formula, Op) and formula.op == op else (formula,)


def add(*terms: Formula) -> Formula:
    kept = [part for term in terms for part in operands(term, "+") if part != NOTHING]
    if not kept:
        return NOTHING
    return kept[0] if len(kept) == 1 else Op("+", tuple(kept))


class Factors(NamedTuple):
    coefficient: Value
    above: list[Formula]
    below: list[Formula]


def factored(*factors: Formula) -> Factors:
    coefficient = ONE
    above: list[Formula] = []
    below: list[Formula] = []
    waiting = list(reversed(factors))
    while waiting:
        match waiting.pop():
            case Num(value):
                coefficient *= value
            case Op("neg", (inner,)):
                coefficient = -coefficient
                waiting.append(inner)
            case Op("*", args):
                waiting.extend(reversed(args))
            case Op("/", (top, bottom)):
                waiting.append(top)
                below.append(bottom)
            case factor:
                above.append(factor)
    return Factors(coefficient, above, below)


def multiply(*factors: Formula) -> Formula:
    """A product with its sign and numbers gathered at the front and its divisors at the end."""
    coefficient, above, below = factored(*factors)
    if sign(coefficient) == 0:
        return NOTHING
    size = -coefficient if sign(coefficient) < 0 else coefficient
    if size != ONE or not above:
        above.insert(0, Num(size))
    product = _product(above) / _product(below) if below else _product(above)
    return Op("neg", (product,)) if sign(coefficient) < 0 else product


def _product(factors: list[Formula]) -> Formula:
    return factors[0] if len(factors) == 1 else Op("*", tuple(factors))


def substitute(formula: Formula, replacements: Mapping[str, Formula]) -> Formula:
    if isinstance(formula, Name):
        return replacements.get(formula.name, formula)
    if isinstance(formula, Op):
        return Op(formula.op, tuple(substitute(arg, replacements) for arg in formula.args))
    return formula


@lru_cache(maxsize=4096)
def tidied(formula: Formula) -> Formula:
    """The formula without the zeros and ones that a substitution left in it."""
    if not isinstance(formula, Op):
        return formula
    args = [tidied(arg) for arg in formula.args]
    match formula.op:
        case "+":
            return add(*args)
        case "*":
            return multiply(*args)
        case "neg":
            return -args[0]
        case "/":
            return args[0] / args[1]
    return Op(formula.op, tuple(args))
