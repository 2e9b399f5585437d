"""With e = f − y, held to a calculation that shares nothing with the solver."""

import re
from pathlib import Path

import pytest
import sympy

from backprop_tutor import topics
from backprop_tutor.banks.builtin.files import FOLDER, lesson
from backprop_tutor.banks.builtin.glossary import Glossary
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.notation.symbols import symbol
from backprop_tutor.questions.explaining import hints
from backprop_tutor.topics.index import TOPICS
from tests.notations.support import TURNED, every_kind, notation
from tests.support import questions_from

TURNED_ROUND = notation(**TURNED)
LOSSES = {"squared": lambda e: e**2, "half-squared": lambda e: e**2 / 2, "absolute": sympy.Abs}


def network_question(loss="squared", parts="[]"):
    (question,) = questions_from(f"""
        notation: {{residual: prediction-minus-target}}
        questions:
        - parts: {parts}
          problem:
            x: 2
            y: 3
            loss: {loss}
            layers:
            - {{weights: [[1.5], [-0.5]], biases: [0.5, 2], activation: sigmoid}}
            - {{weights: [[3, -2]], biases: [4], activation: linear}}
    """)
    return question


@pytest.mark.parametrize("loss", LOSSES)
def test_the_keys_are_sympys(loss):
    names = {"w11": 1.5, "w21": -0.5, "w10": 0.5, "w20": 2, "beta1": 3, "beta2": -2, "beta0": 4}
    w11, w21, w10, w20, beta1, beta2, beta0 = letters = sympy.symbols([*names], real=True)
    at = dict(zip(letters, names.values(), strict=True))
    units = [1 / (1 + sympy.exp(-bias - 2 * weight)) for bias, weight in ((w10, w11), (w20, w21))]
    e = beta0 + beta1 * units[0] + beta2 * units[1] - 3
    total = LOSSES[loss](e)
    expected = {"e": e, "R": total} | {f"dR/d{w}": total.diff(w) for w in letters}
    working = network_question(loss).working
    for name, formula in expected.items():
        assert float(working[name]) == pytest.approx(float(formula.subs(at))), name


@pytest.mark.parametrize("topic", TOPICS)
def test_only_the_residuals_sign_changes_in_any_topic(topic):
    turned = {question.kind: question for question in every_kind(topic, TURNED_ROUND)}
    for question in turned.values():
        working = question.working
        for name in (n for n in working.steps if symbol(n).stem == "e" and "/" not in n):
            prediction, target = working.steps[name].formula.names
            assert (symbol(prediction).stem, symbol(target).stem) == ("f", "y")
            assert float(working[name]) == pytest.approx(
                float(working[prediction] - working[target])
            )
        said = [question.text, question.rules]
        said += [hint for part in question.parts for hint in hints(question, part, ())]
        said += [working.filled(x.says) for step in question.route for x in step.slips]
        assert not re.search(r"e\s=\sy\s−|target minus|lowers the residual", " ".join(said))
    for usual in every_kind(topic, USUAL):
        working = turned[usual.kind].working
        if usual.working.givens == working.givens:
            for name in usual.asked:
                way = -1 if symbol(name).stem == "e" else 1
                assert float(working[name]) == pytest.approx(way * float(usual.working[name]))


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(
    ("name", "mistake", "says"),
    [("e", "residual-flipped", "order f − y"), ("dR/df", "loss-sign", "no minus")],
)
def test_the_usual_sign_is_now_the_slip(loss, name, mistake, says):
    question = network_question(loss, "[e, dR/df]")
    attempt = Attempt(question)
    for part in question.parts:
        if part.name == name:
            mark = attempt.answer(part, str(-float(question.working[name])))
            break
        attempt.answer(part, question.key(part))
    assert mark.verdict is Verdict.WRONG
    assert says in {c.mistake.id: c.says for c in mark.diagnosis.named}[mistake]


def test_lessons_and_the_glossary_turn_with_it():
    assert "e = f − y, the prediction minus the target" in lesson("forward", TURNED_ROUND)
    assert "e = f − y, ∂R/∂f = 2e. Mind the sign: raising f raises e." in lesson(
        "backprop", TURNED_ROUND
    )
    assert (
        Glossary(notation=TURNED_ROUND)
        .look_up("e")
        .meaning.startswith("The prediction minus the target")
    )


def test_no_topic_types_in_the_residuals_order():
    typed_in = re.compile(r"@y\}+ − \{+@f\}|target minus|−2·?\{+@e\}", re.IGNORECASE)
    files = [*Path(topics.__file__).parent.rglob("*.py"), *FOLDER.rglob("*.yaml")]
    assert [file.name for file in files if typed_in.search(file.read_text("utf-8"))] == []
