import json
import re

import jsonschema
import pytest
import yaml

from backprop_tutor.banks.bank import bank_of_topics
from backprop_tutor.banks.builtin.files import FOLDER
from backprop_tutor.topics.index import TOPICS
from tests.banks.support import REFERENCE
from tests.support import as_yaml, run

BUILT_IN = sorted(
    path
    for path in FOLDER.rglob("*.yaml")
    if path.parent.name != "courses" and path.stem != "replies"
)


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def checked(text, *options):
        (tmp_path / "bank.yaml").write_text(text, "utf-8")
        return run("bank", "check", "bank.yaml", *options)

    return checked


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(run("bank", "schema").out)
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


@pytest.fixture(scope="module")
def every_topic():
    return list(bank_of_topics(list(TOPICS), None, 3 * len(TOPICS), seed=1).questions())


def template(formula, wrong="a + 100", where="[]"):
    return f"""questions:
  - variables: {{a: {{from: 0, to: 9}}, b: [20, 30]}}
    where: {where}
    steps:
      - name: g
        formula: {formula}
        mistakes: [{{id: slip, formula: {wrong}}}]
"""


def test_a_new_bank_is_sound_and_replaces_nothing(tmp_path):
    path = tmp_path / "week4.yaml"
    assert run("bank", "new", path).code == 0
    assert run("bank", "check", path)[::2] == (0, "")
    path.write_text("mine")
    assert "already exists" in run("bank", "new", path).err
    assert path.read_text() == "mine"


def test_everything_built_in_is_sound():
    ran = run("bank", "check", *BUILT_IN, "--seeds", 30)
    assert ran.code == 0, ran.err
    assert ran.out.count("no faults") == len(BUILT_IN)


def test_an_exported_set_is_sound(check, every_topic):
    assert check(as_yaml(every_topic))[::2] == (0, "")


def test_each_file_is_checked_whatever_is_wrong_with_the_others(check):
    ran = check("questions: [{topic: forward}]", "missing.yaml", FOLDER / "starter.yaml")
    assert (ran.code, ran.out.count("no faults")) == (1, 2)
    assert "Cannot read missing.yaml" in ran.err


def test_faults_in_reading_drawing_and_keys_are_listed_together(check):
    ran = check(
        f"""questions:
  - {{topic: nothing}}
  - {{topic: backprop, activation: softmax}}
  - {{problem: {REFERENCE}, parts: [{{name: R, answer: 0.5}}]}}
  - {{variables: {{a: [1, 2]}}, steps: [{{name: g, formula: a}}], parts: [{{name: g, answer: 1}}]}}
"""
    )
    assert ran.code == 1
    assert re.findall(r"(?m)^bank\.yaml:(\d+): ", ran.err) == ["2", "3", "4", "5"]
    assert "the working gives 0.25" in ran.err


def test_a_division_by_zero_is_reported_with_a_seed_that_repeats_it(check):
    text = template("b/(a - 7)")
    ran = check(text)
    found = re.match(r"bank\.yaml:5: .*--seed (\d+) \(a = 7, b = \d+\).*divides by zero", ran.err)
    assert ran.code == 1
    again = check(text, "--seed", found[1])
    assert again.code == 1
    assert again.err.startswith(found[0])
    assert all(check(text, "--seed", seed).code == 0 for seed in range(int(found[1])))
    assert check(template("b/(a - 7)", where="[a != 7]"))[::2] == (0, "")


def test_the_seed_reported_is_the_one_that_export_draws_from(check):
    named = template("b/(a - 7)").replace("- variables", "- id: t\n    variables")
    seed = re.search(r"--seed (\d+) \(a = 7, b = (\d+)", check(named).err)
    check(named.replace("a - 7", "a + 7"))
    exported = yaml.safe_load(run("export", "bank.yaml", "--seed", seed[1]).out)
    assert exported["questions"][0]["variables"] == {"a": 7, "b": int(seed[2])}


def test_an_impossible_condition_is_named(check):
    ran = check("seed: 5\n" + template("a*b", where="\n      - a > 0\n      - a > b"))
    assert ran.code == 1
    assert re.fullmatch(
        r"bank\.yaml:6: where: with --seed 5, none of .* this condition.*\n", ran.err
    )


@pytest.mark.parametrize("wrong", ["b*a", "a*b + 1e-9"])
def test_a_wrong_rule_that_always_gives_the_right_answer_is_a_fault(check, wrong):
    ran = check(template("a*b/7", f"({wrong})/7", "[a > 0, a != 7]"))
    assert ran.code == 1
    assert re.search(r"bank\.yaml:7: .*--seed 0 .*'slip' gives the right answer", ran.err)


def test_numbers_that_hide_a_wrong_rule_are_reported_and_never_asked(check):
    text = template("a*b", "b").replace("- variables", "- count: 40\n    variables")
    ran = check(text)
    assert re.search(r"warning: .*--seed \d+ \(a = 1, .*'slip' gives the right g", ran.err)
    exported = yaml.safe_load(run("export", "bank.yaml").out)
    assert 1 not in [question["variables"]["a"] for question in exported["questions"]]


def test_one_unlucky_seed_does_not_condemn_a_wrong_rule(check):
    text = template("a*b", "2*a*b")
    seed = re.search(r"warning: .*--seed (\d+) \(a = 0, .*gives the right answer", check(text).err)
    again = check(text, "--seed", seed[1])
    assert (again.code, seed[0] in again.err) == (0, True)


def test_a_written_wrong_answer_that_is_the_key_is_a_fault(check):
    ran = check("questions: [{parts: [{name: a, answer: 1/2, mistakes: [{answer: 0.5}]}]}]")
    assert ran.code == 1
    assert "gives the right answer" in ran.err


def test_a_misspelt_placeholder_is_pointed_out(check):
    ran = check(
        """questions:
  - variables: {rate: [1, 2]}
    text: Use {rat}.
    parts: [{name: a, answer: rate}]
"""
    )
    assert re.match(r"bank\.yaml:3: warning: .*Did you mean 'rate'", ran.err)


def test_a_variable_that_students_never_see_is_pointed_out(check):
    ran = check(template("3*a + b", where="[]\n    text: Take {b=}.\n    show: []"))
    assert re.findall(r"warning: (\w+): .*never shown", ran.err) == ["a"]


def test_a_problem_that_blows_up_after_some_steps_is_a_fault(check):
    ran = check("inputs: {w: 2}\nnodes: {f: w^4}\nupdate: {rate: 1}\nsteps: 50")
    assert ran.code == 1
    assert ran.err.startswith("bank.yaml:3: update: at update step")


@pytest.mark.parametrize("path", BUILT_IN, ids=lambda path: path.stem)
def test_the_schema_accepts_what_is_built_in(validator, path):
    validator.validate(yaml.safe_load(path.read_text("utf-8")))


@pytest.mark.parametrize("with_answers", [True, False])
def test_the_schema_accepts_exported_sets(validator, every_topic, with_answers):
    validator.validate(yaml.safe_load(as_yaml(every_topic, with_answers=with_answers)))


@pytest.mark.parametrize(
    "text",
    [
        "questions: [{topic: forward, levle: 1}]",
        "questions: [{topic: forward, level: 4}]",
        "questions: [{parts: [{answer: 1}]}]",
        "questions: [{parts: [{name: a, options: [{text: b, rihgt: true}]}]}]",
        "layers: [{weights: [[1]], activation: rleu}]\nx: 1\ny: 1",
    ],
)
def test_the_schema_rejects_a_slip(validator, text):
    assert not validator.is_valid(yaml.safe_load(text))
