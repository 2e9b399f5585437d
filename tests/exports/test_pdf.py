import io
import re
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

import pytest
from pypdf import PdfReader

from backprop_tutor.banks.bank import bank_of_topics
from backprop_tutor.banks.loading import load_bank
from backprop_tutor.exports.paper import Paper
from backprop_tutor.exports.pdf import worksheet as pdf
from backprop_tutor.questions.parts import NumberPart
from tests.exports.support import AWKWARD, SOURCES, awkward_questions, samples
from tests.support import questions_from


def squeezed(text):
    return re.sub(r"\s", "", normalize("NFKC", text)).replace("−", "-")


def pages_of(data):
    return [squeezed(page.extract_text()) for page in PdfReader(io.BytesIO(data)).pages]


def typeset(questions, title="Test", **options):
    worksheet, key = io.BytesIO(), io.BytesIO()
    notes = pdf.write(Paper(title, questions, **options), worksheet, key)
    return worksheet.getvalue(), key.getvalue(), notes


@pytest.mark.parametrize("source", SOURCES)
def test_the_key_holds_the_solvers_answers(source):
    questions = samples(source)[:: 1 if source == "written" else 3]
    _, key, notes = typeset(questions)
    assert notes == []
    text = "".join(pages_of(key))
    for question in questions:
        text = text[text.index(f"{question.id}·") :]
        for part in question.parts:
            if isinstance(part, NumberPart) and not part.quantity.shape:
                _, sign, _ = question.equation(part.quantity)
                printed = question.key(part).replace("/", "").replace("e", "×10")
                assert sign + printed in text


def test_the_worksheet_holds_the_questions_and_nothing_secret():
    questions = questions_from("""
        questions:
        - text: Mind the gap.
          variables: {u: 1234, v: 4321}
          steps:
          - name: t
            formula: u + v
            why: Secret reason.
            mistakes: [{formula: v - u, says: Secret slip.}]
    """)
    worksheet, key, _ = typeset(questions, seed=987654, glossary={"gap": "A space between."})
    asked, solved = ("".join(pages_of(data)) for data in (worksheet, key))
    assert all(text in asked for text in ("Mindthegap.", "u=1234", "Aspacebetween."))
    assert not any(secret in asked for secret in ("5555", "3087", "Secret", "987654"))
    assert "Secretreason.t=u+v=1234+4321=5555" in solved


def lecture(**details):
    bank = load_bank(Path(__file__).parents[1] / "cases" / "latex-and-marks.yaml")
    return typeset(list(bank.questions()), details=replace(bank.paper, **details))


def test_a_paper_says_what_a_student_needs_and_no_id_topic_or_level():
    worksheet, _, _ = lecture()
    pages = pages_of(worksheet)
    for words in ("CS5100", "50minutes", "StudentID", "Calculatorsareallowed", "Question15marks"):
        assert words in pages[0]
    assert not re.search("lecture|pytorch-loop|minibatches|level[0-9]", "".join(pages))
    assert PdfReader(io.BytesIO(worksheet)).pages[0].mediabox.width == 8.5 * 72
    assert all(re.match(r"Question|\([b-z]\)", page) for page in pages[1:])
    assert len(pages_of(lecture(compact=True)[0])) <= 3 < len(pages) <= 5


def test_a_students_own_paper_names_them_on_every_page():
    questions = list(bank_of_topics(["backprop"], 3, 3, 1).questions())
    first, *others = pages_of(typeset(questions, student_name="Zoë #1", student_id="s42")[0])
    assert "NameZoë#1StudentIDs42" in first
    assert others
    assert all("Zoë#1·s42" in page for page in others)


def test_the_key_opens_with_one_page_of_answers_and_likely_wrong_ones():
    answers, working, *_ = pages_of(lecture()[1])
    # With J = θ² and θ⁰ = 1, a step of 0.1 × 2 goes down to 0.8, or up to 1.2.
    assert "7(b)1θ1=0.81.2wentuphill" in answers
    assert working.startswith("Question1chain")


def test_a_question_longer_than_a_page_loses_nothing():
    parts = ", ".join(f"{{name: p{at}, prompt: Item {at}., answer: {at}}}" for at in range(60))
    reader = PdfReader(io.BytesIO(typeset(questions_from(f"questions: [parts: [{parts}]]"))[0]))
    text = "".join(squeezed(page.extract_text()) for page in reader.pages)
    assert len(reader.pages) >= 3
    assert all(f"Item{at}." in text for at in range(60))


def test_an_instructors_text_stays_text():
    worksheet, _, _ = typeset(awkward_questions(), title=AWKWARD)
    assert PdfReader(io.BytesIO(worksheet)).metadata.title == AWKWARD
    # The title, its footer, and the text, table, code, prompt and option.
    assert "".join(pages_of(worksheet)).count(squeezed(AWKWARD)) >= 7
