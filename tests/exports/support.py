import io
from dataclasses import replace
from decimal import Decimal
from functools import cache
from pathlib import Path

from backprop_tutor.banks.loading import load_bank
from backprop_tutor.exports.paper import Paper
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.marks import Verdict
from backprop_tutor.marking.outcomes import Outcomes
from backprop_tutor.questions.parts import NumberPart
from backprop_tutor.topics.index import LEVELS, TOPICS
from tests.support import of_every_kind, questions_from

EVERY_KIND = Path(__file__).with_name("every_kind.yaml")
SOURCES = [*TOPICS, "written"]

AWKWARD = r'<b>&amp; #panic("no") $m$ *s* @r // ]]> "q" {1:NUMERICAL:=7} ~=} \} & end' + "\\"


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


def check_numbers(question, is_right):
    """`is_right(part, index, number)` says how the export marks one cell."""
    known = question.supplied
    attempt, own = Attempt(question), {}
    for part in question.parts:
        if isinstance(part, NumberPart):
            outcomes = Outcomes(question, part, known)
            for at in range(len(part.quantity.cells)):
                _check_cell(outcomes, at, lambda n, part=part, at=at: is_right(part, at, n))
            _check_a_student_who_rounds(attempt, own, part, outcomes, is_right)
            known |= set(part.quantity.cells)


def _check_cell(outcomes, at, is_right):
    right = [targets[at] for targets in (outcomes.key, *outcomes.by_rounding())]
    for target in right:
        number, margin = target.number, target.margin or Decimal(0)
        roundings = [Decimal(f"{number:.{places}e}") for places in range(12)]
        for typed in [*roundings, number + margin * 99 / 100, number - margin * 99 / 100]:
            assert is_right(typed) or not target.accepts(typed), (outcomes.part.name, typed)
    for wrong in outcomes.by_mistake({}):
        number = wrong.targets[at].number
        if not any(abs(number - t.number) <= (t.margin or 0) * 3 for t in right):
            assert not is_right(number), (outcomes.part.name, wrong.cause)
    key = right[0]
    far = max(abs(key.number) / 5, 2 * key.reach) or Decimal("0.001")
    assert not is_right(key.number + far) and not is_right(key.number - far)


def _check_a_student_who_rounds(attempt, own, part, outcomes, is_right):
    """They write the fewest figures allowed, and work on from what they wrote."""
    worked = next(outcomes.starting_from(own))
    typed = [Decimal(f"{target.number:.{target.figures - 1}e}") for target in worked]
    if not all(target.accepts(n) for target, n in zip(worked, typed, strict=True)):
        typed = [target.number for target in worked]
    rows = part.quantity.rows({c: f"{n:f}" for c, n in zip(outcomes.cells, typed, strict=True)})
    text = "; ".join(", ".join(row) for row in rows)
    mark = attempt.answer(part, f"[{text}]" if part.quantity.shape else text)
    if mark.verdict is Verdict.CORRECT:
        own.update(mark.values)
        assert all(is_right(part, at, number) for at, number in enumerate(typed)), part.name
