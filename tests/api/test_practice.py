import subprocess
import sys

import pytest

import backprop_tutor as tutor
from tests.api.support import practised
from tests.support import drawn, keys, run

BANK = {"questions": [{"text": "Add 2 and 2.", "parts": [{"name": "a", "answer": 4}]}]}


def test_it_is_the_commands_sitting():
    typed = keys(drawn("gd-step", 1, 2, "1"))
    out = practised(topic="gd-step", level=1, seed=1, count=2, typed=typed)
    assert out.count("✓ Correct") == typed.count("\n")
    assert out == run("practice", "-t", "gd-step", "-l", 1, "--seed", 1, "-n", 2, typed=typed).out


@pytest.mark.parametrize("save", [True, False])
def test_answers_are_kept_unless_it_is_told_not_to(save):
    before = run("progress", "--json").out
    practised(
        topic=["gd-step"], level=1, seed=1, save=save, typed=keys(drawn("gd-step", 1, 1, "1"))
    )
    assert (run("progress", "--json").out != before) == save


def test_a_bank_may_be_a_dict():
    assert "1 of 1 part right" in practised(BANK, typed="4\n")


def test_a_script_may_have_read_its_input_already():
    script = f"import backprop_tutor as tutor; input(); tutor.practice({BANK})"
    ran = subprocess.run([sys.executable, "-c", script], input=b"Ada\n4\n", capture_output=True)
    assert b"1 of 1 part right" in ran.stdout, ran.stderr


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ({"topic": "bakprop"}, ["--topic", "bakprop"]),
        ({"file": "missing.yaml"}, ["missing.yaml"]),
        ({"find": "z1"}, ["--find", "z1"]),
    ],
)
def test_faults_are_the_commands(options, arguments):
    with pytest.raises(tutor.TutorError) as raised:
        tutor.practice(**options)
    assert run("practice", *arguments).err == f"{raised.value}\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": 4}, "'level' takes a whole number from 1 to 3, not 4"),
        ({"level": "2"}, "not '2'"),
        ({"count": 0}, "from 1 to 10,000"),
        ({"seed": 0.5}, "'seed' takes a whole number, not 0.5"),
        ({"topic": 3}, "'topic' takes a name"),
        ({"file": BANK, "find": "a"}, "This is a bank"),
        ({"file": BANK, "topic": "adam"}, "No question in what was given"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(tutor.TutorError, match=message):
        tutor.practice(**options)
