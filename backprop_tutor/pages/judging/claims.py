"""The verdict on a statement whose head stands for known cells: its links, and then its result."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from math import isnan

from backprop_tutor.notation.arrays.operations import Array
from backprop_tutor.notation.formula import Formula, Name, Op
from backprop_tutor.notation.numbers import exact
from backprop_tutor.notation.operations import OPERATIONS
from backprop_tutor.notation.precision import is_coarse
from backprop_tutor.notation.written.tree import LOSS, as_written, ops_in
from backprop_tutor.pages.judging.agreement import Match, are_close, has_decimals, is_a_rounding
from backprop_tutor.pages.judging.causes import Failure, blamed
from backprop_tutor.pages.judging.chains import Chain, Comparison
from backprop_tutor.pages.judging.evidence import (
    Doubt,
    Evidence,
    free_leaves,
    is_certain,
    what_is_missing,
)
from backprop_tutor.pages.judging.findings import Finding
from backprop_tutor.pages.judging.record import Record
from backprop_tutor.pages.judging.recovery import Recovery
from backprop_tutor.pages.judging.sides import Side, fitted, side_of
from backprop_tutor.pages.model import roles
from backprop_tutor.pages.model.graph import as_plain
from backprop_tutor.pages.model.heads import is_backward
from backprop_tutor.pages.model.indices import Places
from backprop_tutor.pages.model.scope import Scope
from backprop_tutor.pages.reading.statements import Link, Statement
from backprop_tutor.pages.report import Verdict

_SMALL_DRIFT = 0.01
_MOST_NAMES_TRIED = 40
_DOUBTFUL = "The words around it may be part of it. Write it as a formula, on a line of its own."
_SUPPOSED = "It is not this page's value. If it is about other numbers, give those first."
_SET_TO_ZERO = "I cannot tell what is claimed by setting it to 0."
_RUNS_ON = "It goes on from the result before, so the two are not equal. Start a new line for it."
_SECOND_RESULT = "The line before has a result already. Write what this number is the value of."
_IMPRECISE = {
    Match.OFF_AT_THE_END: "It is off in its last digits.",
    Match.ROUNDED_TOO_FAR: "It is rounded too far. Keep more figures.",
}
_WORST_FIRST: Sequence[Verdict] = ("wrong", "unchecked", "imprecise", "follow-through", "correct")


@dataclass
class Context:
    """All that is known at one place on a page."""

    scope: Scope
    has_index_cases: bool
    record: Record = field(default_factory=Record)
    last_formulas: dict[Formula, Link] = field(default_factory=dict)
    """The latest link in symbols for each head, which a later line may put numbers into."""

    def __post_init__(self) -> None:
        self.recovery = Recovery(self.scope, self.record)


class Claim:
    def __init__(
        self,
        context: Context,
        statement: Statement,
        head: Side,
        places: list[Places],
        *,
        links: Sequence[Link] | None = None,
        near: Array | None = None,
    ) -> None:
        """`head` has what the statement is about. Its `links` are by default all the others."""
        self._context, self._statement = context, statement
        self._scope, self._graph, self._record = context.scope, context.scope.graph, context.record
        links = statement.links[1:] if links is None else links
        sides = [side_of(link, places, self._scope, is_loose=head.is_loose) for link in links]
        has_cases = context.has_index_cases or statement.is_conditional
        self.chain = Chain(self._scope, self._record, places, [head, *sides], has_cases, near)
        if statement.case:
            self.chain.keep_to(statement.case)
        self._head = head
        self._recovers_from_its_result = False
        self._trusts_a_gradient = False
        self.failed: Side | None = None
        """The first link that is wrong or not checked."""

    # Before it is judged

    def recover(self, formula: Side | None = None) -> bool:
        """Takes values for its names from its own numbers. `formula` is one stated earlier.

        Returns whether a name turned out to be another, so that it has to be read again.
        """
        sides = [side for side in self.chain.sides if side.readings]
        page, recovery = self._scope.points.page, self._context.recovery
        if self.chain.places != [{}] or not self._scope.outline.has_numbers:
            return False
        if not any(
            isnan(page.of(f)) for side in (*sides, *filter(None, [formula])) for f in side.formulas
        ):
            return False
        written = (
            [*filter(None, [formula]), *sides[1:]]
            if isinstance(next(self._head.formulas, None), Name)
            else sides
        )
        is_renamed = False
        for before, side in itertools.pairwise(written):
            one, other = before.readings[0][0], side.readings[0][0]
            numbers = fitted(other, one, is_strict=False)
            is_put_in = not side.link.has_names or len(side.names) < len(before.names)
            if numbers is None or not is_put_in:
                continue
            for entry, number in zip(one.flat, numbers.flat, strict=True):
                if isinstance(entry, Name) and entry.name in self._graph.steps:
                    continue  # The number is its result, which cannot vouch for itself.
                pairs = recovery.substitution(entry, number) or []
                self._trusts_a_gradient |= any(cell in self._graph.sides for cell, _ in pairs)
                self._recovers_from_its_result |= bool(pairs) and side.link.is_bare
                is_renamed |= recovery.take(pairs)
                if not self._graph.backward.isdisjoint(self._head.names):
                    # A weight that was updated too early would pass for the problem's own.
                    taken = {cell: self._graph.symbols.get(cell, LOSS) for cell, _ in pairs}
                    weights = (cell for cell, name in taken.items() if roles.is_a_weight(name))
                    self._record.disputed.update(weights)
        if any(not side.link.has_names for side in sides[1:]):
            names = [name for side in sides for name in side.names]
            is_renamed |= recovery.fetch(self._graph.route(names, self._graph.values))
        return is_renamed

    def _tie_a_stranger(self, before: Side, side: Side) -> bool:
        """Takes one name that the page never defines for the value that makes the link right."""
        graph = self._graph
        if (
            self.chain.places != [{}]
            or side.readings[0][0].size > 1
            or before.readings[0][0].size > 1
        ):
            return False
        expected, given = next(before.formulas), next(side.formulas)
        known = graph.support([*self._head.names, *before.names])
        free = free_leaves(graph, graph.beneath(given.names))
        strangers = [
            c for c in free if c not in known and c in graph.symbols and c not in graph.first_user
        ]
        if len(strangers) != 1 or (isinstance(given, Name) and before is self._head):
            return False
        name = graph.symbols[stranger := strangers[0]]
        others = [c for c in sorted(known) if c in graph.symbols and c not in graph.backward]
        options: list[Formula] = [Name(c) for c in others if self._may_be(stranger, c)]
        del options[_MOST_NAMES_TRIED:]
        parts = expected.walk() if roles.is_a_result(name) else ()
        options += [p for p in parts if isinstance(p, Op) and OPERATIONS[p.op].is_activation]
        if roles.is_an_output(name):
            sums = [part for part in ops_in(expected, "+") if len(part.args) > 2]
            options += [Op("+", part.args[:-1]) for part in sums]
        options += [expected] if isinstance(given, Name) else []
        for option in options:
            graph.trust(stranger, option)
            if stranger in graph.trusted and self.chain.true.are_identical(expected, given):
                if isinstance(option, Name):
                    guess = f"{graph.shown(stranger)} is {graph.shown(option.name)}."
                    self._scope.conventions.stated[guess] = guess
                return True
            graph.trusted.pop(stranger, None)
            graph.version += 1
        return False

    def _may_be(self, stranger: str, cell: str) -> bool:
        one, other = self._graph.symbols[stranger], self._graph.symbols[cell]
        if one.stem == other.stem:
            return not one.indices or not other.indices
        is_a_word = len(one.stem) > 2 or roles.are_synonyms(one, other)
        are_alike = any(
            is_so(one) and is_so(other) for is_so in (roles.is_a_target, roles.is_a_result)
        )
        return (
            (is_a_word or are_alike)
            and other.stem not in ("", "#")
            and not roles.is_a_parameter(other)
        )

    # Judging

    def finding(self) -> Finding:
        """Returns the verdict, and changes nothing that later lines depend on."""
        finding = Finding(self._statement, "correct")
        sound = self._head if self._head.readings else None
        before = sound
        for side in self.chain.sides[1:]:
            verdict = self._link(finding, before, sound, side)
            if side.link in self._statement.links:
                finding.marks[self._statement.links.index(side.link)] = verdict
            before = side if side.readings else None
            sound = side if side.readings and (verdict != "unchecked" or not sound) else sound
        if self._head.readings and self.chain.places == [{}]:
            finding.cells = self._head.readings[0][0]
        if finding.holds:
            self._judge_the_result(finding)
        self._note_what_it_rests_on(finding)
        return finding

    def _decide(self, finding: Finding, verdict: Verdict, side: Side, says: str = "") -> bool:
        """Makes this the statement's verdict, if it is worse than any so far."""
        if _WORST_FIRST.index(verdict) >= _WORST_FIRST.index(finding.verdict):
            return False
        finding.verdict, finding.says, finding.line = verdict, says, side.link.line
        if verdict in ("wrong", "unchecked"):
            self.failed = side
        return True

    def _unchecked(self, finding: Finding, side: Side, doubt: Doubt) -> Verdict:
        if self._decide(finding, "unchecked", side, doubt.says):
            finding.missing = doubt.missing
        return "unchecked"

    def _link(
        self, finding: Finding, before: Side | None, sound: Side | None, side: Side
    ) -> Verdict:
        """`sound` is the last link that was checked, and `before` the last of any."""
        if self._head.error and not sound:
            return self._unchecked(finding, side, Doubt(self._head.error))
        if side.error and not (side.is_misshapen and sound):
            return self._unchecked(finding, side, Doubt(side.error))
        assert sound is not None
        if side.error:
            misfit = Comparison(Match.DIFFERENT, 0, sound.readings[0][0])
            return self._differing(finding, sound, side, misfit)
        before = before or sound
        comparison = self.chain.compare(before, side)
        if comparison.match >= Match.UNKNOWN:
            for other in self._other_links(before, sound, side, comparison):
                if (again := self.chain.compare(other, side)).match < Match.UNKNOWN:
                    comparison = again
                    break
            else:
                if side.link.has_names and self._tie_a_stranger(before, side):
                    return "correct"
        if comparison.match is Match.UNKNOWN:
            return self._unchecked(finding, side, what_is_missing(self.chain, before, side))
        if comparison.match is Match.DIFFERENT:
            return self._differing(finding, before, side, comparison)
        is_put_in = before.link.has_names and not side.link.has_names
        if is_put_in and before is self.failed and finding.verdict == "unchecked":
            return "unchecked"  # Its numbers may be all that gives those names a value.
        if comparison.match in _IMPRECISE:
            says = _IMPRECISE[comparison.match]
            self._decide(finding, "imprecise", side, says)
            return "imprecise"
        if finding.verdict == "wrong" and self._head.readings:
            is_right_again = self.chain.compare(self._head, side).match is not Match.DIFFERENT
            return "correct" if is_right_again else "follow-through"
        if comparison.follows:
            self._decide(
                finding, "follow-through", side, "It follows rightly from an earlier slip."
            )
        return "follow-through" if comparison.follows else "correct"

    def _other_links(
        self, before: Side, sound: Side, side: Side, comparison: Comparison
    ) -> list[Side]:
        """Returns the earlier links that it may go on from, where the last one was a detour."""
        earlier = [one for one in self.chain.sides[: self.chain.sides.index(side)] if one.readings]
        graph = self._graph
        if any(
            c in graph.values and (c in graph.steps or c in graph.sides) for c in self._head.names
        ):
            earlier = earlier[1:]  # Its value was only taken from an earlier line, unchecked.
        if self.failed is not None or comparison.match is Match.UNKNOWN or comparison.given is None:
            return [one for one in reversed(earlier) if one is not before]
        # Symbols may come again after a number, as in dL/dv = 3 = dL/dq · dq/dv.
        is_in_symbols_again = side.link.has_names and not before.link.has_names
        return earlier[:1] if is_in_symbols_again else []

    def _differing(
        self, finding: Finding, before: Side, side: Side, comparison: Comparison
    ) -> Verdict:
        statement = self._statement
        is_arithmetic = not before.names and not side.names and before is not self._head
        if statement.is_doubtful and not (is_arithmetic and not side.doubt):
            return self._unchecked(finding, side, Doubt(_DOUBTFUL))
        if self._is_set_to_zero(side):
            return self._unchecked(finding, side, Doubt(_SET_TO_ZERO))
        if statement.is_supposed and not is_arithmetic and not side.link.has_names:
            return self._unchecked(finding, side, Doubt(_SUPPOSED))
        if statement.is_conditional and self._holds_in_some_case(comparison):
            return "correct"
        are_results = None not in (as_written(before.link.tree), as_written(side.link.tree))
        if are_results and before.link.last_line < side.link.line:
            return self._unchecked(finding, side, Doubt(_SECOND_RESULT))
        if self._runs_on(before, side):
            return self._unchecked(finding, side, Doubt(_RUNS_ON))
        is_after_a_doubt = before is self.failed and finding.verdict == "unchecked"
        is_of_arrays = len([*before.formulas]) > len(before.readings)
        if is_after_a_doubt and is_of_arrays and side.link.has_names:
            return self._unchecked(finding, side, Doubt(finding.says))  # Its sizes are in doubt.
        evidence = Evidence(self.chain, before, side, comparison)
        if doubt := evidence.doubt():
            return self._unchecked(finding, side, doubt)
        failure = Failure(self.chain, before, side, comparison, evidence.repair)
        blame = partial(blamed, failure.as_it_stands())
        if is_arithmetic and not finding.slip_in_arithmetic:
            finding.slip_in_arithmetic = side.link, blame
        if self._decide(finding, "wrong", side):
            finding.blame = blame
            finding.rests_on = {before.guess, side.guess} - {""}
            finding.rests_on |= {
                self._graph.guesses[c] for c in evidence.support & self._graph.guesses.keys()
            }
        return "wrong"

    def _holds_in_some_case(self, comparison: Comparison) -> bool:
        """Whether it is right on one side of a kink, as "the slope is 1 if z > 0" is."""
        if (
            comparison.expected is None
            or comparison.given is None
            or self._scope.outline.has_numbers
        ):
            return False
        pair = comparison.expected.flat[0], comparison.given.flat[0]
        return any(
            are_close(point.of(pair[0]), point.of(pair[1])) for point in self._scope.points.generic
        )

    def _runs_on(self, before: Side, side: Side) -> bool:
        """Whether it starts from the result before and does more, as in 2 × 3 = 6 + 1 = 7."""
        tree = side.link.tree
        is_in_the_middle = side is not self.chain.sides[-1] and not before.link.is_bare
        if side.link.has_names or before.link.has_names or not is_in_the_middle:
            return False
        if not isinstance(tree, Op) or tree.op not in ("+", "*", "beside", "/"):
            return False
        start = side_of(side.link._replace(tree=tree.args[0]), self.chain.places, self._scope)
        return not start.error and self.chain.compare(before, start).match is Match.SAME

    def _is_set_to_zero(self, side: Side) -> bool:
        is_a_zero = as_written(side.link.tree) == 0 and side is self.chain.sides[-1]
        return is_a_zero and (self._statement.is_supposed or not self._scope.outline.has_numbers)

    def _judge_the_result(self, finding: Finding) -> None:
        """Every link agrees with the one before, but the result may still not be the true one."""
        last = self.chain.sides[-1]
        if self._trusts_a_gradient:
            says = "Its rule and arithmetic hold, but the page does not work out its factors."
            self._decide(finding, "unchecked", last, says)
        elif self.chain.rests_on_a_slip(self._head, last):
            if finding.verdict == "imprecise":
                finding.verdict = "correct"
            self._decide(
                finding, "follow-through", last, "It follows rightly from an earlier slip."
            )
        elif finding.verdict == "follow-through" and not self._has_drifted(last):
            finding.verdict, finding.says = "correct", ""
        elif finding.verdict == "correct" and self._has_drifted(last):
            coarse = self._record.coarse
            lines = [
                coarse[cell] for cell in self._graph.support(self._head.names) if cell in coarse
            ]
            if lines:
                says = f"The method is right, but line {min(lines)} was rounded too early."
                self._decide(finding, "imprecise", last, f"{says} Keep three figures.")
        if finding.verdict != "wrong":
            finding.line = finding.line if finding.verdict == "unchecked" else 0
        if finding.verdict == "follow-through":
            finding.marks = {
                at: "follow-through" if mark == "correct" else mark
                for at, mark in finding.marks.items()
            }

    def _has_drifted(self, last: Side) -> bool:
        page = self._scope.points.page
        for cell, result in zip(self._head.formulas, last.formulas, strict=False):
            number, truth = as_written(result), page.of(cell)
            if number is None or is_a_rounding(number, truth):
                continue
            if abs(float(number) - truth) > _SMALL_DRIFT * abs(truth):
                return True
        return False

    def _note_what_it_rests_on(self, finding: Finding) -> None:
        graph, last = self._graph, self.chain.sides[-1]
        # Finding the support takes as long as the whole graph, so a plain page goes without.
        is_open = graph.guesses or graph.trusted or graph.gaps or graph.miswritten
        has_given_slopes = any(slope in graph.values for slope in graph.unknown_slopes)
        is_wanted = finding.verdict == "wrong" or is_open or has_given_slopes
        support = graph.support(self._head.names) if is_wanted else set()
        if finding.verdict != "wrong":
            finding.rests_on = {side.guess for side in self.chain.sides} - {""}
            finding.rests_on |= {graph.guesses[cell] for cell in support & graph.guesses.keys()}
            is_by_itself = any(
                graph.sides[cell].top == graph.sides[cell].by
                for cell in self._head.names
                if cell in graph.sides
            )
            holds_anyway = is_by_itself or self._recovers_from_its_result
            finding.tests_them = not (
                holds_anyway or is_backward(last.link.tree) or finding.verdict == "follow-through"
            )
        values = [self._scope.points.page.of(formula) for formula in self._head.formulas]
        if finding.cells is not None and not any(map(isnan, values)) and is_certain(graph, support):
            finding.right = values

    # After it is judged

    def settle(self, finding: Finding) -> None:
        """Records what the student wrote, since that is what they go on from."""
        readable = [side for side in self.chain.sides[1:] if side.readings]
        if not readable or not self._head.readings:
            return
        in_symbols = [side for side in readable if side.link.has_names]
        if in_symbols:
            self._context.last_formulas[self._head.link.tree] = in_symbols[-1].link
        numbers = [side for side in readable if not side.link.has_names]
        is_supposed = self._statement.is_supposed or self._statement.is_doubtful
        if finding.verdict == "unchecked" and is_supposed:
            return
        for at in self.chain.kept:
            cells = self._head.readings[at][0]
            results, formulas = (self._entries(sides, at, cells) for sides in (numbers, in_symbols))
            for entry, cell in enumerate(cells.flat):
                if isinstance(cell, Name):
                    self._settle_cell(cell.name, results[entry], formulas[entry], finding)

    @staticmethod
    def _entries(sides: Sequence[Side], at: int, cells: Array) -> Sequence[Formula | None]:
        for side in reversed(sides):
            for reading in side.readings[at]:
                if (found := fitted(reading, cells, is_strict=False)) is not None:
                    return list(found.flat)
        return [None] * cells.size

    def _settle_cell(
        self, cell: str, result: Formula | None, formula: Formula | None, finding: Finding
    ) -> None:
        graph, record, page = self._graph, self._record, self._scope.points.page
        number = None if result is None else self._number(result)
        record.lines[cell] = self._statement.line
        if number is not None and cell in graph.steps and (name := graph.symbols.get(cell)):
            record.in_doubt.discard(name)
            if finding.verdict == "unchecked" and cell not in graph.backward:
                record.in_doubt.add(name)
            elif finding.verdict == "unchecked" and roles.is_a_move(name):
                record.disputed.add(cell)
        if finding.verdict == "unchecked" and cell in graph.backward and formula is not None:
            is_unknown = not graph.unknown_slopes.isdisjoint(graph.route([cell], graph.trusted))
            if (
                is_unknown
                and not has_decimals(formula)
                and self.failed
                and self.failed.link.has_names
            ):
                graph.trust(cell, formula)
        if number is not None and isnan(page[cell]):
            graph.give(cell, exact(number))
        if (
            cell in graph.values
            and cell not in graph.steps
            and cell not in graph.sides
            and finding.holds
        ):
            return
        is_true = self.chain.true.match(Name(cell), result or formula or Name(cell)) is Match.SAME
        if number is not None:
            record.written.pop(cell, None)
            record.written[cell] = number
        if finding.verdict in ("correct", "imprecise") or (
            is_true and finding.verdict != "follow-through"
        ):
            record.put_right(cell)
            if finding.holds:
                record.disputed.discard(cell)
            if (
                number is not None
                and is_coarse(number)
                and not are_close(float(number), page[cell])
            ):
                record.coarse[cell] = self._statement.line
        elif number is not None or finding.verdict != "unchecked":
            record.wrong[cell] = None
            if finding.verdict == "unchecked":
                record.disputed.add(cell)
            if formula is not None and cell not in graph.beneath(formula.names):
                record.formulas[cell] = as_plain(formula)
            if number is None:
                record.written.pop(cell, None)

    def _number(self, result: Formula) -> Decimal | None:
        if (number := as_written(result)) is not None:
            return number
        value = self._scope.points.page.of(result)
        return None if isnan(value) else Decimal(f"{value:.10g}")


def best_of(claims: Sequence[Claim]) -> tuple[Claim, Finding]:
    """Returns the claim that holds best, or the first if none holds."""
    tried = []
    for claim in claims:
        tried.append((claim, claim.finding()))
        if tried[-1][1].verdict == "correct":
            break
    holding = [(claim, finding) for claim, finding in tried if finding.holds]
    return max(holding, key=lambda pair: _WORST_FIRST.index(pair[1].verdict), default=tried[0])


def unchecked(finding: Finding, says: str) -> Finding:
    """Returns the finding with its accusation withdrawn, but for any of plain arithmetic."""
    marks: dict[int, Verdict] = {
        at: "unchecked" if mark == "wrong" else mark for at, mark in finding.marks.items()
    }
    if finding.verdict == "wrong" and finding.slip_in_arithmetic:
        link, blame = finding.slip_in_arithmetic
        marks |= {at: "wrong" for at, one in enumerate(finding.statement.links) if one is link}
        return replace(
            finding,
            line=link.line,
            blame=lambda is_thorough: blame(is_thorough)._replace(should_be=""),
            marks=marks,
            right=None,
        )
    return replace(finding, verdict="unchecked", says=says, blame=None, marks=marks, right=None)
