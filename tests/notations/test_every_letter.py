"""With every symbol renamed and the residual turned round, nothing shows an old name."""

import io
import json
import re
from contextlib import redirect_stdout
from dataclasses import replace
from random import Random
from unicodedata import normalize
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
import yaml
from pypdf import PdfReader

from backprop_tutor.banks.builtin.glossary import Glossary
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.placeholders import with_symbols
from backprop_tutor.questions.parts import FormulaPart, NumberPart, lettered_lines
from backprop_tutor.session.choosing.chooser import Pick
from backprop_tutor.session.events import Prompt
from backprop_tutor.session.practice import Practice
from backprop_tutor.session.student.record_keeper import RecordKeeper
from backprop_tutor.terminal.sitting.screen import Screen
from backprop_tutor.terminal.sitting.view import View
from backprop_tutor.topics.extra_drills import EXTRAS
from backprop_tutor.topics.index import TOPICS
from backprop_tutor.topics.random_draws import Constraints, fair_draw
from tests.notations.renaming import (
    EVERY_LETTER,
    code_in,
    from_html,
    lines_with_old_letters,
    old_letters,
)
from tests.notations.support import TURNED, course_text, every_kind, notation
from tests.support import as_yaml, run

RENAMED = notation(**EVERY_LETTER, **TURNED)


class InOrder:
    """Each question is its own worked example too."""

    def __init__(self, questions):
        self._picks = (Pick(question, "", question) for question in questions)

    def next(self, last):
        return next(self._picks, None)


class ConfusedStudent(Screen):
    """Asks for every kind of help at a question's last part, and then misses it."""

    def __init__(self, sitting):
        super().__init__()
        self._sitting, self._lines, self._helped = sitting, iter(()), set()

    def read(self, status, seconds=None):
        prompt = self._sitting.prompt
        assert isinstance(prompt, Prompt)
        question, part = prompt.turn.question, prompt.turn.asked.part
        if part is question.parts[-1] and question not in self._helped:
            self._helped.add(question)
            names = [*question.working.givens][:2] + [step.name for step in question.route[-2:]]
            asks = [f"what {question.notation.label(name)}" for name in names]
            self._lines = iter([*asks, "hint", "hint", "hint", "working", "why", "why", "why"])
        typed = next(self._lines, None) or self._miss(question, part)
        print(status(typed).replace(typed, ""))
        return typed

    def _miss(self, question, part):
        if (question, part.name) in self._helped:
            return "show"
        self._helped.add((question, part.name))
        return "A" if lettered_lines(part) else "77777"


def questions_of(topic):
    makers = (maker for (home, *_), maker in EXTRAS.items() if home == topic)
    extras = [fair_draw(maker, Random(1), Constraints(notation=RENAMED)) for maker in makers]
    drawn = [*every_kind(topic, RENAMED), *extras]
    return [replace(question, id=f"q{at}") for at, question in enumerate(drawn, 1)]


def practice_screens(questions):
    with redirect_stdout(io.StringIO()) as out:
        sitting = Practice(
            InOrder(questions), RecordKeeper(), glossary=Glossary(), notation=RENAMED
        )
        View(sitting, ConfusedStudent(sitting)).run()
    return out.getvalue()


def every_diagnosis(questions):
    for question in questions:
        notation = question.notation
        slips = [slip for step in question.route for slip in step.slips]
        slips += [slip for part in question.parts for slip in getattr(part, "slips", ())]
        said = [with_symbols(step.meaning, notation) for step in question.route]
        said += [f"{s.mistake.did_in(notation)}. {question.working.filled(s.says)}" for s in slips]
        for part in question.parts:
            wrongs = (*getattr(part, "options", ()), *getattr(part, "misorders", ()))
            said += [f"{one.mistake.did_in(notation)}. {one.says}" for one in wrongs if one.mistake]
        yield from said


def exported(set_file, name):
    path = set_file.with_name(name)
    ran = run("export", set_file, "-o", path)
    assert ran.code == 0, ran.err
    return path


def exports(set_file):
    quiz = ElementTree.parse(exported(set_file, "moodle.xml"))
    for text in quiz.iter("text"):
        unescaped = (text.text or "").replace(r"\}", "}").replace("&#125;", "}")
        yield from_html(re.sub(r"\{1:[A-Z_]+:=?|~=?|%[0-9]+%|#(?![0-9x])", "\n", unescaped))
    with ZipFile(exported(set_file, "canvas.zip")) as package:
        for name in package.namelist():
            root = ElementTree.fromstring(package.read(name))
            yield from (from_html(e.text or "") for e in root.iter() if e.tag.endswith("mattext"))
            yield from ("".join(e.itertext()) for e in root.iter() if e.tag.endswith("}text"))
    for entry in yaml.safe_load(exported(set_file, "again.yaml").read_text("utf-8"))["questions"]:
        yield from (entry.get("text", ""), entry.get("given", ""), *entry["working"])


@pytest.mark.parametrize("topic", TOPICS)
def test_no_old_name_is_left_on_any_screen_or_in_any_export(topic, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "600")
    questions = questions_of(topic)
    assert {question.notation.renames for question in questions} == {RENAMED.renames}
    course, set_file = tmp_path / "course.yaml", tmp_path / "set.yaml"
    course.write_text(course_text(EVERY_LETTER | TURNED))
    set_file.write_text(as_yaml(questions, notation=RENAMED), "utf-8")
    shown = [practice_screens(questions), *every_diagnosis(questions), *exports(set_file)]
    shown.append(run("exam", set_file, typed="77777\n\n" * 3).out)
    assert run("course", course).code == 0
    shown += [run("learn", topic, "--seed", 1).out, run("progress").out]
    assert "Working" in shown[0] and "Score" in shown[-3] and "A worked example" in shown[-2]
    left = lines_with_old_letters("\n".join(shown), code_in(questions))
    assert not left, "\n".join(left)


@pytest.mark.parametrize("topic", TOPICS)
def test_answers_are_taken_in_the_new_names(topic):
    for question in questions_of(topic):
        for part in question.parts:
            key, typed = question.key(part), []
            if isinstance(part, FormulaPart):
                typed = [key, question.style.text(part.key)]
            elif isinstance(part, NumberPart):
                typed = [
                    f"{name} = {key}"
                    for name in (RENAMED.label(part.name), RENAMED.typed(part.name))
                ]
            for text in typed:
                assert Attempt(question).mark(part, text).verdict is Verdict.CORRECT, text


def test_a_pdf_has_the_new_names_in_its_text_maths_and_pictures(tmp_path):
    bank = tmp_path / "bank.yaml"
    topics = [{"topic": topic, "level": 3} for topic in ("backprop", "gd-step", "layers")]
    names = {"R": "J", "beta": "gamma", "eta": "alpha", "z": "u"}
    bank.write_text(json.dumps({"notation": names, "questions": topics}))
    for path in (exported(bank, "paper.pdf"), tmp_path / "paper-key.pdf"):
        text = normalize("NFKC", " ".join(page.extract_text() for page in PdfReader(path).pages))
        assert {*"Jγα"} <= {*text}
        assert not re.findall(r"[βη]|(?<![A-Za-z])[Rz](?![A-Za-z])", text)


def test_no_old_name_is_left_in_the_glossary():
    glossary = Glossary(notation=RENAMED)
    terms = map(glossary.look_up, glossary.spellings)
    assert lines_with_old_letters("\n".join(f"{t.name}: {t.meaning}" for t in terms)) == []


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        ("A unit's slope is A(1 − A), and a step is 2ηw.", ["A", "A", "η", "w"]),
        ("Pass ∂R/∂z₁ on to a and b, where A comes from x.", list("RzabAx")),
        ("Use beta1, dR/df and {@w}, but not ŷ or m̂.", ["beta1", "dR/df", "{@w}", "m"]),
        ("It is not C. Call x.grad in step t, with σ(0) = 0.5.", []),
    ],
)
def test_the_detector_tells_symbols_from_words(text, letters):
    assert old_letters(text) == letters
