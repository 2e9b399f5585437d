"""The export is read back by a model of Moodle's cloze syntax and marking."""

import html
import re
from base64 import b64decode
from dataclasses import dataclass
from decimal import Decimal
from fnmatch import fnmatchcase
from itertools import islice, permutations
from xml.etree import ElementTree

import pytest

from backprop_tutor.exports import moodle
from backprop_tutor.exports.typesetting import LATEX
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.outcomes import Outcomes
from backprop_tutor.questions.parts import ChoicePart, FormulaPart, NumberPart, OrderPart, letters
from tests.exports.support import (
    AWKWARD,
    SOURCES,
    awkward_questions,
    check_numbers,
    samples,
    written,
)


@dataclass
class Answer:
    is_right: bool
    text: str
    feedback: str


def gaps_in(text):
    for kind, body in re.findall(r"\{1:([A-Z_]+):(.*?)(?<!\\)\}", text, re.DOTALL):
        answers = []
        for alternative in re.split(r"(?<!\\)~", body):
            found = re.fullmatch(r"(=|%0%)(.+?)(?:(?<![&\\])#(.*))?", alternative, re.DOTALL)
            answers.append(Answer(found[1] == "=", *map(html.unescape, found.groups("")[1:])))
        yield kind, answers


def matched(gap, typed):
    kind, answers = gap
    for answer in answers:
        if kind == "SHORTANSWER" or answer.text == "*":
            if fnmatchcase(str(typed), answer.text):
                return answer
        else:
            assert re.fullmatch(r"-?[0-9.]+(e[-+][0-9]+)?:[0-9.]+(e[-+][0-9]+)?", answer.text)
            centre, tolerance = map(float, answer.text.split(":"))
            if abs(float(typed) - centre) <= tolerance + 1e-14 * max(abs(centre), tolerance):
                return answer
    return Answer(False, "", "")


def read_back(questions):
    """For each question, the gaps of each part that has any."""
    quiz = ElementTree.fromstring(written(moodle, questions)[0])
    texts = {
        found.findtext("name/text"): found.findtext("questiontext/text")
        for found in quiz.iterfind("question[@type='cloze']")
    }
    for question in questions:
        gaps = list(gaps_in(texts.get(question.id, "")))
        by_part = {}
        for part in question.parts:
            count = len(part.quantity.cells) if isinstance(part, NumberPart) else 1
            if isinstance(part, FormulaPart):
                count = bool(gaps) and gaps[0][1][0].text.startswith(r"\(")
                count = count and LATEX.text(part.key) in "".join(shown(a.text) for a in gaps[0][1])
            by_part[part.name], gaps = gaps[:count], gaps[count:]
        assert not gaps
        yield question, by_part


def shown(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


@pytest.mark.parametrize("source", SOURCES)
def test_moodle_marks_as_the_tutor_does(source):
    for question, gaps in read_back(samples(source)):
        check_numbers(question, lambda part, at, n, g=gaps: matched(g[part.name][at], n).is_right)
        for part in question.parts:
            if isinstance(part, ChoicePart):
                (right,) = (answer for answer in gaps[part.name][0][1] if answer.is_right)
                assert shown(right.text).endswith(part.options[part.right].text.replace("\n", ""))
            elif isinstance(part, FormulaPart) and gaps[part.name]:
                (right,) = (answer for answer in gaps[part.name][0][1] if answer.is_right)
                assert shown(right.text) == rf"\({LATEX.text(part.key)}\)"
            elif isinstance(part, OrderPart):
                for order in [*part.orders, *islice(permutations(range(len(part.lines))), 60)]:
                    mark = Attempt(question).mark(part, letters(order))
                    answer = matched(gaps[part.name][0], letters(order))
                    assert answer.is_right == mark.verdict.earns_credit
                    assert shown(answer.feedback) == (mark.named.says if mark.named else "")


@pytest.mark.parametrize("source", ["forward", "backprop", "gd-step", "written"])
def test_a_mistake_that_the_tutor_names_gets_its_feedback(source):
    named = offered = 0
    for question, gaps in read_back(samples(source)):
        attempt = Attempt(question)
        for part in question.parts:
            if isinstance(part, NumberPart) and not part.quantity.shape:
                for wrong in Outcomes(question, part, attempt.known).by_mistake({}):
                    typed = wrong.targets[0].number
                    if cause := attempt.mark(part, f"{typed:f}").named:
                        said = shown(matched(gaps[part.name][0], typed).feedback)
                        assert cause.mistake.did in said or said.startswith("Several")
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
    assert shown(matched(number, 3).feedback).endswith(AWKWARD)
    assert [shown(option.text) for option in options] == [f"A. {AWKWARD}", "B. =%100%", "C. other"]
    assert [option.is_right for option in options] == [False, False, True]
    assert shown(options[0].feedback) == AWKWARD
    assert shown(re.sub(r"\{1:.*?\}", "", text)).count(AWKWARD) == 4
