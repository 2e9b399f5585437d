"""The hinge loss: of one score against a label of ±1, or of each class against the right one."""

from collections.abc import Iterator

from backprop_tutor.notation.formula import UNITY, Formula, Name, add, call
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.backward import Slopes
from backprop_tutor.solver.losses.criterion import Criterion
from backprop_tutor.solver.roles import Roles
from backprop_tutor.solver.steps import Slip, Step, step

_MARGIN = Name("margin")


class Hinge(Criterion):
    why = "Only a shortfall above 0 counts: ReLU({@e}) is max(0, {@e})."

    @property
    def why_its_slope(self) -> str:
        if not self.layout.classes:
            return "A shortfall above 0 has the slope −{@y} in {@f}. Any other has the slope 0."
        return "Each shortfall above 0 gives 1 to its own class's score, and −1 to the right one's."

    @property
    def convention(self) -> tuple[str, str]:
        shortfall = "The shortfall is `{@e} = margin − {@y}·{@f}`"
        if self.layout.classes:
            shortfall = (
                "Each wrong class's shortfall is `{@e} = {@f} − (the right class's {@f}) + margin`"
            )
        return f"{shortfall}, and the hinge loss is", "max(0, {@e})"

    def _units(self, example: int) -> list[int]:
        """Those that have a shortfall."""
        right = self.layout.classes[example : example + 1]
        return [unit for unit in self.layout.units(self.layout.last) if unit not in right]

    def _shortfalls(self) -> list[Name]:
        every = range(self.layout.examples)
        return [Name(self.layout.at_output("e", u, ex)) for ex in every for u in self._units(ex)]

    @property
    def total(self) -> Formula:
        return add(*(call("relu", e) for e in self._shortfalls()))

    def terms(self, example: int) -> Iterator[Step]:
        layout = self.layout
        for unit in self._units(example):
            y, f = (Name(layout.at_output(letter, unit, example)) for letter in "yf")
            if layout.classes:
                right = Name(layout.at_output("f", layout.classes[example], example))
                formula, swapped, bare = f - right + _MARGIN, right - f + _MARGIN, f - right
                why = "The right class should lead by the margin. This is how far short it falls."
            else:
                formula, swapped, bare = _MARGIN - y * f, _MARGIN + y * f, -y * f
                why = "{@y} times {@f} should reach the margin. This is how far short it falls."
            yield step(
                layout.at_output("e", unit, example),
                formula,
                "the shortfall" + layout.at_output_in_words(unit, example),
                why,
                mistakes.MARGIN_OMITTED.slip(bare, "{margin=} is added too."),
                mistakes.SCORES_SWAPPED.slip(swapped, "The better the scores, the lower this is."),
                skill="the loss",
            )

    def slopes(self) -> Slopes:
        return {e.name: call("relu_slope", e) / self.count for e in self._shortfalls()}

    def slips(self, roles: Roles) -> Iterator[Slip]:
        yield mistakes.HINGE_OMITTED.slip(add(*self._shortfalls()), self.why)
        if self.layout.classes:
            yield mistakes.RIGHT_CLASS_COUNTED.slip(
                self.total + self.layout.examples * _MARGIN, "Only the wrong classes have a term."
            )

    def slope_slips(self, right: Formula, unit: int, example: int) -> Iterator[Slip]:
        layout = self.layout
        if not layout.classes:
            unhinged = -Name(layout.at_output("y", unit, example))
        else:
            others = self._units(example)
            unhinged = UNITY if unit in others else -len(others) * UNITY
        yield mistakes.LOSS_SIGN.slip(-right, self.why_its_slope)
        yield mistakes.HINGE_OMITTED.slip(unhinged / self.count, self.why_its_slope)
