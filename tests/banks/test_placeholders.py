"""A template's text means what its key means."""

import re
from fractions import Fraction
from random import Random

import pytest

from tests.support import as_yaml, questions_from

VALUES = "{w: -3, b: 1, k: 2, n: 12, t: 1/3, long: 0.123456789}"


def filled(text, values=VALUES):
    entry = f"text: '{text}'\n  variables: {values}\n  parts: [{{name: g, answer: 1}}]"
    (question,) = questions_from(f"questions:\n- {entry}")
    assert questions_from(as_yaml([question]))[0].text == question.text
    return question.text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Compute {w}² + {b}.", "Compute (−3)² + 1."),
        ("x + {w}w", "x − 3w"),
        ("R = {b}w²", "R = w²"),
        ("{b}{w} and {k}{k}", "1(−3) and 2·2"),
        ("5 − {w}, ({w})², {t}x", "5 − (−3), (−3)², (1/3)x"),
        (
            "A {b}D layer{k} takes {b}s, and costs ${k} or ${n}.",
            "A 1D layer2 takes 1s, and costs $2 or $12.",
        ),
        (
            "A ({b}x{k}) matrix, lr = {b}e-3, gain = {b}x, 1e{w}",
            "A (1x2) matrix, lr = 1e-3, gain = 1x, 1e−3",
        ),
        (r"$\log_2 {k} \le {w}\,{w} \implies {k}$", r"$\log_2 (2) \le -3\,(-3) \implies 2$"),
        (r"${k}\frac{1}{2} + |{w}|$", r"$2 \cdot \frac{1}{2} + |-3|$"),
        ("{long}", "0.123456789"),
        (r"\(\frac{\sum_{i} e_i^2}{n}\), n = {n}", r"\(\frac{\sum_{i} e_i^2}{n}\), n = 12"),
        (r"$\frac{{n}}{2} {w}^2 \times{w}$", r"$\frac{12}{2} (-3)^2 \times(-3)$"),
        (
            r"$\frac{1}{2}{k} + x^{n} + \left[{k}\right]$",
            r"$\frac{1}{2}(2) + x^{n} + \left[2\right]$",
        ),
        (r"\[\sqrt {n} + {k} {k}\]", r"\[\sqrt {n} + 2 (2)\]"),
    ],
)
def test_a_number_is_fitted_to_its_place(text, shown):
    assert filled(text) == shown


def as_a_student_reads(text):
    text = text.replace("−", "-").replace("·", "*").replace("²", "**2").replace("^", "**")
    text = re.sub(r"(?<=[0-9)x])(?=[(x])|(?<=[)x])(?=[0-9])", "*", text)
    return eval(re.sub(r"[0-9.]+", r"F('\g<0>')", text), {"F": Fraction, "x": Fraction(7)})


def test_any_sum_of_placeholders_reads_as_the_sum_of_their_values():
    random, pool = Random(0), ["-3", "-1", "1", "2", "-0.5", "2/3", "-1/7"]
    terms = [
        "{a}",
        "{a}x",
        "{a}²",
        "{a}x²",
        "{a}{c}",
        "2{c}",
        "{a}·{c}",
        "x/{c}",
        "{a}/{c}",
        "{c}^2",
    ]
    for _ in range(300):
        a, c = random.choices(pool, k=2)
        text = "0" + "".join(random.choice([" + ", " − "]) + t for t in random.choices(terms, k=3))
        meant = as_a_student_reads(text.format(a=f"({a})", c=f"({c})"))
        assert as_a_student_reads(filled(text, f"{{a: {a}, c: {c}}}")) == meant, (text, a, c)


def test_code_means_in_python_what_the_key_means():
    code = "y = [x + {w} // 2, {w}**2, x % {t}, {w}, 1e{w}, {b}*x]"
    entry = f"variables: {VALUES}, figures: [code: '{code}'], parts: [{{name: g, answer: 1}}]"
    (question,) = questions_from(f"questions: [{{{entry}}}]")
    assert question.figures[0].source == "y = [x + (-3) // 2, (-3)**2, x % (1/3), -3, 1e-3, 1*x]"
