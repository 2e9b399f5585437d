"""Every number that a page speaks of: what the givens make it, and what the student has for it."""

import re
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Literal

import numpy as np

from backprop_tutor.errors import TutorError
from backprop_tutor.marking.spans import Blur, Span, span_of
from backprop_tutor.notation.arrays.operations import Array, each
from backprop_tutor.notation.formula import NOTHING, UNITY, Formula, Name, Op, operands
from backprop_tutor.notation.labels import SUBSCRIPTS, label
from backprop_tutor.notation.numbers import MathError, Value, as_decimal, sign
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.symbols import gradient_name, symbol
from backprop_tutor.pages.graph.numerals import as_plain
from backprop_tutor.pages.text.names import key_of, stem_of
from backprop_tutor.solver.backward import Path, backward_pass
from backprop_tutor.solver.graph import gradient_step
from backprop_tutor.solver.roles import Roles
from backprop_tutor.solver.slips.wrong_values import value_slips
from backprop_tutor.solver.steps import Step
from backprop_tutor.solver.working import Plan, Working

MOST_WORK = 400_000
"""Operations, over all of a page's values and gradients."""

_MOST_WRONG_FACTORS = 5
_FIRST_SERIAL = 9_000_000
_SERIAL = re.compile(r"(?:[A-Za-zα-ω]\u0302?|[A-Za-z]+)₉([₀-₉]{6})")
_WEIGHTS = ("w", "W", "theta", "beta", "weight", "weights")

Role = Literal["given", "node", "gradient", "update", "note"]
"""A node is part of the forward pass. A note is any other value with a formula of its own."""


class CannotCheck(TutorError):
    """Why a statement cannot be checked, and the cure."""


class TooMuch(Exception):
    """The page as a whole is past its limit."""


@dataclass(frozen=True, eq=False)
class PageValue:
    shown: str
    cells: Array
    """The name of each entry."""
    role: Role

    @cached_property
    def ids(self) -> list[str]:
        return [cell.name for cell in self.cells.flat]


def _step(name: str, formula: Formula) -> Step:
    return Step(name, formula).with_slips_from(lambda: value_slips(formula, Roles({name: formula})))


class Ledger:
    """A cell's id is its stem and a serial number, since a page may use one name for several."""

    def __init__(self, problem: Working | None = None) -> None:
        steps = problem.steps.values() if problem else ()
        self.working = Working(Plan(steps), problem.givens if problem else {})
        self.steps = self.working.steps
        self.fixed = frozenset((*self.steps, *self.working.givens))
        """The problem's own, which the page cannot redefine."""
        self.first_index = 1
        self.own: dict[str, Span] = {}
        """All that the student may go on with: what they wrote, and what it was rounded from."""
        self.written: dict[str, Decimal] = {}
        self.given_sizes = {abs(as_decimal(value)) for value in self.working.givens.values()}
        self.one_figure_results: set[Decimal] = set()
        self.astray: dict[str, None] = {}
        """Those that the student has wrong, in the page's order."""
        self.wrong_factors: list[str] = []
        """The first few of them that are gradients."""
        self.coarse: dict[str, int] = {}
        """Those that were rounded to under three digits, with their lines."""
        self.unexplained: dict[str, str] = {}
        """Those that may depend on more than the page says, with their names."""
        self.starts: set[str] = set()
        """No gradient goes back through these, as none does through an updated weight."""
        self.backward: set[str] = set()
        """Gradients, and all that is worked out from them."""
        self.fed_forward: set[str] = set()
        self._shown: list[str] = []
        self._differentiated: dict[str, Mapping[str, list[Path]]] = {}
        self._beneath_losses: dict[str, Collection[str]] = {}
        self._before_kinks: dict[tuple[str, ...], set[str]] = {}
        self._work = 0

    def spend(self, work: int) -> None:
        self._work += work
        if self._work > MOST_WORK:
            raise TooMuch

    def add(self, shown: str, formulas: Array, role: Role) -> PageValue:
        """Raises MathError if an entry has no value."""
        formulas = formulas.reshape(()) if formulas.size == 1 else formulas
        values = [self.value(formula) for formula in formulas.flat]
        role = "update" if role == "node" and self._is_a_move(formulas.flat[0]) else role
        places = (
            ",".join(str(at + self.first_index) for at in place)
            for place in np.ndindex(*formulas.squeeze().shape)
        )
        names = [self._new_id(shown, f"{shown}[{place}]" if place else shown) for place in places]
        for name, formula, value in zip(names, map(as_plain, formulas.flat), values, strict=True):
            self.spend(formula.size)
            if role == "given":
                self.working.givens[name] = value
                self.given_sizes.add(abs(as_decimal(value)))
            else:
                self.working.plan.add(_step(name, formula))
            self.working.values[name] = value
            if role == "update":
                self.starts.add(name)
            elif role == "gradient" or not self.backward.isdisjoint(formula.names):
                self.backward.add(name)
        if role == "node" and not self.backward.isdisjoint(names):
            role = "note"
        if role == "node":
            self.fed_forward.update(name for formula in formulas.flat for name in formula.names)
        cells = np.array([*map(Name, names)], dtype=object).reshape(formulas.shape)
        return PageValue(shown, cells, role)

    def _is_a_move(self, formula: Formula) -> bool:
        """As w1 = w0 − η·g is, whatever its name."""
        first, *others = operands(formula, "+")
        is_a_parameter = isinstance(first, Name) and (
            first.name in self.starts or first.name not in self.steps
        )
        is_backward = any(not self.backward.isdisjoint(other.names) for other in others)
        return is_a_parameter and first.names[0] in self.fed_forward and is_backward

    def _new_id(self, name: str, shown: str) -> str:
        self._shown.append(shown)
        return f"{stem_of(key_of(name))[:12] or 'v'}{_FIRST_SERIAL + len(self._shown) - 1}"

    def in_own_names(self, text: str) -> str:
        digits = {lowered: plain for plain, lowered in SUBSCRIPTS.items()}
        return _SERIAL.sub(lambda found: self._shown[int(found[1].translate(digits))], text)

    def value(self, formula: Formula) -> Value:
        return evaluate(formula, self.working.values)

    def numbers(self) -> dict[str, Decimal]:
        """Each that the page shows."""
        givens = {name: as_decimal(value) for name, value in self.working.givens.items()}
        return givens | self.written

    def formula_of(self, quantity: PageValue) -> Formula:
        """That of its first entry."""
        step = self.steps.get(quantity.ids[0])
        return step.formula if step else NOTHING

    def has_operation(self, quantity: PageValue, ops: Collection[str]) -> bool:
        parts = self.formula_of(quantity).walk()
        return any(isinstance(part, Op) and part.op in ops for part in parts)

    def shows_a_gradient_for(self, moving: PageValue) -> bool:
        ending = f"/d{moving.ids[0]}"
        return any(name.endswith(ending) for name in reversed(self.written))

    def is_a_note(self, name: str) -> bool:
        return name in self.backward and name in self.steps and not symbol(name).is_gradient

    def beneath(self, cells: Iterable[str]) -> dict[str, None]:
        """The cells, and all that they are worked out from."""
        found = dict.fromkeys(cells)
        route = self.working.plan.route([c for c in found if c not in self.starts], self.starts)
        self.spend(len(route) // 10)
        return found | dict.fromkeys(name for step in route for name in step.formula.names)

    def beneath_the_loss(self, loss: PageValue) -> Collection[str]:
        """It is asked again for every parameter."""
        if (cell := loss.ids[0]) not in self._beneath_losses:
            self._beneath_losses[cell] = self.beneath([cell])
        return self._beneath_losses[cell]

    def reached(self, cells: Iterable[str], *stops: Container[str]) -> set[str]:
        """The cells and what they are worked out from, as far back as the stops."""
        found = set(cells)
        waiting = list(found)
        while waiting:
            name = waiting.pop()
            if name in self.steps and not any(name in some for some in stops):
                new = set(self.steps[name].formula.names) - found
                found |= new
                waiting += new
        self.spend(len(found) // 10)
        return found

    def gradients(self, output: str, cells: Array) -> Array:
        paths = self.paths(output)

        def gradient(cell: Name) -> Formula:
            name = gradient_name(output, cell.name)
            if name not in self.steps and cell.name not in paths:
                self.working.plan.add(Step(name, UNITY if cell.name == output else NOTHING))
            return Name(name)

        return each(gradient, cells)

    def paths(self, output: str) -> Mapping[str, list[Path]]:
        """From each cell that the output depends on."""
        if output not in self._differentiated:
            self._differentiated[output] = self._differentiate(output)
        return self._differentiated[output]

    def reaches(self, output: PageValue, moving: PageValue) -> bool:
        cells = moving.ids
        return any(n == top or n in self.paths(top) for top in output.ids for n in cells)

    def _differentiate(self, output: str) -> Mapping[str, list[Path]]:
        stops = self.starts | self.backward
        route = self.working.plan.route([output], stops) if output not in stops else ()
        forward = [step for step in route if step.formula.names]
        formulas = {step.name: step.formula for step in forward}
        leaves = [
            *dict.fromkeys(n for f in formulas.values() for n in f.names if n not in formulas)
        ]
        paths = backward_pass(forward, leaves) if forward else {}
        weights = [name for name in leaves if symbol(name).stem in _WEIGHTS]
        roles = Roles(formulas, weights, is_network=False)
        for name in (*reversed(formulas), *leaves):
            if name in paths and gradient_name(output, name) not in self.steps:
                step = gradient_step(output, name, paths[name], roles)
                self.spend(step.formula.size)
                self.working.plan.add(step)
            self.backward.add(gradient_name(output, name))
        return paths

    def has_a_kink(self, top: PageValue, by: PageValue) -> bool:
        """Whether a slope between them is a matter of convention, as ReLU's is at exactly 0."""
        if (key := tuple(top.ids)) not in self._before_kinks:
            found = self._before_kinks[key] = set()
            for step in reversed(self.working.plan.route(key, self.starts)):
                if step.name in found or any(map(self._is_at_a_kink, step.formula.walk())):
                    found.update(step.formula.names)
        return not self._before_kinks[key].isdisjoint(by.ids)

    def _is_at_a_kink(self, part: Formula) -> bool:
        match part:
            case Op("relu" | "abs", (inner,)):
                return not sign(self.value(inner))
            case Op("max" | "min", args):
                return [*map(self.value, args)].count(self.value(part)) > 1
        return False

    def spans(self, names: Sequence[str], blur: Blur, *, afresh: bool = False) -> dict[str, Span]:
        """From the student's own values. With `afresh`, not from theirs for these very names."""
        wanted = [name for name in names if afresh or name not in self.own]
        inputs = (
            n for name in wanted if name in self.steps for n in self.steps[name].formula.names
        )
        # A plan copies all that it is told is known, and a long page has thousands.
        known = (name for name in self.reached(inputs, self.own) if name in self.own)
        route = self.working.plan.route(wanted, known)
        used = (*names, *(name for step in route for name in step.formula.names))
        spans = {name: self.own.get(name) or Span.of(self.working[name]) for name in used}
        for step in route:
            self.spend(len(step.formula.names) // 4)
            with suppress(MathError):
                span = span_of(step.formula, spans, blur, regroups=True)
                spans[step.name] = span if afresh and step.name in names else blur(span, "")
        return spans

    def copy_own(self, old: str, new: str) -> None:
        if old in self.own:
            self.own[new] = self.own[old]
        if old in self.written:
            self.written[new] = self.written[old]
        if old in self.astray:
            self.astray[new] = None

    def take(self, name: str, span: Span, *, is_astray: bool) -> None:
        """As the student's own value."""
        self.own[name] = span
        factors = [other for other in self.wrong_factors if other != name]
        if is_astray:
            self.astray[name] = None
            factors += [name] * (name in self.backward)
        else:
            self.astray.pop(name, None)
        self.wrong_factors = factors[:_MOST_WRONG_FACTORS]

    def as_it_stands(self) -> "Ledger":
        """With the student's values so far, and not those of later lines."""
        now = copy(self)
        now.own, now.written, now.astray = dict(self.own), dict(self.written), dict(self.astray)
        return now

    def moved(self, nodes: Iterable[str], moves: Mapping[str, str]) -> dict[str, Formula]:
        """The forward pass again, from other values: a new cell for each one that they reach."""
        new: dict[str, Formula] = {old: Name(name) for old, name in moves.items()}
        stops = {*self.starts, *moves, *moves.values()}
        for step in self.working.plan.route(nodes, stops):
            if step.name not in stops and not new.keys().isdisjoint(step.formula.names):
                shown = self.in_own_names(label(step.name))
                name = self._new_id(shown, shown)
                self.spend(step.formula.size)
                again = replace(step.renamed(new), name=name)
                # Slips that were renamed at every pass would end up nested too deeply to list.
                is_fixed = step.name in self.fixed
                self.working.plan.add(again if is_fixed else _step(name, again.formula))
                new[step.name] = Name(name)
                self.fed_forward.update(self.steps[name].formula.names)
                if step.name in self.unexplained:
                    self.unexplained[name] = shown
        return new
