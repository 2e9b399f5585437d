"""Finding the symbols in a sentence, such as w₁₁ or η, so that they can be set as in a formula."""

import re
from collections.abc import Iterator
from typing import Literal
from unicodedata import normalize

Role = Literal["text", "variable", "subscript", "superscript"]

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LOWERED = "₀-₎ₐ-ₜᵢⱼ"
_RAISED = "⁰¹²³⁴-ⁿᵀᵗᵏ"
_LETTER = "A-Za-zα-ω"
_SYMBOL = re.compile(
    r"(?P<text>\b[A-Z](?: [A-Z]\b){2,})|"  # An order, such as C B A D.
    rf"(?P<subscript>[{_LOWERED}]+)|(?P<superscript>[{_RAISED}]+)"
    rf"|(?<![^\W\d{_LOWERED}{_RAISED}½])(?<!['’.\\])(?P<variable>"
    # Before an index or a sign, any letter is a symbol. Elsewhere a, A and I may be words.
    rf"[{_LETTER}]{{1,2}}(?=[{_LOWERED}ᵀ])|[{_LETTER}](?=[{_RAISED}]|\s[=≈+−·×]\s|[.,]\s|$)"
    rf"|(?:[α-ω][A-Za-z]|(?![aAI])[{_LETTER}])\u0302?(?![\w'’]|\.\w))"
)


def printable(text: str) -> str:
    """Without the control characters, which XML cannot hold."""
    return _UNPRINTABLE.sub("", text)


def runs(text: str) -> Iterator[tuple[Role, str]]:
    text = printable(text)
    done = 0
    for found in _SYMBOL.finditer(text):
        if found.start() > done:
            yield "text", text[done : found.start()]
        if found["text"] or found["variable"]:
            yield "text" if found["text"] else "variable", found[0]
        else:
            yield "subscript" if found["subscript"] else "superscript", normalize("NFKC", found[0])
        done = found.end()
    if done < len(text):
        yield "text", text[done:]
