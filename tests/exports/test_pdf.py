import io
import re
from unicodedata import normalize

import pytest
from pypdf import PdfReader

from backprop_tutor.banks.bank import bank_of_topics
from backprop_tutor.exports import pdf
from backprop_tutor.exports.paper import Paper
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
        text = text[text.index(question.id) :]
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


def test_every_page_of_a_worksheet_starts_a_question():
    questions = [*bank_of_topics(["gd-step", "backprop"], 3, 4, 1).questions()]
    pages = pages_of(typeset(questions)[0])
    assert "q1" in pages[0]
    assert all(re.match("q[0-9]", page) for page in pages[1:])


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


def test_latex_is_printed_as_typed_and_reported():
    questions = questions_from(
        r"questions: [{text: '\(\frac{1}{2}\)', parts: [{name: a, answer: 1}]}]"
    )
    worksheet, _, (note,) = typeset(questions)
    assert r"\(\frac{1}{2}\)" in pages_of(worksheet)[0]
    assert note.startswith("q1: LaTeX")
