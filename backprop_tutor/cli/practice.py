"""practice."""

from typing import Annotated

import typer

import backprop_tutor as tutor
from backprop_tutor.cli.options import (
    Count,
    CourseName,
    File,
    Level,
    Mistakes,
    NoSave,
    Seed,
    Student,
    Topics,
)


def practice(
    file: File = None,
    topic: Topics = None,
    level: Level = None,
    count: Count = None,
    seed: Seed = None,
    find: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Ask only this result of a problem. Repeat it for more."),
    ] = None,
    mistake: Mistakes = None,
    course: CourseName = None,
    no_save: NoSave = False,
    student: Student = None,
) -> None:
    """Answer questions, marked step by step."""
    tutor.practice(
        file,
        topic=topic,
        level=level,
        count=count,
        seed=seed,
        find=find,
        mistake=mistake,
        course=course,
        save=not no_save,
        student=student,
    )
