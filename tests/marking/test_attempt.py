"""Follow-through, precision and the search for a slip, on numbers small enough to check by eye."""

from dataclasses import replace

import pytest

from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.diagnosis.search import SlipSearch
from backprop_tutor.notation.numbers import exact
from backprop_tutor.questions.from_problem import formula_part, problem_question
from backprop_tutor.questions.parts import ask, vector
from backprop_tutor.solver.problems import Layer, Network, Update
from backprop_tutor.solver.steps import step
from backprop_tutor.solver.training import working_of
from backprop_tutor.solver.working import Working
from backprop_tutor.topics.shared.asking import question as question_about
from tests.marking.support import marked, number_question


def layer(weights, biases, activation):
    rows = tuple(tuple(map(exact, row)) for row in weights)
    return Layer(rows, tuple(map(exact, biases)), activation)


# z = (5, −7), A = (5, 0), f = 8, e = 2, ∂R/∂f = −4, ∂R/∂β₁ = −20, ∂R/∂z₁ = −6, ∂R/∂w₁₁ = −18.
NETWORK = Network(
    (layer([[2], [-3]], [-1, 2], "relu"), layer([[1.5, -2]], [0.5], "linear")),
    x=((exact(3),),),
    y=((exact(10),),),
    update=Update(exact(0.1)),
)


def marks(answers, network=NETWORK):
    question = problem_question(network, parts=list(answers))
    attempt = Attempt(question)
    return [attempt.answer(part, answers[part.name]) for part in question.parts]


@pytest.mark.parametrize(
    ("answers", "verdict"),
    [
        ({"e": "3", "R": "9"}, "follow-through"),
        ({"e": "3", "R": "4"}, "correct"),
        ({"e": "3", "R": "8"}, "wrong"),
        ({"e": "3", "dR/dw11": "-27"}, "follow-through"),
        ({"dR/dbeta0": "-5", "dR/dbeta1": "-25"}, "follow-through"),
        ({"dR/dw10": "-7", "dR/dw11": "-21"}, "follow-through"),
        ({"dR/df": "-4", "dR/dbeta0": "-5", "dR/dbeta1": "-25"}, "wrong"),
        ({"e": "0", "R": "0"}, "wrong"),
        ({"dR/dw11": "0", "new_w11": "2"}, "wrong"),
        ({"A1": "0", "f": "0.5"}, "follow-through"),
        ({"e": "tree", "R": "9"}, "wrong"),
    ],
)
def test_an_earlier_wrong_value_is_followed_through_unless_that_is_trivial(answers, verdict):
    assert marks(answers)[-1].verdict == verdict


def test_a_mistake_is_explained_with_the_students_own_numbers():
    *_, mark = marks({"e": "3", "dR/df": "6"})
    assert mark.mistakes == ["loss-sign"]
    assert "your e = 3" in mark.diagnosis.named[0].says


def probed(name, answers):
    question = problem_question(NETWORK, parts=[name])
    attempt = Attempt(question)
    search = SlipSearch(
        attempt, question.parts[0], attempt.answer(question.parts[0], answers[name])
    )
    while probe := search.probe():
        search.tell(probe, attempt.answer(probe, answers.get(probe.name, question.key(probe))))
    return search


@pytest.mark.parametrize(("e", "mistake"), [("2", "loss-sign"), ("-2", "residual-flipped")])
def test_where_two_mistakes_fit_an_earlier_step_decides(e, mistake):
    assert marks({"dR/df": "4"})[0].diagnosis.named == ()
    search = probed("dR/df", {"dR/df": "4", "e": e})
    assert search.mark.mistakes == [mistake]


def test_a_slip_of_arithmetic_is_traced_to_its_step_and_given_no_name():
    slipped = {"f": "8.3", "e": "1.7", "dR/df": "-3.4", "dR/dz1": "-5.1", "dR/dw11": "-15.3"}
    search = probed("dR/dw11", slipped)
    assert (search.part.name, search.mark.mistakes, search.unchecked) == ("f", [], [])


def test_a_weight_that_barely_moves_needs_enough_figures_to_show_it():
    network = replace(NETWORK, update=Update(exact("0.00001")))
    typed = ("2", "2.00018", "1.99982")
    unmoved, moved, uphill = (marks({"new_w11": text}, network)[0] for text in typed)
    assert not unmoved.verdict.is_right
    assert moved.verdict == "correct"
    assert "uphill" in uphill.mistakes


def test_each_entry_of_a_vector_needs_only_its_own_figures():
    steps = (step("a", "1 - exp(-12)", "", "", near="1"), step("b", "exp(1)", "", ""))
    question = question_about("", Working.of({}, *steps), ask(vector("v", ["a", "b"])))
    assert marked(question, question.key(question.parts[0])).verdict == "correct"
    assert marked(question, "[1, 2.718]").verdict == "imprecise"


@pytest.mark.parametrize(("typed", "verdict"), [("1257", "correct"), ("1260", "wrong")])
def test_a_count_is_never_rounded(typed, verdict):
    assert marked(number_question("1257", is_count=True), typed).verdict == verdict


@pytest.mark.parametrize(
    ("typed", "verdict"), [("0.33334", "correct"), ("0.333", "imprecise"), ("0.33335", "wrong")]
)
def test_a_tolerance_replaces_the_usual_precision(typed, verdict):
    assert marked(number_question("1/3", tolerance=exact("0.00001")), typed).verdict == verdict


def test_on_a_long_route_the_mistakes_nearest_the_answer_are_still_named():
    weights = [[(row * 7 + column * 3) % 10 / 10 for column in range(12)] for row in range(12)]
    wide = layer(weights, [0.5] * 12, "relu")
    row = (tuple(map(exact, range(12))),)
    question = problem_question(
        Network((wide, wide), row, row, update=Update(exact(1e-9))), "", ["new_R"]
    )
    halved = f"{question.working['new_R'].n(10)}/2"
    assert marked(question, halved).mistakes == ["loss-convention"]


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        ("(y - beta0 - beta1 A1 - beta2 A2)^2", "correct"),
        ("e^2", "correct"),
        ("(y - f)e", "correct"),
        ("(y - beta0 - beta1 A1 + beta2 A2)^2", "wrong"),
        ("4", "wrong"),
    ],
)
def test_a_formula_may_use_any_allowed_step_but_not_the_value_that_it_happens_to_have(
    typed, verdict
):
    using = ["y", "beta0", "beta1", "beta2", "A1", "A2"]
    part = formula_part(working_of(NETWORK), "R", using, "", also=["e", "f"])
    assert marked(problem_question(NETWORK, parts=[part]), typed).verdict == verdict


@pytest.mark.parametrize(("typed", "verdict"), [("z*z", "correct"), ("2z", "wrong")])
def test_a_written_out_number_is_still_a_symbol_in_a_formula(typed, verdict):
    working = Working.of({}, step("z", "2", "", ""), step("square", "z^2", "", ""))
    part = formula_part(working, "square", ["z"], "")
    assert marked(question_about("", working, part), typed).verdict == verdict


@pytest.mark.parametrize(
    ("typed", "verdict"), [("0.00219", "correct"), ("0.004", "imprecise"), ("0.03", "wrong")]
)
def test_an_accepted_value_may_be_mixed_with_a_printed_one(typed, verdict):
    # Exactly, 2.71828 − 2.71609 = 0.00219. Here 2.72 was accepted for both, and 2.716 printed.
    steps = [
        step(*pair, "", "") for pair in (("a", "exp(1)"), ("b", "sqrt(7.37714)"), ("c", "a - b"))
    ]
    question = question_about("", Working.of({}, *steps), "a", "b", "c")
    attempt = Attempt(question)
    for part in question.parts[:2]:
        attempt.answer(part, "2.72")
    assert attempt.mark(question.parts[2], typed).verdict == verdict


@pytest.mark.parametrize(
    ("answers", "mistakes"),
    [
        ({"dR/df": "-4.17", "A1": "5", "dR/dbeta1": "-6.255"}, ["weight-for-input"]),
        ({"dR/df": "-4", "A1": "5", "dR/dbeta1": "-6"}, []),
        ({"e": "-5", "R": "-5^2"}, ["square-negative"]),
    ],
)
def test_a_rare_mistake_is_named_only_if_the_number_is_too_long_for_luck(answers, mistakes):
    assert marks(answers)[-1].mistakes == mistakes


def test_a_rare_rule_that_gives_the_same_number_is_listed_last_and_not_counted():
    network = replace(NETWORK, layers=(layer([[1], [-3]], [2, 2], "relu"), NETWORK.layers[1]))
    (mark,) = marks({"dR/dw11": "-6"}, network)
    assert mark.mistakes == ["input-omitted", "weight-for-input"]
    assert [cause.mistake.id for cause in mark.diagnosis.named] == ["input-omitted"]


@pytest.mark.parametrize(("typed", "verdict"), [("-6", "follow-through"), ("-7", "wrong")])
def test_a_wrong_formula_is_followed_through_to_its_value(typed, verdict):
    working = working_of(NETWORK)
    formula = formula_part(working, "dR/dw11", ["e", "beta1", "x"], "Write it.")
    question = problem_question(NETWORK, parts=[formula, "dR/dw11"], working=working)
    attempt = Attempt(question)
    assert attempt.answer(formula, "-2 e beta1").verdict == "wrong"
    assert attempt.answer(question.parts[1], typed).verdict == verdict


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [("0.5 - 0.1*5.62", "correct"), ("0.5 - 0.1*5.63", "correct"), ("0.5 - 0.1*5.75", "wrong")],
)
def test_three_figures_at_every_step_are_enough_even_where_they_nearly_cancel(typed, verdict):
    layers = (layer([[2], [2]], [2, 2], "sigmoid"), layer([[0.5, 0.5]], [3], "linear"))
    network = replace(NETWORK, layers=layers, x=((exact(0.5),),), y=((exact(1),),))
    assert marks({"new_beta1": typed}, network)[0].verdict == verdict
