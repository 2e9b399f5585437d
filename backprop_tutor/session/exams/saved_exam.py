"""An exam that is not finished, kept in the data folder so that nothing can lose it.

It has three files, so that saving an answer takes no longer as the exam goes on:

- `.yaml` is a set like any that `export` writes, with the questions that were drawn at the start.
- `.jsonl` only grows. Its lines hold the answers, the paper's recipe, and questions drawn since.
- `.json` has the place and the clock, and is written afresh each time.
"""

import json
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from backprop_tutor.banks.reading.text_files import read_text
from backprop_tutor.banks.reading.yaml_tree import LARGEST_FILE_MB, parse_yaml, read_yaml
from backprop_tutor.banks.sets.paper_details import PaperDetails
from backprop_tutor.banks.sets.set_file import set_entry, set_opening
from backprop_tutor.errors import TutorError
from backprop_tutor.files import written_whole
from backprop_tutor.session.exams.exam_paper import ExamPaper, PaperRecipe

if TYPE_CHECKING:
    from backprop_tutor.banks.sets.handouts import Handout

EXAM_FORMAT = 2


@dataclass
class ExamState:
    typed: list[list[str]]
    """For each question, the answers so far."""
    seconds_left: float | None = None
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

    @classmethod
    def fresh(cls, size: int, minutes: float | None, instructions: str) -> "ExamState":
        return cls([[] for _ in range(size)], minutes and 60 * minutes, instructions=instructions)


class SavedExam:
    def __init__(self, path: Path) -> None:
        self._state, self._paper = path, path.with_suffix(".yaml")
        self._log = path.with_suffix(".jsonl")
        self._questions_saved = 0

    @classmethod
    def new(cls, folder: Path) -> "SavedExam":
        return cls(folder / f"exam-{time.time_ns()}.json")

    @classmethod
    def all_in(cls, folder: Path) -> list["SavedExam"]:
        """The one that was begun last comes last."""
        return [cls(path) for path in sorted(folder.glob("exam-*.json"))]

    def save_paper(self, paper: ExamPaper) -> None:
        opening = set_opening("An unfinished exam", None, {}, PaperDetails(), paper.notation)
        entries = (set_entry(question, paper.notation) for question in paper.drawn)
        self.save_source(chain([opening], entries))
        self._questions_saved = len(paper.drawn)
        if paper.recipe:
            self._add(recipe=asdict(paper.recipe))

    def save_source(self, pieces: Iterable[bytes]) -> None:
        with suppress(OSError):  # Writing says what is wrong.
            self._paper.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(self._paper, overwrite=True) as file:
            file.writelines(pieces)

    def save_answers(self, typed: Mapping[int, list[str]], paper: ExamPaper) -> None:
        """By their questions' places, together with any questions that have been drawn since."""
        new = range(self._questions_saved, len(paper.drawn)) if paper.recipe else ()
        questions = {at: set_entry(paper[at], paper.notation).decode() for at in new}
        self._add(typed=typed, questions=questions)
        self._questions_saved = len(paper.drawn)

    def _add(self, **line: object) -> None:
        try:
            with self._log.open("ab") as file:
                # The line break comes first, in case the line before was cut short.
                file.write(f"\n{json.dumps(line)}".encode())
        except OSError as error:
            raise TutorError(f"Cannot write {self._log}: {error.strerror}.") from None

    def save_place(self, state: ExamState) -> None:
        with written_whole(self._state, overwrite=True) as file:
            file.write(json.dumps(vars(state) | {"typed": [], "format": EXAM_FORMAT}).encode())

    def sitting(self) -> str | None:
        return self._field("sitting")

    def hand_in(self) -> str | None:
        return self._field("hand_in")

    def _field(self, name: str) -> str | None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            return str(json.loads(self._state.read_bytes())[name])
        return None

    def load(self) -> tuple[ExamPaper, ExamState]:
        from backprop_tutor.banks.loading import sound_bank

        with self._unless_damaged():
            state, log = self._stored_state(), self._logged()
            later = dict(sorted((int(at), text) for at, text in log["questions"].items()))
            text = read_text(self._paper, LARGEST_FILE_MB) + "".join(later.values())
            recipe = PaperRecipe(**log["recipe"]) if log["recipe"] else None
        bank = sound_bank(parse_yaml(text, str(self._paper)))
        self._questions_saved = len(bank)
        if max(later, default=0) >= len(bank):
            raise self._damaged()
        paper = ExamPaper(list(bank.questions()), bank.notation, recipe)
        return paper, self._with_answers(state, len(paper))

    def load_handout(self) -> tuple["Handout", ExamState]:
        from backprop_tutor.banks.sets.handouts import read_handout

        with self._unless_damaged():
            state = self._stored_state()
        handout = read_handout(read_yaml(self._paper))
        return handout, self._with_answers(state, len(handout.questions))

    def _stored_state(self) -> ExamState:
        stored = json.loads(self._state.read_bytes())
        if stored.pop("format") > EXAM_FORMAT:
            raise self._damaged()
        stored.pop("skipped", None)  # Format 1 had this, and held the answers here too.
        return ExamState(**stored)

    def _with_answers(self, state: ExamState, size: int) -> ExamState:
        with self._unless_damaged():
            state.typed = state.typed or [[] for _ in range(size)]
            for at, typed in self._logged()["typed"].items():
                state.typed[int(at)] = typed
            if len(state.typed) != size:
                raise self._damaged()
        return state

    def _logged(self) -> dict[str, dict[str, Any]]:
        """Later lines replace what earlier ones say of the same question."""
        logged: dict[str, dict[str, Any]] = {"recipe": {}, "questions": {}, "typed": {}}
        for line in self._log.read_bytes().splitlines() if self._log.exists() else ():
            with suppress(ValueError):  # A kill or a full disk cut it short.
                for name, more in json.loads(line).items():
                    logged[name] |= more
        return logged

    @contextmanager
    def _unless_damaged(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, TypeError, LookupError, AttributeError):
            raise self._damaged() from None

    def _damaged(self) -> TutorError:
        return TutorError(
            f"The exam at {self._state} is damaged, or from a newer backprop-tutor. It is left "
            "as it is: move it elsewhere to go on with an earlier one."
        )

    def remove(self) -> None:
        for path in (self._state, self._paper, self._log):
            with suppress(OSError):
                path.unlink()
