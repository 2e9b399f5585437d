"""The package is read back by a model of Canvas's importer."""

import html
import io
import re
from decimal import Decimal
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from backprop_tutor.errors import TutorError
from backprop_tutor.exports.lms import canvas
from backprop_tutor.questions.parts import ChoicePart, NumberPart, OrderPart, letters
from tests.exports.support import (
    AWKWARD,
    SOURCES,
    awkward_questions,
    check_numbers,
    samples,
    written,
)
from tests.support import questions_from


def quizzes_in(data):
    archive = ZipFile(io.BytesIO(data))
    manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
    listed = [file.get("href") for file in manifest.iterfind(".//{*}file")]
    assert sorted([*listed, "imsmanifest.xml"]) == sorted(archive.namelist())
    quizzes = [archive.read(path).decode() for path in listed if path.endswith(".xml")]
    assert set(re.findall(r'FILEBASE%24/(.*?)"', "".join(quizzes))) == {
        path for path in listed if path.endswith(".svg")
    }
    return [ElementTree.fromstring(quiz) for quiz in quizzes]


def items_in(questions):
    (quiz,) = quizzes_in(written(canvas, questions)[0])
    return quiz.findall(".//{*}item")


def text_of(item):
    return item.findtext(".//{*}mattext")


def shown(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def right_values(item):
    scoring = item.iterfind(".//{*}respcondition[{*}setvar]")
    return [test.text for condition in scoring for test in condition.iterfind(".//{*}varequal")]


def ranges(item):
    """Canvas takes every numeric condition as right, and its margin from the upper bound."""
    for condition in item.iterfind(".//{*}or"):
        tags = ("vargte", "varequal", "varlte")
        low, exact, high = (Decimal(condition.findtext(f".//{{*}}{tag}")) for tag in tags)
        assert high - exact == exact - low
        yield exact, high - exact


def is_right(item, number):
    found = re.search(r"Multiply it by \\\(10\^\{([0-9]+)\}", text_of(item))
    typed = number.scaleb(int(found[1]) if found else 0)
    return any(abs(typed - exact) <= margin for exact, margin in ranges(item))


@pytest.mark.parametrize("source", SOURCES)
def test_canvas_marks_as_the_tutor_does(source):
    items = items_in(samples(source))
    assert len({item.get("ident") for item in items}) == len(items)
    for number, question in enumerate(samples(source), 1):
        own = {}
        for part in question.parts:
            count = len(part.quantity.cells) if isinstance(part, NumberPart) else 1
            own[part.name], items = items[:count], items[count:]
            item = own[part.name][0]
            assert item.get("title").split()[:2] == ["Question", str(number)]
            assert question.text.replace("\n", "") in shown(text_of(item))
            if isinstance(part, ChoicePart):
                (right,) = right_values(item)
                option = item.find(f".//{{*}}response_label[@ident='{right}']")
                key = part.options[part.right].text.replace("\n", "")
                assert shown(text_of(option)).endswith(key)
            elif isinstance(part, OrderPart):
                typed = {re.sub("[^A-Z]", "", value) for value in right_values(item)}
                assert typed == {letters(order).replace(" ", "") for order in part.orders}
        check_numbers(question, lambda part, at, n, own=own: is_right(own[part.name][at], n))
    assert not items


@pytest.mark.parametrize("source", ["saturation", "written"])
def test_no_key_or_margin_is_small_enough_to_turn_into_zero(source):
    keys = [key for item in items_in(samples(source)) for key in list(ranges(item))[:1]]
    assert min(abs(number) for key in keys for number in key if number) >= Decimal("0.0001")


def test_scaling_and_essays_are_reported():
    notes = "\n".join(written(canvas, samples("written"))[1])
    assert "numbers: a small number is asked scaled up" in notes
    assert "words: a formula is an essay" in notes


def test_an_instructors_text_stays_text():
    number, choice = items_in(awkward_questions())
    assert shown(text_of(number)).count(AWKWARD) == 4
    assert shown(text_of(choice.find(".//{*}response_label"))) == f"A. {AWKWARD}"
    assert shown(text_of(choice.find(".//{*}itemfeedback[@ident='1_fb']"))) == AWKWARD


def test_other_questions_never_reuse_an_identifier():
    one, other = (items_in(samples(source)) for source in ("forward", "backprop"))
    assert {item.get("ident") for item in one}.isdisjoint(item.get("ident") for item in other)


def with_a_table(rows):
    table = [[f"{row * column / 7:.3f}" for column in range(11)] for row in range(rows)]
    return questions_from(
        f"questions: [{{figures: [table: {table}], parts: [{{name: a, answer: 1}}]}}]"
    )


def test_no_text_is_long_enough_for_canvas_to_drop_it():
    (item,) = items_in(with_a_table(19))
    assert len(text_of(item)) < 16_384 / 4
    with pytest.raises(TutorError, match=r"Question q1 .* Shorten"):
        items_in(with_a_table(200))
