"""A notation from a bank or a course, through the commands."""

import json
from pathlib import Path
from random import Random

import pytest

import backprop_tutor as tutor
from backprop_tutor.banks.builtin.glossary import Glossary
from backprop_tutor.banks.courses import find_course
from backprop_tutor.errors import TutorError
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.questions.parts import ask
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import step
from backprop_tutor.solver.working import Working
from backprop_tutor.terminal.lessons import example_lines
from backprop_tutor.topics.index import TOPICS
from backprop_tutor.topics.random_draws import Constraints, fair_draw
from tests.notations.support import course_text, every_kind, notation
from tests.support import bank_from, keys, of_kind, questions_from, run

OWN = {"f": "yhat", "R": "J", "A": "a", "residual": "prediction-minus-target"}
CS5100, MIT = (find_course(name)[0].notation for name in ("cs5100", "mit-6.7960"))
GRAPH = "{inputs: {w: 2}, constants: {x: 3}, nodes: {f: w*x, R: f^2}}"
NETWORK = """{x: 2, y: 3, layers: [
    {weights: [[1], [-1]], biases: [0, 1], activation: relu},
    {weights: [[1, 2]], biases: [0.5], activation: linear}]}"""


def shown(question):
    return " ".join(" ".join(line.plain for line in example_lines(question)).split())


@pytest.fixture
def enrol(tmp_path):
    def in_a_course(**names):
        (tmp_path / "course.yaml").write_text(course_text(names))
        assert run("course", tmp_path / "course.yaml").code == 0

    return in_a_course


@pytest.fixture
def network(tmp_path):
    (path := tmp_path / "network.yaml").write_text(NETWORK)
    return path


def formula_question(under):
    (question,) = questions_from(f"""
        notation: {json.dumps(under)}
        questions:
        - problem: {NETWORK.replace("relu", "sigmoid").replace(chr(10), "")}
          parts:
          - name: formula
            type: formula
            symbols: [e, y, f, x, beta1, z1, A1]
            answer: 2*(f - y)*beta1*A1*(1 - A1)*x
    """)
    return question


@pytest.mark.parametrize(
    ("under", "typed", "verdict"),
    [
        (OWN, "2 e β₁ a₁ (1 − a₁) x", Verdict.CORRECT),
        (OWN, "-2 e β₁ a₁ (1 − a₁) x", Verdict.WRONG),
        (OWN, "∂J/∂w11 = 2(ŷ − y)*beta1*a1*(1 - a1)*x", Verdict.CORRECT),
        (OWN, r"2(\hat{y} - y) \beta_1 a_1 (1 - a_1) x", Verdict.CORRECT),
        (OWN, "2(y_hat - y)*B1*a1*(1 - a1)*x", Verdict.CORRECT),
        (OWN, "2(f - y)*beta1*A1*(1 - A1)*x", Verdict.CORRECT),
        ({"A": "z", "z": "A"}, "-2e*beta1*z1*(1 - z1)*x", Verdict.CORRECT),
        ({"A": "z", "z": "A"}, "-2e*beta1*A1*(1 - A1)*x", Verdict.WRONG),
        ({"e": "r"}, "-2r*beta1*x*e^-z1/(1+e^-z1)^2", Verdict.CORRECT),
        ({"activation": "g"}, "-2e*beta1*g'(z1)*x", Verdict.CORRECT),
        ({"activation": "g"}, "-2e β₁g′(z₁)x", Verdict.CORRECT),
        ({"activation": "g"}, "-2e*beta1*xg(z1)(1 - g(z1))", Verdict.CORRECT),
        ({"activation": "g"}, "-2e*beta1*sig'(z1)*x", Verdict.CORRECT),
        ({"activation": "g"}, "-2e*beta1*g(z1)*x", Verdict.WRONG),
        ({"activation": "φ"}, r"-2e*beta1*\phi'(z1)*x", Verdict.CORRECT),
        ({}, "-2e*beta1*g'(z1)*x", Verdict.UNREADABLE),
    ],
)
def test_a_formula_is_read_in_the_notation(under, typed, verdict):
    question = formula_question(under)
    assert Attempt(question).mark(question.parts[0], typed).verdict is verdict


def test_a_label_names_the_symbol_that_now_has_it():
    (question,) = questions_from(
        f"{{notation: {{A: z, z: A}}, questions: [{{problem: {NETWORK}, parts: [z2]}}]}}"
    )
    attempt, (part,) = Attempt(question), question.parts
    assert attempt.mark(part, "A2 = 7").verdict is Verdict.WRONG
    assert attempt.mark(part, "z2 = 7").note == "that is z₂, and I am asking for A₂."


def test_cs5100_says_what_g_is_and_never_has_two():
    for question in (q for topic in TOPICS for q in every_kind(topic, CS5100)):
        text = shown(question)
        assert ("g(z₁" in text) <= ("The activation function g is" in text)
        assert not ("The activation function g" in text and "its gradient g" in text)
    assert "A₁ = g(z₁)" in shown(every_kind("backprop", CS5100)[0])


def test_mit_has_j_and_theta():
    text = shown(every_kind("backprop", MIT)[-4])
    assert "∂J/∂" in text
    assert "θ₁₁" in text
    assert "∂R" not in text


@pytest.mark.parametrize(
    ("names", "topic"),
    [
        ({"theta": "v"}, "momentum"),
        ({"p": "q"}, "graphs"),
        ({"eta": "epsilon", "g": "m"}, "adam"),
        ({"R": "J", "L": "J"}, "ridge"),
    ],
)
def test_no_two_values_of_a_question_look_alike(names, topic):
    questions = every_kind(topic, under := notation(**names))
    for question in questions:
        labels = list(map(question.notation.label, question.working.names))
        assert len(set(labels)) == len(labels)
    assert any(question.notation != under for question in questions)


def test_the_loss_is_not_j_beside_a_jacobian():
    questions = [q for q in every_kind("layers", MIT) if "Jacobian J" in shown(q)]
    assert questions
    assert not any("∂J" in shown(question) for question in questions)


def test_a_name_that_is_taken_is_not_used_in_that_question(tmp_path):
    bank = "{notation: {w: theta, R: J}, questions: [%s]}"
    both = "{variables: {w: [2], theta: [3]}, steps: [{name: R, formula: w*theta}]}"
    alone = "{variables: {w: [2], x: [3]}, steps: [{name: R, formula: w*x}]}"
    (tmp_path / "bank.yaml").write_text(bank % f"{both}, {alone}")
    for text in (bank % f"{both}, {alone}", run("export", tmp_path / "bank.yaml").out):
        first, second = map(shown, questions_from(text))
        assert "J = w · θ" in first
        assert "J = θ · x" in second


def test_a_generator_runs_once_and_its_prose_decides_which_names_are_taken():
    runs = []

    def maker(draw):
        runs.append(draw)
        working = Working.of({"w": 3}, step("R", "2*w + 1", "", ""))
        return Question("At {w=}, {@R} is not the Jacobian {@J}.", (ask("R"),), working)

    drawn = fair_draw(maker, Random(0), Constraints(notation=notation(R="J", w="theta")))
    assert drawn.text == "At θ = 3, R is not the Jacobian J."
    assert len(runs) == 1


def test_the_glossary_gives_both_meanings_of_a_shared_name():
    glossary = Glossary(notation=MIT)
    assert "(weight)" in glossary.look_up("theta").meaning
    assert "(parameter)" in glossary.look_up("θ").meaning
    assert glossary.of_symbol("theta").name == "parameter"
    assert glossary.look_up("J").name == "loss"


def test_a_network_of_ones_own_is_in_the_courses_notation(enrol, network):
    enrol(**OWN, w="theta", activation="g")
    assert "e = ŷ − y" in run("solve", network).out.replace("y\u0302", "ŷ")
    assert "dR/dw11" in json.dumps(tutor.solve(network).as_dict())
    page = "a1 = g(z1) = 2\nŷ = 2.5\ne = yhat - y = -0.5\ndJ/dz1 = 2*e*beta1*g'(z1) = -1\n"
    report = tutor.check(page + "∂J/∂θ11 = -2\ndR/dw10 = -1\ndJ/dtheta21 = 5", network)
    assert [line.verdict for line in report.lines] == ["correct"] * 6 + ["wrong"]
    assert "∂J/∂θ₂₁" in repr(report) or "∂J/∂z₂" in repr(report)
    for name in ("dJ/dtheta11", "∂J/∂θ₁₁", "dR/dw11"):
        out = run("practice", network, "--find", name, typed="what g\nwhat yhat\nŷ = 2.5\n-2\n").out
        assert "Find ∂J/∂θ₁₁" in out
        assert "g is the activation function. ReLU keeps" in out
        assert "is the prediction" in out
        assert "1 of 1 part right" in out


def test_a_graph_or_a_page_keeps_its_names(enrol, tmp_path):
    (graph := tmp_path / "graph.yaml").write_text(GRAPH)
    page = "w = 2\nx = 3\nf = w*x\nR = f^2\ndR/dw = 7"

    def everything():
        return repr(tutor.solve(graph)), repr(tutor.check(page)), repr(tutor.check("f = 5", graph))

    usual = everything()
    enrol(**OWN, w="theta")
    assert everything() == usual
    (question,) = questions_from(f"{{notation: {{R: J}}, questions: [{{problem: {GRAPH}}}]}}")
    assert "∂R/∂w" in shown(question)


@pytest.mark.parametrize("topic", TOPICS)
def test_a_set_keeps_its_notation_in_any_course(topic, tmp_path):
    under = OWN | {"w": "theta", "activation": "g", "eta": "alpha"}
    text = json.dumps({"notation": under, "questions": [{"topic": topic, "count": 6}]})
    (tmp_path / "bank.yaml").write_text(text)
    exported = run("export", tmp_path / "bank.yaml").out
    opened = questions_from(exported, notation(R="L", x="u"))
    assert list(map(shown, opened)) == list(map(shown, questions_from(text)))


def test_an_older_set_opens_unchanged(enrol):
    old = Path(__file__).parents[1] / "banks" / "format_1" / "set.yaml"
    usual = run("export", old).out
    enrol(**OWN)
    assert run("export", old).out == usual


def test_a_bank_of_topics_alone_follows_the_course():
    assert bank_from("questions: [{topic: forward}]", MIT).notation == MIT
    assert not bank_from("questions: [{parts: [{name: R, answer: 1}]}]", MIT).notation.renames


def test_two_notations_in_one_process_do_not_mix():
    def first_of_each(under):
        kinds = {topic: every_kind(topic, MIT)[0].kind for topic in TOPICS}
        return [shown(of_kind(t, 1, kind, 1, notation=under)[0]) for t, kind in kinds.items()]

    usual = first_of_each(USUAL)
    assert first_of_each(notation(**OWN, x="u", z="s", s="z")) != usual
    assert first_of_each(USUAL) == usual


def test_the_history_keeps_the_usual_names(enrol, network, tmp_path):
    enrol(z="u")
    (sigmoid := tmp_path / "sigmoid.yaml").write_text(NETWORK.replace("relu", "sigmoid"))
    out = run("practice", sigmoid, "--find", "A1", typed="0.1192\n").out
    assert "you used σ(−u) for σ(u)" in " ".join(out.split("Before you go")[1].split())
    assert "σ(−u) for σ(u)" in run("progress").out
    run("course", "all")
    assert "σ(−z) for σ(z)" in run("progress").out


def test_an_exam_is_marked_in_its_notation(tmp_path):
    text = json.dumps({"notation": OWN, "questions": [{"topic": "backprop", "count": 4}]})
    (tmp_path / "bank.yaml").write_text(text)
    assert "(100%)" in run("exam", tmp_path / "bank.yaml", typed=keys(questions_from(text))).out


@pytest.mark.parametrize(
    ("written", "says"),
    [
        ("J", "notation"),
        ("{loss: J}", "'residual', 'activation' or a symbol"),
        ("{w11: a}", "rename the letter w alone"),
        ("{R: cost}", "one letter"),
        ("{R: 7}", "one letter"),
        ("{A: z}", "z is already a weighted sum"),
        ("{R: J, f: J}", "already renamed J"),
        ("{eta: a, η: b}", "renamed twice"),
        ("{y: t}", "the count of steps"),
        ("{activation: σ}", "already the sigmoid"),
        ("{activation: ghat}", "a plain letter"),
        ("{residual: f - y}", "prediction-minus-target"),
    ],
)
def test_a_bad_notation_is_refused_with_its_line(written, says):
    with pytest.raises(TutorError, match=f"(?s)bank.yaml:2.*{says}"):
        bank_from(f"questions: [{{topic: forward}}]\nnotation: {written}")
