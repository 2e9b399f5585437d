import pytest

import backprop_tutor as tutor
from backprop_tutor.questions.asking import question_about
from tests.api.support import practised
from tests.arrays.support import graph_of
from tests.support import as_yaml, keys, questions_from, run

LAYER = {"weights": [[0.15, 0.2], [0.25, 0.3]], "biases": [0.35, 0.1], "activation": "sigmoid"}
NETWORK = {
    "layers": [LAYER, LAYER | {"weights": [[0.4, 0.45], [-0.5, 0.55]]}],
    "x": [0.5, 1],
    "y": [0.01, 0.99],
    "update": {"rate": 0.5},
}
WIDE = {
    "layers": [
        {"weights": [[1], [2], [-1], [0.5], [3]], "activation": "tanh"},
        {"weights": [[1, -1, 2, 0.5, 1]], "activation": "sigmoid"},
    ],
    "x": [1],
    "y": [1],
    "update": {"rate": 0.5},
}
CHAINS = {
    "inputs": {f"{letter}{at}": at / 10 for letter in "wb" for at in range(1, 5)},
    "nodes": {f"z{at}": f"w{at}*2 + b{at}" for at in range(1, 5)}
    | {f"a{at}": f"tanh(z{at})" for at in range(1, 5)}
    | {"L": "a1*a2 + a3*a4"},
    "update": {"rate": 0.5},
}
SQUARE = {
    "inputs": {"W": [[1, 2], [3, 5]], "x": [2, -1]},
    "constants": {"g": [1, 4]},
    "nodes": {"z": "W @ x", "L": "g @ z"},
}


def about(problem, *results):
    return question_about(tutor.solve(problem).problem, results)


def names(question):
    return " ".join(part.name for part in question.parts)


def test_a_large_network_is_asked_a_layer_at_a_time():
    assert names(about(NETWORK)) == (
        "z1 A1 z2 f R dR/dz2 dR/db2 dR/dW2 dR/dz1 dR/db1 dR/dW1 new_b2 new_W2 new_b1 new_W1 new_R"
    )


def test_a_large_graph_is_asked_a_layer_at_a_time():
    question = about(CHAINS)
    assert names(question).startswith("[z₁, z₂, z₃, z₄] [a₁, a₂, a₃, a₄] L [∂L/∂a₄,")
    assert len(question.parts) == 10


@pytest.mark.parametrize("example", ["one-step", "branch"])
def test_a_small_problem_is_asked_step_by_step(example):
    question = about(example)
    assert [part.name for part in question.parts] == list(question.working.steps)


@pytest.mark.parametrize(
    "problem",
    [
        *("rnn", "batch-norm", "attention", "conv-pool", "xor", "two-inputs", "valley"),
        *(NETWORK, NETWORK | {"steps": 2}, CHAINS, CHAINS | {"steps": 2}, graph_of("max(v)")),
        *(WIDE, WIDE | {"x": [[1], [2]], "y": [[1], [0]]}),
    ],
    ids=str,
)
def test_the_keys_are_right_and_every_part_has_hints(problem):
    question = about(problem)
    typed = "".join(f"hint\nhint\n{key}\n" for key in keys([question]).splitlines())
    out = practised(problem, typed=typed)
    assert out.count("✓ Correct") == len(question.parts)
    assert "__" not in out


@pytest.mark.parametrize(
    ("problem", "typed", "asked"),
    [
        (NETWORK, ["∂R/∂W₁", "z1"], "z1 dR/dW1"),
        (NETWORK, ["dR/dW1[1,2]"], "dR/dW1_1_2"),
        (NETWORK, ["new W1", "new_W1_1_1"], "new_W1"),
        ("one-step", ["dR/dw11"], "dR/dw11"),
        ("rnn", ["dL/dW"], "dL/dW"),
        ("rnn", ["dL/dW[2,1]"], "dL/dW__2_1"),
    ],
)
def test_results_are_picked_as_they_are_shown_or_typed(problem, typed, asked):
    assert names(about(problem, *typed)) == asked


@pytest.mark.parametrize(
    ("name", "message"), [("dL/dWW", "Did you mean 'dL/dW'?"), ("W", "'W' is given")]
)
def test_a_name_that_is_no_result_is_refused(name, message):
    ran = run("practice", "rnn", "--find", name)
    assert ran.code == 1
    assert message in ran.err


@pytest.mark.parametrize(
    ("problem", "result", "typed", "said"),
    [
        (SQUARE, "dL/dx", "[9, 23]", "missed a transpose"),
        (SQUARE, "dL/dW", "[2, 8; -1, -4]", "missed a transpose"),
        (SQUARE | {"nodes": {"z": "mean(W, axis=0)", "L": "g @ z"}}, "z", "[4, 7]", "averaging"),
        (
            SQUARE | {"nodes": {"h": "tanh(x)", "L": "g @ h"}},
            *("dL/dx", "[-3, 0]", "1 − z² as tanh's slope"),
        ),
        (
            SQUARE | {"nodes": {"p": "softmax(x)", "L": "g @ p"}},
            *("dL/dx", "[0.04518, 0.1807]", "only f(1 − f)"),
        ),
        (
            {"inputs": {"x": [1, 2, 4]}, "constants": {"k": [2, 7], "g": [1, 5]}}
            | {"nodes": {"z": "conv(x, k)", "L": "g @ z"}},
            *("dL/dx", "[7, 37, 10]", "did not flip the kernel"),
        ),
    ],
)
def test_mistakes_are_named(problem, result, typed, said):
    assert said in " ".join(practised(problem, find=result, typed=f"{typed}\nshow\n").split())


def test_a_bank_asks_for_an_array_by_its_name_and_its_set_opens_again():
    bank = """
    questions:
      - problem: {inputs: {W: [[1, 2], [3, 5]], x: [2, -1]}, nodes: {z: W @ x, L: norm(z)^2}}
        parts: [{name: z}, {name: dL/dW}]
    """
    questions = questions_from(bank)
    assert keys(questions) == "[0, 1]\n[[0, 0], [4, -2]]\n"
    assert keys(questions_from(as_yaml(questions))) == keys(questions)
