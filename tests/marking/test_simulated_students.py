"""A quick run of benchmarks/marking_accuracy.py."""

from functools import cache

import pytest

from backprop_tutor.topics.index import TOPICS
from benchmarks.marking_accuracy import diagnoses, drawn, early_rounding, false_causes, refusals
from tests.marking.paper import WRONG_RULES
from tests.marking.students import HAND_BACKPROP


@cache
def questions(topic):
    return drawn(topic, 8 if topic in HAND_BACKPROP else 3)


@pytest.mark.parametrize("topic", TOPICS)
def test_a_student_who_carries_rounded_values_is_never_marked_wrong(topic):
    assert refusals(questions(topic)).share() == 0


@pytest.mark.parametrize("topic", TOPICS)
def test_random_wrong_answers_are_seldom_given_a_cause(topic):
    assert false_causes(questions(topic) * 2).share() <= 0.02


def test_rounding_every_step_to_three_figures_is_accepted():
    assert early_rounding(q for topic in HAND_BACKPROP for q in questions(topic)).share() == 0


def test_a_student_with_one_wrong_rule_is_told_which():
    told_right, told_wrong = diagnoses(q for topic in HAND_BACKPROP for q in questions(topic))
    assert set(told_right.cases) == {rule.split()[0] for rule in WRONG_RULES}
    assert told_right.share() >= 0.99
    assert told_wrong.share() <= 0.002
