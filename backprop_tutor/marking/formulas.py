"""Marking a typed formula."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from sympy import Rational

from backprop_tutor.marking.equality import agree, has_a_value
from backprop_tutor.marking.marks import Cause, Mark
from backprop_tutor.marking.precision import as_written, typed_number
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.formula import Formula, Num, Op
from backprop_tutor.notation.grammar import Unreadable
from backprop_tutor.notation.numbers import MathError, Value, figures_in
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.printing import PLAIN
from backprop_tutor.notation.reading import read_typed_formula
from backprop_tutor.questions.parts import FormulaPart
from backprop_tutor.solver.working import USUAL_FIGURES, Working

_LEADING_FRACTION = re.compile(r"(?<![\w.^/])[0-9]++/[0-9]++(?![.^])")
_LARGEST_SIMPLE_DENOMINATOR = 12


def mark_formula(working: Working, part: FormulaPart, text: str) -> Mark:
    typed = _read(working, part, text)
    read_as = PLAIN.text(typed)
    if agree(working, part, typed, part.key):
        return Mark(Verdict.CORRECT, read_as=read_as)
    restored: list[int] = []
    key = _unrounded(part.key, typed, [])
    meant = _unrounded(typed, part.key, restored)
    if (meant, key) != (typed, part.key) and agree(working, part, meant, key):
        if min(restored, default=USUAL_FIGURES) >= USUAL_FIGURES:
            return Mark(Verdict.CORRECT, read_as=read_as)
        note = f"Keep at least {USUAL_FIGURES} significant figures, or write a fraction."
        return Mark(Verdict.IMPRECISE, note=note, read_as=read_as)
    if not has_a_value(working, typed):
        raise Unreadable("it has no value, as when it divides by zero")
    causes = {
        slip.mistake.id: Cause(slip.mistake, working.filled(slip.says))
        for slip in part.slips
        if agree(working, part, typed, slip.formula)
    }
    return Mark(Verdict.WRONG, tuple(causes.values()), read_as=read_as)


def _unrounded(formula: Formula, other: Formula, restored: list[int]) -> Formula:
    """With 0.333 as 1/3, and 0.707 as the other's 1/√2. `restored` gains the figures of each."""
    if isinstance(formula, Op):
        return Op(formula.op, tuple(_unrounded(arg, other, restored) for arg in formula.args))
    if isinstance(formula, Num) and (span := as_written(formula)):
        number = typed_number(formula.value)
        simple = Rational(
            *Fraction(number).limit_denominator(_LARGEST_SIMPLE_DENOMINATOR).as_integer_ratio()
        )
        candidates = [*_constants(other), simple]
        if formula.value not in candidates:
            for value in (value for value in candidates if span.holds(typed_number(value))):
                restored.append(figures_in(number))
                return Num(value)
    return formula


def _constants(formula: Formula) -> Iterator[Value]:
    for part in formula.walk():
        with suppress(MathError):
            if not part.names:
                yield evaluate(part, {})
                yield evaluate(1 / part, {})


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
