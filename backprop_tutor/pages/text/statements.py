"""A statement is a chain, such as name = formula = numbers = result."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

from backprop_tutor.notation.grammar import NUMBER
from backprop_tutor.pages.text.names import LETTER, index_letters, is_built_in, with_index

_TRANSPOSE = r"\^\{?T\}?|\.T\b"
_NUMBERS = re.compile(rf"(?:[-+\[\](),;'\s]|(?>{NUMBER})|{_TRANSPOSE})++")
_SUM = re.compile(r"[0-9.)\]] ?[-+] |[0-9.)\]][-+]|[0-9)] ?[(\[]|\) ?[0-9]")
_FRACTION = re.compile(r"[-( ]*[0-9]+\)? ?/ ?\(?[0-9]+\)*")
_NOT_A_NAME = re.compile(
    rf"{NUMBER}|{_TRANSPOSE}|e(?=\^(?!\{{?2\b))|(?<=[0-9)]) ?x ?(?=[-(]*[0-9])"
)
_WORD_AND_END = re.compile(rf"(is_largest|{LETTER}+)( ?[)\],+*/·]|$)?")
_LIKE_A_GRADIENT = re.compile(r"[∂δ∇]|delta|grad|d(?![a-z]{3})|d.*/|.*(?:bar|grad)")
_GRADIENT_OF = re.compile(r"(?i)\b(?:gradient|derivative)\b(?: \w+){0,5}$")
_NEW = re.compile(r"(?i)\b(?:new|updated?)(?: value of| weight| bias)? ?:? ?$")


def calls_it_new(words_before: str) -> bool:
    return bool(_NEW.search(words_before))


class Link(NamedTuple):
    line: int
    text: str

    @property
    def is_bare(self) -> bool:
        """A number, or an array of them, with nothing left to work out."""
        text = self.text
        is_a_sum = _SUM.search(text) or (" -" in text and not text.lstrip("(").startswith("["))
        return bool(_FRACTION.fullmatch(text) or (_NUMBERS.fullmatch(text) and not is_a_sum))

    @property
    def has_names(self) -> bool:
        """A function's word with nothing to apply to is a name, as in sqrt(var)."""
        words = _WORD_AND_END.findall(_NOT_A_NAME.sub(" 1 ", self.text))
        return any(not is_built_in(word) or (end and word.isascii()) for word, end in words)


@dataclass(frozen=True, eq=False)
class Statement:
    head: Link
    links: tuple[Link, ...]
    is_assignment: bool = False
    """It has an arrow, as an update does."""
    before: str = ""
    """The words that lead up to it."""
    is_loose: bool = False
    """Its sign was a word or a colon, so its head may be only a caption."""
    is_supposed: bool = False
    """It comes with a word such as "if"."""
    is_quoted: bool = False
    """It is an answer key's result, and no part of the working."""

    @property
    def gives_a_gradient(self) -> bool:
        """By the look of it, whether or not it can be worked out."""
        return bool(_LIKE_A_GRADIENT.match(self.head.text) or _GRADIENT_OF.search(self.before))

    @property
    def is_meant_strictly(self) -> bool:
        return not self.is_supposed and (self.gives_a_gradient or not self.is_loose)

    @property
    def is_a_formula_alone(self) -> bool:
        return len(self.links) == 1 and self.links[0].has_names

    @property
    def is_worked_in_symbols(self) -> bool:
        return len(self.links) > 1 and self.links[0].has_names

    @cached_property
    def instances(self) -> list["Statement"]:
        """A general line, such as z_k = w_k·x, with each of some numbers for its indices."""
        letters = index_letters(self.head.text)
        if not (0 < len(letters) <= 2 and self.links and all(k.has_names for k in self.links)):
            return []
        every = product(range(10 if len(letters) == 1 else 6), repeat=len(letters))
        made = (self._with_indices(dict(zip(letters, values, strict=True))) for values in every)
        return [one for one in made if one.links[0] != self.links[0]]

    def _with_indices(self, values: Mapping[str, int]) -> "Statement":
        links = [self.head, *self.links]
        for letter, value in values.items():
            links = [Link(line, with_index(text, letter, value)) for line, text in links]
        return replace(self, head=links[0], links=tuple(links[1:]))
