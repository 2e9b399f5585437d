"""A class is marked only against the numbers that it was handed."""

import json
import re
from pathlib import Path

import pytest

from tests.support import questions_from, run

BANK = """seed: 7
questions:
  - id: q
    text: R = {a}·w². Find its gradient at {w=}.
    variables: {a: [2, 3, 4], w: {from: 1, to: 5}}
    steps: [{name: g, formula: 2*a*w}]
"""
SETS = ["w-v1.yaml", "w-v2.yaml", "w-v3.yaml"]
KEYS = (12, 16, 6)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bank.yaml").write_text(BANK, "utf-8")
    assert run("export", "bank.yaml", "--variants", 3, "-o", "w.yaml").code == 0


def mark(sets, versions="123", heading="version", *options):
    rows = [
        f"s{at},{version},{key}"
        for at, (version, key) in enumerate(zip(versions, KEYS, strict=False))
    ]
    Path("answers.csv").write_text("\n".join([f"student,{heading},q.g", *rows]))
    return run("mark", *sets, "answers.csv", "--json", *options)


def verdicts(ran):
    assert ran.code == 0, ran.err
    return [record["verdict"] for record in json.loads(ran.out)]


@pytest.mark.parametrize(
    ("versions", "heading"),
    [
        ("123", "Variant"),
        ("123", "Exam version"),
        ("123", "Which paper did you sit?"),
        ("ABC", "version"),
        (["v1", "Version 02", "3.0"], "version"),
    ],
)
def test_each_student_is_marked_against_the_version_that_they_sat(versions, heading):
    assert verdicts(mark(SETS[::-1], versions, heading)) == ["correct"] * 3


@pytest.mark.parametrize(
    ("sets", "heading", "cause"),
    [
        (["bank.yaml"], "version", "bank.yaml is a bank"),
        (SETS, "room", "no column says which version"),
        (SETS[:2], "version", "answers.csv:4: this student sat version 3"),
        (SETS[:1], "Exam version", "answers.csv:3: this student sat version 2"),
        ([*SETS, "copy.yaml"], "version", "both version 1"),
        ([], "version", "Name the set"),
    ],
)
def test_where_the_numbers_cannot_be_known_it_stops_and_names_the_cause(sets, heading, cause):
    Path("copy.yaml").write_bytes(Path(SETS[0]).read_bytes())
    ran = mark(sets, "123", heading)
    assert (ran.code, ran.out) == (1, "")
    assert cause in ran.err


def test_the_option_names_the_version_of_a_whole_file():
    assert verdicts(mark(SETS, "x", "room", "--variant", 1)) == ["correct"]


@pytest.mark.parametrize("named", "3?")
def test_answers_that_fit_another_version_are_flagged(named):
    ran = mark(SETS, ["1", named, "3"])
    assert verdicts(ran) == ["correct", "unreadable", "correct"]
    assert "answers.csv:3: these answers fit version 2" in ran.err


def test_a_wrong_answer_that_fits_no_version_is_just_wrong():
    assert verdicts(mark(SETS[1:], "22")) == ["wrong", "correct"]


@pytest.mark.parametrize("options", ["-o p.pdf", "-o p.xml", "-o p.zip", "-o p.yaml --no-answers"])
def test_a_paper_leaves_sets_that_mark_the_same_after_the_bank_is_edited(options):
    said = run("export", "bank.yaml", "--variants", 3, *options.split()).err
    Path("bank.yaml").write_text(BANK.replace("to: 5", "to: 6"), "utf-8")
    sets = sorted(Path().glob("p-*.set.yaml"))
    assert f"Keep {sets[0]}" in said
    assert verdicts(mark(sets)) == ["correct"] * 3


def test_a_printed_quiz_leaves_its_set_in_the_data_folder(home):
    ran = run("export", "bank.yaml", "--format", "moodle")
    (kept,) = home.glob("sets/*.set.yaml")
    assert str(kept) in ran.err
    (question,) = questions_from(kept.read_text("utf-8"))
    assert re.search(rf"NUMERICAL:={question.key(question.parts[0])}:", ran.out)


def test_a_set_needs_no_second_copy_and_another_papers_set_is_never_replaced():
    run("export", SETS[0], "-o", "quiz.xml")
    assert not list(Path().glob("*.set.yaml"))
    for seed, code in ((7, 0), (7, 0), (8, 1)):
        assert run("export", "bank.yaml", "--seed", seed, "-o", "p.xml").code == code
        Path("p.xml").unlink(missing_ok=True)
    assert verdicts(mark(["p.xml.set.yaml"], "1")) == ["correct"]


def test_among_many_versions_one_wrong_answer_is_no_sign_of_another():
    assert run("export", "bank.yaml", "--variants", 30, "-o", "m.yaml").code == 0
    assert verdicts(mark(sorted(Path().glob("m-v*.yaml")), "11")) == ["correct", "wrong"]
