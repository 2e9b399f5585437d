"""How people spell a name. w_{11}, w11 and w₁₁ have one key, and so do w(new), w' and w⁺."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from backprop_tutor.notation.arrays.grammar import ARRAY_FUNCTIONS, FUNCTION_ALIASES
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.labels import SUBSCRIPTS, SUPERSCRIPTS

LETTER = "[A-Za-zα-ωΑ-ΡΤ-Ω]"
NEW = "+"
"""Ends the key of a value after its update."""

_BRACES = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
_PIECE = (
    rf"_{_BRACES}|_?[0-9]++(?!\.[0-9])|_?{LETTER}|_(?!\w)|_\(\w+\)|\^{_BRACES}"
    rf"|\^(?:\([\w+]+\)|\[\w+\]|[0-9]++(?!\.[0-9])|new|old|[+*](?![\w(])|{LETTER})"
    r"|\[(?:[0-9]+(?:, ?[0-9]+)*|[^\W\d](?:[\w{}]|\[[0-9,]+\]|\^\{\([0-9]+\)\})*+)\]"
    r"| ?\((?:new|old|updated|t ?\+ ?1)\)|\([0-9]+\)|'|\.grad\b"
)
SYMBOL = rf"(?:(?:new|old|clipped|clamped)\s{{1,40}})?{LETTER}(?:{_PIECE}){{0,40}}"
CALL = re.compile(rf"({SYMBOL}?)\(((?!new\)|old\)|updated\)){SYMBOL}(?:[,;] ?{SYMBOL})*)\)")
RATE = re.compile(r"(?i)eta|alpha|rho|lr|(?:learning|learn|l)?rate|step(?:size)?")
"""The key of a learning rate."""
_SYMBOL, _PIECES = re.compile(SYMBOL), re.compile(_PIECE)

_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθκλμνξπρστφχψω"
} | {"Δ": "Delta", "Θ": "Theta"}
GREEK_WORDS = frozenset(_GREEK.values())
FUNCTION_WORDS = frozenset({*FUNCTIONS, *ARRAY_FUNCTIONS, *FUNCTION_ALIASES} - {"t"})

_NEW_MARK = re.compile(
    r"^(?:new|updated)[ _]|(?:[_^]\{? ?| ?\(|\^\{\()?(?:new|updated|next|t ?\+ ?1)\)?\}?$"
    r"|(?:[_^]\{?(?:new|\+)\}?|'|\^\{'\})(?=$|_)|\^\{?\*\}?$|,? ?new(?=\})"
)
_OLD_MARK = re.compile(r"^old[ _]|(?:[_^]\{?| ?\()old\)?\}?(?=$|_)|,? ?old(?=\})")
_RAISED = re.compile(rf"\^({_BRACES}|\([\w+]+\)|\[\w+\]|[0-9]+|{LETTER})")
_INDEXED = re.compile(r"_\{[^{}]*\}|_\w+|\^\{[^{}]*\}|\^\(\w\)|\^[a-z]\b|\[[^\[\]]*\]")
_INDEX_LETTERS = "ijklmnt"


@lru_cache(maxsize=8192)
def key_of(spelling: str) -> str:
    """Superscripts come last. One in brackets, which is never a square, follows ~ and not ^."""
    spelling, marks = _NEW_MARK.subn("", _OLD_MARK.sub("", spelling.strip()))
    marks_of = (
        ("~" if re.search(r"[(\[]", part) else "^", part) for part in _RAISED.findall(spelling)
    )
    raised = "".join(mark + _bare(part, "[]()") for mark, part in marks_of)
    lowered = re.sub(r"_\((\w+)\)", r"\1", _RAISED.sub("", spelling))
    body = re.sub(r"\[[^\]]*\]|[^\[]+", lambda p: _bare(p[0], "," * (p[0][0] != "[")), lowered)
    stem, time = re.fullmatch(r"(.*?)((?:\([0-9]+\))?)", body, re.DOTALL).groups()  # type: ignore[union-attr]
    return stem + raised + time + NEW * bool(marks)


def _bare(text: str, also: str = "") -> str:
    return "".join(_GREEK.get(char, char) for char in text if char not in "_{} " + also)


def loose_keys(spelling: str) -> list[str]:
    """W^{(1)} and W[1] may be called W1 elsewhere, and the other way round. But x^2 is not x2."""
    key = key_of(spelling)
    if found := re.fullmatch(r"(.*?)(?:\[([0-9,]+)\]|~([0-9]+))(\+?)", key) or re.fullmatch(
        r"([^0-9^]+)([0-9])()(\+?)", key
    ):
        stem, index, new = found[1], (found[2] or found[3]).replace(",", ""), found[4]
        return [stem + form.format(index) + new for form in ("{}", "~{}", "^{}", "[{}]")]
    return [key.replace("^", "~")] * bool(re.search(r"\^(?!2)", key))


def name_in(head: str) -> str:
    """The f of f(x)."""
    call = CALL.fullmatch(head)
    return call[1] if call else head


def is_built_in(function: str) -> bool:
    """Any function's slope counts, since it follows from the function."""
    return function.lower() in FUNCTION_WORDS or function == "σ" or function.endswith("'")


def is_symbol(text: str) -> bool:
    return bool(_SYMBOL.fullmatch(text))


def ends_of_symbols(text: str, start: int) -> Iterator[int]:
    """Everywhere that a name could end, the longest first: w1x may be w1·x."""
    if whole := _SYMBOL.match(text, start):
        first = start + whole[0].find(" ", 0, 8) + 2 if re.match(r"\w+ \w", whole[0]) else start + 1
        yield from reversed([first, *(p.end() for p in _PIECES.finditer(text, first, whole.end()))])


def stem_of(key: str) -> str:
    return re.match("[A-Za-z]*", key)[0]  # type: ignore[index]


def index_letters(spelling: str) -> list[str]:
    """The k of z_k."""
    parts = (_bare(part, "^[]()") for part in _INDEXED.findall(spelling))
    indices = (part for part in parts if re.fullmatch(f"[{_INDEX_LETTERS}0-9,+-]{{1,4}}", part))
    return [*dict.fromkeys(c for part in indices for c in part if c in _INDEX_LETTERS)]


def with_index(text: str, letter: str, value: int) -> str:
    def filled(found: re.Match[str]) -> str:
        return (
            found[0].replace(letter, str(value)) if letter in index_letters(found[0]) else found[0]
        )

    return re.sub(rf"(?<=\b{LETTER}){letter}\b", str(value), _INDEXED.sub(filled, text))


def as_shown(spelling: str) -> str:
    """As the student wrote it, as nearly as plain text can."""
    for accent, mark in (("hat", "\u0302"), ("bar", "\u0304"), ("tilde", "\u0303")):
        spelling = spelling.replace(f"_{{{accent}}}", mark)
    text = re.sub(r"_\{([0-9]+)\}", lambda found: found[1].translate(SUBSCRIPTS), spelling)
    text = re.sub(r"\^\{([-0-9()]+)\}", lambda found: found[1].translate(SUPERSCRIPTS), text)
    text = text.replace("^{+}", "⁺").replace("^{T}", "ᵀ")
    text = re.sub(r"(?<=∂)\(([^() ]+)\)", r"\1", re.sub(r"\{(\w+|\[\w+\])\}", r"\1", text))
    return " ".join(text.replace("{", "(").replace("}", ")").split())
