"""The course and exam date that a student has chosen, kept beside the history."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import date
from pathlib import Path

from backprop_tutor.errors import TutorError
from backprop_tutor.files import data_folder, written_whole
from backprop_tutor.topics.course import EVERY_TOPIC, Course

ENROLMENT_FORMAT = 1


@dataclass(frozen=True)
class Enrolment:
    name: str = EVERY_TOPIC.name
    text: str = ""
    """A copy of the course's file, which may then be moved. Empty for a built-in course."""
    exam_date: str = ""
    format: int = ENROLMENT_FORMAT

    def course(self) -> Course:
        course = EVERY_TOPIC
        if self.text or self.name != course.name:
            from backprop_tutor.banks.courses import find_course, read_course

            course = read_course(self.text, self.name) if self.text else find_course(self.name)[0]
        day = date.fromisoformat(self.exam_date) if self.exam_date else None
        return replace(course, exam_date=day)

    def save(self) -> None:
        with suppress(OSError):  # Writing says what is wrong.
            _path().parent.mkdir(parents=True, exist_ok=True)
        with written_whole(_path(), overwrite=True) as file:
            file.write(json.dumps(asdict(self)).encode())


def _path() -> Path:
    return data_folder() / "course.json"


def enrolment() -> Enrolment:
    try:
        stored = _path().read_bytes()
    except OSError:  # Nothing is chosen, or the history will say what is wrong with the folder.
        return Enrolment()
    with suppress(ValueError, TypeError, AttributeError, TutorError):
        found = Enrolment(**json.loads(stored))
        if found.format <= ENROLMENT_FORMAT and found.course():
            return found
    raise TutorError(
        f"Your choice of course, in {_path()}, is damaged or from a newer backprop-tutor. Choose "
        "again with 'backprop-tutor course NAME', or 'backprop-tutor course all'."
    )
