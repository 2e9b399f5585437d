from dataclasses import replace
from random import Random

import pytest

import backprop_tutor as tutor
from backprop_tutor.banks.builtin.by_mistake import ByMistake
from backprop_tutor.banks.builtin.deck import kinds
from backprop_tutor.banks.builtin.drills import Drills
from backprop_tutor.banks.builtin.mistake_index import homes_of, indexed_mistakes
from backprop_tutor.marking.fairness import Audit
from backprop_tutor.solver.mistakes import BY_ID
from backprop_tutor.topics.course import EVERY_TOPIC
from backprop_tutor.topics.extra_drills import EXTRAS
from backprop_tutor.topics.index import LEVELS, TOPICS
from backprop_tutor.topics.random_draws import Constraints, fair_draw
from tests.marking.paper import WRONG_RULES
from tests.marking.students import HandStudent, is_by_hand, refused
from tests.support import as_yaml, keys, of_every_kind, questions_from, run

STALE = "run: python -m benchmarks.index_mistakes"
OWN_BANK = """
questions:
  - {id: plain, text: Add 1 and 1., parts: [{name: a, answer: 2}]}
  - id: square
    text: Square 3.
    parts: [{name: a, answer: 9, mistakes: [{id: doubled-it, answer: 6, says: Not twice.}]}]
"""


def test_every_mistake_has_a_question():
    assert set(BY_ID) <= set(indexed_mistakes()), STALE
    for mistake in indexed_mistakes():
        homes = homes_of(mistake)
        assert all(h in EXTRAS or h.kind in kinds(h.topic, h.level) for h in homes), STALE
        _, question = next(ByMistake.of([mistake], EVERY_TOPIC, (), None).dealt(Drills("1")))
        assert [question.key(part) for part in question.parts]


@pytest.mark.parametrize("home", EXTRAS, ids=lambda home: home[2])
def test_a_question_that_no_topic_has_survives_an_export(home):
    question = replace(fair_draw(EXTRAS[home], Random(1), Constraints()), id="q1")
    assert keys(questions_from(as_yaml([question]))) == keys([question])


@pytest.mark.parametrize("topic", TOPICS)
def test_the_index_has_the_mistakes_of_every_kind_of_question(topic):
    questions = [question for level in LEVELS for question in of_every_kind(topic, level, 1)]
    tested = {mistake.id for question in questions for mistake in Audit(question).tested()}
    assert tested - set(indexed_mistakes()) == set(), STALE


@pytest.mark.parametrize("rule", [rule for rule in WRONG_RULES if " " not in rule])
def test_a_student_with_the_mistake_gets_an_exported_question_wrong(rule):
    topics = "forward,backprop,gd-step"
    questions = questions_from(
        run("export", "--mistake", rule, "-t", topics, "-n", 4, "--seed", 1).out
    )
    assert len(questions) == 4
    assert any(map(is_by_hand, questions))
    for question in filter(is_by_hand, questions):
        assert refused(question, HandStudent(question, "exact").answer) == []
        assert refused(question, HandStudent(question, "exact", rule).answer)


def test_several_ids_take_turns_however_they_are_listed():
    for listed in (
        ["uphill", "tanh-twice"],
        ["Uphill,tanh_twice"],
        ["uphill", "--mistake", "tanh-twice"],
    ):
        out = run("practice", "--mistake", *listed, "-n", 2, typed="skip\n" * 2).out
        assert out.index("· uphill") < out.index("· tanh-twice")


def test_variants_share_their_headings(tmp_path):
    run("export", "--mistake", "input-omitted", "-n", 3, "--variants", 2, "-o", tmp_path / "s.yaml")
    first, second = (questions_from(f.read_text("utf-8")) for f in sorted(tmp_path.glob("s*.yaml")))
    assert [q.asked for q in first] == [q.asked for q in second]
    assert [q.working.givens for q in first] != [q.working.givens for q in second]


def test_a_plain_slip_gets_advice_and_a_typo_gets_near_ids():
    assert "counting the minus signs" in " ".join(
        run("practice", "--mistake", "sign-slip").out.split()
    )
    ran = run("export", "--mistake", "input-omited")
    assert (ran.code, ran.out) == (1, "")
    assert "Did you mean input-omitted" in ran.err
    with pytest.raises(tutor.TutorError, match="sigmoid-twice"):
        tutor.practice(mistake="sigmoid-twise")


def test_a_mistake_that_only_fixed_questions_test_gives_each_once():
    ran = run("export", "--mistake", "half-stops-at-the-output")
    assert len(questions_from(ran.out)) == 2
    assert "only 2" in ran.err


def test_a_banks_own_mistake_is_found_in_that_bank(tmp_path):
    (file := tmp_path / "bank.yaml").write_text(OWN_BANK)
    assert [q.id for q in questions_from(run("export", "--mistake", "doubled-it", file).out)] == [
        "square"
    ]
    assert "Did you mean doubled-it" in run("practice", file, "--mistake", "doubled").err
    assert "name the bank" in " ".join(run("practice", "--mistake", "zzz").err.split())
