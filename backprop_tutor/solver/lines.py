"""A step written out as on paper: its formula, then the numbers put in, then its value."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.formula import Formula, Name, Num, Op, substitute
from backprop_tutor.notation.numbers import (
    SHOWN_FIGURES,
    MathError,
    Value,
    as_decimal,
    sign,
    tidy,
    to_figures,
)
from backprop_tutor.notation.operations import READ_OFF, evaluate, is_zeroed
from backprop_tutor.notation.printing import Style
from backprop_tutor.notation.reals import DIGITS
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.working import Working

_EXTRA_FIGURES = (0, 1, 2, 3, 4, 6, 8, 12, 20, DIGITS - 10)


@dataclass(frozen=True)
class Line:
    step: Step
    why: str
    numbers: Formula
    """With as many figures as a calculator needs to arrive at the value printed."""
    value: Formula
    numbers_are_exact: bool
    value_is_exact: bool
    notation: Notation

    @property
    def label(self) -> str:
        return self.notation.label(self.step.name)

    def stages(self, style: Style | None = None) -> list[tuple[str, str]]:
        """Each stage after the name, with the = or ≈ that leads to it. None repeats the last."""
        style = style or Style(self.notation)
        exact_numbers = self.numbers_are_exact
        value = style.text(self.value)
        stages = [
            ("=", style.text(self.step.formula)),
            ("=" if exact_numbers else "≈", style.text(self.numbers)),
            ("=" if exact_numbers and self.value_is_exact else "≈", value),
        ]
        # A piece of a formula goes by that formula.
        before = [self.step.name, *(text for _, text in stages)]
        return [stage for at, stage in enumerate(stages) if stage[1] != before[at]]

    def text(self) -> str:
        return self.label + "".join(f" {sign} {text}" for sign, text in self.stages())


def line_of(working: Working, name: str) -> Line:
    return _line(working, working.steps[name])


def written_out(working: Working, formula: Formula) -> Formula:
    """A piece that goes by its own formula is put back as that formula, with its brackets."""
    steps = (working.steps[name] for name in formula.names if name in working.steps)
    pieces = {s.name: s.formula for s in steps if s.name == working.style.text(s.formula)}
    return substitute(formula, pieces)


def line_with(working: Working, name: str, formula: Formula) -> Line:
    """By another formula that has the step's value."""
    line = _line(working, replace(working.steps[name], formula=formula))
    return replace(line, step=replace(line.step, formula=written_out(working, formula)))


def without_its_value(line: Line) -> str:
    return line.label + "".join(f" {sign} {text}" for sign, text in line.stages()[:-1])


def _line(working: Working, step: Step) -> Line:
    name = step.name
    filler = Filler(working, 0)
    numbers, value = filler.filled(step.formula), tidy(working[name], working.shown_figures(name))
    if not filler.is_exact:
        filler = filler_for(working, {name: step.formula})
        numbers = filler.filled(step.formula)
    why = working.filled(step.why)
    is_exact = value is working[name]
    return Line(step, why, numbers, Num(value), filler.is_exact, is_exact, working.notation)


def filler_for(working: Working, formulas: Mapping[str, Formula]) -> "Filler":
    """With the fewest figures that lead from each formula to the value printed for its name."""
    enough = 0
    for name, formula in formulas.items():
        figures = working.shown_figures(name)
        value = tidy(working[name], figures)
        # No count of figures makes terms that cancel come to exactly 0.
        for extra in _EXTRA_FIGURES if sign(value) else _EXTRA_FIGURES[:3]:
            filler = Filler(working, max(extra, enough))
            numbers = filler.filled(formula)
            if filler.is_exact or _gives(numbers, value, figures):
                break
        enough = max(extra, enough)
    return Filler(working, enough)


def _gives(numbers: Formula, value: Value, figures: int) -> bool:
    try:
        found = as_decimal(evaluate(numbers, {}))
    except MathError:
        return False
    wanted = as_decimal(value)
    printed = len(wanted.normalize().as_tuple().digits) if to_figures(wanted, 15) == wanted else 0
    figures = max(figures, printed)
    return to_figures(found, figures) == to_figures(wanted, figures)


class Filler:
    def __init__(self, working: Working, extra_figures: int) -> None:
        self._working = working
        self._extra = extra_figures
        self.is_exact = True

    def filled(self, formula: Formula) -> Formula:
        working = self._working
        if isinstance(formula, Name):
            return self._number(working[formula.name], working.shown_figures(formula.name))
        if not isinstance(formula, Op):
            return formula
        if formula.op in READ_OFF or is_zeroed(formula, working.values):
            return self._number(evaluate(formula, working.values), SHOWN_FIGURES)
        return Op(formula.op, tuple([self.filled(arg) for arg in formula.args]))

    def _number(self, value: Value, figures: int) -> Num:
        printed = tidy(value, figures + self._extra)
        self.is_exact &= printed is value
        return Num(printed)
