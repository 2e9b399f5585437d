"""The kinds of thing that a student is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random
from string import ascii_uppercase as LETTERS

from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.numbers import Value
from backprop_tutor.notation.reading import Shape
from backprop_tutor.solver.steps import Mistake, Slip


@dataclass(frozen=True)
class Quantity:
    """A number, vector or matrix whose cells, row by row, are steps or givens of a working."""

    name: str
    cells: tuple[str, ...]
    shape: Shape = ()

    def rows(self, texts: Mapping[str, str]) -> list[list[str]]:
        width = self.shape[-1] if self.shape else 1
        starts = range(0, len(self.cells), width)
        return [[texts[cell] for cell in self.cells[start : start + width]] for start in starts]


def scalar(name: str) -> Quantity:
    return Quantity(name, (name,))


def vector(name: str, cells: Sequence[str]) -> Quantity:
    return Quantity(name, tuple(cells), (len(cells),))


def matrix(name: str, rows: Sequence[Sequence[str]]) -> Quantity:
    return Quantity(name, tuple(cell for row in rows for cell in row), (len(rows), len(rows[0])))


@dataclass(frozen=True, kw_only=True)
class _Part:
    name: str
    prompt: str = ""
    hint: str = ""
    why: str = ""
    """Shown with the answer."""
    skill: str = ""
    marks: Fraction = Fraction(1)


@dataclass(frozen=True, kw_only=True)
class NumberPart(_Part):
    quantity: Quantity
    is_count: bool = False
    tolerance: Value | None = None


@dataclass(frozen=True, kw_only=True)
class FormulaPart(_Part):
    key: Formula
    symbols: tuple[str, ...]
    slips: tuple[Slip, ...] = ()
    where: tuple[Formula, ...] = ()
    """Conditions on the symbols, outside which an answer need not equal the key."""


@dataclass(frozen=True)
class Option:
    text: str
    mistake: Mistake | None = None
    says: str = ""


@dataclass(frozen=True, kw_only=True)
class ChoicePart(_Part):
    options: tuple[Option, ...]
    right: int

    def shuffled(self, random: Random) -> "ChoicePart":
        order = random.sample(range(len(self.options)), len(self.options))
        options = tuple(self.options[old] for old in order)
        return replace(self, options=options, right=order.index(self.right))


@dataclass(frozen=True)
class Misorder:
    """A wrong answer shows this mistake if it has these lines in this order, adjacent or not."""

    lines: tuple[int, ...]
    mistake: Mistake
    says: str


@dataclass(frozen=True, kw_only=True)
class OrderPart(_Part):
    lines: tuple[str, ...]
    orders: tuple[tuple[int, ...], ...]
    """Every order that is right."""
    misorders: tuple[Misorder, ...] = ()
    is_code: bool = False

    def shuffled(self, random: Random) -> "OrderPart":
        count = len(self.lines)
        for _ in range(20):
            shown = tuple(random.sample(range(count), count))
            if shown not in self.orders:
                break

        def moved(lines: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(shown.index(line) for line in lines)

        return replace(
            self,
            lines=tuple(self.lines[old] for old in shown),
            orders=tuple(moved(order) for order in self.orders),
            misorders=tuple(replace(wrong, lines=moved(wrong.lines)) for wrong in self.misorders),
        )


Part = NumberPart | FormulaPart | ChoicePart | OrderPart


def letters(indices: Sequence[int]) -> str:
    return " ".join(LETTERS[index] for index in indices)


def lettered_lines(part: Part) -> list[tuple[str, str]]:
    """The options or lines that the student picks from, each with its letter."""
    if isinstance(part, ChoicePart):
        return [(LETTERS[at], option.text) for at, option in enumerate(part.options)]
    if isinstance(part, OrderPart):
        return [(LETTERS[at], line) for at, line in enumerate(part.lines)]
    return []


def ask(
    what: str | Quantity,
    prompt: str = "",
    *,
    is_count: bool = False,
    hint: str = "",
    why: str = "",
    skill: str = "",
) -> NumberPart:
    """Ask for a step or several. The prompt defaults to the step's label and meaning."""
    quantity = scalar(what) if isinstance(what, str) else what
    return NumberPart(
        name=quantity.name,
        quantity=quantity,
        prompt=prompt,
        is_count=is_count,
        hint=hint,
        why=why,
        skill=skill,
    )
