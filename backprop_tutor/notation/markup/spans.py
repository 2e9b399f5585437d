"""Finding the maths, code and bold in a text. Whatever is none of them stays as it was typed."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

Kind = Literal["words", "maths", "display", "code", "listing"]

_MAY_HAVE_MARKUP = re.compile(r"[$\\`]|\*\*")
_IN_DOLLARS = r"(?:[^$\\\n`]|\\.|\n(?!\s*\n))"
_SET_APART = re.compile(
    r"\\[\\$`]"
    r"|^```\w*\n(?P<listing>(?:(?!```).)*)\n```$"
    r"|(?<!`)(?P<ticks>``?)(?P<code>[^`\n](?:[^\n]*?[^`\n])??)(?P=ticks)(?!`)"
    r"|\\\((?P<maths>(?:[^\\]|\\[^()])*+)\\\)"
    r"|\\\[(?P<display>(?:[^\\]|\\[^\[\]])*+)\\\]"
    r"|\$\$(?P<display_in_dollars>(?:[^$\\]|\\.|\$(?!\$))++)\$\$"
    r"|(?P<display_alone>\\begin\{(?P<name>(?:equation|align|gather)\*?)\}"
    r"(?:(?!\\begin\{(?P=name)).)*?\\end\{(?P=name)\})"
    # As in Markdown, "$5 or $6" is money. So is "$5 ($x$ each)".
    r"|\$(?!\s|[0-9][^$\\]*? [a-z]{2,} )"
    rf"(?P<maths_in_dollars>{_IN_DOLLARS}++)(?<![\s(])\$(?![0-9{{])"
    # With spaces inside, as in "$ x^2 $", only what no price would have makes it maths.
    r"|(?<![0-9])(?<![0-9] )\$(?! *[0-9{][^$\\^]*\$)(?= ?[A-Za-z] ?\$|[^$\n]*[\\^_=])"
    r"(?![^$]*? [a-z]{2,} [a-z]{2})"
    rf"(?P<maths_with_spaces>{_IN_DOLLARS}++)\$(?![A-Za-z\\])",
    re.DOTALL | re.MULTILINE,
)
# Not the powers in x**2 + y**2.
_BOLD = re.compile(r"(?<![\w)\]*])\*\*(?![\s*])((?:(?!\*\*|\n\n).)+)(?<![\s(])\*\*(?![0-9])", re.S)


class Stretch(NamedTuple):
    kind: Kind
    text: str
    """Without its delimiters."""
    typed: str
    is_bold: bool = False

    @property
    def is_block(self) -> bool:
        return self.kind in ("display", "listing")


def has_markup(text: str) -> bool:
    """False only if it surely has none."""
    return _MAY_HAVE_MARKUP.search(text) is not None


def _set_apart(text: str) -> Iterator[tuple[range, Stretch]]:
    for found in _SET_APART.finditer(text):
        if group := found.lastgroup:
            kind: Kind = group.partition("_")[0]  # type: ignore[assignment]
            inner = found[group] if kind == "listing" else found[group].strip()
            yield range(*found.span()), Stretch(kind, inner, found[0])


def places_in_maths(text: str) -> set[int]:
    maths = (where for where, span in _set_apart(text) if span.kind in ("maths", "display"))
    return {at for where in maths for at in where}


def _masked(text: str) -> str:
    return _SET_APART.sub(lambda found: "\0" * len(found[0]), text)


def lines_of(text: str) -> list[str]:
    """As `splitlines` gives them, but with a formula or a listing kept whole."""
    if not has_markup(text):
        return text.splitlines()
    return [text[slice(*line.span())] for line in re.finditer(r"(?m)^(?!\Z).*", _masked(text))]


@lru_cache(maxsize=1024)
def spans(text: str) -> tuple[Stretch, ...]:
    """A block has lines of its own, so the white space beside it is left out."""
    if not has_markup(text):
        return (Stretch("words", text, text),)
    found, done = [], 0
    for bold in _BOLD.finditer(_masked(text)):
        found += _unemphasised(text[done : bold.start()])
        found += [span._replace(is_bold=True) for span in _unemphasised(text[slice(*bold.span(1))])]
        done = bold.end()
    found += _unemphasised(text[done:])
    for at, span in enumerate(found):
        if span.kind == "words":
            words = span.text.lstrip() if at and found[at - 1].is_block else span.text
            is_before_a_block = any(later.is_block for later in found[at + 1 : at + 2])
            found[at] = span._replace(text=words.rstrip() if is_before_a_block else words)
    return tuple(span for span in found if span.text)


def _unemphasised(text: str) -> list[Stretch]:
    def words(typed: str) -> Stretch:
        return Stretch("words", re.sub(r"\\([$`])", r"\1", typed), typed)

    found, done = [], 0
    for where, span in _set_apart(text):
        found += [words(text[done : where.start]), span]
        done = where.stop
    return [span for span in (*found, words(text[done:])) if span.text]
