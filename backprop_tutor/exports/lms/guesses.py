"""Finds what an array earns on a site if it is filled in with no work.

The tutor gives nothing for all zeros, or for parameters copied with no update. A site marks each
entry alone, so it pays for those that happen to be right unless the others take the marks back.
"""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from math import isclose
from typing import NamedTuple

from backprop_tutor.marking.diagnosis.outcomes import Outcomes
from backprop_tutor.marking.diagnosis.routes import route_to
from backprop_tutor.notation.formula import NOTHING
from backprop_tutor.notation.numbers import Value, as_decimal
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question


class Penalty(NamedTuple):
    """What it costs to type this number in one entry, as a share of an entry's marks."""

    entry: int
    number: Decimal
    share: Fraction


def paying_guesses(question: Question, part: NumberPart) -> list[list[Value]]:
    """Returns each answer that needs no work, and has some entries right but not all."""
    working, cells = question.working, part.quantity.cells
    if len(cells) == 1:
        return []
    unchanged = [evaluate(working.steps[cell].near or NOTHING, working.values) for cell in cells]
    zeros = [NOTHING.value] * len(cells)
    guesses = [zeros] if unchanged == zeros else [zeros, unchanged]
    return [guess for guess in guesses if 0 < len(_missed(question, part, guess)) < len(cells)]


def penalties(question: Question, part: NumberPart) -> Iterator[Penalty]:
    """Yields penalties that cancel what each guess earns.

    They fall only on entries where no usual mistake gives the guessed number, since a student who
    makes that mistake would lose marks that the tutor gives.
    """
    for guess in paying_guesses(question, part):
        missed = _missed(question, part, guess)
        shared = _shared_with_mistakes(question, part, guess)
        penalised = [entry for entry in missed if entry not in shared]
        for entry in penalised:
            share = Fraction(len(guess) - len(missed), len(penalised))
            yield Penalty(entry, as_decimal(guess[entry]), share)


def _missed(question: Question, part: NumberPart, guess: list[Value]) -> list[int]:
    cells = enumerate(part.quantity.cells)
    return [entry for entry, cell in cells if question.working[cell] != guess[entry]]


def _shared_with_mistakes(question: Question, part: NumberPart, guess: list[Value]) -> set[int]:
    """Returns the entries where a usual mistake agrees with the guess, unless it does in all."""
    earlier = question.asked[: question.asked.index(part.quantity.cells[0])]
    route = route_to(question, part, question.supplied.union(earlier))
    shared: set[int] = set()
    for outcome in Outcomes(question, part, route, {}).by_usual_mistake:
        same = {at for at, number in enumerate(outcome.numbers) if isclose(number, guess[at])}
        if len(same) < len(guess):
            shared |= same
    return shared
