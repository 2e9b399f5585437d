"""A step of a working, and the wrong formulas that students put in its place."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from backprop_tutor.notation import placeholders
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.formula import Formula, Name, substitute
from backprop_tutor.notation.reading import read_formula

MOST_NESTED = 4
"""A slip may repeat what is inside it, so it is not made in more operations within each other."""
_MOST_VALUES_QUOTED = 2


def as_formula(formula: Formula | str) -> Formula:
    return read_formula(formula) if isinstance(formula, str) else formula


@dataclass(frozen=True)
class Mistake:
    id: str
    wording: str
    """Completes both "you … twice" and "what you would get if you …": "left out the input"."""
    is_rare: bool = field(default=False, compare=False)

    def did_in(self, notation: Notation) -> str:
        """Returns the wording, with its symbols written in the notation."""
        return placeholders.on_its_own(self.wording, notation)

    @property
    def rarely(self) -> "Mistake":
        return replace(self, is_rare=True)

    def slip(self, formula: Formula | str, says: str) -> "Slip":
        return Slip(self, as_formula(formula), says, self.is_rare)


@dataclass(frozen=True, eq=False)
class Slip:
    """A mistake as it looks at one step: the wrong formula, and what to tell the student."""

    mistake: Mistake
    formula: Formula
    says: str
    is_rare: bool = False
    """It gives way to a usual one that fits as well, and is never a reason to draw again."""
    at: str = ""
    """The kind of operation that it belongs to."""
    nodes: frozenset[str] = frozenset()
    """The forward steps that have those operations."""

    @property
    def names(self) -> list[str]:
        """All the values that it needs, to be followed or explained."""
        return [*self.formula.names, *(one.name for one in placeholders.placeholders(self.says))]

    def as_rare(self) -> "Slip":
        return replace(self, is_rare=True)

    def with_formula(self, formula: Formula) -> "Slip":
        return replace(self, formula=formula)


class Slips:
    """Listed only when they are first wanted, since solving a problem needs none."""

    def __init__(self, find: Callable[[], Iterable[Slip]] = tuple) -> None:
        self._find = find

    @cached_property
    def _found(self) -> tuple[Slip, ...]:
        return tuple(self._find())

    def __iter__(self) -> Iterator[Slip]:
        return iter(self._found)


def here(formula: Formula) -> str:
    """A sentence with the values that it uses, if they are few."""
    values = [f"{{{name}=}}" for name in formula.names]
    return f" Here {' and '.join(values)}." if 0 < len(values) <= _MOST_VALUES_QUOTED else ""


@dataclass(frozen=True)
class Step:
    name: str
    formula: Formula
    meaning: str = ""
    """What it is, as a phrase: "the weighted sum into unit 1"."""
    why: str = ""
    skill: str = ""
    slips: Iterable[Slip] = ()
    near: Formula | None = None
    """A value that the answer must be told apart from, such as a weight before its update."""
    layer: int | None = field(default=None, compare=False)
    unit: int | None = field(default=None, compare=False)

    @property
    def usual_slips(self) -> list[Slip]:
        return [slip for slip in self.slips if not slip.is_rare]

    def with_slips(self, *slips: Slip) -> "Step":
        return self.with_slips_from(lambda: slips) if slips else self

    def with_slips_from(self, more: Callable[[], Iterable[Slip]]) -> "Step":
        """Leaves out any that changes nothing. One that repeats another's formula is rare."""

        def every() -> Iterator[Slip]:
            first: dict[Formula, Mistake] = {}
            for slip in (*self.slips, *more()):
                if slip.formula != self.formula:
                    owner = (
                        slip.mistake
                        if slip.is_rare
                        else first.setdefault(slip.formula, slip.mistake)
                    )
                    yield slip if owner == slip.mistake or not slip.at else slip.as_rare()

        return replace(self, slips=Slips(every))

    def testing(self, *mistakes: Mistake) -> "Step":
        """For a question that sets out to test mistakes that are rare elsewhere."""
        slips = (replace(s, is_rare=False) if s.mistake in mistakes else s for s in self.slips)
        return replace(self, slips=tuple(slips))

    def renamed(self, names: Mapping[str, Formula]) -> "Step":
        def new_name(name: str) -> str:
            replacement = names.get(name)
            return replacement.name if isinstance(replacement, Name) else name

        def renamed_slip(slip: Slip) -> Slip:
            says = placeholders.renamed(slip.says, new_name)
            return replace(slip, formula=substitute(slip.formula, names), says=says)

        return replace(
            self,
            name=new_name(self.name),
            formula=substitute(self.formula, names),
            why=placeholders.renamed(self.why, new_name),
            slips=Slips(lambda: map(renamed_slip, self.slips)),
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
