"""Simulated students, who sit a question and report how the marker treated them."""

from collections.abc import Callable, Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from random import Random

import sympy

from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.diagnosis.search import SlipSearch
from backprop_tutor.marking.marks import Mark
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.numbers import Value
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.notation.printing import PLAIN
from backprop_tutor.questions.parts import FormulaPart, NumberPart, Part
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.problems import Network
from tests.marking.paper import Number, Paper, sigmoid

HAND_BACKPROP = ("forward", "backprop", "gd-step")
HABITS = ("exact", "rounds as the tutor does", "uses the σ table", "carries accepted values")
SOURCES = ("printed values", "accepted values", "a mixture")


def to_figures(value: Number, figures: int) -> Fraction:
    exact = Fraction(str(value))
    return Fraction(Context(figures, ROUND_HALF_UP).divide(exact.numerator, exact.denominator))


def as_text(value: Fraction) -> str:
    return str(Decimal(value.numerator) / value.denominator)


def typed(part: NumberPart, numbers: list[Fraction]) -> str:
    texts = dict(zip(part.quantity.cells, map(as_text, numbers), strict=True))
    return "; ".join(", ".join(row) for row in part.quantity.rows(texts))


def is_by_hand(question: Question) -> bool:
    return question.topic in HAND_BACKPROP and isinstance(question.problem, Network)


def number_parts(question: Question) -> list[NumberPart]:
    return [part for part in question.parts if isinstance(part, NumberPart)]


class HandStudent:
    """Works the small network with one habit of rounding, and at most one wrong rule."""

    def __init__(self, question: Question, habit: str, rule: str = "") -> None:
        self._question, self._habit, self._rule = question, habit, rule
        self._written = {name: Fraction(question.cell_key(name)) for name in question.supplied}
        self._table = {PLAIN.text(call): value for call, value in question.lookups}

    def _keep(self, name: str, value: Fraction) -> Fraction:
        working = self._question.working
        if self._habit != "rounds as the tutor does" or to_figures(value, 7) == value:
            return value
        return to_figures(value, working.shown_figures(name))

    def _look_up(self, z: Fraction) -> Number:
        listed = self._table.get(f"σ({as_text(z)})".replace("-", "−"))
        return sigmoid(z) if self._habit == "exact" or listed is None else Fraction(str(listed))

    def answer(self, part: Part) -> str:
        question, network = self._question, self._question.problem
        assert isinstance(network, Network)
        if isinstance(part, FormulaPart):
            letters = {name: sympy.Symbol(name) for name in part.symbols}
            formula = Paper(network, letters, self._rule)[number_parts(question)[0].name]
            return str(sympy.expand(formula))
        if not isinstance(part, NumberPart):
            return question.key(part)
        value = Paper(network, self._written, self._rule, self._keep, self._look_up)[part.name]
        if self._habit in ("uses the σ table", "carries accepted values"):
            value = to_figures(value, question.figures_needed(part))
        if self._habit == "carries accepted values":
            self._written[part.name] = value
        return as_text(Fraction(value))


def refused(question: Question, answer: Callable[[Part], str]) -> list[str]:
    """The answers of a student with the right method that were not marked correct."""
    attempt = Attempt(question)
    answers = ((part, answer(part)) for part in question.parts)
    marks = ((part, text, attempt.answer(part, text).verdict) for part, text in answers)
    return [
        f"{question.kind}: {part.name} = {text} is {verdict}; the key is {question.key(part)}"
        for part, text, verdict in marks
        if verdict is not Verdict.CORRECT
    ]


def told(question: Question, habit: str, rule: str) -> list[str] | None:
    """The mistakes that fit the first wrong answer, once probed. None if no answer changes."""
    right, wrong = HandStudent(question, "exact"), HandStudent(question, "exact", rule)
    if all(right.answer(part) == wrong.answer(part) for part in question.parts):
        return None
    student, attempt = HandStudent(question, habit, rule), Attempt(question, asks_again=True)

    def answered(part: Part) -> Mark:
        """Asked for more figures, they have none to add."""
        mark = attempt.answer(part, student.answer(part))
        return attempt.answer(part, student.answer(part)) if mark.verdict.is_too_rounded else mark

    for part in question.parts:
        mark = answered(part)
        if mark.verdict is Verdict.CORRECT:
            continue
        if not isinstance(part, NumberPart) or mark.verdict is not Verdict.WRONG:
            return mark.mistakes
        search = SlipSearch(attempt, part, mark)
        while probe := search.probe():
            search.tell(probe, answered(probe))
        return [
            cause.mistake.id for causes in search.mark.diagnosis.explanations for cause in causes
        ]
    return []


class Carrier:
    """Answers any topic by the right formulas, from the rounded values printed or accepted."""

    def __init__(self, question: Question, source: str, random: Random) -> None:
        self._question, self._source, self._random = question, source, random
        self._accepted: dict[str, Value] = {}
        self._table = {evaluate(call, {}): listed for call, listed in question.lookups}

    def _printed(self, name: str) -> Value:
        return sympy.Rational(self._question.cell_key(name))

    def _value(self, name: str, paper: dict[str, Value]) -> Value:
        working = self._question.working
        if name in self._accepted:
            choices = dict(zip(SOURCES, (self._printed(name), self._accepted[name]), strict=False))
            if self._source == "a mixture":
                return self._random.choice([*choices.values(), working[name]])
            return choices[self._source]
        if name in self._question.supplied or name in working.givens:
            return self._printed(name)
        formula = working.steps[name].formula
        for used in formula.names:
            if used not in paper:
                paper[used] = self._value(used, paper)
        value = evaluate(formula, paper)
        return self._table.get(value, value)

    def answer(self, part: Part) -> str:
        if not isinstance(part, NumberPart):
            return self._question.key(part)
        paper: dict[str, Value] = {}
        is_exact = part.is_count or part.tolerance is not None
        figures = 15 if is_exact else self._question.figures_needed(part)
        numbers = [to_figures(self._value(cell, paper), figures) for cell in part.quantity.cells]
        self._accepted |= zip(part.quantity.cells, map(sympy.Rational, numbers), strict=True)
        return typed(part, numbers)


def random_wrong_marks(question: Question, random: Random, *, are_round: bool) -> Iterator[Mark]:
    """Three-figure guesses of about the key's size, or else whole numbers and halves up to 10."""

    def guess(cell: str) -> Fraction:
        if are_round:
            return Fraction(random.randint(-20, 20), 2)
        size = abs(float(question.working[cell])) or 1
        return to_figures(random.uniform(-3, 3) * size, 3)

    attempt = Attempt(question)
    for part in number_parts(question):
        for _ in range(5):
            mark = attempt.mark(part, typed(part, [guess(cell) for cell in part.quantity.cells]))
            if mark.verdict is Verdict.WRONG:
                yield mark
        attempt.reveal(part)
