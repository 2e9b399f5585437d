"""Maths for LaTeX and for Typst. Brackets are left to Style, so they match the screen's."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache

from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.labels import Lettering
from backprop_tutor.notation.printing import Binding, Piece, Style
from backprop_tutor.notation.symbols import GREEK, symbol

_LATEX_SPECIALS = re.compile(r"[\\{}$&#%^_~]")
_GREEK_NAMES = {letter: name for name, letter in GREEK.items()}
_LATEX_SHAPES = {"epsilon": "varepsilon"}


def typst_string(text: str) -> str:
    """A string literal. Typst reads no markup or code inside one."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


@lru_cache(maxsize=1024)
def _written(name: str, lettering: Lettering, notation: Notation) -> str:
    return lettering.written(symbol(name), notation.word)


class Typeset(Style, ABC):
    minus = "-"
    approximately: str
    _stacked: str
    _root: str
    _lettering: Lettering

    def name(self, name: str) -> Piece:
        return _written(name, self._lettering, self.notation), super().name(name)[1]

    def orthogonal_factor(self) -> str:
        return self.bracket(f"{self.name('U')[0]} {self.transposed(self.name('V'))[0]}")

    def digits(self, digits: str) -> Piece:
        mantissa, _, exponent = digits.partition("e")
        if not exponent:
            return digits, Binding.ATOM
        power = self.power("10", (exponent, Binding.ATOM))
        return mantissa + self.times_between_numbers + power, Binding.PRODUCT

    def fraction(self, top: Piece, bottom: Piece) -> Piece:
        return self._stacked % (top[0], bottom[0]), Binding.PRODUCT

    def function(self, name: str, args: Sequence[str]) -> str:
        if name == "sqrt":
            return self._root % args[0]
        shown = self.function_name(name)
        word = shown.removesuffix("′")
        letter = _GREEK_NAMES.get(word, word)
        head = self._lettering.letter(letter) if len(word) == 1 else self._lettering.words(word)
        return head + ("" if word == shown else "'") + self.bracket(", ".join(args))

    def transposed(self, array: Piece) -> Piece:
        mark = self._lettering.words("T"), Binding.ATOM
        return self.power(self.within(array, Binding.ATOM), mark), Binding.POWER

    def keyword(self, word: str, value: str) -> str:
        return f"{self._lettering.words(word)} = {value}"

    def array(self, rows: Sequence[Sequence[str]]) -> str:
        return f"[{', '.join(rows[0])}]" if len(rows) == 1 else self.matrix(rows)

    @abstractmethod
    def matrix(self, rows: Sequence[Sequence[str]]) -> str: ...

    def relation(self, sign: str) -> str:
        return self.approximately if sign == "≈" else sign

    def chain(self, name: str, stages: Sequence[tuple[str, str]]) -> str:
        """Such as a = b ≈ c, from the name and each sign with what follows it."""
        return " ".join([name, *(f"{self.relation(sign)} {text}" for sign, text in stages)])


class Latex(Typeset):
    times_between_names = r" \cdot "
    times_between_numbers = r" \times "
    matrix_times = r" \mathbin{@} "
    entrywise_times = r" \odot "
    approximately = r"\approx"
    _stacked = r"\dfrac{%s}{%s}"
    _root = r"\sqrt{%s}"
    _lettering = Lettering(
        letter=lambda name: rf"\{_LATEX_SHAPES.get(name, name)}" if name in GREEK else name,
        words=lambda words: rf"\text{{{_LATEX_SPECIALS.sub(' ', words)}}}",
        subscript=lambda base, digits: f"{base}_{{{digits}}}",
        example=lambda base, digits: f"{{{base}}}^{{({digits})}}",
        derivative=lambda top, bottom: rf"\dfrac{{\partial {top}}}{{\partial {bottom}}}",
        hat=lambda letter: rf"\hat{{{letter}}}",
        space=r"\,",
    )

    def bracket(self, text: str) -> str:
        return rf"\left({text}\right)"

    def power(self, base: str, exponent: Piece) -> str:
        return f"{{{base}}}^{{{exponent[0]}}}"

    def matrix(self, rows: Sequence[Sequence[str]]) -> str:
        cells = r" \\ ".join(" & ".join(row) for row in rows)
        return rf"\begin{{bmatrix}} {cells} \end{{bmatrix}}"


class Typst(Typeset):
    times_between_names = " dot "
    times_between_numbers = " times "
    matrix_times = ' class("binary", "@") '
    approximately = "approx"
    _stacked = "frac(%s, %s)"
    _root = "sqrt(%s)"
    _lettering = Lettering(
        letter=lambda name: GREEK.get(name, name),
        words=typst_string,
        subscript=lambda base, digits: f"attach({base}, br: {digits})",
        example=lambda base, digits: f"attach({base}, tr: ({digits}))",
        derivative=lambda top, bottom: f"frac(∂ {top}, ∂ {bottom})",
        hat=lambda letter: f"hat({letter})",
        space=" ",
    )

    def power(self, base: str, exponent: Piece) -> str:
        return f"attach({base}, tr: {exponent[0]})"

    def matrix(self, rows: Sequence[Sequence[str]]) -> str:
        return f"mat({'; '.join(', '.join(row) for row in rows)})"
