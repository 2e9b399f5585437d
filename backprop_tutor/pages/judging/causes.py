"""Why a link is wrong: a wrong rule, a wrong number put in, or wrong arithmetic."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations, islice, product
from math import isclose, isnan, prod

from backprop_tutor.errors import TutorError
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.diagnosis.plain_slips import Miswriting, miswritings
from backprop_tutor.marking.diagnosis.routes import Route
from backprop_tutor.marking.diagnosis.wording import in_words
from backprop_tutor.marking.diagnosis.written import Written
from backprop_tutor.marking.marks import Diagnosis
from backprop_tutor.notation.formula import Formula, Name, Num, Op, operands
from backprop_tutor.notation.numbers import exact, in_full, rounded, show
from backprop_tutor.notation.placeholders import with_symbols
from backprop_tutor.notation.precision import USUAL_FIGURES, figures_written
from backprop_tutor.notation.printing import Style
from backprop_tutor.notation.written.printing import WRITTEN
from backprop_tutor.notation.written.tree import (
    Numeral,
    Symbol,
    as_written,
    numerals_in,
    ops_in,
    rewritten,
)
from backprop_tutor.pages.judging.agreement import (
    Comparer,
    Match,
    are_close,
    has_decimals,
    is_a_rounding,
)
from backprop_tutor.pages.judging.chains import Chain, Comparison, misfit
from backprop_tutor.pages.judging.corrections import right_line, working_for
from backprop_tutor.pages.judging.findings import Blame
from backprop_tutor.pages.judging.record import Record
from backprop_tutor.pages.judging.repairs import Repair
from backprop_tutor.pages.judging.sides import Side
from backprop_tutor.pages.model.graph import as_plain
from backprop_tutor.pages.report import Kind
from backprop_tutor.questions.parts import ask, vector
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, Slip

_SHAPES_DO_NOT_FIT = "shapes-do-not-fit"
"""It gives no number, so it is not among the mistakes that questions drill."""
_SIGNS = {mistakes.SIGN_SLIP.id, mistakes.TERM_SIGN.id}
_MOST_TRIED = 30
_MOST_ENTRIES_WEIGHED = 16
_LONGEST_QUOTED = 60
_MOST_HABITS_TRIED = 400


@dataclass
class Failure:
    chain: Chain
    before: Side
    side: Side
    comparison: Comparison
    repair: Repair | None

    def as_it_stands(self) -> "Failure":
        """Returns it with the student's values so far, and not those of later lines."""
        chain, now = copy(self.chain), self.chain.record
        chain.record = Record(dict(now.written), {}, dict(now.wrong), dict(now.formulas))
        chain.__post_init__()
        return replace(self, chain=chain)


def blamed(failure: Failure, is_thorough: bool) -> Blame:
    """Returns the cause, where one is known, and else how the link differs."""
    if failure.comparison.given is None:
        says = failure.side.error or f"{misfit(failure.comparison, failure.side, 'It')}."
        blame = Blame(
            "rule",
            f"The shapes do not fit. {failure.repair.says if failure.repair else says}",
            (_SHAPES_DO_NOT_FIT,),
        )
        if failure.repair and failure.repair.mistake:
            blame = blame._replace(mistakes=(failure.repair.mistake.id, *blame.mistakes))
    else:
        blame = _Case(failure).blame(is_thorough=is_thorough)
    graph, head = failure.chain.scope.graph, failure.chain.sides[0]
    should_be = right_line(failure.chain)
    if (repair := failure.repair) and head.readings:
        # In symbols, the student's own line reads best once mended, unless that only adds a patch.
        has_numbers = failure.chain.scope.outline.has_numbers
        if not should_be or not (has_numbers or repair.mistake == mistakes.TERM_OMITTED):
            should_be = f"{head.link.text} = {WRITTEN.text(repair.tree)}"
    return blame._replace(
        says=graph.in_own_names(blame.says), should_be=graph.in_own_names(should_be)
    )


def _one(kind: Kind, mistake: Mistake, says: str) -> Blame:
    return Blame(kind, says, (mistake.id,))


def _ids(diagnosis: Diagnosis) -> tuple[str, ...]:
    return tuple(cause.mistake.id for cause in diagnosis.causes)


def _shown(value: float, figures: int = 4) -> str:
    return show(exact(f"{value:.12g}"), figures)


class _Case:
    """Looks for the cause of a wrong link, at its first wrong entry."""

    def __init__(self, failure: Failure) -> None:
        self._failure, self._chain = failure, failure.chain
        self._scope, self._graph = failure.chain.scope, failure.chain.scope.graph
        self._record, self._notation = failure.chain.record, self._graph.notation
        expected, given = failure.comparison.expected, failure.comparison.given
        assert expected is not None and given is not None
        self._expected, self._given = list(expected.flat), list(given.flat)
        self._shape = expected.squeeze().shape
        self._wrong = self._chain.differing(failure.comparison)
        self._line, self._link = self._expected[self._wrong[0]], self._given[self._wrong[0]]
        self._own: Comparer = self._chain.own
        self._number = as_written(self._link)
        self._follows_the_head = failure.before is self._chain.sides[0] and isinstance(
            self._line, Name
        )
        if self._follows_the_head and (step := self._graph.formula(self._line.names[0])):
            self._line = step

    def blame(self, *, is_thorough: bool) -> Blame:
        if not is_thorough:
            return self._plainly()
        if self._link.names and not has_decimals(self._link):
            return self._of_a_formula()
        if isnan(self._own.page.of(self._line)) or isnan(self._own.page.of(self._link)):
            return self._by_its_repair() or Blame(
                "rule", "It does not follow from what comes before."
            )
        by_rule = self._by_the_marker() if self._follows_the_head else None
        if by_rule and (by_rule.mistakes or self._number is not None):
            return by_rule
        found = self._as_a_result() or self._as_a_number_put_in() or self._by_its_repair()
        if by_rule and not found and by_rule.says:
            return by_rule
        found = found or self._plainly()
        return found._replace(says=self._which_entries() + found.says)

    def _which_entries(self) -> str:
        if len(self._expected) == 1:
            return ""
        row, column = divmod(self._wrong[0], self._shape[-1])
        place = f"({row + 1}, {column + 1})" if self._shape[1:] else column + 1
        if len(self._wrong) == 1:
            return f"Entry {place} is off. "
        return (
            f"{len(self._wrong)} of its {len(self._expected)} entries are off. Take entry {place}. "
        )

    def _plainly(self) -> Blame:
        value, right = self._own.page.of(self._link), self._own.page.of(self._line)
        if isnan(value) or isnan(right) or are_close(value, right):
            says = "It is not equal to what comes before it, for other values of its names."
            return Blame("rule", says)
        says = f"This comes to {_shown(value)}, and not {_shown(right)}."
        if self._number is not None:
            says = f"It comes to {_shown(right)}."
        is_backward = not self._graph.backward.isdisjoint(
            (*self._line.names, *self._chain.sides[0].names)
        )
        if (self._follows_the_head and is_backward) or (self._link.names and self._line.names):
            return Blame("rule", says)
        if self._line.names and self._number is None:
            return Blame("substitution", says)
        return _one("arithmetic", mistakes.ARITHMETIC_SLIP, says)

    # A formula

    def _by_its_repair(self) -> Blame | None:
        if not (repair := self._failure.repair):
            return None
        return Blame("rule", repair.says, (repair.mistake.id,) if repair.mistake else ())

    def _of_a_formula(self) -> Blame:
        """Names a wrong rule only if it gives this very formula, at every point."""
        repair = self._by_its_repair()
        if repair and mistakes.TRANSPOSE_MISSED.id in repair.mistakes:
            return repair
        if repair and self._has_another_gradient():
            return repair
        with suppress(TutorError):
            if found := [slips[0] for slips in islice(self._reproducing_slips(), 2)]:
                slip = found[0]
                # Any one of several slopes with the wrong sign gives the same formula.
                is_ambiguous = len(found) > 1 and self._chain.near is None
                if repair and is_ambiguous and _SIGNS.intersection(repair.mistakes):
                    return repair
                # A slip's own words would speak of the sizes that the indices were tried at.
                says = self._filled(slip) if self._chain.places == [{}] else ""
                says = says or (repair.says if repair else "")
                did = slip.mistake.did_in(self._notation)
                return _one("rule", slip.mistake, f"It looks as if you {did}. {says}".strip())
        return repair or self._by_two_names() or self._plainly()

    def _has_another_gradient(self) -> bool:
        """Says whether an update is mended by changing which gradient it uses."""
        repair, tree = self._failure.repair, self._failure.side.link.tree
        is_an_update = self._chain.near is not None
        by = [derivative.args[1] for derivative in ops_in(tree, "derivative")]
        return is_an_update and repair is not None and repair.replaced in by

    def _by_two_names(self) -> Blame | None:
        """Finds two factors of a product that stand where one or two other values belong."""
        graph, points = self._graph, self._scope.points.generic[:3]
        factors = [one.name for one in operands(self._link, "*") if isinstance(one, Name)]
        support = sorted(graph.support(self._chain.sides[0].names) - graph.backward)
        if len(self._given) > 1 or max(len(factors), len(support)) > _MOST_TRIED:
            return None
        meant_ones = [*combinations(support, 1), *combinations(support, 2)]
        for used, meant in product(combinations(factors, 2), meant_ones):
            if set(used).isdisjoint(meant) and all(
                isclose(
                    point.of(self._link) * prod(point[cell] for cell in meant),
                    point.of(self._expected[0]) * prod(point[cell] for cell in used),
                )
                and point.of(self._link)
                for point in points
            ):
                pairs = (" and ".join(map(graph.shown, cells)) for cells in (used, meant))
                verb = "belong" if meant[1:] else "belongs"
                return Blame("rule", "It has factors {} where {} {}.".format(*pairs, verb))
        return None

    def _reproducing_slips(self) -> Iterator[list[Slip]]:
        graph, points = self._graph, self._scope.points
        if not self._chain.sides[0].readings:
            return
        cells = [
            one.name
            for one in self._chain.sides[0].readings[self._failure.comparison.place][0].flat
            if isinstance(one, Name)
        ]
        if len(cells) != len(self._given) or not graph.steps.keys() >= set(cells):
            return
        working = working_for(graph, points.page, cells)
        forward = frozenset(working.steps.keys() - graph.backward).difference(cells)
        forward |= frozenset(self._link.names).difference(cells)
        route = Route(working.plan, tuple(cells), forward, working.names, is_generated=False)
        in_this_line_first = sorted(
            route.habits.values(), key=lambda one: cells[0] not in one.slips
        )
        for made in in_this_line_first[:_MOST_HABITS_TRIED]:
            swaps = {cell: slip.formula for cell, slip in made.slips.items()}
            swapped = points.generic_with(swaps)
            pairs = (
                (wrong.of(swaps.get(cell, graph.steps[cell].formula)), true.of(given))
                for wrong, true in zip(swapped, points.generic, strict=True)
                for cell, given in zip(cells, self._given, strict=True)
            )
            first = next(pairs)
            # Many slips give 0, so a 0 tells of none.
            if (
                first[1]
                and are_close(*first)
                and all(are_close(*pair) or isnan(pair[1]) for pair in pairs)
            ):
                yield list(made.slips.values())

    def _filled(self, slip: Slip) -> str:
        page = self._scope.points.page
        if any(isnan(page[name]) for name in slip.names):
            sentences = with_symbols(slip.says, self._notation).split(". ")
            return " ".join(f"{one.rstrip('.')}." for one in sentences if "{" not in one)
        return working_for(self._graph, page, slip.names).filled(slip.says)

    # Numbers

    def _diagnosis(self, cells: Sequence[str], typed: Sequence[str]) -> Diagnosis:
        """Returns the marker's, for someone who has the right value of every line so far."""
        working = working_for(self._graph, self._scope.points.page, cells)
        part = ask(vector("it", cells) if len(cells) > 1 else cells[0])
        attempt = Attempt(Question("", (part,), working))
        attempt.known = frozenset(self._record.written.keys() & working.steps.keys()).difference(
            cells
        )
        return attempt.mark(part, ", ".join(typed)).diagnosis

    def _by_the_marker(self) -> Blame | None:
        """For the first link, which should have been the rule itself."""
        graph = self._graph
        cells = [one.names[0] for one in self._expected][:_MOST_ENTRIES_WEIGHED]
        is_from_a_slip = not self._record.wrong.keys().isdisjoint(graph.beneath(cells))
        if (
            is_from_a_slip
            or any(c not in graph.steps or c in graph.values or c in graph.trusted for c in cells)
            or len(set(cells)) < len(cells)
        ):
            return None
        typed = [self._as_an_answer(formula) for formula in self._given[: len(cells)]]
        diagnosis = self._diagnosis(cells, typed)
        likeliest = next((cause.mistake for cause in diagnosis.causes), None)
        is_put_in = likeliest == mistakes.WRONG_NUMBER_USED
        if self._number is not None:
            subject = typed[0].replace("-", "−") if len(cells) == 1 else "that"
            says = in_words(diagnosis, subject, self._notation)
            is_forward = not likeliest and cells[0] not in graph.backward
            kind: Kind = "arithmetic" if likeliest in mistakes.OF_THE_PEN or is_forward else "rule"
            return Blame("substitution" if is_put_in else kind, says, _ids(diagnosis))
        if likeliest == mistakes.SIGN_SLIP:
            return _one("rule", mistakes.SIGN_SLIP, "It has the right size, but the wrong sign.")
        if likeliest in mistakes.PLAIN or not likeliest:
            return Blame("rule", diagnosis.observation) if cells[0] in graph.backward else None
        return Blame("rule", in_words(diagnosis, "that", self._notation), _ids(diagnosis))

    def _as_an_answer(self, formula: Formula) -> str:
        """Returns its value, to no more figures than its numbers had."""
        if (number := as_written(formula)) is not None:
            return str(number)
        is_rounded = any(
            figures_written(one.written) >= USUAL_FIGURES for one in numerals_in(formula)
        )
        value = exact(f"{self._own.page.of(formula):.12g}")
        return in_full(rounded(value, USUAL_FIGURES if is_rounded else 7))

    def _quoted(self, formula: Formula) -> str:
        style = Style(self._notation)
        return style.text(as_plain(formula)) if formula.size <= _LONGEST_QUOTED else "The line"

    def _as_a_result(self) -> Blame | None:
        if (number := self._number) is None:
            return None
        value, typed = self._own.page.of(self._line), str(number).replace("-", "−")
        right = _shown(value, max(figures_written(number), USUAL_FIGURES))
        says = f"{self._quoted(self._line)} comes to {right}, not {typed}"
        if as_written(self._line) is not None or isinstance(self._line, Name):
            says = f"It has {typed} where {self._with_its_value(self._line)} belongs"
        for pen in _miswritings(number):
            if is_a_rounding(pen.meant.number, value) or self._agrees(_numeral(pen.meant.number)):
                return _one("arithmetic", pen.mistake, f"{says}: {pen.says}.")
        if (
            (self._line.names and not self._follows_the_head)
            or any(op.isalpha() for op in _ops(self._line))
        ) and (found := self._by_a_wrong_rule(number, says)):
            return found
        is_a_gradient = (
            self._follows_the_head and self._chain.sides[0].names[0] in self._graph.backward
        )
        return (
            Blame("rule", f"{says}.")
            if is_a_gradient
            else _one("arithmetic", mistakes.ARITHMETIC_SLIP, f"{says}.")
        )

    def _by_a_wrong_rule(self, number: Decimal, says: str) -> Blame | None:
        if not self._record.wrong.keys().isdisjoint(self._graph.beneath(self._line.names)):
            return None
        with suppress(TutorError):
            diagnosis = self._diagnosis(
                [self._graph.step(Symbol("", shown="it"), self._line)], [str(number)]
            )
            likeliest = next((cause.mistake for cause in diagnosis.causes), None)
            is_put_in = likeliest == mistakes.WRONG_NUMBER_USED
            if is_put_in or (likeliest and likeliest not in mistakes.PLAIN):
                words = f"{says}. {in_words(diagnosis, 'that', self._notation)}"
                return Blame("substitution" if is_put_in else "arithmetic", words, _ids(diagnosis))
        return None

    def _agrees(self, link: Formula) -> bool:
        return self._own.match(self._line, link) is Match.SAME

    def _with_its_value(self, formula: Formula) -> str:
        value = self._own.page.of(formula)
        if not formula.names and as_written(formula) is not None:
            return self._quoted(formula)
        is_exact = are_close(value, float(f"{value:.7g}"))
        return f"{self._quoted(formula)} {'=' if is_exact else '≈'} {_shown(value)}"

    def _as_a_number_put_in(self) -> Blame | None:
        """Finds a number that should have been a piece of the link before."""
        numerals = numerals_in(self._link)[:_MOST_TRIED] if self._number is None else []
        pieces = list(islice(self._pieces(), _MOST_TRIED)) if numerals else []
        values = [abs(self._own.page.of(piece)) for piece in pieces]
        is_used = [any(is_a_rounding(n.written, value) for n in numerals) for value in values]
        for at in sorted(range(len(pieces)), key=is_used.__getitem__):
            # A factor that works out to 0 would make any other number agree.
            is_a_given = isinstance(pieces[at], Name) and pieces[at].names[0] in self._graph.values
            for numeral in numerals if values[at] > 0 or is_a_given else ():
                is_its_own = is_a_rounding(numeral.written, values[at])
                size: Formula = numeral if is_its_own else Num(exact(f"{values[at]:.12g}"))
                for other in ([] if is_its_own else [size]) + [Op("neg", (size,))]:
                    if self._agrees(_in_its_place(self._link, numeral, other)):
                        return self._put_in(pieces[at], numeral, is_its_sign=is_its_own)
        return None

    def _pieces(self) -> Iterator[Formula]:
        """Yields its names, its larger pieces, and the names behind any unwritten step."""
        line, written = self._line, self._record.written
        yield from map(Name, line.names)
        inner = (part for part in islice(line.walk(), 1, None) if isinstance(part, Op))
        yield from (part for part in inner if part.op != "neg")
        yield from map(Name, reversed(self._graph.route(line.names, written)))

    def _put_in(self, piece: Formula, numeral: Numeral, *, is_its_sign: bool) -> Blame:
        right, typed = self._with_its_value(piece), numeral.written
        kind: Kind = "substitution" if isinstance(piece, Name) else "arithmetic"
        if is_its_sign:
            return _one(kind, mistakes.SIGN_SLIP, f"{right} has gone in with the wrong sign.")
        if (other := self._other_with(typed, piece)) and piece.names:
            says = f"The formula has {right}, and you put in {other}."
            return _one("substitution", mistakes.WRONG_NUMBER_USED, says)
        for pen in _miswritings(typed):
            if is_a_rounding(pen.meant.number, abs(self._own.page.of(piece))):
                return _one(kind, pen.mistake, f"You have {typed} for {right}: {pen.says}.")
        mistake = mistakes.WRONG_NUMBER_USED if kind == "substitution" else mistakes.ARITHMETIC_SLIP
        return _one(kind, mistake, f"You have {typed} where {right} belongs.")

    def _other_with(self, size: Decimal, piece: Formula) -> str:
        """Returns the page's value of that size that is most easily taken for the piece."""
        graph, page = self._graph, self._scope.points.page
        numbers = {cell: page[cell] for cell in graph.values} | {
            c: float(n) for c, n in self._record.written.items()
        }
        cells = [cell for cell, number in numbers.items() if abs(number) == float(size)]
        cells = [c for c in cells if c not in graph.symbols or graph.symbols[c].stem != "#"]
        if not cells or not piece.names:
            return ""
        cell = min(cells, key=lambda one: one[0] != piece.names[0][0])
        equation = f"{self._quoted(Name(cell))} = {_shown(numbers[cell], 7)}"
        return f"{size}, as in {equation}" if cells[1:] else equation


def _in_its_place(formula: Formula, numeral: Numeral, other: Formula) -> Formula:
    return rewritten(formula, lambda part: other if part is numeral else None)


def _ops(formula: Formula) -> set[str]:
    return {part.op for part in formula.walk() if isinstance(part, Op) and part.op != "neg"}


def _numeral(number: Decimal) -> Formula:
    size = Numeral(exact(abs(number)), abs(number))
    return Op("neg", (size,)) if number < 0 else size


def _miswritings(number: Decimal) -> Iterator[Miswriting]:
    return miswritings(Written(number, figures_written(number)))
