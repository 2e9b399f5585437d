"""Where a part's route leads with one question's numbers: by the right method, or a wrong one."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache, cached_property, lru_cache

import numpy as np

from backprop_tutor.marking.diagnosis.routes import Catalogue, Route, Rules, WrongRule
from backprop_tutor.marking.keys import typed_number
from backprop_tutor.marking.marks import Cause
from backprop_tutor.marking.policy import Method
from backprop_tutor.notation.floats import Floats, as_float
from backprop_tutor.notation.formula import Name
from backprop_tutor.notation.labels import label
from backprop_tutor.notation.merging import Clash
from backprop_tutor.notation.numbers import MathError, Value
from backprop_tutor.notation.precision import is_coarse, last_digit
from backprop_tutor.questions.explaining import listed
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.rounding import Carried, RoundedWork
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.variants import AsFloats, changed_lines, differ
from backprop_tutor.solver.working import Swaps, Values, varied

Pins = tuple[tuple[str, Value], ...]
"""A student's own values for some steps, in a form that can be a cache's key."""

_MOST_LINES_COMPARED = 8


class Outcome:
    """One way through. Its `numbers` are floats, and its `values` are exact."""

    def __init__(self, start: "Outcomes", rules: Rules, swaps: Swaps) -> None:
        self.start, self.rules, self.swaps = start, rules, swaps
        self.changed_lines = changed_lines(start.steps, start.floats, swaps)
        self.numbers = [self.changed_lines.get(cell, start.floats[cell]) for cell in start.cells]
        self.causes = cache(self._causes)

    @property
    def is_astray(self) -> bool:
        return not self.changed_lines.keys().isdisjoint(self.start.cells)

    @cached_property
    def values(self) -> Values | None:
        """Returns None if the wrong formulas turn out to have no exact value."""
        with suppress(MathError):
            return varied(self.start.values, self.start.steps, {}, self.swaps)
        return None

    def _causes(self, cell: str | None = None) -> tuple[Cause, ...]:
        """Returns each rule, explained at its first line that matters to one cell or to any."""
        return tuple(self._cause(rule, cell) for rule in self.rules)

    def _cause(self, rule: WrongRule, cell: str | None) -> Cause:
        start, slips = self.start, rule.slips
        changed = [name for name in self.changed_lines if name in slips]
        cells = [cell] if cell else start.cells

        def matters(name: str) -> bool:
            rest = WrongRule({other: slip for other, slip in slips.items() if other != name})
            other = start.tried(tuple(rest if one is rule else one for one in self.rules))
            lines = other.changed_lines if other else {}
            return any(lines.get(one) != self.changed_lines.get(one) for one in cells)

        telling = [*filter(matters, changed[:_MOST_LINES_COMPARED])] if changed[1:] else []
        step, *others = telling or (changed or [*slips])[:1]
        says = start.working.filled(slips[step].says, start.pinned)
        if others and len(cells) == 1 and len(changed) <= _MOST_LINES_COMPARED:
            says += f" The same slip is in {listed([*map(label, others)])}."
        return Cause(slips[step].mistake, says, step)


class Outcomes:
    """For one part, from the steps that are known, with the student's own for those `pinned`.

    Raises MathError if those values lead nowhere.
    """

    def __init__(self, question: Question, part: NumberPart, route: Route, pinned: Values) -> None:
        self.working, self.part, self.route, self.pinned = question.working, part, route, pinned
        self.cells = part.quantity.cells
        self._question = question
        self._right_steps = [step for step in route.steps if step.name not in pinned]
        self._right_values = varied(self.working.values, self._right_steps, pinned, {})
        self.keys = [as_float(self._right_values[cell]) for cell in self.cells]
        self.of, self.table = cache(self.tried), lru_cache(maxsize=16)(self._table)

    @cached_property
    def steps(self) -> list[Step]:
        return [step for step in self.route.steps_of_slips if step.name not in self.pinned]

    @cached_property
    def values(self) -> Values:
        """Returns the right method's values, with those that only a wrong formula uses."""
        with suppress(MathError):
            if len(self.steps) > len(self._right_steps):
                return varied(self.working.values, self.steps, self.pinned, {})
        return self._right_values

    @cached_property
    def floats(self) -> Mapping[str, float]:
        return AsFloats(self.values)

    def value_before(self, at: int) -> float | None:
        """Returns a weight's value before its update, if the cell at that place is one."""
        near = self.working.steps[self.cells[at]].near
        return self.floats[near.name] if isinstance(near, Name) else None

    def tried(self, rules: Rules) -> Outcome | None:
        """Returns None if the rules cannot both be followed."""
        with suppress(Clash):
            return Outcome(self, rules, self.route.swaps(rules))
        return None

    def _table(self, catalogue: Catalogue) -> Floats:
        """Returns a row for each cell, with each method's result, or infinity for no value."""
        lines = catalogue.variants.run(self.floats, held=self.pinned)
        table = np.empty((len(self.cells), len(catalogue.methods)))
        for row, cell, key in zip(table, self.cells, self.keys, strict=True):
            row[:] = lines.get(cell, key)
        table[np.isnan(table)] = np.inf
        return table

    @cached_property
    def by_usual_mistake(self) -> list[Outcome]:
        """Returns those that change the answer and give it a value, with the likeliest first."""
        usual = self.route.usual
        table = self.table(usual)
        shows = differ(table.T, np.array(self.keys)).any(axis=1) & np.isfinite(table).all(axis=0)
        return list(filter(None, (self.of(usual.methods[at]) for at in np.flatnonzero(shows))))

    def method(self, accepted: Pins = (), wrong: Outcome | None = None) -> Method:
        """Returns the right method or a wrong one, from the pinned values and those `accepted`."""
        own = {**dict(accepted), **self.pinned}
        work = RoundedWork(
            self.working,
            self.steps if wrong else self._right_steps,
            self._question.line_figures(self.part),
            values=(wrong and wrong.values) or self._right_values,
            carried={name: _carried(value, self.working[name]) for name, value in own.items()},
            swaps=wrong.swaps if wrong else None,
        )
        return Method(self.part, work)


def _carried(typed: Value, right: Value) -> Carried:
    """Returns an earlier answer, behind which the student may have kept more digits."""
    number, is_in_full = typed_number(typed).normalize(), typed == right
    leeway = 0 if is_in_full or is_coarse(number) else last_digit(number) / 2
    return Carried(as_float(typed), float(leeway), is_in_full)


@lru_cache(maxsize=1024)
def outcomes_of(question: Question, part: NumberPart, route: Route, pins: Pins) -> Outcomes | None:
    """Returns the outcomes that all who come to a part with the same values share."""
    with suppress(MathError):
        return Outcomes(question, part, route, dict(pins))
    return None
