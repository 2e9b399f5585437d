"""However a file is damaged, it gives a result or a TutorError."""

import copy
import json
import os
import re
from contextlib import suppress

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from backprop_tutor.banks.builtin.files import FOLDER
from backprop_tutor.banks.checking import check_file
from backprop_tutor.banks.loading import load_bank, load_problem
from backprop_tutor.banks.schema import json_schema
from backprop_tutor.errors import TutorError
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.questions.explaining import hints, worked_solution
from backprop_tutor.solver.training import solve
from tests.banks.test_problem_files import GRAPH, NETWORK
from tests.support import as_yaml, questions_from

STARTER = (FOLDER / "starter.yaml").read_text("utf-8")
ENTRIES = [e for e in yaml.safe_load(STARTER)["questions"] if "topic" not in e]
ENTRIES += yaml.safe_load(as_yaml(questions_from(STARTER)[-2:]))["questions"]
PROBLEMS = [
    yaml.safe_load(text) for text in (NETWORK, GRAPH, GRAPH + "update: {rate: 1}\nsteps: 3")
]
SPECS = json_schema()["$defs"].values()
FIELDS = sorted({name for spec in SPECS for name in spec.get("properties", ())})

NUMBERS_AND_NAMES = """
0 1 -1 2 0.5 1e300 1e-300 1/0 x w a g f z A B e eta new_w dR/dw11 v_x 1/x ln(w) x^x
true relu softmax sigmoid cross-entropy adam spectral mean count formula choice order graph
"""
WORDS = [*NUMBERS_AND_NAMES.split(), "", " ", "{w}", "{g=}", "w > 0", "A B", "`", "β₁"]
scalars = st.sampled_from(WORDS) | st.none() | st.text(max_size=6)
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=3)
    ),
    max_leaves=5,
)
examples = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 150)))


def slots(node):
    if isinstance(node, dict | list):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from slots(node[key])


@st.composite
def damaged(draw, originals):
    data = copy.deepcopy(draw(st.sampled_from(originals)))
    for _ in range(draw(st.integers(1, 2))):
        node, key = draw(st.sampled_from(list(slots(data))))
        change = draw(st.sampled_from(["word", "word", "value", "remove", "add", "rename"]))
        if change == "remove":
            del node[key]
        elif change == "rename" and isinstance(node, dict):
            node[draw(st.sampled_from(WORDS + FIELDS))] = node.pop(key)
        elif change == "add" and isinstance(node, dict):
            node[draw(st.sampled_from(FIELDS))] = draw(values)
        else:
            node[key] = draw(st.sampled_from(WORDS) if change == "word" else values)
    return data


def use_as_a_bank(path):
    is_sound = check_file(path, None, 3).is_sound
    try:
        questions = list(load_bank(path).questions())
    except TutorError:
        return
    for question in questions:
        worked_solution(question)
        for part in question.parts:
            hints(question, part, ())
            key = Attempt(question).mark(part, question.key(part))
            assert key.verdict == "correct" or "too large" in key.note or not is_sound
            Attempt(question).mark(part, "12.75")
    if not is_sound or any(re.search("e-?[0-9]{4}", q.key(p)) for q in questions for p in q.parts):
        return
    for before, after in zip(questions, questions_from(as_yaml(questions)), strict=True):
        assert list(map(before.key, before.parts)) == list(map(after.key, after.parts))


def saved(factory, text):
    path = factory.getbasetemp() / "any.yaml"
    path.write_text(text, "utf-8")
    return path


@examples
@given(entry=damaged(ENTRIES))
def test_any_entry(tmp_path_factory, entry):
    text = json.dumps({"questions": [entry]}, ensure_ascii=False)
    use_as_a_bank(saved(tmp_path_factory, text))


@examples
@given(problem=damaged(PROBLEMS))
def test_any_problem(tmp_path_factory, problem):
    path = saved(tmp_path_factory, json.dumps(problem, ensure_ascii=False))
    with suppress(TutorError):
        solve(load_problem(path))
    use_as_a_bank(path)


@examples
@given(
    start=st.integers(0, len(STARTER)),
    length=st.integers(0, 40),
    typed=st.text("\n\t :-[]{},&*!|>'\"\\#%?<ab1\0\x85\ufeff", max_size=6),
)
def test_any_slip_of_the_keyboard(tmp_path_factory, start, length, typed):
    with suppress(TutorError):
        load_bank(saved(tmp_path_factory, STARTER[:start] + typed + STARTER[start + length :]))
