"""The log of answers, in SQLite. A snapshot of what it implies keeps start-up quick."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from pathlib import Path

from platformdirs import user_data_path

from backprop_tutor.errors import TutorError
from backprop_tutor.session.answers import Answer
from backprop_tutor.session.learner import MODEL_VERSION, Learner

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
_LOCK_WAIT_SECONDS = 5


class HistoryError(TutorError):
    """The history cannot be read or written. Nothing in it has been changed."""


def history_path() -> Path:
    home = os.environ.get("BACKPROP_TUTOR_HOME")
    return (Path(home).expanduser() if home else user_data_path("backprop-tutor")) / "history.db"


class History:
    """Nothing is created or changed until an answer is added."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def learner(self) -> Learner:
        with self._opened() as database:
            return _caught_up(database)[0]

    def answers(self) -> Iterator[Answer]:
        with self._opened() as database:
            rows = database.execute(_SELECT, (0,)).fetchall()
            yield from map(_answer, rows)

    def add(self, *answers: Answer) -> None:
        with self._opened(to_write=True) as database:
            database.executemany(_INSERT, map(_row, answers))
            if answers[-1].is_last:
                learner, last_id = _caught_up(database)
                snapshot = (MODEL_VERSION, last_id, learner.snapshot())
                database.execute("REPLACE INTO snapshot VALUES (?, ?, ?)", snapshot)

    def reset(self) -> None:
        with self._opened(to_write=True) as database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute("DELETE FROM answers")
            database.execute("DELETE FROM snapshot")

    @contextmanager
    def _opened(self, *, to_write: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction on the current format, kept only if it is for writing and succeeds."""
        try:
            if to_write:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            name = self.path if to_write or self.path.exists() else ":memory:"
            database = sqlite3.connect(name, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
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


def _row(answer: Answer) -> dict[str, object]:
    return asdict(answer) | {
        "mistakes": json.dumps(answer.mistakes),
        "tested": json.dumps(answer.tested),
    }


def _answer(row: sqlite3.Row) -> Answer:
    values = {column: row[column] for column in _COLUMNS}
    values["mistakes"] = dict(json.loads(values["mistakes"]))
    values["tested"] = tuple(json.loads(values["tested"]))
    values["is_last"] = bool(values["is_last"])
    return Answer(**values)
