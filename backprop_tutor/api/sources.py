"""Telling apart the ways to give a problem or a page: a file, an example, text or a dict."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from backprop_tutor.api.selection import course_in_force
from backprop_tutor.banks.builtin.files import examples
from backprop_tutor.banks.reading.faults import Place
from backprop_tutor.banks.reading.text_files import (
    is_a_page,
    is_equations,
    read_page_file,
    read_text,
)
from backprop_tutor.banks.reading.yaml_tree import LARGEST_FILE_MB, parse_yaml, read_yaml
from backprop_tutor.errors import TutorError
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.solver.problems import Problem

if TYPE_CHECKING:
    from backprop_tutor.banks.bank import Bank
    from backprop_tutor.banks.sets.class_set import ClassSet

TextOrPath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = Problem | Mapping[str, Any] | TextOrPath

Read = TypeVar("Read")

_UNLIKE_A_FILE_NAME = re.compile(r"[=≈←\n\0]|: |^\s*(?:\{|$)")


def file_or_example(file: Path) -> Path:
    return file if os.path.lexists(file) else examples().get(str(file), file)


def file_or_text(source: TextOrPath) -> Path | str:
    """What looks like a file's name is taken as one, so that a mistyped one is reported so."""
    if isinstance(source, str) and _UNLIKE_A_FILE_NAME.search(source):
        return Path(source) if os.path.lexists(source) else source
    return file_or_example(Path(source))


def page_text(page: Path | str) -> str:
    return page if isinstance(page, str) else read_page_file(page)


def equations_in(source: Source) -> str | None:
    """None unless the problem is set out as equations."""
    if not isinstance(source, str | os.PathLike):
        return None
    found = file_or_text(source)
    applies = is_a_page(found) if isinstance(found, Path) else is_equations(found)
    return page_text(found) if applies else None


def problem_from(source: Source) -> Problem:
    from backprop_tutor.banks.loading import lone_problem

    return source if isinstance(source, Problem) else read_source(source, lone_problem)


def class_set_in(source: Source | None, student: str | None) -> "ClassSet | None":
    """None unless it has a paper for each student, as it must if one is named."""
    found = None
    if isinstance(source, str | os.PathLike) and isinstance(path := file_or_text(source), Path):
        from backprop_tutor.banks.sets.class_set import ClassSet

        found = ClassSet.at(path)
        if student is not None and not path.exists():
            read_page_file(path)  # It says why the file cannot be read.
    if student is not None and not found:
        raise TutorError("--student needs a set that was exported with --roster. Leave it out.")
    return found


def own_paper(source: Source | None, student: str | None) -> "Bank | None":
    found = class_set_in(source, student)
    return found.bank(found.paper_of(student)) if found else None


def long_set_in(source: Source | None) -> "Bank | None":
    """Returns a long exported set with its entries unread, or None for any other source."""
    path = file_or_text(source) if isinstance(source, str | os.PathLike) else None
    if not (isinstance(path, Path) and path.is_file()):
        return None

    from backprop_tutor.banks.sets.long_sets import long_set

    return long_set(read_text(path, LARGEST_FILE_MB), str(path))


def in_the_course(source: Source) -> tuple[Problem, Notation]:
    """A network takes the notation of the student's course."""
    from backprop_tutor.questions.own_notation import in_course

    return in_course(problem_from(source), course_in_force().notation)


def read_source(source: Mapping[str, Any] | TextOrPath, read: Callable[[Place], Read]) -> Read:
    from backprop_tutor.api.python_tree import read_fields

    if isinstance(source, Mapping):
        return read_fields(source, read)
    if not isinstance(source, str | os.PathLike):
        cure = "For a PyTorch model, use from_torch." if hasattr(source, "forward") else ""
        cure = cure or "Give a path, an example's name, a dict, YAML or equations."
        raise TutorError(f"This is of type {type(source).__name__}, not a problem. {cure}")
    if (equations := equations_in(source)) is not None:
        from backprop_tutor.pages.as_problem import problem_fields

        return read_fields(problem_fields(equations), read)
    found = file_or_text(source)
    return read(read_yaml(found) if isinstance(found, Path) else parse_yaml(found, "<text>"))
