"""What is known of an operation: its value, its slope, and what learners put in their place."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from backprop_tutor.notation.formula import NOTHING, Formula

Args = tuple[Formula, ...]
Slope = Callable[[Args, int, Formula], Formula]
"""From the arguments, which one moves, and the operation's own result."""

WrongValue = Callable[..., Formula | None]
"""From the arguments. None where the mistake does not apply."""
WrongSlope = Callable[[Args, int, Formula, Formula], Formula | None]
"""As a Slope, but it takes the gradient that arrives too, and gives what is passed back."""


@dataclass(frozen=True)
class Operation:
    value: Callable[..., Any]
    slope: Slope = lambda args, index, result: NOTHING
    slope_rules: str | tuple[str, ...] = ""
    """In words: one rule, or one for each argument."""
    wrong_slopes: Mapping[str, WrongSlope] = field(default_factory=dict)
    """By the mistake's id. Those that fit any operation are in solver/slips/wrong_slopes.py."""
    wrong_values: Mapping[str, WrongValue] = field(default_factory=dict)
    in_words: str = ""
    arity: int | None = 1
    label: str = ""
    is_activation: bool = False
    limit: Callable[[Formula], Formula] | None = None
    """What it flattens out at, which an answer has to be told apart from."""
    in_floats: Callable[..., Any] | None = None
    """The value again, for floats or NumPy arrays. Without it, searches use `value`, slowly."""

    def slope_in_words(self, index: int = 0) -> str:
        return self.slope_rules if isinstance(self.slope_rules, str) else self.slope_rules[index]


def function(
    value: Callable[..., Any],
    slope: Callable[[Formula, Formula], Formula],
    slope_in_words: str,
    wrong_slopes: Mapping[str, Callable[[Formula, Formula, Formula], Formula]] | None = None,
    **rest: Any,
) -> Operation:
    """Of one number. Its slopes are written in its input and output, and the gradient arriving."""

    def widened(wrong: Callable[[Formula, Formula, Formula], Formula]) -> WrongSlope:
        return lambda args, _, result, arriving: wrong(args[0], result, arriving)

    wrong = {mistake: widened(one) for mistake, one in (wrong_slopes or {}).items()}
    return Operation(value, lambda args, _, out: slope(args[0], out), slope_in_words, wrong, **rest)
