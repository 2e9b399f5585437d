"""A step of a working, and the wrong formulas that students put in its place."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from backprop_tutor.notation import placeholders
from backprop_tutor.notation.formula import Formula, Name, substitute
from backprop_tutor.notation.reading import read_formula


def as_formula(formula: Formula | str) -> Formula:
    return read_formula(formula) if isinstance(formula, str) else formula


@dataclass(frozen=True)
class Mistake:
    id: str
    did: str
    """Completes both "you … twice" and "what you would get if you …": "left out the input"."""

    def slip(self, formula: Formula | str, says: str) -> "Slip":
        return Slip(self, as_formula(formula), says)


@dataclass(frozen=True)
class Slip:
    """A mistake as it looks at one step: the wrong formula, and what to tell the student."""

    mistake: Mistake
    formula: Formula
    says: str


@dataclass(frozen=True)
class Step:
    name: str
    formula: Formula
    meaning: str = ""
    """What it is, as a phrase: "the weighted sum into unit 1"."""
    why: str = ""
    skill: str = ""
    slips: tuple[Slip, ...] = ()
    near: Formula | None = None
    """A value that the answer must be told apart from, such as a weight before its update."""

    def with_slips(self, *slips: Slip) -> "Step":
        """The step with more slips, leaving out any that would change nothing."""
        new = [slip for slip in slips if slip.formula != self.formula]
        return replace(self, slips=(*self.slips, *new))

    def renamed(self, names: Mapping[str, Formula]) -> "Step":
        def new_name(name: str) -> str:
            replacement = names.get(name)
            return replacement.name if isinstance(replacement, Name) else name

        return replace(
            self,
            name=new_name(self.name),
            formula=substitute(self.formula, names),
            why=placeholders.renamed(self.why, new_name),
            slips=tuple(
                Slip(
                    slip.mistake,
                    substitute(slip.formula, names),
                    placeholders.renamed(slip.says, new_name),
                )
                for slip in self.slips
            ),
            near=self.near and substitute(self.near, names),
        )


def step(
    name: str,
    formula: Formula | str,
    meaning: str,
    why: str,
    *slips: Slip,
    skill: str = "",
    near: Formula | str | None = None,
) -> Step:
    nearby = None if near is None else as_formula(near)
    return Step(name, as_formula(formula), meaning, why, skill, near=nearby).with_slips(*slips)
