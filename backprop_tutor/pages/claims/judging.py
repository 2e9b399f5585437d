"""A page's statements, one after another, under one reading of the page."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.arrays.operations import Misshapen
from backprop_tutor.pages.claims.claim import Claim, sentence
from backprop_tutor.pages.claims.findings import Finding, with_loose_ends_marked
from backprop_tutor.pages.claims.heads import Heads
from backprop_tutor.pages.claims.meaning import Meaning
from backprop_tutor.pages.claims.quoted_keys import Pass, of_the_key
from backprop_tutor.pages.graph.figures import before_rounding, overlap
from backprop_tutor.pages.graph.ledger import PageValue
from backprop_tutor.pages.graph.reader import Reader
from backprop_tutor.pages.graph.scanning import Unknown
from backprop_tutor.pages.graph.scope import key_of_head
from backprop_tutor.pages.text.names import as_shown, is_symbol, name_in
from backprop_tutor.pages.text.statements import Link, Statement

_A_DERIVATIVE = re.compile(r"[∂d][^\s/]+ ?/ ?[∂d][^\s·*]+")
_A_WORD = re.compile("[A-Za-z]{3,}")


class Judge:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._scope, self._heads = reader, reader.scope, Heads(reader)
        self._passes: list[Pass] = []
        """Those that are over."""

    def findings(self, statements: Sequence[Statement]) -> list[Finding]:
        found = (
            self._of_any_instance(one)
            if one.links and not self._is_worked_later(one)
            else Finding(one, "given")
            for one in statements
        )
        return list(with_loose_ends_marked(list(filter(None, found)), self._reader))

    def of_the_key(self, quoted: Sequence[Statement]) -> list[Finding]:
        passes = [*self._passes, Pass.of(self._scope)]
        return [of_the_key(one, self._scope, passes, self._finding) for one in quoted]

    def _is_worked_later(self, statement: Statement) -> bool:
        """A model that is stated first gives way to the lines that work it out in symbols."""
        key, scope = key_of_head(statement), self._scope
        if not statement.is_a_formula_alone or key in scope.bound or statement.gives_a_gradient:
            return False
        later = scope.later.get(key, ())
        return any(one.is_worked_in_symbols for one in later) or scope.has_worked_entries(key)

    def _of_any_instance(self, statement: Statement) -> Finding | None:
        finding = self._settled(statement)
        if finding and not finding.quantity:
            each = filter(None, map(self._settled, statement.instances))
            checked = sorted((f for f in each if f.quantity), key=lambda f: f.verdict != "wrong")
            return replace(checked[0], statement=statement) if checked else finding
        return finding

    def _settled(self, statement: Statement) -> Finding | None:
        self._scope.reach(statement)
        finding = self._finding(statement)
        if finding and self._scope.moves:
            finding = self._in_the_next_pass(finding) or finding
        if finding:
            finding.settle()
            if finding.verdict == "given" and finding.quantity:
                self._heads.introduce(finding.quantity, statement.before)
        return finding

    def _in_the_next_pass(self, old: Finding) -> Finding | None:
        """After an update, a line may belong to the old forward pass or to a new one."""
        scope, quantity = self._scope, old.quantity
        if not quantity or (old.verdict != "wrong" and not self._has_changed(quantity, old)):
            return None
        before = Pass.of(scope)
        scope.next_pass(scope.moves)
        scope.moves = {}
        new = self._finding(old.statement)
        taken = {"correct", "follow-through", old.verdict}
        if old.verdict == "wrong":
            taken |= {"given", "imprecise"}
            taken -= set() if quantity.ids[0] in self._reader.ledger.written else {"wrong"}
        if new and new.verdict in taken:
            self._passes.append(before)
            return new
        before.restore(scope)
        return None

    def _has_changed(self, quantity: PageValue, finding: Finding) -> bool:
        """After a small step, rounding lets a new result pass for the one that the page had."""
        ledger = self._reader.ledger
        for name, result in zip(quantity.ids, finding.results, strict=False):
            moved = ledger.steps[name].formula.names[:1] if quantity.role == "update" else ()
            had = ledger.written.get(self._scope.moves.get(moved[0], name) if moved else name)
            if had and result and not overlap(before_rounding(had), before_rounding(result)):
                return True
        return False

    def _finding(self, statement: Statement) -> Finding | None:
        try:
            shorter, aliases = self._without_aliases(statement)
            made = self._reader.brought_forward.get(statement)
            if made and made.quantity is self._scope.bound.get(key_of_head(statement)):
                return Claim(self._reader, shorter, Meaning()).finding(made)
            finding = Claim(self._reader, shorter, self._heads.meaning(shorter)).finding()
        except TutorError as error:
            return self._unread(statement, error)
        settle = partial(self._settle_with_aliases, finding, aliases)
        return replace(finding, statement=statement, settle=settle)

    def _without_aliases(self, statement: Statement) -> tuple[Statement, list[str]]:
        """Other names for the same thing, as in w1 = w2 = 0.5 or δ = ∂L/∂z = …"""
        head, first, rest = statement.head.text, statement.links[0], statement.links[1:]
        is_a_name = is_symbol(head) and not self._reader.derivatives.in_code(head)
        if rest and is_a_name and _A_DERIVATIVE.fullmatch(first.text):
            return replace(statement, head=first, links=rest), [head]
        if rest and is_symbol(first.text):
            try:
                self._reader.read(first.text)
            except Unknown:
                shorter, aliases = self._without_aliases(replace(statement, links=rest))
                # What is read off a calculation elsewhere, as UVᵀ is, is no name.
                return shorter, aliases if "^{T}" in first.text else [first.text, *aliases]
        return statement, []

    def _settle_with_aliases(self, finding: Finding, aliases: Sequence[str]) -> None:
        finding.settle()
        if not (quantity := finding.quantity):
            return
        for alias in aliases:
            if quantity.role == "given":
                quantity = self._reader.ledger.add(as_shown(alias), quantity.cells, "given")
            self._scope.bind(alias, quantity)

    def _unread(self, statement: Statement, error: TutorError) -> Finding | None:
        """It may be only words, or a general rule. If not, what can be checked of it still is."""
        head, links = statement.head, statement.links
        is_words = all(_A_WORD.fullmatch(link.text) for link in links)
        has_digits = any(re.search("[0-9]", link.text) for link in links)
        if (is_words and not statement.gives_a_gradient) or (statement.is_loose and not has_digits):
            return None
        is_a_name = key_of_head(statement) and not statement.gives_a_gradient
        is_a_rule = statement.is_a_formula_alone and not isinstance(error, Misshapen)
        if is_a_name and is_a_rule and not statement.is_loose:
            return Finding(statement, "given", "It states a rule, with no numbers to check.")
        word = re.fullmatch(r"[\w ]+ (\S+)", head.text)
        if word and is_symbol(word[1]) and isinstance(error, Unknown):
            return self._finding(replace(statement, head=Link(head.line, word[1]), is_loose=True))
        rest = links[1:] and self._finding(Statement(links[0], links[1:]))
        if rest and rest.verdict == "wrong":
            return replace(rest, statement=statement)
        finding = Finding(statement, "unchecked", sentence(error))
        if is_a_name and links[-1].is_bare:
            finding.settle = partial(self._take_on_trust, name_in(head.text), links[-1])
        return finding

    def _take_on_trust(self, head: str, value: Link) -> None:
        with suppress(TutorError):
            quantity = self._reader.define(head, [value], "node").quantity
            self._reader.ledger.unexplained |= dict.fromkeys(quantity.ids, quantity.shown)
            self._scope.bind(head, quantity)
