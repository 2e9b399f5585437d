"""What each name on a page stands for, at the statement that is being checked."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice, takewhile

import numpy as np

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.arrays.operations import each
from backprop_tutor.notation.formula import Formula, Name, substitute
from backprop_tutor.pages.graph.ledger import Ledger, PageValue, Role
from backprop_tutor.pages.text.names import (
    NEW,
    RATE,
    as_shown,
    is_built_in,
    is_symbol,
    key_of,
    loose_keys,
    name_in,
)
from backprop_tutor.pages.text.statements import Statement

_DEEPEST_LOOK_AHEAD = 25
_MOST_TRIED_AHEAD = 3

_ENTRIES = ("[{}]", "[#,{}]", "[{}]~#", "~{}", "{}~#", "{}")
"""How an entry's key ends, with # for its row."""


class Scope:
    """A name that is used before it is defined has its definition brought forward."""

    def __init__(self, ledger: Ledger, define: Callable[[Statement], object]) -> None:
        self.ledger, self._define = ledger, define
        self.bound: dict[str, PageValue] = {}
        self.moves: dict[str, str] = {}
        """Cells that have new values, from which the forward pass may be done again."""
        self.used: set[PageValue] = set()
        self.later: defaultdict[str, list[Statement]] = defaultdict(list)
        self.rates: dict[str, None] = {}
        """The keys, bound or still to come, that a learning rate might have."""
        self._failed: set[Statement] = set()
        self._open: list[str] = []

    def expect(self, statement: Statement) -> None:
        for one in (statement, *statement.instances):
            if key := key_of_head(one):
                self.later[key].append(one)
                self._note_if_a_rate(key)

    def reach(self, statement: Statement) -> None:
        self._failed.clear()
        if statement in (later := self.later.get(key_of_head(statement), [])):
            later.remove(statement)

    def having_role(self, role: Role) -> dict[str, PageValue]:
        return {key: one for key, one in self.bound.items() if one.role == role}

    def find(self, spelling: str, *, by_formula: bool = False) -> PageValue | None:
        """With `by_formula`, a later line that only gives it a value does not count."""
        key = key_of(spelling)
        is_an_entry = "[" in key and key.partition("[")[0] in self.bound and key not in self.bound
        found = self._entry(spelling) if is_an_entry else None
        if key not in self.bound and key in self.later and self.has_worked_entries(key):
            found = self._gathered(key, spelling)
        found = found or self._own(key, by_formula)
        found = found or self._gathered(key, spelling) or self._entry(spelling)
        if not found and not by_formula:
            found = next(filter(None, (self._own(k, False) for k in loose_keys(spelling))), None)
        return found

    def find_now(self, spelling: str) -> PageValue | None:
        """Without looking ahead."""
        later, self.later = self.later, defaultdict(list)
        try:
            return self.find(spelling, by_formula=key_of(spelling) in later)
        finally:
            self.later = later

    def _own(self, key: str, by_formula: bool) -> PageValue | None:
        if key in self.bound or key not in self.later:
            return self.bound.get(key)
        if key in self._open or len(self._open) > _DEEPEST_LOOK_AHEAD:
            return None
        later = self.later[key]
        formulas = [one for one in later if one.links[0].has_names]
        formulas.sort(key=lambda one: len(one.links) == 1)
        values = [] if by_formula else [one for one in later if not one.links[0].has_names][:1]
        self._open.append(key)
        try:
            for statement in [*formulas[:_MOST_TRIED_AHEAD], *values]:
                if statement not in self._failed and key not in self.bound:
                    self._failed.add(statement)
                    with suppress(TutorError):
                        self._define(statement)
        finally:
            self._open.pop()
        return self.bound.get(key)

    def has_worked_entries(self, key: str) -> bool:
        firsts = (key + entry.replace("#", "1").format(1) for entry in _ENTRIES)
        return any(
            _is_a_worked_number(self.bound.get(first))
            or any(one.is_worked_in_symbols for one in self.later.get(first, ()))
            for first in firsts
        )

    def _gathered(self, key: str, spelling: str) -> PageValue | None:
        """An array whose entries have formulas of their own, as z[1], f₁ or f⁽¹⁾."""
        stem, new = key.removesuffix(NEW), NEW * key.endswith(NEW)
        if not re.fullmatch(r"\w+", stem):
            return None

        def run(pattern: str) -> list[PageValue]:
            first = 0 if pattern.format(0) in self.bound and "[" in pattern else 1
            found = (self._own(pattern.format(at), True) for at in count(first))
            return list(takewhile(_is_a_worked_number, found))  # type: ignore[arg-type]

        for entry in _ENTRIES[: -2 if stem[-1].isdigit() else None]:
            patterns = (stem + entry.replace("#", str(row)) + new for row in count(1))
            rows = list(
                takewhile(bool, map(run, patterns if "#" in entry else islice(patterns, 1)))
            )
            is_whole = rows and all(len(row) == len(rows[0]) for row in rows)
            if is_whole and (len(rows) * len(rows[0]) > 1 or "[" in entry):
                cells = np.array([[one.cells.item() for one in row] for row in rows], dtype=object)
                return PageValue(as_shown(spelling), cells.squeeze(), rows[0][0].role)
        return None

    def _entry(self, spelling: str) -> PageValue | None:
        for key, indices, first in self._as_entries(spelling):
            if (whole := self._own(key, False)) and whole.cells.size > 1:
                cells = whole.cells if len(indices) == whole.cells.ndim else whole.cells.squeeze()
                places = tuple(int(index) - first for index in indices)
                is_one_index = cells.size > 9 and "[" not in spelling
                if cells.ndim == 1 and len(places) == 2 and 0 in places and not is_one_index:
                    places = (sum(places),)
                if len(places) == cells.ndim and all(
                    map(lambda at, size: 0 <= at < size, places, cells.shape)
                ):
                    self.used.add(whole)
                    return PageValue(
                        as_shown(spelling), np.array(cells[places], dtype=object), whole.role
                    )
            elif whole and set(indices) == {str(first)} and "[" in spelling:
                return whole
        return None

    def _as_entries(self, spelling: str) -> Iterator[tuple[str, Sequence[str], int]]:
        """Each way to take it as an array's name, some indices, and what they count from."""
        key = key_of(spelling)
        if found := re.fullmatch(r"(.+)\[([0-9,]+)\](.*)", key):
            yield found[1] + found[3], found[2].split(","), self.ledger.first_index
        elif found := re.fullmatch(r"([^0-9^~]+)([0-9]*)([~^][0-9]+)?(\+?)", key):
            stem, digits, layer, new = found.groups("")
            for cut in range(len(digits)):
                yield stem + digits[:cut] + layer + new, digits[cut:], 1
            yield from [(stem + layer + new, [digits], 1)] * (len(digits) > 1)
            if (raised := layer[1:]) and layer[0] == "~":
                yield stem + new, [raised, *filter(None, [digits])], 1
                yield stem + digits + new, [raised], 1

    def bind(self, spelling: str, quantity: PageValue) -> None:
        self.bound[key := key_of(spelling)] = quantity
        self._note_if_a_rate(key)

    def _note_if_a_rate(self, key: str) -> None:
        if RATE.fullmatch(key):
            self.rates[key] = None

    def move(self, old: PageValue, new: PageValue) -> None:
        if old.cells.size == new.cells.size:
            self.moves |= zip(old.ids, new.ids, strict=True)

    def after_moves(self, quantity: PageValue) -> PageValue | None:
        """None if they do not reach it."""
        return (
            _renamed(quantity, self.ledger.moved(quantity.ids, self.moves)) if self.moves else None
        )

    def next_pass(self, moves: Mapping[str, str]) -> dict[str, str]:
        """Every name in the forward pass comes to mean its value after the moves."""
        forward = {k: one for k, one in self.bound.items() if one.role in ("given", "node")}
        new = self.ledger.moved([name for one in forward.values() for name in one.ids], moves)
        for key, one in forward.items():
            self.bound[key] = _renamed(one, new) or one
        return {old: cell.name for old, cell in new.items() if isinstance(cell, Name)}


def _renamed(quantity: PageValue, new: Mapping[str, Formula]) -> PageValue | None:
    if new.keys().isdisjoint(quantity.ids):
        return None
    return replace(quantity, cells=each(lambda cell: substitute(cell, new), quantity.cells))


def _is_a_worked_number(found: PageValue | None) -> bool:
    return found is not None and found.cells.size == 1 and found.role != "given"


def key_of_head(statement: Statement) -> str:
    """f(x) names a value f, as well as a function."""
    text = name_in(statement.head.text)
    is_a_call = text != statement.head.text
    return key_of(text) if is_symbol(text) and not (is_a_call and is_built_in(text)) else ""
