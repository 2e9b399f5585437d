"""What a network needs to know of its loss, before any mean or penalty."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import product

from backprop_tutor.notation.formula import UNITY, Formula, Name
from backprop_tutor.solver.backward import Slopes
from backprop_tutor.solver.networks.layout import Layout
from backprop_tutor.solver.roles import Roles
from backprop_tutor.solver.slips.wrong_values import value_slips
from backprop_tutor.solver.steps import Slip, Step


class Criterion(ABC):
    is_from_the_sums = False
    """Whether its slope is taken straight at the last layer's weighted sums."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.count: Formula = Name("n") if layout.divisor > 1 else UNITY
        self.places = list(product(range(layout.examples), layout.units(layout.last)))
        """Each example, with each output."""

    @property
    @abstractmethod
    def total(self) -> Formula: ...

    @property
    @abstractmethod
    def why(self) -> str: ...

    @property
    @abstractmethod
    def why_its_slope(self) -> str: ...

    @property
    @abstractmethod
    def convention(self) -> tuple[str, str]:
        """The words that lead up to its formula, and one term of that formula."""

    def terms(self, example: int) -> Iterator[Step]:
        """The lines between the prediction and the loss. Their gradients get no line."""
        return iter(())

    def slopes(self) -> Slopes | None:
        """Where they are not simply those of the operations in its formula."""
        return None

    def slips(self, roles: Roles) -> Iterator[Slip]:
        return value_slips(self.total, roles)

    def slope_slips(self, right: Formula, unit: int, example: int) -> Iterator[Slip]:
        return iter(())

    def scored(self, unit: int, example: int) -> str:
        """The value at which the backward pass starts."""
        named = self.layout.weighted_sum if self.is_from_the_sums else self.layout.activation
        return named(self.layout.last, unit, example)

    def at_outputs(self, letter: str) -> list[Name]:
        return [Name(self.layout.at_output(letter, unit, ex)) for ex, unit in self.places]
