from itertools import islice
from random import Random

import pytest

from backprop_tutor.banks.bank import bank_of_topics
from backprop_tutor.banks.builtin.deck import Deck, fingerprint, kinds
from backprop_tutor.questions.narrowing import narrowed, route_to
from backprop_tutor.session.choosing.chooser import Chooser
from backprop_tutor.session.student.record_keeper import RecordKeeper
from backprop_tutor.session.student.summary import summarise
from backprop_tutor.topics.index import LEVELS, TOPICS
from backprop_tutor.topics.random_draws import Constraints
from benchmarks import follow_ups, mastery
from tests.marking.students import Carrier, HandStudent, refused
from tests.session.answers import answer, mastering
from tests.session.test_chooser import asked, remembering, sat
from tests.support import as_yaml, bank_from, of_kind, questions_from, run

SLIP = {"topic": "backprop", "kind": "bias-and-weight", "part": "dR/dw11", "skill": "weights"}
LEFT_OUT = {"input-omitted": "left out the input"}


def test_an_independent_student_gets_the_follow_up_wrong_by_the_same_slip():
    found = list(follow_ups.outcomes(40, independent=True))
    assert [one.label for one in found if not one.is_tested or not one.is_in_the_example] == []
    assert all(one.keeps_the_convention and one.parts == 1 for one in found)


@pytest.mark.parametrize(
    ("rule", "constraints", "step"),
    [
        ("factor-two", Constraints(loss="half-squared"), "dR/df"),
        ("sigmoid-slope-of-z", Constraints(activation="sigmoid"), "dR/dz"),
    ],
)
def test_the_example_and_the_question_hold_just_the_step_that_went_wrong(rule, constraints, step):
    first = Deck("backprop", 2, "1", constraints).of_kind("along-the-chain")
    records, question, picks = RecordKeeper(), first, []
    chooser = Chooser(records, 1)
    for _ in range(2):
        picks.append(
            chooser.next(sat(question, records, HandStudent(question, "exact", rule).answer))
        )
        question = picks[-1].question
    shown = [picks[0].question, picks[1].example, picks[1].question]
    assert len(set(map(fingerprint, shown))) == 3
    for question in shown:
        assert [s.name[:5] for s in question.route] == [step]
        assert question.rules == first.rules


def test_one_step_of_a_hard_question_does_not_pass_its_level():
    step = answer(topic="backprop", level=3, kind="all-seven:part")
    assert remembering(step).learner.topic("backprop").passed == 0


@pytest.mark.parametrize("topic", TOPICS)
def test_a_question_that_is_cut_down_can_be_answered_from_what_it_prints(topic):
    random = Random(topic)
    for level in LEVELS:
        question = Deck(topic, level, "cut").next()
        part = question.parts[-1]
        cut = narrowed(question, part, [step.name for step in route_to(question, part)[-1:]])
        assert cut.supplied.isdisjoint(cut.asked)
        assert refused(cut, Carrier(cut, "printed values", random).answer) == []
        (stored,) = questions_from(as_yaml([cut]))
        assert list(map(stored.key, stored.parts)) == list(map(cut.key, cut.parts))


@pytest.mark.parametrize("seed", range(12))
def test_a_weak_student_meets_a_gradient_through_a_relu_by_the_sixth_question(seed):
    random = Random(seed)

    def weak(question, part):
        return question.key(part) if random.random() < seed / 12 else None

    steps = [step for question in asked(weak, 6, seed) for step in question.route]
    assert any("relu_slope" in repr(step.formula) for step in steps)


def test_a_returning_student_is_told_where_they_were_and_starts_with_what_was_left_open():
    records = remembering(*mastering("forward"), answer("wrong", mistakes=LEFT_OUT, **SLIP))
    pick = Chooser(records, 1).next(None)
    where, what = pick.note.splitlines()
    assert "backprop" in where and "1 of 19" in where and "left out the input" in what
    assert sat(
        pick.question, RecordKeeper(), HandStudent(pick.question, "exact", "input-omitted").answer
    ).misses
    sat(pick.question, records, pick.question.key)
    assert "left open" not in Chooser(records, 1).next(None).note
    assert Chooser(RecordKeeper(), 1).next(None).note == ""


def test_advice_is_about_what_is_still_open():
    slip = answer("wrong", mistakes=LEFT_OUT, **SLIP)
    early = [answer("wrong", skill="early") for _ in range(3)]
    summary = summarise([*early, slip, answer(level=3)])
    assert (summary.weakest, summary.mistake) == (("backprop", 1), "input-omitted")
    assert [tally.skill for tally in summary.weak] == ["weights"]
    assert summarise([slip, answer(**SLIP)]).weakest == ("backprop", 1)
    assert summarise([slip, answer(tested=tuple(LEFT_OUT), **SLIP)]).weakest is None


def test_no_question_repeats_in_an_export_or_a_sitting():
    entries = "questions:\n" + "  - {topic: initialisation, level: 1, count: 8}\n" * 2
    sitting = (turn.question for _, turn in islice(mastery.sitting(3, mastery.always_right), 90))
    for questions in (
        bank_of_topics(["pytorch-loop"], 1, 30, 1).questions(),
        bank_from(entries).questions(),
        sitting,
    ):
        prints = list(map(fingerprint, questions))
        assert len(set(prints)) == len(prints)


def test_a_fixed_question_that_was_missed_comes_back_in_the_next_sitting_and_not_in_this():
    assert "why-random" in kinds("initialisation", 1)
    (fixed,) = of_kind("initialisation", 1, "why-random", 1)
    records = RecordKeeper()
    turn = sat(fixed, records, lambda part: "A" if part.right else "B")
    assert Chooser(records, 1).next(turn).question.kind != "why-random"
    assert Chooser(records, 2).next(None).question.kind == "why-random"


def test_the_greeting_reaches_the_screen():
    run("practice", "--seed", 1, typed="99\n")
    assert "Welcome back. You were on forward" in run("practice").out
