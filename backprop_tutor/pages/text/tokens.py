"""Telling the maths on a page from the words around it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from backprop_tutor.notation.grammar import NUMBER
from backprop_tutor.pages.text.names import FUNCTION_WORDS, GREEK_WORDS, SYMBOL

OPERATORS = frozenset("+-*/·^@⊙<>")
CARRIED_ON = "\v"
"""A line break inside a link."""

_TOKEN = re.compile(
    rf"(?P<sign>(?<![<>!])=|[←→⇉]|[-+*]=)|(?P<number>[0-9]+(?=\.(?:\s|$))|{NUMBER})"
    rf"|(?P<symbol>[∂∇]?{SYMBOL})|(?P<space>\s+)|(?P<other>[_^]\{{[^{{}}]*\}}|\.[A-Za-z]\w*|.)"
)
_WORD = re.compile(r"(?:(?:new|old) )?([A-Za-z][a-z]+|[A-Z]{3,}|I)(?:'[a-z]{1,2})?")
_COMMON = re.compile(
    "(?i)about|above|after|again|all|also|am|and?|any|are|as|at|be|because|becomes|before|below"
    "|both|but|by|can|do|does|each|else|equals|for|from|gets?|gives?|giving|got|has|have|hence|here"
    "|how|i|if|in|into|is|its?|just|let|me|my|not?|now|off?|ok|on|once|one|only|or|our|over|per"
    "|plus|respectively|same|say|see|since|so|still|than|that|the|their|them|then|there|therefore"
    "|these|they|this|thus|times|too?|two|up|us|used?|using|via|was|we|were|what|when|where|which"
    "|while|why|will|with|would|wrt|yes|you|your"
)
_KEYWORD = re.compile("axis|dim|keepdims?|stride|padding|size")
_PUNCTUATION = frozenset(",;:.$?!&|")

Kind = Literal["sign", "number", "symbol", "other", "word", "break"]


@dataclass
class Token:
    kind: Kind
    text: str
    line: int
    gap: str = ""
    """The space before it."""

    @property
    def starts_a_line(self) -> bool:
        return "\n" in self.gap


def is_only_a_word(word: str) -> bool:
    """It cannot be the start of a name of two words."""
    is_known = word.lower() in (*FUNCTION_WORDS, *GREEK_WORDS, "new", "old", "clipped", "clamped")
    return is_known or bool(_COMMON.fullmatch(word)) and len(word) > 1


def tokens_of(text: str) -> list[Token]:
    tokens, edge = list(_split(text)), Token("other", "$", 0)
    heads = set(re.findall(r"(?<![\w}])([A-Za-z]{2,30}) *=", text))
    for before, token, after in zip([edge, *tokens], tokens, [*tokens[1:], edge], strict=False):
        word = token.kind == "symbol" and _WORD.fullmatch(token.text)
        is_a_hyphen = token.text == "-" and before.kind == "word" and not token.gap
        if is_a_hyphen or (word and not _is_maths(word[1], before, token, after, heads)):
            token.kind = "word"
    _mark_breaks(tokens, _held_by_brackets(tokens))
    return tokens


def _split(text: str) -> Iterator[Token]:
    line, gap = 0, ""
    for found in _TOKEN.finditer(text):
        if found.lastgroup == "space":
            gap = found[0]
        else:
            yield Token(found.lastgroup, found[0], line + _breaks(gap), gap)  # type: ignore[arg-type]
            line, gap = line + _breaks(gap + found[0]), ""


def _breaks(text: str) -> int:
    return text.count("\n") + text.count(CARRIED_ON)


def _is_maths(word: str, before: Token, it: Token, after: Token, heads: Collection[str]) -> bool:
    """`heads` has the words that come before an equals sign somewhere."""
    is_attached = not it.starts_a_line and before.kind != "word"
    follows_an_operator = is_attached and before.text in OPERATORS
    if _COMMON.fullmatch(word):
        # As the "by" of ax + by is.
        has_an_operator = follows_an_operator or after.text in OPERATORS - {"-"}
        return len(word) <= 2 and (has_an_operator or (word in heads and word not in "is so it"))
    is_by_a_sign = (is_attached and before.kind == "sign") or (
        after.kind == "sign" and not after.starts_a_line
    )
    is_applied = after.text in "([/*·^@" and not after.gap
    if follows_an_operator or is_by_a_sign or is_applied or word in GREEK_WORDS:
        return True
    if word.lower() in FUNCTION_WORDS and word not in heads:
        is_called = after.text == "(" or word.lower() in ("ln", "log", "exp", "tanh", "sin", "cos")
        return is_called and word.lower() not in ("step", "sum", "mean")
    if after.text in OPERATORS and not after.starts_a_line and before.kind != "word":
        return word in heads or len(word) <= 3 or before.text in "(["
    is_in_a_product = before.kind in ("number", "symbol") or before.text in ")(,["
    return is_attached and is_in_a_product and (word in heads or len(word) <= 2)


def _held_by_brackets(tokens: list[Token]) -> set[int]:
    """Brackets around words or an equation only set a remark apart, and become breaks."""
    opened: list[int] = []
    held: set[int] = set()
    for at, token in enumerate(tokens):
        if token.text in ("(", "["):
            opened.append(at)
        elif token.text in (")", "]") and opened:
            start = opened.pop()
            held.update(range(start, at + 1) if not opened else [start])
        elif opened and _KEYWORD.fullmatch(token.text):
            token.kind = "symbol"
        elif opened and token.text == "=" and _KEYWORD.fullmatch(tokens[at - 1].text):
            token.kind = "other"
        elif token.kind in ("word", "sign") or token.text == "$":
            for start in opened:
                # In a formula, one that is still open at an equals sign was left open by mistake.
                if token.kind != "sign" or not _is_in_a_formula(tokens, start):
                    tokens[start].kind = "break"
            opened = []
        elif token.text in (")", "]") and not _is_in_a_formula(tokens, at):
            token.kind = "break"
    return held


def _is_in_a_formula(tokens: list[Token], at: int) -> bool:
    token, before = tokens[at], tokens[at - 1]
    is_attached = not token.gap and before.kind in ("symbol", "number")
    return not token.starts_a_line and (
        is_attached or before.kind == "sign" or before.text in OPERATORS
    )


def _mark_breaks(tokens: list[Token], held: Collection[int]) -> None:
    remarks = 0
    for at, token in enumerate(tokens):
        remarks += token.kind == "break" and token.text in "(["
        if at in held:
            token.gap = token.gap.replace("\n", CARRIED_ON)
        elif token.text in (")", "]") and remarks:
            token.kind, remarks = "break", remarks - 1
        elif token.text in _PUNCTUATION:
            token.kind = "break"
