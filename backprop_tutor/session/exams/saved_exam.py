"""An exam that is not finished, kept in the data folder so that nothing can lose it.

Its paper is a set like any that `export` writes. Its state is written afresh with each answer.
"""

import json
import time
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from backprop_tutor.banks.reading.yaml_tree import read_yaml
from backprop_tutor.banks.sets.paper_details import PaperDetails
from backprop_tutor.banks.sets.set_file import set_entry, set_opening
from backprop_tutor.errors import TutorError
from backprop_tutor.files import written_whole
from backprop_tutor.questions.question import Question

if TYPE_CHECKING:
    from backprop_tutor.banks.sets.handouts import Handout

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
    instructions: str = ""
    student: str = ""
    hand_in: str = ""
    """Where the answers go, if the paper is a handout."""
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
        opening = set_opening("An unfinished exam", None, {}, PaperDetails())
        self.save_source(chain([opening], map(set_entry, questions)))

    def save_source(self, pieces: Iterable[bytes]) -> None:
        with suppress(OSError):  # Writing says what is wrong.
            self._paper.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(self._paper, overwrite=True) as file:
            file.writelines(pieces)

    def save(self, state: ExamState) -> None:
        with written_whole(self._state, overwrite=True) as file:
            file.write(json.dumps(asdict(state)).encode())

    def sitting(self) -> str | None:
        return self._field("sitting")

    def hand_in(self) -> str | None:
        return self._field("hand_in")

    def _field(self, name: str) -> str | None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            return str(json.loads(self._state.read_bytes())[name])
        return None

    def load(self) -> tuple[list[Question], ExamState]:
        from backprop_tutor.banks.loading import load_bank

        state = self._stored_state()
        questions = list(load_bank(self._paper).questions())
        return questions, self._fitting(state, questions)

    def load_handout(self) -> tuple["Handout", ExamState]:
        from backprop_tutor.banks.sets.handouts import read_handout

        state = self._stored_state()
        handout = read_handout(read_yaml(self._paper))
        return handout, self._fitting(state, handout.questions)

    def _stored_state(self) -> ExamState:
        with suppress(OSError, ValueError, TypeError):
            state = ExamState(**json.loads(self._state.read_bytes()))
            if state.format <= EXAM_FORMAT and isinstance(state.typed, list):
                return state
        raise self._damaged()

    def _fitting(self, state: ExamState, questions: Sequence[Question]) -> ExamState:
        if len(state.typed) != len(questions):
            raise self._damaged()
        return state

    def _damaged(self) -> TutorError:
        return TutorError(
            f"The exam at {self._state} is damaged, or from a newer backprop-tutor. It is left "
            "as it is: move it elsewhere to go on with an earlier one."
        )

    def remove(self) -> None:
        for path in (self._state, self._paper):
            with suppress(OSError):
                path.unlink()
