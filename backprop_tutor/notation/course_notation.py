"""The names and conventions that a course or a bank has for symbols. It loads no maths."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from backprop_tutor.notation.labels import ON_SCREEN
from backprop_tutor.notation.symbols import GREEK, gradient_name, gradient_sides, symbol

_WORD = re.compile("[A-Za-z]+")


@dataclass(frozen=True)
class Notation:
    renames: tuple[tuple[str, str], ...] = ()
    """Each usual letter and its new name, both spelt as in ids: ("w", "theta")."""
    activation: str = ""
    """The letter that may be typed for a unit's activation function."""
    turns_residual: bool = False
    """Whether e is the prediction minus the target."""
    lettered: str = ""
    """In one question, the function that is shown as that letter too."""

    @property
    def has_new_names(self) -> bool:
        return bool(self.renames or self.activation)

    @cached_property
    def _new_names(self) -> dict[str, str]:
        return dict(self.renames)

    def word(self, usual: str) -> str:
        """The new name of one word of an id. A hat stays on its letter."""
        new = self._new_names
        if usual[1:] == "hat" and usual not in new and usual[0] in new:
            return new[usual[0]] + "hat"
        return new.get(usual, usual)

    def label(self, name: str) -> str:
        """Returns an id as screens show it: ∂J/∂θ₁₁ for dR/dw11."""
        return _label(name, self)

    def letter_for(self, function: str) -> str:
        """Returns g for the lettered function, g′ for its slope, and nothing for any other."""
        if function.removesuffix("_slope") != self.lettered:
            return ""
        letter = GREEK.get(self.activation, self.activation)
        return letter if function == self.lettered else f"{letter}′"

    def typed(self, name: str) -> str:
        """An id in the new names: dJ/dtheta11 for dR/dw11."""
        if not self.renames:
            return name
        if sides := gradient_sides(name):
            return gradient_name(*map(self.typed, sides))
        return _WORD.sub(lambda word: self.word(word[0]), name)

    def still_answers_to(self, name: str) -> bool:
        """Whether the id may be typed as it is, because none of its letters has a new meaning."""
        return self.typed(name) == name or words_of(name).isdisjoint(self._new_names.values())

    def avoiding(self, words: Collection[str]) -> "Notation":
        """For a text with these letters: no name goes to a second symbol, which keeps its own."""
        shown = {word: self.word(word) for word in sorted(words)}
        for word, new in shown.items():
            if new != word and list(shown.values()).count(new) > 1:
                others = tuple(pair for pair in self.renames if pair[0] not in (word, word[:-3]))
                return replace(self, renames=others).avoiding(words)
        return replace(self, lettered="") if self.activation in shown.values() else self


USUAL = Notation()


@lru_cache(maxsize=4096)
def _label(name: str, notation: Notation) -> str:
    return ON_SCREEN.written(symbol(name), notation.word)


def words_of(name: str) -> set[str]:
    """Those of an id: new, m and w in new_m_w11."""
    return {word for side in gradient_sides(name) or (name,) for word in _WORD.findall(side)}
