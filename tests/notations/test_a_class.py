"""Graded work in a bank's own notation, from the roster to the feedback pages."""

import json
import re
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

import pytest
from pypdf import PdfReader

from backprop_tutor.banks.bank import bank_of_topics
from backprop_tutor.banks.reading.yaml_tree import read_yaml
from backprop_tutor.banks.sets.class_set import ClassSet
from backprop_tutor.banks.sets.handouts import read_handout
from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.topics.course import EVERY_TOPIC
from backprop_tutor.topics.index import TOPICS
from tests.classroom.support import CLASS, keys_of, marked, set_for, written
from tests.notations.renaming import EVERY_LETTER, code_in, from_html, lines_with_old_letters
from tests.notations.support import TURNED, course_text, every_kind, notation
from tests.support import as_yaml, keys, questions_from, run

NOTATION = "notation: {R: J, f: yhat, beta: v, w: theta, residual: prediction-minus-target}"
QUESTIONS = """
glossary: {loss: 'The square {@R} of the residual.'}
questions:
- id: one
  problem:
    layers:
    - {weights: [[1], [-1]], biases: [0, 1], activation: relu}
    - {weights: [[1, 2]], biases: [0.5], activation: linear}
    x: 2
    y: 3
  parts: [f, e, dR/dw11, dR/dbeta1]
- id: two
  text: 'Let ${@R} = {a}{@w}^2$.'
  variables: {a: {from: 2, to: 9}, w: {from: 3, to: 12}}
  parts:
  - name: dR/dw
    type: formula
    symbols: [w]
    answer: 2*a*w
    mistakes: [{answer: a*w, did: 'halved the slope of {@R}', says: 'The 2 on {@w} comes down.'}]
- {id: three, topic: backprop, level: 2, activation: relu}
"""
OLD_NAME = re.compile(r"β|\bbeta|(?<![A-Za-z])[Rfw](?![A-Za-z])|\bd[Rfw](?![a-z])|y\s−\sŷ|\{@")
ID = re.compile(r"\b(?:one|two|three)\.\S+|\(f\)")  # Headings keep their ids; (f) is a sixth part.


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "600")


def hand_out(bank):
    assert set_for(*CLASS, bank=bank).code == 0
    assert run("export", "set.yaml", "--no-answers", "-o", "handout.yaml").code == 0
    Path("in").mkdir()


def sit(who, answers):
    options = "--student", who, "--hand-in", f"in/{who}.json"
    return run("exam", "handout.yaml", *options, typed="".join(f"{a}\n" for a in answers)).out


def factor_of(who):
    papers = ClassSet.at(Path("set.yaml"))
    return list(papers.bank(papers.paper_of(who)).questions())[1].working["a"]


def words_on(page):
    return from_html(Path(page).read_text("utf-8").partition("<body>")[2])


def old_names(text):
    lines = ID.sub("", normalize("NFKC", text)).splitlines()
    return [line for line in lines if OLD_NAME.search(line)]


def test_a_week_of_graded_work_keeps_to_the_banks_notation():
    """By hand: ŷ = 2.5, so e = ŷ − y = −0.5, and both gradients are 2e·2 = −2."""
    hand_out(NOTATION + QUESTIONS)
    ada = ["yhat = 2.5", "-0.5", "dJ/dtheta11 = -2", "-2", f"{2 * factor_of('1001')}θ"]
    ben = ["2.5", "0.5", "2", "2", f"{factor_of('1002')}*theta"]
    ada, ben = ada + keys_of("1001")[5:], ben + keys_of("1002")[5:]
    shown = {"Ada's screen": sit("1001", ada), "Ben's screen": sit("1002", ben)}
    rows, shown["report"] = marked("in", "--feedback", "pages")
    assert keys_of("1001")[5:] != keys_of("1002")[5:]
    total = len(ada)
    assert [(float(r["score"]), float(r["out_of"])) for r in rows[:2]] == [
        (total, total),
        (total - 2, total),
    ]
    assert (float(rows[1]["one.e"]), float(rows[1]["two.dR/dw"])) == (0, 0)
    records = json.loads(run("mark", "set.yaml", "in", "--json").out)
    assert [r["verdict"] for r in records if r["student"] == "1002"][:5] == [
        *("correct", "wrong", "follow-through", "follow-through", "wrong")
    ]
    lines = (text for r in records for line in r["working"] for text in line.values())
    shown["JSON"] = "\n".join([*lines, *(r[key] for r in records for key in ("right", "says"))])
    shown |= {who: words_on(f"pages/{who}.html") for who in ("1001", "1002", "1003")}
    assert run("export", "set.yaml", "--student", "1002", "-o", "papers/p.pdf").code == 0
    for path in Path("papers").glob("*.pdf"):
        shown[path.name] = "\n".join(page.extract_text() for page in PdfReader(path).pages)
    assert len(shown) == 9
    assert {where: old_names(text) for where, text in shown.items() if old_names(text)} == {}
    assert all("J" in normalize("NFKC", text) for text in shown.values())
    assert "halved the slope of J" in shown["report"]
    assert all("The 2 on θ comes down" in shown[where] for where in ("JSON", "1002"))


def test_the_same_week_in_the_usual_names_has_old_ones_everywhere():
    hand_out(QUESTIONS)
    screen = sit("1001", ["2.5", "-0.5"])
    assert float(marked("in", "--feedback", "pages")[0][0]["one.e"]) == 0
    assert old_names(screen) and old_names(words_on("pages/1001.html"))


@pytest.mark.parametrize("topic", TOPICS)
def test_no_old_name_is_left_in_a_handout_or_its_feedback(topic):
    renamed = notation(**EVERY_LETTER, **TURNED)
    drawn = every_kind(topic, renamed)
    written(as_yaml(drawn, notation=renamed), name="set.yaml")
    written(as_yaml(drawn, notation=renamed, with_answers=False), name="handout.yaml")
    Path("in").mkdir()
    right = keys(drawn).splitlines()
    screen = sit("ada", right).partition("Send this file")[0]
    sit("ben", ["77777" if key[0] in "-0123456789" else key for key in right])
    (ada, _), _ = marked("in", "--feedback", "pages")
    assert ada["score"] == ada["out_of"]
    shown = "\n".join([screen, words_on("pages/ada.html"), words_on("pages/ben.html")])
    left = lines_with_old_letters(shown, code_in(drawn))
    assert not left, "\n".join(left)


@pytest.mark.parametrize("topic", TOPICS)
def test_a_handout_settles_clashing_names_as_its_set_does(topic):
    clashing = notation(w="theta", A="a", R="L", beta="v", activation="g")
    drawn = every_kind(topic, clashing)
    written(as_yaml(drawn, notation=clashing, with_answers=False), name="handout.yaml")
    in_the_set = questions_from(as_yaml(drawn, notation=clashing))
    handed_out = read_handout(read_yaml(Path("handout.yaml"))).questions
    assert [q.notation for q in handed_out] == [q.notation for q in in_the_set]


@pytest.mark.parametrize("topic", TOPICS)
def test_new_names_change_no_students_numbers(topic):
    def numbers(under):
        bank = bank_of_topics([topic], None, 3, seed=1, course=replace(EVERY_TOPIC, notation=under))
        return [[q.working.givens for q in bank.questions(variant)] for variant in (2, 3)]

    renamed = numbers(notation(R="J", f="yhat", w="theta", activation="g"))
    assert renamed == numbers(USUAL)
    assert renamed[0] != renamed[1]


def test_a_course_does_not_reach_papers_that_are_drawn_already():
    assert set_for(*CLASS, bank=QUESTIONS).code == 0
    assert run("course", written(course_text({"R": "J"} | TURNED), name="course.yaml")).code == 0
    assert run("export", "set.yaml", "--no-answers", "-o", "handout.yaml").code == 0
    Path("in").mkdir()
    assert "∂R/∂w₁₁" in sit("1001", ["2.5", "0.5", "-2"])
    assert float(marked("in")[0][0]["score"]) == 3


def test_answers_given_with_the_residual_the_other_way_round_are_not_marked():
    lone = QUESTIONS.partition("- id: two")[0]
    hand_out(lone)
    sit("1001", ["2.5", "0.5"])
    assert set_for(*CLASS, bank=NOTATION + lone, options=["--force"]).code == 0
    assert "answers other questions" in run("mark", "set.yaml", "in").err


def test_a_late_student_gets_the_notation_of_the_rest():
    assert set_for(*CLASS[:-1], bank=NOTATION + QUESTIONS).code == 0
    assert "in another notation" in set_for(*CLASS, bank=QUESTIONS).err
    assert set_for(*CLASS, bank=NOTATION + QUESTIONS).code == 0
    assert keys_of("1003")[:2] == ["2.5", "-0.5"]
