"""From what people type and paste to the plain text that the parser reads."""

import re
import unicodedata
from itertools import accumulate

from backprop_tutor.errors import Unreadable
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.markup.latex_symbols import LETTERS
from backprop_tutor.notation.symbols import GREEK
from backprop_tutor.notation.written.latex import plain_tokens
from backprop_tutor.notation.written.tokens import (
    DASHES,
    DIVISION_SIGNS,
    HAT,
    TIMES_SIGNS,
    with_powers_marked,
)

LONGEST = 1000

_SYMBOLS = str.maketrans(
    dict.fromkeys(DASHES, "-")
    | dict.fromkeys(TIMES_SIGNS, "*")
    | dict.fromkeys(DIVISION_SIGNS, "/")
    | dict.fromkeys("≈≃≅~→←⇒", "=")
    | dict.fromkeys('′’‘“”"', "'")
    | dict.fromkeys("{⟨", "(")
    | dict.fromkeys("}⟩", ")")
    | {"≤": "<=", "≥": ">=", "≠": "!=", "∂": "d", "$": "", "ß": " beta"}
    | {letter: f" {name}" for name, letter in GREEK.items()}
)

Rewrites = tuple[tuple[str, str], ...]

_GREEK_AND_ROOTS: Rewrites = (
    (f"([{''.join(GREEK.values())}][0-9_]*+)(?=[A-Za-z])", r"\1 "),
    (r"√ ?([0-9.]+|\w[\w\u0302]*)", r"√(\1)"),
    ("√", " sqrt"),
)
_LETTER_NAMES = "|".join(name for name, letter in LETTERS.items() if letter.isalpha())
# These keep a letter's name, a command apart from the word before it, and == and <- as two signs.
_BEFORE_LATEX: Rewrites = (
    (rf"\\({_LETTER_NAMES})(?![A-Za-z])", r"\\mathrm{\1}"),
    (r"(?<!\\)(?=\\[A-Za-z])", " "),
    ("(?<=[=<])(?=[=-])", r"\\mathrm{}"),
)
_SIGNS_IN_WORDS = {"times": "*", "plus": "+", "minus": "-", "divided by": "/"}
_SIGNS_IN_WORDS |= {"to the power of": "^", "squared": "^2", "cubed": "^3"}
_AROUND_AN_ANSWER: Rewrites = (
    (r", ?(?:grad_fn|requires_grad|dtype)=[^)]*", ""),
    (r"\b(?:np|numpy|torch|math)\.|\b(?:tensor|array|Size)(?=\()", ""),
    (r"(?i),? \(?(?:because|since) .*", ""),
    (
        r"(?i)^(?:(?:i (?:think|guess|got|get|meant)|maybe|is it|there are"
        r"|just|so|oh|ok|u+m+|h+m+)[, ]+)+(?=\S)",
        "",
    ),
    (r"(?i),? (?:i (?:think|guess)|maybe|right|again)\W*$", ""),
    (r"(?i),? ?(?:\(| to |\(to )[0-9] ?(?:s\.? ?f|d\.? ?p)[.)]*$", ""),
    (r"(?i)^([A-Z][^:=]*):|[-=]>| <- | is |^it'?s ", r"\1="),
    (r"\|([^|]+)\|", r" (abs(\1))"),
    (r"(?i)^minus ", "-"),
    *(
        (rf"(?<=[\w)])(?<!and) {word}(?= \S|(?<=ed)$)", sign)
        for word, sign in _SIGNS_IN_WORDS.items()
    ),
)
_UNITS = (
    "step|update|epoch|(?:mini)?batch|example|point|parameter|weight|bias|unit|layer|pass|time"
    "|pound|row|column|entry|entrie|number|value|input|output"
)
_COUNTING_WORDS = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]
_WORDS_IN_NUMBERS: Rewrites = (
    (r"(?i)^(?:about|around|roughly|approx(?:imately|\.)?) ?", ""),
    (
        rf"(?i)^(?:{_UNITS}) (?=[0-9]+$)"
        rf"|(?<=[0-9])(?:st|nd|rd|th)?(?: (?:{_UNITS})(?:e?s)?)?(?=$|,| and )",
        "",
    ),
    (r"(?i)\b(?:minus|negative) ", "-"),
    (r"(?i)\b(?:an?|one) half$", "1/2"),
    (r"(?i)\b(?:an?|one) quarter$", "1/4"),
    (r"£ ?", ""),
    *((rf"(?i)\b{word}\b", str(count)) for count, word in enumerate(_COUNTING_WORDS)),
    (r"(?i) ?per ?cent\b", "%"),
    (r"(?i),? and |(?<=[0-9]) by (?=[0-9])", ", "),
    (r"(?<=[0-9)\]]) ?[xX] ?(?=-? ?[0-9(.\[])", "*"),
    (r"(?i)^(-?[0-9.]+) ?e ?(-[0-9]+)$", r"\1e\2"),
    (r"^<(.*)>$", r"[\1]"),
    (r"[,;] ?(?=[\])])", ""),
    (r"\]'$", "]^T"),
)


def rewritten(text: str, rewrites: Rewrites) -> str:
    for pattern, replacement in rewrites:
        text = re.sub(pattern, replacement, text)
    return text


def visible(text: str) -> str:
    return "".join(char for char in text if unicodedata.category(char) != "Cf").strip()


def normalised(text: str) -> str:
    """One spelling for each sign, on one line."""
    if len(text) <= LONGEST and not text.isascii():
        text = unicodedata.normalize("NFKC", with_powers_marked(visible(text)))
        text = rewritten(text, _GREEK_AND_ROOTS)
    if len(text) > LONGEST:
        raise Unreadable(f"it is longer than {LONGEST} characters")
    if "\\" in text:
        text = _without_latex(text)
    return " ".join(text.translate(_SYMBOLS).replace("**", "^").split())


def _without_latex(text: str) -> str:
    """Returns the text with no command but \\frac. A letter keeps its name, as in beta."""
    if text.count("{") > text.count("}"):
        raise Unreadable("the brackets do not match")
    pieces = []
    for token in plain_tokens(rewritten(text, _BEFORE_LATEX)):
        spelling = r"\frac" if token.text == "frac" else token.text
        pieces.append(f" {spelling}" if token.gap else spelling)
    return re.sub(rf"accent ?{HAT} ?\{{ ?(\w+)\}}", r" \1hat", "".join(pieces))


def spellings(name: str, notation: Notation) -> tuple[str, ...]:
    """A value's label as it reads once typed, and its ids."""
    return normalised(notation.label(name)), *ids_typed(name, notation)


def ids_typed(name: str, notation: Notation) -> tuple[str, ...]:
    """In the notation's names, and then in the usual ones if they can mean nothing else."""
    return tuple(dict.fromkeys([notation.typed(name), *[name] * notation.still_answers_to(name)]))


def links(text: str) -> list[str]:
    """Those of a chain such as 'z1 = 2*3 = 6.', without any remark on it."""
    text = re.sub("^'(.*?)'?$", r"\1", normalised(text.replace("`", "")))
    found = re.split("(?<![<>!])=", rewritten(text, _AROUND_AN_ANSWER).rstrip(" .,;?="))
    if any(map(_starts_another_answer, found[1:-1])):
        raise Unreadable("it has several answers; give only what is asked, with no names")
    return [link.strip() for link in found]


def final_answer(text: str) -> str:
    return links(text)[-1]


def _starts_another_answer(link: str) -> bool:
    """As the '3, z2' of 'z1 = 3, z2 = −1' does."""
    depths = list(accumulate((char in "([") - (char in ")]") for char in link))
    return any(not depths[found.start()] for found in re.finditer(",(?![0-9])|;| and ", link))


def final_numbers(text: str) -> str:
    """The final answer, where words such as 'about' and 'steps' cannot be symbols."""
    text = re.sub(r"(?<=[0-9])[ \r]*+\n\s*+(?=[-−]?[0-9])", "; ", text)
    text = re.sub(r"(?<=[0-9]) \([A-Za-z ]{4,80}\)\.?\s*$", "", text)
    return rewritten(final_answer(text), _WORDS_IN_NUMBERS)
