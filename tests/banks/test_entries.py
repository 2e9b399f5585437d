"""Each kind of entry, as an instructor writes it."""

import re
from dataclasses import replace
from fractions import Fraction

import pytest

from backprop_tutor.banks.builtin.deck import fingerprint
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.notation.placeholders import placeholders
from backprop_tutor.questions.explaining import hints, worked_solution
from tests.banks.support import REFERENCE, faults_in, marks, question_from, verdicts
from tests.support import as_yaml, bank_from, keys, questions_from

MIXED = f"""
format: 1
title: Week 4
seed: 7
questions:
  - {{topic: backprop, level: 2, count: 5}}
  - id: q6
    problem: {REFERENCE}
    parts:
      - {{name: z1, answer: 2}}
  - id: own
    text: Any text.
    parts:
      - {{name: a, answer: 1/3}}
      - {{name: v, answer: [0.5, -1]}}
      - {{name: g, type: formula, answer: -2*e*beta1*x, symbols: [e, beta1, beta2, x]}}
"""

TEMPLATE = """
  - count: 6
    text: R = {a}·w², with {w=}.
    variables: {a: [2, 3, 4, 5], w: {from: -3, to: 3, step: 0.5}, eta: 0.1}
    where: [abs(w) > 1]
    steps:
      - name: g
        formula: 2*a*w
        why: The slope of w² is 2w.
        mistakes: [{id: no-two, formula: a*w, says: 'Double {a} times {w}.'}]
      - {name: new_w, formula: w - eta*g}
"""


def number(question, name):
    return Fraction(str(question.working[name]))


def test_a_bank_mixes_generated_fixed_and_written_questions():
    *drawn, fixed, own = questions_from(MIXED)
    assert [(q.id, q.topic, q.level) for q in drawn] == [(f"q{n}", "backprop", 2) for n in "12345"]
    assert (fixed.id, own.id, own.text) == ("q6", "own", "Any text.")
    assert verdicts(fixed, "2") == ["correct"]
    assert verdicts(own, "0.333", "(1/2, −1)", "-2 x β₁ e") == ["correct"] * 3
    assert verdicts(own, "0.3", "0.5", "-2*e*beta2*x") == ["imprecise", "unreadable", "wrong"]


def test_a_problem_with_no_parts_asks_its_whole_working():
    question = question_from(f"problem: {REFERENCE}")
    names = [part.name for part in question.parts]
    assert {"z1", "A2", "e", "R", "dR/dw11", "new_beta0", "new_R"} <= set(names)
    assert number(question, "new_f") == Fraction(121, 40)


def test_a_tolerance_is_absolute():
    question = question_from("parts: [{name: a, answer: 100, tolerance: 0.5}]")
    assert [verdicts(question, typed)[0] for typed in ("100.5", "100.6")] == ["correct", "wrong"]


def test_a_count_has_to_be_equal():
    question = question_from("parts: [{name: steps, type: count, answer: 1876}]")
    assert [verdicts(question, typed)[0] for typed in ("1876", "1880")] == ["correct", "wrong"]


def test_a_matrix_names_its_wrong_answer():
    question = question_from(
        "parts: [{name: M, answer: [[1, 2], [3, 4]], "
        "mistakes: [{id: transpose-missed, answer: [[1, 3], [2, 4]]}]}]"
    )
    assert verdicts(question, "[1, 2; 3, 4]") == ["correct"]
    assert (
        marks(question, "[1 3; 2 4]")[0].diagnosis.named[0].mistake.did_in(USUAL)
        == "missed a transpose"
    )


def test_a_part_that_builds_on_another_earns_follow_through():
    question = question_from("parts: [{name: a, answer: 3}, {name: b, answer: 2*a + 1}]")
    assert verdicts(question, "4", "9") == ["wrong", "follow-through"]


def test_options_are_shuffled_and_the_key_moves_with_them():
    bank = bank_from(
        "questions: [{count: 12, parts: [{name: c, options: "
        "[{text: no, right: true}, {text: yes, id: said-yes, says: It is not.}, 010]}]}]"
    )
    questions = list(bank.questions())
    assert len({question.key(question.parts[0]) for question in questions}) == 3
    for question in questions:
        assert verdicts(question, "no") == ["correct"]
        assert verdicts(question, "010") == ["wrong"]
        assert marks(question, "yes")[0].mistakes == ["said-yes"]


def test_options_that_are_letters_keep_their_key_through_an_export():
    entry = "{count: 6, parts: [{name: c, options: [A, B, {text: C, right: true}]}]}"
    for question in questions_from(as_yaml(questions_from(f"questions: [{entry}]"))):
        part = question.parts[0]
        assert part.options[part.right].text == "C"


def test_lines_are_listed_in_order_and_shown_shuffled():
    question = question_from("parts: [{name: o, lines: [one, two, three], also: [B A C]}]")
    shown = question.parts[0].lines
    assert shown != ("one", "two", "three")

    def verdict(*lines):
        return verdicts(question, " ".join("ABC"[shown.index(line)] for line in lines))[0]

    assert verdict("one", "two", "three") == verdict("two", "one", "three") == "correct"
    assert verdict("three", "two", "one") == "wrong"


def test_a_template_gets_keys_working_hints_follow_through_and_diagnosis():
    questions = questions_from(f"questions:{TEMPLATE}")
    assert len({fingerprint(question) for question in questions}) == 6
    for question in questions:
        a, w = number(question, "a"), number(question, "w")
        assert abs(w) > 1
        assert question.text.startswith(f"R = {a}·w², with w = ")
        assert [given.name for given in question.given] == ["eta"]
        assert verdicts(question, str(2 * a * w), str(w - a * w / 5)) == ["correct"] * 2
        slip, carried = marks(question, str(a * w), str(w - a * w / 10))
        assert (slip.mistakes, carried.verdict) == (["no-two"], "follow-through")
        assert slip.diagnosis.named[0].says.startswith(f"Double {a} times")
        assert hints(question, question.parts[0], ())[0] == "The slope of w² is 2w."
        lines = [line.text() for step in worked_solution(question) for line in step.lines]
        assert [line.partition(" = ")[0] for line in lines] == ["g", "new w"]


def test_a_variable_that_is_not_a_symbol_stands_for_its_number_in_a_formula():
    entry = "{variables: {a: [3, 5]}, parts: [{name: slope, symbols: [x], answer: 2*a*x}]}"
    drawn = question_from(entry)
    for question in (drawn, *questions_from(as_yaml([drawn]))):
        assert verdicts(question, f"{2 * number(drawn, 'a')}x") == ["correct"]
        assert verdicts(question, "2x") == ["wrong"]


def test_a_wrong_formula_may_use_a_value_that_is_not_among_the_symbols():
    part = "{name: g, symbols: [e], answer: -2*e, mistakes: [{answer: -2*e*beta0}]}"
    question = question_from(f"{{problem: {REFERENCE}, parts: [{part}]}}")
    assert verdicts(question, "-2e") == ["correct"]


def test_a_formula_in_an_earlier_answer_is_not_judged_by_that_one_value():
    question = question_from("parts: [{name: z, answer: 2}, {name: f, symbols: [z], answer: z^2}]")
    assert [verdicts(question, "2", typed)[1] for typed in ("z*z", "2z")] == ["correct", "wrong"]


def test_variables_can_redraw_the_numbers_of_a_problem():
    entry = f"{{problem: {REFERENCE}, variables: {{x: [3, 4]}}, parts: [f]}}"
    drawn = question_from(entry)
    for question in (drawn, *questions_from(as_yaml([drawn]))):
        assert verdicts(question, str(number(drawn, "x") + Fraction(1, 2))) == ["correct"]
        assert question.problem.x == ((drawn.working["x"],),)


def test_a_seed_fixes_the_numbers_and_another_seed_or_variant_changes_them():
    def numbers(bank, variant=1):
        return [fingerprint(question) for question in bank.questions(variant)]

    bank = bank_from(MIXED + TEMPLATE)
    assert numbers(bank) == numbers(bank_from(MIXED + TEMPLATE))
    assert numbers(bank) != numbers(replace(bank, seed=8))
    assert numbers(bank) != numbers(bank, variant=2)


@pytest.mark.parametrize(
    "added",
    [
        "{topic: forward}",
        "{topic: backprop, level: 2, count: 2}",
        "{variables: {a: [1, 2]}, parts: [{name: b, answer: a}]}",
    ],
)
def test_adding_an_entry_leaves_the_others_numbers_alone(added):
    before = MIXED.replace("q6", "fixed") + TEMPLATE
    after = before.replace("questions:\n", f"questions:\n  - {added}\n")
    old, new = ([fingerprint(q) for q in questions_from(text)] for text in (before, after))
    added, others = new[: -len(old)], new[-len(old) :]
    assert [now == was for now, was in zip(others, old, strict=True)] == [
        was not in added for was in old
    ]


def test_an_entry_with_an_id_keeps_its_numbers_when_it_is_reworded():
    named = "questions:" + TEMPLATE.replace("count: 6", "id: mine\n    count: 6")
    old, new = (questions_from(text) for text in (named, named.replace("with {w=}", "and {w=}")))
    assert [q.working.givens for q in old] == [q.working.givens for q in new]


@pytest.mark.parametrize("topic", ["forward", "backprop", "gd-step"])
def test_a_generator_keeps_to_its_constraints(topic):
    questions = questions_from(
        f"questions: [{{topic: {topic}, level: 3, count: 6, activation: relu, loss: half-squared,"
        " numbers: {x: [2, 3], weights: [-2, 2, 3]}}]"
    )
    for network in (question.problem for question in questions):
        assert (network.layers[0].activation, network.loss) == ("relu", "half-squared")
        assert network.x[0][0] in (2, 3)
        assert {w for layer in network.layers for row in layer.weights for w in row} <= {-2, 2, 3}


def test_a_constraint_that_cannot_be_met_is_a_fault():
    (fault,) = faults_in("questions:\n- {topic: forward}\n- {topic: backprop, activation: softmax}")
    assert fault.line == 3
    assert "softmax" in fault.message


def test_variants_have_the_same_parts_with_other_numbers():
    bank = bank_from("questions: [{topic: gd-step, count: 9}, {topic: backprop, count: 9}]")
    for first, second in zip(bank.questions(1), bank.questions(2), strict=True):
        assert [part.name for part in first.parts] == [part.name for part in second.parts]
        assert not first.problem or first.problem != second.problem


@pytest.mark.parametrize("last", ["Both A and B", "None of the above"])
def test_options_that_name_each_other_keep_their_order(last):
    options = f"[one, two, {{text: {last}, right: true}}]"
    bank = bank_from(f"questions: [{{count: 12, parts: [{{name: p, options: {options}}}]}}]")
    assert {question.key(question.parts[0]) for question in bank.questions()} == {"C"}


@pytest.mark.parametrize(
    ("key", "typed"), [("[1 2; 3 4]", "[[1, 2], [3, 4]]"), ("[1 -2]", "1, -2")]
)
def test_a_key_may_part_its_entries_with_spaces(key, typed):
    assert verdicts(question_from(f"{{parts: [{{name: m, answer: {key}}}]}}"), typed) == ["correct"]


TWO_INPUTS = """
questions:
  - problem:
      layers:
        - {weights: [[1, 2], [-1, 2]], biases: [0.5, 1], activation: relu}
        - {weights: [[1, 2]], biases: [0], activation: linear}
      x: [2, 1]
      y: 3
    parts: [%s]
"""


def test_a_part_may_name_a_whole_layer():
    (question,) = questions_from(TWO_INPUTS % "dR/dW1")
    assert question.key(question.parts[0]) == "[[14, 7], [28, 14]]"


def test_a_habit_that_takes_several_lines_names_them_all():
    (question,) = questions_from(TWO_INPUTS.replace("0.5, 1]", "0.37, 1.21]") % "f")
    (cause,) = Attempt(question).mark(question.parts[0], "4.0000").diagnosis.named
    assert cause.says.endswith("is added too. The same slip is in z₁[2].")


def test_a_calculator_does_away_with_the_table_in_the_set_and_the_handout_too():
    entry = "questions: [{topic: forward, level: 2, activation: sigmoid, count: 4%s}]"
    usual, without = (questions_from(entry % more) for more in ("", ", calculator: true"))
    assert any(question.lookups for question in usual)
    assert keys(without) == keys(usual)
    assert not any(question.lookups for question in questions_from(as_yaml(without)))
    assert not re.search(r"σ\([−0-9]", as_yaml(without, with_answers=False))


def test_the_columns_of_a_latex_array_are_no_placeholder():
    assert placeholders(r"$\begin{array}{cc} {a} & 2 \end{array}$")[0].name == "a"
