"""course."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from typing import Annotated

import typer

from backprop_tutor.api.selection import course_in_force
from backprop_tutor.errors import TutorError

_DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_FURTHEST_EXAM_DAYS = 3 * 366


def course(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME-OR-FILE]",
            help="cs5100, mit-6.7960, a course file, or all for no course.",
        ),
    ] = None,
    exam_date: Annotated[
        str | None,
        typer.Option(metavar="YYYY-MM-DD", help="Plan to be ready by then. 'none' forgets it."),
    ] = None,
) -> None:
    """Show or choose your course, and the date of its exam."""
    from backprop_tutor.banks.courses import builtin_courses, find_course
    from backprop_tutor.session.student.enrolment import Enrolment, enrolment
    from backprop_tutor.session.student.history import History, history_path
    from backprop_tutor.session.student.record_keeper import RecordKeeper
    from backprop_tutor.session.student.study_plan import StudyPlan
    from backprop_tutor.terminal.course import course_lines
    from backprop_tutor.terminal.layout import print_lines

    if name is not None or exam_date is not None:
        chosen = Enrolment()
        with suppress(*[TutorError] if name else []):  # Choosing again mends a damaged choice.
            chosen = enrolment()
        if name is not None:
            found, text = find_course(name)
            chosen = replace(chosen, name=found.name, text=text)
        if exam_date is not None:
            chosen = replace(chosen, exam_date=_day(exam_date))
        chosen.save()
    learner = RecordKeeper(History(history_path()), saves=False).learner
    plan = StudyPlan(learner, course_in_force(), date.today().toordinal())
    print_lines(course_lines(plan, list(builtin_courses())))


def _day(typed: str) -> str:
    if typed.strip().lower() == "none":
        return ""
    today = date.today()
    for form in _DATE_FORMATS:
        with suppress(ValueError):
            day = datetime.strptime(" ".join(typed.replace(",", " ").split()), form).date()
            if not 0 <= (day - today).days <= _FURTHEST_EXAM_DAYS:
                fault = "has passed" if day < today else "is over three years away"
                raise TutorError(f"The exam date {day} {fault}: today is {today}. Check the year.")
            return str(day)
    raise TutorError(
        f"'{typed[:40]}' cannot be read as a date. Write the year, month and day, as in {today}."
    )
