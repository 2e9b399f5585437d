"""Why a link is wrong: a wrong rule, a wrong number put in, or wrong arithmetic."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from math import isclose
from typing import NamedTuple

from backprop_tutor.errors import TutorError
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.diagnosis.evidence import Written
from backprop_tutor.marking.diagnosis.plain_slips import Miswriting, miswritings
from backprop_tutor.marking.diagnosis.wording import in_words
from backprop_tutor.marking.marks import Diagnosis
from backprop_tutor.notation.arrays.operations import Array, single
from backprop_tutor.notation.formula import Formula, Name, Num, Op
from backprop_tutor.notation.numbers import Value, as_decimal, exact, in_full, rounded, show, tidy
from backprop_tutor.notation.printing import PLAIN
from backprop_tutor.pages.graph.chain import Chain, fitted
from backprop_tutor.pages.graph.figures import before_rounding, figures_of
from backprop_tutor.pages.graph.numerals import Numeral, as_plain, as_written, numerals_in, replaced
from backprop_tutor.pages.graph.scanning import Read
from backprop_tutor.pages.report import Kind
from backprop_tutor.questions.parts import ask, vector
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.working import USUAL_FIGURES, Plan, Working

_NEAR = 0.25
_MOST_TRIED = 30
_MOST_ENTRIES_WEIGHED = 16
_LONGEST_QUOTED = 60
_FIGURES_OF_A_FORMULA = 7


class Blame(NamedTuple):
    kind: Kind
    says: str
    mistakes: tuple[str, ...] = ()


def _one(kind: Kind, mistake: Mistake, says: str) -> Blame:
    return Blame(kind, says, (mistake.id,))


def blamed(chain: Chain, read: Read, link: Array, is_thorough: bool) -> Blame:
    wrong = list(chain.disagreements(link, is_lenient=True))
    entry = _Entry(chain, wrong[0], link.flat[wrong[0]])
    if not is_thorough:
        return entry.plainly()
    by_rule = _with_a_transpose(chain, read)
    by_rule = by_rule or (_by_the_marker(chain, link) if entry.follows_the_rule else None)
    if by_rule and (by_rule.mistakes or entry.number is not None):
        return by_rule
    found = entry.as_a_result() or entry.as_a_number_put_in()
    if by_rule and not found:
        return by_rule
    found = found or entry.plainly()
    return found._replace(says=_entries(chain.rule, wrong) + found.says)


def _entries(array: Array, wrong: Sequence[int]) -> str:
    if array.size == 1:
        return ""
    shape = array.squeeze().shape
    row, column = divmod(wrong[0], shape[-1])
    place = f"({row + 1}, {column + 1})" if shape[1:] else column + 1
    if len(wrong) == 1:
        return f"Entry {place} is off. "
    return f"{len(wrong)} of its {array.size} entries are off. Take entry {place}. "


def _with_a_transpose(chain: Chain, read: Read) -> Blame | None:
    matrices = {name: one for name, one in read.uses.items() if one.cells.squeeze().ndim == 2}
    for name, matrix in matrices.items():
        reader = replace(read.reader, arrays={**read.reader.arrays, name: matrix.cells.T})
        with suppress(TutorError):
            link = fitted(reader.readings(read.formula)[0], chain.rule)
            if link is not None and next(chain.disagreements(link), None) is None:
                says = f"It is right with {matrix.shown} the other way round: check its transpose."
                return _one("rule", mistakes.TRANSPOSE_MISSED, says)
    return None


def _diagnosis(chain: Chain, cells: Sequence[str], typed: Sequence[str]) -> Diagnosis:
    """The marker's, for someone who has the right value of every line that the page shows."""
    ledger = chain.ledger
    part = ask(vector("it", cells) if len(cells) > 1 else cells[0])
    working = Working(Plan(ledger.steps.values()), ledger.working.givens)
    attempt = Attempt(Question("", (part,), working))
    attempt.known = frozenset(ledger.own.keys() & ledger.steps.keys()).difference(cells)
    return attempt.mark(part, ", ".join(typed)).diagnosis


def _ids(diagnosis: Diagnosis) -> tuple[str, ...]:
    return tuple(cause.mistake.id for cause in diagnosis.causes)


def _by_the_marker(chain: Chain, link: Array) -> Blame | None:
    """For the first link, which should have been the rule itself."""
    ledger, cells = chain.ledger, [cell.name for cell in chain.rule.flat]
    if not ledger.steps.keys() >= set(cells) or len(set(cells)) < link.size:
        return None
    typed = [_as_an_answer(chain, formula) for formula in link.flat[:_MOST_ENTRIES_WEIGHED]]
    diagnosis = _diagnosis(chain, cells[:_MOST_ENTRIES_WEIGHED], typed)
    likeliest = next((cause.mistake for cause in diagnosis.causes), None)
    is_put_in = likeliest == mistakes.WRONG_NUMBER_USED
    if as_written(link.flat[0]) is not None:
        says = in_words(diagnosis, typed[0].replace("-", "−") if link.size == 1 else "that")
        is_forward = not likeliest and cells[0] not in ledger.backward
        kind: Kind = "arithmetic" if likeliest in mistakes.OF_THE_PEN or is_forward else "rule"
        return Blame("substitution" if is_put_in else kind, says, _ids(diagnosis))
    if likeliest == mistakes.SIGN_SLIP:
        return _one("rule", mistakes.SIGN_SLIP, "It has the right size, but the wrong sign.")
    if likeliest in mistakes.OF_THE_PEN or (is_put_in and not link.flat[0].names):
        return Blame("rule", diagnosis.observation)
    return Blame("rule", in_words(diagnosis, "that"), _ids(diagnosis))


def _as_an_answer(chain: Chain, formula: Formula) -> str:
    """To no more figures than its numbers had."""
    if (number := as_written(formula)) is not None:
        return str(number)
    numerals = numerals_in(formula)
    is_rounded = any(figures_of(one.written) >= USUAL_FIGURES for one in numerals)
    value = chain.ledger.value(replaced(formula, chain.mended(numerals)))
    return in_full(rounded(value, USUAL_FIGURES if is_rounded else _FIGURES_OF_A_FORMULA))


class _Entry:
    """A wrong entry of a link, beside the line that it should have come from."""

    def __init__(self, chain: Chain, at: int, formula: Formula) -> None:
        self._chain, self._ledger, self._at = chain, chain.ledger, at
        self._formula, self._line = formula, chain.line_of(at)
        self.number = as_written(formula)
        self.follows_the_rule = chain.is_at_the_rule and bool(self._line.names)

    def _value(self, formula: Formula) -> Value:
        """From the student's own wrong values, where it uses any."""
        ledger = self._ledger
        wrong = [n for n in formula.names if n in ledger.astray and n in ledger.written]
        return ledger.value(
            replaced(formula, {Name(n): Num(exact(ledger.written[n])) for n in wrong})
        )

    def _with_its_value(self, formula: Formula) -> str:
        value = self._value(formula)
        return f"{_quoted(formula)} {'=' if tidy(value) is value else '≈'} {show(value)}"

    def plainly(self) -> Blame:
        line, formula, rule = self._line, self._formula, self._chain.rule.flat[self._at]
        says = f"This comes to {show(self._value(formula))}, and not {show(self._value(line))}."
        is_backward = not self._ledger.backward.isdisjoint((*line.names, *rule.names))
        if (self._chain.is_at_the_rule and is_backward) or (formula.names and line.names):
            return Blame("rule", says)
        if line.names and self.number is None:
            return Blame("substitution", says)
        return _one("arithmetic", mistakes.ARITHMETIC_SLIP, says)

    def as_a_result(self) -> Blame | None:
        if (number := self.number) is None or self.follows_the_rule:
            return None
        value = self._value(self._line)
        right = show(rounded(value, max(figures_of(number), USUAL_FIGURES)))
        says = f"{_quoted(self._line)} comes to {right}, not {str(number).replace('-', '−')}"
        for pen in _miswritings(number):
            # The chain also agrees with values that follow from other slips.
            if not isclose(pen.meant.number, as_decimal(value), rel_tol=_NEAR):
                continue
            meant = Numeral(exact(size := abs(pen.meant.number)), size, 0)
            if self._chain.agrees(Op("neg", (meant,)) if pen.meant.number < 0 else meant, self._at):
                return _one("arithmetic", pen.mistake, f"{says}: {pen.says}.")
        if self._ledger.astray.keys().isdisjoint(self._line.names):
            cells = self._ledger.add("it", single(self._line), "note").ids
            diagnosis = _diagnosis(self._chain, cells, [str(number)])
            likeliest = next((cause.mistake for cause in diagnosis.causes), None)
            is_put_in = likeliest == mistakes.WRONG_NUMBER_USED
            if is_put_in or (likeliest and likeliest not in mistakes.PLAIN):
                says = f"{says}. {in_words(diagnosis, 'that')}"
                return Blame("substitution" if is_put_in else "arithmetic", says, _ids(diagnosis))
        return _one("arithmetic", mistakes.ARITHMETIC_SLIP, f"{says}.")

    def as_a_number_put_in(self) -> Blame | None:
        """One number that would make the link right, if it were a piece of the line before."""
        numerals = numerals_in(self._formula)[:_MOST_TRIED] if self.number is None else []
        for piece in islice(self._pieces(), _MOST_TRIED * bool(numerals)):
            value = self._value(piece)
            same = [n for n in numerals if before_rounding(n.written).holds(abs(as_decimal(value)))]
            for numeral in numerals:
                others = [Op("neg", (numeral,))] if numeral in same else [Num(value), Num(-value)]
                if any(self._is_right_with(numeral, other) for other in others):
                    return self._put_in(piece, numeral, is_its_sign=numeral in same)
        return None

    def _is_right_with(self, numeral: Numeral, other: Formula) -> bool:
        with suppress(TutorError):
            return self._chain.agrees(replaced(self._formula, {numeral: other}), self._at)
        return False

    def _pieces(self) -> Iterator[Formula]:
        """Its names, its larger pieces, and the names behind any step that is not on the page."""
        line, own = self._line, self._ledger.own
        yield from map(Name, line.names)
        inner = (part for part in islice(line.walk(), 1, None) if isinstance(part, Op))
        yield from (part for part in inner if part.names and part.op != "neg")
        for step in reversed(self._ledger.working.plan.route(line.names, own)):
            yield from map(Name, step.formula.names if step.name not in own else ())

    def _put_in(self, piece: Formula, numeral: Numeral, *, is_its_sign: bool) -> Blame:
        right, typed = self._with_its_value(piece), numeral.written
        kind: Kind = "substitution" if isinstance(piece, Name) else "arithmetic"
        if is_its_sign:
            return _one(kind, mistakes.SIGN_SLIP, f"{right} has gone in with the wrong sign.")
        if others := self._others_with(typed, piece):
            yours = f"{typed}, as in {others[0]}" if others[1:] else others[0]
            says = f"The formula has {right}, and you put in {yours}."
            return _one("substitution", mistakes.WRONG_NUMBER_USED, says)
        size = abs(as_decimal(self._value(piece)))
        for pen in _miswritings(typed):
            if before_rounding(pen.meant.number).holds(size):
                return _one(kind, pen.mistake, f"You have {typed} for {right}: {pen.says}.")
        mistake = mistakes.WRONG_NUMBER_USED if kind == "substitution" else mistakes.ARITHMETIC_SLIP
        return _one(kind, mistake, f"You have {typed} where {right} belongs.")

    def _others_with(self, size: Decimal, piece: Formula) -> list[str]:
        """The page's values of that size. The first is the most easily taken for the piece."""
        numbers, near = self._ledger.numbers(), self._ledger.beneath(piece.names)
        names = [name for name, number in numbers.items() if abs(number) == size]
        names.sort(
            key=lambda n: (n[0] != piece.names[0][0], n not in near, n not in self._ledger.own)
        )
        return [f"{_quoted(Name(name))} = {show(exact(numbers[name]))}" for name in names]


def _miswritings(number: Decimal) -> Iterator[Miswriting]:
    return miswritings(Written.of(number, figures_of(number)))


def _quoted(formula: Formula) -> str:
    return PLAIN.text(as_plain(formula)) if formula.size <= _LONGEST_QUOTED else "The line"
