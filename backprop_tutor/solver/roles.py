"""What the values of a forward pass are for. A network is a graph whose values have roles."""

from collections.abc import Collection, Iterator, Mapping

from backprop_tutor.notation.formula import Formula, Name, Op, number, operands
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.symbols import symbol

HALF, TWO = number(0.5), number(2)


class Roles:
    """A network says which values are its weights and biases. The rest is read off the formulas."""

    def __init__(
        self,
        formulas: Mapping[str, Formula],
        weights: Collection[str] = (),
        biases: Collection[str] = (),
        *,
        is_network: bool = True,
    ) -> None:
        self.formulas, self.weights = formulas, frozenset(weights)
        self.is_network = is_network and bool(weights)
        self.biases = frozenset(biases if self.is_network else _named_like_biases(formulas))
        self.loss = [*formulas][-1] if formulas else ""
        parts = [p for p in formulas[self.loss].walk() if isinstance(p, Op)] if formulas else []
        bases = {p: p.args[0] for p in parts if p.op == "^" and p.args[1] == TWO}
        self.squares = {p for p, base in bases.items() if _is_difference(self.defined(base))}
        """The squared residuals in the loss."""
        self.residuals = {self.defined(bases[square]) for square in self.squares}
        self.is_halved = any(HALF in p.args or (p.op, p.args[-1]) == ("/", TWO) for p in parts)

    def defined(self, formula: Formula) -> Formula:
        return self.formulas.get(formula.name, formula) if isinstance(formula, Name) else formula

    def is_weight(self, formula: Formula) -> bool:
        return isinstance(formula, Name) and formula.name in self.weights

    def is_bias(self, formula: Formula) -> bool:
        return isinstance(formula, Name) and formula.name in self.biases

    def is_part_of_the_loss(self, name: str) -> bool:
        return name == self.loss or self.formulas.get(name) in self.residuals

    def sum_into(self, formula: Formula) -> Formula | None:
        """What went into it, if it is an activation."""
        unit = self.defined(formula)
        if isinstance(unit, Op) and unit.op in FUNCTIONS and FUNCTIONS[unit.op].is_activation:
            return unit.args[0]
        return None


def _is_difference(formula: Formula) -> bool:
    signs = [isinstance(term, Op) and term.op == "neg" for term in operands(formula, "+")]
    return any(signs) and not all(signs)


def _named_like_biases(formulas: Mapping[str, Formula]) -> Iterator[str]:
    """As the b of w·x + b is."""
    for part in (part for formula in formulas.values() for part in formula.walk()):
        terms = operands(part, "+")
        if any(len(operands(term, "*")) > 1 for term in terms):
            names = (term.name for term in terms if isinstance(term, Name))
            yield from (name for name in names if symbol(name).stem in ("b", "bias"))
