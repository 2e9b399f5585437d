"""Each rule that decides a grade, at the edge where it starts to apply."""

import json
from pathlib import Path

import pytest

from backprop_tutor.banks.sets.fingerprints import fingerprint_of
from backprop_tutor.banks.sets.hand_ins import HandIn
from backprop_tutor.banks.sets.students import Student
from backprop_tutor.classroom.reading.timestamps import Timestamp, in_order
from backprop_tutor.classroom.rosters import Roster
from backprop_tutor.classroom.submissions import Submission
from backprop_tutor.classroom.version_keys import VersionKeys
from tests.classroom.support import NO_BIAS, PARTS, RIGHT, marked, scores, written
from tests.support import questions_from, run

pytestmark = pytest.mark.usefixtures("lecture")


def set_of(*keys, title="Quiz"):
    """Returns a set with one question, q, whose parts p0, p1 and so on have these keys."""
    parts = [{"name": f"p{at}", "answer": key} for at, key in enumerate(keys)]
    return json.dumps({"title": title, "questions": [{"id": "q", "parts": parts}]})


def verdicts(*arguments):
    ran = run("mark", *arguments, "--json")
    assert ran.code == 0, ran.err
    return [record["verdict"] for record in json.loads(ran.out)]


@pytest.mark.parametrize(
    ("key", "cell", "verdict"),
    [
        ("1/3", "'1/3", "correct"),
        ("1/3", '"=""1/3"""', "correct"),
        ("1/3", "n/a", "blank"),
        ("1/3", "2 +", "unreadable"),
        ("1/3", "01/03/2027", "unreadable"),
        ("1/3", "46447", "unreadable"),  # 1 March 2027
        ("1/3", "46448", "wrong"),
        ("3/27", "46447", "unreadable"),
        ("3/27", "46448", "wrong"),
        ("46447", "46447", "correct"),
        ("-2", "(2)", "unreadable"),
        ("2", "(2)", "correct"),
    ],
)
def test_what_a_spreadsheet_may_have_made_of_an_answer(key, cell, verdict):
    files = written(set_of(key), name="set.yaml"), written("student,q.p0", f"Ann,{cell}")
    assert verdicts(*files) == [verdict]


@pytest.mark.parametrize(("cells", "verdict"), [("4,5", "unreadable"), ("4,4", "correct")])
def test_two_columns_for_one_part_have_to_agree(cells, verdict):
    files = written(set_of(4), name="set.yaml"), written("student,q.p0,q.p0", f"Ann,{cells}")
    assert verdicts(*files) == [verdict]


def test_a_heading_alone_wins_over_one_with_words_after_it():
    files = written(set_of(4), name="set.yaml"), written("student,q.p0 (working),q.p0", "Ann,5,4")
    assert verdicts(*files) == ["correct"]


@pytest.mark.parametrize("row", ["Ann,4,9,,extra", 'Ann,4,"9,'])
def test_in_a_damaged_row_only_right_and_blank_answers_stand(row):
    files = written(set_of(4, 5, 6), name="set.yaml"), written("student,q.p0,q.p1,q.p2", row)
    assert verdicts(*files) == ["correct", "unreadable", "blank"]


def test_a_part_counts_for_everyone_if_any_file_has_it_and_otherwise_for_nobody():
    ann = written("student,lecture.f,lecture.e", "Ann,2.5,0.5")
    bob = written("student,lecture.f", "Bob,2.5", name="more.csv")
    rows, said = marked(ann, bob)
    assert [(row["score"], row["out_of"]) for row in rows] == [("2", "2"), ("1", "2")]
    assert "no column for lecture.dR/dw11" in said


def test_a_student_with_one_blank_is_not_one_who_handed_in_nothing():
    (row,), _ = marked(written(f"student,{PARTS}", "Ann,2.5,,"))
    assert (row["score"], row["notes"]) == ("1", "")


@pytest.mark.parametrize(
    ("row", "count"),
    [
        ("Class average,2,1,-4", 0),
        (",Total,,", 0),
        ("Exported on Monday", 0),
        ("(units),number,number,number", 0),
        ("Student,Lecture.f,Lecture.e,", 0),
        ("---,---,---,---", 0),
        (f",{RIGHT}", 1),
        (f"Page 3,{RIGHT}", 1),
        ("Bob", 1),
    ],
)
def test_which_rows_are_students(row, count):
    assert len(scores(written(f"student,{PARTS}", f"Ann,{RIGHT}", row))) == 1 + count


def test_namesakes_are_labelled_by_their_ids():
    rows = [f"Wei Li,1,{RIGHT}", f"Wei Li,2,{NO_BIAS}", f"Ann,3,{RIGHT}"]
    file = written(f"Student,Student ID,{PARTS}", *rows)
    assert scores(file) == [("Wei Li (1)", 3), ("Wei Li (2)", 2), ("Ann", 3)]


@pytest.mark.parametrize("nobody", ["", "anonymous"])
def test_rows_with_no_id_are_never_taken_for_one_students(nobody):
    rows = [f"1/1/27 9:00,{nobody},{RIGHT}", f"1/1/27 9:30,{nobody},{NO_BIAS}"]
    file = written(f"Timestamp,Email,{PARTS}", *rows, f"1/1/27 9:40,a@u,{RIGHT}")
    assert [score for _, score in scores(file)] == [3, 2, 3]


@pytest.mark.parametrize(
    ("heading", "options"), [("student", ()), ("Wer", ("--student-column", "Wer"))]
)
def test_a_lone_column_of_names_identifies_a_resubmission(heading, options):
    rows = [f"1/1/27 9:00,Ann,{NO_BIAS}", f"1/1/27 9:30,Ann,{RIGHT}"]
    assert scores(written(f"Timestamp,{heading},{PARTS}", *rows), *options) == [("Ann", 3)]


def test_the_time_of_completion_decides_before_the_time_of_starting():
    rows = [f"1/1/27 9:00,1/1/27 11:00,a@u,{RIGHT}", f"1/1/27 9:30,1/1/27 10:00,a@u,{NO_BIAS}"]
    assert scores(written(f"Start time,Completion time,Email,{PARTS}", *rows)) == [("a@u", 3)]


@pytest.mark.parametrize(
    ("other_date", "kept"), [("13/1/27", [3]), ("12/13/27", [2]), ("12/1/27", [3, 2])]
)
def test_a_day_over_twelve_settles_how_the_whole_column_is_read(other_date, kept):
    rows = [f"1/2/27,a@u,{RIGHT}", f"2/1/27,a@u,{NO_BIAS}", f"{other_date},b@u,{RIGHT}"]
    assert [score for _, score in scores(written(f"Date,Email,{PARTS}", *rows))[:-1]] == kept


def test_only_the_latest_time_has_to_be_unique():
    early, late = (Timestamp(f"2027-01-05 {hour}:00", None) for hour in (9, 10))
    assert in_order([early, late, early]) == [0, 2, 1]
    assert in_order([late, early, late]) is None


@pytest.mark.parametrize(
    ("versions", "typed", "fit"),
    [
        (2, ["21", "22", "7", ""], 2),
        (2, ["21", "22", "7", "8"], None),
        (2, ["21", "7", "8", ""], None),
        (5, ["21", "", "", ""], 2),
        (6, ["21", "", "", ""], None),
        (6, ["21", "22", "", ""], 2),
    ],
)
def test_another_version_fits_if_most_answers_given_are_its_keys(versions, typed, fit):
    papers = {
        version: questions_from(set_of(*(10 * version + part for part in (1, 2, 3, 4))))
        for version in range(1, versions + 1)
    }
    missed = {f"q.p{at}": text for at, text in enumerate(typed)}
    answers = {name: [text] if text else [] for name, text in missed.items()}
    submission = Submission(Student("Ann"), "", answers, version=1)
    assert VersionKeys(papers).better_fit(submission, missed | {"q.choice": "B"}) == fit


def test_two_versions_are_told_apart_even_if_they_differ_in_length():
    one, two = json.loads(set_of(4, title="Quiz, version 1")), json.loads(set_of(7))
    two["title"] = "Quiz, version 2"
    two["questions"].append({"id": "r", "parts": [{"name": "p", "answer": 9}]})
    for name, paper in (("set.yaml", one), ("two.yaml", two)):
        Path(name).write_text(json.dumps(paper))
    file = written("student,version,q.p0,r.p", "Ann,1,4,", "Bob,2,7,9", "Cy,1,7,", "Di,1,,")
    assert scores("two.yaml", file) == [("Ann", 1), ("Bob", 2), ("Cy", 0), ("Di", 0)]
    assert "answers.csv:4: these answers fit version 2" in marked("two.yaml", file)[1]


def test_a_row_with_no_readable_version_is_marked_on_the_first():
    sets = [written(set_of(4 * n, title=f"Quiz, version {n}"), name=f"{n}.yaml") for n in (1, 2)]
    file = written("student,version,q.p0", "Ann,?,4", "Bob,?,5", "Cy,2,8")
    assert verdicts(*sets, file) == ["correct", "unreadable", "correct"]


def test_a_lone_set_with_no_number_is_the_version_that_the_rows_name():
    assert scores(written(f"student,version,{PARTS}", f"Ann,3,{RIGHT}")) == [("Ann", 3)]


@pytest.mark.parametrize(
    ("top", "row", "expected"),
    [
        ("2,1(a),1(b)", "3,1,2", "3"),
        ("**q.p0**,q.p\N{ZERO WIDTH SPACE}1,r.p", "1,2,3", "3"),
        ("1,1(b),2", "1,2,3", "2"),
        ("(a),1(b),2", "1,2,3", "2"),
    ],
)
def test_a_short_heading_names_a_part_only_if_it_can_name_no_other(top, row, expected):
    paper = json.loads(set_of(1, 2))
    paper["questions"].append({"id": "r", "parts": [{"name": "p", "answer": 3}]})
    written(json.dumps(paper), name="set.yaml")
    (graded,), _ = marked(written(f"student,{top}", f"Ann,{row}"))
    assert graded["score"] == graded["out_of"] == expected


def test_a_numbered_question_for_the_students_name_is_no_part():
    written(set_of(4), name="set.yaml")
    assert scores(written("1. Your name,1. What is it?", "Ann,4")) == [("Ann", 1)]


def test_the_version_column_is_the_first_that_holds_any_version():
    sets = [written(set_of(4 * n, title=f"Quiz, version {n}"), name=f"{n}.yaml") for n in (1, 2)]
    file = written("student,Version,Which paper?,q.p0", "Ann,,2,8", "Bob,,,4")
    assert verdicts(*sets, file) == ["correct", "correct"]


def test_among_several_sets_one_with_no_number_is_version_one():
    two = written(set_of(8, title="Quiz, version 2"), name="two.yaml")
    file = written("student,version,q.p0", "Ann,1,4", "Bob,2,8")
    assert verdicts(written(set_of(4), name="set.yaml"), two, file) == ["correct", "correct"]


def test_times_in_several_zones_or_in_none_are_compared_as_written():
    times = ["2027-01-05T10:00:00Z", "2027-01-05 09:00"]
    assert in_order([Timestamp(text, None) for text in times]) == [1, 0]


def test_a_column_of_long_numbers_headed_id_holds_the_students_ids():
    rows = [f"10042,1/1/27 9:00,{NO_BIAS}", f"10042,1/1/27 9:30,{RIGHT}", f"7,1/1/27 9:40,{RIGHT}"]
    assert scores(written(f"ID,Timestamp,{PARTS}", *rows)) == [("10042", 3), ("7", 3)]


def test_a_name_finds_a_student_unless_it_comes_with_another_id():
    roster = Roster([Student("Ann Lee", "Ann Lee", ids={"NUMBER 1": "42"})])
    assert roster.place_of(Student("Ann Lee", "Ann Lee")) == 0
    assert roster.place_of(Student("Ann Lee", "Ann Lee", ids={"EMAIL 1": "a@u"})) == 0
    assert roster.matches(Student("Ann Lee", "Ann Lee", ids={"NUMBER 1": "43"})) == []


def hand_in(name, *answers, is_finished=True):
    """Writes a hand-in file for the question in set_of(4)."""
    question = {"fingerprint": fingerprint_of(questions_from(set_of(4))[0]), "answers": answers}
    fields = {"title": "Quiz", "student": name, "time": "2027-01-05T10:00", "seconds_left": None}
    saved = HandIn(**fields, is_finished=is_finished, questions=[question])
    return written(saved.as_bytes().decode(), name=f"in/{name}.json")


def test_a_hand_in_is_marked_on_the_paper_that_it_shows_was_sat():
    sets = [written(set_of(4 * n, title=f"Quiz, version {n}"), name=f"{n}.yaml") for n in (1, 2)]
    table = written("student,version,q.p0", "Bob,2,8")
    assert verdicts(*sets, hand_in("Ann", "8"), table) == ["wrong", "correct"]


def test_one_bad_hand_in_does_not_stop_the_others_from_being_marked():
    written(set_of(4), name="set.yaml")
    hand_in("Ann", "4", is_finished=False)
    hand_in("Bob", "4", "an answer too many")
    rows, said = marked("in")
    assert [(row["student"], row["score"]) for row in rows] == [("Ann", "1")]
    assert "not finished" in said
    assert "Bob.json answers other questions" in said
