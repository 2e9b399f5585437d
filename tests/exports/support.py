import io
from dataclasses import replace
from decimal import Decimal
from functools import cache
from pathlib import Path
from random import Random

from backprop_tutor.banks.loading import load_bank
from backprop_tutor.exports.paper import Paper
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.numbers import as_decimal
from backprop_tutor.topics.index import LEVELS, TOPICS
from tests.marking.rounders import Habits, Rounder, Way, formula_text, number_parts
from tests.marking.support import usual_outcomes
from tests.support import of_every_kind, questions_from

EVERY_KIND = Path(__file__).with_name("every_kind.yaml")
SOURCES = [*TOPICS, "written"]

AWKWARD = r'<b>&amp; #panic("no") $5 *s* @r // ]]> "q" {1:NUMERICAL:=7} ~=} \} & end' + "\\"


@cache
def samples(source):
    """One question of every kind."""
    if source == "written":
        return list(load_bank(EVERY_KIND).questions())
    drawn = (question for level in LEVELS for question in of_every_kind(source, level, 1))
    return [replace(question, id=f"q{at}") for at, question in enumerate(drawn, 1)]


def awkward_questions():
    """With markup of every format in each place that holds an instructor's text."""
    return questions_from(f"""
        questions:
        - id: q1
          text: &awkward '{AWKWARD}'
          figures:
          - table: [[*awkward], [plain]]
          - code: *awkward
          - plot: {{x_label: *awkward, series: [{{label: *awkward, points: [[0, 1], [1, 2]]}}]}}
          parts:
          - name: n
            prompt: *awkward
            answer: 2
            why: "A bell \\u0007 rings."
            mistakes: [{{answer: 3, did: slipped, says: *awkward}}]
          - name: c
            options: [{{text: *awkward, says: *awkward}}, '=%100%', other]
            answer: C
    """)


def written(module, questions, title="Test"):
    file = io.BytesIO()
    notes = module.write([Paper(title, questions)], file)
    return file.getvalue(), notes


def check_numbers(question, marks):
    """`marks(part, index, number)` says what the export gives for one cell."""
    known = question.supplied
    for part in number_parts(question):
        outcomes = usual_outcomes(question, part, known)
        for at, cell in enumerate(part.quantity.cells):
            _check_cell(outcomes, cell, lambda n, part=part, at=at: marks(part, at, n) == 1)
        known |= set(part.quantity.cells)
    _check_students_who_round(question, marks)


def _check_cell(outcomes, cell, is_right):
    method = outcomes.method()
    key = method.key(cell)
    margin = key.margin or Decimal(0)
    roundings = [Decimal(f"{key.number:.{places}e}") for places in range(12)]
    for typed in [*roundings, key.number + margin * 99 / 100, key.number - margin * 99 / 100]:
        assert is_right(typed) or not key.accepts(typed), (cell, typed)
    far = max(abs(key.number) * 4 / 5, 2 * key.reach) or Decimal("0.001")
    others = [outcomes.method(wrong=wrong).key(cell).number for wrong in outcomes.by_usual_mistake]
    for number in [*others, *method.need_no_work(cell), key.number + far, key.number - far]:
        assert method.is_correct(cell, number) == is_right(number), (cell, number)


def _check_students_who_round(question, marks):
    """Whatever the tutor calls correct from them earns the whole mark on the site too."""
    random = Random(0)
    if "UVᵀ" in "".join(formula_text(question, step.name) for step in question.route):
        return  # They cannot factorise a matrix.
    for way in (Way(3, "figures"), Way(4, "figures")):
        habits = replace(Habits.at_random(way, random), ignores_figures_asked=False)
        student, attempt = Rounder(question, habits, random), Attempt(question)
        for part in number_parts(question):
            mark = attempt.answer(part, student.answer(part))
            if mark.verdict is Verdict.CORRECT:
                for at, value in enumerate(mark.values.values()):
                    assert marks(part, at, as_decimal(value)) == 1, (
                        question.kind,
                        part.name,
                        value,
                    )
