"""The numbers in a page's formulas, which keep the digits that they were written with."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from backprop_tutor.notation.formula import Formula, Num, Op


@dataclass(frozen=True)
class Numeral(Num):
    written: Decimal
    serial: int
    """It tells two equal ones apart."""


def numerals_in(formula: Formula) -> list[Numeral]:
    return list(dict.fromkeys(part for part in formula.walk() if isinstance(part, Numeral)))


def as_written(formula: Formula) -> Decimal | None:
    """If it is a bare number."""
    if isinstance(formula, Op) and formula.op == "neg":
        inner = as_written(formula.args[0])
        return None if inner is None else inner.copy_negate()
    return formula.written if isinstance(formula, Numeral) else None


def replaced(formula: Formula, new: Mapping[Formula, Formula]) -> Formula:
    """With others in place of some of its names and numbers."""
    if isinstance(formula, Op):
        return Op(formula.op, tuple(replaced(arg, new) for arg in formula.args))
    return new.get(formula, formula)


def as_plain(formula: Formula) -> Formula:
    return replaced(formula, {one: Num(one.value) for one in numerals_in(formula)})
