"""How a symbol is shown, and so how it may be typed: dR/dw11 as ∂R/∂w₁₁, W2_1_3 as W₂[1,3]."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from backprop_tutor.notation.symbols import GREEK, Symbol

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
SUPERSCRIPTS = str.maketrans("0123456789-()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁽⁾")


@dataclass(frozen=True, eq=False)
class Lettering:
    """Writes a symbol from its record, with one output format's way of writing each piece."""

    letter: Callable[[str], str]
    words: Callable[[str], str]
    subscript: Callable[[str, str], str]
    example: Callable[[str, str], str]
    derivative: Callable[[str, str], str]
    hat: Callable[[str], str]
    space: str = " "

    def written(self, value: Symbol, rename: Callable[[str], str]) -> str:
        """Returns the symbol as text. `rename` gives the notation's name for each usual letter."""
        if value.by:
            top = self.written(replace(value, by=None), rename)
            return self.derivative(top, self.written(value.by, rename))
        text = self._stem(value.stem, rename)
        if value.subscript:
            text = self.subscript(text, value.subscript)
        if value.owner:
            text += f"[{self.written(value.owner, rename)}]"
        elif value.indices:
            text += f"[{','.join(value.indices)}]"
        if value.entry:
            text += f"[{','.join(map(str, value.entry))}]"
        if value.example:
            text = self.example(text, value.example)
        if value.stage:
            text = self.words(value.stage) + self.space + text
        return f"{text}({value.time})" if value.time else text

    def _stem(self, stem: str, rename: Callable[[str], str]) -> str:
        words = [rename(word) for word in stem.split("_")]
        if len(words) == 1 and (shown := self._letter(words[0])):
            return shown
        renamed = zip(stem.split("_"), words, strict=True)
        words = [old if new == old else ON_SCREEN._letter(new) for old, new in renamed]
        return self.words(" ".join(words).strip())

    def _letter(self, word: str) -> str:
        """Empty for a word that is not a letter."""
        if word in GREEK or re.fullmatch("[A-Za-z]", word):
            return self.letter(word)
        under = self._letter(word.removesuffix("hat")) if word.endswith("hat") else ""
        return under and self.hat(under)


ON_SCREEN = Lettering(
    letter=lambda letter: GREEK.get(letter, letter),
    words=lambda words: words,
    subscript=lambda base, digits: base + digits.translate(SUBSCRIPTS),
    example=lambda base, digits: base + f"({digits})".translate(SUPERSCRIPTS),
    derivative=lambda top, bottom: f"∂{top}/∂{bottom}",
    hat=lambda letter: letter + "\N{COMBINING CIRCUMFLEX ACCENT}",
)
