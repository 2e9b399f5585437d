"""A roster gives each student a paper, which is frozen in one set."""

import csv
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

from backprop_tutor.banks.sets.class_set import ClassSet
from tests.classroom.support import BANK, CLASS, keys_of, marked, refusal, set_for, written
from tests.support import run

pytestmark = pytest.mark.usefixtures("in_a_folder")

ROSTERS = {
    "canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (77)\n"
        "    Points Possible,,,,,10.00\n"
        '"Lovelace, Ada",51,001001,ada,A,9\n"Núñez, Ben",52,001002,ben,B,8\n'
    ).encode(),
    "moodle": (
        "First name,Last name,ID number,Email address,Groups\n"
        "Ada,Lovelace,1001,ada@example.edu,A\nBen,Núñez,1002,ben@example.edu,B\n"
    ).encode("utf-8-sig"),
    "blackboard": (
        "Last Name\tFirst Name\tUsername\tStudent ID\tLast Access\r\n"
        "Lovelace\tAda\tada\t1001\t2026-09-01\r\nNúñez\tBen\tben\t1002\t2026-09-02\r\n"
    ).encode("utf-16"),
    "brightspace": b"OrgDefinedId,Username,End-of-Line Indicator\n#1001,#ada,#\n#1002,#ben,#\n",
    "by hand": (
        "CS5100 class list;;\n\nNo.;Name;Student number\n1;Ben Núñez;1002\n2;Ada Lovelace;1001\n"
        "3;Ada Lovelace;1001\n;;\nTotal;;\n"
    ).encode("cp1252"),
    "no heading": b"1001\n1002\n",
}


def questions_in(path="set.yaml"):
    return [paper["questions"] for paper in yaml.safe_load(Path(path).read_text("utf-8"))["papers"]]


@pytest.mark.parametrize("kind", ROSTERS)
def test_a_paper_depends_on_the_students_id_and_not_on_the_rosters_layout(kind):
    set_for(*CLASS)
    wanted = keys_of("1001"), keys_of("1002")
    Path("class.csv").write_bytes(ROSTERS[kind])
    ran = run("export", "bank.yaml", "--roster", "class.csv", "-o", "set.yaml", "--force")
    assert "each of 2 students" in ran.err
    assert (keys_of("1001"), keys_of("1002")) == wanted
    assert wanted[0] != wanted[1]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["Name", "Wei Li", "Wei Li"], "class.csv:3: Wei Li cannot be told from"),
        (["Name,ID", "Ann,7", "Bob,7"], "class.csv:3: Bob (7) cannot be told from"),
        (["Matrikel,Fach", "1,ML"], "--student-column: Matrikel, Fach"),
        (["Name,Email"], "lists no students"),
    ],
)
def test_a_roster_that_does_not_tell_students_apart_is_refused(lines, message):
    assert message in set_for(*lines).err
    assert not Path("set.yaml").exists()


def test_a_column_with_another_heading_can_be_named():
    set_for("Matrikel,Fach", "1001,ML", options=["--student-column", "Matrikel"])
    assert keys_of("1001")


def test_a_late_student_is_added_and_the_rest_are_kept_though_the_bank_has_changed():
    set_for(*CLASS)
    before = questions_in()
    edited = BANK.replace("to: 99}", "to: 50}")
    ran = set_for(CLASS[0], "Aaron Late,999,al@example.edu", *CLASS[1:], bank=edited)
    assert "Added Aaron Late (999)" in ran.err
    assert questions_in()[:-1] == before
    assert "with a paper for everyone" in set_for(*CLASS).err
    ran = set_for(*CLASS, "Zed,5,z@example.edu", bank="questions: [{topic: adam}]")
    assert "with other questions or marks" in ran.err
    assert len(questions_in()) == 4


def test_drawing_afresh_with_one_more_student_changes_nobody_elses_paper():
    set_for(*CLASS)
    before = questions_in()
    set_for(CLASS[0], "Aaron Late,999,al@example.edu", *CLASS[1:], options=["--force"])
    assert questions_in()[1:] == before


@pytest.mark.parametrize("command", ["practice", "exam"])
@pytest.mark.parametrize("who", ["1002", "BEN@example.edu", "nunez, ben"])
def test_a_student_sits_their_own_paper(command, who):
    set_for(*CLASS)
    typed = "\n".join(keys_of("1002")) + "\n"
    shown = run(command, "set.yaml", "--student", who, typed=typed).out
    assert "100%" in shown if command == "exam" else shown.count("Correct") == typed.count("\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("exam set.yaml", "Add --student ID"),
        ("practice set.yaml --student 77", "no paper for '77'"),
        ("practice bank.yaml --student 1001", "exported with --roster"),
        ("export set.yaml -o quiz.xml", "--variants"),
        ("export set.yaml -o other.yaml --roster class.csv", "are fixed"),
        ("export bank.yaml --roster class.csv", "Name a file"),
        ("export bank.yaml --roster class.csv -o class.csv --force", "being exported"),
    ],
)
def test_what_cannot_be_done_is_refused_with_a_cure(arguments, message):
    set_for(*CLASS)
    ran = run(*arguments.split())
    assert ran.code == 1
    assert message in ran.err


def test_a_fault_in_one_paper_is_given_with_its_line_and_a_short_set_is_refused():
    set_for(*CLASS)
    assert "each of 3 students" in run("bank", "check", "set.yaml").out
    lines = Path("set.yaml").read_text("utf-8").splitlines()
    at = max(at for at, line in enumerate(lines) if line.strip().startswith("level:"))
    written(*lines[:at], "    level: 9", *lines[at + 1 :], name="set.yaml")
    assert f"set.yaml:{at + 1}: level" in run("bank", "check", "set.yaml").err
    written(*lines[:-5], name="set.yaml")
    assert "cut short" in run("exam", "set.yaml", "--student", "1001").err


@pytest.mark.skipif(not find_spec("typst"), reason="needs the pdf extra")
def test_each_pdf_has_its_students_name_and_numbers():
    from pypdf import PdfReader

    set_for(*CLASS)
    assert run("export", "set.yaml", "--no-answers", "-o", "papers/w.pdf").code == 0
    assert len(list(Path("papers").iterdir())) == 3
    text = " ".join(page.extract_text() for page in PdfReader("papers/w-Ben-Núñez-1002.pdf").pages)
    papers = ClassSet.at(Path("set.yaml"))
    *_, own = papers.bank(papers.paper_of("1002")).questions()
    assert all(words in text for words in ("Ben Núñez", "1002", own.text))
    assert not any(words in text for words in ("Ada", "giveaway", "backprop", "level"))


def test_a_table_is_marked_against_each_students_paper_under_the_papers_headings():
    set_for(*CLASS)
    count = len(keys_of("1001"))
    headings = [*(f"1({letter})" for letter in "abcdefghij"[: count - 1]), "2"]
    rows = [
        ["Email,Name", *headings],
        ["ADA@example.edu,Ada", *keys_of("1001")],
        ["ben@example.edu,Chi Wu", *keys_of("1002")],
        ["other@example.edu,Chi Wu", *keys_of("1003")],
    ]
    grades, said = marked(written(*map(",".join, rows)))
    assert [(row["Student ID"], row["Name"], row["score"]) for row in grades] == [
        ("1001", "Ada Lovelace", str(count)),
        ("1002", "Ben Núñez", "0"),
        ("1003", "Chi Wu", "0"),
    ]
    assert "answers.csv:3: Chi Wu could be any of Ben Núñez (1002), Chi Wu (1003)" in said
    assert "answers.csv:4: Chi Wu is not on the roster" in said


def test_the_answer_sheet_lists_the_class_and_anothers_answers_are_flagged():
    set_for(*CLASS)
    run("export", "set.yaml", "-o", "sheet.csv")
    top, ada, ben, chi = csv.reader(Path("sheet.csv").read_text("utf-8-sig").splitlines())
    rows = [top, ada + keys_of("1002"), ben + keys_of("1002"), chi]
    grades, said = marked(written(*map(",".join, rows)))
    assert "fit the paper of Ben Núñez" in grades[0]["notes"]
    assert grades[1]["score"] == grades[1]["out_of"]
    assert "Handed in nothing, and left out of these figures (1) Chi Wu" in said
    assert "Name no version" in refusal("answers.csv", "--variant", "2")
