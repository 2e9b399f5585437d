"""Why a link is wrong: a wrong rule, a wrong number put in, or wrong arithmetic."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from backprop_tutor.errors import TutorError
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.diagnosis.evidence import Written
from backprop_tutor.marking.diagnosis.plain_slips import Miswriting, miswritings
from backprop_tutor.marking.diagnosis.wording import in_words
from backprop_tutor.marking.marks import Diagnosis
from backprop_tutor.notation.array_operations import Array, single
from backprop_tutor.notation.formula import Formula, Name, Num, Op
from backprop_tutor.notation.numbers import as_decimal, exact, in_full, rounded, show, sign
from backprop_tutor.notation.printing import PLAIN
from backprop_tutor.pages.agreement import Chain, as_written, before_rounding, figures_of, fitted
from backprop_tutor.pages.ledger import Numeral, as_plain, literals_in, replaced
from backprop_tutor.pages.report import Kind
from backprop_tutor.pages.scanning import Read
from backprop_tutor.questions.parts import ask, vector
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.working import USUAL_FIGURES, Plan, Working

_MOST_TRIED = 40
_MOST_ENTRIES_WEIGHED = 16
_LONGEST_QUOTED = 60
_FIGURES_OF_A_FORMULA = 7


class Blame(NamedTuple):
    kind: Kind
    mistakes: tuple[str, ...]
    says: str


def blamed(chain: Chain, read: Read, link: Array, is_thorough: bool) -> Blame:
    wrong = list(chain.disagreements(link, is_lenient=True))
    at = wrong[0]
    formula, line = link.flat[at], chain.line_of(at)
    number = as_written(formula)
    if not is_thorough:
        return _of_a_step(chain, at, formula)
    if link.size > 1 and (turned := _with_a_transpose(chain, read)):
        return turned
    if number is not None and not chain.is_at_the_rule:
        found = _of_a_result(chain, at, number)
    else:
        found = _of_a_rule(chain, link) if chain.is_at_the_rule else None
        if not (found and found.mistakes) and line.names and number is None:
            found = _of_a_number_put_in(chain, at, formula) or found
        found = found or _of_a_step(chain, at, formula)
    is_told = found.says.startswith(("Only ", "Every entry")) or "entries are off" in found.says
    where = f"{_entries(chain.rule, wrong)} " if link.size > 1 and not is_told else ""
    return found._replace(says=where + found.says)


def _entries(array: Array, wrong: Sequence[int]) -> str:
    shape = array.squeeze().shape
    place = (
        f"({wrong[0] // shape[1] + 1}, {wrong[0] % shape[1] + 1})" if shape[1:] else wrong[0] + 1
    )
    if len(wrong) == 1:
        return f"Only entry {place} is off."
    return f"{len(wrong)} of its {array.size} entries are off. Take entry {place}."


def _with_a_transpose(chain: Chain, read: Read) -> Blame | None:
    for name, quantity in read.uses.items():
        if quantity.cells.squeeze().ndim == 2:
            reader = replace(read.reader, arrays={**read.reader.arrays, name: quantity.cells.T})
            with suppress(TutorError):
                link = fitted(reader.readings(read.formula)[0], chain.rule)
                if link is not None and next(chain.disagreements(link), None) is None:
                    says = f"It would be right with {quantity.shown} turned the other way: check your transposes."
                    return Blame("rule", (mistakes.TRANSPOSE_MISSED.id,), says)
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


def _of_a_rule(chain: Chain, link: Array) -> Blame | None:
    """The first link, which should have been the rule itself."""
    ledger, cells = chain.ledger, [cell.names[0] for cell in chain.rule.flat if cell.names]
    if not ledger.steps.keys() >= set(cells) or len(set(cells)) < link.size:
        return None

    def typed(formula: Formula) -> str:
        if (number := as_written(formula)) is not None:
            return str(number)
        numerals = literals_in(formula)
        is_rounded = any(figures_of(one.written) >= USUAL_FIGURES for one in numerals)
        value = ledger.value(replaced(formula, chain.mended(numerals)))
        return in_full(rounded(value, USUAL_FIGURES if is_rounded else _FIGURES_OF_A_FORMULA))

    texts = [typed(formula) for formula in link.flat[:_MOST_ENTRIES_WEIGHED]]
    diagnosis = _diagnosis(chain, cells[:_MOST_ENTRIES_WEIGHED], texts)
    is_bare, ids = as_written(link.flat[0]) is not None, _ids(diagnosis)
    says = in_words(diagnosis, texts[0].replace("-", "−") if is_bare and link.size == 1 else "that")
    if not is_bare and ids[:1] == (mistakes.SIGN_SLIP.id,):
        says = "It has the right size, but the wrong sign."
    elif not is_bare and any(cause.mistake in mistakes.OF_THE_PEN for cause in diagnosis.causes):
        ids, says = (), diagnosis.observation
    first = diagnosis.causes[0].mistake if ids else None
    if first == mistakes.WRONG_NUMBER_USED and not link.flat[0].names:
        return (
            Blame("substitution", ids, says)
            if is_bare
            else Blame("rule", (), diagnosis.observation)
        )
    if is_bare and (
        first in mistakes.OF_THE_PEN or (not first and cells[0] not in ledger.backward)
    ):
        return Blame("arithmetic", ids, says)
    return Blame("rule", ids, says)


def _of_a_number_put_in(chain: Chain, at: int, formula: Formula) -> Blame | None:
    """One number that would make the link right, if it were another from the line before."""
    ledger, line = chain.ledger, chain.line_of(at)
    numerals = literals_in(formula)[:_MOST_TRIED]
    for piece in [*_pieces(chain, line)][:_MOST_TRIED]:
        value = _own_value(chain, piece)
        size = abs(as_decimal(value))
        if any(before_rounding(one.written).holds(size) for one in numerals):
            candidates = [one for one in numerals if before_rounding(one.written).holds(size)]
            ways = [(one, Op("neg", (one,))) for one in candidates]
        else:
            ways = [(one, Num(way * value)) for one in numerals for way in (1, -1)]
        for numeral, other in ways:
            with suppress(TutorError):
                if chain.agrees(replaced(formula, {numeral: other}), at):
                    return _put_in(chain, piece, numeral, is_sign=isinstance(other, Op))
    return None


def _pieces(chain: Chain, line: Formula) -> Iterator[Formula]:
    """Its names, its larger pieces, and the names behind any step that the page has not shown."""
    ledger = chain.ledger
    yield from map(Name, line.names)
    yield from (
        part
        for part in line.walk()
        if isinstance(part, Op) and part is not line and part.names and part.op != "neg"
    )
    for step in reversed(ledger.working.plan.route(line.names, ledger.own)):
        yield from map(Name, step.formula.names) if step.name not in ledger.own else ()


def _own_value(chain: Chain, formula: Formula) -> Num:
    ledger = chain.ledger
    own = {
        Name(n): Num(exact(ledger.written[n]))
        for n in formula.names
        if n in ledger.astray and n in ledger.written
    }
    return ledger.value(replaced(formula, own))  # type: ignore[arg-type]


def _put_in(chain: Chain, piece: Formula, numeral: Numeral, *, is_sign: bool) -> Blame:
    ledger, value = chain.ledger, _own_value(chain, piece)
    right = (
        f"{_quoted(piece)} {'=' if exact(show(value).replace('−', '-')) == value else '≈'} {show(value)}"
        if "/" not in show(value)
        else f"{_quoted(piece)} = {show(value)}"
    )
    kind: Kind = "substitution" if isinstance(piece, Name) else "arithmetic"
    if is_sign:
        return Blame(kind, (mistakes.SIGN_SLIP.id,), f"{right} has gone in with the wrong sign.")
    numbers = {
        name: as_decimal(value) for name, value in ledger.working.givens.items()
    } | ledger.written
    others = [name for name, number in numbers.items() if abs(number) == numeral.written]
    near = ledger.beneath(piece.names)
    others.sort(
        key=lambda name: (
            name[0] != piece.names[0][0],
            name not in near,
            name not in ledger.written,
        )
    )
    if others:
        other = f"{_quoted(Name(others[0]))} = {show(exact(numbers[others[0]]))}"
        says = f"The formula has {right}, and you put in "
        says += f"{other}." if len(others) == 1 else f"{numeral.written}, as in {other}."
        return Blame("substitution", (mistakes.WRONG_NUMBER_USED.id,), says)
    size = abs(as_decimal(value))
    pens = (s for s in _miswritings(numeral.written) if before_rounding(s.meant.number).holds(size))
    if pen := next(pens, None):
        return Blame(
            kind, (pen.mistake.id,), f"You have {numeral.written} for {right}: {pen.says}."
        )
    mistake = mistakes.WRONG_NUMBER_USED if isinstance(piece, Name) else mistakes.ARITHMETIC_SLIP
    return Blame(kind, (mistake.id,), f"You have {numeral.written} where {right} belongs.")


def _miswritings(number: Decimal) -> Iterator[Miswriting]:
    return miswritings(Written.of(number, figures_of(number)))


def _of_a_step(chain: Chain, at: int, formula: Formula) -> Blame:
    """One that has no single cause."""
    line, ledger = chain.line_of(at), chain.ledger
    says = f"{_quoted(line)} comes to {show(_own_value(chain, line))}, but {_quoted(formula)} comes to {show(_own_value(chain, formula))}."
    if (
        chain.is_at_the_rule
        and line.names
        and not ledger.backward.isdisjoint((*line.names, *chain.rule.flat[at].names))
    ):
        return Blame("rule", (), says)
    if formula.names and not literals_in(formula):
        return Blame("rule", (), says)
    if line.names:
        return Blame("substitution", (), says)
    return Blame("arithmetic", (mistakes.ARITHMETIC_SLIP.id,), says)


def _of_a_result(chain: Chain, at: int, number: Decimal) -> Blame:
    ledger, line = chain.ledger, chain.line_of(at)
    value = _own_value(chain, line)
    right = show(rounded(value, max(figures_of(number), USUAL_FIGURES)) if sign(value) else value)
    typed = str(number).replace("-", "−")
    says = f"{_quoted(line)} comes to {right}, not {typed}"
    for pen in _miswritings(number):
        meant = Numeral(exact(abs(pen.meant.number)), abs(pen.meant.number), 0)
        if chain.agrees(Op("neg", (meant,)) if pen.meant.number < 0 else meant, at):
            return Blame("arithmetic", (pen.mistake.id,), f"{says}: {pen.says}.")
    if ledger.astray.isdisjoint(line.names):
        diagnosis = _diagnosis(chain, ledger.add("it", single(line), "note").ids, [str(number)])
        first = next((cause.mistake for cause in diagnosis.causes), None)
        if first == mistakes.WRONG_NUMBER_USED:
            return Blame("substitution", _ids(diagnosis), f"{says}. {in_words(diagnosis, 'that')}")
        if first and first not in mistakes.PLAIN:
            return Blame("arithmetic", _ids(diagnosis), f"{says}. {in_words(diagnosis, 'that')}")
    return Blame("arithmetic", (mistakes.ARITHMETIC_SLIP.id,), f"{says}.")


def _quoted(formula: Formula) -> str:
    return PLAIN.text(as_plain(formula)) if formula.size <= _LONGEST_QUOTED else "The line"
