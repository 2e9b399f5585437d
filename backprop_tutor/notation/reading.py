"""From what people type and paste to formulas and values."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from backprop_tutor.notation.formula import (
    Formula,
    Name,
    Num,
    Op,
    call,
    substitute,
)
from backprop_tutor.notation.grammar import Unreadable, parse
from backprop_tutor.notation.labels import GREEK
from backprop_tutor.notation.numbers import MathError, Value
from backprop_tutor.notation.operations import FUNCTIONS, evaluate

LONGEST = 1000

Shape = tuple[int, ...]

_SYMBOLS = str.maketrans(
    dict.fromkeys("−–—‒‐‑", "-")
    | dict.fromkeys("×·⋅∙•∗", "*")
    | dict.fromkeys("÷⁄∕", "/")
    | {"≈": "=", "~": "=", "≤": "<=", "≥": ">=", "≠": "!=", "{": "(", "}": ")", "′": "'"}
    | {letter: f" {name}" for name, letter in GREEK.items()}
)
_GREEK_BEFORE_LETTER = re.compile(f"([{''.join(GREEK.values())}][0-9_]*+)(?=[A-Za-z])")
_PLAIN_NUMBER = re.compile(r"[+-]? ?([0-9]*)\.?([0-9]*)(?:[eE][+-]?[0-9]+)?")


def _normalised(text: str) -> str:
    if len(text) > LONGEST:
        raise Unreadable(f"it is longer than {LONGEST} characters")
    if not text.isascii():
        text = "".join(char for char in text if unicodedata.category(char) != "Cf")
        text = re.sub("[⁻⁺]?[⁰¹²³⁴-⁹]+", r"^(\g<0>)", text)
        text = re.sub("(?<![0-9.])([0-9]+) ?([¼-¾⅐-⅞])", r"(\1+\2)", text)
        text = re.sub("[¼-¾⅐-⅞]", r"(\g<0>)", text)
        text = _GREEK_BEFORE_LETTER.sub(r"\1 ", unicodedata.normalize("NFKC", text))
        text = re.sub(r"√ ?([0-9.]+|[A-Za-z]\w*)", r"√(\1)", text).replace("√", " sqrt")
    text = text.translate(_SYMBOLS).replace("**", "^")
    return " ".join(re.sub("(?i)relu'", "relu_slope", text).split())


def _final_answer(text: str) -> str:
    """The last link of a chain such as 'z1 = 2*3 = 6.'"""
    return _normalised(text).rpartition("=")[2].strip().removesuffix(".")


def _without_lists(formula: Formula) -> Formula:
    if any(isinstance(part, Op) and part.op == "list" for part in formula.walk()):
        raise Unreadable("a comma or semicolon does not belong there; decimals take a point")
    return formula


@lru_cache(maxsize=4096)
def read_formula(text: str) -> Formula:
    """A formula from a file or a generator, with its names taken exactly as written."""
    return _without_lists(parse(_normalised(text)))


def read_condition(text: str) -> Formula:
    return _without_lists(parse(_normalised(text), "condition"))


def read_name(text: str) -> str:
    """A name as formulas spell it, so that β₁ and beta1 are the same."""
    return _normalised(text)


def read_typed_formula(text: str, symbols: Collection[str]) -> Formula:
    """A student's formula, in which beta_1, B1x and βx may all stand for known symbols."""
    cleaned = re.sub(r"_\((\w+)\)", r"_\1", _final_answer(text).replace("\\", " "))
    if "e" in symbols and re.search(r"(?<![A-Za-z_0-9])[0-9.]+e[+-]?[0-9]", cleaned):
        raise Unreadable("the e could be a symbol or a power of ten; put a * before it")
    formula = _without_lists(parse(cleaned))
    return substitute(formula, {name: _known(name, symbols) for name in formula.names})


def _known(typed: str, symbols: Collection[str]) -> Formula:
    if typed in symbols:
        return Name(typed)
    for fold in (str, str.lower):
        spellings = [(fold(symbol.replace("_", "")), symbol) for symbol in symbols]
        ways = list(islice(_splits(fold(typed.replace("_", ""))[:25], spellings), 2))
        if len(ways) == 1 and len(typed) <= 25:
            return Op("*", ways[0]) if len(ways[0]) > 1 else ways[0][0]
    raise Unreadable(f"'{typed}' is not a symbol here; use only {', '.join(symbols)}")


def _splits(text: str, spellings: list[tuple[str, str]]) -> Iterator[tuple[Formula, ...]]:
    endings: dict[int, list[tuple[Formula, ...]]] = {len(text): [()]}
    for start in reversed(range(len(text))):
        endings[start] = [
            (Name(symbol), *rest)
            for spelling, symbol in spellings
            if spelling and text.startswith(spelling, start)
            for rest in endings[start + len(spelling)]
        ][:2]
    return iter(endings[0])


@dataclass(frozen=True)
class Reading:
    """One way to take a typed number, vector or matrix."""

    formula: Formula
    values: tuple[Value, ...]
    shape: Shape
    figures: tuple[int | None, ...]
    """How many significant figures each entry was written to, where it is a plain decimal."""


@lru_cache(maxsize=8192)
def read_numbers(
    text: str, shape: Shape = (), *, e_is_taken: bool = False, decimal_comma: bool = False
) -> tuple[Reading, ...]:
    """Each different way to take the text that has the shape wanted."""
    readings: dict[tuple[Value, ...], Reading] = {}
    failures = []
    for spelling in dict.fromkeys(_spellings(_final_answer(text), shape, decimal_comma)):
        try:
            reading = _reading(spelling, e_is_taken)
        except (Unreadable, MathError) as failure:
            failures.append(str(failure))
            continue
        if reading.shape == tuple(size for size in shape if size > 1):
            readings.setdefault(reading.values, reading)
        else:
            failures.append(f"I need {describe(shape)}, and that is {describe(reading.shape)}")
    if not readings:
        raise Unreadable(failures[0])
    return tuple(readings.values())


def describe(shape: Shape) -> str:
    if len(shape) == 2:
        return f"a {shape[0]}×{shape[1]} matrix"
    return f"a list of {shape[0]} numbers" if shape else "one number"


def _spellings(text: str, shape: Shape, decimal_comma: bool) -> Iterator[str]:
    """Commas and spaces each have several meanings. Yield the text under every one."""
    text = re.sub(r"(?<=[0-9)]) ?[xX] ?(?=[0-9(.]|-[0-9])", "*", text)
    with_points = re.sub("(?<=[0-9]),(?=[0-9])", ".", text)
    if not shape:
        yield re.sub(r"^(-?) ?([0-9]+) ([0-9]+/[0-9]+)$", r"\1(\2+\3)", with_points)
        yield text
        if not decimal_comma and re.fullmatch(r"-?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?", text):
            yield text.replace(",", "")
        return
    for spelling in (text, with_points):
        yield spelling
        yield re.sub(r"(?<=[0-9)\].%]) (?=[+-]?[0-9.(\[A-Za-z])|(?<=\])(?=\[)", ",", spelling)


def _reading(text: str, e_is_taken: bool) -> Reading:
    formula = parse(text)
    if formula.names == ("e",) and re.search(r"e ?\^", text):
        if e_is_taken:
            raise Unreadable("e has its own meaning here; put in its number, or write exp(…)")
        formula = substitute(formula, {"e": call("exp", 1)})
    if formula.names:
        name = formula.names[0]
        if name.lower() in FUNCTIONS:
            raise Unreadable(f"{name} needs brackets, as in {name}(2)")
        raise Unreadable(f"I need numbers, and '{name}' is not one")
    entries, shape = _flattened(formula)
    typed = [piece.strip() for piece in re.split(r"[,;]", re.sub(r"[\[\]()]", "", text))]
    figures = map(_figures, typed) if len(typed) == len(entries) else [None] * len(entries)
    values = tuple(evaluate(_without_lists(entry), {}) for entry in entries)
    return Reading(formula, values, shape, tuple(figures))


def _flattened(formula: Formula) -> tuple[list[Formula], Shape]:
    if not (isinstance(formula, Op) and formula.op == "list"):
        return [formula], ()
    rows = [_flattened(item) for item in formula.args]
    if len({shape for _, shape in rows}) > 1 or len(rows[0][1]) > 1:
        raise Unreadable("every row needs the same count of numbers")
    return [entry for entries, _ in rows for entry in entries], (len(rows), *rows[0][1])


def _figures(text: str) -> int | None:
    if not (found := _PLAIN_NUMBER.fullmatch(text)):
        return None
    digits = (found[1] + found[2]).lstrip("0")
    # The zeros of 1300 only hold places, but someone who types 10 means ten.
    return len(digits) if found[2] else max(len(digits.rstrip("0")), min(2, len(digits)))


def read_array(text: str) -> tuple[list[Formula], Shape]:
    """A key from a file: one formula, or a list or matrix of them, row by row."""
    if re.fullmatch(r"[-0-9 ]*[0-9][, ][0-9][0-9/,.]*", cleaned := _normalised(text)):
        return [Num(read_number(cleaned))], ()
    entries, shape = _flattened(parse(cleaned))
    return [_without_lists(entry) for entry in entries], shape


def read_number(text: str) -> Value:
    """One number from a file."""
    readings = read_numbers(text)
    if len(readings) > 1:
        raise Unreadable("its comma could mark thousands or decimals; leave it out or use a point")
    return readings[0].values[0]
