"""Slips of the pen, which follow no rule: a number written wrongly, or a line copied wrongly."""

from collections.abc import Callable, Collection, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from backprop_tutor.marking.diagnosis import priors
from backprop_tutor.marking.diagnosis.written import Written
from backprop_tutor.notation.formula import Formula, Name, Op, add, multiply, operands, substitute
from backprop_tutor.notation.printing import IN_PROSE
from backprop_tutor.notation.symbols import symbol
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.steps import Mistake, Slip, Step

SLIPS_OF_ANY_NUMBER = 1 + 2 * len(priors.POINT_MOVED)
"""These come first, and which digits can be swapped depends on the number."""
_MOST_OPERANDS, _LONGEST_LINE = 8, 80
_MOST_OTHER_NUMBERS = 24


class Miswriting(NamedTuple):
    mistake: Mistake
    meant: Written
    prior: float
    says: str


def miswritings(written: Written) -> Iterator[Miswriting]:
    """What may have been meant. Each is its own undoing, so these are also what it may become."""
    number, figures = written.number, written.figures
    if not number:
        return
    yield Miswriting(
        mistakes.SIGN_SLIP, Written(-number, figures), priors.SIGN_LOST, "right size, wrong sign"
    )
    for places, prior in priors.POINT_MOVED.items():
        says = f"right digits, but the point is {places} place{'s' * (places > 1)} out"
        for meant in (number.scaleb(places), number.scaleb(-places)):
            yield Miswriting(mistakes.POINT_MOVED, Written(meant, figures), prior, says)
    exponent = number.adjusted() + 1 - figures
    digits = "0" * (number.adjusted() < 0) + str(int(abs(number).scaleb(-exponent).to_integral()))
    for at in range(len(digits) - 1):
        swapped = (digits[:at] + digits[at + 1] + digits[at] + digits[at + 2 :]).lstrip("0")
        if digits[at] != digits[at + 1] and swapped.strip("0") != digits.strip("0"):
            meant_ = Written(Decimal(swapped).scaleb(exponent).copy_sign(number), len(swapped))
            yield Miswriting(
                mistakes.DIGITS_SWAPPED,
                meant_,
                priors.DIGITS_SWAPPED / len(digits),
                "two digits swapped",
            )


def miscopyings(step: Step, known: Collection[str]) -> Iterator[tuple[Slip, float]]:
    """Yields each way of copying a line wrongly, with its prior."""
    if len(step.formula.names) > _MOST_OPERANDS or step.formula.size > _LONGEST_LINE:
        return
    for slip in _reworked(step.formula, _double_minus):
        yield slip, priors.DOUBLE_MINUS
    families = [list(_reworked(step.formula, change)) for change in _CHANGES]
    others = list(known)[-_MOST_OTHER_NUMBERS:]
    pairs = [(name, other) for name in step.formula.names for other in others if other != name]
    for are_alike in (True, False):
        families.append(
            [
                mistakes.WRONG_NUMBER_USED.slip(
                    substitute(step.formula, {name: Name(other)}),
                    f"The formula has {{{name}=}}, and not {{{other}=}}.",
                )
                for name, other in pairs
                if (symbol(name).stem == symbol(other).stem) == are_alike
            ]
        )
    yield from ((slip, priors.MISCOPIED / len(slips)) for slips in families for slip in slips)


_Change = Callable[[Op], Iterator[Slip]]


def _reworked(formula: Formula, change: _Change) -> Iterator[Slip]:
    """With the change made at one operation at a time."""
    if isinstance(formula, Op):
        yield from change(formula)
        for at, arg in enumerate(formula.args):
            for slip in _reworked(arg, change):
                args = (*formula.args[:at], slip.formula, *formula.args[at + 1 :])
                yield slip.with_formula(Op(formula.op, args))


def _each(part: Op, op: str) -> Iterator[tuple[Formula, Sequence[Formula]]]:
    args = operands(part, op) if part.op == op else ()
    return ((arg, (*args[:at], *args[at + 1 :])) for at, arg in enumerate(args))


def _factors(part: Op) -> Iterator[Slip]:
    for factor, rest in _each(part, "*"):
        says = f"The factor {IN_PROSE.text(factor)} counts exactly once."
        yield mistakes.FACTOR_OMITTED.slip(multiply(*rest), says)
        yield mistakes.APPLIED_TWICE.slip(factor * part, says)


def _terms(part: Op) -> Iterator[Slip]:
    for term, rest in _each(part, "+"):
        shown = IN_PROSE.text(term)
        yield mistakes.TERM_OMITTED.slip(add(*rest), f"The term {shown} counts too.")
        if not (isinstance(term, Op) and term.op == "neg"):
            yield mistakes.TERM_SIGN.slip(add(*rest, -term), f"Check the sign of {shown}.")


def _double_minus(part: Op) -> Iterator[Slip]:
    if part.op == "neg" and isinstance(taken := part.args[0], Name):
        says = f"Taking away a negative number is adding, and here {{{taken.name}=}}."
        yield mistakes.MINUS_LOST.slip(-Op("abs", (taken,)), says)


def _signs_of_operation(part: Op) -> Iterator[Slip]:
    says = f"Check the signs between the numbers in {IN_PROSE.text(part)}."
    if part.op == "*":
        yield mistakes.ADDED_FOR_MULTIPLIED.slip(add(*part.args), says)
    elif part.op == "/":
        yield mistakes.MULTIPLIED_FOR_DIVIDED.slip(multiply(*part.args), says)
        says = f"The division by {IN_PROSE.text(part.args[1])} counts too."
        yield mistakes.FACTOR_OMITTED.slip(part.args[0], says)
    elif part.op == "neg":
        yield mistakes.MINUS_LOST.rarely.slip(
            part.args[0], f"Mind the minus in {IN_PROSE.text(part)}."
        )


_CHANGES = (_factors, _terms, _signs_of_operation)
