"""Naming mistakes: cases small enough to check by eye, and a quick run of the benchmark."""

import json
from functools import cache, reduce
from random import Random

import pytest

from backprop_tutor.marking.diagnosis.wording import in_words
from backprop_tutor.marking.marks import Sureness
from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.session.choosing.set_order import SetOrder
from backprop_tutor.session.events import Probed, Settled
from backprop_tutor.session.practice import Practice
from backprop_tutor.session.student.record_keeper import RecordKeeper
from backprop_tutor.session.turn import Turn
from backprop_tutor.terminal.sitting.feedback import explanation
from backprop_tutor.topics.index import TOPICS
from benchmarks import diagnosis as benchmark
from benchmarks.marking_accuracy import drawn
from tests.marking.students import HAND_BACKPROP
from tests.marking.support import cases
from tests.support import bank_from, questions_from, run

# z = (0.9, −0.7), A = (0.71095, 0.33181), f = 1.00097, e = 1.99903 and ∂R/∂f = −3.99805.
NETWORK = {
    "layers": [
        {"weights": [[0.4], [-0.6]], "biases": [0.1, 0.5], "activation": "sigmoid"},
        {"weights": [[1.5, -0.8]], "biases": [0.2], "activation": "linear"},
    ],
    "x": 2,
    "y": 3,
}
# a = σ(0.6) = 0.645656, whose slope is 0.228784, and L = 0.06278.
NEURON = {
    "inputs": {"w": 0.5, "b": -0.4},
    "constants": {"x": 2, "y": 1},
    "nodes": {"z": "w*x + b", "a": "sigmoid(z)", "L": "0.5*(a - y)^2"},
}


def bank(problem, parts):
    return json.dumps({"questions": [{"id": "q", "problem": problem, "parts": list(parts)}]})


def marks(problem, answers):
    (question,) = questions_from(bank(problem, answers))
    return list(benchmark.marked(question, answers).values())


def said(problem, answers):
    return in_words(marks(problem, answers)[-1].diagnosis, [*answers.values()][-1], USUAL)


@pytest.mark.parametrize(
    ("typed", "mistake"),
    [
        ("-0.17008", "sigmoid-slope-of-z"),
        ("-0.70869", "slope-omitted"),
        ("-0.45757", "slope-is-activation"),
        ("-0.42521", "slope-is-input"),
        ("-0.037094", "applied-twice"),
    ],
)
def test_a_graphs_sigmoid_has_the_wrong_slopes_that_a_networks_has(typed, mistake):
    assert marks(NEURON, {"dL/dw": typed})[0].mistakes[0] == mistake


def test_so_has_a_sigmoid_whose_slope_an_instructor_wrote_out():
    (question,) = questions_from(
        """
        questions:
          - variables: {z: 0.6, g: 3.3}
            steps:
              - {name: a, formula: sigmoid(z)}
              - {name: back, formula: g*a*(1 - a)}
            parts: [back]
        """.replace("\n        ", "\n")
    )
    for typed, mistake in (("0.792", "sigmoid-slope-of-z"), ("2.131", "slope-is-activation")):
        assert benchmark.marked(question, {"back": typed})["back"].mistakes[0] == mistake


@pytest.mark.parametrize(
    ("typed", "mistake", "words"),
    [
        ("-0.646", "sign-slip", "−0.646 for 0.646: right size, wrong sign."),
        ("0.0646", "point-moved", "the point is 1 place out"),
        ("0.466", "digits-swapped", "0.466 for 0.646: two digits swapped."),
        ("1/(1 + exp(-0.6)) = 0.571", "arithmetic-slip", "set up rightly"),
    ],
)
def test_a_plain_slip_is_named_in_plain_words(typed, mistake, words):
    answers = {"z": "0.6", "a": typed}
    assert marks(NEURON, answers)[-1].mistakes == [mistake]
    assert words in said(NEURON, answers)


def test_a_line_is_taken_to_be_miscopied_only_where_its_inputs_are_known():
    # 0.2 + 1.5·A₁ − 0.8·z₁
    answers = {"z1": "0.9", "A1": "0.71095", "A2": "0.33181", "f": "0.54642"}
    assert marks(NETWORK, answers)[-1].mistakes == ["wrong-number-used"]
    assert "The formula has A₂ ≈ 0.3318, and not z₁ = 0.9." in said(NETWORK, answers)
    assert marks(NETWORK, {"f": "0.54642"})[0].mistakes == []


def test_a_later_answer_settles_which_of_two_mistakes_was_made():
    assert sorted(marks(NETWORK, {"dR/df": "3.998"})[0].mistakes[:2]) == [
        "loss-sign",
        "residual-flipped",
    ]
    for e, mistake in (("-1.999", "residual-flipped"), ("1.999", "loss-sign")):
        named = marks(NETWORK, {"dR/df": "3.998", "e": e})[0].diagnosis.named
        assert [cause.mistake.id for cause in named] == [mistake]


def test_two_mistakes_are_named_where_it_takes_two(tmp_path):
    # With no 2 from the square, and z(1 − z) as each slope: −1.9992·1.5·0.09, and so on.
    answers = {"dR/dw10": "-0.2698", "dR/dw20": "-1.902"}
    assert {*marks(NETWORK, answers)[0].mistakes[:2]} == {"factor-two", "sigmoid-slope-of-z"}
    assert "those are probably the slips" in said(NETWORK, answers)
    (paper := tmp_path / "q.yaml").write_text(bank(NETWORK, answers))
    (sheet := tmp_path / "a.csv").write_text("student,q.dR/dw10,q.dR/dw20\nann,-0.2698,-1.902\n")
    run("mark", paper, sheet, "-o", tmp_path / "grades.csv")
    assert "q.dR/dw10: factor-two and sigmoid-slope-of-z" in (tmp_path / "grades.csv").read_text()
    result = " ".join(run("exam", paper, typed="-0.2698\n-1.902\n").out.split())
    assert "you got the loss's factor of 2 wrong twice" in result
    assert "It starts at ∂R/∂f and ∂R/∂z₁." in result


def causes(problem, answers):
    return {mistake for mark in marks(problem, answers) for mistake in mark.mistakes}


def test_a_mistake_that_shows_only_with_another_is_found():
    # The ReLU is off, so tanh's slope matters only if it is let through: tanh(0.6) = 0.53705.
    nodes = {"q": "relu(a*b - 3)", "f": "tanh(q + c)"}
    problem = {"inputs": {"a": 1.2, "b": 0.7, "c": 0.6}, "nodes": nodes}
    found = causes(problem, {"df/da": "0.37593", "df/db": "0.64446"})
    assert {"mask-from-gradient", "slope-is-activation"} <= found


def test_a_mistake_that_another_hides_is_not_taken_to_have_lapsed():
    # p = −0.3132 goes back in place of v, and x keeps only its direct path, which does not use p.
    nodes = {"p": "y*x*w", "L": "p*v + x"}
    problem = {"inputs": {"w": -0.58, "v": 1.7, "x": 1.8, "y": 0.3}, "nodes": nodes}
    answers = {"dL/dw": "-0.169", "dL/dv": "1.7", "dL/dx": "1", "dL/dy": "0.327"}
    assert {"own-value-as-slope", "one-path-kept"} <= causes(problem, answers)


def test_the_more_figures_match_the_surer_the_tutor_is():
    sureness = [marks(NEURON, {"dL/dw": n})[0].diagnosis.sureness for n in ("-0.71", "-0.70869")]
    assert sureness == [Sureness.PROBABLE, Sureness.SURE]
    assert marks(NEURON, {"dL/dw": "-0.72869"})[0].mistakes == []


@pytest.mark.parametrize("typed", ["-0.0065", "-0.00654"])
def test_a_two_figure_answer_has_its_sign_named(typed):
    layers = [
        {"weights": [[0.2, 0.4, -0.5], [-0.3, 0.1, 0.2]], "biases": [-0.4, 0.2]},
        {"weights": [[-0.3, -0.2]], "biases": [0.1]},
    ]
    layers = [layer | {"activation": "sigmoid"} for layer in layers]
    problem = {"layers": layers, "x": [1, 0, 1], "y": 1, "loss": "half-squared"}
    assert "loss-sign" in marks(problem, {"dR/dz1_2": typed})[0].mistakes


@pytest.mark.parametrize(
    ("answers", "words"),
    [
        ({"dL/dw": "-0.2237"}, "It is about 1.38 times the right value. The cause is not known."),
        ({"dL/dw": "-0.1655"}, "It is about 0.0034 too low. The cause is not known."),
        ({"dL/dw": "1e400"}, ""),
    ],
)
def test_a_number_with_no_known_cause_is_still_described_truly(answers, words):
    assert said(NEURON, answers) == words


def graph(formula, x):
    return {"inputs": {"x": x}, "nodes": {"f": formula}}


@pytest.mark.parametrize(
    ("problem", "answers", "words"),
    [
        (graph("exp(3*x)", 1.7), {"df/dx": "164"}, "left out the slope of what is inside"),
        (graph("5*x^3 - 4*x + 7", 2.3), {"df/dx": "70.15"}, "used an operation's value as its"),
        (graph("x^2*sin(3*x)", 1.3), {"df/dx": "-5.662"}, "multiplied the factors' slopes"),
        (graph("x^3", 5), {"df/dx": "3*25 = 72"}, "set up rightly"),
        (graph("sqrt(x + 1)", 8.6), {"f": "9.6"}, "left out a function"),
        (
            graph("(x - 1)^2", 3) | {"update": {"rate": 0.1}, "steps": 3},
            {"x_t3": "2.28"},
            "the value before the step",
        ),
    ],
)
def test_a_mistake_of_calculus_is_told_as_the_student_would_know_it(problem, answers, words):
    assert words in said(problem, answers)


def test_rounding_is_no_excuse_for_a_rule_that_leaves_nothing_to_round():
    for typed in ("0.9938", "0.99", "1.004"):
        (mark,) = marks(graph("sin(x)*cos(4)", 5), {"df/dx": typed})
        assert "local-slope-omitted" not in mark.mistakes


@pytest.mark.parametrize("wrapped", ["sigmoid({})", "relu({})", "({} - 1)^2/9", "tanh({}*x)"])
def test_a_deeply_nested_formula_is_still_marked(wrapped):
    formula = reduce(lambda inner, _: wrapped.format(inner), range(18), "x")
    assert [m.verdict for m in marks(graph(formula, 0.5), {"f": "77", "df/dx": "88"})] == [
        "wrong"
    ] * 2


def test_an_answer_that_follows_from_a_wrong_nought_starts_no_search():
    (question,) = questions_from(bank(NETWORK, ["e", "dR/dw11"]))
    turn = Turn(question, RecordKeeper(), probes=True)
    turn.answer("0")
    turn.show()
    assert "earlier 0" in explanation(turn.answer("0"), USUAL)
    assert turn.is_over


def practised(answers):
    """The steps that are asked in search of a slip, and what is said in the end."""
    order = SetOrder(bank_from(bank(NETWORK, list(answers)[:1])), follows_up=False)
    sitting, asked = Practice(order, RecordKeeper()), []
    list(sitting.begin())
    while True:
        turn = sitting.prompt.turn
        asked.append(turn.part.name)
        for event in sitting.send(answers.get(turn.part.name, turn.question.key(turn.part))):
            if isinstance(event, Settled):
                return asked[1:], explanation(event.result, USUAL), sitting.records.answers
            assert isinstance(event, Probed)


def test_a_slip_of_the_pen_in_an_unseen_line_is_found_and_recorded():
    slipped = {"dR/dbeta0": "-5.618", "A1": "0.171", "f": "0.191", "e": "2.809", "dR/df": "-5.618"}
    asked, words, answers = practised(slipped)
    assert len(asked) <= 2
    assert words == "The slip is in A₁. 0.171 for 0.711: two digits swapped."
    assert [*answers[-1].mistakes] == ["digits-swapped"]


def test_a_search_names_a_second_mistake_after_the_first():
    wrong_f = {"dR/dbeta0": "3.126", "f": "1.437", "e": "1.563", "dR/df": "3.126"}
    _, words, answers = practised(wrong_f)
    assert "slip is in f" in words
    assert "another slip" in words
    assert answers[-1].mode == "probe"


@cache
def sheets(sort):
    if sort == "topics":
        return list(benchmark.topic_sheets(q for t in HAND_BACKPROP for q in drawn(t, 1)))
    return list(benchmark.own_problems(sort, range(30 if sort == "graphs" else 8)))


def test_one_wrong_rule_is_named_from_one_gradient_of_a_graph():
    named, _ = benchmark.one_rule(sheets("graphs"), Random(0), one_gradient=True)
    assert named.share() >= 0.9


@pytest.mark.parametrize("sort", ["topics", "graphs", "networks"])
def test_one_wrong_rule_or_two_are_named_from_results_alone(sort):
    results = [s for s in sheets(sort) if sort != "topics" or s.question.level == 3]
    assert benchmark.one_rule(results, Random(0))[1].share() >= 0.95
    _, both, false = benchmark.two_rules(results, Random(0))
    assert both.share() >= 0.75
    assert false.share() <= 0.1


def test_plain_slips_are_named_and_guesses_are_not():
    assert benchmark.plain_slips([*sheets("topics"), *sheets("graphs")], Random(0)).share() >= 0.75
    questions = [question for topic in TOPICS for question in drawn(topic, 1)]
    assert benchmark.guesses(questions, Random(0)).share() <= 0.02


def test_a_search_seldom_takes_more_than_three_checks():
    few, found = benchmark.searches(sheets("topics") * 2, Random(0))
    assert min(few.share(), found.share()) >= 0.9


def test_real_mistakes_are_named_and_none_is_given_a_false_cause_for_certain():
    real = cases("real_mistakes")
    assert benchmark.real_mistakes(real).share() >= 0.8
    for case in real:
        (mark,) = marks(case["problem"], {case["part"]: case["typed"]})
        is_sure = mark.mistakes and mark.diagnosis.sureness is Sureness.SURE
        assert not is_sure or set(mark.mistakes) & set(case["ids"]), case["cause"]
