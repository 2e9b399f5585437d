"""A student's own problem is written out and marked as soundly as a generated one."""

import json
from random import Random

import pytest

from backprop_tutor.banks.problems.loading import read_problem
from backprop_tutor.banks.reading.yaml_tree import parse_yaml
from backprop_tutor.questions.from_problem import problem_question
from backprop_tutor.solver.lines import line_of
from tests.marking.students import SOURCES, Carrier, refused
from tests.solver.support import random_graph, random_network
from tests.test_every_topic import assert_checks_out

any_problem = pytest.mark.parametrize(
    ("draw", "seed"),
    [(draw, seed) for draw in (random_network, random_graph) for seed in range(18)],
)


def question_on(problem):
    return problem_question(read_problem(parse_yaml(json.dumps(problem), "problem.yaml")))


@any_problem
def test_each_line_checks_out_on_a_calculator(draw, seed):
    working = question_on(draw(seed)).working
    for name in working.steps:
        assert_checks_out(line_of(working, name))


@any_problem
def test_the_right_method_on_rounded_values_is_correct_at_every_step(draw, seed):
    question = question_on(draw(seed))
    assert refused(question, question.key) == []
    # UVᵀ jumps with the rank, so every mixture of roundings would give another matrix.
    sources = SOURCES[:2] if "O_W1_1_1" in question.working else SOURCES
    student = Carrier(question, sources[seed % len(sources)], Random(seed))
    assert refused(question, student.answer) == []
