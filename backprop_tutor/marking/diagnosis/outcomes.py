"""Where a part's route leads with one question's numbers: by the right method, or a wrong one."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import compress
from math import isfinite

import numpy as np

from backprop_tutor.marking.diagnosis.routes import Catalogue, Route, Rules, WrongRule
from backprop_tutor.marking.marks import Cause
from backprop_tutor.marking.policy import Method
from backprop_tutor.notation.floats import Floats, as_float
from backprop_tutor.notation.formula import Name
from backprop_tutor.notation.merging import Clash
from backprop_tutor.notation.numbers import MathError, Value
from backprop_tutor.questions.explaining import listed
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.rounding import Carried, RoundedWork
from backprop_tutor.solver.steps import Slip, Step
from backprop_tutor.solver.variants import AsFloats, changed_lines, differ
from backprop_tutor.solver.working import Swaps, Values, varied

Pins = tuple[tuple[str, Value], ...]
"""A student's own values for some steps, in a form that can be a cache's key."""

_MOST_LINES_COMPARED = 8


class Outcome:
    """One way through. Its `numbers` are floats, and its `values` are exact."""

    def __init__(self, start: "Outcomes", rules: Rules, swaps: Swaps) -> None:
        self.start, self.rules, self.swaps = start, rules, swaps
        self._causes: dict[str | None, tuple[Cause, ...]] = {}

    @cached_property
    def changed_lines(self) -> dict[str, float]:
        return changed_lines(self.start.steps, self.start.floats, self.swaps)

    @cached_property
    def numbers(self) -> list[float]:
        return [self.changed_lines.get(cell, self.start.floats[cell]) for cell in self.start.cells]

    @property
    def is_astray(self) -> bool:
        return not self.changed_lines.keys().isdisjoint(self.start.cells)

    @cached_property
    def values(self) -> Values | None:
        """Returns None if the wrong formulas turn out to have no exact value."""
        with suppress(MathError):
            return varied(self.start.values, self.start.steps, {}, self.swaps)
        return None

    def causes(self, cell: str | None = None) -> tuple[Cause, ...]:
        """Returns each rule, explained at its first line that matters to one cell or to any."""
        if cell not in self._causes:
            self._causes[cell] = tuple(self._cause(rule, cell) for rule in self.rules)
        return self._causes[cell]

    def _cause(self, rule: WrongRule, cell: str | None) -> Cause:
        start, slips = self.start, rule.slips
        cells = [cell] if cell else start.cells
        is_brief = len(slips) <= _MOST_LINES_COMPARED
        names = [*slips] if is_brief else self._changed_by(rule)[:_MOST_LINES_COMPARED]
        if len(names) > 1:
            spoilt = {name: start.spoilt_by(name, slips[name]) for name in names}
            telling = [name for name in names if not spoilt[name].isdisjoint(cells)]
            names = telling or self._changed_by(rule)[:1]
        step, *others = names
        says = start.said_of(slips[step])
        if others and len(cells) == 1 and is_brief:
            says += f" The same slip is in {listed([*map(start.working.notation.label, others)])}."
        return Cause(slips[step].mistake, says, step)

    def _changed_by(self, rule: WrongRule) -> list[str]:
        return [name for name in self.changed_lines if name in rule.slips] or [*rule.slips]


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
        self._outcomes: dict[Rules, Outcome | None] = {}
        self._tables: dict[Catalogue, Floats] = {}
        self._spoilt: dict[tuple[str, Slip], set[str]] = {}
        self._said: dict[Slip, str] = {}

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

    def of(self, rules: Rules) -> Outcome | None:
        """Returns None if the rules cannot both be followed."""
        if rules not in self._outcomes:
            self._outcomes[rules] = None
            with suppress(Clash):
                self._outcomes[rules] = Outcome(self, rules, self.route.swaps(rules))
        return self._outcomes[rules]

    def spoilt_by(self, name: str, slip: Slip) -> set[str]:
        """Returns the cells that one slip changes, if it is made in that step alone."""
        if (name, slip) not in self._spoilt:
            lines = changed_lines(self.steps, self.floats, {name: slip.formula})
            self._spoilt[name, slip] = lines.keys() & self.cells
        return self._spoilt[name, slip]

    def said_of(self, slip: Slip) -> str:
        if slip not in self._said:
            self._said[slip] = self.working.filled(slip.says, self.pinned)
        return self._said[slip]

    def table(self, catalogue: Catalogue) -> Floats:
        """Returns a row for each cell, with each method's result, or infinity for no value."""
        if catalogue not in self._tables:
            self._tables[catalogue] = self._new_table(catalogue)
        return self._tables[catalogue]

    def _new_table(self, catalogue: Catalogue) -> Floats:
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
        changes = differ(table.T, np.array(self.keys)).tolist()
        found = []
        for rules, swaps, numbers, is_changed in zip(
            usual.methods, usual.swaps, table.T.tolist(), changes, strict=True
        ):
            spoilt = set(compress(self.cells, is_changed))
            if len(swaps) == 1:
                self._spoilt[next(iter(rules[0].slips.items()))] = spoilt
            if spoilt and all(map(isfinite, numbers)):
                found.append(outcome := Outcome(self, rules, swaps))
                outcome.numbers = numbers
        return found

    @cached_property
    def drifts(self) -> list[float]:
        """Returns how far keeping the figures asked for moves each cell, as a share of it."""
        method, found = self.method(), []
        for cell, key in zip(self.cells, self.keys, strict=True):
            widths = (float(high - low) for low, high in method.reach(cell).as_asked)
            found.append(max(widths, default=0) / abs(key) if key else 0)
        return found

    def method(self, accepted: Pins = (), wrong: Outcome | None = None) -> Method:
        """Returns the right method or a wrong one, from the pinned values and those `accepted`."""
        own = {**dict(accepted), **self.pinned}
        work = RoundedWork(
            self.working,
            self.steps if wrong else self._right_steps,
            self._question.line_figures(self.part),
            values=(wrong and wrong.values) or self._right_values,
            carried={name: Carried.of(value, self.working[name]) for name, value in own.items()},
            swaps=wrong.swaps if wrong else None,
        )
        return Method(self.part, work)


@lru_cache(maxsize=256)
def outcomes_of(question: Question, part: NumberPart, route: Route, pins: Pins) -> Outcomes | None:
    """Returns the outcomes that all who come to a part with the same values share."""
    with suppress(MathError):
        return Outcomes(question, part, route, dict(pins))
    return None
