"""Who each row is, which row counts, and which part each column holds."""

from pathlib import Path

import pytest

from tests.classroom.support import (
    CLASSES,
    FLIPPED,
    NO_BIAS,
    PARTS,
    RIGHT,
    marked,
    refusal,
    scores,
    written,
)

pytestmark = pytest.mark.usefixtures("lecture")


def test_the_gradebook_keeps_every_identifying_column_first_and_the_others_last():
    top = f"Student,ID,SIS User ID,Section,Score,{PARTS}"
    (row,), _ = marked(written(top, f'"Lee, Sam",7,0042,=B,9,{RIGHT}'))
    cells = list(row.items())
    assert cells[:4] == [
        ("student", "Lee, Sam"),
        ("ID", "7"),
        ("SIS User ID", "0042"),
        ("score", "3"),
    ]
    assert cells[-2:] == [("Section", "'=B"), ("Score (as given)", "9")]


@pytest.mark.parametrize(
    "heading", ["Surname", "1. Your name", "Please enter your student ID (8 digits)", "NetID"]
)
def test_a_column_is_known_by_its_heading(heading):
    assert scores(written(f"{heading},{PARTS}", f"x1,{RIGHT}")) == [("x1", 3)]


def test_options_name_the_student_and_version_columns():
    Path("two.yaml").write_text(
        Path("set.yaml").read_text().replace("y: 3", "y: 4").replace("k 4", "k 4, version 2")
    )
    file = written(f"Vorname,Nachname,Gruppe,{PARTS}", f"A,B,1,{RIGHT}", "C,D,2,2.5,1.5,-6")
    names = ["--student-column", "vorname", "--student-column", "Nachname"]
    assert scores("two.yaml", file, *names, "--version-column", "Gruppe") == [
        ("A B", 3),
        ("C D", 3),
    ]
    assert "--version-column" in refusal("two.yaml", file, *names)
    assert "Did you mean 'Vorname'?" in refusal(file, "--student-column", "Vornme")


def test_students_whose_names_are_a_spreadsheets_words_are_marked():
    rows = [f"{name},{RIGHT}" for name in ("Max,", "Min,", "Mean,Sok", "Student 1,")]
    assert len(scores(written(f"First name,Last name,{PARTS}", *rows))) == 4


def test_namesakes_are_no_repeat_and_a_resubmission_is_reported():
    assert "repeated" not in marked(CLASSES / "lecture-namesakes.csv")[1]
    rows, said = marked(CLASSES / "lecture-resubmitted.csv")
    assert "the latest counts (1) s001@uni.example" in said
    assert rows[0]["notes"].endswith("resubmitted.csv:2")


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("2026/10/05 9:14:03 AM GMT+1", "2026/10/05 1:02:03 PM GMT+1"),
        ("2026-09-10T09:00:00Z", "2026-10-09T08:00:00Z"),
        ("9/30/26 9:14", "10/1/26 8:00"),
        ("30.09.2026 09:14", "01.10.2026 08:00"),
        ("10/5/26 9:14", "10/6/26 8:00"),
        ("30 September 2026 9:14 AM", "1 October 2026 8:00 AM"),
    ],
)
def test_the_latest_counts_wherever_it_stands(earlier, later):
    rows = [f"{earlier},042,{NO_BIAS}", f"{later},42,{RIGHT}"]
    for order in (rows, rows[::-1]):
        assert scores(written(f"Timestamp,Student ID,{PARTS}", *order)) == [("42", 3)]


@pytest.mark.parametrize(
    ("top", "first", "second", "why"),
    [
        ("Timestamp,Name", "1/1/27 9:00,Wei Li", "1/1/27 9:30,Wei Li", "a name alone"),
        ("Date,Email", "9/10/26,a@u", "10/9/26,a@u", "no time says"),
        ("Date,Name,Student ID", "1/1/27,Wei Li,42", "1/2/27,Sam Li,42", "names or other ids"),
        ("Date,Email,Student ID", "1/1/27,a@u,42", "1/2/27,b@u,42", "names or other ids"),
    ],
)
def test_no_row_is_dropped_on_a_guess(top, first, second, why):
    rows, said = marked(written(f"{top},{PARTS}", f"{first},{RIGHT}", f"{second},{NO_BIAS}"))
    assert [row["score"] for row in rows] == ["3", "2"]
    assert why in said


def test_a_forms_response_number_and_an_empty_row_do_not_decide_which_counts():
    rows = [f"{n},1/1/27 9:0{n},a@u,{row}" for n, row in enumerate((FLIPPED, RIGHT, ",,"), 1)]
    assert scores(written(f"ID,Completion time,Email,{PARTS}", *rows)) == [("a@u", 3)]


def test_the_report_lists_who_handed_in_nothing():
    rows, said = marked(written(f"student,{PARTS}", f"Ann,{RIGHT}", "Bob", "Cy,-,N/A,"))
    assert "1 student: mean 100%" in said
    assert "left out of these figures (2) Bob, Cy" in said
    assert [(r["score"], r["notes"]) for r in rows[1:]] == [("0", "handed in nothing")] * 2
    assert "(1) Bob" in marked(written(f"student,{PARTS}", "Bob"))[1]


@pytest.mark.parametrize(
    "style",
    ["lecture ({})", "1({})", "1{}", "Q1{}", "1. ({}) Find it.", "Question 1 part {}", "({})"],
)
def test_parts_may_be_headed_as_the_paper_prints_them(style):
    top = ",".join(style.format(letter) for letter in "cba")
    assert scores(written(f"student,{top}", "Ann,-2,0.5,2.5")) == [("Ann", 3)]


def test_a_letter_in_brackets_is_a_position_and_after_a_dot_is_a_name():
    Path("set.yaml").write_text(
        "questions: [{id: own, parts: [{name: b, answer: 1}, {name: a, answer: 2}]},"
        " {parts: [{name: x, answer: 3}]}]"
    )
    assert scores(written("student,own (a),own (b),Question 2", "Ann,1,2,3")) == [("Ann", 3)]
    assert scores(written("student,own.a,own.b,2", "Ann,2,1,3")) == [("Ann", 3)]
    assert "no heading here" in refusal(written("student,own a,own b", "Ann,2,1"))


def test_the_report_stays_short_however_many_rows_are_odd():
    rows = [f"s{at // 2},{at},see over,1,extra" for at in range(200)]
    assert len(marked(written(f"student,{PARTS}", *rows))[1]) < 5_000
