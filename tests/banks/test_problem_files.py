import pytest

from backprop_tutor.banks.problems.loading import read_problem
from backprop_tutor.banks.reading.yaml_tree import parse_yaml
from tests.banks.support import faults_in

NETWORK = """kind: network
layers:
  - {weights: [[1, 2], [3, 4]], biases: [0, 1], activation: relu}
  - {weights: [[1, 2]], activation: linear}
x: [[1, 0.1]]
y: [[3]]
loss: squared
update: {rule: gd, rate: 0.05}
steps: 1
"""
GRAPH = """kind: graph
inputs: {x: -2, y: 5, z: -4}
nodes:
  q: x + y
  f: q * z
"""


def problem(text):
    return read_problem(parse_yaml(text, "problem.yaml"))


def test_one_example_needs_no_outer_brackets():
    short = NETWORK.replace("[[1, 0.1]]", "[1, 0.1]").replace("[[3]]", "3")
    assert problem(short) == problem(NETWORK)


def test_a_flat_list_is_several_examples_where_each_is_one_number():
    text = "layers: [{weights: [[2]], activation: linear}]\nx: [1, 2]\ny: [3, 4]"
    assert problem(text).x == ((1,), (2,))


def test_nodes_may_come_in_any_order_before_the_output():
    graph = problem("inputs: {x: 1}\nnodes: {b: 2*a, a: x + 1, f: a*b}")
    assert [name for name, _ in graph.nodes] == ["a", "b", "f"]


@pytest.mark.parametrize(
    ("text", "old", "new", "line", "words"),
    [
        (NETWORK, "[3, 4]]", "[3]]", 3, "row 2 of layer 1 has 1 number"),
        (NETWORK, "[[1, 2]], a", "[[1], [2]], a", 4, "the layer has 2 inputs"),
        (NETWORK, "[0, 1]", "[0]", 3, "2 units but 1 bias"),
        (NETWORK, "[[1, 0.1]]", "[[1, 2, 3]]", 5, "the first layer takes 2"),
        (NETWORK, "[[3]]", "[[3], [4]]", 6, "one row of y for each"),
        (NETWORK, "relu", "rleu", 3, "Did you mean 'relu'?"),
        (NETWORK, "biases", "bias", 3, "Did you mean 'biases'?"),
        (NETWORK, "squared", "cross-entropy", 7, "sigmoid or softmax"),
        (NETWORK, "0.05", "-0.05", 8, "above 0"),
        (NETWORK, ", rate: 0.05", "", 8, "'rate' is missing"),
        (NETWORK, "0.05", "0.05, momentum: 0.9", 8, "only 'rule: momentum'"),
        (NETWORK, "steps: 1", "steps: 1000000000", 9, "limit of 10,000"),
        (NETWORK, "[[1, 2]], a", f"{[[1, 2]] * 3000}, a", 6, "3000"),
        (GRAPH, "x + y", "x + w", 4, "'w' is not defined"),
        (GRAPH, "x + y", "erf(x)", 4, "known function"),
        (GRAPH, "x + y", "x + f", 4, "cycle, q → f → q"),
        (GRAPH, "q * z", "z / (q - 3)", 5, "divides by zero"),
        (GRAPH, "x + y", "ln(x)", 4, "logarithm"),
        (GRAPH, "x + y", "sqrt(x + 2)", 2, "divides by zero"),
        (GRAPH, "x + y", "9^9^9^9", 4, "too large"),
        (GRAPH, "  q:", "  x: 1\n  q:", 4, "used twice"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_faulty_problem_is_refused_with_its_place(text, old, new, line, words):
    faults = faults_in(text.replace(old, new, 1))
    assert any(fault.line == line and words in fault.message for fault in faults), faults


def test_a_network_beyond_the_limit_is_refused_before_it_is_solved():
    text = (
        f"layers: [{{weights: {[[1] * 80] * 80}, activation: relu}}]\nx: {[1] * 80}\ny: {[1] * 80}"
    )
    assert "6,400 parameters is over the limit of 5,000" in faults_in(text)[0].message
