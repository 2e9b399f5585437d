"""Stage 4: one statement, link by link."""

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from backprop_tutor.errors import TutorError
from backprop_tutor.marking.spans import Span
from backprop_tutor.notation.arrays.operations import Array, size_in_words
from backprop_tutor.notation.formula import Name
from backprop_tutor.notation.numbers import as_decimal
from backprop_tutor.pages.claims.blame import blamed
from backprop_tutor.pages.claims.findings import Finding
from backprop_tutor.pages.claims.meaning import Meaning
from backprop_tutor.pages.graph.chain import Chain, fitted
from backprop_tutor.pages.graph.figures import before_rounding, figures_of, overlap
from backprop_tutor.pages.graph.ledger import CannotCheck, PageValue
from backprop_tutor.pages.graph.numerals import as_written
from backprop_tutor.pages.graph.reader import Definition, Reader
from backprop_tutor.pages.graph.scanning import Read
from backprop_tutor.pages.graph.scope import key_of_head
from backprop_tutor.pages.text.names import as_shown, name_in
from backprop_tutor.pages.text.statements import Link, Statement
from backprop_tutor.solver.working import USUAL_FIGURES

_SMALL_DRIFT = Decimal("0.01")


class _ReadLink(NamedTuple):
    link: Link
    read: Read


class Claim:
    """Raises TutorError where the statement cannot be checked."""

    def __init__(self, reader: Reader, statement: Statement, meaning: Meaning) -> None:
        self._reader, self._ledger = reader, reader.ledger
        self._statement, self._meaning = statement, meaning
        self._links: list[_ReadLink] = []
        self._unread: TutorError | None = None
        for link in statement.links:
            try:
                self._links.append(_ReadLink(link, reader.read(link.text, meaning.standing_for)))
            except TutorError as error:
                # A gradient has a value of its own, which its other links can still be held to.
                if not self._links and (meaning.role or not statement.gives_a_gradient):
                    raise
                self._unread = self._unread or error
        if self._unread and not self._links:
            raise self._unread

    def finding(self, made: Definition | None = None) -> Finding:
        """`made` is its definition, if that was needed earlier on the page."""
        statement, meaning, first = self._statement, self._meaning, self._links[0]
        missed = []
        for quantity in () if made else meaning.values:
            if (chain := self._chain(quantity)).follow(first.read.readings):
                known = self._finer(quantity, first.read) if meaning.is_restated else quantity
                return self._followed(known, chain, self._links[1:])
            missed.append((quantity, chain))
        if made or meaning.role:
            links = [link for link, _ in self._links]
            head = name_in(statement.head.text)
            return self._defined(made or self._reader.define(head, links, meaning.role or "node"))
        if not missed or not statement.is_meant_strictly:
            shown = as_shown(statement.head.text)
            raise CannotCheck(
                f"I cannot tell what is claimed of {shown}. Give it a line of its own"
            )
        shaped = (one for one in missed if self._fits(first.read, one[0]))
        return self._wrong(*next(shaped, missed[0]), first)

    def _chain(self, quantity: PageValue) -> Chain:
        last = self._links[-1].read.readings[0]
        return Chain(self._ledger, self._reader.precision, quantity.cells, last)

    def _fits(self, read: Read, quantity: PageValue) -> list[Array]:
        fits = (fitted(reading, quantity.cells) for reading in read.readings)
        return [one for one in fits if one is not None]

    def _defined(self, made: Definition) -> Finding:
        finding = self._followed(made.quantity, self._chain(made.quantity), self._links)
        finding.definition = made
        is_compact_gradient = made.quantity.role == "gradient" and self._links[0].link.has_names
        if finding.verdict != "wrong" and (doubt := self._meaning.doubt or made.doubt):
            finding.verdict, finding.says = "unchecked", sentence(doubt)
        elif len(self._statement.links) == 1 and not is_compact_gradient:
            finding.verdict, finding.says = "given", ""
        return finding

    def _followed(self, quantity: PageValue, chain: Chain, links: Sequence[_ReadLink]) -> Finding:
        for link in links:
            if not chain.follow(link.read.readings):
                return self._wrong(quantity, chain, link)
        finding = self._right(quantity, chain)
        finding.results = [*map(as_written, chain.previous)]
        finding.settle = partial(self._settle, quantity, chain, finding.verdict == "follow-through")
        if self._unread:
            finding.verdict, finding.says = "unchecked", sentence(self._unread)
        return finding

    def _wrong(self, quantity: PageValue, chain: Chain, at: _ReadLink) -> Finding:
        if not (fits := self._fits(at.read, quantity)):
            right, mine = size_in_words(quantity.cells), size_in_words(at.read.readings[0])
            cure = "Write all its entries, or name the one that you mean"
            raise CannotCheck(f"{quantity.shown} is {right}, and this is {mine}. {cure}")
        closest = min(fits, key=lambda one: len([*chain.disagreements(one, is_lenient=True)]))
        return Finding(
            self._statement,
            "wrong",
            quantity=quantity,
            line=at.link.line,
            blame=partial(blamed, chain.frozen(), at.read, closest),
            settle=partial(self._settle, quantity, chain, True),
        )

    def _right(self, quantity: PageValue, chain: Chain) -> Finding:
        """Every link agrees with the one before, but the result may still not be the true one."""
        ledger, drift = self._ledger, Decimal(0)
        for at, (formula, truth) in enumerate(zip(chain.previous, chain.truths, strict=True)):
            spans = chain.spans_of(formula, at, is_lenient=chain.was_lenient)
            if not any(overlap(span, truth) for span in spans[: None if formula.names else 1]):
                gap = abs(as_decimal(ledger.value(formula)) - truth.low)
                drift = max(drift, gap / abs(truth.low) if truth.low else Decimal(1))
        found = partial(Finding, self._statement, quantity=quantity)
        is_far = drift > _SMALL_DRIFT
        follows = partial(found, "follow-through", "It follows rightly from an earlier slip.")
        if is_far and ledger.astray:
            return follows()
        beneath = ledger.beneath(quantity.ids) if is_far or (drift and ledger.astray) else {}
        if not ledger.astray.keys().isdisjoint(beneath):
            return follows()
        if is_far and (early := [line for name, line in ledger.coarse.items() if name in beneath]):
            says = f"The method is right, but line {min(early)} was rounded too early."
            return found("imprecise", f"{says} Keep three figures.")
        if chain.was_lenient:
            return found("imprecise", "It is rounded too far. Keep three figures.")
        return found("correct")

    def _finer(self, known: PageValue, read: Read) -> PageValue:
        """f = t² takes over from f = (ab + c)², since it passes through more steps."""
        ledger, scope, fits = self._ledger, self._reader.scope, self._fits(read, known)
        if known.role not in ("node", "given") or not self._links[0].link.has_names:
            return known
        used = ledger.beneath(name for formula in fits[0].flat for name in formula.names)
        is_a_copy = known.role == "given" and isinstance(fits[0].flat[0], Name)
        is_coarser = len(used) < len(ledger.beneath(known.ids)) or known.ids[0] in used
        if is_a_copy or is_coarser or len(fits) > 1:
            return known
        finer = ledger.add(known.shown, fits[0], "node")
        for old, new in scope.next_pass(dict(zip(known.ids, finer.ids, strict=True))).items():
            ledger.copy_own(old, new)
        scope.bind(name_in(self._statement.head.text), finer)
        return finer

    def _settle(self, quantity: PageValue, chain: Chain, may_be_astray: bool) -> None:
        """The student goes on from what they wrote."""
        reader, statement = self._reader, self._statement
        results = (*self._fits(self._links[-1].read, quantity), quantity.cells)[0]
        for at, name in enumerate(quantity.ids):
            with suppress(TutorError, IndexError):
                self._note(name, chain, at, results, may_be_astray)
        reader.precision.results += [] if may_be_astray else chain.rounded
        self._meaning.keep(quantity)
        if statement.links[0].has_names:
            reader.formulas[key_of_head(statement)] = statement.links[0]
        if quantity.role == "update" and self._meaning.role == "node":
            reader.scope.moves |= {self._ledger.steps[n].formula.names[0]: n for n in quantity.ids}

    def _note(self, name: str, chain: Chain, at: int, results: Array, may_be_astray: bool) -> None:
        ledger, truth, number = self._ledger, chain.truths[at], as_written(results.flat[at])
        if name in ledger.working.givens:
            if self._meaning.is_restated and number and figures_of(number) > USUAL_FIGURES:
                ledger.own[name] = before_rounding(number)
            return
        if may_be_astray and not overlap(span := chain.spans_of(results.flat[at], at)[0], truth):
            ledger.take(name, span, is_astray=True)
        elif number is not None:
            # Where it has drifted, the digits that were not written may have drifted further.
            hidden = before_rounding(number)
            span = Span(number, number) if overlap(hidden, truth) else hidden
            ledger.take(name, truth.joined(span), is_astray=False)
        if number is not None:
            ledger.written[name] = number
            ledger.one_figure_results.update([abs(number)] * (figures_of(number) == 1))
            ledger.coarse |= {name: self._statement.head.line} if chain.is_coarse else {}


def sentence(reason: object) -> str:
    text = str(reason).rstrip(".")
    if isinstance(reason, TutorError) and not isinstance(reason, CannotCheck):
        text = f"I cannot work this out: {text}"
    return text if text.endswith("…") else f"{text}."
