"""practice."""

import os
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from numbers import Integral
from pathlib import Path

from backprop_tutor.api.selection import (
    course_in_force,
    mistake_ids,
    narrowed,
    seed_or_new,
    topic_ids,
)
from backprop_tutor.api.sources import Source, file_or_text, long_set_in, own_paper, read_source
from backprop_tutor.api.startup import preparations
from backprop_tutor.banks.bank import Bank
from backprop_tutor.banks.builtin.by_mistake import ByMistake
from backprop_tutor.banks.builtin.glossary import Glossary
from backprop_tutor.errors import TutorError
from backprop_tutor.limits import MOST_QUESTIONS
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.questions.own_notation import in_course
from backprop_tutor.session.choosing.chooser import Chooser
from backprop_tutor.session.choosing.set_order import MistakeOrder, SetOrder
from backprop_tutor.session.practice import Order, Practice
from backprop_tutor.session.student.history import History, history_path
from backprop_tutor.session.student.record_keeper import RecordKeeper
from backprop_tutor.solver.problems import Problem
from backprop_tutor.terminal.sitting.screen import Screen
from backprop_tutor.terminal.sitting.view import View
from backprop_tutor.terminal.stages import stage_shown
from backprop_tutor.topics.index import LEVELS

_FIND_NEEDS_A_PROBLEM = "'find' chooses among the results of one problem."


def practice(
    file: Source | None = None,
    *,
    topic: str | Sequence[str] | None = None,
    level: int | None = None,
    count: int | None = None,
    seed: int | None = None,
    find: str | Sequence[str] | None = None,
    mistake: str | Sequence[str] | None = None,
    course: str | os.PathLike[str] | None = None,
    save: bool = True,
    student: str | None = None,
) -> None:
    """Answer questions, marked step by step, in a terminal or a notebook. Type quit to stop.

    `file` is a bank, or a problem in any form that `solve` takes. For a problem, `find` names the
    results to ask for. `mistake` asks only what tests those mistakes. `course` is a name or a file,
    for this call only. With `save=False`, nothing is added to the history. `student` picks a
    paper from a set that was exported for a roster.
    """
    topics, results = topic_ids(_names("topic", topic)), _names("find", find)
    _check_whole("level", level, LEVELS)
    _check_whole("count", count, range(1, MOST_QUESTIONS + 1))
    _check_whole("seed", seed)
    if not isinstance(course, str | os.PathLike | None):
        raise TutorError("'course' takes the name of a course, or its file.")
    mistakes, in_force = mistake_ids(_names("mistake", mistake)), course_in_force(course)
    bank = own_paper(file, None if student is None else str(student)) or long_set_in(file)
    if file is not None:
        with stage_shown("Reading the questions"):
            whole = bank or _bank(file, results, in_force.notation)
        bank = narrowed(whole, _name(file), topics, level, count, seed, mistakes)
    elif results:
        raise TutorError(f"{_FIND_NEEDS_A_PROBLEM} Name a problem too.")

    screen = Screen()
    is_repeatable = seed is not None and level is not None
    records = RecordKeeper(History(history_path()), recalls=not is_repeatable, saves=save)
    notation = (bank or in_force).notation
    with closing(records):
        order: Order
        if bank:
            order = SetOrder(bank, follows_up=screen.is_attended)
        elif mistakes:
            order = MistakeOrder(ByMistake.of(mistakes, in_force, topics, level), seed_or_new(seed))
        else:
            order = Chooser(records, seed_or_new(seed), topics, level, in_force)
        glossary = Glossary(bank.glossary if bank else None, notation)
        sitting = Practice(
            order,
            records,
            None if bank else count,
            glossary,
            notation=notation,
            is_attended=screen.is_attended,
        )
        screen.chores += preparations()
        View(sitting, screen).run()


def _bank(source: Source, results: Sequence[str], course: Notation) -> Bank:
    # pydantic is slow to import, and practice without a file does without it.
    from backprop_tutor.banks.loading import bank_of_one, problem_or_bank

    read = partial(problem_or_bank, course=course)
    found = source if isinstance(source, Problem) else read_source(source, read)
    if isinstance(found, Bank):
        if results:
            raise TutorError(f"{_FIND_NEEDS_A_PROBLEM} This is a bank, so leave it out.")
        return found

    from backprop_tutor.questions.asking import question_about

    problem, notation = in_course(found, course)
    return bank_of_one(question_about(problem, results, notation))


def _name(source: Source) -> str:
    is_a_file = isinstance(source, str | os.PathLike) and isinstance(file_or_text(source), Path)
    return str(source) if is_a_file else "what was given"


def _names(option: str, given: object) -> tuple[str, ...]:
    if given is None:
        return ()
    names = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    if not all(isinstance(name, str) for name in names):
        raise TutorError(f"'{option}' takes a name, or a list of names.")
    return names


def _check_whole(option: str, given: object, allowed: Sequence[int] = ()) -> None:
    is_whole = isinstance(given, Integral) and not isinstance(given, bool)
    if given is not None and not (is_whole and (not allowed or given in allowed)):
        limits = f" from {allowed[0]} to {allowed[-1]:,}" if allowed else ""
        raise TutorError(f"'{option}' takes a whole number{limits}, not {given!r}.")
