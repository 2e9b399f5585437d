import csv
import io
import json
from pathlib import Path
from unittest.mock import ANY

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backprop_tutor.banks.bank import bank_of_topics
from backprop_tutor.topics.index import TOPICS
from tests.banks.support import REFERENCE
from tests.support import as_yaml, questions_from, run

SET = f"""title: Week 4
questions:
  - {{id: q1, problem: {REFERENCE}, parts: [f, e, dR/dz1, dR/dw11]}}
  - id: own
    parts:
      - {{name: a, answer: 1/3}}
      - {{name: v, answer: [0.5, -1]}}
"""
HEADINGS = ["student", "q1.f", "q1.e", "q1.dR/dz1", "q1.dR/dw11", "own.a", "own.v"]
ROWS = [
    ["Zoë", "2.5", "0.5", "-1", "-2", "1/3", "[0.5, -1]"],
    ["Ben", "2", "1", "-2", "-4", "0.3", "[0.5, 1]"],
    ["Chi", "2.5", "0.5", "-1", "-1", "see over", ""],
]
VERDICTS = {
    "Zoë": ["correct"] * 6,
    "Ben": ["wrong", "follow-through", "follow-through", "follow-through", "imprecise", "wrong"],
    "Chi": ["correct", "correct", "correct", "wrong", "unreadable", "blank"],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("set.yaml").write_text(SET, "utf-8")


def as_csv(rows=(HEADINGS, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def mark(text, *options, encoding="utf-8", questions="set.yaml"):
    Path("answers.csv").write_bytes(text.encode(encoding))
    return run("mark", questions, "answers.csv", *options)


def verdicts(ran):
    assert ran.code == 0, ran.err
    found = {}
    for record in json.loads(ran.out):
        found.setdefault(record["student"], []).append(record["verdict"])
    return found


def gradebook(text):
    assert mark(text, "-o", "grades.csv").code == 0
    with Path("grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def with_cell(column, cell):
    return as_csv([HEADINGS, [*ROWS[0][:column], cell, *ROWS[0][column + 1 :]], *ROWS[1:]])


def test_json_has_a_verdict_and_the_mistakes_for_each_part():
    ran = mark(as_csv(), "--json")
    assert verdicts(ran) == VERDICTS
    assert json.loads(ran.out)[15] == {
        "student": "Chi",
        "question": "q1",
        "part": "dR/dw11",
        "verdict": "wrong",
        "mistakes": ["input-omitted", "weight-for-input"],
        "answer": "-1",
        "marks": 0,
        "out_of": 1,
        "right": "∂R/∂w₁₁ = −2",
        "says": ANY,
        "working": [{"why": ANY, "line": "∂R/∂w₁₁ = ∂R/∂z₁ · x = −1 × 2 = −2"}],
        "practice": "backprop-tutor practice --mistake input-omitted",
        "identity": {"student": "Chi"},
    }


def test_the_gradebook_gives_credit_for_follow_through():
    zoe, ben, chi = gradebook(as_csv())
    assert [(row["score"], row["out_of"]) for row in (zoe, ben, chi)] == [
        ("6", "6"),
        ("4", "6"),
        ("3", "6"),
    ]
    assert [ben[heading] for heading in HEADINGS] == ["Ben", "0", "1", "1", "1", "0.5", "0.5"]
    assert ben["follow_through"] == "q1.e, q1.dR/dz1, q1.dR/dw11"
    assert (chi["mistakes"], chi["to_check"]) == (
        "q1.dR/dw11: input-omitted or weight-for-input",
        "own.a: unreadable",
    )


def test_the_report_puts_the_costliest_mistake_and_part_first():
    more = [[name, *ROWS[2][1:5], "1/3", "[0.5, -1]"] for name in ("Dee", "Eve")]
    lines = [
        " ".join(line.split()) for line in mark(as_csv([HEADINGS, *ROWS, *more])).out.split("\n")
    ]
    assert (
        lines[lines.index("Mistakes that cost most") + 2] == "3 3 left out the input input-omitted"
    )
    assert lines[lines.index("Parts that cost most") + 2] == "3 0 q1.dR/dw11 left out the input (3)"


def decimal_commas(row):
    return [cell.replace(",", ";").replace(".", ",") for cell in row]


SAVED_AS = {
    "bom": "\ufeff" + as_csv(),
    "lf": as_csv(lineterminator="\n"),
    "cr": as_csv(lineterminator="\r"),
    "tabs": as_csv(delimiter="\t"),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "decimal commas": as_csv([HEADINGS, *map(decimal_commas, ROWS)], delimiter=";"),
    "sep line": "sep=;\r\n" + as_csv(delimiter=";"),
    "title and blank rows": as_csv([["Week 4; marks, student"], [], HEADINGS, [""] * 7, *ROWS, []]),
    "capitals": as_csv([[heading.upper() for heading in HEADINGS], *ROWS]),
    "padded": as_csv([[f" {cell}\xa0" for cell in row] for row in (HEADINGS, *ROWS)]),
    "columns reversed": as_csv([row[::-1] for row in (HEADINGS, *ROWS)]),
    "two files joined": as_csv([HEADINGS, ROWS[0], HEADINGS, *ROWS[1:]]),
    "kept as text": as_csv().replace("1/3", "'1/3").replace(",0.3,", ',"=""0.3""",'),
    "fenced": f"```csv\n{as_csv()}```\n",
    "markdown": "".join(f"| {' | '.join(row)} |\n" for row in (HEADINGS, [":--"] * 7, *ROWS)),
    "units": as_csv([HEADINGS, ["", *"------"], *ROWS]),
    "points": as_csv([HEADINGS, ["  Points Possible", *"111111"], *ROWS]),
    "totals": as_csv([HEADINGS, *ROWS, ["Total", *"712345"], ["Class average", *"212345"]]),
    "footer": as_csv([HEADINGS, *ROWS, ["Exported on 2 January"], ["(3 rows)"]]),
    "online form": as_csv(
        [
            ["Timestamp", "Student name", *(f"{name} (3 figures)" for name in HEADINGS[1:]), ""],
            *(["2027/01/02 10:00", *row, ""] for row in ROWS),
        ]
    ),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_gives_the_same_marks_however_it_was_saved(way):
    assert verdicts(mark(SAVED_AS[way], "--json")) == VERDICTS


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_excels_own_encodings_are_read(encoding):
    assert verdicts(mark(as_csv(delimiter="\t"), "--json", encoding=encoding)) == VERDICTS


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (as_csv(), "utf-32", "answers.csv is not text"),
        ("", "utf-8", "is empty"),
        (as_csv([HEADINGS]), "utf-8", "has no students"),
        (as_csv(ROWS), "utf-8", "no heading here names a part"),
        ("Who,q1.f\nBen,2", "utf-8", "--student-column. Choose from: Who"),
        ("student,q7.x\nBen,2", "utf-8", "no heading here names a part"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_marked_names_the_cause_and_writes_nothing(text, encoding, cause):
    ran = mark(text, "-o", "grades.csv", "--json", encoding=encoding)
    assert (ran.code, ran.out) == (1, "")
    assert cause in ran.err
    assert not Path("grades.csv").exists()


def test_a_repeated_or_nameless_student_is_reported_and_still_marked():
    ran = mark(as_csv([HEADINGS, *ROWS, ["ben ", *ROWS[0][1:]], ["", *ROWS[0][1:]]]), "--json")
    assert verdicts(ran) == VERDICTS | {"ben": ["correct"] * 6, "": ["correct"] * 6}
    assert "answers.csv:5: the student ben is repeated from answers.csv:3" in ran.err
    assert "answers.csv:6: this row names no student" in ran.err


def test_an_unmatched_column_and_a_part_with_no_column_are_reported():
    ran = mark(as_csv().replace("q1.dR/dw11", "q1.dR/dw1"), "--json")
    assert "'q1.dR/dw1' matches no part, and is not marked. Did you mean 'q1.dR/dw11'?" in ran.err
    assert "no column for q1.dR/dw11" in ran.err
    assert [student[3] for student in verdicts(ran).values()] == ["blank"] * 3
    zoe = gradebook(as_csv().replace("q1.dR/dw11", "q1.dR/dw1"))[0]
    assert (zoe["score"], zoe["out_of"], zoe["q1.dR/dw11"]) == ("5", "5", "")


def test_brackets_that_may_stand_for_a_minus_sign_are_not_marked_wrong():
    assert verdicts(mark(with_cell(4, "(2)"), "--json"))["Zoë"][3] == "unreadable"


def test_a_repeated_column_is_not_guessed_between():
    ran = mark("student,q1.f,q1.f\nA,2.5,2.5\nB,,2.5\nC,2.5,2", "--json")
    assert [student[0] for student in verdicts(ran).values()] == [
        "correct",
        "correct",
        "unreadable",
    ]
    assert "more than one column for q1.f" in ran.err


def test_parts_that_differ_only_in_case_keep_their_own_columns():
    Path("set.yaml").write_text(
        "questions: [{parts: [{name: s, answer: 1}, {name: S, answer: 2}]}]"
    )
    assert verdicts(mark("student,q1.S,q1.s\nA,2,1", "--json")) == {"A": ["correct"] * 2}


@pytest.mark.parametrize(
    "cell",
    ["03-Jan", "Jan-03", "01/03/2027", "1/3/27", "2027-01-03 00:00:00", "01. Mär", "03.01.27"],
)
def test_a_fraction_that_became_a_date_is_not_marked_wrong(cell):
    ran = mark(with_cell(5, cell), "--json")
    assert verdicts(ran)["Zoë"] == ["correct"] * 4 + ["unreadable", "correct"]
    assert "date" in ran.err


@pytest.mark.parametrize(
    "cell",
    ["1/0", "9^9^9^9", "(10^100)^50", "(" * 500, "7" * 200_000, "#NAME?", "\0", "[/2]", "a\nb"],
    ids=len,
)
def test_one_bad_cell_spoils_nothing_else(cell):
    found = verdicts(mark(with_cell(5, cell), "--json"))
    assert found["Zoë"].pop(4) in ("unreadable", "blank")
    assert found == VERDICTS | {"Zoë": ["correct"] * 5}


@pytest.mark.parametrize("row", ["Al,2,5,0.5,-1,-2,1/3,[0.5 -1]", 'Al,"2,0.5,-1,-2,1/3,[0.5 -1]'])
def test_a_broken_row_is_never_marked_wrong_and_spares_the_rows_below(row):
    ran = mark(as_csv().replace("Zoë", f"{row}\r\nZoë"), "--json")
    found = verdicts(ran)
    assert set(found.pop("Al")) <= {"unreadable", "correct"}
    assert found == VERDICTS
    assert "answers.csv:2: the row has" in ran.err


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "a;=1+1", '"=1'])
def test_no_name_becomes_a_spreadsheet_formula(name):
    written = gradebook(with_cell(0, name))[0]["student"]
    assert written.replace("'", "") == name.strip()
    assert not any(cell.lstrip('"').startswith(tuple("=+-@")) for cell in written.split(";"))


def test_a_name_stays_text_on_the_screen():
    out = mark(with_cell(0, "[bold]x[/2]\x1b[31m")).out
    assert "[bold]x[/2]" in out
    assert "\x1b" not in out


def test_a_gradebook_replaces_a_file_only_when_told_and_never_the_answers():
    Path("grades.csv").write_text("mine")
    assert "already exists" in mark(as_csv(), "-o", "grades.csv").err
    assert Path("grades.csv").read_text() == "mine"
    assert mark(as_csv(), "-o", "grades.csv", "--force").code == 0
    assert "Ben,4,6" in Path("grades.csv").read_text("utf-8")
    assert mark(as_csv(), "-o", "answers.csv", "--force").code == 1
    assert Path("answers.csv").read_bytes() == as_csv().encode()


def keys_as_rows(questions):
    pairs = [(question, part) for question in questions for part in question.parts]
    return [f"{q.id}.{part.name}" for q, part in pairs], [q.key(part) for q, part in pairs]


def test_the_answer_sheet_filled_with_the_keys_gets_full_marks_in_every_topic():
    questions = list(bank_of_topics(list(TOPICS), None, 2 * len(TOPICS), seed=3).questions())
    Path("set.yaml").write_text(as_yaml(questions), "utf-8")
    assert run("export", "set.yaml", "--format", "answer-sheet", "-o", "sheet.csv").code == 0
    filled = Path("sheet.csv").read_text("utf-8") + as_csv([["A", *keys_as_rows(questions)[1]]])
    ran = mark(filled, "--json")
    assert set(verdicts(ran)["A"]) == {"correct"}
    assert "answers.csv" not in ran.err


def test_a_handout_is_refused_where_its_keys_cannot_be_found():
    moved = (
        f"questions: [{{problem: {REFERENCE}, steps: [{{name: e, formula: f - y}}], parts: [e]}}]"
    )
    for text in (SET, moved):
        Path("handout.yaml").write_text(as_yaml(questions_from(text), with_answers=False), "utf-8")
        ran = mark(as_csv(), questions="handout.yaml")
        assert ran.code == 1
        assert "handout" in ran.err.replace("handout.yaml", "")


@pytest.mark.parametrize(
    ("cells", "marks"),
    [
        ("3,0,0", ["imprecise", "follow-through", "follow-through"]),
        ("4,-1,4", ["wrong", "follow-through", "follow-through"]),
        ("0,0,0", ["wrong", "wrong", "wrong"]),
        ("2.5,0,0", ["correct", "wrong", "wrong"]),
    ],
)
def test_a_nought_earns_what_the_answer_before_it_did_and_is_blamed_on_no_rule(cells, marks):
    Path("set.yaml").write_text(f"questions: [{{problem: {REFERENCE}, parts: [f, e, dR/dw11]}}]")
    ran = mark(f"student,q1.f,q1.e,q1.dR/dw11\nA,{cells}", "--json")
    assert verdicts(ran) == {"A": marks}
    assert json.loads(ran.out)[-1]["mistakes"] == []


def test_an_imprecise_answer_earns_half_as_in_an_exam_and_is_followed_through():
    Path("set.yaml").write_text(
        "questions: [{steps: [{name: h, formula: -1/sqrt(5.01)}, {name: y, formula: 2*h + 1},"
        " {name: t, formula: 2/3}]}]"
    )
    (row,) = gradebook("student,q1.h,q1.y,q1.t\nA,-0.45,0.10,0.67")
    assert [row[name] for name in ("q1.h", "q1.y", "q1.t", "score")] == ["0.5", "1", "0.5", "2"]
    assert "Score: 2 of 3" in run("exam", "set.yaml", typed="-0.45\n0.10\n0.67\n").out


@pytest.mark.parametrize("cell", ["-", "—", "N/A", "n.a.", "idk", "I don't know", "?", "(blank)"])
def test_a_way_of_saying_nothing_is_a_blank(cell):
    assert verdicts(mark(with_cell(5, cell), "--json"))["Zoë"][4] == "blank"


def test_an_option_that_reads_like_a_blank_is_still_an_answer():
    Path("set.yaml").write_text("questions: [parts: [{name: c, options: [One, None], answer: B}]]")
    assert verdicts(mark("student,q1.c\nA,none", "--json")) == {"A": ["correct"]}


@pytest.mark.parametrize(("cell", "verdict"), [("46390", "unreadable"), ("46391", "wrong")])
def test_a_fraction_that_became_a_days_number_is_told_from_a_wrong_answer(cell, verdict):
    assert verdicts(mark(with_cell(5, cell), "--json"))["Zoë"][4] == verdict


def test_any_text_below_the_headings_is_marked_or_refused():
    @settings(max_examples=40)
    @given(st.text(",;\"\r\n\t 01./-[]e='\0é%", max_size=40))
    def check(text):
        ran = mark(as_csv([HEADINGS, ROWS[0]]) + text, "--json")
        assert verdicts(ran)["Zoë"] == VERDICTS["Zoë"]

    check()


def test_a_key_that_the_class_outvotes_is_named():
    def notices(*answers):
        rows = ([f"s{at}", *ROWS[0][1:5], a, ROWS[0][6]] for at, a in enumerate(answers))
        return " ".join(mark(as_csv([HEADINGS, *rows])).err.split())

    assert "For own.a, more students agree" in notices("2/3", "0.667", "0.6667", "1/3")
    assert "agree" not in notices("2/3", "5", "6", "1/3")
    assert "agree" not in notices(*["2/3", "1/3"] * 3)


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [("79,510", "correct"), ("79.510", "correct"), ("79 510", "correct"), ("79,511", "wrong")],
)
def test_thousands_are_read_where_decimals_take_a_comma(typed, verdict):
    Path("set.yaml").write_text(
        "questions: [{id: q, parts: [{name: n, type: count, answer: 79510}]}]"
    )
    assert verdicts(mark(f"Email Address;q.n\ns1;{typed}\n", "--json")) == {"s1": [verdict]}
