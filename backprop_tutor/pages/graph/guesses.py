"""Where a page shows numbers and no formula. A guess may confirm a line, but never accuses one."""

from collections.abc import Callable, Iterator
from decimal import Decimal

from backprop_tutor.notation.arrays.operations import Array
from backprop_tutor.notation.formula import Formula, Name, Op
from backprop_tutor.pages.graph.figures import figures_of, places_of
from backprop_tutor.pages.graph.ledger import Ledger
from backprop_tutor.pages.graph.numerals import numerals_in, replaced
from backprop_tutor.pages.graph.scope import Scope
from backprop_tutor.pages.text.names import key_of, stem_of

_CONSTANTS = frozenset(map(Decimal, ("0", "0.5", "1", "2", "3", "4")))
"""These are part of many formulas, so they need not be any value's number."""


def _numbers(formulas: Array) -> Iterator[Decimal]:
    return (numeral.written for formula in formulas.flat for numeral in numerals_in(formula))


def _is_long(number: Decimal) -> bool:
    return figures_of(number) > 2 and places_of(number) > 0


def hides_a_name(formulas: Array, ledger: Ledger) -> bool:
    """As y = v1·h1 + 0.555 does, which may cut a path."""
    results = (abs(number) for number in ledger.written.values())
    numbers = set(_numbers(formulas)) - _CONSTANTS
    return bool(numbers) and (any(map(_is_long, numbers)) or not numbers.isdisjoint(results))


def looks_worked_out(head: str, formulas: Array, scope: Scope) -> bool:
    """As a2 = 0.59 does after a1 = σ(z1)."""
    stem = _stem(key_of(head))
    alike = (key for key, one in scope.bound.items() if key.startswith(stem) and one.role == "node")
    has_nodes = any(one.role == "node" for one in reversed(scope.bound.values()))
    return has_nodes and (stem in map(_stem, alike) or any(map(_is_long, _numbers(formulas))))


def _stem(key: str) -> str:
    """The same for a hidden unit's a_h and an output's a_o."""
    return stem_of(key).rstrip("ho")


def has_all_its_names(formulas: Array) -> bool:
    return all(one.names for one in formulas.flat) and _CONSTANTS.issuperset(_numbers(formulas))


def namer(ledger: Ledger) -> Callable[[Formula], Formula]:
    """It puts a name in place of each number that is some value's, an unused one if it can."""
    known = ledger.numbers()

    def named(formula: Formula) -> Formula:
        names: dict[Formula, Formula] = {}
        taken: set[str] = set()
        for numeral in numerals_in(formula):
            same = [name for name, number in known.items() if abs(number) == numeral.written != 0]
            fresh = [name for name in same if name not in taken and name not in ledger.fed_forward]
            if choice := fresh or (numeral.written not in _CONSTANTS and same):
                taken.add(name := choice[0])
                names[numeral] = Op("neg", (Name(name),)) if known[name] < 0 else Name(name)
        return replaced(formula, names)

    return named
