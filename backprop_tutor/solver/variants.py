"""A route compiled with many sets of wrong formulas, so that all are worked out in one pass."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from backprop_tutor.notation.compiling import Compiled, compiled, quietly
from backprop_tutor.notation.floats import Floats, as_float
from backprop_tutor.notation.formula import Formula
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.working import Swaps, Values

_NOISE = 1e-11

_Replacement = tuple[Compiled, tuple[str, ...], Floats]
"""A wrong formula, the names that it uses, and the index of the variants that have it."""


class AsFloats(dict[str, Floats]):
    """Exact values, each turned into a float when it is first needed."""

    def __init__(self, values: Values) -> None:
        self._values = values

    def __missing__(self, name: str) -> Floats:
        self[name] = number = as_float(self._values[name])
        return number


def estimates(steps: Iterable[Step], givens: Mapping[str, float]) -> dict[str, float]:
    """Returns the givens and the steps' values, worked out with no exact arithmetic."""
    values = dict(givens)
    with quietly():
        for step in steps:
            values[step.name] = float(compiled(step.formula)(values))
    return values


class Variants:
    """Holds no numbers, so every question with the same plan can share it."""

    def __init__(self, route: Sequence[Step], variants: Sequence[Swaps]) -> None:
        self.count = len(variants)
        users: dict[str, dict[int, tuple[Formula, list[int]]]] = {s.name: {} for s in route}
        for index, swaps in enumerate(variants):
            for name, formula in swaps.items():
                users[name].setdefault(id(formula), (formula, []))[1].append(index)
        self._lines: list[tuple[str, Compiled, list[_Replacement]]] = []
        changed: set[str] = set()
        for step in route:
            if users[step.name] or not changed.isdisjoint(step.formula.names):
                changed.add(step.name)
                replacements = [_replacement(*use) for use in users[step.name].values()]
                self._lines.append((step.name, compiled(step.formula), replacements))

    def run(
        self, right: Mapping[str, Floats], held: Collection[str] = (), given: Collection[str] = ()
    ) -> dict[str, Floats]:
        """Returns each line that some variant changes, as an array with a value for each variant.

        `right` has every value by the right formulas. The lines that are `held` keep theirs.
        Those that are `given` are worked out, but later lines go on from the right value.
        """
        values, lines = _Over(right), {}
        with quietly():
            for name, formula, replacements in self._lines:
                if name in held:
                    continue
                lines[name] = line = np.empty(self.count)
                line[:] = formula(values)
                for wrong, names, index in replacements:
                    operands = {n: values[n][index] if n in values else right[n] for n in names}
                    line[index] = wrong(operands)
                if name not in given:
                    values[name] = line
        return lines


def changed_lines(
    route: Sequence[Step], right: Mapping[str, Floats], swaps: Swaps
) -> dict[str, float]:
    """Returns the lines that one set of wrong formulas changes by more than noise, in order."""
    values = _Over(right)
    with quietly():
        for step in route:
            name = step.name
            if name in swaps or not values.keys().isdisjoint(step.formula.names):
                value = float(compiled(swaps.get(name, step.formula))(values))
                if differ(value, right[name]):
                    values[name] = value
    return dict(values)


def differ(numbers: Floats, right: Floats, share: float = _NOISE) -> Floats:
    """Says, for each number, whether it is further from the right one than that share of it."""
    return (abs(numbers - right) > share * abs(right)) | (numbers != numbers)


def _replacement(formula: Formula, users: list[int]) -> _Replacement:
    # NumPy takes ten times as long over an array of one number as over that number.
    return compiled(formula), formula.names, users[0] if len(users) == 1 else np.array(users)


class _Over(dict[str, Floats]):
    def __init__(self, beneath: Mapping[str, Floats]) -> None:
        self._beneath = beneath

    def __missing__(self, name: str) -> Floats:
        return self._beneath[name]
