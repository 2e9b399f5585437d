"""Level 1 of the first three topics needs no calculator. Figures are counted as they are shown."""

import re
from functools import cache

import pytest

from backprop_tutor.questions.explaining import worked_solution
from backprop_tutor.questions.parts import NumberPart
from tests.support import drawn, questions_from

FIRST_TOPICS = ("forward", "backprop", "gd-step")


@cache
def first_questions():
    return [question for topic in FIRST_TOPICS for question in drawn(topic, 1, 100)]


def is_short(text):
    numbers = re.findall(r"[0-9.]*[0-9]", text)
    return all(len(number.replace(".", "").strip("0")) <= 3 for number in numbers)


def test_nineteen_keys_in_twenty_have_three_figures_or_fewer():
    keys = [q.key(p) for q in first_questions() for p in q.parts if isinstance(p, NumberPart)]
    assert len(keys) > 300
    assert sum(map(is_short, keys)) >= 0.95 * len(keys)


def test_the_only_long_number_in_a_working_is_read_off_the_questions_table():
    for question in first_questions():
        for line in (line for worked in worked_solution(question) for line in worked.lines):
            if not is_short(line.text()):
                *_, (_, sigmoid), (_, value) = line.stages()
                assert f"{sigmoid} ≈ {value}" in question.lookup_texts(), line.text()


@pytest.mark.parametrize("topic", FIRST_TOPICS)
@pytest.mark.parametrize("constraint", ["activation: sigmoid", "numbers: {x: [1.25]}"])
def test_an_instructor_can_still_ask_for_longer_numbers(topic, constraint):
    entry = f"{{topic: {topic}, level: 1, count: 6, {constraint}}}"
    questions = questions_from(f"format: 1\nquestions: [{entry}]")
    assert not all(is_short(q.key(part)) for q in questions for part in q.parts)
