"""Every number that a page speaks of, as a cell with a formula or a value, and their gradients."""

import re
from collections import deque
from collections.abc import Collection, Container, Iterable, Mapping
from math import inf
from typing import NamedTuple

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.notation.formula import NOTHING, UNITY, Formula, Name, Num, Op
from backprop_tutor.notation.labels import SUBSCRIPTS
from backprop_tutor.notation.numbers import Value
from backprop_tutor.notation.symbols import GREEK, gradient_name, symbol
from backprop_tutor.notation.written.printing import shown
from backprop_tutor.notation.written.tree import Numeral, Symbol, rewritten
from backprop_tutor.solver.backward import backward_pass
from backprop_tutor.solver.graph import gradient_step
from backprop_tutor.solver.roles import Roles
from backprop_tutor.solver.slips.wrong_values import value_slips
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.working import Working

MOST_WORK = 400_000
"""Operations, over all of a problem's values and gradients."""
_FREE_WORK = 500
"""Each statement's own share, so that a long page of small steps stays within the limit."""

_FIRST_SERIAL = 9_000_000
_SERIAL = re.compile(r"(?:[A-Za-zα-ω]\u0302?|[A-Za-z]+)₉([₀-₉]{6})")
_SPELT_OUT = {letter: name for name, letter in GREEK.items()}
_WEIGHTS = ("w", "W", "theta", "beta", "weight", "weights")


class CannotCheck(TutorError):
    """Why a statement cannot be checked, and the cure."""


class TooMuch(Exception):
    """The page as a whole is past its limit."""


class Sides(NamedTuple):
    """The cells of a gradient ∂top/∂by."""

    top: str
    by: str


def as_plain(formula: Formula) -> Formula:
    """Returns the formula with ordinary numbers in place of its numerals."""
    return rewritten(formula, lambda part: Num(part.value) if isinstance(part, Numeral) else None)


class Graph:
    """A cell's id is its stem and a serial number, since a page may use one name for several."""

    def __init__(self) -> None:
        self.steps: dict[str, Step] = {}
        self.values: dict[str, Value] = {}
        """The page's numbers for leaves, and for steps whose own inputs have none."""
        self.trusted: dict[str, Formula] = {}
        """What the page says a cell equals, where that could not be checked."""
        self.slopes_of: dict[str, dict[str, Formula]] = {}
        """For a value with no formula, its unknown slope in each cell that it depends on."""
        self.unknown_slopes: set[str] = set()
        self.sides: dict[str, Sides] = {}
        self.samples: dict[str, float] = {}
        """Leaves that are never drawn at random, such as a count, or targets that add up to 1."""
        self.starts: set[str] = set()
        """Updated parameters. No gradient goes back through them."""
        self.backward: set[str] = set()
        """Gradients, and all that is worked out from them."""
        self.first_user: dict[str, str] = {}
        """For each cell that the forward pass uses, the first step that does."""
        self.guesses: dict[str, str] = {}
        """Cells that rest on an assumption, with that assumption."""
        self.gaps: dict[str, str] = {}
        """Cells that may depend on more than the page says, with the cure."""
        self.miswritten: set[str] = set()
        """Cells whose formula on the page is a wrong form of a known one."""
        self.symbols: dict[str, Symbol] = {}
        self.order: dict[str, int] = {}
        self.problem: Working | None = None
        """The working of a problem that was given with the page."""
        self.version = 0
        """Rises whenever a cell that is in use gets another value or formula."""
        self._names: list[str] = []
        self._differentiated: set[str] = set()
        self.spent = 0
        """A rough measure of the time taken so far."""
        self._work = 0
        """What counts against the limit."""
        self._allowed = inf

    @property
    def notation(self) -> Notation:
        """Returns that of the problem that was set. A page alone keeps its own names."""
        return self.problem.notation if self.problem else USUAL

    def spend(self, work: int) -> None:
        self._work += work
        self.spent += work
        if self._work > MOST_WORK:
            raise TooMuch
        if self._work > self._allowed:
            raise CannotCheck("It has too many indices and sums to try at every value")

    def allow(self, work: float) -> None:
        """Limits what the next statement may spend."""
        self._work -= _FREE_WORK
        self._allowed = self._work + work

    def leaf(self, name: Symbol) -> str:
        """Returns the id of a new cell."""
        stem = _SPELT_OUT.get(name.stem[:1], re.sub("[^A-Za-z]", "", name.stem)[:12] or "v")
        cell = f"{stem}{_FIRST_SERIAL + len(self._names)}"
        self._names.append(shown(name))
        self.symbols[cell], self.order[cell] = name, len(self.order)
        self.spend(1)
        return cell

    def step(self, name: Symbol, formula: Formula) -> str:
        """Returns the id of a new cell with that formula."""
        cell, formula = self.leaf(name), as_plain(formula)
        self.spend(formula.size)
        self.steps[cell] = Step(cell, formula).with_slips_from(
            lambda: value_slips(formula, Roles({cell: formula}))
        )
        if any(used in self.backward and used not in self.starts for used in formula.names):
            self.backward.add(cell)
        elif name.stem:
            for used in formula.names:
                self.first_user.setdefault(used, cell)
        return cell

    def give(self, cell: str, value: Value) -> None:
        self.values[cell] = value
        self.version += 1

    def trust(self, cell: str, formula: Formula) -> None:
        """Takes the formula for the cell from here on, unless it is worked out from that cell."""
        if cell not in self.beneath(formula.names):
            self.trusted[cell] = as_plain(formula)
            self.version += 1

    def formula(self, cell: str) -> Formula | None:
        step = self.steps.get(cell)
        return self.trusted.get(cell) or (step.formula if step else None)

    def shown(self, cell: str) -> str:
        if sides := self.sides.get(cell):
            return f"∂{self.shown(sides.top)}/∂{self.shown(sides.by)}"
        return shown(self.symbols[cell]) if cell in self.symbols else cell

    def in_own_names(self, text: str) -> str:
        """Returns a text that was written in cells' ids, with the page's names in their place."""
        digits = {lowered: plain for plain, lowered in SUBSCRIPTS.items()}
        return _SERIAL.sub(lambda found: self._names[int(found[1].translate(digits))], text)

    def _inputs(self, cell: str) -> Collection[str]:
        formula = self.formula(cell)
        return formula.names if formula else ()

    def _parents(self, cell: str) -> Collection[str]:
        step = self.steps.get(cell)
        return step.formula.names if step else self.slopes_of.get(cell, ())

    def route(
        self, cells: Iterable[str], stops: Container[str] = (), *, by_dependence: bool = False
    ) -> list[str]:
        """Returns the cells and all that they are worked out from, each after those that it uses.

        It goes back as far as the stops and the updated parameters. `by_dependence` also goes
        through values that have no formula, and ignores what was taken on trust.
        """
        inputs = self._parents if by_dependence else self._inputs
        done: dict[str, None] = {}
        seen = set[str]()
        firsts = list(cells)
        waiting = [(cell, False) for cell in reversed(firsts)]
        while waiting:
            cell, is_ready = waiting.pop()
            if is_ready:
                done[cell] = None
            elif cell not in seen:
                seen.add(cell)
                waiting.append((cell, True))
                if cell not in stops and cell not in self.starts:
                    waiting += [(used, False) for used in inputs(cell)]
        self.spend(len(done) // 16)
        return list(done)

    def nearest(self, cells: Iterable[str], count: int) -> list[str]:
        """Returns so many of the cells and what they are worked out from, the closest first."""
        found = dict.fromkeys(cells)
        waiting = deque(found)
        while waiting and len(found) < count:
            cell = waiting.popleft()
            new = [] if cell in self.starts else [n for n in self._inputs(cell) if n not in found]
            found |= dict.fromkeys(new)
            waiting += new
        return list(found)

    def beneath(self, cells: Iterable[str]) -> set[str]:
        return set(self.route(cells))

    def depends_on(self, cells: Iterable[str]) -> set[str]:
        return set(self.route(cells, self.backward, by_dependence=True))

    def support(self, cells: Iterable[str]) -> set[str]:
        """Returns all that the cells rest on: for a gradient, the whole of what it is of."""
        firsts = list(cells)
        moves = (
            (*self._parents(cell), *self._inputs(cell)) for cell in firsts if cell in self.starts
        )
        found = self.beneath([*firsts, *(name for move in moves for name in move)])
        return found | self.depends_on({self.sides[c].top for c in found if c in self.sides})

    def gradient(self, top: str, by: str) -> str | None:
        """Returns the cell for ∂top/∂by, or None if `top` does not depend on `by`."""
        cell = gradient_name(top, by)
        if top == by:
            self._add_gradient(Step(cell, UNITY), Sides(top, by))
        elif cell not in self.steps and cell not in self.values:
            self._differentiate(top)
        return cell if cell in self.steps or cell in self.values else None

    def zero_gradient(self, top: str, by: str) -> str:
        """Returns a cell for the gradient of `top` by what it does not depend on."""
        self._add_gradient(Step(gradient_name(top, by), NOTHING), Sides(top, by))
        return gradient_name(top, by)

    def unknown_slope(self, top: str, by: str) -> str:
        """Returns a leaf for a gradient that nothing on the page leads to."""
        cell = f"{gradient_name(top, by)}_unknown"
        self.unknown_slopes.add(cell)
        self.backward.add(cell)
        self.sides[cell] = Sides(top, by)
        return cell

    def _add_gradient(self, step: Step, sides: Sides) -> None:
        self.steps.setdefault(step.name, step)
        self.backward.add(step.name)
        self.sides[step.name] = sides

    def _differentiate(self, top: str) -> None:
        if top in self._differentiated:
            return
        self._differentiated.add(top)
        route = self.route([top], self.backward, by_dependence=True)
        is_leaf = {
            cell: cell in self.starts or cell in self.backward or not self._parents(cell)
            for cell in route
        }
        forward = [self._as_a_step(cell) for cell in route if not is_leaf[cell]]
        if not forward:
            return
        leaves = [cell for cell in route if is_leaf[cell]]
        paths = backward_pass(forward, leaves, shortcuts=self.slopes_of)
        formulas: Mapping[str, Formula] = {step.name: step.formula for step in forward}
        weights = [cell for cell in leaves if symbol(cell).stem in _WEIGHTS]
        roles = Roles(formulas, weights, is_network=False)
        for cell in reversed(route):
            if cell in paths and gradient_name(top, cell) not in self.values:
                step = gradient_step(top, cell, paths[cell], roles)
                self.spend(step.formula.size)
                self._add_gradient(step, Sides(top, cell))

    def _as_a_step(self, cell: str) -> Step:
        if cell in self.steps:
            return self.steps[cell]
        return Step(cell, Op("list", tuple(map(Name, self.slopes_of[cell]))))
