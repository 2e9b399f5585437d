"""The solver's steps for one layer, under the names and in the words of matrix form."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

from backprop_tutor.notation.formula import Name, call
from backprop_tutor.questions.parts import Quantity
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.backward import local_slopes
from backprop_tutor.solver.steps import Mistake, Step, step
from backprop_tutor.topics.shared.cells import entries, grid
from backprop_tutor.topics.shared.excerpts import layered_model, steps_of

TO_WEIGHTS = "a layer's weight gradients"
TO_INPUTS = "going back through a matrix"
THROUGH_RELU = "ReLU's Jacobian"


@dataclass(frozen=True)
class LayerNames:
    """One layer's vectors and matrices."""

    inputs: int
    units: int

    def per_input(self, stem: str) -> Quantity:
        return entries(stem, self.inputs)

    def per_unit(self, stem: str) -> Quantity:
        return entries(stem, self.units)

    def per_weight(self, stem: str) -> Quantity:
        return grid(stem, self.units, self.inputs)

    @property
    def from_solver(self) -> dict[str, str]:
        """The layer is the solver's second. A linear one before it gives x a gradient."""
        names: dict[str, str] = {}
        for j in range(1, self.inputs + 1):
            names |= {f"z1_{j}": f"x{j}", f"A1_{j}": f"x{j}"}
            names |= {f"W2_{k}_{j}": f"W{k}{j}" for k in range(1, self.units + 1)}
        for k in range(1, self.units + 1):
            names |= {f"z2_{k}": f"z{k}", f"b2_{k}": f"b{k}", f"f{k}": f"A{k}"}
            names[f"dR/dz2_{k}"] = f"delta{k}"
        return names


def _reworded(old: Step, meaning: str, why: str, says: Mapping[Mistake, str] | None = None) -> Step:
    """With `says`, only the slips that it lists are kept."""
    if says is not None:
        slips = (replace(s, says=says[s.mistake]) for s in old.usual_slips if s.mistake in says)
        old = replace(old, slips=tuple(slips))
    return replace(old, meaning=meaning, why=why)


@cache
def layer_steps(layer: LayerNames) -> dict[str, Step]:
    model = layered_model((1, layer.inputs, layer.units), ("linear", "relu"))
    steps = steps_of(model, layer.from_solver)
    for j in range(1, layer.inputs + 1):
        column = ", ".join(f"{{W{k}{j}}}" for k in range(1, layer.units + 1))
        rule = (
            f"Entry {j} of {{@W}}ᵀ{{@delta}} is column {j} of {{@W}}, [{column}], times {{@delta}} "
            "entry by entry, added up."
        )
        says = {
            mistakes.TRANSPOSE_MISSED: (
                f"That uses a row of {{@W}}, as {{@W}}·{{@delta}} does. {rule}"
            ),
            mistakes.OUTGOING_WEIGHT_OMITTED: rule,
            mistakes.ONE_PATH_KEPT: f"Each input feeds every unit. {rule}",
        }
        why = (
            "{@dR/dx} = {@W}ᵀ{@delta}: each column of {@W} times {@delta}, entry by entry, added "
            "up."
        )
        steps[f"dR/dx{j}"] = _reworded(steps[f"dR/dx{j}"], f"the gradient at input {j}", why, says)
        for k in range(1, layer.units + 1):
            name, meaning = f"dR/dW{k}{j}", f"the gradient of the weight to unit {k} from input {j}"
            why = (
                "{@dR/dW} = {@delta}{@x}ᵀ: each entry is its row's {@delta} times its column's "
                "{@x}."
            )
            steps[name] = _reworded(steps[name], meaning, why)
    for k in range(1, layer.units + 1):
        why = "The Jacobian is diagonal: an entry passes where {@z} is above 0, and is otherwise 0."
        steps[f"delta{k}"] = _reworded(
            steps[f"delta{k}"], f"the gradient at unit {k}'s {{@z}}", why
        )
        steps[f"J{k}{k}"] = _jacobian_entry(steps[f"A{k}"], k)
    return steps


def _jacobian_entry(activation: Step, k: int) -> Step:
    says = f"ReLU's slope is 1 if {{@z}} is above 0, and otherwise 0. Here {{z{k}=}}."
    return step(
        f"J{k}{k}",
        local_slopes(activation, {f"z{k}"})[f"z{k}"],
        f"ReLU's slope at unit {k}",
        "Each {@A} depends only on its own {@z}, with slope 1 if {@z} is above 0 and otherwise 0.",
        mistakes.SLOPE_IS_ACTIVATION.slip(activation.formula, says),
        mistakes.MASK_FROM_GRADIENT.slip(call("relu_slope", Name(f"dR/dA{k}")), says),
    )


@cache
def batch_steps() -> dict[str, Step]:
    names = {f"W1_{k}_{j}": f"W{k}{j}" for k in (1, 2) for j in (1, 2)}
    names |= {f"b1_{k}": f"b{k}" for k in (1, 2)}
    names |= {f"dR/df{k}_ex{n}": f"delta{k}_ex{n}" for k in (1, 2) for n in (1, 2)}
    steps = steps_of(layered_model((2, 2), ("linear",), examples=2), names)
    says = "The loss adds up both examples, so their two gradients are added."
    for name in (*LayerNames(2, 2).per_weight("dR/dW").cells, "dR/db1", "dR/db2"):
        averaged = mistakes.MEAN_FOR_SUM.slip(steps[name].formula / 2, says)
        steps[name] = (
            steps[name].with_slips(averaged).testing(mistakes.ONE_EXAMPLE_KEPT, averaged.mistake)
        )
    return steps
