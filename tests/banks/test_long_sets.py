"""A long exported set is read an entry at a time, and gives what reading it whole gives."""

from functools import cache

import pytest

from backprop_tutor.banks.reading.faults import FaultyFile
from backprop_tutor.banks.sets.long_sets import FEWEST_ENTRIES, long_set
from tests.support import as_yaml, bank_from, keys, questions_from, run

LAST = f"- id: q{FEWEST_ENTRIES}\n"


@cache
def exported():
    bank = f"""
        notation: {{f: yhat}}
        questions:
        - {{topic: gd-step, count: {FEWEST_ENTRIES - 2}}}
        - {{topic: layers, level: 2, marks: 7, calculator: true}}
        - {{topic: momentum, level: 1}}"""
    return as_yaml(questions_from(bank))


def assert_as_if_read_whole(text):
    lazy, whole = long_set(text, "bank.yaml"), bank_from(text)
    assert as_yaml(lazy.questions()) == as_yaml(whole.questions())
    assert lazy.narrowed(["layers"], 2, None).kept == whole.narrowed(["layers"], 2, None).kept
    assert (lazy.title, lazy.seed, lazy.notation) == (whole.title, whole.seed, whole.notation)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_it_gives_the_same_questions(newline):
    assert_as_if_read_whole(exported().replace("\n", newline))


def test_an_entry_may_use_an_earlier_ones_anchor():
    text = exported().replace("- id: q1\n", "- id: q1\n  marks: &worth 9\n")
    assert_as_if_read_whole(text.replace(LAST, f"{LAST}  marks: *worth\n"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (LAST, f"{LAST}  count: 3\n"),
        (LAST, "- id: Q1\n"),
        (LAST, f"- topic: forward\n{LAST}"),
        (LAST, f"# A comment.\n{LAST}"),
        ("questions:\n", "questions:\n  - topic: forward\n"),
        ("format: 1", "format: 99"),
    ],
)
def test_any_other_layout_is_left_to_be_read_whole(old, new):
    assert long_set(exported().replace(old, new), "bank.yaml") is None


def test_a_fault_is_reported_with_its_line_when_it_is_reached(tmp_path):
    text = exported().replace(LAST, f"{LAST}  marks: many\n")
    with pytest.raises(FaultyFile) as read_whole:
        bank_from(text)
    file = tmp_path / "bank.yaml"
    file.write_text(text, encoding="utf-8")
    ran = run("practice", file, typed=keys(questions_from(exported())))
    assert f"{FEWEST_ENTRIES - 1} of {FEWEST_ENTRIES} in the set" in ran.out
    assert ran.code != 0
    assert str(read_whole.value) in ran.err
    assert run("progress", "--csv", tmp_path / "log.csv").code == 0
    assert "layers" in (tmp_path / "log.csv").read_text(encoding="utf-8")
