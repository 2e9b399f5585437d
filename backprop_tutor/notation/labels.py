"""How a step's name is shown: dR/dw11 as ∂R/∂w₁₁, and W2_1_3 as W₂[1,3]."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

GREEK = {
    "alpha": "α",
    "beta": "β",
    "gamma": "γ",
    "delta": "δ",
    "epsilon": "ε",
    "eta": "η",
    "theta": "θ",
    "lambda": "λ",
    "mu": "μ",
    "rho": "ρ",
    "sigma": "σ",
}
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
SUPERSCRIPTS = str.maketrans("0123456789-()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁽⁾")


@dataclass(frozen=True)
class Lettering:
    """How one output format writes the pieces of a name."""

    letter: Callable[[str], str]
    words: Callable[[str], str]
    subscript: Callable[[str, str], str]
    example: Callable[[str, str], str]
    derivative: Callable[[str, str], str]
    hat: Callable[[str], str]
    space: str = " "


PLAIN_LETTERING = Lettering(
    letter=lambda letter: GREEK.get(letter, letter),
    words=lambda words: words,
    subscript=lambda base, digits: base + digits.translate(SUBSCRIPTS),
    example=lambda base, digits: base + f"({digits})".translate(SUPERSCRIPTS),
    derivative=lambda top, bottom: f"∂{top}/∂{bottom}",
    hat=lambda letter: letter + "\N{COMBINING CIRCUMFLEX ACCENT}",
)


def lettered(name: str, style: Lettering) -> str:
    def inner(piece: str) -> str:
        return lettered(piece, style)

    if found := re.fullmatch(r"d(\w+)/d(\w+)", name):
        return style.derivative(inner(found[1]), inner(found[2]))
    if found := re.fullmatch(r"(\w+)_t([0-9]+)", name):
        return f"{inner(found[1])}({found[2]})"
    if found := re.fullmatch(r"(clipped|clamped)_(?!g[0-9]*$)(.+)", name):
        return f"{style.words(found[1])}{style.space}{inner('g')}[{inner(found[2])}]"
    if found := re.fullmatch(r"(new|old|clipped|clamped)_(.+)", name):
        return style.words(found[1]) + style.space + inner(found[2])
    if found := re.fullmatch(r"(\w+)_ex([0-9]+)", name):
        return style.example(inner(found[1]), found[2])
    if found := re.fullmatch(r"([mvO]|[mv]hat)_([A-Za-z]\w*)", name):
        return f"{inner(found[1])}[{inner(found[2])}]"
    if found := re.fullmatch(r"([A-Za-z]+[0-9]+)((?:_[0-9]+)+)", name):
        return f"{inner(found[1])}[{found[2][1:].replace('_', ',')}]"
    if found := re.fullmatch(r"([A-Za-z]+)_?([0-9]+)", name):
        return style.subscript(inner(found[1]), found[2])
    if found := re.fullmatch(r"([A-Za-z])hat", name):
        return style.hat(found[1])
    if name in GREEK or re.fullmatch("[A-Za-z]", name):
        return style.letter(name)
    return style.words(name.replace("_", " ").strip())


@lru_cache(maxsize=4096)
def label(name: str) -> str:
    return lettered(name, PLAIN_LETTERING)
