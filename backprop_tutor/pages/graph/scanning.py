"""A link's text as a formula. What the page has defined tells the symbols apart."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import count
from typing import NamedTuple, Protocol

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.arrays.grammar import parse_arrays
from backprop_tutor.notation.arrays.operations import Array, single
from backprop_tutor.notation.arrays.reader import MOST_READINGS, ArrayReader, OwnFunction
from backprop_tutor.notation.formula import Formula
from backprop_tutor.notation.grammar import NUMBER, Builder, Unreadable
from backprop_tutor.notation.numbers import Value
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.reading import with_exp
from backprop_tutor.pages.graph.ledger import CannotCheck, PageValue
from backprop_tutor.pages.graph.numerals import Numeral
from backprop_tutor.pages.text.names import (
    FUNCTION_WORDS,
    LETTER,
    as_shown,
    ends_of_symbols,
    index_letters,
    key_of,
    with_index,
)

_LONGEST_LINK = 20_000
_MOST_INDEX = 20
_WORDS = "|".join(sorted(FUNCTION_WORDS, key=len, reverse=True))
_FUNCTION = re.compile(
    rf"(?i:(log_\{{?(?:2|10|e)\}}?|{_WORDS}|σ))(\^\{{?2\}}?)?(\^\{{'\}}|')?"
    r"(?= ?[(\[]| [^\W_]|(?<=ln)\w|(?<=log)[a-z0-9])"
)
_NUMBER = re.compile(NUMBER)
_SUM = re.compile(r"Σ(?:_\{?([a-z])(?: ?= ?([0-9]+))?\}?)?(?:\^\{?(\w+)\}?)?")
_SPACED_LIST = re.compile(r"\[[-+0-9.eE/,; \v\n]*\]")
_TIMES_AS_X = re.compile(r"(?<=[^\s+*/·(-]) x (?=[^\s+*/·)-]|-[0-9])|(?<=[0-9)])x(?=[(-]*[0-9])")
_PASSED_ON = re.compile(r"(?:axis|dim|keepdims?|stride|padding|size|kernel_size) ?=|\.[a-z_0-9]+\(")
_TRANSPOSE = re.compile(r"\^\{T\}|\^T|\.T\b|'")
_INDEX = re.compile(r"\[[-+*0-9:, ]+\]")
_serials = count()


class Unknown(CannotCheck):
    def __init__(self, spelling: str) -> None:
        shown = as_shown(spelling)[:40]
        super().__init__(
            f"{shown} has no value or formula on this page. Add a line such as {shown} = …"
        )


class Names(Protocol):
    @property
    def first_index(self) -> int: ...

    def named(self, spelling: str) -> PageValue | None: ...

    def derivative_at(self, text: str, at: int) -> tuple[PageValue, int] | None: ...

    def function(self, spelling: str) -> tuple[OwnFunction, OwnFunction] | None: ...

    def value_called(self, spelling: str, arguments: str) -> PageValue | None: ...


class Read(NamedTuple):
    readings: list[Array]
    formula: Formula
    """In whole arrays, under the names that `uses` and the reader have for them."""
    reader: ArrayReader
    uses: Mapping[str, PageValue]


def read(text: str, names: Names, standing_for: Mapping[str, Array]) -> Read:
    """Raises TutorError. A function's arguments are `standing_for` its parameters."""
    if len(text) > _LONGEST_LINK:
        raise Unreadable(f"it is longer than {_LONGEST_LINK:,} characters")
    found, failure = list[Read](), None
    for spelling in _spellings(_with_commas(text)):
        try:
            found.append(_Scan(names, standing_for).read(spelling))
        except TutorError as error:
            failure = failure or error
    if not found:
        raise failure or AssertionError
    return found[0]._replace(readings=[r for one in found for r in one.readings][:MOST_READINGS])


def _spellings(text: str) -> list[str]:
    """An x may be a times sign, and it is more likely to be one between numbers."""
    if not (found := _TIMES_AS_X.search(text)):
        return [text]
    is_likely = text[found.end()] in "x(-0123456789"
    return [_TIMES_AS_X.sub("*", text), text][:: 1 if is_likely else -1]


def _with_commas(text: str) -> str:
    def listed(found: re.Match[str]) -> str:
        rows = re.sub(r"(?<=[0-9.]) *[\v\n]\s*(?=[-+0-9.])", ";", found[0])
        return re.sub(r"(?<=[0-9.]) +(?=[-+]?[0-9.])", ",", rows)

    text = re.sub(r"\]\s*[\v\n]\s*\[|\] ?\[(?=.*\] *\])", "],[", _SPACED_LIST.sub(listed, text))
    text = f"[{text}]" if re.fullmatch(r"\[[^\[\]]*\](?:,\[[^\[\]]*\])+", text) else text
    return re.sub(r"[,;] ?(?=[\])])", "", " ".join(text.split()))


def closing(text: str, at: int) -> int:
    """Just past the bracket that closes the one at `at`."""
    depth = 0
    for found in re.finditer(r"[(\[{]|([)\]}])", text[at:]):
        if not (depth := depth + (-1 if found[1] else 1)):
            return at + found.end()
    raise Unreadable("the brackets do not match")


def end_of_term(text: str, at: int) -> int:
    start = at
    while at < len(text) and text[at] not in ")]},":
        if text[at] in "+-" and text[start:at].strip() and text[:at].rstrip()[-1] not in "^*·/":
            break
        at = closing(text, at) if text[at] in "([{" else at + 1
    return at


@lru_cache(maxsize=256)
def _parsed(quoted: str) -> Formula:
    """With its names and numbers taken out, one line is much like another."""
    return with_exp(parse_arrays(quoted), lambda _: True)


def _value_of(digits: str) -> Value:
    """`read_number` would build a second parser, which takes longer than checking a short page."""
    return evaluate(Builder().numeral(digits), {})


@dataclass
class _Scan:
    names: Names
    standing_for: Mapping[str, Array]
    arrays: dict[str, Array] = field(default_factory=dict)
    uses: dict[str, PageValue] = field(default_factory=dict)
    functions: dict[str, OwnFunction] = field(default_factory=dict)

    def read(self, text: str) -> Read:
        formula = _parsed(self._quoted(text))
        reader = ArrayReader(self.arrays, self.names.first_index, self.functions)
        return Read(reader.readings(formula), formula, reader, self.uses)

    def _quoted(self, text: str) -> str:
        pieces, at = [], 0
        while at < len(text):
            piece, at = self._next(text, at)
            pieces.append(piece)
        return "".join(pieces)

    def _token(self, array: Array | PageValue) -> str:
        name = f"#{len(self.arrays)}"
        self.arrays[name] = array.cells if isinstance(array, PageValue) else array
        self.uses |= {name: array} if isinstance(array, PageValue) else {}
        return f" `{name}` "

    def _next(self, text: str, at: int) -> tuple[str, int]:
        if found := _NUMBER.match(text, at):
            return self._number(text, found)
        if found := _TRANSPOSE.match(text, at):
            return "'", found.end()
        if found := _PASSED_ON.match(text, at):
            return found[0], found.end()
        if found := _SUM.match(text, at):
            end = end_of_term(text, found.end())
            return self._sum(text[found.end() : end], *found.groups()), end
        if derivative := self.names.derivative_at(text, at):
            return self._indexed(derivative[0], text, derivative[1])
        if re.match(rf"{LETTER}|[∂∇]", text[at]):
            return self._word(text, at)
        if text[at] in "`#\\":
            raise Unreadable(
                f"I do not know {re.split('[^A-Za-z]', text[at + 1 :])[0][:30] or text[at]}"
            )
        return {"·": "*", "{": "(", "}": ")"}.get(text[at], text[at]), at + 1

    def _number(self, text: str, found: re.Match[str]) -> tuple[str, int]:
        if re.match(r" [0-9.]", text[found.end() : found.end() + 2]):
            raise Unreadable("two numbers stand side by side; put + or * between them")
        value = _value_of(found[0])
        if text.endswith(("^", "^{"), 0, found.start()) and value.is_Integer:
            return f"({found[0]})", found.end()
        token = self._token(single(Numeral(value, Decimal(found[0]), next(_serials))))
        is_per_cent = text.startswith("%", found.end())
        return f"({token}/100)" if is_per_cent else token, found.end() + is_per_cent

    def _word(self, text: str, at: int) -> tuple[str, int]:
        """The longest name or function that leaves the rest of the word readable."""
        for piece, end in self._candidates(text, at):
            if not re.match(rf"{LETTER}|[_0-9]", text[end : end + 1]):
                return piece, end
            with suppress(Unknown):
                if re.match(LETTER, text[end]):
                    more, end = self._next(text, end)
                    return piece + more, end
        if text[at] == "e" and not text[at + 1 : at + 2].isalnum():
            return " e ", at + 1
        word = re.compile(r"[∂∇]?\(?[^\s^+*/·(),\]-]*").match(text, at)
        raise Unknown(word[0].replace("(", "") if word and word[0] else text[at])

    def _candidates(self, text: str, at: int) -> Iterator[tuple[str, int]]:
        function = _FUNCTION.match(text, at)
        if re.compile(r"e\^(?!\{?2\}?(?![\w.]))").match(text, at) and not self._is_a_name(text, at):
            yield " e ", at + 1
        for end in ends_of_symbols(text, at):
            spelling = text[at:end]
            if function and end <= function.end() and not self.names.function(spelling):
                is_called = text[function.end() :].lstrip().startswith("(") and len(spelling) > 1
                if is_called or end < function.end() or not self.names.named(spelling):
                    yield self._call(text, function)
                    function = None
            if found := self._symbol(text, at, end):
                yield found

    def _is_a_name(self, text: str, at: int) -> bool:
        return any(
            end > at + 2 and self.names.named(text[at:end]) for end in ends_of_symbols(text, at)
        )

    def _symbol(self, text: str, at: int, end: int) -> tuple[str, int] | None:
        spelling = text[at:end]
        if (array := self.standing_for.get(key_of(spelling))) is not None:
            return self._token(array), end
        if call := re.compile(r"('|\^\{'\})? ?\(").match(text, end):
            last = closing(text, call.end() - 1)
            arguments = text[call.end() : last - 1]
            if not call[1] and (value := self.names.value_called(spelling, arguments)):
                return self._token(value), last
            if function := self.names.function(spelling):
                name = f"`{key_of(spelling)}`"
                self.functions[name], self.functions[f"{name}'"] = function
                prime = "'" * bool(call[1])
                return f" {name}{prime}({self._quoted(arguments)})", last
        quantity = self.names.named(spelling)
        return self._indexed(quantity, text, end) if quantity else None

    def _indexed(self, quantity: PageValue, text: str, end: int) -> tuple[str, int]:
        token = self._token(quantity)
        if quantity.cells.size > 1 and _INDEX.match(text, end):
            last = closing(text, end)
            return f"{token}.{text[end:last]}", last
        return token, end

    def _call(self, text: str, found: re.Match[str]) -> tuple[str, int]:
        word = re.sub(r"^log_\{?(?:e|([0-9]+))\}?$", r"log\1", found[1]).replace("σ", "sigmoid")
        start = " " + word + "^2" * bool(found[2]) + "'" * bool(found[3])
        at = found.end() + text.startswith(" ", found.end())
        if text[at] in "([":
            end = closing(text, at)
            inside = text[at:end] if text[at] == "[" else text[at + 1 : end - 1]
            index = _INDEX.match(text, end)
            last = index.end() if index else end
            return f"{start}({self._quoted(inside)}){'.' * bool(index)}{text[end:last]}", last
        argument, end = self._next(text, at)
        return f"{start}({argument})", end

    def _sum(self, term: str, letter: str | None, first: str | None, last: str | None) -> str:
        """Over the index's stated range, or else over every value that the page has a name for."""
        letter = letter or next(iter(index_letters(term)), None)
        if not letter or with_index(term, letter, 0) == term:
            return f" sum({self._quoted(term)})"
        terms, failure = [], None
        for value in range(
            int(first or 0), min(int(last), 200) + 1 if last and last.isdecimal() else _MOST_INDEX
        ):
            try:
                terms.append(self._quoted(with_index(term, letter, value)))
            except Unknown as error:
                failure = error if value <= 1 else failure or error
                if terms or (last and last.isdecimal()):
                    break
        if failure and (not terms or (last and last.isdecimal())):
            raise failure
        return f"({' + '.join(f'({one})' for one in terms)})"
