"""LaTeX and Markdown, wherever an author can write them."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backprop_tutor.banks.checking import check_file
from backprop_tutor.exports.lms import moodle
from backprop_tutor.notation.markup import latex_symbols as known
from backprop_tutor.notation.markup.latex import Unshowable, read_latex
from backprop_tutor.notation.markup.plain import plain
from backprop_tutor.terminal.layout import paragraph
from tests.exports.support import written
from tests.exports.test_canvas import items_in
from tests.exports.test_pdf import pages_of, typeset
from tests.support import questions_from

LECTURE = Path(__file__).parents[1] / "cases" / "latex-and-marks.yaml"
EVERYWHERE = r"""
    questions:
    - text: 'Text $\alpha$, **bold**, `co_de`, $5 or $6. $$\beta$$'
      figures: [table: [['$\gamma$'], [1]]]
      variables: {a: 2}
      steps:
      - name: n
        formula: 2*a
        meaning: '\(\delta\)'
        why: 'Why $\zeta$.'
        mistakes: [{formula: a, did: 'lost $\eta$', says: 'Says $\theta$.'}]
      parts:
      - {name: n, why: 'Because \[\iota\]'}
      - {name: c, prompt: '$\kappa$?', options: ['$\lambda$', {text: b, says: '$\mu$'}], answer: A}
      - {name: o, lines: ['$\nu$', '$\xi$']}
"""
ON_PAPER = ["alpha", "beta", "gamma", "delta", "zeta", "eta", "iota", "kappa", "lambda", "nu", "xi"]


def saying(text):
    part = {"name": "a", "answer": 1}
    return questions_from(json.dumps({"questions": [{"text": text, "parts": [part]}]}))


def test_a_hat_typed_on_a_letter_is_an_accent():
    assert read_latex("y\N{COMBINING CIRCUMFLEX ACCENT}^2 + 1") == read_latex(r"\hat{y}^2 + 1")


def test_the_pdf_typesets_it_everywhere():
    worksheet, key, _ = typeset(questions_from(EVERYWHERE))
    text = "".join(pages_of(worksheet) + pages_of(key))
    assert all(known.LETTERS[name] in text for name in ON_PAPER)
    assert "bold,co_de,$5or$6." in text
    assert not set(text.replace("$5or$6", "")) & set("$\\*`")


def test_both_sites_get_mathjaxs_delimiters_everywhere():
    quiz = written(moodle, questions_from(EVERYWHERE))[0].decode()
    items = "".join(
        text for item in items_in(questions_from(EVERYWHERE)) for text in item.itertext()
    )
    for html, names in ((quiz, [*ON_PAPER, "theta", "mu"]), (items, {*ON_PAPER, "mu"} - {"eta"})):
        html = html.replace(r"\displaystyle ", "")
        assert [name for name in names if rf"\(\{name}\)" not in html] == []
        assert "<strong>bold</strong>, <code>co_de</code>, $5 or $6." in html


def test_the_terminal_styles_bold_and_code_but_not_what_a_student_typed():
    (line,) = paragraph(r"Show **all** of `f(x)` at $\eta$.")
    assert line.plain == "Show all of f(x) at η."
    assert "".join(line.plain[s.start : s.end] for s in line.spans if s.style == "bold") == "all"
    assert paragraph(r"'$\eta$'", as_typed=True)[0].plain == r"'$\eta$'"


def every_command():
    signs = (known.LETTERS, known.OPERATIONS, known.RELATIONS, known.OPENING, known.CLOSING)
    alone = (*signs, known.LARGE, known.FUNCTIONS, known.FUNCTIONS_WITH_LIMITS, known.SPACES)
    wrapping = (known.ACCENTS, known.FONTS, known.TEXT_FONTS, known.FONT_SWITCHES)
    return [
        *(rf"a \{name} b_1" for table in (*alone, known.ONLY_FOR_LOOKS) for name in table),
        *(rf"\{name}{{xy}}" for table in wrapping for name in table),
        *(rf"\color{{{name}}} x" for name in known.COLOURS),
        *(rf"\begin{{{n}}}1&2\\3\end{{{n}}}" for n in (*known.MATRICES, "cases") if n != "array"),
        *(rf"\begin{{{name}}}a=b\end{{{name}}}" for name in known.LINES),
        r"\sqrt[3]{x} \binom{n}{k} \underbrace{a}_{b} \overset{a}{=} \boxed{x} \not= \bigl( f''",
        r"\left. x \right| \xrightarrow{f} \operatorname*{arg\,max}_x \begin{array}{c}1\end{array}",
        r"a \\ b",
    ]


def test_every_known_command_compiles():
    for latex in every_command():
        read_latex(latex)
    worksheet, _, _ = typeset(saying(" ".join(rf"\({latex}\)" for latex in every_command())))
    assert "".join(pages_of(worksheet)).count("\\") == 1, "only that of \\backslash"


PIECES = [*"{}^_&#\"$;,.()[]/@ x1'", r"\\", r"\frac", r"\text", r"\left(", r"\right.", r"\hat"]
PIECES += [r"\sqrt", r"\boxed", r"\,", "{}", '#panic("no")', r"\operatorname", "**", "`"]


@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), min_size=60, max_size=60)
)
def test_no_maths_is_run_by_typst_or_stops_it(formulas):
    text = "\n\n".join(rf"\({latex} \) \[{latex} \]" for latex in formulas) + "\n\nThe end"
    assert plain(text).endswith("The end")
    assert "Theend" in "".join(pages_of(typeset(saying(text))[0]))


def test_typst_code_in_maths_is_shown():
    worksheet, _, _ = typeset(saying(r'$#read("x") \text{"); #panic("no")}$'))
    assert '#read("x")");#panic("no")' in pages_of(worksheet)[0]


def test_an_unknown_command_is_shown_as_typed_and_named_by_bank_check(tmp_path):
    with pytest.raises(Unshowable):
        read_latex(r"\foo")
    assert r"$\foo{x}$" in pages_of(typeset(saying(r"$\foo{x}$"))[0])[0]
    assert rb"<code>$\foo x$</code>" in written(moodle, saying(r"$\foo x$"))[0]
    bank = tmp_path / "bank.yaml"
    bank.write_text(
        "questions:\n- text: 'A rate of \\eta.'\n  parts:\n"
        "  - {name: a, answer: 1, hint: '$\\foo x$'}\n"
        "  - {name: b, code: true, lines: ['$\\bar$', x]}\n"
    )
    loose, unknown = check_file(bank, None, 1).faults
    assert (loose.line, loose.is_warning, unknown.line, unknown.is_warning) == (2, True, 4, False)
    assert r"\eta is not inside a formula" in loose.message
    assert r"\foo is not a command" in unknown.message
    assert check_file(LECTURE, None, 1).faults == []
