"""Putting a question together from a working."""

from collections.abc import Sequence
from dataclasses import replace

from backprop_tutor.questions.figures import Figure
from backprop_tutor.questions.parts import Part, Quantity, ask
from backprop_tutor.questions.question import Question, quantities
from backprop_tutor.solver.working import Working


def question(
    text: str,
    working: Working,
    *parts: str | Part,
    given: Sequence[str | Quantity] = (),
    figures: Sequence[Figure] = (),
    excused: Sequence[str] = (),
) -> Question:
    """Returns a question with no network or graph behind it."""
    return Question(
        text=text,
        parts=tuple(map(_part, parts)),
        working=working,
        given=quantities(given),
        figures=tuple(figures),
        excused=frozenset(excused),
    )


def for_skill(skill: str, *asked: str | Quantity | Part) -> list[Part]:
    """Parts that count towards the topic's own skill, and not that of the solver's step."""
    return [replace(_part(item), skill=skill) for item in asked]


def _part(asked: str | Quantity | Part) -> Part:
    return ask(asked) if isinstance(asked, str | Quantity) else asked
