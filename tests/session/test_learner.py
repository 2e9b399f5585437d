from datetime import datetime

import pytest

from backprop_tutor.session.student.knowledge_tracing import traced
from backprop_tutor.session.student.learner import Learner
from backprop_tutor.session.student.progress import progress_of
from backprop_tutor.session.student.reviews import LONGEST_GAP_DAYS, day_of
from backprop_tutor.session.student.summary import summarise
from tests.session.answers import DAY, START, answer, mastering

LEFT_OUT = {"input-omitted": "left out the input"}


def after(*answers):
    learner = Learner()
    for one in answers:
        learner.note(one)
    return learner


def test_tracing_is_bayes_rule_and_then_the_chance_of_learning():
    assert traced(0.5, 1, 0.25) == pytest.approx(17 / 22 + 5 / 22 * 0.15)
    assert traced(0.5, 0, 0.25) == pytest.approx(1 / 6 + 5 / 6 * 0.15)


def test_hints_guessable_choices_and_shown_answers_count_for_less():
    clean, hinted, guessable, shown = (
        after(one).topic("forward").known
        for one in (answer(), answer(hints=1), answer(guess=0.5), answer("shown"))
    )
    assert shown < hinted < clean
    assert shown < guessable < clean


def test_a_skipped_question_says_nothing_about_mastery():
    assert after(answer("skipped")).topic("forward").known == Learner().topic("forward").known


def test_easy_questions_alone_never_master_a_topic():
    assert not after(*(answer() for _ in range(30))).topic("forward").is_mastered
    assert after(*mastering("forward")).topic("forward").is_mastered


def test_one_miss_brings_a_mastered_topic_back():
    answers = [*mastering("forward"), *mastering("forward"), answer("wrong", level=3)]
    assert not after(*answers).topic("forward").is_mastered


def test_reviews_come_further_apart_but_stay_within_a_course():
    learner, day, gaps = after(*mastering("forward")), 0, []
    for _ in range(6):
        due = learner.topic("forward").due - day_of(START)
        assert not progress_of(learner, START + day * DAY).due
        gaps.append(due - day)
        day = due
        learner.note(answer(level=3, day=day))
    assert gaps == sorted(gaps)
    assert 1 <= gaps[0] < gaps[-1] == LONGEST_GAP_DAYS


def test_a_sitting_with_the_clock_years_ahead_does_not_put_a_review_out_of_reach():
    learner = after(*mastering("forward", day=3650))
    assert progress_of(learner, START).due == ["forward"]
    learner.note(answer(level=3))
    assert 1 <= learner.topic("forward").due - day_of(START) <= LONGEST_GAP_DAYS


def test_reviews_go_by_calendar_days():
    evening = datetime(2027, 3, 1, 20).timestamp()
    days = [(evening - START) / DAY + at * 23 / 24 for at in range(4)]
    learner, gaps = after(*mastering("forward", day=days[0])), []
    for day in days[1:]:
        learner.note(answer(level=3, day=day))
        gaps.append(learner.topic("forward").due - day_of(START + day * DAY))
    assert gaps[0] < gaps[1] < gaps[2]
    review_on = progress_of(learner, evening + 3 * DAY).topics[0].review_on
    midnight = datetime.fromisoformat(review_on).timestamp()
    assert [progress_of(learner, midnight + late).due for late in (-1, 1)] == [[], ["forward"]]


def test_a_mistake_is_mended_by_two_clean_questions_that_test_it():
    learner = after(answer("wrong", mistakes=LEFT_OUT, tested=tuple(LEFT_OUT)))
    for one in (answer(), answer(), answer(tested=tuple(LEFT_OUT))):
        learner.note(one)
    assert not learner.habits["input-omitted"].is_mended
    learner.note(answer(tested=tuple(LEFT_OUT)))
    assert learner.habits["input-omitted"].is_mended


def test_only_attempts_count_as_answered():
    verdicts = ("correct", "wrong", "follow-through", "shown", "skipped", "blank")
    learner = after(*map(answer, verdicts), answer(mode="probe", is_last=False))
    assert (learner.answered, learner.right) == (3, 2)


def test_a_summary_names_what_happened_and_nothing_else():
    slip = {"topic": "backprop", "level": 2, "skill": "weights", "mistakes": LEFT_OUT}
    summary = summarise([answer(), answer(), answer("wrong", **slip), answer("wrong", **slip)])
    assert list(map(str, summary.strong)) == ["sums (2 of 2)"]
    assert list(map(str, summary.weak)) == ["weights (0 of 2)"]
    assert summary.slips == ["left out the input twice"]
    assert summary.weakest == ("backprop", 2)


def test_a_hinted_or_shown_answer_is_no_strength():
    assert summarise([answer(hints=2), answer("shown", skill="other")]).strong == []


def test_a_habit_is_not_crowded_out_by_later_one_offs():
    habit = [answer("wrong", topic="backprop", skill="w", mistakes=LEFT_OUT) for _ in range(8)]
    others = [answer("wrong", skill=f"s{n}", mistakes={f"m{n}": f"did {n}"}) for n in range(6)]
    summary = summarise([*habit, *[answer(topic="backprop", skill="w")] * 2, *others, habit[0]][5:])
    assert summary.slips[0] == "left out the input 4 times"
    assert summary.weakest == ("backprop", 1)
    assert summarise([*habit, *others]).slips[0] == "left out the input 8 times"
