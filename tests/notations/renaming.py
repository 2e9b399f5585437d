"""A notation that renames every letter, and a detector of the old letters that are left."""

import html
import re
import unicodedata
from string import ascii_letters

from backprop_tutor.notation.symbols import GREEK
from backprop_tutor.questions.figures import Code


def _each_to_the_next(letters):
    following = [*letters[1:], letters[0]]
    return {old: f"{new}hat" for old, new in zip(letters, following, strict=True)}


# Only a new name has a hat, but for Adam's m̂ and v̂, so no letter is renamed to those.
EVERY_LETTER = (
    _each_to_the_next([letter for letter in ascii_letters if letter not in "tmv"])
    | _each_to_the_next([name for name in GREEK if name != "sigma"])
    | {"m": "that", "v": "sigmahat"}
)

_GREEK_NAMES = "|".join(name for name in GREEK if name != "sigma")
_NEW_NAME = re.compile(r"(?![mv])[^\W\d_]\u0302+")
_LETTER = re.compile(
    r"[αβγδεηθλρ]|(?<![A-Za-z'._])(?:[A-Za-z]|UV)(?![A-Za-z_]|\.[a-z]|-[a-z0-9])"
    rf"|\b(?:{_GREEK_NAMES})[0-9]*\b|\bd[A-Za-z][0-9]*/d\w+|\{{@.*?\}}"
)
_NOT_A_SYMBOL = re.compile(
    r"""\ba(?=\s+(?!and\b|alone\b|is\b|raises\b|either\b)[\w(½∇\[§]|\s*$)  # the article
    | (?:^|(?<=[.?!:)─✓✗]\s)|(?<=\s\s))A(?=\s+(?!is\b)[\w§]|\s*$)
    | \b[tXI]\b  # the count of steps, a spot on a plot, and the tutor
    | \bg(?=\(§\))  # what some notes call the activation
    | \bv:\ validation | ^.*[┤│].*[\u2801-\u28ff].*  # the marks on a plot
    | Ctrl-C
    | lambda\)  # what some notes call the trust region's size
    | \b[lL]2\b  # a penalty's name
    | --mistake\ \S+  # an id
    | [0-9]e[−-]?[0-9]  # a power of ten
    | ^Q\ +Topic | \([a-z]\) | \bq[0-9]+  # headings
    | ^\s*(?:[0-9]+\ +)?[A-H](?:\ \ |\.\ |\.$) | ^[A-H*, ]+$  # options, listed and then named
    | (?:answer\ is|order\ is|right:|is\ not|starts\ with|gave|from|A\ to|letters|✓|Right\.)
      (?:;?\s+[A-H]\b)+(?:\ to\ [A-H]\b)?
    """,
    re.VERBOSE | re.MULTILINE,
)


def code_in(questions):
    listings = (f.source for q in questions for f in q.figures if isinstance(f, Code))
    parts = (part for q in questions for part in q.parts if getattr(part, "is_code", False))
    return "\n".join([*listings, *(line for part in parts for line in part.lines)])


def old_letters(text, code=""):
    """Prose may call a variable in a listing by its name there."""
    if re.fullmatch("(?:[A-H ]|then)+", text):
        return []  # An order of lines.
    text = _NOT_A_SYMBOL.sub("", _NEW_NAME.sub("§", _unjoined(text)))
    in_code = "|".join(set(re.findall(rf"\b(?:[a-z]|(?:{_GREEK_NAMES})[12]?)\b", code))) or "$^"
    return _LETTER.findall(re.sub(rf"(?<![A-Za-z])(?:{in_code})(?![A-Za-z₀-₉])", "", text))


def _unjoined(text):
    return unicodedata.normalize("NFD", text.replace("\N{NO-BREAK SPACE}", " "))


def lines_with_old_letters(text, code=""):
    lines = (line for line in text.splitlines() if not line.startswith(">"))
    return list(
        dict.fromkeys(f"{found} in {line}" for line in lines if (found := old_letters(line, code)))
    )


def from_html(markup):
    """Its words, with LaTeX's names as letters."""
    text = re.sub(r"</?(?:i|em|var|sub|sup|span)\b[^>]*>", "", markup)
    text = html.unescape(re.sub(r"<[^>]*>", "\n", text))
    for name, letter in GREEK.items():
        text = re.sub(rf"\\(?:var)?{name}\b", letter, text)
    for _ in range(2):
        text = re.sub(r"\\hat\{(\w\u0302?)\}", "\\1\u0302", text)
    return re.sub(r"\\text\{T\}|\\[A-Za-z]+|[_^]", " ", text)
