"""A page's givens and forward formulas, as the fields of a problem file."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.arrays.operations import size_in_words
from backprop_tutor.notation.numbers import in_full
from backprop_tutor.pages.checking import judged
from backprop_tutor.pages.claims.claim import sentence
from backprop_tutor.pages.claims.findings import Finding
from backprop_tutor.pages.claims.updates import OTHER_RULES
from backprop_tutor.pages.graph.derivatives import lacks_a_formula
from backprop_tutor.pages.graph.ledger import PageValue
from backprop_tutor.pages.graph.losses import is_named_as_a_loss
from backprop_tutor.pages.graph.reader import Reader
from backprop_tutor.pages.graph.scope import key_of_head
from backprop_tutor.pages.graph.writing import GraphWriter
from backprop_tutor.pages.text.markup import plain_text
from backprop_tutor.pages.text.names import CALL, NEW, RATE, key_of, stem_of

_DATA = re.compile(
    r"[xyt][A-Z]?|(?i:[xyti]|input|target|label|ytrue|onehot|eps|epsilon|lambda|reg)"
)
_WEIGHT = re.compile(r"(?i)w\w?|weights?|theta|beta|gamma|bias|kernel")
_SHAPINGS = (np.squeeze, np.asarray)


def problem_fields(page: str) -> dict[str, Any]:
    """Results on the page are left out. Raises TutorError."""
    reader, every = judged(page)
    findings = [finding for finding in every if not finding.is_of_the_key]
    for finding in takewhile(lambda one: not one.statement.gives_a_gradient, findings):
        _refuse_if_unread(finding, reader)
    output, ledger = _output(findings, reader), reader.ledger
    needed = ledger.beneath(output.ids)
    reads = {f.quantity.ids[0]: f.definition.read for f in findings if f.quantity and f.definition}
    quantities = [one for one in _in_order(findings, reader) if needed.keys() & one.ids]
    givens = [one for one in quantities if one.role == "given"]
    is_training = is_named_as_a_loss(output.shown) or any(map(_is_a_weight, givens))
    data = [one for one in givens if is_training and _is_data(one, reader.text)]
    quantities += [output] * (output not in quantities)
    constants = data if data != givens else []
    # A column matters only where it is added to a matrix, and is clutter elsewhere.
    ways = (
        GraphWriter(ledger, shaped).fields(quantities, reads, constants) for shaped in _SHAPINGS
    )
    fields = min(ways, key=lambda way: len(str(way["nodes"])))
    bound = reader.scope.having_role("given").items()
    rates = [one.ids[0] for key, one in bound if RATE.fullmatch(key) and one.ids[0] not in needed]
    if rates and not OTHER_RULES.search(reader.text):
        fields["update"] = {"rate": in_full(ledger.working[rates[0]])}
    return fields


def _is_a_weight(given: PageValue) -> bool:
    return bool(_WEIGHT.fullmatch(stem_of(key_of(given.shown))))


def _is_data(given: PageValue, text: str) -> bool:
    """No gradient is wanted for an example or a count of them, unless the page speaks of one."""
    name = re.escape(plain_text(given.shown))
    is_asked_for = re.search(rf"(?:\bd|[∂∇][_({{ ]*|grad_|respect to ){name}(?!\w)", text)
    is_a_count = given.shown in ("m", "n", "N") and re.search(rf"/[ (2*·]*{name}\b", text)
    return bool(is_a_count or _DATA.fullmatch(stem_of(key_of(given.shown)))) and not is_asked_for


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


def _in_order(findings: Sequence[Finding], reader: Reader) -> list[PageValue]:
    """The givens and nodes that have cells of their own, each after those that it uses."""
    made = [finding.definition.quantity for finding in findings if finding.definition]
    found: dict[str, PageValue] = {}
    for one in (*made, *reader.scope.bound.values()):
        if one.role in ("given", "node") and found.keys().isdisjoint(one.ids):
            found |= dict.fromkeys(one.ids, one)
    cells = (*reader.ledger.working.givens, *reader.ledger.steps)
    return list(dict.fromkeys(found[cell] for cell in cells if cell in found))


def _output(findings: Sequence[Finding], reader: Reader) -> PageValue:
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
            f"Add a line such as total = sum({first.shown})."
        )
    return first
