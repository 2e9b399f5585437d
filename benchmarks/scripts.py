"""A simulated class's scripts, for timing `mark`. No two students need round alike."""

import csv
from dataclasses import replace
from pathlib import Path
from random import Random

from backprop_tutor.banks.loading import load_bank
from backprop_tutor.errors import TutorError
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.questions.question import Question
from tests.marking.rounders import WAYS, Habits, Rounder, as_text, laid_out, of_the_right_size

WITH_A_WRONG_RULE, WITH_RANDOM_NUMBERS = 0.25, 0.15


def write_scripts(sheet: Path, paper: Path, students: int, random: Random) -> None:
    """Writes a table of answers to the paper, with a row for each student."""
    questions = list(load_bank(paper).questions())
    with sheet.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["student", *(f"{q.id}.{p.name}" for q in questions for p in q.parts)])
        for student in range(students):
            answers = (answer for question in questions for answer in _script(question, random))
            writer.writerow([f"s{student}", *answers])


def _script(question: Question, random: Random) -> list[str]:
    luck = random.random()
    if luck < WITH_RANDOM_NUMBERS:
        return _random_numbers(question, random)
    if luck < WITH_RANDOM_NUMBERS + WITH_A_WRONG_RULE:
        question = _with_a_wrong_rule(question, random)
    way = random.choice([way for way in WAYS if way.digits > 2])
    try:
        student = Rounder(question, Habits.at_random(way, random), random)
        return [student.answer(part) for part in question.parts]
    except (TutorError, KeyError, NotImplementedError):
        return [""] * len(question.parts)


def _random_numbers(question: Question, random: Random) -> list[str]:
    guess = of_the_right_size(random.randint(2, 5))
    return [
        laid_out(part, {c: as_text(guess(question, c, random)) for c in part.quantity.cells})
        if isinstance(part, NumberPart)
        else question.key(part)
        for part in question.parts
    ]


def _with_a_wrong_rule(question: Question, random: Random) -> Question:
    """Returns the question as someone with one usual mistake would solve it."""
    slips = [(step, slip) for step in question.route for slip in step.usual_slips]
    if not slips:
        return question
    mistake = random.choice(slips)[1].mistake
    steps = (replace(step, formula=slip.formula) for step, slip in slips if slip.mistake == mistake)
    try:
        return replace(question, working=question.working.extended(*steps))
    except TutorError:
        return question
