"""What `exam` and `mark` give for the same answers to a set with marks."""

import csv
import re

import pytest

from backprop_tutor.banks.loading import load_bank
from tests.exports.test_authors_text import LECTURE
from tests.exports.test_marks import OLD_SET, UNEVEN
from tests.support import keys, run

MATRIX = """
questions:
- variables: {x: 3}
  steps:
  - {name: a, formula: 2*x}
  - {name: p, formula: a + 1}
  - {name: q, formula: x/7}
  - {name: r, formula: x - 3}
  - {name: s, formula: x + 9}
  parts: [a, {name: M, cells: [[p, q], [r, s]], marks: 8}]
"""


def scores(tmp_path, source, answers=None):
    """From `exam`, and from `mark`."""
    bank, frozen, sheet, grades = (
        tmp_path / name for name in ("b.yaml", "s.yaml", "a.csv", "g.csv")
    )
    bank.write_text(source, "utf-8")
    run("export", bank, "-o", frozen)
    questions = list(load_bank(frozen).questions())
    answers = answers or keys(questions).splitlines()
    with sheet.open("w", newline="", encoding="utf-8") as file:
        headings = [
            f"{question.id}.{part.name}" for question in questions for part in question.parts
        ]
        csv.writer(file).writerows([["student", *headings], ["Ada", *answers]])
    run("mark", frozen, sheet, "-o", grades)
    (row,) = csv.DictReader(grades.read_text("utf-8-sig").splitlines())
    shown = run("exam", frozen, typed="\n".join(answers) + "\n").out
    return re.search(r"Score: (\S+) of (\S+)", shown).groups(), (row["score"], row["out_of"])


def test_the_keys_earn_the_total_that_the_exports_state(tmp_path):
    assert scores(tmp_path, UNEVEN) == (("9.5", "9.5"),) * 2


def test_a_set_of_format_1_keeps_a_mark_for_each_part(tmp_path):
    parts = str(sum(len(question.parts) for question in load_bank(OLD_SET).questions()))
    assert scores(tmp_path, OLD_SET.read_text("utf-8")) == ((parts, parts),) * 2


@pytest.mark.parametrize(
    ("a", "matrix", "score"),
    [
        ("6", "[7, 0.429; 0, 99]", "7"),
        ("6", "[7, 0.43; 0, 12]", "8"),
        ("6", "[7, 0.43; 5, 99]", "4"),
        ("10", "[11, 0.429; 0, 99]", "6"),
        ("6", "[0, 0; 0, 0]", "1"),
    ],
)
def test_each_entry_of_a_matrix_earns_its_share(tmp_path, a, matrix, score):
    assert scores(tmp_path, MATRIX, [a, matrix]) == ((score, "9"),) * 2


def test_an_exam_takes_its_instructions_and_time_from_the_paper():
    shown = " ".join(run("exam", LECTURE).out.split())
    assert "Calculators are allowed." in shown
    assert "You have 50 minutes." in shown
