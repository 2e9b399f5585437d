"""Simulated students who round as they go, and others who guess.

They share nothing with the marker. They read each formula as text, and do their own arithmetic
and their own rounding.
"""

import ast
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from functools import cache
from random import Random

from backprop_tutor.notation.printing import SOURCE
from backprop_tutor.questions.parts import NumberPart, Part
from backprop_tutor.questions.question import Question

CALCULATOR = Context(prec=50)
NOISE = Fraction(1, 10**40)
HALF = Fraction(1, 2)
UNSTATED_FIGURES = 3
"""A prompt mentions figures only if it needs more than these."""

TIES: dict[str, Callable[[Fraction, Fraction], int]] = {
    "ties up": lambda size, scale: math.floor(size * scale + HALF),
    "ties to even": lambda size, scale: round(size * scale),
    "ties as floats": lambda size, scale: round(Fraction(float(size)) * scale),
}


def as_decimal(value: Fraction) -> Decimal:
    return CALCULATOR.divide(value.numerator, value.denominator)


@dataclass(frozen=True)
class Way:
    """So many significant figures, or so many decimal places."""

    digits: int
    unit: str

    def __str__(self) -> str:
        return f"{self.digits} {self.unit}"

    def places(self, value: Fraction) -> int:
        if self.unit == "places":
            return self.digits
        return self.digits - 1 - as_decimal(value).adjusted() if value else 0


WAYS = tuple(Way(digits, unit) for unit in ("figures", "places") for digits in (2, 3, 4))


def to_places(value: Fraction, places: int, ties: str = "ties up") -> Fraction:
    scale = Fraction(10) ** places
    return sign(value) * TIES[ties](abs(value), scale) / scale


def to_figures(value: Fraction, figures: int) -> Fraction:
    return to_places(value, Way(figures, "figures").places(value))


def as_text(value: Fraction, least_places: int = 0) -> str:
    number = as_decimal(value)
    if Fraction(number) != value:
        return str(value)
    if number.adjusted() < -9:
        return f"{number:e}"
    return f"{number:.{max(least_places, len(f'{number:f}'.partition('.')[2]))}f}"


def laid_out(part: NumberPart, texts: Mapping[str, str]) -> str:
    inside = "; ".join(", ".join(row) for row in part.quantity.rows(texts))
    return f"[{inside}]" if part.quantity.shape else inside


def sign(value: Fraction) -> int:
    return (value > 0) - (value < 0)


def exp(value: Fraction) -> Fraction:
    return Fraction(CALCULATOR.exp(as_decimal(value)))


def power(base: Fraction, exponent: Fraction) -> Fraction:
    if exponent.denominator == 1:
        return base**exponent.numerator
    return Fraction(CALCULATOR.power(as_decimal(base), as_decimal(exponent)))


def is_largest(*values: Fraction) -> Fraction:
    return Fraction(values[0] == max(values), values.count(max(values)))


FUNCTIONS: dict[str, Callable[..., Fraction | float]] = {
    "relu": lambda z: max(z, 0),
    "relu_slope": lambda z: z > 0,
    "sigmoid": lambda z: 1 / (1 + exp(-z)),
    "tanh": lambda z: 1 - 2 / (1 + exp(2 * z)),
    "exp": exp,
    "ln": lambda x: Fraction(CALCULATOR.ln(as_decimal(x))),
    "sqrt": lambda x: Fraction(CALCULATOR.sqrt(as_decimal(x))),
    "sin": math.sin,
    "cos": math.cos,
    "abs": abs,
    "max": lambda *values: max(values),
    "min": lambda *values: min(values),
    "sign": sign,
    "floor": math.floor,
    "ceil": math.ceil,
    "is_largest": is_largest,
}

NAME = re.compile(r"`([^`]+)`|(?<![\w.])([A-Za-z]\w*)(?![\w(])")
TABLE_ENTRY = re.compile(r"(\w+)\((.+)\) ≈ (.+)")
LEARNING_RATE = re.compile(r"\b(eta\d*|lr)\b")
UPDATE = re.compile(r"(\w+) (?:- \(?(?:eta\d*|lr)\b|\+ (?:new_)?v)")


def formula_text(question: Question, name: str) -> str:
    return SOURCE.text(question.working.steps[name].formula)


@cache
def parsed(text: str) -> ast.expr:
    """Names become strings, since many are not identifiers."""
    quoted = NAME.sub(lambda found: repr(found[1] or found[2]), text)
    return ast.parse(quoted.replace("^", "**"), mode="eval").body


def names_in(tree: ast.expr) -> list[str]:
    constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [constant for constant in constants if isinstance(constant, str)]


Operand = tuple[ast.expr, bool]
"""A term or a factor, and whether it is subtracted or divided by."""


def operands(tree: ast.expr, plain: type, inverse: type) -> list[Operand]:
    if isinstance(tree, ast.BinOp) and isinstance(tree.op, plain | inverse):
        return [*operands(tree.left, plain, inverse), (tree.right, isinstance(tree.op, inverse))]
    return [(tree, False)]


def are_a_slope(first: ast.expr, second: ast.expr) -> bool:
    return ast.unparse(second) == f"1 - {ast.unparse(first)}"


def printed_table(question: Question) -> dict[tuple[str, Fraction], Fraction]:
    texts = (text.replace("−", "-").replace("σ", "sigmoid") for text in question.lookup_texts())
    entries = (found for text in texts if (found := TABLE_ENTRY.fullmatch(text)))
    return {(entry[1], Fraction(entry[2])): Fraction(entry[3]) for entry in entries}


def lines_leading_to(question: Question, cells: Iterable[str]) -> set[str]:
    lines: set[str] = set()
    waiting = list(cells)
    while waiting:
        name = waiting.pop()
        if name in question.working.steps and name not in lines:
            lines.add(name)
            if name not in question.supplied:
                waiting += names_in(parsed(formula_text(question, name)))
    return lines


def number_parts(question: Question) -> list[NumberPart]:
    return [part for part in question.parts if isinstance(part, NumberPart)]


LINES = {
    "a line a step": set(),
    "some steps merged": set(),
    "every term": {"term"},
    "slopes and moves": {"slope", "move"},
    "every bracket": {"sum", "function", "power"},
    "every operation": {"sum", "function", "power", "running sum", "running product"},
}
"""What is written down, and so rounded, besides the named steps."""


@dataclass(frozen=True)
class Habits:
    way: Way
    ties: str = "ties up"
    lines: str = "a line a step"
    reorders_factors: bool = False
    reads_the_table: bool = False
    rounds_supplied_values: bool = False
    types_trailing_zeros: bool = False
    ignores_figures_asked: bool = False

    @classmethod
    def at_random(cls, way: Way, random: Random) -> "Habits":
        quirks = (random.random() < 0.5 for _ in range(5))
        return cls(way, random.choice(list(TIES)), random.choice(list(LINES)), *quirks)

    def traits(self) -> list[str]:
        quirks = (name.replace("_", " ") for name, value in vars(self).items() if value is True)
        return [self.ties, self.lines, *quirks]

    def __str__(self) -> str:
        return ", ".join([str(self.way), *self.traits()])


class Rounder:
    """Has the right method, and works each line from the rounded lines above it."""

    def __init__(
        self, question: Question, habits: Habits, random: Random, only: NumberPart | None = None
    ) -> None:
        self.question, self.habits, self.random, self.only = question, habits, random, only
        parts = number_parts(question)
        counts = (cell for part in parts if part.is_count for cell in part.quantity.cells)
        self.counting = lines_leading_to(question, counts)
        self.asked = {cell for part in ([only] if only else parts) for cell in part.quantity.cells}
        self.table = printed_table(question) if habits.reads_the_table else {}
        self.page = {name: Fraction(str(value)) for name, value in question.working.givens.items()}
        self.ways = [habits.way]

    def answer(self, part: Part) -> str:
        if self.only and part is not self.only:
            return ""
        if not isinstance(part, NumberPart):
            return self.question.key(part)
        self.ways = [self.habits.way, *self._ways_asked_for(part)]
        try:
            return laid_out(part, {cell: self._typed(cell) for cell in part.quantity.cells})
        except ArithmeticError:
            return ""

    def _ways_asked_for(self, part: NumberPart) -> list[Way]:
        if self.habits.ignores_figures_asked:
            return []
        if part.tolerance:
            return [Way(-as_decimal(Fraction(str(part.tolerance))).adjusted(), "places")]
        figures = self.question.figures_needed(part)
        return [Way(figures, "figures")] if figures > UNSTATED_FIGURES else []

    def _places(self, value: Fraction) -> int:
        return max(way.places(value) for way in self.ways)

    def _rounded(self, value: Fraction) -> Fraction:
        return to_places(value, self._places(value), self.habits.ties)

    def _typed(self, cell: str) -> str:
        value = self._line(cell)
        is_padded = self.habits.types_trailing_zeros and cell not in self.counting
        return as_text(value, self._places(value) if is_padded else 0)

    def _line(self, name: str) -> Fraction:
        if name not in self.page:
            self.page[name] = self._worked(name)
        return self.page[name]

    def _worked(self, name: str) -> Fraction:
        is_exact = name in self.counting
        if name in self.question.supplied:
            value = Fraction(self.question.cell_key(name))
            is_exact = is_exact or not self.habits.rounds_supplied_values
        else:
            tree = parsed(formula_text(self.question, name))
            value = self._value(tree, set() if is_exact else LINES[self.habits.lines])
            is_exact = is_exact or self._is_merged(name)
        return value if is_exact else self._rounded(value)

    def _is_merged(self, name: str) -> bool:
        merges = self.habits.lines == "some steps merged"
        return merges and name not in self.asked and self.random.random() < 0.5

    def _noted(self, value: Fraction, what: str, written: set[str]) -> Fraction:
        return self._rounded(value) if what in written else value

    def _value(self, tree: ast.expr, written: set[str]) -> Fraction:
        written = written if names_in(tree) else set()
        match tree:
            case ast.Constant(str(name)):
                return self._line(name)
            case ast.Constant(number):
                return Fraction(repr(number))
            case ast.UnaryOp(ast.USub(), inner):
                return -self._value(inner, written)
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return self._sum(operands(tree, ast.Add, ast.Sub), written)
            case ast.BinOp(op=ast.Mult() | ast.Div()):
                return self._product(operands(tree, ast.Mult, ast.Div), written)
            case ast.BinOp(base, ast.Pow(), exponent):
                raised = power(self._value(base, written), self._value(exponent, written))
                return self._noted(raised, "power", written)
            case ast.Call(ast.Name(function), arguments):
                values = [self._value(argument, written) for argument in arguments]
                result = self.table.get((function, values[0])) or FUNCTIONS[function](*values)
                return self._noted(Fraction(result), "function", written)
        raise NotImplementedError(ast.unparse(tree))

    def _sum(self, terms: Sequence[Operand], written: set[str]) -> Fraction:
        total = Fraction(0)
        for position, (tree, is_subtracted) in enumerate(terms):
            term = self._value(tree, written)
            if not isinstance(
                tree.operand if isinstance(tree, ast.UnaryOp) else tree, ast.Constant
            ):
                term = self._noted(term, "term", written)
                if LEARNING_RATE.search(" ".join(names_in(tree))):
                    term = self._noted(term, "move", written)
            total += -term if is_subtracted else term
            if abs(total) < abs(term) * NOISE:
                total = Fraction(0)
            if position:
                total = self._noted(total, "running sum", written)
        return self._noted(total, "sum", written)

    def _product(self, factors: Sequence[Operand], written: set[str]) -> Fraction:
        values: list[Fraction] = []
        for position, (tree, is_divisor) in enumerate(factors):
            value = self._value(tree, written)
            if is_divisor:
                value = 1 / value
            elif "slope" in written and position and are_a_slope(factors[position - 1][0], tree):
                value = self._rounded(values.pop() * value)
            values.append(value)
        if self.habits.reorders_factors:
            self.random.shuffle(values)
        product = values[0]
        for value in values[1:]:
            product = self._noted(product * value, "running product", written)
        return product


Guess = Callable[[Question, str, Random], Fraction]


def key_of(question: Question, cell: str) -> Fraction:
    return Fraction(question.cell_key(cell, extra_figures=8))


def of_the_right_size(figures: int) -> Guess:
    def guess(question: Question, cell: str, random: Random) -> Fraction:
        return to_figures((key_of(question, cell) or 1) * Fraction(random.uniform(-3, 3)), figures)

    return guess


def whole_or_half(question: Question, cell: str, random: Random) -> Fraction:
    return Fraction(random.randint(-20, 20), 2)


def near_miss(question: Question, cell: str, random: Random) -> Fraction:
    error = random.choice((-1, 1)) * Fraction(random.uniform(0.05, 0.3))
    return to_figures(key_of(question, cell) * (1 + error), 3)


def zero(question: Question, cell: str, random: Random) -> Fraction:
    return Fraction(0)


def old_value(question: Question, cell: str, random: Random) -> Fraction:
    """A parameter as it was before any update. Anything else is answered rightly."""
    while cell in question.working.steps and cell not in question.supplied:
        if not (update := UPDATE.match(formula_text(question, cell))):
            break
        cell = update[1]
    return Fraction(question.cell_key(cell))


@dataclass(frozen=True)
class Guesser:
    name: str
    guess: Guess
    figures: int = 3
    means_to_miss: bool = False
    """If so, a part that it cannot miss, such as 0 for a key of 0, does not count as a guess."""

    def guesses(self, question: Question, part: NumberPart, random: Random) -> dict[str, Fraction]:
        return {cell: self.guess(question, cell, random) for cell in part.quantity.cells}

    def has_the_key(self, question: Question, guesses: Mapping[str, Fraction]) -> bool:
        def is_key(cell: str, guess: Fraction) -> bool:
            if self.means_to_miss:
                return guess == Fraction(question.cell_key(cell))
            return guess == to_figures(key_of(question, cell), self.figures)

        return all(is_key(cell, guess) for cell, guess in guesses.items())


GUESSERS = (
    Guesser("three figures", of_the_right_size(3)),
    Guesser("two figures", of_the_right_size(2), figures=2),
    Guesser("wholes and halves", whole_or_half),
    Guesser("near misses", near_miss, means_to_miss=True),
    Guesser("always 0", zero, means_to_miss=True),
    Guesser("the old value", old_value, means_to_miss=True),
)
