"""An exam that is not finished, kept in the data folder so that nothing can lose it.

Its paper is a set like any that `export` writes. Its state is written afresh with each answer.
"""

import json
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from backprop_tutor.banks.set_file import set_entry, set_opening
from backprop_tutor.errors import TutorError
from backprop_tutor.files import written_whole
from backprop_tutor.questions.question import Question

EXAM_FORMAT = 1


@dataclass
class ExamState:
    typed: list[list[str]]
    """For each question, the answers so far."""
    seconds_left: float | None = None
    skipped: list[int] = field(default_factory=list)
    """Only in earlier files: a skipped question is a blank one."""
    question: int = 0
    part: int = 0
    is_handed_in: bool = False
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    sitting: str = ""
    """Whichever opened it last, and alone may write to it."""
    format: int = EXAM_FORMAT


class SavedExam:
    def __init__(self, path: Path) -> None:
        self._state, self._paper = path, path.with_suffix(".yaml")

    @classmethod
    def new(cls, folder: Path) -> "SavedExam":
        return cls(folder / f"exam-{time.time_ns()}.json")

    @classmethod
    def all_in(cls, folder: Path) -> list["SavedExam"]:
        """The one that was begun last comes last."""
        return [cls(path) for path in sorted(folder.glob("exam-*.json"))]

    def save_paper(self, questions: Iterable[Question]) -> None:
        with suppress(OSError):  # Writing says what is wrong.
            self._paper.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(self._paper, overwrite=True) as file:
            file.write(set_opening("An unfinished exam", None, {}))
            file.writelines(map(set_entry, questions))

    def save(self, state: ExamState) -> None:
        with written_whole(self._state, overwrite=True) as file:
            file.write(json.dumps(asdict(state)).encode())

    def sitting(self) -> str | None:
        with suppress(OSError, ValueError, KeyError):
            return str(json.loads(self._state.read_bytes())["sitting"])
        return None

    def load(self) -> tuple[list[Question], ExamState]:
        from backprop_tutor.banks.loading import load_bank

        try:
            state = ExamState(**json.loads(self._state.read_bytes()))
            questions = list(load_bank(self._paper).questions())
            if state.format > EXAM_FORMAT or len(state.typed) != len(questions):
                raise ValueError
        except (OSError, ValueError, TypeError):
            raise TutorError(
                f"The exam at {self._state} is damaged, or from a newer backprop-tutor. It is left "
                "as it is: move it elsewhere to go on with an earlier one."
            ) from None
        return questions, state

    def remove(self) -> None:
        for path in (self._state, self._paper):
            with suppress(OSError):
                path.unlink()
