"""What the choice of course, topics, level, count and seed selects. It loads no maths."""

import os
import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from backprop_tutor.errors import TutorError
from backprop_tutor.topics.course import Course
from backprop_tutor.topics.index import topic_id

if TYPE_CHECKING:
    from backprop_tutor.banks.bank import Bank


def course_in_force(named: str | os.PathLike[str] | None = None) -> Course:
    """The one named for this run, or else the one remembered. Every command finds it here."""
    from backprop_tutor.session.student.enrolment import enrolment

    if named is None:
        return enrolment().course()

    from backprop_tutor.banks.courses import find_course

    course = find_course(os.fspath(named))[0]
    with suppress(TutorError):
        if (remembered := enrolment().course()).name == course.name:
            return replace(course, exam_date=remembered.exam_date)
    return course


def _listed(typed: Iterable[str] | None) -> Iterator[str]:
    return (name.strip() for option in typed or () for name in option.split(",") if name.strip())


def topic_ids(typed: Iterable[str] | None) -> list[str]:
    return list(dict.fromkeys(map(topic_id, _listed(typed))))


def mistake_ids(typed: Iterable[str] | None) -> list[str]:
    """As they are written, or in the spelling of a built-in one. A bank may have its own."""
    from backprop_tutor.banks.builtin.mistake_index import homes_of

    ids = (
        tidied if homes_of(tidied := "-".join(name.lower().replace("_", " ").split())) else name
        for name in _listed(typed)
    )
    return list(dict.fromkeys(ids))


def seed_or_new(seed: int | None) -> int:
    return random.randrange(1_000_000) if seed is None else seed


def narrowed(
    bank: "Bank",
    name: str,
    topics: Sequence[str],
    level: int | None,
    count: int | None,
    seed: int | None,
    mistakes: Sequence[str] = (),
) -> "Bank":
    bank = bank if seed is None else replace(bank, seed=seed)
    bank = bank.narrowed(topics, level, None if mistakes else count)
    if not len(bank):
        raise TutorError(f"No question in {name} has that topic and level. Leave the option out.")
    if mistakes:
        from backprop_tutor.banks.builtin.by_mistake import keeping_to

        return keeping_to(bank, name, mistakes, count)
    return bank
