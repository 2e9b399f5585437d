"""A quick run of benchmarks/rounding.py and benchmarks/marking_accuracy.py."""

from functools import cache

import pytest

from backprop_tutor.topics.index import TOPICS
from benchmarks.marking_accuracy import diagnoses, drawn, false_causes, refusals
from benchmarks.rounding import guessing, rounding
from tests.marking.paper import WRONG_RULES
from tests.marking.rounders import WAYS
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


@pytest.mark.parametrize("topic", TOPICS)
def test_a_student_who_rounds_every_line_to_three_digits_or_more_is_never_called_wrong(topic):
    ways = [way for way in WAYS if way.digits > 2]
    for one_part_only in (False, True):
        sat = rounding(questions(topic), ways, one_part_only=one_part_only)
        assert [failure for failure in sat.failures if not failure.endswith("rounded-away")] == []


def test_one_who_rounds_to_two_is_seldom_called_wrong_and_a_guess_seldom_earns_anything():
    every = [question for topic in TOPICS for question in questions(topic)]
    for verdicts in rounding(every, [way for way in WAYS if way.digits == 2]).verdicts.values():
        assert verdicts["wrong"] <= 0.01 * verdicts.total()
    credited = guessing(every).credited
    assert credited.share() <= 0.02
    assert credited.share("always 0") == 0


def test_a_student_with_one_wrong_rule_is_told_which():
    told_right, told_wrong = diagnoses(q for topic in HAND_BACKPROP for q in questions(topic))
    assert set(told_right.cases) == {rule.split()[0] for rule in WRONG_RULES}
    assert told_right.share() >= 0.97
    assert told_wrong.share() <= 0.002
