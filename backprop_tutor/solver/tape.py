"""Steps flattened into a list of operations, for a route that is worked out many times over."""

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any

from backprop_tutor.notation.formula import Formula, Name, Num, Op
from backprop_tutor.notation.numbers import MathError, Value
from backprop_tutor.notation.operations import OPERATIONS
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.working import Working

_Fetch = Callable[[list[Value]], Sequence[Value]]


class Tape:
    """Gives the values that `evaluate` gives, and works out each repeated subformula only once.

    Every input, constant and result has a slot in one list.
    """

    def __init__(self, route: Iterable[Step]) -> None:
        self._route = tuple(route)
        self._slots: dict[object, int] = {}
        self._start: list[Value] = []
        self._inputs: list[tuple[str, int]] = []
        self._operations: list[tuple[int, Callable[..., Any], _Fetch]] = []
        self._results: dict[str, int] = {}
        for step in self._route:
            self._results[step.name] = self._slot_of(step.formula)

    def solve(self, working: Working) -> None:
        """Puts the route's values into the working. Raises NoValue."""
        slots, values = self._start.copy(), working.values
        for name, slot in self._inputs:
            slots[slot] = values[name]
        try:
            for slot, operation, fetch in self._operations:
                slots[slot] = operation(*fetch(slots))
        except MathError:
            # Step by step, this names the step at fault, or skips a slope that zero_at guards.
            working.solved(self._route)
        else:
            for name, slot in self._results.items():
                values[name] = slots[slot]

    def _slot_of(self, formula: Formula) -> int:
        if isinstance(formula, Name) and formula.name in self._results:
            return self._results[formula.name]
        args = tuple(map(self._slot_of, formula.args)) if isinstance(formula, Op) else ()
        key = (formula.op, args) if isinstance(formula, Op) else formula
        if key not in self._slots:
            self._slots[key] = slot = len(self._start)
            self._start.append(formula.value if isinstance(formula, Num) else None)
            if isinstance(formula, Name):
                self._inputs.append((formula.name, slot))
            elif isinstance(formula, Op):
                self._operations.append((slot, OPERATIONS[formula.op].value, _fetching(args)))
        return self._slots[key]


def _fetching(slots: Sequence[int]) -> _Fetch:
    """Returns a function that gives these slots' values, as a sequence even if there is one."""
    return itemgetter(*slots) if len(slots) > 1 else itemgetter(slice(slots[0], slots[0] + 1))
