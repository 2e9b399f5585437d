"""Where a page could be read in several ways, such as with a δ of either sign."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeVar

Option = TypeVar("Option")
Result = TypeVar("Result")

_MOST_READINGS = 16


class Choices:
    """One reading of a whole page. Anything not settled takes its first option."""

    def __init__(self, settled: Mapping[Hashable, int]) -> None:
        self.settled = settled
        self.asked: dict[Hashable, int] = {}

    def pick(self, question: Hashable, options: Sequence[Option]) -> Option:
        self.asked[question] = len(options)
        return options[min(self.settled.get(question, 0), len(options) - 1)]


def kindest(
    read: Callable[[Choices], Result], faults: Callable[[Result], tuple[Any, ...]]
) -> Result:
    """The reading with the fewest faults, found by changing one choice at a time."""
    choices = Choices({})
    best = read(choices)
    others = [(question, at) for question, count in choices.asked.items() for at in range(1, count)]
    for question, at in sorted(others, key=lambda other: other[1])[:_MOST_READINGS]:
        if not any(faults(best)):
            break
        other = Choices({**choices.settled, question: at})
        if faults(result := read(other)) < faults(best):
            best, choices = result, other
    return best
