import json
import re
import subprocess
import sys
from dataclasses import replace
from datetime import date, timedelta

import pytest

from backprop_tutor.api.selection import course_in_force
from backprop_tutor.banks.courses import builtin_courses, find_course, read_course
from backprop_tutor.errors import TutorError
from backprop_tutor.session.choosing.chooser import Chooser
from backprop_tutor.session.student.progress import progress_of
from backprop_tutor.session.student.record_keeper import RecordKeeper
from backprop_tutor.session.student.reviews import day_of
from backprop_tutor.session.student.study_plan import LAST_DAYS
from backprop_tutor.topics.index import TOPICS
from tests.session.answers import DAY, START, answer, mastering
from tests.session.test_chooser import remembering, sat
from tests.support import questions_from, run

CS5100 = find_course("cs5100")[0]
OWN = "title: Mine\nloss: half-squared\nnotation: {R: J}\ntopics: [gd-step: 3, forward]\n"


def progress():
    return json.loads(run("progress", "--json").out)


def with_exam(course, day):
    return replace(course, exam_date=date.fromordinal(day_of(START) + day))


def test_the_built_in_courses_have_their_topics():
    assert CS5100.topics == [*list(TOPICS)[:11], "classification"]
    assert {"steepest-descent", "graphs", "layers"} <= set(find_course("MIT 6.7960")[0].topics)


@pytest.mark.parametrize(
    "topics",
    [
        "[forward, backprop: 2]",
        "{forward: 1, Backprop: 2}",
        "\n  - forward\n  - {topic: backprop, weight: 2}",
        "\n  forward:\n  backprop: 2%",
    ],
)
def test_topics_can_be_listed_in_any_usual_way(topics):
    assert read_course(f"Topics: {topics}", "c.yaml").weights == {"forward": 1, "backprop": 2}


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "c.yaml is empty"),
        ("[forward]", "c.yaml:1: a course needs 'topics'"),
        ("topics: []", "at least one"),
        ("topics:\n  - forward\n  - bakprop", r"c.yaml:3: .*Did you mean 'backprop'"),
        ("topics: [forward, forward]", "listed twice"),
        ("topics: [forward: 0]", "a weight is a number"),
        ("topics: [forward: nan]", "a weight is a number"),
        ("topics: [[forward]]", "one list of topics"),
        ("topics: [forward]\nlos: squared", "c.yaml:2: .*Did you mean 'loss'"),
        ("topics: [forward]\nloss: mse", "squared or half-squared"),
        ("topics: [forward]\nnotation: J", "pair each symbol"),
        ("topics: [forward]\nnotation: {R: J, f: J}", "already renamed"),
        ("topics: [forward]\nnotation: {R: [J]}", "one letter"),
        ("topics: [forward]\nnotation: {residual: f-y}", "prediction-minus-target"),
        ("format: 2\ntopics: [forward]", "Upgrade"),
    ],
)
def test_a_fault_in_a_course_is_named_with_its_line(text, says):
    with pytest.raises(TutorError, match=says):
        read_course(text, "c.yaml")


def test_a_course_is_remembered_even_if_its_file_goes(tmp_path):
    assert "No course is chosen" in run("course").out
    (file := tmp_path / "mine.yaml").write_text(OWN)
    run("course", file)
    file.unlink()
    assert course_in_force().notation.renames == (("R", "J"),)
    assert "Question 1 · gd-step" in run("practice").out
    assert [topic["id"] for topic in progress()["topics"]] == ["gd-step", "forward"]
    assert "Question 1 · forward" in run("practice", "--course", "cs5100").out
    assert course_in_force().title == "Mine"
    run("course", "all")
    assert len(progress()["topics"]) == len(TOPICS)


@pytest.mark.parametrize(
    "arguments",
    [["cs510"], ["none.yaml"], ["--exam-date", "3/4/27"], ["all", "--exam-date", "2001-01-01"]],
)
def test_a_bad_choice_changes_nothing(arguments):
    run("course", "cs5100")
    assert run("course", *arguments).code == 1
    assert course_in_force() == CS5100


def test_a_damaged_choice_is_named_and_can_be_made_again(home):
    home.mkdir()
    (home / "course.json").write_text("[")
    assert "Choose again" in " ".join(run("practice").err.split())
    assert run("course", "cs5100").code == run("practice").code == 0


def test_a_stored_format_1_choice_opens(home):
    home.mkdir()
    stored = {"name": "mine.yaml", "text": OWN, "exam_date": "2027-05-01", "format": 1}
    (home / "course.json").write_text(json.dumps(stored))
    assert (course_in_force().loss, course_in_force().exam_date) == (
        "half-squared",
        date(2027, 5, 1),
    )


def test_the_first_question_of_a_course_does_without_pydantic():
    run("course", "cs5100")
    code = "import sys, backprop_tutor as t; t.practice(); sys.exit('pydantic' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code], input=b"", capture_output=True).returncode == 0
    )


@pytest.mark.parametrize("name", builtin_courses())
def test_practice_and_exports_keep_to_the_topics_and_the_loss(name):
    course, records = find_course(name)[0], RecordKeeper()
    chooser, turn, practised = Chooser(records, 1, course=course), None, []
    for _ in range(4 * len(course.topics)):
        practised.append(question := chooser.next(turn).question)
        turn = sat(question, records, question.key)
    exported = questions_from(
        run("export", "--course", name, "-n", 2 * len(course.topics), "--seed", 1).out
    )
    for questions in (practised, exported):
        assert {question.topic for question in questions} == set(course.topics)
        losses = {getattr(question.problem, "loss", None) for question in questions}
        assert not course.loss or losses - {None, "cross-entropy"} == {course.loss}


def test_exams_cover_the_course_across_sittings_and_appear_in_progress():
    run("course", "cs5100")
    papers = [run("exam", typed="A\n1\n1\n[1, 2]\n" * 8).out for _ in range(2)]
    tables = [paper.split("── Result")[1].split("── Question")[0] for paper in papers]
    assert {t for table in tables for t in re.findall(r"(?m)^\d +([\w-]+)", table)} == set(
        CS5100.topics
    )
    scores = [re.search(r"Score: \S+ of (\d+)", table)[1] for table in tables]
    assert len(progress()["exams"]) == len(scores)
    assert "Exams: " in run("progress").out


@pytest.mark.parametrize("count", [8, 40])
def test_a_result_opens_on_one_screen_and_counts_blanks(count):
    out = run("exam", "-n", count, "--seed", 1, "-l", 1, "--no-save").out
    opening = out[out.index("── Result") :].split("── Question")[0]
    assert len(opening.splitlines()) <= 22
    assert "blank" in opening and "Run:" in opening


def test_blanks_count_against_a_paper_but_an_untouched_one_is_not_kept():
    run("exam", "-t", "forward", "-l", 2, "-n", 2, "--seed", 1)
    assert progress()["exams"] == []
    run("exam", "one-step", typed="2\n")
    (exam,) = progress()["exams"]
    assert (exam["right"], exam["parts"], exam["blank"]) == (1, 31, 30)


def test_papers_in_an_early_history_are_told_apart_by_their_time():
    learner = remembering(*(answer(mode="exam", day=day) for day in (0, 0, 0.1))).learner
    assert [paper.parts for paper in learner.papers] == [2, 1]


def test_every_topic_is_reviewed_in_the_last_days_before_the_exam():
    course = with_exam(replace(CS5100, weights={"forward": 1, "backprop": 1}), 40)
    known = [one for day in (0, 3, 14, 30) for t in course.topics for one in mastering(t, day)]
    learner = remembering(*known).learner
    assert progress_of(learner, START + 39 * DAY, replace(course, exam_date=None)).due == []
    assert progress_of(learner, START + (39 - LAST_DAYS) * DAY, course).due == []
    assert progress_of(learner, START + 39 * DAY, course).due == course.topics


@pytest.mark.parametrize(("a_day", "is_ready"), [(2, False), (9, True)])
def test_what_progress_foretells_comes_true(a_day, is_ready):
    course, today = with_exam(CS5100, 10), 0
    records = RecordKeeper(clock=lambda: START + today * DAY)
    for today in range(10):
        chooser, turn = Chooser(records, today, course=course), None
        for _ in range(a_day):
            question = chooser.next(turn).question
            turn = sat(question, records, question.key)
        if today == 2:
            assert progress_of(records.learner, records.clock(), course).plan.on_course == is_ready
    end = progress_of(records.learner, records.clock(), course)
    assert (end.plan.questions_left == 0) == all(t.mastered for t in end.topics) == is_ready


def test_a_near_exam_brings_new_topics_forward():
    def begun(course):
        records, turn = remembering(*mastering("forward"), *mastering("backprop")), None
        chooser = Chooser(records, 1, course=course)
        for _ in range(14):
            question = chooser.next(turn).question
            turn = sat(question, records, question.key)
        return len(records.learner.topics)

    assert begun(with_exam(CS5100, 2)) > begun(CS5100)


def test_progress_says_whether_the_student_will_be_ready():
    run("course", "cs5100", "--exam-date", date.today() + timedelta(3))
    run("practice", "-n", 1, typed="show\n" * 2)
    assert "you will not be ready" in " ".join(run("progress").out.split())
    run("course", "--exam-date", "none")
    assert progress()["plan"] is None
