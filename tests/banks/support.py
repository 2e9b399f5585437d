import pytest

from backprop_tutor.banks.reading.faults import FaultyFile
from backprop_tutor.marking.attempt import Attempt
from tests.support import questions_from

REFERENCE = """{kind: network, x: 2, y: 3, loss: squared, update: {rule: gd, rate: 0.05}, layers: [
    {weights: [[1], [-1]], biases: [0, 1], activation: relu},
    {weights: [[1, 2]], biases: [0.5], activation: linear}]}""".replace("\n", "")


def faults_in(text):
    with pytest.raises(FaultyFile) as raised:
        questions_from(text)
    return raised.value.faults


def question_from(entry):
    (question,) = questions_from(f"questions:\n- {entry}")
    return question


def marks(question, *answers):
    attempt = Attempt(question)
    return [attempt.answer(*pair) for pair in zip(question.parts, answers, strict=True)]


def verdicts(question, *answers):
    return [mark.verdict for mark in marks(question, *answers)]
