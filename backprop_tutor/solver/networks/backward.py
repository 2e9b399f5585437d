"""A network's gradients as steps, in the order and the words of a page of working."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from backprop_tutor.notation.symbols import gradient_name
from backprop_tutor.solver.backward import Slopes, backward_pass, gradient, local_slopes
from backprop_tutor.solver.losses.criterion import Criterion
from backprop_tutor.solver.losses.index import criterion_of
from backprop_tutor.solver.model import Model
from backprop_tutor.solver.networks.forward import forward_pass
from backprop_tutor.solver.networks.layout import Layout, function_of
from backprop_tutor.solver.networks.slips import NetworkSlips
from backprop_tutor.solver.roles import Roles
from backprop_tutor.solver.slips.wrong_slopes import branch_slips, chain_rule_slips, operation_slips
from backprop_tutor.solver.steps import Slip, Step, step


@lru_cache(maxsize=64)
def network_model(layout: Layout) -> Model:
    criterion = criterion_of(layout)
    forward, roles = forward_pass(layout, criterion)
    backward = _Gradients(criterion, forward, roles).steps() if layout.has_gradients else ()
    return Model(forward, tuple(backward), layout.blocks, roles)


class _Gradients:
    def __init__(self, criterion: Criterion, forward: Sequence[Step], roles: Roles) -> None:
        layout = criterion.layout
        self.layout, self.criterion, self.roles = layout, criterion, roles
        self.examples = range(layout.examples)
        self.forward = {step.name: step for step in forward}
        parameters = [name for block in layout.blocks for name in block.flat]
        self.paths = backward_pass(
            forward,
            parameters,
            in_passing=self._in_passing(),
            shortcuts=self._of_the_loss(parameters) | self._held_still(),
        )
        self.slips = NetworkSlips(criterion, self.paths)

    def _in_passing(self) -> set[str]:
        """Residuals and plain hidden activations, whose gradients get no line on paper."""
        layout = self.layout
        names = {
            layout.at_output("e", unit, example)
            for unit in layout.units(layout.last)
            for example in self.examples
        }
        for layer in range(layout.last):
            if layout.activations[layer] != "softmax":
                names.update(*layout.per_example(layer))
        return names

    def _held_still(self) -> dict[str, Slopes]:
        """What is taken from all of a softmax's sums makes no difference, so it has no slope."""
        layers = range(self.layout.last + 1)
        return {self.layout.largest_sum(layer, ex): {} for layer in layers for ex in self.examples}

    def _of_the_loss(self, parameters: list[str]) -> dict[str, Slopes]:
        if (slopes := self.criterion.slopes()) is None:
            return {}
        return {"R": {**local_slopes(self.forward["R"], set(parameters)), **slopes}}

    def steps(self) -> Iterator[Step]:
        for layer in reversed(range(self.layout.last + 1)):
            yield from (replace(one, layer=layer) for one in self._layer(layer))

    def _layer(self, layer: int) -> Iterator[Step]:
        for example in self.examples:
            yield from self._through_units(layer, example)
        for unit in self.layout.units(layer):
            steps = [self._bias(layer, unit)] if self.layout.has_biases[layer] else []
            steps += (self._weight(layer, unit, source) for source in self.layout.sources(layer))
            yield from (replace(one, unit=unit) for one in steps)

    def _step(
        self,
        name: str,
        why: str,
        skill: str,
        own: Callable[[], Iterable[Slip]] = tuple,
        what: str = "",
    ) -> Step:
        paths = self.paths[name]

        def slips() -> Iterator[Slip]:
            yield from own()
            yield from operation_slips(paths, self.roles)
            yield from chain_rule_slips(name, paths, self.roles)

        meaning = f"how the loss changes with {what or self.forward[name].meaning}"
        made = step(gradient_name("R", name), gradient(paths), meaning, why, skill=skill)
        return made.with_slips_from(slips)

    def _through_units(self, layer: int, example: int) -> Iterator[Step]:
        layout = self.layout
        kind, units = layout.activations[layer], layout.units(layer)
        if layer == layout.last:
            yield from (self._from_the_loss(unit, example) for unit in units)
            if self.criterion.is_from_the_sums or kind == "linear":
                return
        if kind == "softmax":
            yield from self._through_softmax(layer, example)
        else:
            yield from (self._through_activation(layer, unit, example) for unit in units)

    def _from_the_loss(self, unit: int, example: int) -> Step:
        name, why = self.criterion.scored(unit, example), self.criterion.why_its_slope
        return self._step(
            name, why, "the loss's slope", partial(self.slips.at_the_loss, name, unit, example)
        )

    def _through_softmax(self, layer: int, example: int) -> Iterator[Step]:
        layout = self.layout
        why = "Add up, over each step that uses it, that step's gradient times the local slope."

        def summed(name: str) -> Step:
            return self._step(name, why, "softmax slopes", partial(branch_slips, self.paths[name]))

        yield from map(summed, layout.per_example(layer)[example] if layer < layout.last else ())
        yield summed(layout.softmax_total(layer, example))
        for unit in layout.units(layer):
            slips = partial(self.slips.through_softmax, layer, unit, example)
            yield summed(layout.weighted_sum(layer, unit, example)).with_slips_from(slips)

    def _through_activation(self, layer: int, unit: int, example: int) -> Step:
        layout, skill = self.layout, "going back through a unit"
        kind, z = layout.activations[layer], layout.weighted_sum(layer, unit, example)
        function = function_of(kind)
        rule = function.slope_in_words() if function else "A linear unit's slope is 1."
        if layer == layout.last:
            return self._step(
                z,
                f"Multiply by the activation's slope. {rule}",
                skill,
                partial(self.slips.through_a_unit, layer, unit, example),
            )
        weights = (
            "each outgoing weight, add up" if layout.sizes[layer + 2] > 1 else "the outgoing weight"
        )
        why = f"Go back through {weights}, then through the activation. {rule}"
        return self._step(z, why, skill, partial(self.slips.to_a_hidden_unit, layer, unit, example))

    def _skill(self, layer: int) -> str:
        return "output-layer gradients" if layer == self.layout.last else "hidden-layer gradients"

    def _summed(self, why: str) -> str:
        return why + (" Add up over the examples." if self.layout.examples > 1 else "")

    def _bias(self, layer: int, unit: int) -> Step:
        why = self._summed("A bias is only added on, so the gradient passes to it times 1.")
        what = f"the bias of {self.layout.unit_in_words(layer, unit)}"
        slips = partial(self.slips.to_a_bias, layer, unit)
        return self._step(self.layout.bias(layer, unit), why, self._skill(layer), slips, what)

    def _weight(self, layer: int, unit: int, source: int) -> Step:
        layout = self.layout
        why = self._summed("A weight multiplies its input, so multiply the gradient by that input.")
        why += " The penalty {@lambda}{@w}² adds 2{@lambda}{@w}." * layout.has_ridge
        if layer:
            origin = layout.unit_in_words(layer - 1, source)
        elif layout.examples > 1:
            origin = f"input {source + 1}" if layout.sizes[0] > 1 else "the input"
        else:
            origin = f"{{@{layout.activation(-1, source, 0)}}}"
        what = f"the weight from {origin} to {layout.unit_in_words(layer, unit)}"
        slips = partial(self.slips.to_a_weight, layer, unit, source)
        return self._step(layout.weight(layer, unit, source), why, self._skill(layer), slips, what)
