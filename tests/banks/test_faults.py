"""What is wrong with a file is said with its line and a cure, and no value changes silently."""

from fractions import Fraction

import pytest

from backprop_tutor.banks.loading import load_bank
from backprop_tutor.banks.reading import yaml_tree
from backprop_tutor.banks.reading.faults import MOST_FAULTS
from backprop_tutor.errors import TutorError
from tests.banks.support import REFERENCE, faults_in, question_from
from tests.support import bank_from


def test_every_fault_is_reported_at_once_with_its_line():
    faults = faults_in(
        f"""titel: Week 4
questions:
  - {{id: a, topic: backprob}}
  - {{topic: forward, level: 4}}
  - id: A
    parts:
      - {{name: p, answer: 2 +}}
      - {{name: q, answer: 2*pp}}
  - problem: {REFERENCE}
    parts: [{{name: f, answer: 2.6}}]
  - {{topic: forward, count: 1, count: 2}}
"""
    )
    expected = [
        (1, "Did you mean 'title'?"),
        (3, "Did you mean 'backprop'?"),
        (4, "3"),
        (5, "id of an earlier question"),
        (7, "stops before it is finished"),
        (8, "'pp' is not defined"),
        (10, "the working gives 2.5"),
        (11, "Keep one"),
    ]
    assert [fault.line for fault in faults] == [line for line, _ in expected]
    for fault, (line, words) in zip(faults, expected, strict=True):
        assert str(fault).startswith(f"bank.yaml:{line}: ")
        assert words in fault.message


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("{text: Only words}", "asks nothing"),
        ("{id: a}", "asks nothing"),
        ("backprop", "mapping"),
        ("{parts: [{name: a}]}", "has no answer"),
        ("{parts: [{name: a, answer: 1}, {name: a, answer: 2}]}", "two parts"),
        ("{parts: [{name: a, answer: 1/0}]}", "divides by zero"),
        ("{parts: [{name: a, answer: 1, tolerance: 5%}]}", "absolute"),
        ("{parts: [{name: a, answer: 1, tolerance: -1}]}", "absolute"),
        ("{parts: [{name: a, answer: sqrt(5), tolerance: 0}]}", "tolerance some width"),
        ("{parts: [{name: a, symbols: [x], answer: x/0}]}", "formula needs a value"),
        ("{parts: [{name: a, answer: [[1, 2], [3]]}]}", "same count"),
        ("{parts: [{name: v_1, answer: 1}, {name: v, answer: [2, 3]}]}", "Rename"),
        ("{parts: [{name: a, type: formula, answer: e^x}]}", "exp(x)"),
        ("{parts: [{name: a, symbols: [x], answer: 2*y}]}", "'y' is not a symbol"),
        ("{parts: [{name: a, options: [x, y]}]}", "right: true"),
        ("{parts: [{name: a, options: [x, y], answer: C}]}", "A to B"),
        ("{parts: [{name: a, lines: [x, y], tolerance: 1}]}", "no use"),
        ("{steps: [{name: a, formula: b}, {name: b, formula: a}]}", "cycle"),
        ("{steps: [{name: a, formula: 1, near: 1/0}]}", "divides by zero"),
        ("{variables: {a: {from: 3, to: 1}}, steps: [{name: b, formula: a}]}", "empty"),
        ("{variables: {a: {from: 1, to: 1e9}}, steps: [{name: b, formula: a}]}", "100,000"),
        ("{variables: {a: []}, steps: [{name: b, formula: a}]}", "a list such as"),
        ("{steps: [{name: a, formula: \"__import__('os')\"}]}", "not a formula"),
        (f"{{problem: {REFERENCE}, parts: [dR/dw1]}}", "Did you mean 'dR/dw"),
        ("{topic: forward, count: 1000000000}", "limit of 10,000"),
        ("{topic: forward, count: 0}", "1"),
    ],
)
def test_a_faulty_entry_is_refused_with_a_cure(entry, words):
    faults = faults_in(f"questions:\n- {entry}")
    assert {fault.line for fault in faults} == {2}
    assert words in " ".join(fault.message for fault in faults)


@pytest.mark.parametrize(
    ("written", "meant"),
    [("1e-3", "1/1000"), ("010", "10"), ("0.1", "1/10"), ("1/3", "1/3"), ("-.5", "-1/2")],
)
def test_numbers_are_read_as_written(written, meant):
    entry = f"{{variables: {{a: {written}}}, parts: [{{name: b, answer: {written}}}]}}"
    working = question_from(entry).working
    assert Fraction(str(working["a"])) == Fraction(str(working["b"])) == Fraction(meant)


@pytest.mark.parametrize("word", ["no", "on", "1:30", "010", "1.10", "2027-01-03", "1e3"])
def test_text_stays_text(word):
    question = question_from(f"id: {word}\n  text: {word}\n  parts: [{{name: a, answer: 1}}]")
    assert (question.id, question.text) == (word, word)


@pytest.mark.parametrize("written", ["1:30", "0x10", "1_000", ".inf", "yes", "'1,000'", "0,5"])
def test_what_is_not_plainly_a_number_is_refused(written):
    assert faults_in(
        f"questions: [{{variables: {{a: {written}}}, parts: [{{name: b, answer: a}}]}}]"
    )
    assert faults_in(f"questions: [{{parts: [{{name: b, answer: {written}}}]}}]")


@pytest.mark.parametrize(
    "command", ["beta", "frac", "theta", "nabla_w", "rho", "sigma", "xi", "eta"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_latex_in_double_quotes_is_refused_and_in_single_quotes_is_kept(command, newline):
    def bank(quote):
        lines = [
            "title: ∂R/∂β₁ 🙂 ∂R/∂β₂ ∂R/∂β₀",
            "questions:",
            f"- text: {quote}\\{command}{quote}",
        ]
        return newline.join([*lines, "  parts: [{name: a, answer: 1}]"])

    (fault,) = faults_in(bank('"'))
    assert (fault.line, "'single quotes'" in fault.message) == (3, True)
    assert next(bank_from(bank("'")).questions()).text == f"\\{command}"


@pytest.mark.parametrize(
    "text", ["See slide #4", "Note: this", "{x} is 2", "{x}", "*bold*", "!important", "[1, 2]"]
)
def test_text_that_yaml_would_cut_or_reshape_is_refused(text):
    faults = faults_in(f"questions:\n- parts: [{{name: a, answer: 1}}]\n  text: {text}\n")
    assert "quotes" in faults[0].message


def test_aliases_and_merges_work():
    bank = bank_from("questions: [&a {topic: forward, count: 2}, {<<: *a, count: 3}]")
    assert len(bank) == 5


def bomb(levels):
    lists = (f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, levels))
    return "\n".join(["a0: &a0 [x]", *lists])


def tower(levels):
    lists = (f"a{n}: &a{n} {'[' * 20}*a{n - 1}{']' * 20}" for n in range(1, levels))
    return "\n".join(["a0: &a0 [x]", *lists])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (bomb(30), "100,000 values"),
        (tower(80), "30 deep"),
        ("questions: " + "[" * 100_000, "30 deep"),
        ("questions: &a [*a]", "no earlier"),
        ("questions: [" + "{topic: forward, count: 9000}," * 2 + "]", "limit of 10,000"),
        ("questions: [" + "a," * 10_001 + "]", "limit of 10,000"),
        ("questions: [" + "1," * 4_000_001 + "]", "4,000,000 values"),
        ("nodes: {f: x}\ninputs: {x: [" + "1," * 100_001 + "]}", "100,000 values"),
        ("questions: !!python/object/apply:os.getcwd []", "tags"),
        ("format: 2\nquestions: [{new: thing}]", "newer"),
        ("- {topic: forward}", "'questions:'"),
        ("# nothing", "empty"),
    ],
    ids=lambda value: value[:24],
)
def test_a_file_beyond_the_limits_is_refused(text, words):
    assert words in faults_in(text)[0].message


def test_a_flood_of_faults_is_cut_short():
    faults = faults_in("questions:\n" + "- {topic: nothing}\n" * 5000)
    assert len(faults) == MOST_FAULTS + 1
    assert any("stops here" in fault.message for fault in faults)


def test_an_oversized_file_is_refused(tmp_path):
    with (path := tmp_path / "bank.yaml").open("wb") as file:
        file.truncate(yaml_tree.LARGEST_FILE_MB * 2**20 + 1)
    with pytest.raises(TutorError, match="limit of 64 MB"):
        load_bank(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_bank_opens_as_editors_save_it(tmp_path, encoding):
    (path := tmp_path / "bank.yaml").write_text("Title: é\nQuestions: [{Topic: Forward}]", encoding)
    assert load_bank(path).title == "é"


def test_another_encoding_is_named_as_the_cause(tmp_path):
    (path := tmp_path / "bank.yaml").write_text("format: 1\ntitle: é\n", "utf-16-le")
    with pytest.raises(TutorError, match=r"bank\.yaml is not text .* UTF-8"):
        load_bank(path)


@pytest.mark.parametrize("numbers", ["[0,5, 1,5]", "[1,000, 2,000]", "[1,000]", "[0,05]"])
def test_a_comma_that_may_be_inside_a_number_is_a_fault(numbers):
    (fault,) = faults_in(f"questions:\n- parts: [{{name: v, answer: {numbers}}}]")
    assert (fault.line, "one number or several" in fault.message) == (2, True)


@pytest.mark.parametrize("numbers", ["[1,2]", "[[1,2], [3,4]]", "[1,2,3, 4]", "[0.5,1.5, 2]"])
def test_a_list_with_no_spaces_is_no_fault(numbers):
    assert question_from(f"parts: [{{name: v, answer: {numbers}}}]").parts[0].quantity.shape
