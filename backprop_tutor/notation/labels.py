"""How a symbol is shown, and so how it may be typed: dR/dw11 as ∂R/∂w₁₁, W2_1_3 as W₂[1,3]."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from backprop_tutor.notation.symbols import GREEK, Symbol, symbol

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
SUPERSCRIPTS = str.maketrans("0123456789-()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁽⁾")


@dataclass(frozen=True)
class Notation:
    """Writes a symbol from its record, with one output format's way of writing each piece."""

    letter: Callable[[str], str]
    words: Callable[[str], str]
    subscript: Callable[[str, str], str]
    example: Callable[[str, str], str]
    derivative: Callable[[str, str], str]
    hat: Callable[[str], str]
    space: str = " "

    def written(self, value: Symbol) -> str:
        if value.by:
            return self.derivative(self.written(replace(value, by=None)), self.written(value.by))
        text = self._stem(value.stem)
        if value.subscript:
            text = self.subscript(text, value.subscript)
        if value.indices or value.owner:
            text += f"[{self.written(value.owner) if value.owner else ','.join(value.indices)}]"
        if value.entry:
            text += f"[{','.join(map(str, value.entry))}]"
        if value.example:
            text = self.example(text, value.example)
        if value.stage:
            text = self.words(value.stage) + self.space + text
        return f"{text}({value.time})" if value.time else text

    def _stem(self, stem: str) -> str:
        if stem in GREEK or re.fullmatch("[A-Za-z]", stem):
            return self.letter(stem)
        if re.fullmatch("[A-Za-z]hat", stem):
            return self.hat(stem[0])
        return self.words(stem.replace("_", " ").strip())


ON_SCREEN = Notation(
    letter=lambda letter: GREEK.get(letter, letter),
    words=lambda words: words,
    subscript=lambda base, digits: base + digits.translate(SUBSCRIPTS),
    example=lambda base, digits: base + f"({digits})".translate(SUPERSCRIPTS),
    derivative=lambda top, bottom: f"∂{top}/∂{bottom}",
    hat=lambda letter: letter + "\N{COMBINING CIRCUMFLEX ACCENT}",
)


@lru_cache(maxsize=4096)
def label(name: str) -> str:
    return ON_SCREEN.written(symbol(name))
