"""Where formulas change their rule, as abs(x) does at 0, found exactly along a line."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cache, reduce
from itertools import combinations, product
from operator import add, mul, truediv
from typing import Any

from sympy import QQ, Poly, Rational, field

from backprop_tutor.notation.formula import Formula, Name, Num, Op
from backprop_tutor.notation.intervals import WIDE
from backprop_tutor.notation.numbers import as_decimal
from backprop_tutor.solver.steps import Step

Line = Mapping[str, tuple[Decimal, Decimal]]
"""For each variable, a and d in a + t·d."""

Pieces = list[Any]
"""The ratios of polynomials in t that a formula is made of. Empty if it is no such thing."""

_PIECES_OF_ONE: dict[str, Callable[[Pieces, Any], Pieces]] = {
    "abs": lambda pieces, one: [*pieces, *(-piece for piece in pieces)],
    "relu": lambda pieces, one: [*pieces, 0 * one],
    "sign": lambda pieces, one: [one, -one],
    "relu_slope": lambda pieces, one: [one, 0 * one],
    "heaviside": lambda pieces, one: [one, 0 * one],
}
_CHOOSERS = ("max", "min", "is_largest")
_COMPARISONS = ("<", "<=", "==", "!=", ">=", ">")
_ARITHMETIC = {"+": add, "*": mul, "/": truediv}
_MOST_PIECES = 16
_HIGHEST_DEGREE = 8
_ROOT_WITHIN = Rational(1, 10**24)


def has_kinks(formulas: Iterable[Formula], *, or_roots: bool = False) -> bool:
    """A root can hide one, as √(x²) does."""
    parts = (part for formula in formulas for part in formula.walk() if isinstance(part, Op))
    return any(
        part.op in (*_PIECES_OF_ONE, *_CHOOSERS, "leakyrelu") or (or_roots and _is_root(part))
        for part in parts
    )


def _is_root(formula: Op) -> bool:
    return formula.op == "sqrt" or (formula.op == "^" and _whole_power(formula) is None)


def _whole_power(power: Op) -> int | None:
    match power.args[1]:
        case Num(value) if value.is_Integer:
            return int(value)
        case Op("neg", (Num(value),)) if value.is_Integer:
            return -int(value)
    return None


@cache
def _ratios() -> Any:
    return field("t", QQ)


class Kinks:
    """Those of some formulas, and of the steps that lead to their names."""

    def __init__(self, line: Line, steps: Sequence[Step], formulas: Iterable[Formula]) -> None:
        self._ratio, t = _ratios()
        self._named = {n: [self._number(a) + t * self._number(d)] for n, (a, d) in line.items()}
        self.found: set[Decimal] = set()
        """The values of t at which they lie."""
        self.are_all_found = True
        for step in steps:
            self._named[step.name] = self._pieces(step.formula)
        for formula in formulas:
            self._pieces(formula)

    def _number(self, number: Decimal) -> Any:
        return self._ratio(QQ(*number.as_integer_ratio()))

    def _pieces(self, formula: Formula) -> Pieces:
        if isinstance(formula, Name):
            return self._named[formula.name]
        if isinstance(formula, Num):
            return [self._number(WIDE.plus(as_decimal(formula.value)))]
        assert isinstance(formula, Op)
        pieces = list(dict.fromkeys(self._combined(formula, list(map(self._pieces, formula.args)))))
        return pieces if _are_manageable(pieces) else []

    def _combined(self, formula: Op, args: list[Pieces]) -> Pieces:
        op = formula.op
        if op in _PIECES_OF_ONE:
            self._solve(args[0])
            return _PIECES_OF_ONE[op](args[0], self._ratio.one) if args[0] else []
        if op == "leakyrelu":
            self._solve(args[0])
            return [*args[0], *_pairwise("*", *args)] if all(args) else []
        if op in _CHOOSERS or op in _COMPARISONS:
            every = [piece for arg in args for piece in arg] if all(args) else []
            gaps = (a - b for a, b in combinations(every[:_MOST_PIECES], 2))
            self._solve(list(gaps) if len(every) <= _MOST_PIECES else [])
            return every if op in ("max", "min") else []
        if _is_root(formula):
            self._solve(args[0])
        elif op == "^" and abs(power := _whole_power(formula) or 0) <= _HIGHEST_DEGREE:
            return [piece**power if piece else piece for piece in args[0]]
        elif op == "neg":
            return [-piece for piece in args[0]]
        elif op in _ARITHMETIC:
            return reduce(lambda left, right: _pairwise(op, left, right), args)
        return []

    def _solve(self, pieces: Pieces) -> None:
        """Notes where each piece can change its sign."""
        self.are_all_found &= bool(pieces)
        for side in (side for piece in pieces for side in (piece.numer, piece.denom)):
            if side.degree() > 0:
                polynomial = Poly(side.to_dense(), *self._ratio.symbols, domain=QQ)
                self.found.update(WIDE.plus(as_decimal(root)) for root in _roots(polynomial))


def _roots(polynomial: Poly) -> list[Rational]:
    if polynomial.degree() == 1:
        return [-polynomial.TC() / polynomial.LC()]
    return [low for (low, _), _ in polynomial.intervals(eps=_ROOT_WITHIN, fast=True)]


def _are_manageable(pieces: Pieces) -> bool:
    sides = [side for piece in pieces[: _MOST_PIECES + 1] for side in (piece.numer, piece.denom)]
    terms = (term for side in sides for term in side.coeffs())
    return (
        len(pieces) <= _MOST_PIECES
        and all(side.degree() <= _HIGHEST_DEGREE for side in sides)
        and all(int(term.numerator).bit_length() < 4_000 for term in terms)
    )


def _pairwise(op: str, left: Pieces, right: Pieces) -> Pieces:
    pieces = [_ARITHMETIC[op](a, b) for a, b in product(left, right) if b or op != "/"]
    return pieces if _are_manageable(pieces) else []
