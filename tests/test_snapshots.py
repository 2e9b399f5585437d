"""Holds what users see still, by comparing digests of it with those in tests/snapshots/.

After a change that is meant to alter output, store the new digests with:

    REFRESH_SNAPSHOTS=1 pytest tests/test_snapshots.py

`seeded.json` depends on which numbers are drawn, and so on the fairness rule. `fixed.json` does
not. Add `-k seeded` or `-k fixed` to refresh one of them.
"""

import json
import os
import re
from hashlib import sha256
from html import unescape
from pathlib import Path

import pytest

from backprop_tutor.banks.builtin.files import FOLDER, examples
from backprop_tutor.banks.courses import find_course
from backprop_tutor.banks.notations import notation_data
from backprop_tutor.banks.sets.fingerprints import fingerprint_of
from backprop_tutor.banks.sets.set_file import as_yaml
from backprop_tutor.banks.sets.writing import entry_data
from backprop_tutor.exports import web_markup
from backprop_tutor.exports.pdf.typst_markup import in_key, on_worksheet
from backprop_tutor.questions.explaining import hints, worked_solution
from backprop_tutor.terminal.lessons import example_lines
from backprop_tutor.topics.index import LEVELS, TOPICS
from tests.support import questions_from, run

TESTS = Path(__file__).parent
COURSES = ["all", *sorted(path.stem for path in (FOLDER / "courses").glob("*.yaml"))]
NOTATIONS = {name: notation_data(find_course(name)[0].notation) for name in COURSES}
NOTATIONS["turned"] = {"f": "yhat", "A": "a", "residual": "prediction-minus-target"}
# Many questions already have one of these new names, and so keep some of the usual ones.
NOTATIONS["clashing"] = {"w": "theta", "R": "L", "beta": "v", "eta": "alpha", "activation": "g"}


def assert_unchanged(file_name, case, outputs):
    """Compares each named output of one case with its stored digest."""
    path = TESTS / "snapshots" / file_name
    stored = json.loads(path.read_text("utf-8"))
    digests = {name: sha256(text.encode()).hexdigest()[:12] for name, text in outputs.items()}
    if os.environ.get("REFRESH_SNAPSHOTS"):
        stored[case] = digests
        lines = [f"{json.dumps(key)}: {json.dumps(stored[key])}" for key in sorted(stored)]
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    changed = [name for name in digests if digests[name] != stored.get(case, {}).get(name)]
    assert not changed, f"{case}: {', '.join(changed)} changed. This file says how to refresh."


def outputs_of(questions):
    """Returns the questions as each medium shows them, with no tolerances and no verdicts."""
    outputs = dict.fromkeys(("screen", "hints", "yaml", "typst", "html"), "")
    for question in questions:
        outputs["screen"] += "\n".join(line.plain for line in example_lines(question))
        for part in question.parts:
            outputs["hints"] += "\n".join([question.prompt(part), *hints(question, part, ())])
        outputs["yaml"] += as_yaml(entry_data(question)).decode()
        outputs["typst"] += on_worksheet(question, 1) + in_key(question, 1)
        outputs["html"] += web_markup.stem(question, lambda picture: picture.svg)
        for worked in worked_solution(question):
            outputs["html"] += web_markup.solution(question, worked)
    # How code is coloured depends on the version of Pygments.
    outputs["html"] = re.sub("(?s)<pre.*?</pre>", without_tags, outputs["html"])
    return outputs


def without_tags(markup):
    return unescape(re.sub("<[^>]*>", "", markup[0]))


@pytest.mark.parametrize("notation", NOTATIONS)
@pytest.mark.parametrize("topic", TOPICS)
def test_seeded_questions(topic, notation):
    entries = [{"topic": topic, "level": level} for level in LEVELS]
    seed = list(NOTATIONS).index(notation)
    bank = {"seed": seed, "notation": NOTATIONS[notation], "questions": entries}
    questions = questions_from(json.dumps(bank))
    assert_unchanged("seeded.json", f"{topic} in {notation}", outputs_of(questions))


@pytest.mark.parametrize("course", COURSES)
def test_fixed_solutions_of_the_examples(course):
    assert run("course", course).code == 0
    solutions = {name: run("solve", name).out for name in examples()}
    assert all(solutions.values())
    assert_unchanged("fixed.json", f"solve in {course}", solutions)


@pytest.mark.parametrize("course", COURSES)
def test_fixed_terms_of_the_glossary(course):
    assert run("course", course).code == 0
    terms = ("loss", "theta", "residual", "weight", "activation", "gradient", "learning rate")
    meanings = {term: run("learn", term).out for term in terms}
    assert all(meanings.values())
    assert_unchanged("fixed.json", f"terms in {course}", meanings)


def test_fixed_questions_and_fingerprints_of_a_stored_set():
    questions = questions_from((TESTS / "banks" / "format_1" / "set.yaml").read_text("utf-8"))
    fingerprints = " ".join(map(fingerprint_of, questions))
    outputs = outputs_of(questions) | {"fingerprints": fingerprints}
    assert_unchanged("fixed.json", "format_1/set.yaml", outputs)
