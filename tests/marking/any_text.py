"""One text, given to every reader and to every kind of part."""

from contextlib import suppress
from pathlib import Path
from random import Random

import yaml

from backprop_tutor.errors import TutorError, Unreadable
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.diagnosis.search import SlipSearch
from backprop_tutor.notation import reading
from backprop_tutor.notation.numbers import exact
from backprop_tutor.notation.printing import PLAIN, SOURCE
from backprop_tutor.questions import parts
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.topics.random_draws import Constraints, Draw
from backprop_tutor.topics.shared.small_network import build

LONGEST_NOTE = 200

TYPED_EXAMPLES = [
    row[1]
    for file in sorted(Path(__file__).parents[1].glob("cases/typed_*.yaml"))
    for rows in yaml.safe_load(file.read_bytes()).values()
    for row in rows
]

_TWO, _HALF = exact(2), exact(0.5)
_KEY = reading.read_formula("-2*e*beta1*A1*(1 - A1)*x")
_HIDDEN = [(_HALF, -_TWO), (-_TWO, _HALF)]
QUESTION = problem_question(
    build(Draw(Random(0), Constraints()), _HIDDEN, (_HALF, _TWO, -_HALF), _TWO, _TWO, "sigmoid"),
    parts=[
        "A1",
        parts.ask(parts.vector("z", ["z1", "z2"])),
        parts.ask(parts.matrix("m", [["f", "e"], ["R", "dR/df"]])),
        parts.FormulaPart(name="tied", key=_KEY, symbols=("e", "beta1", "A1", "x", "dR/df")),
        parts.FormulaPart(name="free", key=reading.read_formula("w*z"), symbols=("w", "z", "A")),
        parts.ChoicePart(name="choice", options=(parts.Option("Yes"), parts.Option("2")), right=0),
        parts.OrderPart(name="order", lines=("a", "b", "c"), orders=((2, 0, 1),)),
    ],
)
_LATER = parts.ask("dR/dw11")


def try_everywhere(text: str) -> None:
    """Raises if it gives anything but a result or a short message."""
    attempt = Attempt(QUESTION)
    for part in QUESTION.parts:
        with suppress(Unreadable):
            attempt.preview(part, text)
        mark = attempt.answer(part, text)
        assert bool(mark.note) == mark.verdict.asks_again
        assert len(mark.note) <= LONGEST_NOTE
        assert mark.note.isprintable()
    # Whatever was typed is now carried into a later part.
    if attempt.known:
        SlipSearch(attempt, _LATER, attempt.answer(_LATER, "7.77")).probe()
    for read in (reading.read_number, reading.read_array, reading.read_condition):
        with suppress(TutorError):
            read(text)
    with suppress(TutorError):
        formula = reading.read_formula(text)
        for style in (PLAIN, SOURCE):
            style.text(formula)
