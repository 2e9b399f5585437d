"""The losses that measure how far each prediction is from its target."""

from collections.abc import Iterator

from backprop_tutor.notation.formula import UNITY, Formula, Name, add, call, substitute, tidied
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.backward import Slopes
from backprop_tutor.solver.losses.criterion import Criterion
from backprop_tutor.solver.roles import HALF, Roles
from backprop_tutor.solver.steps import Slip, Step, here, step

_RESIDUAL = "The residual is `{@e} = {@e:terms}`, and the loss is"
_ITS_SIGN = "{@e:any} = {@e:terms} {@e:slope}"


class _OfResiduals(Criterion):
    def _residual(self, target: Formula, prediction: Formula) -> Formula:
        return prediction - target if self.layout.turns_residual else target - prediction

    def terms(self, example: int) -> Iterator[Step]:
        layout = self.layout
        for unit in layout.units(layout.last):
            e, y, f = (layout.at_output(letter, unit, example) for letter in "eyf")
            yield step(
                e,
                self._residual(Name(y), Name(f)),
                "the residual" + layout.at_output_in_words(unit, example),
                "The residual is the {@e:words}.",
                skill="the residual",
            )

    def slope_slips(self, right: Formula, unit: int, example: int) -> Iterator[Slip]:
        layout = self.layout
        if layout.examples > 1 == layout.sizes[-1]:
            e, f = (layout.at_output(letter, unit, example) for letter in "ef")
            targets = add(*(Name(row[0]) for row in layout.targets)) / layout.examples
            says = f"Each prediction is compared with its own target alone. Here {{{e}=}}."
            wrong = tidied(substitute(right, {e: self._residual(targets, Name(f))}))
            yield mistakes.TARGETS_BROADCAST.slip(wrong, says)


class Squared(_OfResiduals):
    """Its slips are those of any squared difference, which graphs have too."""

    @property
    def _is_halved(self) -> bool:
        return self.layout.loss == "half-squared"

    @property
    def total(self) -> Formula:
        return (HALF if self._is_halved else UNITY) * add(*(e**2 for e in self.at_outputs("e")))

    @property
    def why(self) -> str:
        why = "Square the residual" if len(self.places) == 1 else "Add up the squared residuals"
        return why + (
            " and halve it." if self._is_halved else ", so that a miss either way counts."
        )

    @property
    def why_its_slope(self) -> str:
        slope = "½{@e:any}² is {@e:any}" if self._is_halved else "{@e:any}² is 2{@e:any}"
        return f"The slope of {slope}, and {_ITS_SIGN}."

    @property
    def convention(self) -> tuple[str, str]:
        return _RESIDUAL, "½{@e}²" if self._is_halved else "{@e}²"


class Absolute(_OfResiduals):
    why = "Each residual counts by its size, so that a miss either way adds to the loss."
    why_its_slope = f"The slope of abs({{@e}}) is sign({{@e}}), with sign(0) = 0, and {_ITS_SIGN}."
    convention = _RESIDUAL, "abs({@e})"

    @property
    def total(self) -> Formula:
        return add(*(call("abs", e) for e in self.at_outputs("e")))

    def terms(self, example: int) -> Iterator[Step]:
        for term in super().terms(example):
            says = f"Keep to the order {{@e:terms}}.{here(term.formula)}"
            first, second = map(Name, term.formula.names)
            yield term.with_slips(mistakes.RESIDUAL_FLIPPED.slip(second - first, says))

    def slopes(self) -> Slopes:
        return {e.name: call("sign", e) / self.count for e in self.at_outputs("e")}

    def slips(self, roles: Roles) -> Iterator[Slip]:
        residuals = self.at_outputs("e")
        yield mistakes.SIZE_OMITTED.slip(add(*residuals), self.why)
        yield mistakes.SQUARED_FOR_ABSOLUTE.slip(
            add(*(e**2 for e in residuals)), "This loss adds up sizes, and squares nothing."
        )

    def slope_slips(self, right: Formula, unit: int, example: int) -> Iterator[Slip]:
        e = Name(self.layout.at_output("e", unit, example))
        says = self.why_its_slope + here(e)
        yield mistakes.LOSS_SIGN.slip(-right, says)
        way = 1 if self.layout.turns_residual else -1
        yield mistakes.SQUARED_FOR_ABSOLUTE.slip(2 * way * e / self.count, says)
        yield mistakes.SIZE_OMITTED.slip((UNITY if way > 0 else -UNITY) / self.count, says)
        yield from super().slope_slips(right, unit, example)
