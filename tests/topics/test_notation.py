"""The topics' prose follows the notation in force."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from backprop_tutor import topics
from backprop_tutor.banks.builtin import FOLDER, lesson
from backprop_tutor.banks.glossary import Glossary
from backprop_tutor.notation import placeholders
from tests.topics.renaming import old_letters


def test_with_every_letter_renamed_no_old_one_is_left():
    ran = subprocess.run(
        [sys.executable, "-m", "tests.topics.renaming"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert (ran.stdout, ran.stderr, ran.returncode) == ("", "", 0)


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        ("A unit's slope is A(1 − A), and a step is 2ηw.", "AAηw"),
        ("Pass ∂R/∂z₁ on to a and b, where A comes from x.", "RzabAx"),
        ("It is not C. Call x.grad in step t, with σ(0) = 0.5.", ""),
    ],
)
def test_the_detector_tells_symbols_from_words(text, letters):
    assert old_letters(text) == list(letters)


def test_the_residual_can_be_turned_round(monkeypatch):
    monkeypatch.setattr(placeholders, "RESIDUAL", placeholders.RESIDUALS["prediction-minus-target"])
    assert "e = f − y, the prediction minus the target" in lesson("forward")
    assert "e = f − y, ∂R/∂f = 2e. Mind the sign: raising f raises e." in lesson("backprop")
    assert Glossary().look_up("e").meaning.startswith("The prediction minus the target")


def test_no_topic_types_in_the_residuals_order():
    typed_in = re.compile(r"@y\}+ − \{+@f\}|target minus|−2·?\{+@e\}", re.IGNORECASE)
    files = [*Path(topics.__file__).parent.rglob("*.py"), *FOLDER.rglob("*.yaml")]
    assert [file.name for file in files if typed_in.search(file.read_text("utf-8"))] == []
