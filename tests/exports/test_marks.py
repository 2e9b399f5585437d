"""A set has one total, wherever it is sat."""

import re
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest

from backprop_tutor.banks.builtin.deck import Deck, fingerprint, generators
from backprop_tutor.banks.loading import load_bank
from backprop_tutor.errors import TutorError
from backprop_tutor.exports.lms import moodle
from backprop_tutor.marking.marks import worth
from tests.exports.support import written
from tests.exports.test_authors_text import LECTURE
from tests.exports.test_canvas import items_in
from tests.exports.test_moodle import gaps_of
from tests.exports.test_pdf import pages_of, typeset
from tests.support import questions_from, run

OLD_SET = Path(__file__).parents[1] / "banks" / "format_1" / "set.yaml"
UNEVEN = """
    questions:
    - marks: 7
      parts:
      - {name: a, answer: 4, marks: 2}
      - {name: M, answer: [[1, 2, 3], [4, 5, 0]]}
      - {name: c, options: [{text: yes, right: true}, no]}
      - {name: o, lines: [first, second]}
    - parts: [{name: f, type: formula, answer: 2*x, marks: 1.5}, {name: v, answer: [1, 2]}]
"""


def moodle_total(questions):
    return imported_marks(ElementTree.fromstring(written(moodle, questions)[0]))


def imported_marks(elements):
    """Moodle's importer passes over a cloze's default grade, and adds up the gaps."""
    total = 0
    for found in elements:
        if found.get("type") == "cloze":
            text = found.findtext("questiontext/text")
            total += sum(map(int, re.findall(r"\{([0-9]+):[A-Z_]+:", text)))
        elif found.get("type") not in ("category", "description"):
            total += Fraction(found.findtext("defaultgrade"))
    return total


def canvas_total(questions):
    path = ".//{*}qtimetadatafield[{*}fieldlabel='points_possible']/{*}fieldentry"
    return sum(Fraction(item.findtext(path)) for item in items_in(questions))


def sets():
    old = list(load_bank(OLD_SET).questions())
    return {
        "uneven": (questions_from(UNEVEN), Fraction("9.5")),
        "lecture": (
            [q for q in load_bank(LECTURE).questions() if q.id in ("chain", "lecture")],
            12,
        ),
        "format 1": (old, sum(len(question.parts) for question in old)),
    }


@pytest.mark.parametrize("name", ["uneven", "lecture", "format 1"])
def test_every_export_has_the_same_total(name):
    questions, total = sets()[name]
    assert moodle_total(questions) == canvas_total(questions) == total
    for data in typeset(questions)[:2]:
        assert f"Total:{float(total):g}marks" in pages_of(data)[0]


def test_each_version_imports_into_moodle_with_the_sets_total():
    exported = run("export", LECTURE, "--variants", 2, "--format", "moodle")
    quiz = ElementTree.fromstring(exported.out)
    for ending in ("version 1", "version 2"):
        own = [found for found in quiz if found.findtext("name/text", "").endswith(ending)]
        assert imported_marks(own) == worth(*load_bank(LECTURE).questions())
    categories = [found.text.split("/")[-1] for found in quiz.iterfind("question/category/text")]
    assert categories[1:3] == [f"chain (5 marks), all of version {at}" for at in (1, 2)]
    assert "mat (12 marks)" in categories
    assert "chain: it is in pieces" in exported.err


def test_an_entrys_marks_go_to_the_parts_that_have_none():
    question, _ = questions_from(UNEVEN)
    assert [part.marks for part in question.parts] == [2, *[Fraction(5, 3)] * 3]


@pytest.mark.parametrize(
    ("entry", "fault"),
    [
        ("{marks: 5, parts: [{name: a, answer: 1, marks: 3}]}", "Make them agree"),
        (
            "{marks: 3, parts: [{name: a, answer: 1, marks: 3}, {name: b, answer: 2}]}",
            "leaves none",
        ),
        ("{marks: 0, topic: forward}", "above 0"),
        ("{marks: many, topic: forward}", "not a number"),
    ],
)
def test_marks_that_cannot_be_given_are_a_fault(entry, fault):
    with pytest.raises(TutorError, match=fault):
        questions_from(f"questions: [{entry}]")


def test_giving_marks_leaves_the_numbers_alone():
    (before,), (after,) = (
        questions_from(f"questions: [{{topic: backprop, level: 2{more}}}]")
        for more in ("", ", marks: 30")
    )
    assert fingerprint(before) == fingerprint(after)
    assert worth(after) == 30


def test_a_choice_and_an_order_asked_alone_in_moodle_keep_their_keys():
    question, _ = questions_from(UNEVEN)
    quiz = ElementTree.fromstring(written(moodle, [question])[0])
    *_, (_, options), (_, orders) = (gap for found in quiz for gap in gaps_of(found))
    assert [option.text[3:] for option in options if option.is_right] == ["yes"]
    assert question.key(question.parts[-1]) in [order.text for order in orders if order.is_right]


@pytest.mark.parametrize("topic", ["backprop", "gd-step", "layers", "minibatches"])
def test_versions_share_their_conventions_and_marks(topic):
    def conventions(question):
        layers = getattr(question.problem, "layers", ())
        return (
            [layer.activation for layer in layers],
            getattr(question.problem, "loss", None),
            "½" in question.text,
            [(part.name, part.marks) for part in question.parts],
            [question.working[cell] for cell in question.asked].count(0),
        )

    for kind in generators(topic, 2):
        first = Deck(topic, 2, "seed").of_kind(kind)
        twins = [Deck(topic, 2, "seed", variant=at).twin(first) for at in range(2, 8)]
        assert [conventions(twin) for twin in twins] == [conventions(first)] * 6
        assert fingerprint(first) not in map(fingerprint, twins)
