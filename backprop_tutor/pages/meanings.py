"""What a statement's head may stand for: a gradient, an update, a known value or a new one."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.array_operations import Array, applied, each, single
from backprop_tutor.notation.formula import NOTHING, Formula, Name, Op, number
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.numbers import sign
from backprop_tutor.notation.symbols import after
from backprop_tutor.pages.derivatives import Derivative
from backprop_tutor.pages.ledger import Quantity, Role, literals_in
from backprop_tutor.pages.names import NEW, as_shown, is_symbol, key_of, stem_of
from backprop_tutor.pages.reader import CALL, Definition, Reader, name_in
from backprop_tutor.pages.scanning import Read
from backprop_tutor.pages.scope import key_of_head
from backprop_tutor.pages.statements import Link, Statement
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Slip

RATE = re.compile(r"(?i)eta|alpha|rho|lr|(?:learning|learn|l)?rate|step(?:size)?")
_OTHER_RULES = re.compile(
    r"(?i)moment|adam|rms|adagrad|nesterov|decay|clip|normali[sz]|\bsign|spectral|ascen[dt]|maximi"
    r"|reward|perceptron|newton|velocity|shrink|frozen|freez"
)
_SAID_TO_BE_A_GRADIENT = re.compile(
    r"(?i)\b(?:gradient|derivative)\b(?: \w+){0,4} (?:of|for|wrt|at|on)$"
)
_SAID_TO_BE_NEW = re.compile(r"(?i)\b(?:new|updated?)(?: value of| weight| bias)? ?:? ?$")
_DELTAS = [(scale, at_outputs) for scale in (1, -1, 0.5, -0.5) for at_outputs in (False, True)]
_IN_OTHER_RULES = ("sqrt", "sign", "min", "abs")
_SQUASHING = ("sigmoid", "tanh", "relu", "exp", "max", "softplus")
_ANY_NUMBER = single(number(0.37))

Keep = Callable[[Quantity], object]


@dataclass
class Meaning:
    """The first link is held to the first of the `values` that it agrees with.

    If it agrees with none, it is wrong, unless there is a `role` in which it defines something.
    """

    values: Iterator[Quantity] = field(default_factory=lambda: iter(()))
    role: Role | None = None
    doubt: str = ""
    """Why such a definition is not a statement that has been checked."""
    keep: Keep = lambda _: None
    standing_for: dict[str, Array] = field(default_factory=dict)
    is_restated: bool = False
    made: Definition | None = None


class Meanings:
    def __init__(self, reader: Reader, fixed: frozenset[str]) -> None:
        """The cells that are `fixed` come from a problem, which the page cannot redefine."""
        self._reader, self._fixed = reader, fixed
        self._ledger, self._scope, self._derivatives = (
            reader.ledger,
            reader.scope,
            reader.derivatives,
        )
        self._have_a_delta: set[str] = set()
        self._per_example: set[Quantity] = set()
        self.formulas: dict[str, Link] = {}
        """The last that each name was given, which a later line may use with new numbers."""
        self.nouns: dict[str, Quantity | None] = {}
        """As "weight" is after "the weight w = 0.7". None if it has named several."""

    def of(self, statement: Statement) -> Meaning:
        """Raises TutorError."""
        head, scope = statement.head.text, self._scope
        if (
            made := self._reader.brought_forward.get(statement)
        ) and made.quantity is scope.bound.get(key_of_head(statement)):
            return Meaning(made=made)
        found = self._derivatives.at(head, 0)
        if found and found[1] == len(head):
            return self._gradient(found[0], statement)
        if key_of_head(statement) and not self._is_an_expression(statement):
            return self._of_a_name(name_in(head), statement)
        return self._expression(statement)

    def _is_an_expression(self, statement: Statement) -> bool:
        """As w1x, z² and g(z1) are, where their pieces have values."""
        head, reader = statement.head.text, self._reader
        if call := re.fullmatch(r"(.+?)\((.*)\)", head):
            defined = reader.functions.get(key_of(call[1]))
            if defined and CALL.fullmatch(head) and defined[1] is statement.links[0]:
                return False
            if not is_symbol(head) or defined or call[1] == "σ" or call[1].endswith("'"):
                return (
                    not CALL.fullmatch(head)
                    or not reader.value_called(call[1], call[2])
                    and (bool(defined) or key_of(call[1]) not in "fLJECR")
                )
        is_a_value = len(statement.links) == 1 and statement.links[0].is_bare
        if is_a_value or key_of(head) in self._scope.bound or self._derivatives.in_code(head):
            return False
        if power := re.fullmatch(r"(.+)\^\{?2\}?", head):
            layers = (f"{key_of(power[1])}^{layer}" for layer in (0, 1, 3))
            is_layered = any(k in self._scope.bound or k in self._scope.later for k in layers)
            return key_of(power[1]) in self._scope.bound and not is_layered
        pieces = re.fullmatch(r"([wβθ][0-9]*)([xahi][0-9]*)", head.translate(dict.fromkeys(b"_{}")))
        return bool(pieces) and all(key_of(p) in self._scope.bound for p in pieces.groups())  # type: ignore[union-attr]

    def _expression(self, statement: Statement) -> Meaning:
        """Such as σ′(z), where z may be any number."""
        head, standing_for = statement.head.text, {}
        call = CALL.fullmatch(head)
        if call and statement.links[0].has_names and not self._scope.find(call[2]):
            standing_for = {key_of(call[2]): _ANY_NUMBER}
        readings = self._reader.read(head, standing_for).readings
        values = (self._ledger.add(as_shown(head), reading, "note") for reading in readings)
        return Meaning(values, standing_for=standing_for)

    def _of_a_name(self, head: str, statement: Statement) -> Meaning:
        scope, key, first = self._scope, key_of(head), statement.links[0]
        keep = partial(scope.bind, head)
        if derivative := self._derivatives.in_code(head):
            return self._gradient(derivative, statement)
        if found := re.fullmatch(r"(?:Δ|[Dd]elta_?|δ_?) ?(.*)", head):
            moving = scope.find(found[1].strip("{}")) if found[1] else None
            if moving and moving.role == "given" and not head.startswith("δ"):
                return self._update(moving, statement, keep, is_the_move=True)
            if not head.startswith("Δ") and (delta := self._delta(key[len("delta") :], statement)):
                return delta
        is_new = key.endswith(NEW) or bool(_SAID_TO_BE_NEW.search(statement.before))
        plain = key.removesuffix(NEW)
        known = (
            scope.find(head, by_formula=True)
            if first.is_bare or key in scope.bound
            else scope.find_now(head)
        )
        if known and key.endswith(NEW) and known.ids[0] in self._fixed:
            return Meaning(iter([known]))
        old = (scope.find_now(plain) if key.endswith(NEW) else known) or self.nouns.get(
            plain.lower()
        )
        if old and is_new and old.ids[0] in self._fixed and (new := self._after(old)):
            return Meaning(iter([new]))
        if (
            old
            and _SAID_TO_BE_A_GRADIENT.search(statement.before)
            and not self._is_defining(statement)
        ):
            return self._gradient(Derivative(None, None, old), replace(statement, is_loose=False))
        if old and old.role == "given" and (is_new or self._is_an_update(old, statement)):
            return self._update(old, statement, keep if key.endswith(NEW) else lambda _: None)
        if old and is_new and not first.has_names and scope.moves and (again := self._again(old)):
            return Meaning(iter([again]), keep=keep if key.endswith(NEW) else lambda _: None)
        return self._restated(known, statement, keep) if known else Meaning(role="node", keep=keep)

    def _after(self, old: Quantity) -> Quantity | None:
        """A problem's own value after its first update."""
        for name in (partial(after, updates=1, rounds=rounds) for rounds in (1, 2)):
            if all(name(cell) in self._ledger.steps for cell in old.ids):
                return Quantity(old.shown, each(lambda c: Name(name(c.name)), old.cells), "update")
        return None

    def _is_defining(self, statement: Statement) -> bool:
        return statement.links[0].has_names and len(statement.links) == 1

    def _again(self, node: Quantity) -> Quantity | None:
        new = self._ledger.moved(node.ids, self._scope.moves)
        if new.keys().isdisjoint(node.ids):
            return None
        return replace(node, cells=each(lambda cell: new.get(cell.name, cell), node.cells))

    def _restated(self, known: Quantity, statement: Statement, keep: Keep) -> Meaning:
        scope, ledger, first = self._scope, self._ledger, statement.links[0]
        if known.ids[0] in self._fixed:
            new = self._after(known)
            is_moved = new and any(name.endswith(f"/d{known.ids[0]}") for name in ledger.written)
            return Meaning(iter([known, *filter(None, [new])][:: -1 if is_moved else 1]))

        def redefine(quantity: Quantity) -> None:
            if quantity.ids != known.ids and quantity.role != "update":
                keep(quantity)
                scope.move(known, quantity)

        values = [known, *filter(None, [self._again(known) if known.role == "given" else None])]
        if (
            known.role == "note"
            and not first.has_names
            and (again := self._by_its_formula(statement, "note"))
        ):
            return Meaning(iter([known, again] if first.is_bare else [again, known]), keep=keep)
        is_shown_later = any(
            one.quantity.ids[0] in known.ids for one in self._reader.brought_forward.values()
        )
        is_early = (
            is_shown_later
            and known.ids[0] not in ledger.written
            and first.is_bare
            and self._is_still_ahead(known)
        )
        is_sure = (
            known.role in ("node", "note", "gradient") and known.ids[0] not in ledger.unexplained
        )
        if is_sure and not first.has_names and not is_early:
            return Meaning(iter(values), is_restated=True)
        if known.role == "given" and len(values) == 1 and self._was_differentiated(known):
            update = self._update(known, statement, lambda _: None)
            doubt = f"If this is an update, call it {known.shown}_new"
            return replace(
                update,
                values=iter([known, *update.values]),
                role="node",
                doubt=doubt,
                keep=redefine,
                is_restated=True,
            )
        return Meaning(iter(values), "node", keep=redefine, is_restated=True)

    def _by_its_formula(self, statement: Statement, role: Role) -> Quantity | None:
        if formula := self.formulas.get(key_of_head(statement)):
            with suppress(TutorError):
                return self._reader.define(
                    statement.head.text, [formula, *statement.links], role
                ).quantity
        return None

    def _is_still_ahead(self, known: Quantity) -> bool:
        waiting = {one for later in self._scope.later.values() for one in later}
        return any(
            s in waiting and d.quantity.ids[0] in known.ids
            for s, d in self._reader.brought_forward.items()
        )

    def _was_differentiated(self, given: Quantity) -> bool:
        is_data = stem_of(key_of(given.shown)).lower() in ("x", "y", "t", "i")
        return not is_data and any(
            name.endswith(f"/d{given.ids[0]}") for name in self._ledger.written
        )

    def _gradient(self, derivative: Derivative, statement: Statement) -> Meaning:
        derivatives, by, head = self._derivatives, derivative.by, statement.head.text
        tops, key = derivatives.tops(derivative), derivatives.key(derivative)
        derivatives.stated.pop(key, None) if not self._adds_to_itself(statement) else None
        if self._is_added_to_later(statement):
            return Meaning(role="gradient", keep=partial(derivatives.stated.__setitem__, key))
        exact = [derivatives.of(top, by) for top in tops]
        is_unsure = derivative.of is None and tops and not derivatives.is_a_loss(tops[0])
        has_no_loss = (
            not tops and not key[0] and not any(map(derivatives.is_a_loss, derivatives.losses()))
        ) or is_unsure

        def keep(quantity: Quantity) -> None:
            derivatives.stated.pop(key, None)
            if any(quantity is one for one in exact):
                derivatives.outputs += tops[[*map(id, exact)].index(id(quantity))].ids
            else:
                derivatives.stated[key] = quantity
                if has_no_loss:
                    derivatives.arrives(quantity, by)

        if not tops or is_unsure:
            is_given = has_no_loss and statement.links[0].is_bare
            nought = each(lambda _: NOTHING, by.cells)
            zero = [] if has_no_loss else [self._ledger.add(as_shown(head), nought, "gradient")]
            why = (
                ""
                if is_given
                else derivatives.why_not(derivative._replace(of=None) if is_unsure else derivative)
            )
            return Meaning(iter([*exact, *zero]), "gradient", why, keep)
        doubt = self._doubt(tops, by, is_named=derivative.of is not None)
        values = (
            one
            for top, whole in zip(tops, exact, strict=True)
            for one in self._forms(derivative, top, whole, statement)
        )
        if (
            tops[0].cells.size > 1
            and by.cells.size > 1
            and not doubt
            and self._is_compact(exact[0], statement)
        ):
            return Meaning(iter(()), "gradient", keep=keep)
        return Meaning(values, "gradient" if doubt else None, doubt, keep)

    def _doubt(self, tops: Sequence[Quantity], by: Quantity, *, is_named: bool) -> str:
        derivatives, ledger = self._derivatives, self._ledger
        ends = [t for t in tops if derivatives.is_a_loss(t) and t.ids[0] not in ledger.fed_forward]
        if not is_named and len(ends) > 1:
            return f"I cannot tell which loss is meant. Write ∂{tops[0].shown}/∂{by.shown}"
        if doubt := derivatives.doubt(tops[0], by):
            return doubt
        if tops[0].ids[0] not in self._fixed and any(map(ledger.has_a_kink, tops[0].ids[:20])):
            return "It goes through a kink, such as ReLU's at 0, where courses differ on the slope"
        return ""

    def _adds_to_itself(self, statement: Statement) -> bool:
        return statement.links[0].text.startswith(f"{statement.head.text} +")

    def _is_added_to_later(self, statement: Statement) -> bool:
        return any(map(self._adds_to_itself, self._scope.later.get(key_of_head(statement), ())))

    def _forms(
        self, derivative: Derivative, top: Quantity, whole: Quantity, statement: Statement
    ) -> Iterator[Quantity]:
        """The whole derivative, and then what else people mean by its name."""
        ledger, by, cells = self._ledger, derivative.by, whole.cells
        is_square = cells.ndim == 2 and cells.shape[0] == cells.shape[1] > 1 and top.cells.size == 1
        if is_square and self._reader.choices.pick("gradients are transposed", (False, True)):
            yield replace(whole, cells=cells.T)
            return
        scaled = list(self._for_one_example(derivative, top, whole))
        yield from scaled if self._leaves_the_mean_out else ()
        yield from (
            replace(whole, cells=short) for short in self._derivatives.short_forms(cells, by)
        )
        yield whole
        for one in scaled:
            self._per_example.add(one)
            yield one
        if cells.ndim == 2 and not is_square:
            yield replace(whole, cells=cells.T)
        if top.cells.size == by.cells.size == 1:
            paths = ledger.paths(top.ids[0]).get(by.ids[0], [])
            is_said_again = self._reader.is_said_again(statement)
            for path in paths if len(paths) > 1 else ():
                is_local = path.through == top.ids[0] and top.ids[0] in ledger.fed_forward
                if is_local or is_said_again:
                    yield ledger.add(whole.shown, single(path.contribution), "gradient")

    def _for_one_example(
        self, derivative: Derivative, top: Quantity, whole: Quantity
    ) -> Iterator[Quantity]:
        """Many courses leave the mean's 1/m out of dZ, and bring it in at the weights."""
        ledger, by = self._ledger, derivative.by
        step = ledger.steps.get(top.ids[0])
        is_a_mean = step and any(isinstance(p, Op) and p.op == "/" for p in step.formula.walk())
        if derivative.top is None and by.role == "node" and is_a_mean:
            for size in dict.fromkeys(side for side in reversed(by.cells.shape) if side > 1):
                yield ledger.add(
                    whole.shown, applied("*", single(number(size)), whole.cells), "gradient"
                )

    @property
    def _leaves_the_mean_out(self) -> bool:
        return not self._per_example.isdisjoint(self._derivatives.stated.values())

    def _is_compact(self, jacobian: Quantity, statement: Statement) -> bool:
        """As ∂z/∂W = x is: it has just the numbers that are not 0."""
        with suppress(TutorError):
            claim = self._reader.read(statement.links[0].text).readings[0]
            sets = (
                {v for v in map(self._ledger.value, cells.flat) if sign(v)}
                for cells in (claim, jacobian.cells)
            )
            return claim.size < jacobian.cells.size and next(sets) == next(sets)
        return False

    def _delta(self, label: str, statement: Statement) -> Meaning | None:
        """The gradient at a weighted sum or at an activation, of either sign, or half of that."""
        derivatives, ledger, bound = self._derivatives, self._ledger, self._scope.bound
        nodes = {
            k: one
            for k, one in bound.items()
            if one.role == "node" and not derivatives.is_a_loss(one)
        }
        if not nodes:
            return None
        scale, at_outputs = self._reader.choices.pick("δ", _DELTAS)
        squashed = {key for key, one in nodes.items() if self._is_squashed(one)}
        inner = {name for key in squashed for name in ledger.steps[nodes[key].ids[0]].formula.names}
        places = {
            k: one
            for k, one in nodes.items()
            if (
                one.ids[0] not in inner
                if at_outputs
                else k not in squashed or self._has_its_sum_inside(one)
            )
        }
        digits = partial(re.sub, r"[~^\[\]]", "")
        named = [one for k, one in places.items() if label and digits(k).endswith(digits(label))]
        left = [one for one in places.values() if one.ids[0] not in self._have_a_delta]
        named = named or (left if len(left) == 1 else [])
        biases = [one for key, one in bound.items() if one.role == "given" and stem_of(key) == "b"]
        others = [one for one in (*reversed(places.values()), *biases) if one not in named]
        head, likeliest = (
            statement.head.text,
            Derivative(None, None, (named or others or [*nodes.values()])[0]),
        )
        tops = [top for top in derivatives.tops(likeliest) if derivatives.is_a_loss(top)]

        def scaled(cells: Array, factor: float) -> Quantity:
            if factor == 1 and isinstance(cells.flat[0], Name):
                return Quantity(as_shown(head), cells, "gradient")
            return ledger.add(
                as_shown(head), each(lambda cell: number(factor) * cell, cells), "gradient"
            )

        belongs: dict[Quantity, list[str]] = {}

        def keep(quantity: Quantity) -> None:
            self._scope.bind(head, quantity)
            self._have_a_delta.update(belongs.get(quantity, ()))
            if not tops and named:
                derivatives.arrives(scaled(quantity.cells, 1 / scale), named[0])

        if not tops:
            is_given = statement.links[0].is_bare
            return Meaning(
                role="gradient",
                doubt="" if is_given else derivatives.why_not(likeliest._replace(of=None)),
                keep=keep,
            )

        def gradient(at: Quantity) -> Array:
            cells = derivatives.of(tops[0], at).cells
            if at_outputs or not self._has_its_sum_inside(at):
                return cells
            return each(lambda g, a: g * self._outer_slope(a), cells, at.cells)

        def values() -> Iterator[Quantity]:
            for place in (one for one in (*named, *others[:40]) if ledger.reaches(tops[0], one)):
                belongs[delta := scaled(gradient(place), scale)] = place.ids
                yield delta

        doubt = self._doubt(tops, likeliest.by, is_named=False)
        if not named:
            doubt = f"I cannot tell which value {as_shown(head)} belongs to. Write it as ∂{tops[0].shown}/∂z"
        return Meaning(values(), "gradient" if doubt else None, doubt, keep)

    def _has_its_sum_inside(self, node: Quantity) -> bool:
        """As a = σ(wx + b) has."""
        step = self._ledger.steps.get(node.ids[0])
        match step and step.formula:
            case Op(op, (Op(),)):
                return op in FUNCTIONS and FUNCTIONS[op].is_activation
        return False

    def _outer_slope(self, cell: Name) -> Formula:
        formula = self._ledger.steps[cell.name].formula
        assert isinstance(formula, Op)
        return FUNCTIONS[formula.op].slope(formula.args, 0, cell)

    def _is_squashed(self, node: Quantity) -> bool:
        step = self._ledger.steps.get(node.ids[0])
        return bool(step) and any(
            isinstance(p, Op) and p.op in _SQUASHING for p in step.formula.walk()
        )  # type: ignore[union-attr]

    def _is_an_update(self, given: Quantity, statement: Statement) -> bool:
        first = statement.links[0]
        if given.ids[0] not in self._ledger.fed_forward and not self._derivatives.stated:
            return False
        if not first.has_names:
            return statement.is_assignment or (not first.is_bare and len(statement.links) > 1)
        with suppress(TutorError):
            formula = self._reader.read(first.text).readings[0].flat[0]
            return (
                isinstance(formula, Op)
                and formula.op == "+"
                and (given.ids[0] in formula.names or bool(literals_in(formula)))
            )
        return False

    def _update(
        self, old: Quantity, statement: Statement, keep: Keep, *, is_the_move: bool = False
    ) -> Meaning:
        """Gradient descent, unless the page has a rule of its own."""
        ledger, derivative, read = self._ledger, Derivative(None, None, old), None
        if not is_the_move and old.ids[0] in self._fixed and (new := self._after(old)):
            return Meaning(iter([new]))

        def moved(quantity: Quantity) -> None:
            keep(quantity)
            if not is_the_move:
                self._scope.move(old, quantity)

        role: Role = "gradient" if is_the_move else "update"
        with suppress(TutorError):
            read = self._reader.read(statement.links[0].text)
        is_symbolic = statement.links[0].has_names
        try:
            gradient = self._derivatives.value(derivative)
        except TutorError as error:
            return Meaning(role=role, doubt="" if is_symbolic else str(error), keep=moved)
        tops = self._derivatives.tops(derivative)
        doubt = (
            self._doubt(tops, old, is_named=False)
            if tops and gradient.ids[0] not in ledger.own
            else ""
        )
        doubt = (
            doubt
            or (
                tops
                and not self._derivatives.is_a_loss(tops[0])
                and self._derivatives.why_not(derivative)
            )
            or ""
        )
        named = [
            q
            for key, q in self._rates()
            if q.ids[0] not in ledger.fed_forward and q.cells.size == 1
        ]
        numerals = literals_in(read.readings[0].flat[0]) if read else []
        rates: list[Formula] = [one.cells.item() for one in named] or [
            *numerals[1 - is_symbolic :][:3]
        ]
        if not rates and not is_symbolic:
            doubt = "This page gives no learning rate. Add a line such as η = 0.1"
        is_own_rule = bool(_OTHER_RULES.search(self._reader.text)) or self._has_other_pieces(
            read, tops, named
        )
        if is_own_rule and not is_symbolic and (again := self._by_its_formula(statement, role)):
            return Meaning(iter([again]), keep=moved)
        if is_own_rule and not is_symbolic:
            doubt = "The page has an update rule of its own. Write this line in symbols first"
        cells = gradient.cells if gradient.cells.shape == old.cells.shape else gradient.cells.T
        shown = as_shown(statement.head.text)

        def values() -> Iterator[Quantity]:
            for rate in rates if cells.size == old.cells.size else ():
                move = applied("*", single(rate), cells.reshape(old.cells.shape))
                if is_the_move:
                    ways = (applied("neg", move), move, cells, applied("neg", cells))
                    yield ledger.add(shown, self._reader.choices.pick("Δ", ways), role)
                else:
                    yield self._with_slips(
                        ledger.add(shown, applied("+", old.cells, applied("neg", move)), role)
                    )

        is_held = rates and not doubt and not is_own_rule
        return Meaning(
            values(), None if is_held else role, "" if is_own_rule and is_symbolic else doubt, moved
        )

    def _rates(self) -> Iterator[tuple[str, Quantity]]:
        keys = [key for key in (*self._scope.bound, *self._scope.later) if RATE.fullmatch(key)]
        return ((key, found) for key in dict.fromkeys(keys) if (found := self._scope.find(key)))

    def _has_other_pieces(
        self, read: Read | None, tops: Sequence[Quantity], rates: Sequence[Quantity]
    ) -> bool:
        """Such as a momentum or a weight decay, which the loss does not have."""
        ledger = self._ledger
        used = ledger.beneath(read.readings[0].flat[0].names) if read else {}
        usual = ledger.beneath(name for one in (*tops, *rates) for name in one.ids)
        notes = [ledger.steps[n].formula for n in used if n in ledger.backward and "/" not in n]
        parts = (
            p for f in (*notes, *(read.readings[0].flat[:1] if read else ())) for p in f.walk()
        )
        return any(isinstance(part, Op) and part.op in _IN_OTHER_RULES for part in parts) or any(
            name in ledger.working.givens and name not in usual for name in used
        )

    def _with_slips(self, update: Quantity) -> Quantity:
        for name in update.ids:
            step = self._ledger.steps[name]
            assert isinstance(step.formula, Op)
            old, move = step.formula.args[0], -step.formula.args[-1]
            says = "Subtract the learning rate times the gradient."
            slips: list[Slip] = [mistakes.UPHILL.slip(old + move, says)]
            slips += (
                [mistakes.RATE_OMITTED.slip(old - np.asarray(move.args)[-1], says)]
                if isinstance(move, Op) and move.op == "*"
                else []
            )
            self._ledger.steps[name] = replace(step, near=old).with_slips(*slips)
        return update
