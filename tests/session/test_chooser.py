from itertools import groupby, islice, pairwise

import pytest

from backprop_tutor.banks.builtin.deck import fingerprint
from backprop_tutor.marking.fairness import Audit
from backprop_tutor.questions.kinds import whole_kind
from backprop_tutor.session.choosing.chooser import LEFT_OPEN, Chooser
from backprop_tutor.session.student.record_keeper import RecordKeeper
from backprop_tutor.session.turn import Turn
from backprop_tutor.topics.index import TOPICS
from benchmarks import mastery
from tests.marking.paper import WRONG_RULES
from tests.marking.students import HandStudent
from tests.session.answers import DAY, START, answer, mastering
from tests.support import of_kind


def asked(student, count, seed=1):
    return [turn.question for _, turn in islice(mastery.sitting(seed, student), count)]


def remembering(*answers, day=0):
    records = RecordKeeper(clock=lambda: START + day * DAY)
    for one in answers:
        records.learner.note(one)
    return records


def sat(question, records, student):
    turn = Turn(question, records)
    while not turn.is_over:
        turn.answer(student(turn.part)) if student else turn.show()
    return turn


@pytest.mark.parametrize("seed", range(10))
def test_a_student_who_is_always_right_soon_reaches_the_top_of_backprop(seed):
    assert mastery.questions_to_reach_the_top_of_backprop(seed) <= 12


@pytest.mark.parametrize("rule", WRONG_RULES)
def test_a_planted_rule_is_named_in_a_summary_within_ten_questions(rule):
    assert mastery.questions_until_named(0, rule) <= 10


def test_topics_come_easy_first_interleaved_and_after_their_prerequisites():
    questions = asked(mastery.always_right, 70)
    topics = [question.topic for question in questions]
    assert set(topics) == set(TOPICS)
    assert list(dict.fromkeys(topics))[:3] == ["forward", "backprop", "gd-step"]
    assert max(len(list(run)) for _, run in groupby(topics)) <= 2
    for topic in TOPICS.values():
        levels = [question.level for question in questions if question.topic == topic.id]
        assert levels[0] == 1
        assert levels == sorted(levels)
        for needed in topic.needs:
            assert topics[: topics.index(topic.id)].count(needed) >= 2


def test_a_student_who_is_never_right_is_not_kept_on_one_kind_or_one_topic():
    questions = asked(lambda question, part: None, 40)
    assert max(len(list(run)) for _, run in groupby(q.kind for q in questions)) <= 3
    assert {question.level for question in questions} == {1}
    assert len({question.topic for question in questions}) >= 3


@pytest.mark.parametrize("seed", range(5))
def test_a_slip_earns_new_numbers_that_test_it(seed):
    records = remembering(answer(topic="backprop"))
    chooser = Chooser(records, seed, ["backprop"])
    first = chooser.next(None).question
    while first.problem is None:
        first = chooser.next(None).question
    turn = sat(first, records, HandStudent(first, "exact", "input-omitted").answer)
    second = chooser.next(turn).question
    assert whole_kind(second.kind) == first.kind
    assert fingerprint(second) != fingerprint(first)
    assert "input-omitted" in [mistake.id for mistake in Audit(second).tested()]


def test_a_stuck_student_gets_a_worked_example_and_smaller_steps():
    records = remembering(*mastering("backprop")[:2])
    chooser = Chooser(records, 1, ["backprop"])
    (first,) = of_kind("backprop", 3, "hidden-gradients", 1)
    second = chooser.next(sat(first, records, None))
    third = chooser.next(sat(second.question, records, None))
    assert second.example is None
    assert fingerprint(third.example) != fingerprint(third.question)
    assert third.question.asked == tuple(step.name for step in second.question.route)


def test_a_recurring_mistake_comes_back_until_it_is_gone():
    slip = {"kind": "bias-and-weight", "mistakes": {"input-omitted": "left out the input"}}
    records = remembering(*(answer("wrong", topic="backprop", **slip) for _ in range(2)))
    chooser, turn, reasons = Chooser(records, 1), None, []
    for _ in range(15):
        pick = chooser.next(turn)
        reasons.append(pick.reason)
        turn = sat(pick.question, records, pick.question.key)
    assert reasons[0] == LEFT_OPEN
    assert "earlier you left out the input" not in reasons[8:]
    assert records.learner.habits["input-omitted"].is_mended


def test_reviews_wait_until_due_and_take_turns_with_new_work():
    known = [one for topic in ("forward", "backprop", "gd-step") for one in mastering(topic)]
    assert Chooser(remembering(*known), 1).next(None).reason == "a new topic"
    records = remembering(*known, day=30)
    chooser, turn, is_review = Chooser(records, 1), None, []
    for _ in range(8):
        pick = chooser.next(turn)
        is_review.append(pick.reason == "due for review")
        turn = sat(pick.question, records, pick.question.key)
    assert is_review[0]
    assert sum(is_review) == 3
    assert not any(map(all, pairwise(is_review)))
