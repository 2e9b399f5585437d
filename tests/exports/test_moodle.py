"""The export is read back by a model of Moodle's cloze syntax and marking."""

import html
import json
import re
from base64 import b64decode
from dataclasses import dataclass
from decimal import Decimal
from fnmatch import fnmatchcase
from itertools import islice, permutations
from xml.etree import ElementTree

import pytest

from backprop_tutor.exports.lms import moodle
from backprop_tutor.exports.typesetting import Latex
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.notation.numbers import to_figures
from backprop_tutor.questions.parts import ChoicePart, FormulaPart, NumberPart, OrderPart, letters
from tests.exports.support import (
    AWKWARD,
    SOURCES,
    awkward_questions,
    check_numbers,
    samples,
    written,
)
from tests.marking.support import usual_outcomes
from tests.marking.test_precision import SHORT, STEP
from tests.support import questions_from


@dataclass
class Answer:
    share: float
    text: str
    feedback: str

    @property
    def is_right(self):
        return self.share == 1


def gaps_in(text):
    def decoded(piece):
        return html.unescape(piece).replace(r"\}", "}").replace(r"\#", "#")

    for kind, body in re.findall(r"\{[0-9]+:([A-Z_]+):(.*?)(?<!\\)\}", text, re.DOTALL):
        answers = []
        for alternative in re.split(r"(?<!\\)~", body):
            pattern = r"(?:=|%(-?[0-9]+)%)(.+?)(?:(?<![&\\])(?<!&amp;)#(.*))?"
            found = re.fullmatch(pattern, alternative, re.DOTALL)
            answers.append(Answer(int(found[1] or 100) / 100, *map(decoded, found.groups("")[1:])))
        yield kind, answers


def matched(gap, typed):
    kind, answers = gap
    for answer in answers:
        if kind == "SHORTANSWER":
            if fnmatchcase(str(typed).strip().upper(), answer.text.upper()):
                return answer
        else:
            assert re.fullmatch(r"-?[0-9.]+(e[-+][0-9]+)?:[0-9.]+(e[-+][0-9]+)?", answer.text)
            centre, tolerance = map(float, answer.text.split(":"))
            if abs(float(typed) - centre) <= tolerance + 1e-14 * max(abs(centre), tolerance):
                return answer
    return Answer(0, "", "")


def gaps_of(found):
    """Those of a cloze, or the one that a question of another type comes to."""
    if found.get("type") == "cloze":
        return list(gaps_in(found.findtext("questiontext/text")))
    answers = [
        Answer(
            int(answer.get("fraction")) / 100,
            ":".join(filter(None, [answer.findtext("text"), answer.findtext("tolerance")])),
            answer.findtext("feedback/text"),
        )
        for answer in found.iterfind("answer")
    ]
    return [(found.get("type").upper(), answers)] if answers else []


def read_back(questions):
    """For each question, the gaps of each part that has any."""
    quiz = ElementTree.fromstring(written(moodle, questions)[0])
    for question in questions:
        own = (q for q in quiz if q.findtext("name/text", "").split()[:1] == [question.id])
        gaps = [gap for found in own for gap in gaps_of(found)]
        by_part = {}
        for part in question.parts:
            count = len(part.quantity.cells) if isinstance(part, NumberPart) else 1
            if isinstance(part, FormulaPart):
                count = bool(gaps) and gaps[0][1][0].text.startswith(r"\(")
                count = count and Latex(USUAL).text(part.key) in "".join(
                    shown(a.text) for a in gaps[0][1]
                )
            by_part[part.name], gaps = gaps[:count], gaps[count:]
        assert not gaps
        yield question, by_part


def shown(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


@pytest.mark.parametrize("source", SOURCES)
def test_moodle_marks_as_the_tutor_does(source):
    for question, gaps in read_back(samples(source)):
        check_numbers(question, lambda part, at, n, g=gaps: matched(g[part.name][at], n).share)
        for part in question.parts:
            if isinstance(part, ChoicePart):
                (right,) = (answer for answer in gaps[part.name][0][1] if answer.is_right)
                assert shown(right.text).endswith(part.options[part.right].text.replace("\n", ""))
            elif isinstance(part, FormulaPart) and gaps[part.name]:
                (right,) = (answer for answer in gaps[part.name][0][1] if answer.is_right)
                assert shown(right.text) == rf"\({Latex(USUAL).text(part.key)}\)"
            elif isinstance(part, OrderPart):
                for order in [*part.orders, *islice(permutations(range(len(part.lines))), 60)]:
                    mark = Attempt(question).mark(part, letters(order))
                    answer = matched(gaps[part.name][0], letters(order))
                    assert answer.is_right == mark.verdict.is_right
                    assert shown(answer.feedback) == "".join(c.says for c in mark.diagnosis.named)


@pytest.mark.parametrize("source", ["forward", "backprop", "gd-step", "written"])
def test_a_mistake_that_the_tutor_names_gets_its_feedback(source):
    named = offered = 0
    for question, gaps in read_back(samples(source)):
        attempt = Attempt(question)
        for part in question.parts:
            if isinstance(part, NumberPart) and not part.quantity.shape:
                for wrong in usual_outcomes(question, part, attempt.known).by_usual_mistake:
                    key = wrong.start.method(wrong=wrong).key(part.quantity.cells[0])
                    typed = to_figures(key.number, key.figures)
                    causes = attempt.mark(part, f"{typed:f}").diagnosis.named
                    for cause in (cause for cause in causes if not cause.mistake.is_rare):
                        said = shown(matched(gaps[part.name][0], typed).feedback)
                        assert cause.mistake.did_in(USUAL) in said or said.startswith("Several")
                        offered += 1
                        named += cause.says in said
            attempt.reveal(part)
    assert named >= 0.7 * offered > 0


def test_a_mistake_between_the_key_and_its_rounding_is_wrong():
    _, gaps = next(read_back(samples("written")))
    (gap,) = gaps["close"]
    marks = [matched(gap, Decimal(n)).is_right for n in ("16.245", "16.2", "16.25", "16.26")]
    assert marks == [True, True, True, False]
    assert "added too much" in matched(gap, Decimal("16.26")).feedback


def test_formulas_become_a_choice_or_an_essay_and_both_are_reported():
    data, notes = written(moodle, samples("written"))
    (essay,) = ElementTree.fromstring(data).iterfind("question[@type='essay']")
    assert "Differentiate √x" in essay.findtext("questiontext/text")
    assert r"\sqrt{x}" in essay.findtext("graderinfo/text")
    gaps = dict(read_back(samples("written")))[samples("written")[1]]
    assert len(gaps["g"][0][1]) == 3, "the wrong formula that equals the key is left out"
    assert len([note for note in notes if note.startswith("words: a formula")]) == 2


def test_every_picture_travels_with_its_question():
    quiz = ElementTree.fromstring(written(moodle, samples("written"))[0])
    pictures = 0
    for text in quiz.iter("questiontext"):
        files = {file.get("name"): b64decode(file.text) for file in text.iter("file")}
        for name in re.findall(r'src="@@PLUGINFILE@@/(.*?)"', text.findtext("text")):
            assert ElementTree.fromstring(files[name]).tag == "{http://www.w3.org/2000/svg}svg"
            pictures += 1
    assert pictures == 4


def test_an_instructors_text_stays_text():
    quiz = ElementTree.fromstring(written(moodle, awkward_questions(), title="a/b <c>")[0])
    assert quiz.findtext("question/category/text") == "$course$/top/a//b <c>"
    text = quiz.findtext("question/questiontext/text")
    number, (_, options) = gaps_in(text)
    assert shown(matched(number, 3).feedback).rstrip().endswith(AWKWARD)
    assert [shown(option.text).rstrip() for option in options] == [
        f"A. {AWKWARD}",
        "B. =%100%",
        "C. other",
    ]
    assert [option.is_right for option in options] == [False, False, True]
    assert shown(options[0].feedback).rstrip() == AWKWARD
    assert shown(re.sub(r"\{1:.*?(?<!\\)\}", "", text)).count(AWKWARD) == 4


def test_the_policy_on_rounding_holds_in_a_gap():
    (_, gaps), (_, stepped) = read_back(
        questions_from(f"questions:\n- id: a{SHORT}\n- id: b{STEP}")
    )
    shares = {"-5.625": 1, "-5.64": 1, "-5.7": 0.5, "-5.6": 0.5, "-5.66": 0, "-6.1": 0}
    assert {typed: matched(gaps["g"][0], typed).share for typed in shares} == shares
    assert [matched(stepped["new_w"][0], n).share for n in ("1.514", "1.51", "1.5")] == [1, 0.5, 0]


def texts_of(source):
    quiz = ElementTree.fromstring(written(moodle, samples(source))[0])
    return [text.text or "" for text in quiz.iter("text")]


def test_every_text_is_cdata_so_that_code_keeps_its_spaces():
    data = written(moodle, samples("pytorch-loop"))[0]
    assert data.count(b"<text>") == data.count(b"<text><![CDATA[") > 0
    assert re.search(r"[0-9]  for epoch in range\(", shown("".join(texts_of("pytorch-loop"))))


def test_a_gap_has_no_numeric_entity_for_the_editor_to_spoil_and_no_catch_all():
    gaps = re.findall(r"\{1:.*?(?<!\\)\}", "".join(texts_of("backprop")), re.DOTALL)
    assert any(r"\beta_{" in gap and r"\}" in gap for gap in gaps)
    assert not any("&#" in gap or "%0%*#" in gap for gap in gaps)


def test_nothing_is_left_for_the_emoticon_filter():
    words = "L(y), sqrt(n), 8-(x) and :)"
    part = {"name": "c", "why": words, "options": [words, "b"], "answer": "A"}
    (question,) = questions_from(json.dumps({"questions": [{"text": words, "parts": [part]}]}))
    quiz = ElementTree.fromstring(written(moodle, [question])[0])
    text, working = (
        quiz.findtext(f"question/{tag}/text") for tag in ("questiontext", "generalfeedback")
    )
    for markup in (text.split("{1:")[0], next(gaps_in(text))[1][0].text, working):
        assert words in shown(markup)
        assert not re.search(r"\([yn]\)|:\)", markup)
    everything = "".join(texts_of("backprop"))
    assert "(h)" in shown(everything)
    assert "(h)" not in everything


def test_feedback_on_an_entry_of_a_matrix_has_that_entrys_own_numbers():
    ((_, gaps),) = read_back(
        questions_from("""questions:
        - variables: {a: 3, b: 5}
          steps:
          - {name: u, formula: 2*a, mistakes: [{id: m, formula: a, says: 'Double {a=}.'}]}
          - {name: v, formula: 2*b, mistakes: [{id: m, formula: b, says: 'Double {b=}.'}]}
          parts: [{name: g, cells: [u, v]}]""")
    )
    assert matched(gaps["g"][0], 3).feedback.endswith("a = 3.")
    assert matched(gaps["g"][1], 5).feedback.endswith("b = 5.")
