"""Cross-entropy, after a sigmoid or a softmax."""

from collections.abc import Iterator

from backprop_tutor.notation.formula import Formula, Name, add, call, substitute
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.backward import Slopes
from backprop_tutor.solver.losses.criterion import Criterion
from backprop_tutor.solver.roles import Roles
from backprop_tutor.solver.steps import Slip


class CrossEntropy(Criterion):
    is_from_the_sums = True

    @property
    def total(self) -> Formula:
        return -add(*(term for example, unit in self.places for term in self._logs(unit, example)))

    def _logs(self, unit: int, example: int) -> Iterator[Formula]:
        """Each target times ln of the probability that it is given."""
        layout = self.layout
        y, f = (Name(layout.at_output(letter, unit, example)) for letter in "yf")
        z = Name(layout.weighted_sum(layout.last, unit, example))
        if layout.activations[-1] == "sigmoid":
            yield y * (-call("softplus", -z) if layout.from_logits else call("ln", f))
            yield (1 - y) * (-call("softplus", z) if layout.from_logits else call("ln", 1 - f))
        elif layout.from_logits:
            total = Name(layout.softmax_total(layout.last, example))
            yield y * (layout.exponent(layout.last, unit, example) - call("ln", total))
        else:
            yield y * call("ln", f)

    @property
    def why(self) -> str:
        why = "Cross-entropy is −ln of the probability given to the right answer."
        if self.layout.from_logits:
            why += " That is too near 0 or 1 to write down,"
            why += " so its ln is found from the weighted sums."
            if self.layout.activations[-1] == "sigmoid":
                why += " −ln σ({@z}) is softplus(−{@z}), or ln(1 + exp(−{@z}))."
        return why

    @property
    def why_its_slope(self) -> str:
        kind = self.layout.activations[-1]
        return f"Cross-entropy's slope and the {kind}'s cancel down to prediction minus target."

    @property
    def convention(self) -> tuple[str, str]:
        is_softmax = self.layout.activations[-1] == "softmax"
        each = "−{@y}·ln {@f}" if is_softmax else "−{@y}·ln {@f} − (1 − {@y})·ln(1 − {@f})"
        return "The loss is the cross-entropy", each

    def slopes(self) -> Slopes:
        outputs = zip(self.places, self.at_outputs("f"), self.at_outputs("y"), strict=True)
        return {self.scored(unit, ex): (f - y) / self.count for (ex, unit), f, y in outputs}

    def slips(self, roles: Roles) -> Iterator[Slip]:
        layout, total = self.layout, self.total
        says = "ln of a probability is negative; the minus turns it round."
        yield mistakes.LOG_SIGN.slip(-total, says)
        if layout.from_logits:
            yield mistakes.LOG_BASE_TEN.slip(total / call("ln", 10), FUNCTIONS["ln"].in_words)
        targets, chances = self.at_outputs("y"), self.at_outputs("f")
        errors = add(*(f - y for y, f in zip(targets, chances, strict=True)))
        yield mistakes.SLOPE_FOR_VALUE.slip(
            errors, "{@f} − {@y} is the loss's slope, and not the loss."
        )
        says = "Only the probability that is given to the right answer is scored."
        if layout.activations[-1] == "sigmoid":
            says += " Class 1 has the probability {@f}, and class 0 has 1 − {@f}."
            swapped = substitute(total, {y.name: 1 - y for y in targets})
            yield mistakes.WRONG_CLASS_SCORED.slip(swapped, says)
            first = -add(*(y * call("ln", f) for y, f in zip(targets, chances, strict=True)))
            yield mistakes.TERM_OMITTED.slip(first, "Where the target is 0, −ln(1 − {@f}) counts.")
        else:
            yield mistakes.EVERY_CLASS_SCORED.slip(-add(*(call("ln", f) for f in chances)), says)
            for way in (1, -1):
                rows = ([*map(Name, row)] for row in layout.targets)
                moved = {
                    y.name: row[(at + way) % len(row)] for row in rows for at, y in enumerate(row)
                }
                yield mistakes.WRONG_CLASS_SCORED.slip(substitute(total, moved), says)
        yield from super().slips(roles)

    def slope_slips(self, right: Formula, unit: int, example: int) -> Iterator[Slip]:
        f, y = (Name(self.layout.at_output(letter, unit, example)) for letter in "fy")
        z, kind = self.scored(unit, example), self.layout.activations[-1]
        says = f"The prediction comes first: {{{f.name}=}} minus {{{y.name}=}}."
        yield mistakes.LOSS_SIGN.slip(-right, says)
        yield mistakes.FACTOR_TWO.slip(
            2 * right, "The 2 belongs to squared error, not to this loss."
        )
        says = f"{{@f}} − {{@y}} already includes the {kind}'s slope."
        yield mistakes.SLOPE_COUNTED_TWICE.slip(right * f * (1 - f), says)
        says = f"Use the probability {{{f.name}=}}, not the logit that it came from."
        yield mistakes.SUM_FOR_ACTIVATION.slip(substitute(right, {f.name: Name(z)}), says)
        says = (
            f"That is the slope at the probability. Through the {kind} it comes to {{@f}} − {{@y}}."
        )
        to_f = (f - y) / (f * (1 - f)) if kind == "sigmoid" else -y / f
        yield mistakes.SLOPE_OMITTED.slip(to_f / self.count, says).as_rare()
        says = f"The gradient is the probability, {{{f.name}=}}, less the target, {{{y.name}=}}."
        yield mistakes.TERM_OMITTED.slip(f / self.count, says)
        ignored = mistakes.OTHER_CLASSES_IGNORED if kind == "softmax" else mistakes.TERM_OMITTED
        yield ignored.slip(right * call("sign", y), says)
        if kind == "softmax":
            one = add(*map(Name, self.layout.targets[example]))
            yield mistakes.ONE_OFF_EVERY_CLASS.slip((f - one) / self.count, says)
