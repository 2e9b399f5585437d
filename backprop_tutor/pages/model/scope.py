"""What each name stands for, at one place on a page.

A definition is kept as it was written, and becomes cells of the graph when it is first needed. So
formulas may come before their numbers, or after their first use, and a second pass needs only
new values. A name that has neither a formula nor a value becomes a free leaf.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from backprop_tutor.notation.arrays.axes import labelled_like
from backprop_tutor.notation.arrays.operations import Array, each, single
from backprop_tutor.notation.formula import Formula, Name, Op
from backprop_tutor.notation.numbers import Value
from backprop_tutor.notation.written.printing import shown
from backprop_tutor.notation.written.tree import Symbol, is_op, rewritten, symbols_in
from backprop_tutor.pages.model import roles
from backprop_tutor.pages.model.conventions import Convention, Conventions
from backprop_tutor.pages.model.derivatives import Derivatives
from backprop_tutor.pages.model.graph import CannotCheck, Graph, as_plain
from backprop_tutor.pages.model.indices import SIZE, Places
from backprop_tutor.pages.model.lowering import Lowering
from backprop_tutor.pages.model.outline import Definition, Outline
from backprop_tutor.pages.model.points import Points

_TARGETS = (0.2, 0.5, 0.3)
"""Free targets add up to 1, as one-hot ones do."""
_FIRST_INDEX = Convention("first index", {1: "", 0: "Entries are counted from 0."})
_LAYERS = Convention("layers", {False: "", True: "Each index letter has a layer of its own."})
_MOST_REPAIRS = 12
_NEARBY_LINES = 15
_FURTHER_ON = "A name that is used before its formula has the one given further on."
_BORROWED = "What this problem leaves out is taken from the one before."


def cells_of(array: Array) -> list[str]:
    return [cell.name for cell in array.flat]


class Scope:
    def __init__(
        self, outline: Outline, conventions: Conventions, earlier: "Scope | None" = None
    ) -> None:
        """`earlier` is the scope of the problem before, from which this one may borrow."""
        self.outline, self.conventions, self._earlier = outline, conventions, earlier
        self.indices = outline.indices
        if len(self.indices.letters - self.indices.stepped) > 1 and conventions.pick(_LAYERS):
            self.indices.tell_layers_apart(outline.trees)
        self.graph = Graph()
        self.points = Points(self.graph)
        self.derivatives = Derivatives(self)
        self.bound: dict[Symbol, Array] = {}
        """The names that stand for cells directly: leaves, updated values, a problem's own."""
        self.moves: dict[str, str] = {}
        """For each parameter that is updated, its new cell. The next forward pass takes them."""
        self.updated: dict[Symbol, Array] = {}
        """The new values that have a name of their own, such as w′."""
        self.sizes: dict[str, int] = {}
        """Those that were chosen for arrays of no stated size."""
        self.activations: dict[str, str] = {}
        """The function that a letter stands for, where a course's notation says."""
        self.unnamed: dict[str, int] = {}
        """A number for each function that has no formula."""
        self.fixed: set[str] = set()
        """The cells of a problem that was given with the page, which the page cannot redefine."""
        self.fixed_updates: dict[str, str] = {}
        """For each of those, its cell after the problem's first update."""
        self.claimed: set[str] = set()
        """The numerals of the forward pass that have been found to be a named parameter."""
        self.notes: set[Symbol] = set()
        """The names that are worked out from gradients, such as a velocity."""
        self.own_rules: set[str] = set()
        """The spellings of the parameters that are updated by a rule of the page's own."""
        self.revision = 0
        """Rises whenever the definitions change."""
        self.line = 0
        """That of the statement being read."""
        self.looks_for_repairs = True
        """If not, a link that differs is taken to be wrong. That serves to compare conventions."""
        self.wants_repairs = False
        self._repairs_left = _MOST_REPAIRS
        self._found: dict[Symbol, Array] = {}
        self._used_early: defaultdict[Definition, list[str]] = defaultdict(list)
        self._definitions: dict[Symbol, Definition] = {}
        self._listed: tuple[int, dict[Symbol, Definition]] = -1, {}
        self._patterns: defaultdict[str, list[Definition]] = defaultdict(list)
        self._upcoming: defaultdict[Symbol, list[Definition]] = defaultdict(list)
        for definitions in reversed([outline.implied, *outline.definitions.values()]):
            for definition in definitions:
                self._upcoming[definition.head].append(definition)
                if self._is_a_pattern(definition.head):
                    self._patterns[definition.head.stem].append(definition)
        for definition in outline.implied:
            self.pass_by([definition])
            self._definitions[definition.head] = definition
        self._spellings: defaultdict[str, list[Symbol]] = defaultdict(list)
        for name in dict.fromkeys((*outline.defined, *outline.numbered, *outline.in_formulas)):
            self._spellings[name.spelling].append(name)
        self._made: dict[tuple[Symbol, tuple[Formula, ...]], Array] = {}
        self._open: list[Symbol] = []

    # Definitions

    def _is_a_pattern(self, head: Symbol) -> bool:
        return bool(self.indices.of(head)) or self.indices.placed(head, {}) != head

    def define(self, definition: Definition) -> None:
        head = definition.head
        if self._definitions.get(head) is definition:
            return
        if head in self._found or head in self.bound or self._is_a_pattern(head):
            self._found.clear()
        self.bound.pop(head, None)
        self._definitions[head] = definition
        self.revision += 1
        if self._is_a_pattern(head):
            self._patterns[head.stem].append(definition)

    def pass_by(self, definitions: Iterable[Definition]) -> None:
        """Notes that the statement with these definitions has been read."""
        for definition in definitions:
            if definition in (waiting := self._upcoming[definition.head]):
                waiting.remove(definition)
                self.revision += 1
            for cell in self._used_early.pop(definition, ()):
                self.graph.guesses.pop(cell, None)

    def in_force(self, name: Symbol) -> Definition | None:
        """Returns the definition that has been stated or used for exactly this name."""
        return self._definitions.get(name)

    def definitions(self) -> list[Definition]:
        """Returns the definition of each name that has one, here or further on."""
        return list(self.definitions_by_name().values())

    def definitions_by_name(self) -> dict[Symbol, Definition]:
        if self._listed[0] != self.revision:
            later = (waiting[-1] for waiting in self._upcoming.values() if waiting)
            found = {one.head: one for one in later if one.head not in self.bound}
            self._listed = self.revision, self._definitions | found | self._definitions
        return self._listed[1]

    def definition_for(self, name: Symbol) -> tuple[Definition, Places] | None:
        if name in self._definitions and not self._is_a_pattern(name):
            return self._definitions[name], {}
        if self._upcoming.get(name) and not self._is_a_pattern(name):
            self._definitions[name] = self._upcoming[name][-1]
            return self._definitions[name], {}
        if letters := self.indices.of(name):
            firsts = {one: self.indices.usual_values(one, is_free=True)[0] for one in letters}
            name = self.indices.placed(name, firsts)
        name = self.indices.placed(name, {})
        matches = [
            (definition, places)
            for definition in reversed(self._patterns.get(name.stem, ()))
            if (places := self.indices.matched(definition.head, name)) is not None
        ]
        return min(matches, key=lambda match: len(match[1]), default=None)

    def is_stated_yet(self, name: Symbol) -> bool:
        definition = self._definitions.get(name)
        return definition is not None and definition not in self._upcoming.get(name, ())

    def has_been_stated(self, definition: Definition) -> bool:
        """Whether the page has come to the definition, and it is not one from further on."""
        return definition not in self._upcoming.get(definition.head, ())

    def is_used(self, name: Symbol) -> bool:
        """Whether any formula on the page has the name."""
        return any(name in symbols_in(one.body) for one in self.definitions())

    def found(self) -> dict[Symbol, Array]:
        """Returns the cells of each defined name that has been needed so far."""
        return dict(self._found)

    def may_repair(self) -> bool:
        """Counts one search for a repair. They are slow, so a problem gets only a few."""
        self._repairs_left -= 1
        return self._repairs_left >= 0

    def is_open(self, name: Symbol) -> bool:
        """Whether the name is being looked up, so that to use it would be circular."""
        return name in self._open

    def forget(self) -> None:
        """Has each definition worked out again when it is next needed."""
        self._found.clear()

    # Values

    def bind(self, name: Symbol, cells: Array) -> None:
        if name in self.bound or name in self._found:
            self._found.clear()
        if self._definitions.pop(name, None) or self._upcoming.get(name):
            self.revision += 1
        self.bound[name] = cells
        if name not in self._spellings[name.spelling]:
            self._spellings[name.spelling].append(name)

    def keep(self, name: Symbol, cells: Array) -> None:
        """Binds a value that was worked out from gradients. A new one waits for the next pass."""
        if not name.is_new:
            self.bind(name, cells)
            return
        self.updated[name] = cells
        old = self.bound.get(name.old)
        if old is not None and old.size == cells.size:
            self.moves |= dict(zip(cells_of(old), cells_of(cells), strict=True))

    def claim(self, name: Symbol, numeral: str) -> None:
        """Takes a numeral of the forward pass to be the parameter with this name."""
        self.claimed.add(numeral)
        self.bind(name, single(Name(numeral)))

    def give(self, name: Symbol, values: Array) -> Array:
        """Gives the name these numbers, and returns its cells."""
        old = self.bound.get(name)
        is_free = old is not None and not any(c in self.graph.values for c in cells_of(old))
        if old is None or not is_free or old.shape != values.shape or self._has_formulas(old):
            old = self.new_cells(name, values.shape)
            self.bind(name, old)
            is_free = False
        for cell, value in zip(cells_of(old), values.flat, strict=True):
            self.graph.values[cell] = value
        self.graph.version += is_free
        return old

    def _has_formulas(self, cells: Array) -> bool:
        return any(self.graph.formula(cell) for cell in cells_of(cells))

    def _entry_names(self, name: Symbol, shape: tuple[int, ...]) -> Iterator[Symbol]:
        if not shape:
            yield name
            return
        for place in np.ndindex(*[side for side in shape if side > 1] or [1]):
            written = ",".join(str(at + (not self.outline.counts_from_zero)) for at in place)
            indices = tuple(str(at + 1) for at in place)
            yield replace(name, below=name.below + indices, shown=f"{shown(name)}[{written}]")

    def new_cells(self, name: Symbol, shape: tuple[int, ...]) -> Array:
        leaves = [self._leaf(entry) for entry in self._entry_names(name, shape)]
        return np.array([Name(leaf) for leaf in leaves], dtype=object).reshape(shape)

    def _leaf(self, name: Symbol) -> str:
        cell = self.graph.leaf(name)
        last = name.below[-1] if name.below else ""
        if roles.is_a_target(name) and last[:1] in ("1", "2", "3"):
            self.graph.samples[cell] = _TARGETS[int(last[0]) - 1]
        elif self.outline.is_a_count(name) and self._is_a_limit(name):
            self.graph.samples[cell] = float(SIZE)
        return cell

    def _is_a_limit(self, name: Symbol) -> bool:
        return any(is_op(part, "Σ") for tree in self.outline.trees for part in tree.walk())

    def steps(self, name: Symbol, formulas: Array) -> Array:
        """Returns cells with these formulas, and the same cells if it is asked again."""
        formulas = formulas.reshape(()) if formulas.size == 1 else formulas
        key = name, tuple(map(as_plain, formulas.flat))
        if key not in self._made or self._made[key].shape != formulas.shape:
            entries = zip(self._entry_names(name, formulas.shape), key[1], strict=True)
            cells = [Name(self.graph.step(entry, formula)) for entry, formula in entries]
            self._made[key] = np.array(cells, dtype=object).reshape(formulas.shape)
        return labelled_like(self._made[key], formulas)

    def value_of(self, cell: str) -> Value | None:
        return self.graph.values.get(cell)

    # Looking a name up

    def cells(self, name: Symbol, shape: tuple[int, ...] = ()) -> Array:
        """Returns the name's cells. A name that is new to the page becomes leaves of that shape."""
        found = self.find(name)
        if found is not None:
            return found
        if name in self._open:
            raise CannotCheck(f"{shown(name)} is worked out from itself. Give each layer a name")
        return self._free_leaves(name, shape)

    def _free_leaves(self, name: Symbol, shape: tuple[int, ...]) -> Array:
        if not shape:
            self.bound[name] = single(Name(self._leaf(name)))
            return self.bound[name]
        stem = name.stem
        if any(one.stem == stem.lower() and one.below[1:] for one in self.outline.symbols):
            stem = stem.lower()  # The entries of W are often called w.
        entries = (replace(entry, stem=stem) for entry in self._entry_names(name, shape))
        cells = [self.cells(entry) for entry in entries]
        if any(one.size > 1 for one in cells):
            return self.new_cells(name, shape)
        self.bound[name] = np.array([one.item() for one in cells], dtype=object).reshape(shape)
        if roles.is_a_target(name) and len(shape) == 2 and self.outline.says("softmax"):
            self._draw_as_probabilities(self.bound[name])
        return self.bound[name]

    def _draw_as_probabilities(self, targets: Array) -> None:
        """Has each example's targets add up to 1, however many classes there are."""
        is_in_rows = len(targets) == 1 or (
            targets.shape[1] > 1 and self.sizes.get("examples in rows")
        )
        for at, example in enumerate(targets if is_in_rows else targets.T):
            shares = np.arange(len(example)) ** 2 + at + 1.0
            self.graph.samples |= dict(
                zip(cells_of(example), (shares / shares.sum()).tolist(), strict=True)
            )

    def find(self, name: Symbol) -> Array | None:
        """Returns the name's cells, if the page says anything of what it is."""
        if name in self.bound:
            return self.bound[name]
        if name.is_new:
            return self._after_the_update(name)
        if name in self._found:
            return self._found[name]
        if name in self._open:
            return None
        if len(self._open) > 100:
            raise CannotCheck("Its formulas go on without end, or are nested too deeply")
        self._open.append(name)
        try:
            for way in (self._defined, self._entry, self._renamed, self._assembled, self._implied):
                if (found := way(name)) is not None:
                    self._found[name] = found
                    return found
        finally:
            self._open.pop()
        return None

    def _defined(self, name: Symbol) -> Array | None:
        found = self.definition_for(name)
        return None if found is None else self.instance(name, *found)

    def readings(self, definition: Definition, places: Places) -> list[Array]:
        lowering = Lowering(self, places, is_defining=True)
        readings = lowering.readings(lowering.summed(definition.body))
        definition.gap = definition.gap or lowering.doubt
        definition.guess = definition.guess or lowering.guess
        return readings

    def instance(self, name: Symbol, definition: Definition, places: Places) -> Array:
        """Returns the cells that the definition gives, at these values of its letters."""
        readings = self.readings(definition, places)
        named = definition.head if definition.head == name else name
        formulas = readings[min(definition.reading, len(readings) - 1)]
        if isinstance(definition.body, Symbol) and (definition.guess or roles.is_a_loss(name)):
            return formulas
        cells = self.steps(named, formulas)
        if definition.guess:
            self.graph.guesses |= dict.fromkeys(cells_of(cells), definition.guess)
        if definition.line > self.line + _NEARBY_LINES:
            self.graph.guesses |= dict.fromkeys(cells_of(cells), _FURTHER_ON)
            self._used_early[definition] += cells_of(cells)
        if definition.gap:
            self.graph.gaps |= dict.fromkeys(cells_of(cells), definition.gap)
        return cells

    def _is_stated(self, name: Symbol) -> bool:
        return name in self.bound or self.definition_for(name) is not None

    def whole_of(self, name: Symbol) -> Iterator[tuple[Array, tuple[str, ...]]]:
        """Yields each array that the name may be an entry of, with the indices into it."""
        words = [at for at, index in enumerate(name.below, 1) if index.isalpha() and index[1:]]
        for kept in reversed(range(max(words, default=0), len(name.below) + 1)):
            for above in dict.fromkeys([name.above, name.above[:-1]]):
                whole = Symbol(name.stem, name.below[:kept], above, name.is_new)
                if whole != name and whole not in self._open and self._is_stated(whole):
                    array = self.find(whole)
                    if array is not None and array.size > 1:
                        yield array, (*name.above[len(above) :], *name.below[kept:])

    def _entry(self, name: Symbol) -> Array | None:
        for array, indices in self.whole_of(name) if name.indices else ():
            if (entry := self.entry_of(array, indices)) is not None:
                return entry
        return None

    def entry_of(self, array: Array, indices: Iterable[str]) -> Array | None:
        digits = [index.rstrip("ijklmnpqrsthce") for index in indices]
        if not all(index.isdigit() for index in digits):
            return None
        array = array.squeeze()
        if array.ndim == 1:
            digits = ["".join(digits)] if len(array) > 9 or len(digits) == 1 else digits
        first = 0 if self._counts_from_zero() else 1
        place = tuple(int(index) - first for index in digits)
        if len(place) > array.ndim or not all(
            0 <= at < n for at, n in zip(place, array.shape, strict=False)
        ):
            return None
        return np.asarray(array[place], dtype=object)

    def _counts_from_zero(self) -> bool:
        if self.outline.counts_from_zero:
            return True
        may_be_so = any("0" in one.below or "[" in one.shown for one in self.outline.symbols)
        return may_be_so and self.outline.has_numbers and self.conventions.pick(_FIRST_INDEX) == 0

    def _renamed(self, name: Symbol) -> Array | None:
        """Finds the name under another spelling: Z for z, w1 for w^(1), lr for η."""
        has_a_number = name in self.outline.numbered and not roles.is_a_loss(name)
        if has_a_number or name in self.outline.defined:
            return None
        spelt = [one for one in self._spellings.get(name.spelling, ()) if one != name]
        known = [one for one in spelt if not self._are_used_together(name, one)]
        known = [one for one in known if self._says_more(one, name)]
        known = [one for one in known if one in self.outline.defined] or known
        if not known and not name.indices[1:]:
            stated = (*self.outline.defined, *self.outline.numbered, *self.bound)
            known = [one for one in dict.fromkeys(stated) if self._may_be_another_word(name, one)]
            known = [one for one in known if one in self.outline.defined] or known
        if len(known) != 1 or ((found := self.find(known[0])) is None and not self.fetch(known[0])):
            return None
        if not spelt and not roles.is_a_rate(name):
            self.conventions.stated[name.spelling] = f"{shown(name)} is {shown(known[0])}."
        return self.find(known[0]) if found is None else found

    def _says_more(self, other: Symbol, name: Symbol) -> bool:
        """Whether the page says more of the other spelling: it defines it, or else uses it."""
        outline = self.outline
        is_stated = other in outline.defined or other in outline.numbered or other in self.bound
        return (
            is_stated if name in outline.in_formulas else is_stated or other in outline.in_formulas
        )

    def _may_be_another_word(self, name: Symbol, other: Symbol) -> bool:
        if other == name or not roles.are_synonyms(name, other):
            return False
        is_free = other in self.bound and other not in (
            *self.outline.numbered,
            *self.outline.defined,
        )
        is_unset = is_free and cells_of(self.bound[other])[0] in self.graph.symbols
        is_a_given_loss = roles.is_a_loss(other) and other not in self.outline.defined
        if roles.is_a_loss(other) and not self.derivatives.losses.is_one(other):
            return False
        if is_a_given_loss and other not in self._definitions and other not in self.bound:
            return False
        return not (is_unset and roles.is_a_rate(name)) and not self._are_used_together(name, other)

    def _are_used_together(self, one: Symbol, other: Symbol) -> bool:
        """Whether a formula has both, or gives one by the other, so that they differ."""
        if other in self._names_behind(one) or one in self._names_behind(other):
            return True
        places = self.outline.symbols
        return not places.get(one, set()).isdisjoint(places.get(other, ()))

    def _names_behind(self, name: Symbol) -> set[Symbol]:
        """Returns each name that its formula uses, directly or through others."""
        definitions = self.definitions_by_name()
        found, waiting = set[Symbol](), [name]
        while waiting:
            if definition := definitions.get(waiting.pop()):
                new = set(symbols_in(definition.body)) - found
                found |= new
                waiting += new
        return found

    def fetch(self, name: Symbol) -> bool:
        """Gives the name the number that the page gives it further on, if it gives one."""
        if (tree := self.outline.givens.get(name)) is None:
            return False
        self.give(name, Lowering(self).numbers(tree))
        return True

    def _assembled(self, name: Symbol) -> Array | None:
        """Makes a vector or a matrix of the entries that the page states one by one."""
        size = len(name.below)
        stated = (*self.outline.defined, *self.outline.numbered, *self.bound)
        entries = {
            one.below[size:]: one
            for one in stated
            if (one.stem, one.above, one.below[:size]) == (name.stem, name.above, name.below)
            if one.below[size:] and not one.is_new
        }
        has_arrays = self.outline.has_arrays or self._is_given_an_array(name)
        if (
            not entries
            or not has_arrays
            or name in self.outline.defined
            or name in self.outline.givens
        ):
            return None
        depth = max(map(len, entries))
        places = sorted(place for place in entries if len(place) == depth)
        if not all(index.isdigit() for place in places for index in place):
            return self._free_leaves(name, (SIZE, SIZE if depth > 1 else 1))
        shape = tuple(len({place[axis] for place in places}) for axis in range(depth))
        cells = [self.cells(entries[place]) for place in places]
        if len(places) < 2 or np.prod(shape) != len(places) or any(c.size > 1 for c in cells):
            return None
        return np.array([cell.item() for cell in cells], dtype=object).reshape(shape)

    def _is_given_an_array(self, name: Symbol) -> bool:
        return any(is_op(tree, "list", "transpose") for tree in self.outline.trees)

    def _implied(self, name: Symbol) -> Array | None:
        """Finds what the page only implies: by a formula for all units, or by its derivatives."""
        if definition := self._lifted(name) or self._borrowed(name):
            return self.instance(name, definition, {})
        if self._earlier and name not in self.outline.numbered and name in self._earlier.bound:
            values = [self._earlier.value_of(cell) for cell in cells_of(self._earlier.bound[name])]
            if None not in values:
                shape = self._earlier.bound[name].shape
                cells = self.give(name, np.array(values, dtype=object).reshape(shape))
                self.graph.guesses |= dict.fromkeys(cells_of(cells), _BORROWED)
                return cells
        return self.derivatives.without_a_formula(name)

    def _borrowed(self, name: Symbol) -> Definition | None:
        found = self._earlier.in_force(name) if self._earlier else None
        if found is None or any(one.stem == "#" for one in symbols_in(found.body)):
            return None
        return replace(found, guess=_BORROWED)

    def _lifted(self, name: Symbol) -> Definition | None:
        """Takes a = σ(z) to hold for each unit and example, as a_k = σ(z_k)."""
        for general in (
            replace(name, above=name.above[:-1]),
            replace(name, below=()),
            Symbol(name.stem),
        ):
            found = self.definition_for(general) if general != name else None
            if not found or name in self.outline.numbered or found[0].parameters[1:]:
                continue
            below, above = name.below[len(general.below) :], name.above[len(general.above) :]
            body = self.indices.placed_in(found[0].body, found[1])
            if not all(index[0].isdigit() for index in (*below, *above)):
                continue
            is_an_activation = is_op(body, "call", "/") and not roles.is_a_loss(name)
            has_parameters = any(map(roles.is_a_parameter, symbols_in(body)))
            if any(one.stem == name.stem for one in symbols_in(body)):
                continue
            if not below or (is_an_activation and not has_parameters):
                guess = f"The formula for {shown(general)} holds for each unit and example."
                return Definition(name, _with_indices(body, below, above), guess=guess)
        return None

    # Updates

    def _after_the_update(self, name: Symbol) -> Array | None:
        if name in self.updated:
            return self.updated[name]
        old = self.find(name.old)
        if old is None:
            return None
        if any(
            cell in self.graph.steps and cell not in self.graph.starts for cell in cells_of(old)
        ):
            with self.next_pass():
                return self.find(name.old)
        return self.moved(old)

    def moved(self, cells: Array) -> Array:
        return each(lambda cell: Name(self.moves.get(cell.name, cell.name)), cells)

    def start_next_pass(self) -> None:
        """Gives each updated parameter its new value."""
        self.moves = self.fixed_updates | self.moves
        for name, cells in self.bound.items():
            if not self.moves.keys().isdisjoint(cells_of(cells)):
                self.bound[name] = self.moved(cells)
        self.moves, self.updated = {}, {}
        self.derivatives.deltas = {}
        self._found.clear()

    @contextmanager
    def next_pass(self) -> Iterator[None]:
        """Looks ahead to the next pass, and comes back."""
        before = dict(self.bound), self.moves, self.updated, dict(self._found)
        deltas = self.derivatives.deltas
        self.start_next_pass()
        try:
            yield
        finally:
            self.bound, self.moves, self.updated, self._found = before
            self.derivatives.deltas = deltas


def _with_indices(body: Formula, below: tuple[str, ...], above: tuple[str, ...]) -> Formula:
    """Returns the formula with the indices on each name that varies with them."""

    def indexed(part: Formula) -> Formula | None:
        if is_op(part, "call") and isinstance(part, Op):
            return Op("call", (part.args[0], *(rewritten(arg, indexed) for arg in part.args[1:])))
        if not isinstance(part, Symbol) or not part.stem or part.stem == "e":
            return None
        if roles.is_a_parameter(part) or roles.is_a_constant(part):
            return part
        return replace(part, below=part.below + below, above=part.above + above, shown="")

    return rewritten(body, indexed)
