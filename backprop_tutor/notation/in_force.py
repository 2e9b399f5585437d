"""A course's or a bank's notation, and which one is in force. It loads no maths."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, wraps
from inspect import isgeneratorfunction
from typing import Any, TypeVar, cast

from backprop_tutor.notation.symbols import gradient_name, gradient_sides

Item = TypeVar("Item")
Function = TypeVar("Function", bound=Callable[..., Any])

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
    def in_usual_names(self) -> "Notation":
        return Notation(turns_residual=self.turns_residual) if self.has_new_names else self

    @cached_property
    def _new_names(self) -> dict[str, str]:
        return dict(self.renames)

    def word(self, usual: str) -> str:
        """The new name of one word of an id. A hat stays on its letter."""
        new = self._new_names
        if usual[1:] == "hat" and usual not in new and usual[0] in new:
            return new[usual[0]] + "hat"
        return new.get(usual, usual)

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

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Not around a yield, which would leave it in force for the caller."""
        token = _IN_FORCE.set(self)
        try:
            yield
        finally:
            _IN_FORCE.reset(token)

    def applied_to(self, items: Iterable[Item]) -> Iterator[Item]:
        """It is in force while each item is made, and not while it is used."""
        waiting = iter(items)
        while True:
            with self.applied():
                try:
                    item = next(waiting)
                except StopIteration:
                    return
            yield item


USUAL = Notation()

_IN_FORCE = ContextVar("notation", default=USUAL)
_WRITTEN: ContextVar[set[str] | None] = ContextVar("written", default=None)


def in_force() -> Notation:
    return _IN_FORCE.get()


def words_of(name: str) -> set[str]:
    """Those of an id: new, m and w in new_m_w11."""
    return {word for side in gradient_sides(name) or (name,) for word in _WORD.findall(side)}


@contextmanager
def names_written() -> Iterator[set[str]]:
    """Gathers the id of each symbol that is written out meanwhile."""
    names: set[str] = set()
    token = _WRITTEN.set(names)
    try:
        yield names
    finally:
        _WRITTEN.reset(token)


def note_written(name: str) -> None:
    if (names := _WRITTEN.get()) is not None:
        names.add(name)


def in_its_notation(function: Function) -> Function:
    """For a function or a generator whose first argument has a `notation`, as a question does."""
    is_lazy = isgeneratorfunction(function)

    @wraps(function)
    def within(owner: Any, *args: Any, **options: Any) -> Any:
        notation = owner.notation
        if is_lazy:
            return notation.applied_to(function(owner, *args, **options))
        if notation is in_force():
            return function(owner, *args, **options)
        with notation.applied():
            return function(owner, *args, **options)

    return cast(Function, within)


def cached_by_notation(function: Function) -> Function:
    """For what depends on the notation in force, and not only on its arguments."""
    cached = lru_cache(maxsize=1024)(lambda _, *args, **options: function(*args, **options))
    return cast(Function, wraps(function)(lambda *a, **k: cached(in_force(), *a, **k)))
