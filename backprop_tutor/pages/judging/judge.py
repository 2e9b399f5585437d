"""One reading of one problem: each statement is sorted by what its head is, and judged in turn."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from math import inf, isnan, nan

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.formula import Formula, Op, operands
from backprop_tutor.notation.precision import is_coarse
from backprop_tutor.notation.written.printing import shown
from backprop_tutor.notation.written.tree import (
    Symbol,
    as_written,
    is_op,
    numerals_in,
    ops_in,
    symbols_in,
    values_in,
)
from backprop_tutor.notation.written.vocabulary import function_named
from backprop_tutor.pages.judging.agreement import is_a_rounding
from backprop_tutor.pages.judging.claims import Context, unchecked
from backprop_tutor.pages.judging.findings import Finding, sentence
from backprop_tutor.pages.judging.forward import Forward, claim_on
from backprop_tutor.pages.judging.gradients import Gradients
from backprop_tutor.pages.judging.keys import of_the_key
from backprop_tutor.pages.judging.sides import places_of, side_of
from backprop_tutor.pages.judging.updates import Updates
from backprop_tutor.pages.model import roles
from backprop_tutor.pages.model.graph import CannotCheck
from backprop_tutor.pages.model.heads import is_backward, name_in, parameters_in
from backprop_tutor.pages.model.outline import Definition
from backprop_tutor.pages.model.scope import Scope, cells_of
from backprop_tutor.pages.reading.statements import UNREAD, Link, Page, Statement
from backprop_tutor.pages.report import Verdict

_MOST_WORK_ON_INDICES = 20_000
_NOT_BORNE_OUT = "It is wrong only on an assumption that no other line bears out: {}."
_STRAY_WORD = "A word stands in front of it. Write it on a line of its own."
_AFTER_A_DOUBT = "It follows from an earlier line that I could not check."


class Judge:
    def __init__(self, page: Page, scope: Scope) -> None:
        self.scope, self._graph = scope, scope.graph
        self.context = Context(scope, page.has_index_cases)
        self._record = self.context.record
        self._forward, self._gradients = Forward(self.context), Gradients(self.context)
        self._updates = Updates(self.context, page.rates)
        self._same_head: defaultdict[Formula, list[Statement]] = defaultdict(list)
        """The statements still to come, last first."""
        self._stated: set[Formula] = set()
        """The heads that have had a result in this pass."""
        self._open_formulas: dict[Formula, bool] = {}
        """For each gradient, whether its last formula could not be checked."""
        self._in_place: set[str] = set()
        """Updates that were written as a program's, after which the name means the new value."""

    @cached_property
    def _is_code(self) -> bool:
        """Whether the problem has only givens and formulas, as a program does, and no result."""
        outline = self.scope.outline
        has_results = any(
            one.links[2:] or (not one.links[-1].has_names and is_backward(one.head.tree))
            for one in outline.statements
        )
        return not has_results and outline.defined.isdisjoint(outline.numbered)

    def findings(self) -> list[Finding]:
        statements = self.scope.outline.statements
        own = [one for one in statements if not one.is_of_the_key]
        heads = {_subject(one) for one in own if len(one.links) > 1}
        quoted = {one for one in statements if one.is_of_the_key and self._is_quoted(one, heads)}
        own = [one for one in statements if one not in quoted]
        for statement in reversed(own):
            self._same_head[statement.head.tree].append(statement)
        self._size_what_is_assumed()
        found = [self._finding(one) for one in own if len(one.links) > 1]
        self._graph.allow(inf)
        found += [self._lone_result(one) for one in own if len(one.links) == 1]
        kept = _with_assumptions_tested([one for one in found if one])
        keys = (of_the_key(self.context, one, kept) for one in statements if one in quoted)
        return [*kept, *keys]

    def _size_what_is_assumed(self) -> None:
        """Works through any assumed forward pass, so that its arrays get sizes that fit."""
        for definition in self.scope.outline.implied:
            if definition.guess and self.scope.outline.has_arrays:
                with suppress(TutorError):
                    places = places_of([definition.head], self.scope)[0]
                    self.scope.cells(self.scope.indices.placed(definition.head, places))

    def _is_quoted(self, statement: Statement, heads: set[Formula]) -> bool:
        """Whether it is a key beside the student's own value, and not part of the problem."""
        is_a_given = name_in(statement.head.tree) in self.scope.outline.givens and not any(
            _subject(one) == _subject(statement) and not one.links[1].is_bare
            for one in self.scope.outline.statements
            if len(one.links) > 1 and not one.is_of_the_key
        )
        name = name_in(statement.head.tree)
        return (
            len(statement.links) > 1
            and _subject(statement) in heads
            and not (is_a_given and name and not name.is_new and not roles.is_a_result(name))
        )

    def _finding(self, statement: Statement) -> Finding | None:
        self._same_head[statement.head.tree].pop()
        self.scope.line = statement.line
        self._graph.allow(_MOST_WORK_ON_INDICES if self.scope.indices.letters else inf)
        self.scope.pass_by(self.scope.outline.definitions[statement])
        try:
            self.context.recovery.take_arrays(statement)
            finding = self._in_its_pass(statement)
        except TutorError as error:
            words = error if isinstance(error, CannotCheck) else f"I cannot work this out: {error}"
            finding = Finding(statement, "unchecked", sentence(words))
        if finding:
            finding = self._unless_its_delta_is_open(finding)
        if finding and is_op(statement.head.tree, "derivative"):
            finding = self._unless_its_formula_is_open(finding)
        if finding and finding.verdict != "given" and not statement.links[-1].has_names:
            self._stated.add(_subject(statement))
        return finding if finding and (finding.holds or self._is_working(statement)) else None

    def _unless_its_formula_is_open(self, finding: Finding) -> Finding:
        """Numbers are not blamed for going into a formula that could not be checked itself."""
        statement, subject = finding.statement, _subject(finding.statement)
        if statement.links[1].has_names:
            self._open_formulas[subject] = finding.verdict == "unchecked" and not finding.missing
        elif finding.verdict == "wrong" and self._open_formulas.get(subject):
            return unchecked(finding, _AFTER_A_DOUBT)
        return finding

    def _unless_its_delta_is_open(self, finding: Finding) -> Finding:
        """A δ means what the page makes it, so one that was not checked may have either sign."""
        statement = finding.statement
        if isinstance(head := statement.head.tree, Symbol) and roles.is_a_delta(head):
            self._open_formulas[head] = finding.verdict == "unchecked"
            return finding
        used = symbols_in(statement.links[1].tree)
        if finding.verdict == "wrong" and any(map(self._open_formulas.get, used)):
            return unchecked(finding, _AFTER_A_DOUBT)
        return finding

    def _is_working(self, statement: Statement) -> bool:
        """Whether it claims a result, and is not a remark or a line of some other program."""
        head = statement.head.tree
        name = name_in(head)
        if not statement.links[-1].has_names and (len(statement.links) > 2 or head != UNREAD):
            return True
        if any(is_backward(link.tree) for link in statement.links) or "∂" in statement.head.text:
            return True
        if len(statement.links) > 2 or statement.links[1].relation in ("+=", "-="):
            return name is not None or head != UNREAD
        is_used = name is not None and len(self.scope.outline.symbols.get(name, ())) > 1
        names = symbols_in(statement.links[-1].tree)
        is_used |= bool(name and names) and all(one in self.scope.outline.numbered for one in names)
        return is_used or (name is not None and name.is_new) or any(ops_in(head, "slope", "call"))

    # Passes

    def _in_its_pass(self, statement: Statement) -> Finding | None:
        """After an update, a line may be of the next pass, or may look back at the last."""
        scope = self.scope
        has_a_result = not statement.links[-1].has_names
        if not scope.moves or not has_a_result:
            return self._by_its_head(statement)
        if not self._is_of_the_next_pass(statement):
            return self._by_its_head(statement)
        parameters = self._parameters_left(statement)
        self._start_next_pass()
        finding = self._by_its_head(statement)
        if (
            finding
            and finding.verdict == "wrong"
            and parameters
            and not statement.links[1].has_names
            and finding.marks.get(1) == "wrong"
        ):
            return unchecked(
                finding, f"This page does not show the new value of {parameters[0]}. Add it."
            )
        return finding

    def _is_of_the_next_pass(self, statement: Statement) -> bool:
        name = name_in(statement.head.tree)
        is_forward = name is not None and not name.is_new and self._is_a_node(name)
        if not is_forward and _subject(statement) not in self._stated:
            return False
        if name and not is_forward and not is_backward(name) and name not in self.scope.notes:
            return not self._would_hold(statement)  # An update may only be restated.
        return self._would_hold_next(statement) or not self._would_hold(statement)

    def _parameters_left(self, statement: Statement) -> list[str]:
        """Returns the parameters that the page has not updated, though it may have meant to."""
        graph = self._graph
        return [
            graph.shown(cells_of(cells)[0])
            for name, cells in self.scope.bound.items()
            if (roles.is_a_parameter(name) or name.stem == "#")
            and cells_of(cells)[0] in graph.first_user
            and cells_of(cells)[0] not in self.scope.moves
        ]

    def _start_next_pass(self) -> None:
        self.scope.start_next_pass()
        self._stated.clear()
        self._in_place.clear()

    def _is_a_node(self, name: Symbol) -> bool:
        cells = self.scope.find(name)
        cell = cells_of(cells)[0] if cells is not None else ""
        return (
            cell in self._graph.steps
            and cell not in self._graph.backward
            and cell not in self._graph.starts
        )

    def _would_hold(self, statement: Statement) -> bool:
        """Whether its result agrees with its head, as things stand. It records nothing."""
        name = name_in(statement.head.tree)
        head: Formula = name or statement.head.tree
        if name and not (self._is_a_node(name) or is_backward(name) or name in self.scope.notes):
            head = replace(name, is_new=True)
        links = statement.links[-1:]
        return claim_on(self.context, statement, head, links, recovers=False).finding().holds

    def _would_hold_next(self, statement: Statement) -> bool:
        with self.scope.next_pass():
            return self._would_hold(statement)

    # Heads

    def _by_its_head(self, statement: Statement) -> Finding | None:
        head = statement.head.tree
        if is_op(head, "derivative"):
            return self._of_a_derivative(statement)
        name = self._name_of(statement)
        if name is None:
            return self._of_an_expression(statement)
        may_be_worked_out = name.is_new or roles.is_a_delta(name) or name.above
        if may_be_worked_out and (finding := self._forward.of_the_problem(statement, name)):
            return finding
        if roles.is_a_delta(name):
            return self._gradients.of_a_delta(statement, name)
        if roles.is_a_move(name):
            parameter = replace(name, stem=name.stem[1:], shown=name.shown[1:])
            return self._updates.finding(statement, name, parameter, is_a_move=True)
        if roles.is_a_gradient(name) and not _is_another_kind(statement.links[1].tree):
            return self._gradients.of_the_gradient(statement, name)
        return self._of_a_name(statement, name)

    def _of_a_derivative(self, statement: Statement) -> Finding:
        later = self._same_head[statement.head.tree]
        if self._in_place and statement.links[-1].has_names:
            link = statement.links[1]
            statement = replace(
                statement,
                links=[
                    statement.head,
                    link._replace(tree=self._as_in_a_program(link.tree)),
                    *statement.links[2:],
                ],
            )
        return self._gradients.of_a_derivative(statement, later[-1:])

    def _as_in_a_program(self, tree: Formula) -> Formula:
        """Returns the formula with the new value of each parameter that was updated in place."""
        if isinstance(tree, Symbol):
            return (
                replace(tree, is_new=True, shown=f"{tree.shown} after its update")
                if tree.spelling in self._in_place
                else tree
            )
        if isinstance(tree, Op) and tree.op != "derivative":
            return Op(tree.op, tuple(map(self._as_in_a_program, tree.args)))
        return tree

    def _name_of(self, statement: Statement) -> Symbol | None:
        """Returns the head's name, unless it is a function that is applied to something."""
        head = statement.head.tree
        name = name_in(head)
        if name is None or not is_op(head, "call") or self.scope.outline.definitions[statement]:
            return name
        found = self.scope.definition_for(name)
        is_a_function = name.stem in self.scope.outline.functions or bool(
            found and found[0].parameters
        )
        is_at_its_own = (
            bool(found) and found is not None and found[0].parameters in (parameters_in(head), ())
        )
        is_of_the_input = all(one.stem in "xX" for one in parameters_in(head)) and not found
        return None if is_a_function and not is_at_its_own and not is_of_the_input else name

    def _of_a_name(self, statement: Statement, name: Symbol) -> Finding | None:
        scope, first = self.scope, statement.links[1]
        if name.is_new and self._is_a_node(name.old):
            return self._after_the_step(statement, name)
        if parameter := self._parameter_moved(statement, name):
            is_in_place = first.relation in ("-=", "+=") or (name == parameter and self._is_code)
            if is_in_place and scope.outline.has_numbers:
                self._in_place.add(name.spelling)
            return self._updates.finding(statement, name, parameter)
        if self._repeats_its_gradient(statement, name):
            return Finding(statement, "given")
        if self._follows_its_gradient(statement, name):
            return self._as_the_result_of_a_step(statement, name)
        is_about_itself = name.old in values_in(first.tree) or first.relation in ("+=", "-=")
        is_a_note = name in self.context.last_formulas and name in scope.notes and not first.is_bare
        if (
            is_backward(first.tree)
            or is_about_itself
            or is_a_note
            or (name.is_new and first.has_names)
        ):
            is_redefined = is_about_itself and self._is_a_node(name)
            scope.notes.add(name)
            finding = self._gradients.of_a_note(statement, name)
            if is_redefined and statement.links[-1].has_names and finding.cells is not None:
                self._record.disputed.update(cells_of(finding.cells))  # It may be a misprint.
            return finding
        return self._forward.finding(statement, name)

    def _repeats_its_gradient(self, statement: Statement, name: Symbol) -> bool:
        """Says whether a parameter's name only labels its gradient, as in a list of results."""
        cells, written = self.scope.bound.get(name), self._record.written
        if cells is None or not statement.links[1].is_bare or not roles.is_a_parameter(name):
            return False
        own = set(cells_of(cells))
        sides = self._graph.sides
        gradient = sorted(
            abs(n) for cell, n in written.items() if cell in sides and sides[cell].by in own
        )
        numbers = sorted(one.written for one in numerals_in(statement.links[1].tree))
        return gradient == numbers and any(not is_coarse(number) for number in numbers)

    def _follows_its_gradient(self, statement: Statement, name: Symbol) -> bool:
        """Says whether a parameter gets another number, between its gradient and any update."""
        scope, number = self.scope, as_written(statement.links[1].tree)
        cells = scope.bound.get(name)
        if cells is None or number is None or name.stem == "x" or roles.is_a_target(name):
            return False
        cell = cells_of(cells)[0]
        if cell in scope.moves or scope.value_of(cell) is None or not self._updates.named_rates():
            return False
        has_a_gradient = any(
            sides.by == cell and gradient in self._record.lines
            for gradient, sides in self._graph.sides.items()
        )
        return has_a_gradient and not is_a_rounding(number, scope.points.page[cell])

    def _as_the_result_of_a_step(self, statement: Statement, name: Symbol) -> Finding:
        """Checks it as an update. Only words tell a wrong one from a fresh start."""
        finding = self._updates.finding(statement, name, name)
        if finding.holds or re.search("(?i)step|updat|descent", statement.words):
            return finding
        self.scope.moves.pop(cells_of(self.scope.bound[name])[0], None)
        self._forward.finding(statement, name)
        says = f"One step of descent does not take {shown(name)} here. If this is another problem, "
        return unchecked(finding, f"{says}give it a title such as Problem 2.")

    def _after_the_step(self, statement: Statement, name: Symbol) -> Finding:
        """Checks a forward value after an update. If the page shows none, every parameter moves."""
        if not self.scope.moves:
            self._updates.step_all()
        claim = claim_on(self.context, statement, name)
        finding = claim.finding()
        left = self._parameters_left(statement)
        if left and finding.marks.get(1) == "wrong" and not statement.links[1].has_names:
            moves = dict(self.scope.moves)
            self._updates.step_all()
            claim = claim_on(self.context, statement, name)
            if not (finding := claim.finding()).holds:
                self.scope.moves = moves
                finding = unchecked(
                    finding, f"This page does not show the new value of {left[0]}. Add it."
                )
        claim.settle(finding)
        return finding

    def _parameter_moved(self, statement: Statement, name: Symbol) -> Symbol | None:
        """Returns the parameter that the statement updates, if it updates one."""
        scope, graph, first = self.scope, self._graph, statement.links[1]
        terms = operands(first.tree, "+")
        start = terms[0] if terms[1:] else None
        cells = scope.find(name.old) if not scope.indices.of(name) else None
        cell = cells_of(cells)[0] if cells is not None else ""
        is_a_node = cell in graph.steps and cell not in graph.starts
        if name.old in scope.notes or name in scope.notes or (cell in scope.fixed and is_a_node):
            return None
        by = (name_in(derivative.args[1]) for derivative in ops_in(first.tree, "derivative"))
        is_an_input = cell in graph.first_user or cell in scope.fixed or roles.is_a_parameter(name)
        is_a_parameter = name.old in by or (is_an_input and not is_a_node)
        has_a_rate = any(map(roles.is_a_rate, symbols_in(first.tree)))
        if name.is_new and start == name.old and has_a_rate and not is_a_node:
            return name.old
        if name.is_new or first.relation in ("+=", "-="):
            return name.old if is_a_parameter or not (first.has_names or is_a_node) else None
        if isinstance(start, Symbol) and start.old == name:
            return name if is_a_parameter else None
        if isinstance(start, Symbol) and start.stem == name.stem:
            return start if self._is_a_step_from(start, first) else None
        is_overwritten = is_a_parameter and self._overwrites(statement, name, cell)
        return name if is_overwritten else None

    def _overwrites(self, statement: Statement, name: Symbol, cell: str) -> bool:
        """Whether a parameter's own name is given its new value, as in w = 0.5 − 0.1 × 2."""
        scope, first = self.scope, statement.links[1]
        terms = operands(first.tree, "+")
        value = scope.points.page[cell] if cell else nan
        if (first.has_names and not terms[1:]) or (
            cell in scope.fixed and first.is_bare and not scope.moves
        ):
            return False
        has_gradients = (
            not self._graph.sides.keys().isdisjoint(self._record.lines)
            or bool(scope.derivatives.deltas)
            or any(map(roles.is_a_move, scope.bound))
        )
        if terms[1:] and (start := as_written(terms[0])) is not None:
            is_a_step = len(terms) == 2 and is_op(operands(terms[1], "neg")[0], "*", "beside")
            is_a_step &= bool(cell) or name not in scope.outline.in_formulas
            is_an_arrow = first.relation == "←"
            return has_gradients or is_an_arrow or is_a_step or is_a_rounding(start, value)
        if first.is_bare and cell in scope.moves and not statement.is_supposed:
            number = as_written(first.tree)
            return number is None or float(number) != value
        return first.relation == "←" and has_gradients

    def _is_a_step_from(self, start: Symbol, link: Link) -> bool:
        """Whether it is w1 = w0 − η·g, whose names count the steps."""
        if self.scope.indices.free_in(link.tree) or self._is_a_node(start):
            return False
        return not self._graph.backward.isdisjoint(side_of(link, [{}], self.scope).names)

    def _of_an_expression(self, statement: Statement) -> Finding | None:
        head = statement.head.tree
        if head == UNREAD and len(statement.links) < 3:
            return Finding(
                statement,
                "unchecked",
                sentence(f"I cannot read {statement.head.text[:60]}: {statement.head.error}"),
            )
        if is_op(head, "list") and statement.head.has_names:
            return self._forward.of_several(statement)
        # An unknown word beside a name, as in "w updated", is a remark and has no value to find.
        is_a_product = is_op(head, "beside", "*") and not is_backward(head)
        is_a_product_with_a_word = any(map(self._is_a_stray_word, operands(head, "beside")))
        recovers = not (is_a_product or is_a_product_with_a_word)
        claim = claim_on(self.context, statement, recovers=recovers)
        finding = claim.finding()
        if (
            claim.failed is claim.chain.sides[1]
            and isinstance(head, Op)
            and statement.head.has_names
        ):
            if self._defines_sigma(statement):
                return Finding(statement, "given")
            has_values = bool(claim.chain.sides[0].readings) and not any(
                isnan(self.scope.points.page.of(f)) for f in claim.chain.sides[0].formulas
            )
            is_an_identity = any(ops_in(head, "derivative", "slope")) or self._is_a_function(head)
            if finding.verdict == "wrong" and is_a_product_with_a_word:
                finding = unchecked(finding, _STRAY_WORD)
            elif finding.verdict == "wrong" and not (has_values or is_an_identity):
                finding = unchecked(finding, "I cannot tell whether it is a condition or a claim.")
        claim.settle(finding)
        return finding

    def _is_a_stray_word(self, factor: Formula) -> bool:
        if not isinstance(factor, Symbol) or len(factor.stem) < 3:
            return False
        return len(self.scope.outline.symbols.get(factor, ())) == 1

    def _is_a_function(self, head: Op) -> bool:
        if head.op != "call":
            return False
        name = symbols_in(head)[0]
        found = self.scope.definition_for(name)
        return bool(function_named(name.stem) or (found and found[0].parameters))

    def _defines_sigma(self, statement: Statement) -> bool:
        """σ is the sigmoid, unless the page defines it and does not call it that."""
        head, body = statement.head.tree, statement.links[1].tree
        if not (
            isinstance(head, Op)
            and head.op == "call"
            and head.args[0] == Symbol("σ")
            and parameters_in(head)
        ):
            return False
        is_another = any(
            function_named(one.stem) in ("max", "relu", "tanh") for one in symbols_in(body)
        )
        if not statement.links[1].has_names or (
            self.scope.outline.says("sigmoid|logistic") and not is_another
        ):
            return False
        self.scope.define(Definition(Symbol("σ"), body, statement.line, parameters_in(head)))
        return True

    def _lone_result(self, statement: Statement) -> Finding | None:
        """A number in a sentence needs no check if it only repeats one of the page's."""
        number, page = as_written(statement.head.tree), self.scope.points.page
        if number is None or not self._record.written or statement.is_supposed:
            return None
        values = (
            *map(float, self._record.written.values()),
            *(page[cell] for cell in self._graph.values),
        )
        if any(is_a_rounding(abs(number), abs(value)) for value in values):
            return None
        says = f"Nothing here says how {statement.head.text} is found."
        says += " Write it as name = formula = result."
        return Finding(statement, "unchecked", says)


def _is_another_kind(tree: Formula) -> bool:
    """Whether a "gradient" says which it is, or is only a difference quotient."""
    match tree:
        case Op("/", (Op("+", (_, Op("neg"))), _)) | Op("derivative"):
            return True
    return False


def _subject(statement: Statement) -> Formula:
    """Returns what the statement is about, in one spelling."""
    head = statement.head.tree
    if isinstance(head, Op) and head.op == "derivative":
        return Op("derivative", head.args[:2])
    return name_in(head) or head


def _with_assumptions_tested(findings: Sequence[Finding]) -> list[Finding]:
    """An assumption may accuse a line only if some other line bears it out."""
    borne_out = {
        guess for one in findings if one.holds and one.tests_them for guess in one.rests_on
    }
    kept: list[Finding] = []
    has_a_wrong_line = False
    for finding in findings:
        if finding.verdict == "wrong" and (doubts := sorted(finding.rests_on - borne_out)):
            guess = doubts[0].rstrip(".")
            guess = (
                guess[0].lower() + guess[1:]
                if guess.split()[0] in ("The", "Where", "What", "A", "Each", "Numbers", "Entries")
                else guess
            )
            finding = unchecked(finding, _NOT_BORNE_OUT.format(guess))
        has_a_wrong_line |= finding.verdict == "wrong"
        if finding.verdict == "follow-through" and not has_a_wrong_line:
            marks: dict[int, Verdict] = dict.fromkeys(finding.marks, "unchecked")
            finding = replace(finding, verdict="unchecked", says=_AFTER_A_DOUBT, marks=marks)
        kept.append(finding)
    return kept
