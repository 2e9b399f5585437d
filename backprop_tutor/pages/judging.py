"""A page's statements, one after another, under one reading of the page."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial

from backprop_tutor.errors import TutorError
from backprop_tutor.marking.spans import Span
from backprop_tutor.notation.array_operations import Array, size_in_words
from backprop_tutor.notation.formula import Name
from backprop_tutor.notation.numbers import as_decimal
from backprop_tutor.pages.agreement import (
    Chain,
    as_written,
    before_rounding,
    figures_of,
    fitted,
    overlap,
)
from backprop_tutor.pages.blame import Blame, blamed
from backprop_tutor.pages.ledger import CannotCheck, Quantity
from backprop_tutor.pages.meanings import RATE, Meaning, Meanings
from backprop_tutor.pages.names import as_shown, is_symbol, key_of
from backprop_tutor.pages.reader import Definition, Reader, instances, name_in
from backprop_tutor.pages.report import Verdict
from backprop_tutor.pages.scanning import Read, Unknown
from backprop_tutor.pages.scope import key_of_head
from backprop_tutor.pages.statements import Link, Statement

_SMALL_DRIFT = Decimal("0.01")
_LIKE_A_GRADIENT = re.compile(r"(?:[∂δ∇]|delta|grad|d(?![a-z]{3})|d.*/|.*(?:bar|grad)).*")
_LABEL = re.compile(
    r"(?i)(?:problem|question|exercise|section|part|step|task|eq\w*|fig\w*|table|q|ex)\W*$"
)


@dataclass(eq=False)
class Finding:
    statement: Statement
    verdict: Verdict
    says: str = ""
    quantity: Quantity | None = None
    line: int = 0
    blame: Callable[[bool], Blame] | None = None
    """Put off, since only one reading of the page is reported."""
    settle: Callable[[], object] = lambda: None
    definition: Definition | None = None


class Judge:
    def __init__(self, reader: Reader, fixed: frozenset[str]) -> None:
        self.reader, self.ledger, self.scope = reader, reader.ledger, reader.scope
        self._meanings = Meanings(reader, fixed)

    def findings(self, statements: Sequence[Statement]) -> list[Finding]:
        found: list[Finding] = []
        for statement in statements:
            if not statement.links:
                found.append(Finding(statement, "given"))
            elif self._is_worked_later(statement):
                found.append(Finding(statement, "given"))
            elif finding := self._of_any_instance(statement):
                found.append(finding)
        return list(self._without_loose_ends(found))

    def _is_worked_later(self, statement: Statement) -> bool:
        """A model that is stated first gives way to the line that works it out in symbols."""
        key = key_of_head(statement)
        if len(statement.links) > 1 or not statement.links[0].has_names or key in self.scope.bound:
            return False
        is_worked = (
            len(one.links) > 1 and one.links[0].has_names for one in self.scope.later.get(key, ())
        )
        is_superseded = any(is_worked) or self.scope.has_worked_entries(key)
        return is_superseded and not self._is_a_gradient(statement)

    def _is_a_gradient(self, statement: Statement) -> bool:
        """By the look of its head, whether or not it can be worked out."""
        return bool(_LIKE_A_GRADIENT.fullmatch(statement.head.text))

    def _of_any_instance(self, statement: Statement) -> Finding | None:
        finding = self._settled(statement)
        if finding and finding.quantity is None:
            each = (self._settled(instance) for instance in instances(statement))
            checked = [one for one in each if one and one.quantity]
            wrong = [one for one in checked if one.verdict == "wrong"]
            finding = replace((wrong or checked)[0], statement=statement) if checked else finding
        return finding

    def _settled(self, statement: Statement) -> Finding | None:
        """After an update, a line may belong to the old forward pass or to a new one."""
        scope = self.scope
        scope.reach(key_of_head(statement), statement)
        finding = self._finding(statement)
        if finding and finding.verdict == "wrong" and scope.moves:
            before = dict(scope.bound), scope.moves
            scope.next_pass(scope.moves)
            scope.moves = {}
            again = self._finding(statement)
            was_stated = finding.quantity and finding.quantity.ids[0] in self.ledger.written
            if again and (
                again.verdict not in ("wrong", "unchecked")
                or (was_stated and again.verdict == "wrong")
            ):
                finding = again
            else:
                scope.bound, scope.moves = before
        if finding:
            finding.settle()
        return finding

    def _finding(self, statement: Statement) -> Finding | None:
        try:
            return self._judged(statement)
        except TutorError as error:
            return self._unread(statement, error)

    def _unread(self, statement: Statement, error: TutorError) -> Finding | None:
        """It may be only words, or a general rule. If not, what can be checked of it still is."""
        head, links = statement.head, statement.links
        if all(re.fullmatch("[A-Za-z]{3,}", link.text) for link in links) and not re.search(
            "[/∂]", head.text
        ):
            return None
        if statement.is_loose and not any(re.search("[0-9]", link.text) for link in links):
            return None
        is_a_name = key_of_head(statement) and not self._is_a_gradient(statement)
        if is_a_name and len(links) == 1 and links[0].has_names and not statement.is_loose:
            return Finding(
                statement, "given", "It states a general rule, with no numbers to check."
            )
        word = head.text.rpartition(" ")[2]
        if (
            word != head.text
            and is_symbol(word)
            and isinstance(error, Unknown)
            and not re.search(r"[-+*/·∂]", head.text)
        ):
            return self._finding(replace(statement, head=head._replace(text=word), is_loose=True))
        rest = (
            self._finding(replace(statement, head=links[0], links=links[1:], is_loose=False))
            if links[1:]
            else None
        )
        if rest and rest.verdict == "wrong":
            return replace(rest, statement=statement)
        finding = Finding(statement, "unchecked", _sentence(error))
        if is_a_name and links[-1].is_bare:
            finding.settle = partial(self._take_on_trust, name_in(head.text), links[-1])
        return finding

    def _take_on_trust(self, head: str, value: Link) -> None:
        with suppress(TutorError):
            quantity = self.reader.define(head, [value], "node").quantity
            self.ledger.unexplained |= dict.fromkeys(quantity.ids, quantity.shown)
            self.scope.bind(head, quantity)

    def _judged(self, statement: Statement) -> Finding:
        statement, aliases = self._without_aliases(statement)
        meaning = self._meanings.of(statement)
        reads, unread = self._reads(statement.links, meaning)
        if unread and (unread[0][0] is statement.links[0] or not reads):
            if (
                not reads
                or (meaning.role and not meaning.doubt)
                or not self._is_a_gradient(statement)
            ):
                raise unread[0][1]
        last = reads[-1][1].readings[0]
        made, chain, missed = meaning.made, None, None
        if not made:
            chain, missed = self._agreeing(meaning, reads[0][1], last)
            is_soft = statement.is_supposed or (
                statement.is_loose and not self._is_a_gradient(statement)
            )
            if not chain and missed and not meaning.role and not is_soft:
                return self._wrong(statement, *missed, reads, meaning, aliases)
            if not chain and not meaning.role:
                raise CannotCheck(
                    f"I cannot tell what is claimed of {as_shown(statement.head.text)}. Put it on a line of its own, as name = value"
                )
        if chain:
            quantity = (
                self._finer(chain[0], statement, reads[0][1]) if meaning.is_restated else chain[0]
            )
            links, going = reads[1:], chain[1]
        else:
            assert made or meaning.role
            made = made or self.reader.define(
                name_in(statement.head.text), [link for link, _ in reads], meaning.role or "node"
            )
            quantity, links = made.quantity, reads
            going = Chain(self.ledger, self.reader.precision, quantity.cells, last)
        for at, (_, read) in enumerate(links):
            if going.follow(read.readings) is None:
                return self._wrong(statement, quantity, going, links[at:], meaning, aliases)
        finding = self._right(statement, quantity, going)
        if not chain and made and len(reads) == 1 and not (meaning.doubt or made.doubt):
            is_compact = quantity.role == "gradient" and reads[0][0].has_names
            finding = Finding(statement, "correct" if is_compact else "given", quantity=quantity)
        if doubt := _sentence(unread[0][1]) if unread else made and (meaning.doubt or made.doubt):
            finding.verdict, finding.says = "unchecked", _sentence(doubt)
        finding.definition = made
        is_astray = finding.verdict == "follow-through"
        finding.settle = partial(
            self._settle, statement, quantity, going, reads[-1][1], meaning, aliases, is_astray
        )
        return finding

    def _without_aliases(self, statement: Statement) -> tuple[Statement, list[str]]:
        """Other names for the same thing, as in w1 = w2 = 0.5 or δ = ∂L/∂z = …"""
        head, (first, *rest) = statement.head, statement.links
        if (
            rest
            and is_symbol(head.text)
            and re.fullmatch(r"[∂d][^\s/]+ ?/ ?[∂d][^\s·*]+", first.text)
        ):
            if not self.reader.derivatives.in_code(head.text):
                return replace(statement, head=first, links=tuple(rest)), [head.text]
        if rest and is_symbol(first.text):
            try:
                self.reader.read(first.text)
            except Unknown:
                shorter, aliases = self._without_aliases(replace(statement, links=tuple(rest)))
                return shorter, [*[first.text] * ("^{T}" not in first.text), *aliases]
        return statement, []

    def _reads(
        self, links: Sequence[Link], meaning: Meaning
    ) -> tuple[list[tuple[Link, Read]], list[tuple[Link, TutorError]]]:
        reads, unread = [], []
        for link in links:
            try:
                reads.append((link, self.reader.read(link.text, meaning.standing_for)))
            except TutorError as error:
                unread.append((link, error))
        return reads, unread

    def _agreeing(
        self, meaning: Meaning, first: Read, last: Array
    ) -> tuple[tuple[Quantity, Chain] | None, tuple[Quantity, Chain] | None]:
        """The value that the first link agrees with, or else the likeliest that has its shape."""
        missed = shaped = None
        for quantity in meaning.values:
            chain = Chain(self.ledger, self.reader.precision, quantity.cells, last)
            if chain.follow(first.readings) is not None:
                return (quantity, chain), None
            missed = missed or (quantity, chain)
            if any(fitted(reading, quantity.cells) is not None for reading in first.readings):
                shaped = shaped or (quantity, chain)
        return None, shaped or missed

    def _finer(self, known: Quantity, statement: Statement, read: Read) -> Quantity:
        """f = t² takes over from f = (ab + c)², since it passes through more of the page's steps."""
        ledger = self.ledger
        formulas = fitted(read.readings[0], known.cells)
        if (
            formulas is None
            or known.role not in ("node", "given")
            or not statement.links[0].has_names
        ):
            return known
        used = ledger.beneath(name for formula in formulas.flat for name in formula.names)
        is_a_copy = known.role == "given" and all(isinstance(one, Name) for one in formulas.flat)
        if (
            is_a_copy
            or len(used) < len(ledger.beneath(known.ids))
            or not used.keys().isdisjoint(known.ids)
        ):
            return known
        finer = ledger.add(known.shown, formulas, "node")
        for old, new in self.scope.next_pass(dict(zip(known.ids, finer.ids, strict=True))).items():
            ledger.copy_own(old, new)
        self.scope.bind(name_in(statement.head.text), finer)
        return finer

    def _wrong(
        self,
        statement: Statement,
        quantity: Quantity,
        chain: Chain,
        links: Sequence[tuple[Link, Read]],
        meaning: Meaning,
        aliases: Sequence[str],
    ) -> Finding:
        link, read = links[0]
        fits = [one for r in read.readings if (one := fitted(r, quantity.cells)) is not None]
        if not fits:
            sizes = f"{quantity.shown} is {size_in_words(quantity.cells)}, and this is {size_in_words(read.readings[0])}"
            raise CannotCheck(f"{sizes}. Write all its entries, or name the one that you mean")
        closest = min(fits, key=lambda one: len([*chain.disagreements(one, is_lenient=True)]))
        settle = partial(
            self._settle, statement, quantity, chain, links[-1][1], meaning, aliases, True
        )
        blame = partial(blamed, chain.frozen(), read, closest)
        return Finding(statement, "wrong", "", quantity, link.line, blame, settle)

    def _right(self, statement: Statement, quantity: Quantity, chain: Chain) -> Finding:
        """Every link agrees with the one before, but the result may still not be the true one."""
        ledger, drift = self.ledger, Decimal(0)
        for at, (formula, truth) in enumerate(zip(chain.previous, chain.truths, strict=True)):
            spans = chain.spans_of(formula, at, is_lenient=chain.was_lenient)
            if not any(overlap(span, truth) for span in spans[: 1 if not formula.names else None]):
                gap = abs(as_decimal(ledger.value(formula)) - truth.low)
                drift = max(drift, gap / abs(truth.low) if truth.low else Decimal(1))
        beneath = ledger.beneath(quantity.ids) if drift else {}
        if (
            drift
            and ledger.astray
            and (drift > _SMALL_DRIFT or not ledger.astray.isdisjoint(beneath))
        ):
            return Finding(
                statement, "follow-through", "It follows rightly from an earlier slip.", quantity
            )
        early = [line for name, line in ledger.coarse.items() if name in beneath]
        if drift > _SMALL_DRIFT and early:
            says = f"The method is right, but line {min(early)} was rounded too early. Keep three figures."
            return Finding(statement, "imprecise", says, quantity)
        if chain.was_lenient:
            return Finding(
                statement, "imprecise", "It is rounded too far. Keep three figures.", quantity
            )
        return Finding(statement, "correct", quantity=quantity)

    def _settle(
        self,
        statement: Statement,
        quantity: Quantity,
        chain: Chain,
        last: Read,
        meaning: Meaning,
        aliases: Sequence[str],
        may_be_astray: bool,
    ) -> None:
        """The student goes on from what they wrote."""
        ledger = self.ledger
        fits = (one for r in last.readings if (one := fitted(r, quantity.cells)) is not None)
        results = next(fits, quantity.cells).flat
        for at, (name, formula, truth) in enumerate(
            zip(quantity.ids, results, chain.truths, strict=True)
        ):
            number = as_written(formula)
            if (
                meaning.is_restated
                and number
                and name in ledger.working.givens
                and figures_of(number) > 3
            ):
                ledger.own[name] = before_rounding(number)
            if name in ledger.working.givens or (number is None and not may_be_astray):
                continue
            with suppress(TutorError, IndexError):
                span = chain.spans_of(formula, at)[0]
                if may_be_astray and not overlap(span, truth):
                    ledger.astray.add(name)
                    ledger.own[name] = span
                elif number is not None:
                    ledger.astray.discard(name)
                    ledger.own[name] = truth.joined(Span(number, number))
            if number is not None:
                ledger.written[name] = number
                if chain.is_coarse:
                    ledger.coarse[name] = statement.head.line
        self.reader.precision.results += [] if may_be_astray else chain.rounded[:4]
        meaning.keep(quantity)
        if statement.links[0].has_names:
            self._meanings.formulas[key_of_head(statement)] = statement.links[0]
        if quantity.role == "update" and meaning.role == "node":
            self.scope.moves |= {ledger.steps[name].formula.names[0]: name for name in quantity.ids}
        for alias in aliases:
            copy = (
                ledger.add(as_shown(alias), quantity.cells.copy(), "given")
                if quantity.role == "given"
                else quantity
            )
            self.scope.bind(alias, copy)
        if quantity.role == "given" and (noun := statement.before.rpartition(" ")[2].lower()):
            nouns = self._meanings.nouns
            nouns[noun] = None if noun in nouns else quantity

    def _without_loose_ends(self, found: Sequence[Finding]) -> Iterator[Finding]:
        """A late number that nothing explains or uses is a result, and it has not been checked."""
        ledger, has_begun = self.ledger, False
        sizes = [abs(one) for one in (*ledger.written.values(), *ledger.given_sizes)]
        for finding in found:
            statement, quantity = finding.statement, finding.quantity
            has_begun |= finding.verdict != "given"
            is_lone = not statement.links
            is_in_words = is_lone or (
                statement.is_loose and re.fullmatch("[A-Za-z]{3,}", statement.head.text)
            )
            if finding.verdict != "given" or not (
                is_lone or (quantity and quantity.role == "given" and finding.definition)
            ):
                yield finding
                continue
            digits = re.search(r"[0-9]*\.[0-9]+", (statement.links or [statement.head])[0].text)
            number = Decimal(digits[0] if digits else 0)
            is_used = quantity in self.scope.used or RATE.fullmatch(key_of(statement.head.text))
            is_used = is_used or (
                quantity
                and (
                    quantity.ids[0] in ledger.fed_forward
                    or quantity.ids[0] in self.scope.moves.values()
                )
            )
            repeats = sum(before_rounding(number).holds(size) for size in sizes) > (not is_lone)
            is_a_result = has_begun and figures_of(number) >= (2 if is_in_words else 3)
            if is_a_result and not is_used and not repeats and not _LABEL.search(statement.before):
                says = f"Nothing on this page says how {number} is found. Write name = formula = {number}."
                yield replace(finding, verdict="unchecked", says=says)
            elif not is_in_words or is_used:
                yield finding


def _sentence(reason: object) -> str:
    text = str(reason).rstrip(".")
    if isinstance(reason, TutorError) and not isinstance(reason, CannotCheck):
        text = f"I cannot work this out: {text}"
    return text if text.endswith("…") else f"{text}."
