"""Marking a typed formula, by comparing its value with the key's at several points."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from random import Random

from sympy import Rational

from backprop_tutor.marking.marks import Cause, Mark, Verdict
from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.grammar import Unreadable
from backprop_tutor.notation.numbers import MathError, Value, as_decimal
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.printing import PLAIN
from backprop_tutor.notation.reading import read_typed_formula
from backprop_tutor.questions.parts import FormulaPart
from backprop_tutor.solver.working import Values, Working

_POINTS_NEAR_A_WORKING = 2
_FREE_POINTS = 24
_AGREEING_FIGURES = 25
_A_PRIME = 10007
_LEADING_FRACTION = re.compile(r"(?<![\w.^/])[0-9]++/[0-9]++(?![.^])")


def mark_formula(working: Working, part: FormulaPart, text: str) -> Mark:
    typed = _read(working, part, text)
    read_as = PLAIN.text(typed)
    if agree(working, part, typed, part.key):
        return Mark(Verdict.CORRECT, read_as=read_as)
    if not any(_has_value(typed, point) for point in _points(working, part.symbols)):
        raise Unreadable("it has no value, as when it divides by zero")
    causes = {
        slip.mistake.id: Cause(slip.mistake, working.filled(slip.says))
        for slip in part.slips
        if agree(working, part, typed, slip.formula)
    }
    return Mark(Verdict.WRONG, tuple(causes.values()), read_as=read_as)


def worked_out(working: Working, part: FormulaPart, text: str) -> tuple[Value, Value] | None:
    """The key and a typed formula, each with the question's numbers put in."""
    typed = _read(working, part, text)
    if all(name in working for name in (*part.key.names, *typed.names)):
        with suppress(MathError):
            return evaluate(part.key, working.values), evaluate(typed, working.values)
    return None


def _read(working: Working, part: FormulaPart, text: str) -> Formula:
    """1/2x could mean two things, but whoever has the key x/2 meant the usual one."""
    try:
        return read_typed_formula(text, part.symbols)
    except Unreadable:
        with suppress(Unreadable):
            usual = read_typed_formula(_LEADING_FRACTION.sub(r"(\g<0>)", text), part.symbols)
            if agree(working, part, usual, part.key):
                return usual
        raise


def agree(working: Working, part: FormulaPart, one: Formula, other: Formula) -> bool:
    """Whether they are equal wherever both have a value, as 2·ln(x) and ln(x²) are."""
    compared = False
    for point in _points(working, part.symbols):
        try:
            left, right = evaluate(one, point), evaluate(other, point)
        except MathError:
            continue
        if not _equal(left, right):
            return False
        compared = True
    return compared


def _has_value(formula: Formula, point: Values) -> bool:
    with suppress(MathError):
        evaluate(formula, point)
        return True
    return False


def _equal(left: Value, right: Value) -> bool:
    if left.is_Rational and right.is_Rational:
        return bool(left == right)
    one, other = as_decimal(left), as_decimal(right)
    return abs(one - other) <= max(abs(one), abs(other)).scaleb(-_AGREEING_FIGURES)


@lru_cache(maxsize=64)
def _points(working: Working, symbols: tuple[str, ...]) -> list[Values]:
    return list(_sampled(working, symbols))


def _sampled(working: Working, symbols: tuple[str, ...]) -> Iterator[Values]:
    """Symbols that are steps stay tied to the givens, so e and y − f are the same answer."""
    random = Random(0)
    is_tied = any(symbol in working.steps for symbol in symbols)
    for index in range(_POINTS_NEAR_A_WORKING if is_tied else _FREE_POINTS):
        # Points take turns to lie in (0, 1), to be positive, and to have either sign.
        low, high = ((1, _A_PRIME - 1), (1, 4 * _A_PRIME), (-4 * _A_PRIME, 4 * _A_PRIME))[index % 3]
        free = {symbol: Rational(random.randint(low, high), _A_PRIME) for symbol in symbols}
        if not is_tied:
            yield working.givens | free
            continue
        nudged = {
            name: value + Rational(random.randint(1, 999), 1000 * _A_PRIME)
            for name, value in working.givens.items()
        }
        untied = {name: value for name, value in free.items() if name not in working}
        moved = Working(working.plan, untied | nudged)
        stuck = {name: free[name] for name in symbols if _is_stuck(name, symbols, working, moved)}
        yield Working(working.plan, moved.givens | stuck).values


def _is_stuck(name: str, symbols: tuple[str, ...], working: Working, moved: Working) -> bool:
    """A written-out number, or an off ReLU's A, has to vary too, or 4 would pass for z²."""
    used = {other for step in working.plan.route([name]) for other in step.formula.names}
    with suppress(MathError):
        return name in working.steps and used.isdisjoint(symbols) and moved[name] == working[name]
    return False
