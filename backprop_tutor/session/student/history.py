"""The log of answers, in SQLite. A snapshot of what it implies keeps start-up quick."""

import json
import sqlite3
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from backprop_tutor.errors import TutorError
from backprop_tutor.files import data_folder, written_whole
from backprop_tutor.session.student.answers import PRACTICE, UNDONE, Answer
from backprop_tutor.session.student.learner import MODEL_VERSION, Learner

# Migration n takes a file from format version n − 1 to n. Add to the end; never edit one.
MIGRATIONS = (
    (
        """CREATE TABLE answers (
            id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, question TEXT NOT NULL,
            topic TEXT NOT NULL, level INTEGER NOT NULL, kind TEXT NOT NULL, part TEXT NOT NULL,
            skill TEXT NOT NULL, verdict TEXT NOT NULL, typed TEXT NOT NULL, mode TEXT NOT NULL,
            hints INTEGER NOT NULL, guess REAL NOT NULL, mistakes TEXT NOT NULL,
            is_last INTEGER NOT NULL, tested TEXT NOT NULL
        )""",
        """CREATE TABLE snapshot (
            model INTEGER PRIMARY KEY, last_id INTEGER NOT NULL, learner TEXT NOT NULL
        )""",
    ),
)

_COLUMNS = [column.name for column in fields(Answer)]
_INSERT = f"INSERT INTO answers ({', '.join(_COLUMNS)}) VALUES (:{', :'.join(_COLUMNS)})"
_SELECT = f"SELECT id, {', '.join(_COLUMNS)} FROM answers WHERE id > ? ORDER BY id"
_SELECT_SAVED = (
    "SELECT question, part, mode FROM answers WHERE question IN (SELECT value FROM json_each(?))"
)
_SELECT_FIRST = (
    "SELECT max(id) FROM answers WHERE question = :question AND part = :part AND mode = :practice"
)
_UNDO = """UPDATE answers SET mode = :undone, mistakes = '{}', is_last = 0, tested = '[]'
    WHERE question = :question AND id >= :first"""
_SECONDS_TO_WAIT_TO_READ = 5
_SECONDS_TO_WAIT_TO_WRITE = 0.25


class HistoryError(TutorError):
    """The history cannot be read or written. Nothing in it has been changed."""


class HistoryLocked(HistoryError):
    """Another program is using the history just now."""


def history_path() -> Path:
    return data_folder() / "history.db"


class History:
    """Nothing is created or changed until an answer is added.

    While another program has the database locked, new answers wait in files beside it. They are
    read as part of the history, and the next write that succeeds moves them in.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    def learner(self) -> Learner:
        with self._opened() as database:
            learner = _caught_up(database)[0]
            for answer in _unsaved(database, _read(self._waiting())):
                learner.note(answer)
            return learner

    def answers(self) -> Iterator[Answer]:
        with self._opened() as database:
            rows = database.execute(_SELECT, (0,)).fetchall()
            yield from map(_answer, rows)
            yield from _unsaved(database, _read(self._waiting()))

    def add(self, *answers: Answer, may_repeat: bool = False) -> None:
        """Answers that `may_repeat` some already saved are looked for first."""
        try:
            with self._opened(to_write=True) as database:
                waiting = self._waiting()
                new = (
                    _unsaved(database, [*_read(waiting), *answers])
                    if waiting or may_repeat
                    else answers
                )
                database.executemany(_INSERT, map(_row, new))
                if any(answer.is_last for answer in new):
                    learner, last_id = _caught_up(database)
                    snapshot = (MODEL_VERSION, last_id, learner.snapshot())
                    database.execute("REPLACE INTO snapshot VALUES (?, ?, ?)", snapshot)
        except HistoryLocked:
            self._leave_waiting(answers)
        else:
            _remove(waiting)

    def take_back(self, question: str, part: str) -> None:
        """The answer and the checks after it stay in the log as typed, marked as undone."""
        self.catch_up()
        with self._opened(to_write=True) as database:
            names = {"question": question, "part": part, "practice": PRACTICE, "undone": UNDONE}
            (first,) = database.execute(_SELECT_FIRST, names).fetchone()
            database.execute(_UNDO, names | {"first": first})
            database.execute("DELETE FROM snapshot WHERE last_id >= ?", (first,))

    def catch_up(self) -> None:
        if self._waiting():
            self.add()

    def reset(self) -> None:
        with self._opened(to_write=True) as database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute("DELETE FROM answers")
            database.execute("DELETE FROM snapshot")
        _remove(self._waiting())

    def _waiting(self) -> list[Path]:
        return sorted(self.path.parent.glob("waiting-*.json"))

    def _leave_waiting(self, answers: Sequence[Answer]) -> None:
        name = f"waiting-{time.time_ns()}-{uuid.uuid4().hex[:8]}.json"
        try:
            if answers:
                with written_whole(self.path.with_name(name), overwrite=False) as file:
                    file.write(json.dumps(list(map(_row, answers))).encode())
        except TutorError as error:
            raise HistoryError(str(error)) from None

    @contextmanager
    def _opened(self, *, to_write: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction on the current format, kept only if it is for writing and succeeds."""
        try:
            if to_write:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            name = self.path if to_write or self.path.exists() else ":memory:"
            wait = _SECONDS_TO_WAIT_TO_WRITE if to_write else _SECONDS_TO_WAIT_TO_READ
            database = sqlite3.connect(name, timeout=wait, isolation_level=None)
            try:
                database.row_factory = sqlite3.Row
                database.execute("BEGIN IMMEDIATE" if to_write else "BEGIN")
                self._migrate(database)
                yield database
                database.execute("COMMIT" if to_write else "ROLLBACK")
            finally:
                database.close()
        except OSError as error:
            raise self._unusable(error.strerror or str(error)) from None
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                raise HistoryLocked(
                    f"Another program has the history at {self.path} locked. Close it to see "
                    "your progress."
                ) from None
            if isinstance(error, sqlite3.OperationalError) and "no such" not in str(error):
                raise self._unusable(str(error)) from None
            raise self._damaged(str(error)) from None
        except (ValueError, TypeError, KeyError):
            raise self._damaged("an entry cannot be read") from None

    def _migrate(self, database: sqlite3.Connection) -> None:
        version = database.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise HistoryError(
                f"The history at {self.path} is from a newer backprop-tutor, and is left as it "
                "is. Upgrade to use it, or set BACKPROP_TUTOR_HOME to another folder."
            )
        if version < 1 and database.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise self._damaged("it holds another program's tables")
        for number, statements in enumerate(MIGRATIONS[version:], version + 1):
            for statement in statements:
                database.execute(statement)
            database.execute(f"PRAGMA user_version = {number}")

    def _unusable(self, reason: str) -> HistoryError:
        return HistoryError(
            f"The history at {self.path} cannot be used: {reason}. Check the folder's free space "
            "and permissions, or set BACKPROP_TUTOR_HOME to another folder."
        )

    def _damaged(self, reason: str) -> HistoryError:
        return HistoryError(
            f"The history at {self.path} is damaged ({reason}), and is left as it is. "
            "Put back a copy, or move the file elsewhere to start a new history."
        )


def _caught_up(database: sqlite3.Connection) -> tuple[Learner, int]:
    """The snapshot, with every answer since noted in it, and the id of the last."""
    stored = database.execute("SELECT * FROM snapshot WHERE model = ?", (MODEL_VERSION,)).fetchone()
    learner = Learner.from_snapshot(stored["learner"]) if stored else Learner()
    last_id = stored["last_id"] if stored else 0
    for row in database.execute(_SELECT, (last_id,)):
        learner.note(_answer(row))
        last_id = row["id"]
    return learner, last_id


def _read(files: Iterable[Path]) -> list[Answer]:
    answers: list[Answer] = []
    for file in files:
        with suppress(FileNotFoundError):  # Another sitting has just moved it in.
            answers += map(_answer, json.loads(file.read_bytes()))
    return answers


def _remove(files: Iterable[Path]) -> None:
    for file in files:
        file.unlink(missing_ok=True)


def _unsaved(database: sqlite3.Connection, answers: Sequence[Answer]) -> Sequence[Answer]:
    """A kill can come between saving answers and removing the file that they waited in."""
    unsaved = {(a.question, a.part, a.mode): a for a in answers}
    questions = json.dumps([answer.question for answer in answers])
    for row in database.execute(_SELECT_SAVED, (questions,)) if answers else ():
        unsaved.pop(tuple(row), None)
    return list(unsaved.values())


def _row(answer: Answer) -> dict[str, object]:
    return asdict(answer) | {
        "mistakes": json.dumps(answer.mistakes),
        "tested": json.dumps(answer.tested),
    }


def _answer(row: sqlite3.Row | Mapping[str, Any]) -> Answer:
    values = {column: row[column] for column in _COLUMNS}
    values["mistakes"] = dict(json.loads(values["mistakes"]))
    values["tested"] = tuple(json.loads(values["tested"]))
    values["is_last"] = bool(values["is_last"])
    return Answer(**values)
