"""The slips in a network's gradients that come of its layout, and not of any one operation."""

from collections.abc import Iterator, Mapping, Sequence

from backprop_tutor.notation.formula import UNITY, Formula, Name, add, call, substitute, tidied
from backprop_tutor.notation.symbols import gradient_name
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.backward import Path, gradient
from backprop_tutor.solver.losses.criterion import Criterion
from backprop_tutor.solver.networks.layout import Layout
from backprop_tutor.solver.slips.penalty import penalised_bias_slip, penalty_slips
from backprop_tutor.solver.slips.wrong_slopes import BIAS_FACTOR, branch_slips
from backprop_tutor.solver.steps import Slip, here

_MOST_EXAMPLES_TRIED_ALONE = 3


def _of_loss(name: str) -> Name:
    return Name(gradient_name("R", name))


class NetworkSlips:
    def __init__(self, criterion: Criterion, paths: Mapping[str, Sequence[Path]]) -> None:
        self._criterion, self._layout, self._paths = criterion, criterion.layout, paths
        self._examples = range(self._layout.examples)

    def _with(self, name: str, replacements: Mapping[str, Formula]) -> Formula:
        return tidied(substitute(gradient(self._paths[name]), replacements))

    def at_the_loss(self, name: str, unit: int, example: int) -> Iterator[Slip]:
        layout, right = self._layout, gradient(self._paths[name])
        yield from self._criterion.slope_slips(right, unit, example)
        if layout.divisor > 1:
            says = "The loss is a mean, so its gradient is divided by {n=} exactly once."
            yield mistakes.SUM_FOR_MEAN.slip(self._with(name, {"n": UNITY}), says)
            yield mistakes.DIVIDED_TWICE.slip(right / Name("n"), says)
        yield from count_slips(layout, right)

    def through_softmax(self, layer: int, unit: int, example: int) -> Iterator[Slip]:
        a = Name(self._layout.activation(layer, unit, example))
        says = "Each {@z} moves every one of the softmax's outputs, through the total."
        yield mistakes.SOFTMAX_DIAGONAL_ONLY.slip(_of_loss(a.name) * a * (1 - a), says)
        yield mistakes.SLOPE_OMITTED.slip(_of_loss(a.name), says).as_rare()
        sums = [
            Name(self._layout.weighted_sum(layer, at, example)) for at in self._layout.units(layer)
        ]
        shares = self._layout.per_example(layer)[example]
        spread = add(*(_of_loss(share) * z for share, z in zip(shares, sums, strict=True)))
        says = "The softmax's slopes are made of its outputs, and not of the sums that go in."
        yield mistakes.SUM_FOR_ACTIVATION.rarely.slip(
            sums[unit] * (_of_loss(a.name) - spread), says
        )

    def to_a_hidden_unit(self, layer: int, unit: int, example: int) -> Iterator[Slip]:
        layout, z = self._layout, self._layout.weighted_sum(layer, unit, example)
        (path,) = self._paths[z]
        above, count = layout.units(layer + 1), len(layout.units(layer))
        weights = [layout.weight(layer + 1, target, unit) for target in above]
        values = " and ".join(f"{{{name}=}}" for name in weights[:3])
        if count == 2 and len(above) == 1:
            other = Name(layout.weight(layer + 1, 0, 1 - unit))
            says = f"This unit's own outgoing weight is {values}, not {{{other.name}=}}."
            yield mistakes.OTHER_UNITS_WEIGHT.slip(self._with(z, {weights[0]: other}), says)
        if count == len(above) > 1:
            row = {w: Name(layout.weight(layer + 1, unit, at)) for at, w in enumerate(weights)}
            into, out_of = layout.lines_of_weights
            says = f"Going back uses {{@W}}ᵀ, so take a {out_of} of {{@W}}, not a {into}: {values}."
            yield mistakes.TRANSPOSE_MISSED.slip(self._with(z, row), says)
        if layout.has_plain_descent:
            updated = {w: Name(w) - Name("eta") * _of_loss(w) for w in weights}
            says = f"Find every gradient from the old values ({values}), and only then update."
            yield mistakes.UPDATED_WEIGHT_USED.slip(substitute(path.contribution, updated), says)
        for slip in branch_slips(path.onward):
            yield slip.with_formula(slip.formula * path.slope)
        if layer + 1 == layout.last and not self._criterion.is_from_the_sums:
            sums = (layout.weighted_sum(layer + 1, at, example) for at in above)
            raw = {
                _of_loss(s).name: _of_loss(layout.activation(layer + 1, at, example))
                for at, s in enumerate(sums)
            }
            says = "What goes back through the weights includes the output's own slope."
            yield mistakes.SLOPE_OMITTED.slip(self._with(z, raw), says).as_rare()
        says = f"The gradient goes back through the weights themselves: {values}."
        yield mistakes.GRADIENT_FOR_WEIGHT.slip(
            self._with(z, {w: _of_loss(w) for w in weights}), says
        )
        yield from self.through_a_unit(layer, unit, example)

    def through_a_unit(self, layer: int, unit: int, example: int) -> Iterator[Slip]:
        """Its slope, taken at a neighbour: the unit beside it, or the first before or after it."""
        layout, kind = self._layout, self._layout.activations[layer]
        z, a = layout.weighted_sum(layer, unit, example), layout.activation(layer, unit, example)
        others = [(mistakes.SLOPE_AT_ANOTHER_VALUE, layout.activation(layer - 1, 0, example))]
        if layer < layout.last:
            others.append(
                (mistakes.SLOPE_AT_ANOTHER_VALUE, layout.weighted_sum(layer + 1, 0, example))
            )
        if len(layout.units(layer)) == 2:
            others.append(
                (mistakes.OTHER_UNITS_SLOPE, layout.weighted_sum(layer, 1 - unit, example))
            )
        for mistake, other in others if kind != "linear" else ():
            wrong = self._with(z, {z: Name(other), a: layout.activated(layer, Name(other))})
            yield mistake.slip(
                wrong, f"This unit's slope comes from {{{z}=}}, and not {{{other}=}}."
            )

    def to_a_bias(self, layer: int, unit: int) -> Iterator[Slip]:
        layout, bias = self._layout, self._layout.bias(layer, unit)
        right = gradient(paths := self._paths[bias])
        if layout.is_islp and layer and layout.sizes[1] > 1:
            inputs = [Name(layout.activation(-1, 0, example)) for example in self._examples]
            wrong = add(*(path.arriving * x for path, x in zip(paths, inputs, strict=True)))
            says = f"{BIAS_FACTOR} Only a weight is multiplied by an input.{here(inputs[0])}"
            yield mistakes.BIAS_TIMES_INPUT.slip(wrong, says)
        if 0 < layer == layout.last and layout.activations[layer - 1] in ("sigmoid", "tanh"):
            says = f"{BIAS_FACTOR} It never goes through the hidden units' activation."
            yield mistakes.OUTPUT_BIAS_ACTIVATED.slip(
                right * call(layout.activations[layer - 1], 1), says
            )
        if layout.has_ridge:
            yield penalised_bias_slip(right, bias)
        yield from self._over_examples(bias)

    def to_a_weight(self, layer: int, unit: int, source: int) -> Iterator[Slip]:
        layout, weight = self._layout, self._layout.weight(layer, unit, source)
        inputs = [layout.activation(layer - 1, source, example) for example in self._examples]
        from_data, penalty = self._apart(weight)
        if layout.sizes[layer] == layout.sizes[layer + 1]:
            wrong = gradient(self._apart(layout.weight(layer, source, unit))[0]) + penalty
            (of_unit, of_input), outer = (
                layout.lines_of_weights,
                ("{@delta}{@x}ᵀ", "{@x}ᵀ{@delta}")[layout.by_inputs],
            )
            says = f"The gradient is {outer}: the {of_unit} follows the unit,"
            says += f" and the {of_input} the input."
            mistake = mistakes.TRANSPOSE_MISSED
            yield (mistake.rarely if layout.has_ridge else mistake).slip(wrong, says)
        if layout.has_ridge:
            yield from penalty_slips(gradient(from_data), weight)
        says = f"This weight multiplies what goes into it, {{{inputs[0]}=}}."
        others = [(mistakes.OUTPUT_FOR_INPUT, layer, unit)]
        if layer and (source < layout.sizes[0] or layout.sizes[0] == 1):
            others.append((mistakes.WRONG_NUMBER_USED, -1, source % layout.sizes[0]))
        for mistake, at, index in others:
            used = {
                x: Name(layout.activation(at, index, example)) for example, x in enumerate(inputs)
            }
            yield mistake.slip(self._with(weight, used), says)
        yield from self._over_examples(weight)

    def _apart(self, name: str) -> tuple[list[Path], Formula]:
        """The paths through the examples, and the gradient from the penalty."""
        paths = self._paths[name]
        return [p for p in paths if p.through != "R"], gradient(
            [p for p in paths if p.through == "R"]
        )

    def _over_examples(self, name: str) -> Iterator[Slip]:
        paths, penalty = self._apart(name)
        says = "Every example adds a share of its own to the gradient."
        if len(paths) > 1:
            for path in (
                paths if len(paths) <= _MOST_EXAMPLES_TRIED_ALONE else (paths[0], paths[-1])
            ):
                yield mistakes.ONE_EXAMPLE_KEPT.slip(path.contribution + penalty, says)


def count_slips(layout: Layout, right: Formula) -> Iterator[Slip]:
    """For the loss or its slope, divided by the wrong count."""
    counts = {layout.examples, layout.sizes[-1], layout.examples * layout.sizes[-1]}
    for count in sorted(counts - {1, layout.divisor}):
        if layout.divisor == 1:
            says = "The loss here is a sum, so nothing is divided by a count."
            yield mistakes.MEAN_FOR_SUM.slip(right / count, says)
        else:
            yield mistakes.WRONG_COUNT.slip(Name("n") * right / count, "This mean divides by {n=}.")
