"""Workbooks, zips, folders and encodings."""

from datetime import date, datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from backprop_tutor.banks.reading.text_files import as_text
from backprop_tutor.classroom.reading import archives
from tests.classroom.support import (
    CLASSES,
    NO_BIAS,
    PARTS,
    RIGHT,
    marked,
    refusal,
    scores,
    written,
)

pytestmark = pytest.mark.usefixtures("lecture")

NAMES = [("José Müller", 3), ("Zoë Brontë", 2), ("Sam Lee", 2)]
EMAILS = [("s001@uni.example", 3), ("s002@uni.example", 2), ("s003@uni.example", 2)]
TOP = ["student", *PARTS.split(",")]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("windows-1252.csv", NAMES),
        ("form.xlsx", NAMES),
        ("form.csv.zip", EMAILS),
        ("split-names.csv", NAMES),
        ("student-number.csv", [("00100001", 3), ("00100002", 2), ("00100003", 2)]),
        ("empty-name-column.csv", NAMES),
        ("namesakes.csv", [(f"Wei Zhang ({email})", score) for email, score in EMAILS[:2]]),
        ("paper-headings.csv", EMAILS),
        ("resubmitted.csv", [("s001@uni.example", 3), ("s002@uni.example", 3)]),
    ],
)
def test_a_forms_own_download_is_marked_with_the_right_identities(name, expected):
    assert scores(CLASSES / f"lecture-{name}") == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["R = k·ReLU(w)", "`∂E/∂o = a_o * (1 - a_o)`", "½·w²×η", "é", ""])
def test_short_maths_is_never_taken_for_windows_1252(text, encoding):
    assert as_text(text.encode(encoding), "page") == text


def workbook(**sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save("answers.xlsx")
    return "answers.xlsx"


def test_a_workbooks_visible_sheets_are_read_with_numbers_as_they_show():
    rows, said = marked(
        workbook(
            notes=[["Read me"]],
            monday=[[], ["Week 4"], TOP, [100001, 2.5, 0.7 - 0.2, -2]],
            friday=[TOP, [100002, 2, 1, -4]],
            hidden=[TOP, ["old", 1, 1, 1]],
        )
    )
    assert [(row["student"], row["score"]) for row in rows] == [("100001", "3"), ("100002", "2")]
    assert "answers.xlsx[notes]" in said


@pytest.mark.parametrize("cell", [date(2027, 1, 2), datetime(2027, 2, 1), "#NAME?"])
def test_what_a_workbook_made_of_an_answer_is_listed_with_the_students_name(cell):
    (row,), said = marked(workbook(one=[TOP, ["Ann", 2.5, cell, -2]]))
    assert row["to_check"] == "lecture.e: unreadable"
    assert "Ann, answers.xlsx:2, lecture.e:" in said
    assert "Put back what the student typed" in said


def test_a_stray_far_cell_is_refused_before_memory_is_taken():
    book = Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save("vast.xlsx")
    assert "1,048,576 rows by 16,384 columns" in refusal("vast.xlsx")


def zipped(files):
    with ZipFile("answers.zip", "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return "answers.zip"


def test_a_zips_tables_are_read_and_nothing_is_unpacked_to_disk():
    files = {
        "../a.csv": f"student,{PARTS}\nAnn,{RIGHT}",
        "b/b.xlsx": Path(workbook(one=[TOP, ["Bob", 2, 1, -4]])).read_bytes(),
        "__MACOSX/._a.csv": "\0\0\0",
        "scan.pdf": "%PDF",
    }
    assert scores(zipped(files)) == [("Ann", 3), ("Bob", 2)]
    assert "answers.zip/scan.pdf is not a hand-in file" in marked("answers.zip")[1]
    assert not Path("../a.csv").exists()


def test_a_zip_past_the_limits_or_damaged_is_refused(monkeypatch):
    assert "a zip inside a zip" in refusal(zipped({"inner.zip": ""}))
    assert "holds no hand-in file, CSV" in refusal(zipped({"scan.pdf": ""}))
    Path("answers.zip").write_bytes(Path("answers.zip").read_bytes()[:30])
    assert "damaged" in refusal("answers.zip")
    monkeypatch.setattr(archives, "MOST_UNPACKED_MB", 1)
    assert "limit" in refusal(zipped({"a.csv": " " * 2**21}))


def test_a_folder_is_read_without_its_blank_sheet_or_an_old_gradebook():
    written(f"student,{PARTS}", f"Ann,{RIGHT}", name="in/a.csv")
    written(f"Student;{PARTS.replace(',', ';')}", "Bob;2,5;0,5;-2", name="in/b.csv")
    written(f"student,{PARTS}", name="in/sheet.csv")
    late = written(f"student,{PARTS}", f"Cy,{NO_BIAS}", name="late.csv")
    assert scores("in", late) == [("Ann", 3), ("Bob", 3), ("Cy", 2)]
    Path("grades.csv").rename("in/grades.csv")
    assert scores("in") == [("Ann", 3), ("Bob", 3)]
    assert "is a gradebook" in refusal("in/grades.csv")


def test_files_that_hold_different_parts_are_joined():
    first = written("Email,lecture.f", "a@u,2.5", "b@u,2.5", name="first.csv")
    second = written("E-mail address,lecture.e,lecture.dR/dw11", "A@u,0.5,-2", name="second.csv")
    rows, said = marked(first, second)
    assert [(row["score"], row["out_of"]) for row in rows] == [("3", "3"), ("1", "3")]
    assert "first.csv:3: this student's file has no column for lecture.e" in said
    assert "more than once" not in said
