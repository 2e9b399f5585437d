"""An exam survives a closed window, a kill and a full disk."""

import json
import re
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing
from itertools import islice
from pathlib import Path

import pytest

from backprop_tutor.banks.sets.fingerprints import fingerprint_of
from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.session.exams.exam import Exam
from backprop_tutor.session.exams.exam_paper import ExamPaper, PaperRecipe
from backprop_tutor.session.exams.saved_exam import SavedExam
from backprop_tutor.session.student.history import History, history_path
from backprop_tutor.session.student.record_keeper import RecordKeeper
from tests.session.answers import answer
from tests.support import command, questions_from, run
from tests.terminal.test_on_a_terminal import Terminal

TWO_PARTS = "questions: [{parts: [{name: a, answer: 1}, {name: b, answer: 2}]}]"


def answered():
    return json.loads(run("progress", "--json").out)["answered"]


@pytest.mark.parametrize("ending", ["close", "SIGHUP", "SIGTERM", "SIGKILL", "\x03", "\x04"])
def test_an_exam_goes_on_with_its_answers_and_the_time_that_was_left(ending, home):
    terminal = Terminal("exam", "one-step", "--minutes", 30)
    terminal.types("2", "Find z₂")
    terminal.types("-1", "Find A₁", "left")
    if ending == "close":
        terminal.child.ptyproc.fileobj.close()
    elif ending.startswith("SIG"):
        terminal.child.kill(getattr(signal, ending))
    else:
        terminal.child.send(ending)
        terminal.sees("exam --resume")
    terminal.child.wait()
    assert answered() == 0
    resumed = run("exam", "--resume", typed="2\n")
    assert 29 < float(re.search(r"You\shave\s([0-9.]+)\sminutes", resumed.out)[1]) <= 30
    assert "Score: 3 of 31" in resumed.out
    assert answered() == 3
    assert "no unfinished exam" in run("exam", "--resume").err
    assert [path.name for path in home.iterdir()] == ["history.db"]


@pytest.mark.parametrize("arguments", ["exam one-step", "practice one-step"])
@pytest.mark.parametrize("trap", ["", "trap '' HUP;"])
def test_a_hang_up_leaves_no_traceback(arguments, trap, tmp_path):
    errors = tmp_path / "errors"
    terminal = Terminal(shell=f"{trap} exec {' '.join(command(arguments))} 2> {errors}")
    terminal.types("2", "Find z₂", "Type your answer")
    terminal.child.ptyproc.fileobj.close()
    terminal.child.wait()
    assert errors.read_text() == ""


def two_parts():
    return ExamPaper(questions_from(TWO_PARTS), USUAL)


def test_a_long_exam_is_drawn_as_it_is_sat_and_resumes_as_the_same_paper(home):
    recipe = PaperRecipe(["forward", "adam"], None, 10_000, 3, None)
    exam = Exam.begun(ExamPaper([], USUAL, recipe), None, RecordKeeper(), home)
    assert len(exam.paper.drawn) == 1
    exam.skip()
    exam.skip()
    exam.answer("7")
    (saved,) = SavedExam.all_in(home)
    paper, state = saved.load()
    assert (len(paper), state.question, state.typed[2]) == (10_000, exam.at, ["7"])
    expected = map(fingerprint_of, islice(recipe.questions(USUAL), 6))
    assert [fingerprint_of(paper[at]) for at in range(6)] == list(expected)


def test_a_write_that_was_cut_short_loses_no_other_answer(home):
    exam = Exam.begun(two_parts(), None, RecordKeeper(), home)
    exam.answer("1")
    with next(home.glob("*.jsonl")).open("ab") as log:
        log.write(b'\n{"typed": {"0": ["1", "')
    assert "Score: 2 of 2" in run("exam", "--resume", typed="2\n").out


def test_the_clock_stops_while_an_exam_is_put_aside_and_is_saved_as_it_runs(home, monkeypatch):
    now = [0.0]
    monkeypatch.setattr("backprop_tutor.session.exams.exam.monotonic", lambda: now[0])
    exam = Exam.begun(two_parts(), 10, RecordKeeper(), home)
    (saved,) = SavedExam.all_in(home)
    now[0] = 100
    exam.tick()
    now[0] = 90_000
    assert Exam(*saved.load(), RecordKeeper(), saved).seconds_left() == 500


def test_a_kill_after_handing_in_shows_the_result_again_and_saves_each_answer_once(home):
    records = RecordKeeper(History(history_path()))
    exam = Exam.begun(two_parts(), None, records, home)
    exam.answer("1")
    exam.hand_in(lambda: None)
    assert "Score: 1 of 2" in run("exam", "--resume", typed="2\n").out
    assert answered() == 1


def test_a_new_exam_leaves_an_unfinished_one_and_a_stored_one_opens(home):
    shutil.copytree(Path(__file__).with_name("exam_format_1"), home)
    assert "exam --resume" in run("exam", "branch").err
    assert "Score: 2 of 2" in run("exam", "--resume", typed="2\n").out


def test_a_terminal_that_was_left_open_never_overwrites_what_another_has_added(home):
    forgotten = Exam.begun(two_parts(), 10, RecordKeeper(), home)
    (saved,) = SavedExam.all_in(home)
    Exam(*saved.load(), RecordKeeper(), saved).answer("1")
    forgotten.answer("9")
    assert forgotten.has_moved
    assert saved.load()[1].typed == [["1"]]


def test_a_damaged_exam_is_left_as_it_is(home):
    home.mkdir()
    (home / "exam-1.json").write_text("{")
    assert "is damaged" in run("exam", "--resume").err
    assert (home / "exam-1.json").read_text() == "{"


def test_time_running_out_and_trouble_with_saving_are_both_seen(home):
    home.write_text("a file where the folder should be")
    terminal = Terminal("exam", "one-step", "--minutes", 0.05)
    terminal.sees("not saved")
    terminal.types("2", "Find z₂")
    terminal.sees("Time is up.", "will not be saved", "Score: 1 of 31", "Press Enter")


@pytest.mark.parametrize("typed", ["0.25%", "1,257", "1/2x", "z1 = 3", "7"])
def test_no_response_in_an_exam_depends_on_the_key(typed, tmp_path):
    seen = set()
    parts = ("answer: 0.25", "answer: 1257", "answer: 7")
    if "x" in typed:
        parts = (f"symbols: [x], answer: {key}" for key in ("x/2", "1/(2*x)", "x"))
    for part in parts:
        (file := tmp_path / "bank.yaml").write_text(f"questions: [parts: [{{name: a, {part}}}]]")
        seen.add(run("exam", file, typed=f"{typed}\n\n").out.split("── Result")[0])
    assert len(seen) == 1


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
def test_answers_given_while_the_history_is_locked_are_saved_once_it_is_free(lock, home):
    History(history_path()).add(answer())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command("practice", "one-step"), encoding="utf-8", **pipes) as tutor:

        def gives(typed, until):
            tutor.stdin.write(typed)
            tutor.stdin.flush()
            while until not in (line := tutor.stdout.readline()):
                assert line and "saved" not in line

        gives("", "Find z₁")
        with closing(sqlite3.connect(history_path(), isolation_level=None)) as other:
            other.execute(f"BEGIN {lock}")
            gives("2\n-1\n", "Find A₁")
        assert answered() == 3
        gives("2\n", "Find A₂")
        tutor.kill()
    assert answered() == 4
    assert [path.name for path in home.iterdir()] == ["history.db"]
