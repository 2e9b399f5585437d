"""What an update rule is, and what it is told of the parameter that it moves."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from backprop_tutor.notation.formula import Formula, Name
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.model import Block
from backprop_tutor.solver.steps import Slip, Step, step

UPHILL = "The gradient points uphill, so it is subtracted to make the loss fall."


@dataclass(frozen=True)
class Move:
    name: str
    block: Block
    blocks: Sequence[Block]
    gradients: Mapping[str, Formula]
    """Of every parameter, after any clipping."""
    unclipped: Formula
    own: Callable[[str], Name]
    """The name for one of the rule's numbers, kept apart from the problem's names."""
    skill: str

    @property
    def w(self) -> Name:
        return Name(self.name)

    @property
    def g(self) -> Formula:
        return self.gradients[self.name]

    @property
    def rate(self) -> Name:
        return self.own("eta")

    def memory(self, letter: str) -> tuple[Name, Name]:
        """Before the step and after it."""
        return Name(f"{letter}_{self.name}"), Name(f"new_{letter}_{self.name}")

    def plain(self, way: Formula) -> Formula:
        return self.w - self.rate * way

    def new_value(self, formula: Formula, why: str, *slips: Slip) -> Step:
        if self.block.are_biases:
            says = f"A bias is a parameter too, so {{{self.name}=}} moves by the same rule."
            slips = (*slips, mistakes.BIASES_FROZEN.slip(self.w, says))
        meaning = f"the value of {{@{self.name}}} after the step"
        name = f"new_{self.name}"
        return step(name, formula, meaning, why, *slips, skill=self.skill, near=self.w)

    def against(self, way: Formula, why: str, *slips: Slip, start: Formula | None = None) -> Step:
        """The new value, one learning rate against the way given."""
        w, rate = start or self.w, self.rate

        def rare() -> Iterator[Slip]:
            says = (
                f"The step starts from {{{self.name}=}}, and only the move is scaled by {{@eta}}."
            )
            yield mistakes.MOVE_FOR_VALUE.slip(-rate * way, says)
            yield mistakes.MOVE_TIMES_WEIGHT.slip(w - rate * way * self.w, says)
            yield mistakes.RATE_ON_EVERYTHING.slip(rate * (w - way), says)
            yield mistakes.BRACKET_MISPLACED.slip((w - rate) * way, says)

        return self.new_value(
            w - rate * way,
            why,
            mistakes.UPHILL.slip(w + rate * way, UPHILL),
            mistakes.RATE_OMITTED.slip(w - way, f"The move is scaled by {{{rate.name}=}}."),
            *slips,
        ).with_slips_from(rare)


@dataclass(frozen=True)
class Optimiser:
    steps: Callable[[Move], Iterator[Step]]
    skill: str
    in_words: str
    settings: Mapping[str, str] = field(default_factory=dict)
    """The fields of an Update that it uses, each with its name in the working."""
    memory: tuple[str, ...] = ()
    """For each parameter, starting at 0: v_w before a step, and new_v_w after it."""
    clocks: tuple[str, ...] = ()
    """The number of the step, from 1."""
