"""What a part is worth, and what each verdict earns."""

from fractions import Fraction

from backprop_tutor.marking.marks import Mark, earned, rounded_together
from backprop_tutor.marking.verdicts import Verdict
from tests.support import questions_from

SHARES = {"correct": 1, "follow-through": 1, "imprecise": Fraction(1, 2)}


def test_each_verdict_earns_its_share_and_no_answer_earns_nothing():
    ((part,),) = (
        q.parts for q in questions_from("questions: [parts: [{name: a, answer: 1, marks: 6}]]")
    )
    for verdict in Verdict:
        assert earned(part, Mark(verdict)) == 6 * SHARES.get(verdict, 0)
    entries = (Verdict.CORRECT, Verdict.IMPRECISE, Verdict.WRONG)
    assert earned(part, Mark(Verdict.WRONG, entries=entries)) == 3
    assert earned(part, None) == 0


def test_only_a_wrong_answer_that_follows_from_no_earlier_one_holds_a_slip():
    assert Mark(Verdict.WRONG).holds_a_slip
    assert not Mark(Verdict.WRONG, note="It follows from an earlier 0.").holds_a_slip
    assert not Mark(Verdict.CORRECT).holds_a_slip


def test_rounded_marks_keep_their_total():
    assert rounded_together([Fraction(1, 3)] * 3, 2) == [Fraction(n, 100) for n in (33, 34, 33)]
