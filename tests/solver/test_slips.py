"""Each slip's formula, held to a wrong value that is worked out apart from the solver."""

import json
from collections import defaultdict
from functools import cache
from math import cos, cosh, exp, log, log2, log10, radians, sin, sinh, sqrt, tan, tanh

import pytest

from backprop_tutor.marking.diagnosis.outcomes import Outcomes
from backprop_tutor.marking.diagnosis.routes import route_to
from backprop_tutor.notation.operations import OPERATIONS, evaluate
from backprop_tutor.questions.parts import ask
from backprop_tutor.solver import mistakes
from tests import learners
from tests.support import questions_from


def question_for(problem):
    (question,) = questions_from(json.dumps({"questions": [{"problem": problem}]}))
    return question


def slipped(problem, step, mistake):
    """The step's value under each of its slips of that mistake."""
    working = question_for(problem).working
    slips = (slip for slip in working.steps[step].slips if slip.mistake.id == mistake)
    return [float(evaluate(slip.formula, working.values)) for slip in slips]


def sig(z):
    return 1 / (1 + exp(-z))


X, Y, G = 0.7, 1.9, 3
S, T = sig(X), tanh(X)

# For p = formula(x, y) and f = 3p: what is passed back to x in place of the gradient.
WRONG_SLOPES = {
    ("relu", "mask-alone"): ("relu(x)", 1),
    ("relu", "mask-from-gradient"): ("relu(x - y)", G),
    ("relu", "mask-reversed"): ("relu(x)", 0),
    ("relu", "mask-open-at-zero"): ("relu(x - 0.7)", G),
    ("leakyrelu", "leak-omitted"): ("leakyrelu(x - y, 0.1)", 0),
    ("leakyrelu", "leak-everywhere"): ("leakyrelu(x, 0.1)", 0.3),
    ("leakyrelu", "mask-open-at-zero"): ("leakyrelu(x - 0.7, 0.1)", G),
    ("softplus", "softplus-slope-of-output"): ("softplus(x)", G * (1 + exp(X)) / (2 + exp(X))),
    ("sigmoid", "sigmoid-slope-of-z"): ("sigmoid(x)", G * X * (1 - X)),
    ("sigmoid", "sigmoid-twice"): ("sigmoid(x)", G * sig(S) * sig(-S)),
    ("sigmoid", "sigmoid-slope-one-factor"): ("sigmoid(x)", G * sig(-X)),
    ("sigmoid", "sigmoid-slope-plus"): ("sigmoid(x)", G * (S + S * S)),
    ("sigmoid", "tanh-slope-for-sigmoid"): ("sigmoid(x)", G * (1 - S * S)),
    ("sigmoid", "minus-added"): ("sigmoid(x)", -G * S * sig(-X)),
    ("sigmoid", "slope-at-the-gradient"): ("sigmoid(x)", G * sig(G) * sig(-G)),
    ("tanh", "tanh-slope-of-z"): ("tanh(x)", G * (1 - X * X)),
    ("tanh", "tanh-twice"): ("tanh(x)", G / cosh(T) ** 2),
    ("tanh", "sigmoid-slope-for-tanh"): ("tanh(x)", G * (T - T * T)),
    ("tanh", "tanh-slope-not-squared"): ("tanh(x)", G - G * T),
    ("tanh", "tan-slope-for-tanh"): ("tanh(x)", G + G * T * T),
    ("tanh", "arctan-slope-for-tanh"): ("tanh(x)", G / (1 + X * X)),
    ("tanh", "sech-not-squared"): ("tanh(x)", G / cosh(X)),
    ("tanh", "bracket-misplaced"): ("tanh(x)", G * (1 - 2 * T + T * T)),
    ("tanh", "minus-added"): ("tanh(x)", -G / cosh(X) ** 2),
    ("tanh", "slope-at-the-gradient"): ("tanh(x)", G / cosh(G) ** 2),
    ("exp", "power-rule-on-exponential"): ("exp(x)", G * X * exp(X - 1)),
    ("ln", "minus-added"): ("ln(x)", -G / X),
    ("ln", "log-base-ten"): ("ln(x)", G * log10(exp(1)) / X),
    ("ln", "output-for-input"): ("ln(x)", G / log(X)),
    ("sqrt", "exponent-omitted"): ("sqrt(x)", G * X**-0.5),
    ("sqrt", "power-not-lowered"): ("sqrt(x)", G * 0.5 * X**0.5),
    ("sqrt", "minus-added"): ("sqrt(x)", -G * 0.5 * X**-0.5),
    ("sin", "minus-added"): ("sin(x)", -G * cos(X)),
    ("cos", "minus-lost"): ("cos(x)", G * sin(X)),
    ("cosh", "minus-added"): ("cosh(x)", -G * sinh(X)),
    ("sech", "minus-lost"): ("sech(x)", G * sinh(X) / cosh(X) ** 2),
    ("max", "max-to-wrong-input"): ("max(x, y)", G),
    ("min", "max-to-wrong-input"): ("min(x, y)", 0),
    ("neg", "minus-lost"): ("y - x", G),
    ("/", "minus-lost"): ("y/x", G * Y / X**2),
    ("/", "denominator-not-squared"): ("y/x", -G * Y / X),
    ("/", "numerator-omitted"): ("y/x", -G / X**2),
    ("/", "multiplied-for-divided"): ("x/y", G * Y),
    ("^", "power-not-lowered"): ("x^3", G * 3 * X**3),
    ("^", "exponent-omitted"): ("x^3", G * X**2),
    ("^", "power-made-linear"): ("x^3", G * 3 * X),
    ("any", "constant-kept"): ("x^2 + y", G * (2 * X + Y)),
    ("any", "slopes-multiplied"): ("y*x^2*sin(x)", G * Y * 2 * X * cos(X)),
    ("any", "slopes-divided"): ("x^2/sin(x)", G * 2 * X / cos(X)),
    ("any", "sum-as-product"): ("x + y", G * Y),
    ("^", "power-raised"): ("x^3", G * 3 * X**4),
    ("^", "minus-lost"): ("x^-2", G * 2 * X**-3),
    ("^", "power-rule-on-exponential"): ("y^x", G * X * Y ** (X - 1)),
    ("any", "slope-omitted"): ("softplus(x)", G),
    ("any", "local-slope-omitted"): ("tan(x)", G),
    ("any", "slope-is-activation"): ("tanh(x)", G * T),
    ("any", "slope-is-output"): ("sin(x)", G * sin(X)),
    ("any", "slope-is-input"): ("exp(x)", G * X),
    ("any", "applied-twice"): ("sinh(x)", G * cosh(X) ** 2),
    ("any", "inner-slope-omitted"): ("sin(y*x)", G * cos(Y * X)),
    ("any", "inner-value-for-slope"): ("sin(y*x)", G * cos(Y * X) * Y * X),
    ("any", "own-value-as-slope"): ("x*y", G * X),
    ("any", "chain-broken"): ("x*y", Y),
    ("any", "number-put-in-first"): ("x^2", 0),
    ("any", "one-path-kept"): ("x*sin(x)", G * sin(X)),
}
# What p itself is taken to be.
WRONG_VALUES = {
    ("relu", "relu-as-size"): ("relu(x - y)", Y - X),
    ("leakyrelu", "leak-omitted"): ("leakyrelu(x - y, 0.1)", 0),
    ("leakyrelu", "leak-everywhere"): ("leakyrelu(x, 0.1)", 0.07),
    ("leakyrelu", "leak-sign"): ("leakyrelu(x - y, 0.1)", 0.12),
    ("heaviside", "step-on-at-zero"): ("heaviside(x - 0.7)", 1),
    ("heaviside", "sign-for-step"): ("heaviside(x - y)", -1),
    ("softplus", "log-base-ten"): ("softplus(x)", log10(1 + exp(X))),
    ("sigmoid", "sigmoid-sign"): ("sigmoid(x)", 1 / (1 + exp(X))),
    ("sigmoid", "sigmoid-without-one"): ("sigmoid(x)", 1 / exp(-X)),
    ("sigmoid", "sigmoid-one-minus"): ("sigmoid(x)", 1 / (1 - exp(-X))),
    ("sigmoid", "sigmoid-not-inverted"): ("sigmoid(x)", 1 / S),
    ("tanh", "tanh-without-two"): ("tanh(x)", (1 - exp(-X)) / (1 + exp(-X))),
    ("tanh", "tan-for-tanh"): ("tanh(x)", tan(X)),
    ("ln", "log-base-ten"): ("ln(x)", log10(X)),
    ("ln", "log-base-two"): ("ln(x)", log2(X)),
    ("^", "square-negative"): ("(x - y)^2", -((Y - X) ** 2)),
    ("sin", "degrees-for-radians"): ("sin(x)", sin(radians(X))),
    ("cos", "degrees-for-radians"): ("cos(x)", cos(radians(X))),
    ("/", "ratio-inverted"): ("x/y", Y / X),
    ("any", "function-skipped"): ("sqrt(x + 1)", X + 1),
    ("^", "power-as-product"): ("x^3", 3 * X),
    ("any", "activation-skipped"): ("y*tanh(x)", Y * X),
    ("any", "activation-twice"): ("sigmoid(x)", sig(S)),
    ("any", "other-activation"): ("sigmoid(x)", T),
    ("any", "slope-for-value"): ("x^3", 3 * X * X),
    ("any", "bracket-misplaced"): ("ln(1 - x)", 1 - log(X)),
}


@pytest.mark.parametrize(
    ("step", "key"), [*(("df/dx", key) for key in WRONG_SLOPES), *(("p", k) for k in WRONG_VALUES)]
)
def test_an_operations_slip_gives_the_value_that_a_learner_gets(step, key):
    formula, value = (WRONG_VALUES if step == "p" else WRONG_SLOPES)[key]
    graph = {"inputs": {"x": X, "y": Y}, "nodes": {"p": formula, "f": f"{G}*p"}}
    assert pytest.approx(value) in slipped(graph, step, key[1])


def test_every_slip_of_every_operation_is_held_to_a_value():
    for op, operation in OPERATIONS.items():
        assert {(op, mistake) for mistake in operation.wrong_slopes} <= WRONG_SLOPES.keys()
        assert {(op, mistake) for mistake in operation.wrong_values} <= WRONG_VALUES.keys()


def layer(weights, activation, biases=()):
    return {"weights": weights, "biases": list(biases), "activation": activation}


# f = 1.5 and 2.5, so e = 2 and −0.5, and the gradient for w from the data is −2·(2·2 − 0.5·4).
LINE = {"layers": [layer([[0.5]], "linear", [0.5])], "x": [2, 4], "y": [3.5, 2]}
MEAN = {"layers": [layer([[1], [2]], "linear")], "x": [1, 2], "y": [[0, 0]] * 2, "reduce": "mean"}
RIDGE = {"layers": [layer([[-3, 4]], "linear")], "x": [1, 1], "y": 2, "ridge": 0.1}
CLASSES = {"layers": [layer([[1], [2]], "softmax")], "x": 1, "y": [1, 0], "loss": "cross-entropy"}
BINARY = {"layers": [layer([[X]], "sigmoid")], "x": 1, "y": 0, "loss": "cross-entropy"}
P = sig(-1)
# z = 0.7 and 1.4, f = 2S + 3σ(1.4), and e = −f.
HIDDEN = {"layers": [layer([[1], [2]], "sigmoid"), layer([[2, 3]], "linear")], "x": X, "y": 0}
F = 2 * S + 3 * sig(2 * X)
BRANCH = {"inputs": {"x": 3}, "nodes": {"p": "2*x", "q": "5*x", "f": "p + q"}}


def bowl(steps=1, **update):
    """From w = 3, where the gradient is 6."""
    nodes = {"f": "w^2"}
    return {"inputs": {"w": 3}, "nodes": nodes, "update": {"rate": 0.1, **update}, "steps": steps}


ADAM = {"rule": "adam", "beta1": 0.5, "beta2": 0.75, "epsilon": 1}
SECOND_GRADIENT = 2 * (3 - 0.1 * 6 / 7)
IN_A_PROBLEM = {
    "mean-for-sum": (LINE, "R", 4.25 / 2),
    "wrong-count": (MEAN, "R", 25 / 2),
    "bias-subtracted": (LINE, "f_ex1", 0.5),
    "sum-squared": (LINE, "R", 1.5**2),
    "targets-broadcast": (LINE, "dR/df_ex1", -((3.5 - 1.5) + (2 - 1.5))),
    "one-example-kept": (LINE, "dR/dW1_1_1", 4),
    "wrong-class-scored": (BINARY, "R", -log(S)),
    "term-omitted": (BINARY, "R", 0),
    "every-class-scored": (CLASSES, "R", -log(P) - log(1 - P)),
    "softmax-twice": (CLASSES, "f1", sig(2 * P - 1)),
    "other-classes-ignored": (CLASSES, "dR/dz1_2", 0),
    "one-off-every-class": (CLASSES, "dR/dz1_2", -P),
    "softmax-diagonal-only": (CLASSES | {"loss": "squared"}, "dR/dz1_1", -2 * P * (1 - P) ** 2),
    "other-units-slope": (HIDDEN, "dR/dz1", 2 * F * 2 * sig(2 * X) * sig(-2 * X)),
    "slope-at-another-value": (HIDDEN, "dR/dz2", 2 * F * 3 * S * sig(-X)),
    "gradient-for-weight": (HIDDEN, "dR/dz1", 2 * F * (2 * F * S) * S * sig(-X)),
    "output-for-input": (HIDDEN, "dR/dbeta1", 2 * F * F),
    "wrong-number-used": (HIDDEN, "dR/dbeta1", 2 * F * X),
    "paths-averaged": (BRANCH, "df/dx", 3.5),
    "ridge-sign-lost": (RIDGE, "dR/dW1_1_1", -2 + 0.6),
    "lasso-for-ridge": (RIDGE, "dR/dW1_1_1", -2 - 0.1),
    "penalty-rooted": (RIDGE, "R", 1 + 0.5),
    "penalty-halved": (RIDGE, "R", 1 + 1.25),
    "move-for-value": (bowl(), "new_w", -0.6),
    "move-times-weight": (bowl(), "new_w", 3 - 1.8),
    "rate-on-everything": (bowl(), "new_w", -0.3),
    "stale-gradient": (bowl(2), "df/dw_t1", 6),
    "update-missed": (bowl(2), "w_t2", 2.4),
    "gradients-piled-up": (bowl(2), "df/dw_t1", 6 + 4.8),
    "look-ahead": (bowl(momentum=0.5), "new_w", 3 - 0.3 - 0.6),
    "correction-multiplied": (bowl(**ADAM), "new_mhat_w", 1.5),
    "step-miscounted": (bowl(2, **ADAM), "mhat_w_t2", (1.5 + SECOND_GRADIENT / 2) / 0.5),
    "epsilon-under-root": (bowl(**ADAM), "new_w", 3 - 0.6 / sqrt(37)),
    "corrected-carried": (bowl(2, **ADAM), "m_w_t2", 3 + SECOND_GRADIENT / 2),
}


@pytest.mark.parametrize("mistake", IN_A_PROBLEM)
def test_a_rare_mistake_gives_the_value_that_a_learner_gets(mistake):
    problem, step, value = IN_A_PROBLEM[mistake]
    assert pytest.approx(value) in slipped(problem, step, mistake)


ABSOLUTE = LINE | {"loss": "absolute"}
# The scores are 13, −7 and 11, so the shortfalls are −10 and 8.
HINGE = {"layers": [layer([[13], [-7], [11]], "linear")], "x": 1, "y": 0}
HINGE |= {"loss": "hinge", "margin": 10}
# f = 3, so the shortfall is −2.
SVM = {"layers": [layer([[3]], "linear")], "x": 1, "y": 1, "loss": "hinge"}
NESTEROV = bowl(rule="nesterov", momentum=0.5)
RMSPROP = bowl(rule="rmsprop", decay=0.75, epsilon=1)
ADAMW = bowl(**ADAM | {"rule": "adamw", "weight_decay": 0.5})
IN_A_LOSS_OR_RULE = [
    ("residual-flipped", ABSOLUTE, "e_ex1", -2),
    ("size-omitted", ABSOLUTE, "R", 1.5),
    ("size-omitted", ABSOLUTE, "dR/df_ex2", -1),
    ("squared-for-absolute", ABSOLUTE, "R", 4.25),
    ("squared-for-absolute", ABSOLUTE, "dR/df_ex1", -4),
    ("loss-sign", ABSOLUTE, "dR/df_ex1", 1),
    ("margin-omitted", HINGE, "e3", -2),
    ("margin-omitted", SVM, "e", -3),
    ("scores-swapped", HINGE, "e3", 12),
    ("scores-swapped", SVM, "e", 4),
    ("hinge-omitted", HINGE, "R", -2),
    ("hinge-omitted", HINGE, "dR/df1", -2),
    ("hinge-omitted", HINGE, "dR/df2", 1),
    ("hinge-omitted", SVM, "dR/df", -1),
    ("right-class-counted", HINGE, "R", 18),
    ("loss-sign", HINGE, "dR/df3", -1),
    ("look-ahead-omitted", NESTEROV, "new_w", 2.4),
    ("term-omitted", NESTEROV, "new_w", 2.7),
    ("decay-swapped", RMSPROP, "new_v_w", 27),
    ("gradient-not-squared", RMSPROP, "new_v_w", 1.5),
    ("root-dropped", RMSPROP, "new_w", 3 - 0.06),
    ("epsilon-under-root", RMSPROP, "new_w", 3 - 0.6 / sqrt(10)),
    ("not-normalised", RMSPROP, "new_w", 2.4),
    ("decay-omitted", ADAMW, "new_w", 3 - 0.6 / 7),
    ("decay-without-rate", ADAMW, "new_w", 1.5 - 0.6 / 7),
    ("term-sign", ADAMW, "new_w", 3.15 - 0.6 / 7),
    ("root-dropped", ADAMW, "new_w", 2.85 - 0.6 / 37),
]


@pytest.mark.parametrize(("mistake", "problem", "step", "value"), IN_A_LOSS_OR_RULE)
def test_a_slip_of_a_loss_or_rule_gives_the_value_that_a_learner_gets(
    mistake, problem, step, value
):
    assert pytest.approx(value) in slipped(problem, step, mistake)


@cache
def learners_by_mistake():
    found = defaultdict(list)
    for seed in range(400):
        for problem in (learners.homework_graph(seed), learners.homework_network(seed)):
            problem |= {"steps": 2} if "update" in problem and seed % 2 else {}
            for rule in learners.rules_for(problem):
                if rule.scope == "everywhere":
                    found[rule.ids[0]].append((problem, rule))
    return found


def first_wrong_lines(mistake, most=4):
    """For some simulated students, the first line that the rule changes, and their value for it."""
    for problem, rule in learners_by_mistake()[mistake]:
        try:
            right, wrong = learners.work(problem), learners.work(problem, [rule])
        except (ArithmeticError, ValueError):
            continue
        changed = (n for n in right if wrong[n] != pytest.approx(right[n], rel=1e-3, abs=1e-9))
        if name := next(changed, None):
            yield problem, name, wrong[name]
            if not (most := most - 1):
                return


LEARNT = sorted(
    {r.ids[0] for s in range(150) for r in learners.rules_for(learners.homework_network(s))}
)
LEARNT += ["one-path-kept", "paths-multiplied"]


@pytest.mark.parametrize("mistake", sorted(set(LEARNT)))
def test_a_mistake_leads_where_it_leads_a_simulated_student(mistake):
    lines = list(first_wrong_lines(mistake))
    assert lines
    for problem, name, value in lines:
        question, part = question_for(problem), ask(name)
        route = route_to(question, part, frozenset())
        start = Outcomes(question, part, route, {})
        every = (rules for rules in route.singles.methods if rules[0].mistake == mistake)
        values = [float(found[name]) for rules in every if (found := start.of(rules).values)]
        assert pytest.approx(value) in values, (problem, name)


def test_every_mistake_of_the_solver_is_held_to_a_value():
    held = {*LEARNT, *IN_A_PROBLEM, *(mistake for _, mistake in (*WRONG_SLOPES, *WRONG_VALUES))}
    held |= {mistake for mistake, *_ in IN_A_LOSS_OR_RULE}
    elsewhere = {mistake.id for mistake in (*mistakes.PLAIN, mistakes.BALL_FOR_BOX)}
    assert mistakes.BY_ID.keys() - held - elsewhere == set()
