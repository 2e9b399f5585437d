"""Marking a typed formula."""

import re
from contextlib import suppress

from backprop_tutor.errors import Unreadable
from backprop_tutor.marking.equality import agree, has_a_value
from backprop_tutor.marking.keys import as_written, typed_number
from backprop_tutor.marking.marks import Cause, Diagnosis, Mark
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.formula import Formula, Num, Op
from backprop_tutor.notation.intervals import Interval, Rounded
from backprop_tutor.notation.numbers import MathError, Value, figures_in
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.precision import FEWEST_DIGITS, USUAL_FIGURES, Precision
from backprop_tutor.notation.reading import read_typed_formula
from backprop_tutor.questions.parts import FormulaPart
from backprop_tutor.solver.working import Working

_LEADING_FRACTION = re.compile(r"(?<![\w.^/])[0-9]++/[0-9]++(?![.^])")


def mark_formula(working: Working, part: FormulaPart, text: str) -> Mark:
    typed = _read(working, part, text)
    read_as = working.style.text(typed)
    if agree(working, part, typed, part.key):
        return Mark(Verdict.CORRECT, read_as=read_as)
    key = _with_rounded_factors(part.key, typed)
    tried = {(typed, part.key)}
    for figures, verdict in ((USUAL_FIGURES, Verdict.CORRECT), (FEWEST_DIGITS, Verdict.IMPRECISE)):
        pair = _with_rounded_numbers(typed, part.key, figures), key
        if pair not in tried and agree(working, part, *pair):
            note = f"Keep at least {USUAL_FIGURES} significant figures." * verdict.asks_again
            return Mark(verdict, note=note, read_as=read_as)
        tried.add(pair)
    if not has_a_value(working, typed):
        raise Unreadable("it has no value, as when it divides by zero")
    slips = (slip for slip in part.slips if agree(working, part, typed, slip.formula))
    causes = (Cause(slip.mistake, working.filled(slip.says)) for slip in slips)
    return Mark(Verdict.WRONG, Diagnosis.any_of(*causes), read_as=read_as)


def _with_rounded_numbers(typed: Formula, key: Formula, fewest_figures: int) -> Formula:
    """0.333 stands for all that rounds to it, unless the key has that very number."""
    if isinstance(typed, Op):
        return Op(
            typed.op, tuple(_with_rounded_numbers(a, key, fewest_figures) for a in typed.args)
        )
    if isinstance(typed, Num) and not typed.value.is_Integer and typed not in key.walk():
        number = typed_number(typed.value)
        if (figures := figures_in(number)) >= fewest_figures:
            return Rounded(
                typed.value, Interval(number, number).widened(Precision(figures).unit(number) / 2)
            )
    return typed


def _with_rounded_factors(key: Formula, typed: Formula) -> Formula:
    """Likewise for a key, but not in a sum such as 1 − 0.999, where that would leave nothing."""
    if isinstance(key, Op) and (key.op != "+" or key.names):
        return Op(key.op, tuple(_with_rounded_factors(arg, typed) for arg in key.args))
    if isinstance(key, Num) and key not in typed.walk() and (interval := as_written(key)):
        return Rounded(key.value, interval)
    return key


def worked_out(working: Working, part: FormulaPart, text: str) -> tuple[Value, Value] | None:
    """The key and a typed formula, each with the question's numbers put in."""
    typed = _read(working, part, text)
    if all(name in working for name in (*part.key.names, *typed.names)):
        with suppress(MathError):
            return evaluate(part.key, working.values), evaluate(typed, working.values)
    return None


def _read(working: Working, part: FormulaPart, text: str) -> Formula:
    """1/2x could mean two things, but whoever has the key x/2 meant the usual one."""
    activation = working.plan.activation
    try:
        return read_typed_formula(text, part.symbols, activation, working.notation)
    except Unreadable:
        with suppress(Unreadable):
            bracketed = _LEADING_FRACTION.sub(r"(\g<0>)", text)
            usual = read_typed_formula(bracketed, part.symbols, activation, working.notation)
            if agree(working, part, usual, part.key):
                return usual
        raise
