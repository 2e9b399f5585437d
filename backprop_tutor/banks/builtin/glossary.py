"""Technical terms, each with one everyday sentence."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from unicodedata import normalize

from backprop_tutor.banks.builtin.files import builtin_field
from backprop_tutor.errors import TutorError, suggestion
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.notation.placeholders import on_its_own, with_symbols
from backprop_tutor.notation.symbols import GREEK

_LONE_SYMBOL = re.compile(r"(?:^|(?<= / ))\{@(\w+)\}(?= / |$)")


@dataclass(frozen=True)
class Term:
    name: str
    meaning: str


def _folded(term: str) -> str:
    # Σ is a sum, and σ the sigmoid.
    term = normalize("NFC", term)
    lowered = "Σ".join(piece.lower() for piece in term.split("Σ"))
    return " ".join(lowered.replace("-", " ").split())


def _term(key: str, meaning: str, notation: Notation) -> tuple[Term, list[str]]:
    spellings = with_symbols(key, notation).split(" / ")
    spellings += [notation.typed(name) for name in _LONE_SYMBOL.findall(key)]
    spellings += [name for name, letter in GREEK.items() if letter in spellings]
    return Term(spellings[0], on_its_own(meaning, notation)), spellings


def _terms(written: Mapping[str, str], notation: Notation) -> dict[str, Term]:
    """A new name that another symbol has elsewhere gets both meanings."""
    ways = (way for old, new in notation.renames for way in (notation.label(old), new))
    new_names = set(map(_folded, ways))
    terms: dict[str, Term] = {}
    for key, meaning in written.items():
        term, spellings = _term(key, meaning, notation)
        for folded, spelling in {_folded(one): one for one in spellings}.items():
            other = terms.get(folded) if folded in new_names else None
            terms[folded] = _either(spelling, other, term) if other else term
    return terms


def _either(name: str, one: Term, other: Term) -> Term:
    meanings = f"({one.name}) {one.meaning} Or, elsewhere: ({other.name}) {other.meaning}"
    return Term(GREEK.get(name, name), meanings)


class Glossary:
    """A key lists a term's other spellings after slashes: "minibatch / batch".

    A Greek letter is also found by its name.
    """

    def __init__(self, own: Mapping[str, str] | None = None, notation: Notation = USUAL) -> None:
        self._written = {**builtin_field("glossary", "glossary"), **(own or {})}
        self._notation = notation
        self._others: dict[Notation, Glossary] = {}

    def in_notation(self, notation: Notation) -> "Glossary":
        """Returns the same terms in another notation, such as one question's."""
        notation = replace(notation, lettered="")  # No term shows it, so questions can share one.
        if notation == self._notation:
            return self
        if notation not in self._others:
            self._others[notation] = Glossary(self._written, notation)
        return self._others[notation]

    @cached_property
    def _terms(self) -> dict[str, Term]:
        return _terms(self._written, self._notation)

    def of_symbol(self, stem: str) -> Term | None:
        """By its id, since a notation may give two symbols of different questions one name."""
        usual = self.in_notation(USUAL).find(stem)
        keys = [k for k in self._written if usual and _term(k, "", USUAL)[0].name == usual.name]
        return _term(keys[-1], self._written[keys[-1]], self._notation)[0] if keys else None

    @property
    def spellings(self) -> list[str]:
        return list(self._terms)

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
        start, longest = 0, max(spelling.count(" ") + 1 for spelling in self._terms)
        while start < len(words):
            for length in range(longest, 0, -1):
                phrase = " ".join(words[start : start + length])
                # Single letters are there for `what η`, and are not words to explain unasked.
                if len(phrase) > 1 and (term := self._find(phrase)):
                    found.append(term)
                    break
            start += length
        return list(dict.fromkeys(found))
