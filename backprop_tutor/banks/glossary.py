"""Technical terms, each with one everyday sentence."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from backprop_tutor.banks.builtin import builtin_field
from backprop_tutor.errors import TutorError, suggestion
from backprop_tutor.notation.placeholders import with_symbols
from backprop_tutor.notation.symbols import GREEK


@dataclass(frozen=True)
class Term:
    name: str
    meaning: str


def _folded(term: str) -> str:
    # Σ is a sum, and σ the sigmoid.
    lowered = "Σ".join(piece.lower() for piece in term.split("Σ"))
    return " ".join(lowered.replace("-", " ").split())


class Glossary:
    """A key lists a term's other spellings after slashes: "minibatch / batch".

    A Greek letter is also found by its name.
    """

    def __init__(self, own: Mapping[str, str] | None = None) -> None:
        self._terms: dict[str, Term] = {}
        for key, meaning in {**builtin_field("glossary", "glossary"), **(own or {})}.items():
            spellings = with_symbols(key).split(" / ")
            spellings += [name for name, letter in GREEK.items() if letter in spellings]
            term = Term(spellings[0], with_symbols(meaning))
            self._terms.update((_folded(spelling), term) for spelling in spellings)

    @property
    def spellings(self) -> list[str]:
        return list(self._terms)

    @cached_property
    def _longest(self) -> int:
        return max(len(spelling.split()) for spelling in self._terms)

    def _find(self, folded: str) -> Term | None:
        singulars = (folded.removesuffix("s"), folded.removesuffix("es"))
        forms = (folded, *(singular for singular in singulars if len(singular) > 2))
        return next((self._terms[form] for form in forms if form in self._terms), None)

    def find(self, typed: str) -> Term | None:
        return self._find(_folded(typed))

    def look_up(self, typed: str) -> Term:
        asked = re.sub(r"^(is |are |does )?(an? |the )?| mean$", "", _folded(typed).strip("?'\" "))
        if term := self._find(asked):
            return term
        cure = suggestion(asked, self._terms, most_listed=8)
        raise TutorError(f"'{typed[:60]}' is not in the glossary. {cure}")

    def terms_in(self, text: str) -> list[Term]:
        """In order of appearance, taking "learning rate" as one term and not as "rate"."""
        words = re.findall(r"\w+|[.,;:?]", _folded(text))
        found: list[Term] = []
        start = 0
        while start < len(words):
            for length in range(self._longest, 0, -1):
                phrase = " ".join(words[start : start + length])
                # Single letters are there for `what η`, and are not words to explain unasked.
                if len(phrase) > 1 and (term := self._find(phrase)):
                    found.append(term)
                    break
            start += length
        return list(dict.fromkeys(found))
