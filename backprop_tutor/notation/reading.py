"""From text to formulas and values."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from backprop_tutor.errors import Unreadable
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.notation.formula import UNITY, Formula, Name, Num, Op, call, number, substitute
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.numbers import MathError, Value
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.spelling import final_answer, final_numbers, ids_typed, normalised
from backprop_tutor.notation.symbols import GREEK
from backprop_tutor.notation.typed_symbols import not_a_symbol, with_symbols_quoted
from backprop_tutor.notation.written.strict import SCALAR_FUNCTIONS, parse, parse_condition

Shape = tuple[int, ...]

_E = Name("e")
_PLAIN_NUMBER = re.compile(
    r"[+-]? ?([0-9]*)\.?([0-9]*)(?:[eE][+-]?[0-9]+| ?%| ?\* ?10\^[+-]?[0-9]+)?"
)
_BRACKETLESS = "ln|log|exp|sqrt|sigmoid|relu|sech|(?:sin|cos|tan)h?"
_BRACKETLESS_CALL = re.compile(
    rf"(?i)(?<![A-Z_])((?:{_BRACKETLESS})(?:\^2|\^\(2\))?)(?: ([A-Z]\w*+)|(?<![2)]) ?([0-9.]++))"
    rf"(?= ?(?:[-+*)]|$)| (?:{_BRACKETLESS})\b)"
)
_TIMES_AS_X = re.compile(r"(?<=[\w)]) x (?=[\w(])")


def _has_list(formula: Formula) -> bool:
    return any(isinstance(part, Op) and part.op == "list" for part in formula.walk())


def _without_lists(formula: Formula) -> Formula:
    if _has_list(formula):
        raise Unreadable("a comma or semicolon does not belong there; decimals take a point")
    return formula


@lru_cache(maxsize=4096)
def read_formula(text: str) -> Formula:
    """A formula from a file or a generator, with its names taken exactly as written."""
    return _without_lists(parse(normalised(text)))


def read_condition(text: str) -> Formula:
    return _without_lists(parse_condition(normalised(text)))


def read_name(text: str) -> str:
    """A name as formulas spell it, so that β₁ and beta1 are the same."""
    return normalised(text)


def read_typed_formula(
    text: str, symbols: Collection[str], activation: str = "", notation: Notation = USUAL
) -> Formula:
    """A student's formula, in the symbols given. `activation` is what g(z) may stand for."""
    names = {notation.typed(name): name for name in symbols}
    text = _with_activation_named(final_answer(text), activation, notation.activation, names)
    text = _BRACKETLESS_CALL.sub(r"\1(\2\3)", text)
    try:
        return _in_ids(text, names, notation)
    except Unreadable:
        with_usual = {typed: name for name in symbols for typed in ids_typed(name, notation)}
        if with_usual != names:
            with suppress(Unreadable):
                return _in_ids(text, with_usual, notation)
        raise


def _with_activation_named(text: str, function: str, letter: str, symbols: Collection[str]) -> str:
    """g(z) as relu(z), if the notation has g for the activation and no symbol is called that."""
    if not letter or not function or letter in symbols:
        return text
    ways = "|".join({letter, GREEK.get(letter, letter)})
    call_of_it = rf"(?:{ways})(?=(?:['′]|\^\{{?'\}}?)? ?\()"

    def named(found: re.Match[str]) -> str:
        is_a_function = found[0].lower() in SCALAR_FUNCTIONS
        return found[0] if is_a_function else f"{found[1]}{' ' * bool(found[1])}{function}"

    return re.sub(rf"(?<![A-Za-z])([A-Za-z]*?){call_of_it}", named, text)


def _in_ids(text: str, symbols: Mapping[str, str], notation: Notation) -> Formula:
    if "e" in symbols and re.search(r"(?<![A-Za-z_0-9])[0-9.]+e[+-]?[0-9]", text):
        raise Unreadable("the e could be a symbol or a power of ten; put a * before it")
    if not any(symbol.lower() == "x" for symbol in symbols):
        text = _TIMES_AS_X.sub("*", text)
    elif len(_TIMES_AS_X.findall(text)) > 1 and "*" not in text:
        raise Unreadable("x is a symbol here, so write * for times")
    may_be_euler = "e" not in symbols or _has_sigmoids_denominator(text)
    formula = _without_lists(parse(with_symbols_quoted(text, symbols, notation)))
    formula = with_exp(formula, lambda power: may_be_euler and bool(power.names))
    if "e" in formula.names and "e" not in symbols:
        raise not_a_symbol("e", symbols)
    renamed = {typed: Name(name) for typed, name in symbols.items() if typed != name}
    return substitute(formula, renamed) if renamed else formula


def _has_sigmoids_denominator(text: str) -> bool:
    return "(1+e^" in text.replace(" ", "")


def with_exp(formula: Formula, is_euler: Callable[[Formula], bool]) -> Formula:
    """e^x as exp(x), for each power x that `is_euler` holds for. An e on its own is e^1."""
    match formula:
        case Name("e") if is_euler(UNITY):
            return call("exp", 1)
        case Op("^", (Name("e"), power)):
            power = with_exp(power, is_euler)
            return call("exp", power) if is_euler(power) else call("^", _E, power)
        case Op(op, args):
            return Op(op, tuple(with_exp(arg, is_euler) for arg in args))
    return formula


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
    """Each different way to take a student's text that has the shape wanted."""
    text = _BRACKETLESS_CALL.sub(r"\1(\2\3)", final_numbers(text))
    spellings = _list_spellings(text) if shape else _number_spellings(text, decimal_comma)
    return _readings(spellings, shape, e_is_taken)


def _readings(spellings: Iterable[str], shape: Shape, e_is_taken: bool) -> tuple[Reading, ...]:
    readings: dict[tuple[Value, ...], Reading] = {}
    misshapen, failures = [], []
    for spelling in dict.fromkeys(spellings):
        try:
            reading = _reading(spelling, e_is_taken)
        except (Unreadable, MathError) as failure:
            failures.append(str(failure))
            continue
        if reading.shape == tuple(size for size in shape if size > 1):
            readings.setdefault(reading.values, reading)
        else:
            turned = ", so check for a transpose" * (reading.shape == shape[::-1] != shape)
            misshapen.append(
                f"I need {describe(shape)}, and that is {describe(reading.shape)}{turned}"
            )
    if not readings:
        raise Unreadable((misshapen or failures)[0])
    return tuple(readings.values())


def describe(shape: Shape) -> str:
    if len(shape) == 2:
        return f"a {shape[0]}×{shape[1]} matrix"
    return f"a list of {shape[0]} numbers" if shape else "one number"


def _with_points(text: str) -> str:
    return re.sub("(?<=[0-9]),(?=[0-9])", ".", text)


def _number_spellings(text: str, decimal_comma: bool) -> Iterator[str]:
    """Commas and spaces each have several meanings. Yield the text under every one."""
    if not (text.startswith("[") and text.endswith("]")):
        yield re.sub(r"^(-?) ?([0-9]+) ([0-9]+/[0-9]+)$", r"\1(\2+\3)", _with_points(text))
    yield text
    if re.fullmatch(r"-?[0-9]*[.,](?:[0-9]{3} )+[0-9]{1,3}", text):
        yield _with_points(text.replace(" ", ""))
    yield re.sub(r"^(-?[0-9.]+)e\^\(?([+-]?[0-9]+)\)?$", r"\1e\2", text)
    for gap, point in [(",", "."), *([(".", ","), (" ", ",")] if decimal_comma else [])]:
        if re.fullmatch(rf"-?[1-9][0-9]{{0,2}}([{gap}][0-9]{{3}})+([{point}][0-9]+)?", text):
            yield text.replace(gap, "").replace(point, ".")


def _list_spellings(text: str) -> Iterator[str]:
    """Entries may be parted by spaces too, and those of a shape by ×."""
    if found := re.fullmatch(r"([0-9]+) ?(?:\*|by) ?([0-9]+)", text):
        yield f"{found[1]}, {found[2]}"
    for spelling in (text, _with_points(text)):
        yield spelling
        yield _with_commas(spelling)


def _with_commas(text: str) -> str:
    return re.sub(r"(?<=[0-9)\].%]) (?=[+-]?[0-9.(\[A-Za-z])|(?<=\])(?=\[)", ",", text)


def _reading(text: str, e_is_taken: bool) -> Reading:
    def is_euler(power: Formula) -> bool:
        if power == UNITY and re.search(r"[0-9.] ?e(?![\^0-9A-Za-z])", text):
            return False
        could_be_residual = e_is_taken and power in (UNITY, number(2))
        return not could_be_residual or _has_sigmoids_denominator(text)

    formula = with_exp(parse(text), is_euler)
    entries, shape = _flattened(formula)
    for name in (name for entry in entries for name in entry.names):
        if name == "e" and e_is_taken:
            raise Unreadable("I need a number, so put in the value of e (Euler's is exp(1))")
        if name.lower() in FUNCTIONS:
            raise not_a_symbol(name, ())
        raise Unreadable(f"I need numbers, and '{name[:40]}' is not one")
    typed = [piece.strip() for piece in re.split(r"[,;]", re.sub(r"[\[\]()]", "", text))]
    figures = map(_figures, typed) if len(typed) == len(entries) else [None] * len(entries)
    values = tuple(evaluate(_without_lists(entry), {}) for entry in entries)
    return Reading(formula, values, shape, tuple(figures))


def _flattened(formula: Formula) -> tuple[list[Formula], Shape]:
    """Its entries row by row, with any sums, multiples and transposes of arrays carried out."""
    match formula:
        case Op("list", items):
            rows = [_flattened(item) for item in items]
            if len({shape for _, shape in rows}) > 1 or len(rows[0][1]) > 1:
                raise Unreadable("every row needs the same count of numbers")
            return [entry for entries, _ in rows for entry in entries], (len(rows), *rows[0][1])
        case Op("^", (array, Name("T"))) if _has_list(array):
            entries, shape = _flattened(array)
            width = shape[-1] if shape else 1
            return [entry for at in range(width) for entry in entries[at::width]], shape[::-1]
        case Op("+" | "neg" | "*" | "/" as op, args) if _has_list(formula):
            return _entry_by_entry(op, [_flattened(arg) for arg in args])
    return [formula], ()


def _entry_by_entry(
    op: str, args: list[tuple[list[Formula], Shape]]
) -> tuple[list[Formula], Shape]:
    shapes = [shape for _, shape in args]
    scales_one = sum(map(bool, shapes)) <= 1 and not (op == "/" and shapes[1])
    if not (len(set(shapes)) == 1 if op == "+" else scales_one):
        raise Unreadable("lists can only be added to each other, or scaled by a number")
    count = max(len(entries) for entries, _ in args)
    columns = (entries if shape else entries * count for entries, shape in args)
    return [Op(op, entry) for entry in zip(*columns, strict=True)], max(shapes)


def _figures(text: str) -> int | None:
    if not (found := _PLAIN_NUMBER.fullmatch(text)):
        return None
    digits = (found[1] + found[2]).lstrip("0")
    # The zeros of 1300 only hold places, but someone who types 10 means ten.
    return len(digits) if found[2] else max(len(digits.rstrip("0")), min(2, len(digits)))


def read_array(text: str) -> tuple[list[Formula], Shape]:
    """A key from a file: one formula, or a list or matrix of them, row by row."""
    if re.fullmatch(r"[-0-9 ]*[0-9][, ][0-9][0-9/,.]*", cleaned := normalised(text)):
        return [Num(read_number(cleaned))], ()
    is_spaced_list = re.fullmatch(r"\[[-+0-9./ ;\[\]]*\]", cleaned)
    entries, shape = _flattened(parse(_with_commas(cleaned) if is_spaced_list else cleaned))
    return [_without_lists(entry) for entry in entries], shape


@lru_cache(maxsize=4096)
def read_number(text: str) -> Value:
    """One number from a file, with no name before it or words after it."""
    readings = _readings(_number_spellings(normalised(text), False), (), e_is_taken=False)
    if len(readings) > 1 and "," in text:
        raise Unreadable("its comma could mark thousands or decimals; leave it out or use a point")
    if len(readings) > 1:
        raise Unreadable("its e could be Euler's number or a power of ten; write exp(-3) or 1e-3")
    return readings[0].values[0]
