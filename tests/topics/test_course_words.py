"""The words of the two courses' own notes are taught, and can be looked up."""

import pytest

from backprop_tutor.banks.builtin.files import lesson
from backprop_tutor.banks.builtin.glossary import Glossary
from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.questions.explaining import hints
from tests.support import run
from tests.topics.reading import draws


@pytest.mark.parametrize(
    ("word", "topic", "in_its_meaning"),
    [
        ("RSS", "forward", "squared residuals"),
        ("intercept", "forward", "added on"),
        ("g(z)", "forward", "activation function"),
        ("σ", "forward", "1/(1 + exp(−z))"),
        ("∇R", "backprop", "one list"),
        ("implicit regulariser", "minibatches", "small batches"),
        ("standardise", "pytorch-loop", "subtract the mean"),
        ("reshape", "pytorch-loop", "column"),
        ("squeeze", "pytorch-loop", "Removes"),
        ("unsqueeze", "pytorch-loop", "Adds"),
        ("Taylor approximation", "steepest-descent", "straight line"),
        ("sign descent", "steepest-descent", "same distance"),
        ("spectral descent", "steepest-descent", "singular values"),
        ("DAG", "graphs", "never lead back"),
    ],
)
def test_a_word_is_in_its_lesson_and_in_the_glossary(word, topic, in_its_meaning):
    assert word.lower() in lesson(topic, USUAL).lower()
    assert in_its_meaning in " ".join(run("learn", *word.split()).out.split())


def test_letters_with_two_meanings_are_told_apart():
    glossary = Glossary()
    assert "gradient" in glossary.look_up("g").meaning
    assert "activation" in glossary.look_up("g").meaning
    assert "add it up" in glossary.look_up("Σ").meaning


def test_the_softmax_in_a_loop_is_explained_before_a_hint_names_its_total():
    for question in draws("pytorch-loop", "second-softmax", 3):
        assert "need S" in hints(question, question.parts[0], ())[0]
        assert "by S, the total of exp" in question.text
