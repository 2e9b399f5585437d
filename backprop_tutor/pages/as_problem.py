"""A page's givens and forward formulas, as the fields of a problem file."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product, takewhile
from typing import Any

import numpy as np

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.array_operations import Array, size_in_words
from backprop_tutor.notation.formula import Formula, Name, Num, Op, number, substitute
from backprop_tutor.notation.lowering import Lowering
from backprop_tutor.notation.numbers import Value, as_decimal, in_full
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.printing import SOURCE
from backprop_tutor.notation.symbols import cell_names
from backprop_tutor.pages.checking import judged
from backprop_tutor.pages.claims.claim import sentence
from backprop_tutor.pages.claims.findings import Finding
from backprop_tutor.pages.claims.updates import OTHER_RULES, RATE
from backprop_tutor.pages.graph.derivatives import lacks_a_formula
from backprop_tutor.pages.graph.ledger import Ledger, Quantity, as_plain
from backprop_tutor.pages.graph.losses import is_named_as_a_loss
from backprop_tutor.pages.graph.reader import Reader
from backprop_tutor.pages.graph.scanning import Read
from backprop_tutor.pages.graph.scope import key_of_head
from backprop_tutor.pages.text.markup import plain_text
from backprop_tutor.pages.text.names import CALL, NEW, key_of, stem_of

_DATA = re.compile(
    r"[xyt][A-Z]?|(?i:[xyti]|input|target|label|ytrue|onehot|eps|epsilon|lambda|reg)"
)
_WEIGHT = re.compile(r"(?i)w\w?|weights?|theta|beta|gamma|bias|kernel")
_MOST_WAYS = 64


def problem_fields(page: str) -> dict[str, Any]:
    """Results on the page are left out. Raises TutorError."""
    reader, findings = judged(page)
    for finding in takewhile(lambda one: not one.statement.gives_a_gradient, findings):
        _refuse_if_unread(finding, reader)
    output, ledger = _output(findings, reader), reader.ledger
    needed = ledger.beneath(output.ids)
    reads = {f.quantity.ids[0]: f.definition.read for f in findings if f.quantity and f.definition}
    graph, fields = _Graph(ledger), dict[str, Any](inputs={}, constants={}, nodes={})
    quantities = [one for one in _in_order(findings, reader) if needed.keys() & one.ids]
    givens = [one for one in quantities if one.role == "given"]
    is_training = is_named_as_a_loss(output.shown) or any(map(_is_a_weight, givens))
    data = [one for one in givens if is_training and _is_data(one, reader.text)]
    for one in quantities if output in quantities else [*quantities, output]:
        if one.role != "given":
            formula = SOURCE.text(graph.formula(one, reads.get(one.ids[0])))
            fields["nodes"][graph.add(one)] = formula
        else:
            values = np.array([in_full(ledger.working[cell]) for cell in one.ids])
            section = "constants" if one in data and data != givens else "inputs"
            fields[section][graph.add(one)] = values.reshape(one.cells.shape).tolist()
    bound = reader.scope.having_role("given").items()
    rates = [one.ids[0] for key, one in bound if RATE.fullmatch(key) and one.ids[0] not in needed]
    if rates and not OTHER_RULES.search(reader.text):
        fields["update"] = {"rate": in_full(ledger.working[rates[0]])}
    return fields


def _is_a_weight(given: Quantity) -> bool:
    return bool(_WEIGHT.fullmatch(stem_of(key_of(given.shown))))


def _is_data(given: Quantity, text: str) -> bool:
    """No gradient is wanted for an example or a count of them, unless the page speaks of one."""
    name = re.escape(plain_text(given.shown))
    is_asked_for = re.search(rf"(?:\bd|[∂∇][_({{ ]*|grad_|respect to ){name}(?!\w)", text)
    is_a_count = given.shown in ("m", "n", "N") and re.search(rf"/[ (2*·]*{name}\b", text)
    return bool(is_a_count or _DATA.fullmatch(stem_of(key_of(given.shown)))) and not is_asked_for


def _file_name(shown: str) -> str:
    """As near to the student's as a file allows. A layer comes first, as in w2_1_3."""
    if re.fullmatch(r"[A-Za-z](?:_?[A-Za-z0-9])*", shown):
        return re.sub(r"(?<=[A-Za-z])_(?=[0-9])", "", shown)[:50]
    key = key_of(plain_text(shown))
    if found := re.fullmatch(r"([A-Za-z]+)([0-9]{1,2})[~^]([0-9])", key):
        return "_".join([found[1] + found[3], *found[2]])
    return re.sub(r"[^A-Za-z0-9_]", "", re.sub(r"(?<=[0-9])\W+(?=[0-9])", "_", key))[:50]


def _refuse_if_unread(finding: Finding, reader: Reader) -> None:
    """Without one of its forward formulas, it would be another problem."""
    statement, key = finding.statement, key_of_head(finding.statement)
    if not (key and statement.links) or statement.is_loose:
        return
    place, first, made = f"Line {statement.head.line}", statement.links[0], finding.definition
    if made and made.quantity.role == "node" and not first.has_names:
        raise TutorError(f"{place}: {lacks_a_formula(made.quantity.shown)}.")
    is_a_rule = key.removesuffix(NEW) in reader.scope.bound or CALL.fullmatch(statement.head.text)
    is_a_remark = re.fullmatch("[a-z]{6,}", key) and not is_named_as_a_loss(key)
    if not (finding.quantity or is_a_rule or is_a_remark or reader.scope.find(statement.head.text)):
        try:
            reader.read(first.text)
        except TutorError as error:
            raise TutorError(f"{place}: {sentence(error)}") from None


def _in_order(findings: Sequence[Finding], reader: Reader) -> list[Quantity]:
    """The givens and nodes that have cells of their own, each after those that it uses."""
    made = [finding.definition.quantity for finding in findings if finding.definition]
    found: dict[str, Quantity] = {}
    for one in (*made, *reader.scope.bound.values()):
        if one.role in ("given", "node") and found.keys().isdisjoint(one.ids):
            found |= dict.fromkeys(one.ids, one)
    cells = (*reader.ledger.working.givens, *reader.ledger.steps)
    return list(dict.fromkeys(found[cell] for cell in cells if cell in found))


def _output(findings: Sequence[Finding], reader: Reader) -> Quantity:
    """The loss or, failing that, the one value that nothing else uses."""
    losses, working = reader.derivatives.losses, reader.ledger.working
    nodes = [one for one in _in_order(findings, reader) if one.role == "node"]
    finals = [one for one in nodes if losses.is_final(one)]
    calls = [f.quantity for f in findings if CALL.fullmatch(f.statement.head.text)]
    arriving = [one for one in losses.possible()[:1] if one.role == "note"]
    named = [one for one in finals if losses.is_one(one)] or losses.named()[:1]
    options = named or arriving or [one for one in finals if one not in calls] or finals
    if not options:
        raise TutorError(
            "I found no formula to differentiate. Write the givens and the forward pass, as in "
            "w = 0.5, x = 2 and then L = (wx − 1)²."
        )
    first = options[0]
    second_passes = {name for name in working.steps if name in reader.ledger.starts}
    rivals = [one for one in options if second_passes.isdisjoint(reader.ledger.beneath(one.ids))]
    if len(names := list(dict.fromkeys(one.shown for one in rivals))) > 1:
        cure = "Call one value L, or take out those that you do not need"
        raise TutorError(f"I cannot tell whether the loss is {names[0]} or {names[1]}. {cure}.")
    if first.cells.size > 1:
        raise TutorError(
            f"{first.shown} is {size_in_words(first.cells)}, and a loss is one number. "
            f"Add a line such as L = sum({first.shown})."
        )
    return first


class _Graph:
    """The page's values so far, under names that a file allows."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._lowering = ledger, Lowering({})
        self._wholes: dict[tuple[str, ...], str] = {}
        self._entries: dict[str, Formula] = {}
        self._values: dict[str, Value] = {}

    def add(self, quantity: Quantity) -> str:
        name = _file_name(quantity.shown)
        while name in self._wholes.values():
            name += "b"
        self._wholes[tuple(quantity.ids)], shape = name, quantity.cells.shape
        self._lowering.define(name, shape)
        cells = zip(quantity.ids, np.ndindex(*shape), cell_names(name, shape), strict=True)
        for old, place, new in cells:
            indices = (number(at + 1) for at in place)
            self._entries[old] = Op("index", (Name(name), *indices)) if shape else Name(name)
            self._values[new] = self._ledger.working[old]
        return name

    def formula(self, node: Quantity, read: Read | None) -> Formula:
        """In whole arrays if some way of reading it gives the page's values, or else by entry."""
        if read and any(one.cells.size > 1 for one in read.uses.values()):
            tokens = {token: self._whole(cells) for token, cells in read.reader.arrays.items()}
            for way in islice(_ways(read.formula), _MOST_WAYS):
                with suppress(TutorError, KeyError):
                    if self._gives(node, found := self._lowering.settled(substitute(way, tokens))):
                        return found
        return self._listed(node.cells)

    def _gives(self, node: Quantity, formula: Formula) -> bool:
        values = [evaluate(entry, self._values) for entry in self._lowering.entries(formula)]
        wanted = [self._ledger.working[cell] for cell in node.ids]
        rough = [[f"{as_decimal(value):.20e}" for value in side] for side in (values, wanted)]
        return self._lowering.shape(formula) == node.cells.shape and rough[0] == rough[1]

    def _whole(self, cells: Array) -> Formula:
        name = self._wholes.get(tuple(name for cell in cells.flat for name in cell.names))
        return Name(name) if name else self._listed(cells)

    def _listed(self, cells: Array) -> Formula:
        if cells.ndim:
            return Op("list", tuple(self._listed(np.asarray(row, dtype=object)) for row in cells))
        return self._written_out(as_plain(cells.item()))

    def _written_out(self, formula: Formula) -> Formula:
        return substitute(formula, {name: self._entry(name) for name in formula.names})

    def _entry(self, cell: str) -> Formula:
        if cell in self._entries:
            return self._entries[cell]
        step = self._ledger.steps.get(cell)
        return self._written_out(step.formula) if step else Num(self._ledger.working[cell])


def _ways(formula: Formula) -> Iterator[Formula]:
    """With each product made a matrix product or one by entry, as a file has to say which."""
    match formula:
        case Op("either", ways):
            yield from (one for way in ways for one in _ways(way))
        case Op("*", (*firsts, last)) if firsts:
            left = Op("*", tuple(firsts)) if firsts[1:] else firsts[0]
            for pair in product(islice(_ways(left), _MOST_WAYS), _ways(last)):
                yield from (Op(op, pair) for op in ("matmul", "multiply"))
        case Op(op, args):
            each = (islice(_ways(arg), _MOST_WAYS) for arg in args)
            yield from (Op(op, one) for one in product(*each))
        case _:
            yield formula
