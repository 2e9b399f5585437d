"""Formulas as text. Brackets are decided once, and a Style supplies each format's symbols."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.notation.formula import Formula, Name, Num, Op
from backprop_tutor.notation.functions import FUNCTIONS, function_label
from backprop_tutor.notation.labels import SUPERSCRIPTS
from backprop_tutor.notation.numbers import in_full
from backprop_tutor.notation.symbols import symbol


class Binding(IntEnum):
    """How tightly a piece of text holds together."""

    SUM = 0
    NEGATIVE = 1
    QUOTIENT = 2
    PRODUCT = 3
    POWER = 4
    ATOM = 5


Piece = tuple[str, Binding]


@dataclass(frozen=True)
class Style:
    """Prints formulas for screens, in a notation. Other formats override the signs that differ."""

    notation: Notation

    minus = "−"
    times_between_names = " · "
    times_between_numbers = " × "
    matrix_times = " @ "
    entrywise_times = " ⊙ "

    def text(self, formula: Formula) -> str:
        has_names = isinstance(formula, Op) and formula.names
        times = self.times_between_names if has_names else self.times_between_numbers
        return self._piece(formula, times)[0]

    def name(self, name: str) -> Piece:
        shown = self.notation.label(name)
        return shown, Binding.PRODUCT if symbol(name).is_gradient or " " in shown else Binding.ATOM

    def digits(self, digits: str) -> Piece:
        """A number without its sign, such as 0.25 or 1.5e-7."""
        return digits.replace("-", self.minus), Binding.PRODUCT if "e" in digits else Binding.ATOM

    def bracket(self, text: str) -> str:
        return f"({text})"

    def fraction(self, top: Piece, bottom: Piece) -> Piece:
        above, below = self.within(top, Binding.NEGATIVE), self.within(bottom, Binding.POWER)
        slash = "/" if above.isdigit() and below.isdigit() else " / "
        is_negative = top[1] == Binding.NEGATIVE
        return above + slash + below, Binding.NEGATIVE if is_negative else Binding.QUOTIENT

    def power(self, base: str, exponent: Piece) -> str:
        if exponent[0].isdecimal():
            return base + exponent[0].translate(SUPERSCRIPTS)
        return f"{base}^{self.within(exponent, Binding.ATOM)}"

    def function_name(self, name: str) -> str:
        return self.notation.letter_for(name) or function_label(name)

    def function(self, name: str, args: Sequence[str]) -> str:
        return f"{self.function_name(name)}({', '.join(args)})"

    def orthogonal_factor(self) -> str:
        return f"{self.name('U')[0]}{self.name('V')[0]}ᵀ"

    def transposed(self, array: Piece) -> Piece:
        return self.within(array, Binding.ATOM) + "ᵀ", Binding.POWER

    def keyword(self, word: str, value: str) -> str:
        return f"{word}={value}"

    def array(self, rows: Sequence[Sequence[str]]) -> str:
        """A matrix, or a vector if there is one row."""
        inner = [f"[{', '.join(row)}]" for row in rows]
        return inner[0] if len(rows) == 1 else f"[{', '.join(inner)}]"

    def within(self, piece: Piece, needed: Binding) -> str:
        return piece[0] if piece[1] >= needed else self.bracket(piece[0])

    def _piece(self, formula: Formula, times: str, *, follows_sign: bool = False) -> Piece:
        if isinstance(formula, Name):
            return self.name(formula.name)
        if isinstance(formula, Num):
            return self._number(in_full(formula.value))
        assert isinstance(formula, Op)
        if formula.op == "+":
            return self._sum(formula.args, times), Binding.SUM
        if formula.op == "list":
            return self._list(formula, times), Binding.ATOM
        if formula.op == "orthogonal":
            row, column = (self.text(arg) for arg in formula.args[1:])
            return f"{self.orthogonal_factor()}[{row},{column}]", Binding.ATOM
        match formula:
            case Op("keyword", (Op(word), value)):
                return self.keyword(word, self.text(value)), Binding.ATOM
            case Op("matmul" | "multiply"):
                return self._array_product(formula, times)
        pieces = [self._piece(arg, times) for arg in formula.args]
        match formula.op:
            case "transpose":
                return self.transposed(pieces[0])
            case "index":
                places = ",".join(text for text, _ in pieces[1:])
                return f"{self.within(pieces[0], Binding.ATOM)}[{places}]", Binding.ATOM
            case "stretch" | "open":
                return ":".join(text for text, _ in pieces), Binding.ATOM
            case "neg":
                return self.minus + self.within(pieces[0], Binding.QUOTIENT), Binding.NEGATIVE
            case "*":
                leads_with_minus = pieces[0][1] == Binding.NEGATIVE and not follows_sign
                factors = [self.within(piece, Binding.PRODUCT) for piece in pieces]
                if leads_with_minus:
                    return times.join([pieces[0][0], *factors[1:]]), Binding.NEGATIVE
                return times.join(factors), Binding.PRODUCT
            case "/" | "direction":
                return self.fraction(*pieces)
            case "<" | "<=" | "==" | "!=" | ">=" | ">" | "and" | "or":
                return f" {formula.op} ".join(text for text, _ in pieces), Binding.SUM
            case "zero_at":
                return pieces[1]
            case "^":
                return self.power(self.within(pieces[0], Binding.ATOM), pieces[1]), Binding.POWER
        return self.function(formula.op, [text for text, _ in pieces]), Binding.ATOM

    def _array_product(self, product: Op, times: str) -> Piece:
        """Few readers know whether @ or ⊙ comes first, so brackets say."""
        first, *others = product.args
        is_run = isinstance(first, Op) and first.op == product.op
        start = self._piece(first, times)
        texts = [start[0] if is_run else self.within(start, Binding.PRODUCT)]
        for other in others:
            is_scaled = isinstance(other, Op) and other.op == "*"
            needed = Binding.ATOM if is_scaled else Binding.PRODUCT
            texts.append(self.within(self._piece(other, times), needed))
        sign = self.matrix_times if product.op == "matmul" else self.entrywise_times
        return sign.join(texts), Binding.QUOTIENT

    def _number(self, text: str) -> Piece:
        top, _, bottom = text.lstrip("-").partition("/")
        piece = self.fraction(self.digits(top), self.digits(bottom)) if bottom else self.digits(top)
        return (self.minus + piece[0], Binding.NEGATIVE) if text[0] == "-" else piece

    def _sum(self, terms: Sequence[Formula], times: str) -> str:
        text = self.within(self._piece(terms[0], times), Binding.NEGATIVE)
        for term in terms[1:]:
            operator = "+"
            if isinstance(term, Op) and term.op == "neg":
                operator, term = self.minus, term.args[0]
            piece = self._piece(term, times, follows_sign=True)
            text += f" {operator} {self.within(piece, Binding.QUOTIENT)}"
        return text

    def _list(self, items: Op, times: str) -> str:
        nested = [row.args for row in items.args if isinstance(row, Op) and row.op == "list"]
        rows = nested if len(nested) == len(items.args) else [items.args]
        return self.array([[self._piece(item, times)[0] for item in row] for row in rows])


class _Source(Style):
    """What a person would type, and what the reader reads back."""

    minus = "-"
    times_between_names = times_between_numbers = "*"

    def name(self, name: str) -> Piece:
        return name if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) else f"`{name}`", Binding.ATOM

    def power(self, base: str, exponent: Piece) -> str:
        return f"{base}^{self.within(exponent, Binding.ATOM)}"

    def function(self, name: str, args: Sequence[str]) -> str:
        return f"{name}({', '.join(args)})"

    def transposed(self, array: Piece) -> Piece:
        return self.function("transpose", [array[0]]), Binding.ATOM


class _InProse(Style):
    """Prints placeholders for the symbols, which are written in a notation later."""

    def name(self, name: str) -> Piece:
        return f"{{@{name}}}", super().name(name)[1]

    def function_name(self, name: str) -> str:
        function = FUNCTIONS.get(name.removesuffix("_slope"))
        if function and function.is_activation:
            return f"{{@{name}|{function_label(name)}}}"
        return function_label(name)


PLAIN = Style(USUAL)
"""For numbers alone. A question's symbols are printed by its own `style`."""
IN_PROSE = _InProse(USUAL)
SOURCE = _Source(USUAL)
