"""Which of a student's submissions count, and which answers are joined."""

from itertools import permutations

import pytest

from backprop_tutor.banks.sets.students import Student
from backprop_tutor.classroom.notices import Notices
from backprop_tutor.classroom.reading.timestamps import Timestamp
from backprop_tutor.classroom.resubmissions import one_for_each_student
from backprop_tutor.classroom.submissions import Submission

ANN = Student("Ann Lee", "Ann Lee", ids={"NUMBER 1": "42"})


def sent(hour=None, *, version=1, student=ANN, doubt="", is_set_aside=False, **answers):
    return Submission(
        student,
        f"row {hour}",
        {name: [typed] if typed else [] for name, typed in answers.items()},
        version,
        doubt,
        time=Timestamp(f"2027-01-05 {hour}:00", None) if hour else None,
        is_set_aside=is_set_aside,
    )


def kept(*rows):
    return one_for_each_student(rows, Notices())


def test_answers_to_another_version_are_never_joined():
    for rows in permutations([sent(9, version=1, a="1", b="2"), sent(10, version=2, a="3")]):
        (one,) = kept(*rows)
        assert (one.version, one.answers) == (2, {"a": ["3"]})
        assert one.replaced == ("row 9 (which has more answers)",)


def test_another_version_is_reported_as_replaced_though_it_shares_no_part():
    (one,) = kept(sent(9, version=1, b="2"), sent(10, version=2, a="3"))
    assert (one.answers, one.replaced) == ({"a": ["3"]}, ("row 9",))


@pytest.mark.parametrize("other", [{"a": "1"}, {"b": "2"}])
def test_two_versions_with_no_times_are_both_kept(other):
    assert [one.version for one in kept(sent(a="1"), sent(version=2, **other))] == [1, 2]


@pytest.mark.parametrize("hours", [(9, 10), (None, None)])
def test_different_parts_of_one_version_are_joined(hours):
    (one,) = kept(sent(hours[0], a="1"), sent(hours[1], b="2"))
    assert (one.answers, one.replaced) == ({"a": ["1"], "b": ["2"]}, ())


def test_each_part_takes_its_latest_answer_even_if_that_is_blank():
    rows = [sent(8, a="1", b="1", c="1"), sent(9, a="2", b="2"), sent(10, a="", d="3")]
    for order in permutations(rows):
        assert kept(*order)[0].answers == {"a": [], "b": ["2"], "c": ["1"], "d": ["3"]}


def test_rows_that_disagree_in_one_part_with_no_times_are_both_kept():
    assert len(kept(sent(a="1", b="2"), sent(a="1", b="3"))) == 2
    assert len(kept(sent(9, a="1"), sent(9, a="2"))) == 2
    assert len(kept(sent(9, a="1"), sent(a="2"))) == 2


def test_a_doubt_stays_only_with_a_row_whose_answers_are_used():
    assert kept(sent(9, a="1", doubt="shifted"), sent(10, a="2"))[0].doubt == ""
    assert kept(sent(9, b="1", doubt="shifted"), sent(10, a="2"))[0].doubt == "shifted"
    assert kept(sent(9, a="1"), sent(10, a="2", doubt="shifted"))[0].doubt == "shifted"
    assert kept(sent(9, b="1"), sent(10, a="2", doubt="shifted"))[0].doubt == "shifted"


def test_of_empty_rows_one_that_was_set_aside_is_kept():
    for rows in permutations([sent(9, is_set_aside=True), sent(10)]):
        assert [one.is_set_aside for one in kept(*rows)] == [True]


@pytest.mark.parametrize(
    ("name", "ids", "count"),
    [
        ("LEE, ann", {"NUMBER 1": "0042", "EMAIL 1": "A@U"}, 1),
        ("Ann", {"EMAIL 1": "a@u"}, 1),
        ("Ann B. Lee", {"NUMBER 1": "42", "LOGIN 1": "al"}, 1),
        ("Bo Lee", {"NUMBER 1": "42"}, 2),
        ("Ann Lee", {"NUMBER 1": "42", "EMAIL 1": "b@u"}, 2),
        ("Ann Lee", {"NUMBER 1": "420"}, 2),
    ],
)
def test_rows_are_one_students_if_an_id_is_shared_and_nothing_conflicts(name, ids, count):
    first = Student("Ann Lee", "Ann Lee", ids={"NUMBER 1": "42", "EMAIL 1": "a@u"})
    second = Student(name, name, ids=ids)
    assert len(kept(sent(9, student=first, a="1"), sent(10, student=second, a="2"))) == count
