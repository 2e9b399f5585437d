import csv
import json
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from backprop_tutor.session.student import history as history_module
from backprop_tutor.session.student.history import History, history_path
from backprop_tutor.session.student.learner import Learner
from tests.session.answers import DAY, START, answer, mastering
from tests.support import command, drawn, keys, run

FIXED = ("practice", "--topic", "forward", "--level", 2, "--seed", 5)
STORED = Path(__file__).with_name("history-version-1.db")


def answered():
    return json.loads(run("progress", "--json").out)["answered"]


def first_keys(count):
    return keys(drawn("forward", 2, 20, "5")).splitlines(keepends=True)[:count]


def sql(statement):
    with closing(sqlite3.connect(history_path())) as database, database:
        database.execute(statement)


def test_answers_are_there_next_time_and_practice_goes_on_from_them():
    History(history_path()).add(*mastering("forward", day=(time.time() - START) / DAY))
    assert "Question 1 · backprop, level 1" in run("practice", "--seed", 1).out
    run(*FIXED, typed="".join(first_keys(3)))
    assert answered() == 6


def test_the_snapshot_says_what_the_whole_log_says():
    run("practice", "--seed", 2, typed="1\nhint\n2\nshow\nskip\n" * 12)
    history, from_the_log = History(history_path()), Learner()
    for one in history.answers():
        from_the_log.note(one)
    assert from_the_log.questions > 5
    assert history.learner().snapshot() == from_the_log.snapshot()


def test_a_stored_version_1_file_opens_whole(home):
    home.mkdir()
    shutil.copy(STORED, history_path())
    before = json.loads(run("progress", "--json").out)
    sql("DELETE FROM snapshot")
    assert json.loads(run("progress", "--json").out) == before
    assert (before["answered"], before["right"]) == (6, 4)
    assert [(m["id"], m["times"]) for m in before["mistakes"]] == [("input-omitted", 2)]
    assert [topic["id"] for topic in before["topics"] if topic["mastered"]] == ["forward"]


def test_a_migration_runs_once_and_keeps_the_answers(home, monkeypatch):
    home.mkdir()
    shutil.copy(STORED, history_path())
    added = ("ALTER TABLE answers ADD COLUMN seconds REAL",)
    monkeypatch.setattr(history_module, "MIGRATIONS", (*history_module.MIGRATIONS, added))
    for _ in range(2):
        History(history_path()).add(answer())
    assert answered() == 8


def test_a_kill_loses_no_marked_answer():
    with subprocess.Popen(
        command(*FIXED), stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as tutor:
        tutor.stdin.write("".join(first_keys(60)))
        tutor.stdin.flush()
        seen = 0
        while seen < 10:
            line = tutor.stdout.readline()
            assert line
            seen += "Correct." in line
        tutor.kill()
        seen += tutor.stdout.read().count("Correct.")
    assert seen <= answered() <= seen + 1


def test_two_terminals_at_once_both_save(tmp_path):
    (typed := tmp_path / "typed").write_text("".join(first_keys(35)))
    with typed.open() as one, typed.open() as other:
        tutors = [
            subprocess.Popen(command(*FIXED), stdin=file, stdout=subprocess.DEVNULL)
            for file in (one, other)
        ]
        assert [tutor.wait() for tutor in tutors] == [0, 0]
    assert answered() == 70


def cut_short(path):
    path.write_bytes(path.read_bytes()[:5000])


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: path.write_text("my notes " * 200), "damaged"),
        (cut_short, "damaged"),
        (lambda path: sql("DROP TABLE answers"), "damaged"),
        (lambda path: sql("PRAGMA user_version = 0"), "damaged"),
        (lambda path: sql("UPDATE snapshot SET learner = '{'"), "damaged"),
        (lambda path: sql("PRAGMA user_version = 99"), "from a newer"),
    ],
)
def test_a_damaged_or_newer_file_is_left_alone_and_teaching_goes_on(spoil, said):
    History(history_path()).add(*mastering("forward"))
    spoil(history_path())
    before = history_path().read_bytes()
    for arguments in (FIXED, ("practice", "--seed", 1)):
        practice = run(*arguments, typed="show\n" * 9)
        assert (practice.code, practice.err.count(f" is {said}")) == (0, 1)
        assert "Question 2" in practice.out
    for arguments in (["progress"], ["progress", "--reset", "--yes"]):
        progress = run(*arguments)
        assert progress.code == 1
        assert said in progress.err
    assert history_path().read_bytes() == before


def test_a_folder_that_cannot_be_written_is_mentioned_once(home):
    home.write_text("a file where the folder should be")
    ran = run(*FIXED, typed="".join(first_keys(9)))
    assert (ran.code, ran.out.count("Correct."), ran.err.count("will not be saved")) == (0, 9, 1)


def test_a_full_disk_is_mentioned_once_and_loses_nothing_earlier():
    resource = pytest.importorskip("resource")
    History(history_path()).add(*mastering("forward"))
    size = history_path().stat().st_size
    ran = subprocess.run(
        command(*FIXED),
        input="".join(first_keys(70)),
        capture_output=True,
        encoding="utf-8",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        check=True,
    )
    assert (ran.stdout.count("Correct."), ran.stderr.count("will not be saved")) == (70, 1)
    assert 3 <= answered() < 73


def test_no_save_and_looking_leave_no_trace(home):
    run(*FIXED, "--no-save", typed="".join(first_keys(9)))
    run("exam", "--no-save", typed="1\n2\n")
    assert answered() == 0
    assert not home.exists()


def test_the_csv_has_every_answer_and_no_formulas(tmp_path):
    run(*FIXED, typed="=1+2*40\nshow\n")
    assert run("progress", "--csv", tmp_path / "all.csv").code == 0
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [(row["typed"], row["verdict"]) for row in rows] == [
        ("'=1+2*40", "wrong"),
        ("", "shown"),
    ]
    assert "already exists" in run("progress", "--csv", tmp_path / "all.csv").err


@pytest.mark.parametrize(("typed", "left"), [("n\n", 3), ("\n", 3), ("", 3), ("y\n", 0)])
def test_reset_asks_first(typed, left):
    History(history_path()).add(*mastering("forward"))
    run("progress", "--reset", typed=typed)
    assert answered() == left


def test_progress_shows_bars_the_trend_mistakes_and_what_is_due():
    slip = {"topic": "backprop", "mistakes": {"input-omitted": "left out the input"}}
    long_ago = [one for _ in range(4) for one in mastering("forward")]
    History(history_path()).add(*(answer("wrong", **slip) for _ in range(8)), *long_ago)
    shown = run("progress").out
    for piece in (
        "████",
        "100% right in your last 10 answers, 20%",
        "input 8 times",
        "Due: forward",
    ):
        assert piece in shown


def test_an_exam_of_the_first_release_gets_no_percentage_of_the_parts_that_it_kept():
    History(history_path()).add(answer(mode="exam", question="0123456789abcdef"))
    assert "scored 1 on the 1 that you reached" in run("progress").out
