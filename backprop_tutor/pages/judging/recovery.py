"""Recovering what a page leaves out from its own numbers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import islice, pairwise, permutations
from math import isnan

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.arrays.operations import Array, single
from backprop_tutor.notation.formula import Formula, Name, Op, call, operands
from backprop_tutor.notation.numbers import exact
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.precision import figures_written
from backprop_tutor.notation.written.printing import WRITTEN, shown
from backprop_tutor.notation.written.tree import (
    Numeral,
    Symbol,
    as_written,
    is_op,
    ops_in,
    rewritten,
    symbols_in,
)
from backprop_tutor.pages.judging.agreement import Comparer, Match, is_a_rounding
from backprop_tutor.pages.judging.record import Record
from backprop_tutor.pages.model import roles
from backprop_tutor.pages.model.calls import IN_WORDS, activations_by_mention
from backprop_tutor.pages.model.conventions import Convention
from backprop_tutor.pages.model.graph import as_plain
from backprop_tutor.pages.model.heads import is_backward
from backprop_tutor.pages.model.losses import standard_loss
from backprop_tutor.pages.model.lowering import Lowering
from backprop_tutor.pages.model.outline import Definition
from backprop_tutor.pages.model.scope import Scope, cells_of
from backprop_tutor.pages.reading.statements import Statement

NUMERALS_ARE_VALUES = "Where a line has only numbers, each is the earlier value that it equals."

_ORDER = Convention("order", {False: "", True: "Numbers are put in with their factors swapped."})
_MOST_TERMS_REORDERED = 5
_MOST_RECALLED = 80

Pairs = list[tuple[str, Formula]]


def _signed_factors(formula: Formula) -> tuple[bool, list[Formula]]:
    """Returns whether a product has a minus sign of its own, and its factors."""
    match formula:
        case Op("neg", (inner,)):
            is_negative, factors = _signed_factors(inner)
            return not is_negative, factors
        case Op("*", args):
            return False, [part for arg in args for part in operands(arg, "*")]
    return False, [formula]


def _in_step(tree: Formula, numbers: Formula) -> Iterator[tuple[Symbol, Formula]]:
    """Yields each name with the array that stands in its place, as far as the two have one form."""
    if isinstance(tree, Symbol) and is_op(numbers, "list"):
        yield tree, numbers
    elif is_op(tree, "transpose") and is_op(numbers, "list"):
        yield from (
            (one, call("transpose", numbers)) for one in symbols_in(tree)[:1] if tree.size == 2
        )
    elif isinstance(tree, Op) and isinstance(numbers, Op) and len(tree.args) == len(numbers.args):
        products = ("*", "beside", "matmul")
        if tree.op == numbers.op or (tree.op in products and numbers.op in products):
            for pair in zip(tree.args, numbers.args, strict=True):
                yield from _in_step(*pair)


class Recovery:
    def __init__(self, scope: Scope, record: Record) -> None:
        self._scope, self._graph, self._record = scope, scope.graph, record
        self._anonymous = 0
        self.recovered: dict[str, None] = {}
        """The names whose numbers were read off a substitution."""

    # Givens that appear only once they are put in

    def _is_unknown(self, formula: Formula) -> bool:
        return isnan(self._scope.points.page.of(formula))

    def substitution(self, formula: Formula, numbers: Formula) -> Pairs | None:
        """Returns what each name with no value stands for, if `numbers` has the formula's form."""
        if not self._is_unknown(formula):
            return []
        if isinstance(formula, Name):
            return None if numbers.names else [(formula.name, numbers)]
        if not isinstance(formula, Op):
            return None
        if formula.op in ("*", "neg"):
            return self._in_a_product(formula, numbers)
        if not isinstance(numbers, Op) or formula.op != numbers.op:
            return None
        if formula.op == "+":
            formula = Op("+", tuple(term for arg in formula.args for term in operands(arg, "+")))
        if len(formula.args) != len(numbers.args):
            return None
        is_reordered = formula.op == "+" and len(formula.args) <= _MOST_TERMS_REORDERED
        orders = list(permutations(numbers.args)) if is_reordered else [numbers.args]
        fitting = (o for o in orders if all(map(self._has_the_same_form, formula.args, o)))
        pairs: Pairs = []
        for part, number in zip(formula.args, next(fitting, numbers.args), strict=True):
            pairs += self.substitution(part, number) or []
        return pairs or None

    def _has_the_same_form(self, formula: Formula, numbers: Formula) -> bool:
        if not self._is_unknown(formula):
            return self._has_the_size(formula, numbers)
        factors, theirs = _signed_factors(formula)[1], _signed_factors(numbers)[1]
        known = [one for one in factors if not self._is_unknown(one)]
        is_found = all(any(self._has_the_size(one, other) for other in theirs) for one in known)
        return len(factors) == len(theirs) and is_found

    def _has_the_size(self, formula: Formula, numbers: Formula) -> bool:
        page = self._scope.points.page
        values = [
            page.of(formula),
            *(float(self._record.written.get(n, "nan")) for n in formula.names[:1]),
        ]
        return any(abs(abs(v) - abs(page.of(numbers))) <= 0.011 * abs(v) + 1e-9 for v in values)

    def _in_a_product(self, formula: Op, numbers: Formula) -> Pairs | None:
        (is_negative, factors), (is_theirs_negative, theirs) = map(
            _signed_factors, (formula, numbers)
        )
        page = self._scope.points.page
        unknown = [one for one in factors if self._is_unknown(one)]
        is_flipped = is_negative != is_theirs_negative
        for factor in (one for one in factors if one not in unknown):
            size = abs(page.of(factor))
            twins = [one for one in theirs if self._has_the_size(factor, one)]
            twin = min(twins, key=lambda one: abs(abs(page.of(one)) - size), default=None)
            if twin is None and len(factors) == len(_signed_factors(numbers)[1]):
                twin = _signed_factors(numbers)[1][factors.index(factor)]
            if twin is not None and twin in theirs:
                theirs.remove(twin)
                is_flipped ^= page.of(factor) * page.of(twin) < 0
            elif abs(page.of(factor)) == 1:
                is_flipped ^= page.of(factor) < 0
            else:
                return None
        names = [self._graph.symbols.get(cell) for one in unknown for cell in one.names]
        if len(names) == 1 and names[0] and roles.is_a_weight(names[0]) and not theirs:
            theirs = [Numeral(exact(1), Decimal(1))]  # A weight of 1 is often left unwritten.
        if len(unknown) != len(theirs):
            return None
        are_two_names = len(unknown) == 2 and all(isinstance(one, Name) for one in unknown)
        if are_two_names and (
            not self._graph.backward & {*formula.names} and self._scope.conventions.pick(_ORDER)
        ):
            theirs.reverse()
        pairs: Pairs = []
        for factor, number in zip(unknown, theirs, strict=True):
            if is_flipped and (isinstance(factor, Name) or is_op(number, "neg")):
                number, is_flipped = (
                    -number if not is_op(number, "neg") else operands(number, "neg")[0],
                    False,
                )
            pairs += self.substitution(factor, number) or []
        return pairs or None

    def take(self, pairs: Pairs) -> bool:
        """Gives each cell its number. Returns whether a name turned out to be an earlier value."""
        graph, is_renamed = self._graph, False
        for cell, number in pairs:
            name, written = graph.symbols.get(cell), as_written(number)
            if cell in graph.values or not self._is_unknown(Name(cell)):
                continue
            is_free = name is not None and cell not in graph.steps and cell not in graph.slopes_of
            earlier = self._result_with(written) if is_free and written is not None else None
            if (
                name
                and earlier
                and not (roles.is_a_parameter(name) or roles.is_a_constant(name))
                and cell not in graph.beneath([earlier])
            ):
                guess = f"{shown(name)} is {graph.shown(earlier)}."
                self._scope.define(Definition(name, graph.symbols[earlier], guess=guess))
                self._scope.conventions.stated[guess] = guess
                is_renamed = True
                continue
            with suppress(TutorError):
                graph.give(cell, evaluate(as_plain(number), {}))
                if is_free and name:
                    self.recovered[shown(name).partition("[")[0]] = None
        return is_renamed

    def take_arrays(self, statement: Statement) -> None:
        """Gives each name that is new to the page the matrix that is written in its place."""
        for link, following in pairwise(statement.links[1:]):
            if link.has_names and not following.has_names and any(ops_in(following.tree, "list")):
                for name, numbers in _in_step(link.tree, following.tree):
                    self._take_an_array(name, numbers)

    def _take_an_array(self, name: Symbol, numbers: Formula) -> None:
        scope, outline = self._scope, self._scope.outline
        is_free = name not in scope.bound or scope.value_of(cells_of(scope.bound[name])[0]) is None
        is_a_given = name not in outline.defined and name not in outline.numbered
        if is_free and is_a_given and not is_backward(name) and not scope.indices.of(name):
            scope.give(name, Lowering(scope).numbers(numbers))
            self.recovered[shown(name)] = None

    def _result_with(self, number: Decimal) -> str | None:
        """Returns the latest forward result that was written as this number, if it is telling."""
        if figures_written(number) < 2:
            return None
        latest = islice(reversed(self._record.written.items()), _MOST_RECALLED)
        graph = self._graph
        cells = (c for c, written in latest if written == number and c not in graph.backward)
        return next((c for c in cells if c in graph.symbols and c in graph.steps), None)

    def fetch(self, cells: Sequence[str]) -> bool:
        """Takes the numbers that the page gives further on. Returns whether there were any."""
        graph, scope = self._graph, self._scope
        names = [
            graph.symbols.get(cell)
            for cell in cells
            if cell not in graph.values and cell not in graph.steps
        ]
        later = (name for name in names if name and name in scope.outline.givens)
        wanted = [name for name in later if name in scope.bound and not roles.is_a_result(name)]
        for name in wanted:
            scope.fetch(name)
        return bool(wanted)

    # Lines that have only numbers

    def in_names(self, tree: Formula, head: Symbol) -> Formula:
        """Returns the calculation with each numeral named, as an earlier value if it is one."""
        latest = islice(reversed(self._record.written.items()), _MOST_RECALLED)
        # A round number is likelier to be a given again than the result of a sibling unit.
        used = {
            cell
            for cell, number in latest
            if figures_written(number) < 2 and self._graph.symbols.get(cell, head).stem == head.stem
        }
        return self._named(tree, used)

    def _named(self, tree: Formula, used: set[str]) -> Formula:
        match tree:
            case Numeral() | Op("neg", (Numeral(),)):
                return self._name_for(tree, used)
            case Op("^", (Symbol("e"), exponent)):
                return Op("^", (Symbol("e"), self._named(exponent, used)))
            case Op("^", (base, exponent)):
                return Op("^", (self._named(base, used), exponent))
            case Op("/", (Numeral() as top, Numeral())) if top.value == 1:
                return tree
            case Op("/", (top, Numeral() as bottom)):
                return Op("/", (self._named(top, used), bottom))
            case Op("/", (Numeral() as top, Op("+", (Numeral() as one, power)))) if one.value == 1:
                return Op("/", (top, Op("+", (one, self._named(power, used)))))
            case Op("call", (Symbol("max" | "min") as function, Numeral() as zero, other)) if (
                not zero.value
            ):
                return call("call", function, zero, self._named(other, used))
            case Op("*" | "beside", (Numeral() as half, Op("^") as square)) if (
                half.written == Decimal("0.5")
            ):
                return call("*", half, self._named(square, used))
            case Op("either", (first, *_)):
                return self._named(first, used)
            case Op("neg", (Op("*" | "beside" as op, (Numeral() as first, *others)),)):
                return self._named(Op(op, (call("neg", first), *others)), used)
            case Op("*" | "beside" as op, factors):
                # A node is likelier than a given of the same size, and weights are written first.
                return Op(op, tuple([self._named(one, used) for one in factors[::-1]][::-1]))
            case Op(op, args):
                return Op(op, tuple(self._named(arg, used) for arg in args))
        return tree

    def _name_for(self, tree: Formula, used: set[str]) -> Formula:
        number = as_written(tree)
        assert number is not None
        for size in dict.fromkeys((number, -number)):
            if (cell := self._earlier_value(size, used)) is not None:
                used.add(cell)
                name = self._graph.symbols[cell]
                return name if size == number else call("neg", name)
        self._anonymous += 1
        name = Symbol("#", (str(self._anonymous),), shown=WRITTEN.text(tree))
        self._scope.give(name, single(exact(number)))
        return name

    def _earlier_value(self, number: Decimal, used: set[str]) -> str | None:
        """Prefers a value that nothing uses yet, and among those the first."""
        graph, page, written = self._graph, self._scope.points.page, self._record.written
        results = [c for c in islice(reversed(written), _MOST_RECALLED) if c in graph.steps][::-1]
        givens = list(islice(reversed(graph.values), _MOST_RECALLED))[::-1]
        found = [c for c in results if written[c] == number and c not in graph.backward]
        if figures_written(number) > 1:
            found += [
                c for c in results if c not in graph.backward and is_a_rounding(number, page[c])
            ]
        found += [c for c in givens if page[c] == float(number) and c not in graph.backward]
        usable = [c for c in found if self._has_a_usable_name(c) and c not in used]
        unused = [c for c in usable if c not in graph.first_user]
        shared = [c for c in usable if not roles.is_a_weight(graph.symbols[c])]
        is_telling = figures_written(number) > 1
        shared = [c for c in shared if c not in graph.steps or is_telling]
        return next(iter(unused or shared), None)

    def _has_a_usable_name(self, cell: str) -> bool:
        name = self._graph.symbols.get(cell)
        if name is None or name.stem in ("#", "") or roles.is_a_constant(name) or name.is_new:
            return False
        found = self._scope.find(name)
        return found is not None and cells_of(found) == [cell]

    # Results that have no formula

    def formula_for(self, name: Symbol, result: Array, line: int) -> Definition | None:
        """Returns a sibling's formula, an activation or a loss, if the result bears it out."""
        if sibling := self._like_a_sibling(name):
            return replace(sibling, line=line)
        if not roles.is_a_result(name) or not self._record.written:
            return None
        comparer = Comparer(self._scope, self._record, is_own=bool(self._record.wrong))
        for body, guess in self._usual_formulas(name):
            with suppress(TutorError):
                formulas = Lowering(self._scope).readings(body)[0]
                pairs = zip(formulas.flat, result.flat, strict=False)
                if formulas.size == result.size and all(
                    comparer.match(*p) is Match.SAME for p in pairs
                ):
                    return Definition(name, body, line, guess=guess)
        return None

    def _like_a_sibling(self, name: Symbol) -> Definition | None:
        """Returns h1's formula for h2, with each index changed likewise."""
        for sibling in reversed(self._scope.definitions()[-_MOST_RECALLED:]):
            head = sibling.head
            if head.stem != name.stem or (head.above, head.below[:-1]) != (
                name.above,
                name.below[:-1],
            ):
                continue
            if not (head.below and name.below and head.below[-1].isdigit()):
                continue
            changed = [
                body
                for at in (-1, 0)
                if (body := self._reindexed(sibling.body, head.below[-1], name.below[-1], at))
            ]
            if changed:
                guess = f"{shown(name)} is found as {shown(head)} is: {WRITTEN.text(changed[0])}."
                self._scope.conventions.stated[guess] = guess
                return Definition(
                    name,
                    changed[0],
                    guess=guess if changed[1:] and changed[0] != changed[1] else "",
                )
        return None

    def _reindexed(self, body: Formula, old: str, new: str, at: int) -> Formula | None:
        """Changes the index in each name that has an unused value under the new one."""
        graph, weights = self._graph, []

        def other(part: Formula) -> Formula | None:
            if not isinstance(part, Symbol) or not part.below or part.below[at] != old:
                return None
            below = list(part.below)
            below[at] = new
            name = replace(part, below=tuple(below), shown="")
            name = next((one for one in self._scope.outline.symbols if one == name), name)
            cells = self._scope.find(name)
            is_unused = cells is not None and cells_of(cells)[0] not in graph.first_user
            if is_unused or roles.is_a_parameter(part):
                weights.append(is_unused)
            return name if is_unused and name not in symbols_in(body) else None

        changed = rewritten(body, other)
        others = [
            one for one in symbols_in(changed) if roles.is_a_weight(one) and one in symbols_in(body)
        ]
        return changed if changed != body and all(weights) and not others else None

    def _usual_formulas(self, name: Symbol) -> Iterator[tuple[Formula, str]]:
        graph, scope = self._graph, self._scope
        latest = [c for c in islice(reversed(self._record.written), 12) if c not in graph.backward]
        wholes = (
            Symbol(s.stem, s.below, s.above, shown=s.shown)
            for c in latest
            if (s := graph.symbols.get(c))
        )
        unused = [
            one
            for one in wholes
            if one.stem
            and one != name
            and scope.find(one) is not None
            and cells_of(scope.cells(one))[0] not in graph.first_user
        ]
        unused.sort(key=lambda one: one.below[-1:] != name.below[-1:])
        if roles.is_a_loss(name):
            targets = [one for one in scope.outline.numbered if roles.is_a_target(one)]
            for output in unused[:2]:
                square = call("^", output, 2)
                bodies: list[Formula] = [square, call("*", call("/", 1, 2), square)]
                kinds = ("half squared", "squared", "binary")
                bodies += [standard_loss(kind, output, t) for t in targets[:2] for kind in kinds]
                yield from ((one, f"{shown(name)} = {WRITTEN.text(one)}.") for one in bodies)
            return
        functions = [*scope.activations.values(), *activations_by_mention(scope)]
        for function in functions:
            for z in unused[:4]:
                if z.stem != name.stem:
                    yield (
                        call("call", Symbol(function), z),
                        f"{shown(name)} is {IN_WORDS.get(function, function)} of {shown(z)}.",
                    )
