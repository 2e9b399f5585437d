"""The rules of docs/marking.md, and a record of where each verdict starts and stops.

`tests/snapshots/verdicts.json` holds the record, so that no constant behind a grade can change
unnoticed. `python -m benchmarks.mutate_constants` checks that. To store a new record, run:

    REFRESH_SNAPSHOTS=1 pytest tests/marking/test_policy.py
"""

import json
import os
from decimal import Decimal
from itertools import groupby
from math import sin
from pathlib import Path
from random import Random

import pytest

from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.fairness import Audit
from backprop_tutor.notation.numbers import as_decimal
from tests.marking.support import marked, number_question
from tests.marking.test_precision import ADAM, SHORT, SIGMOID, STEP, on_a_network, question
from tests.support import questions_from, run

RECORD = Path(__file__).parent.parent / "snapshots" / "verdicts.json"

CANCELLING = on_a_network(
    ([[0.7], [-0.4]], [0.1, 0.3], "sigmoid"),
    ([[1.3, 0.9]], [0.2], "linear"),
    "x: 2, y: 1.6015",
    "dR/dw11",
)
SPECTRAL = on_a_network(
    ([[0.3, -0.2], [0.1, 0.4]], [0, 0], "tanh"),
    ([[0.5, -0.7]], [0], "linear"),
    "layout: units-by-inputs, x: [1, 2], y: 1, update: {rule: spectral, rate: 0.1}",
    "new_W1_1_1",
)
RIDGE = """
  variables: {x: 3, y: -3, w: 2.5, lam: %s}
  steps:
    - {name: e, formula: y - w*x}
    - {name: g, formula: -2*e*x + 2*lam*w, mistakes: [{id: no-penalty, formula: -2*e*x}]}"""


def verdicts(asked, *typed):
    return [marked(asked, str(one)).verdict for one in typed]


def test_a_part_asks_for_more_figures_where_three_could_stray_far():
    assert "significant figures in every line" in CANCELLING.instruction(CANCELLING.parts[0])


@pytest.mark.parametrize("factor", [1.06, 1.2, 0.7, -0.6, -1])
def test_an_answer_far_from_the_key_is_never_correct(factor):
    typed = f"{float(CANCELLING.working['dR/dw11']) * factor:.3g}"
    assert verdicts(CANCELLING, typed) == ["wrong"]


def test_a_spectral_step_is_held_to_its_move():
    # The weight moves from 0.3 to 0.3368.
    assert verdicts(SPECTRAL, 0.337, 0.347, 0.354, 0.327) == ["correct", *["wrong"] * 3]


def test_rounding_is_not_blamed_on_a_line_that_was_given_in_full():
    # e = −10.5 kept as −10 would give 65 too, and as −11 it would give 68.
    asked = question(RIDGE % 0.4)
    attempt = Attempt(asked)
    attempt.answer(asked.parts[0], "-10.5")
    marks = [attempt.mark(asked.parts[1], typed) for typed in ("63", "68")]
    assert [(mark.verdict, mark.mistakes) for mark in marks] == [
        ("wrong", ["no-penalty"]),
        ("wrong", []),
    ]
    assert Attempt(asked).mark(asked.parts[1], "68").verdict == "imprecise"


def test_a_listed_mistake_earns_nothing_on_drawn_numbers():
    template = (RIDGE % "[0.1, 0.2, 0.4, 0.8, 1.5]").replace("w: 2.5", "w: [1.5, 2.5, 3.5, 4.5]")
    for asked in questions_from(f"seed: 1\nquestions:\n- text: A question.\n  count: 30{template}"):
        without_the_penalty = -2 * asked.working["e"] * asked.working["x"]
        mark = Attempt(asked).mark(asked.parts[1], f"{float(without_the_penalty):.3g}")
        assert (mark.verdict, mark.mistakes) == ("wrong", ["no-penalty"])


def test_an_author_is_told_what_a_mistake_really_gives(tmp_path):
    near = question(RIDGE % 0.06)
    assert Audit(near).coincidence() == (
        "the wrong rule 'no-penalty' gives 63 for g, too near the right 63.3"
    )
    (bank := tmp_path / "bank.yaml").write_text(
        f"questions:\n- text: A question.{RIDGE % '[0.06, 2]'}"
    )
    said = run("bank", "check", bank)
    assert "gives 63 for g" in " ".join((said.out + said.err).split())


def test_random_numbers_on_an_own_graph_are_seldom_given_a_cause():
    asked = question("""
  problem:
    inputs: {u: 0.62, c: -0.35, r: 0.81, v: -0.47}
    constants: {x1: 0.53, x2: -0.74, t: 0.39}
    nodes: {s1: tanh(u*x1 + c), s2: tanh(u*x2 + r*s1), L: (v*s2 - t)^2}
  parts: [dL/du]""")
    random = Random(0)
    guesses = [f"{random.uniform(-0.2, 0.2):.{2 + at % 5}g}" for at in range(500)]
    marks = [marked(asked, guess) for guess in guesses]
    assert sum(bool(mark.mistakes) for mark in marks) <= 10
    assert all(len(one) == 1 for mark in marks for one in mark.diagnosis.explanations)


@pytest.mark.parametrize(
    ("key", "typed", "verdict"),
    [
        ("0.3", "0.30000000000000004", "correct"),
        ("0.3", "0.3000000001", "wrong"),
        ("2", "sqrt(2)^2", "correct"),
        ("0", "1e-25", "wrong"),
    ],
)
def test_noise_is_told_from_digits_that_were_meant(key, typed, verdict):
    assert verdicts(number_question(key), typed) == [verdict]


def test_a_count_is_exact_to_thirty_figures():
    asked = question("\n  steps: [{name: n, formula: '40'}]\n  parts: [{name: n, type: count}]")
    assert verdicts(asked, "40 + 1e-25", "40 + 1e-40") == ["wrong", "correct"]


def chain(count, formula):
    steps = [f"{{name: s{at + 1}, formula: '{formula.format(f's{at}')}'}}" for at in range(count)]
    return f"\n  variables: {{s0: 1}}\n  steps: [{', '.join(steps)}]\n  parts: [s{count}]"


@pytest.mark.parametrize(("count", "earns_marks"), [(24, True), (28, False)])
def test_rounding_is_followed_until_it_could_end_anywhere(count, earns_marks):
    value = 1
    for _ in range(count):
        value = float(f"{2 * sin(5 * value) + 2.3:.3g}")
    mark = marked(question(chain(count, "2*sin(5*{0}) + 2.3")), str(value))
    assert bool(mark.verdict.marks) == earns_marks


@pytest.mark.parametrize(("units", "verdict"), [(25, "imprecise"), (34, "wrong")])
def test_rounding_is_followed_over_three_thousand_values(units, verdict):
    # Each unit uses 103 values, and gives σ(0.5) = 0.622, which is 0.62 to two figures.
    hidden, output = (
        ([[0.01] * 50] * units, [0] * units, "sigmoid"),
        ([[1] * units], [-15], "linear"),
    )
    asked = on_a_network(hidden, output, f"x: {[1] * 50}, y: 1", "f")
    assert verdicts(asked, f"{0.62 * units - 15:.2f}") == [verdict]


def lines(*formulas):
    steps = [
        f"{{name: {name}, formula: '{one}'}}" for name, one in zip("abcdef", formulas, strict=False)
    ]
    return question(f"\n  steps: [{', '.join(steps)}]")


def last_only(asked):
    return asked, []


RECORDED = {
    "short": last_only(question(SHORT)),
    "sigmoid": last_only(question(SIGMOID)),
    "adam": last_only(question(ADAM)),
    "step": last_only(question(STEP)),
    "cancelling": last_only(CANCELLING),
    "spectral": last_only(SPECTRAL),
    "growing errors": last_only(question(chain(7, "1.7*{0} - 0.69*sqrt({0})"))),
    "chaotic": last_only(question(chain(16, "3*sin({0}) - sin(3*{0})/7"))),
    "nearly cancelling": last_only(lines("exp(1)", "sqrt(6.5)", "a - b")),
    "drifting by 3.8%": last_only(lines("exp(1)", "sqrt(6.9)", "a - b")),
    "eight factors": last_only(lines("exp(1)*sqrt(2)*sqrt(3)*ln(3)*sqrt(5)*ln(7)*sqrt(7)*ln(11)")),
    "cancelling to 0": last_only(lines("exp(1)/3", "2*exp(1)/3", "7*(2*a - b)")),
    "from accepted answers": (lines("exp(1)", "sqrt(7.3)", "a - b"), ["2.72", "2.7"]),
    "from wrong answers": (
        lines("2", "3", "5", "7", "11", "a + b + c + d + e/7"),
        ["2.13", "3.3", "5.5", "7.7", "25"],
    ),
    **{
        f"the key {key}": last_only(number_question(key))
        for key in ("2/3", "1.44", "0.67", "1.24", "1.31")
    },
    "a long exact key": last_only(number_question("1.2345678")),
}


def answers_near(key):
    """Yields lists of numbers around the key, each with its own count of figures."""
    size = abs(key) or Decimal("0.03")
    for figures, width in ((1, 3), (2, 1), (3, "0.25"), (4, "0.06"), (6, "0.06"), (14, "1e-5")):
        spread = (key + size * Decimal(width) * Decimal(at) / 151 for at in range(-151, 152))
        yield list(dict.fromkeys(f"{number:.{figures - 1}e}" for number in spread))


@pytest.mark.parametrize("case", RECORDED)
def test_each_verdict_starts_and_stops_where_it_is_recorded_to(case):
    asked, earlier = RECORDED[case]
    attempt, last = Attempt(asked, waits=True), asked.parts[-1]
    for part, typed in zip(asked.parts, earlier, strict=False):
        attempt.answer(part, typed)
    found = [asked.figures_note(last)]
    for answers in answers_near(as_decimal(asked.working[last.quantity.cells[0]])):
        for verdict, run_of in groupby(answers, lambda typed: attempt.mark(last, typed).verdict):
            first, *others = run_of
            if verdict != "wrong":
                found.append(f"{verdict} {verdict.marks:g}: {' to '.join([first, *others[-1:]])}")
    stored = json.loads(RECORD.read_text()) if RECORD.exists() else {}
    if os.environ.get("REFRESH_SNAPSHOTS"):
        stored[case] = found
        RECORD.write_text(json.dumps(stored, indent=0, sort_keys=True) + "\n")
    assert found == stored[case]
