"""Sitting a handout, and marking the files that come back."""

import json
import shutil
import signal
from pathlib import Path
from random import Random

import pexpect
import pytest

from backprop_tutor.banks.builtin.files import examples
from backprop_tutor.banks.sets.fingerprints import fingerprint_of
from backprop_tutor.topics.index import LEVELS, TOPICS
from tests.banks.support import REFERENCE
from tests.classroom import simulated_class as simulated
from tests.classroom.support import BANK, CLASS, keys_of, marked, refusal, set_for, written
from tests.exports.test_authors_text import LECTURE
from tests.support import as_yaml, command, keys, of_every_kind, questions_from, run

pytestmark = pytest.mark.usefixtures("in_a_folder")

STORED = Path(__file__).parents[1] / "banks" / "format_2"


def handed_out(**options):
    set_for(*CLASS, **options)
    assert run("export", "set.yaml", "--no-answers", "-o", "handout.yaml", "--force").code == 0
    Path("in").mkdir(exist_ok=True)


def sit(who, answers, file=None):
    arguments = "--student", who, "--hand-in", file or f"in/{who}.json"
    return run("exam", "handout.yaml", *arguments, typed="".join(f"{a}\n" for a in answers))


def test_a_simulated_class_goes_from_roster_to_feedback_with_every_mark_right():
    simulated.write_bank(Path("bank.yaml"), 4, seed=3)
    ids = simulated.write_roster(Path("class.csv"), 12)
    run("export", "bank.yaml", "--roster", "class.csv", "-o", "set.yaml")
    run("export", "set.yaml", "--no-answers", "-o", "handout.yaml")
    scripts = list(simulated.scripts("handout.yaml", ids, Random(3)))
    Path("in").mkdir()
    for script in scripts:
        simulated.sit("handout.yaml", script, Path("in"))
    marked("in", "--feedback", "pages")
    assert not list(simulated.faults(scripts, Path("grades.csv"), Path("pages")))
    assert sum(simulated.named(scripts, Path("grades.csv"))) >= 4


@pytest.mark.parametrize("topic", TOPICS)
def test_every_kind_of_question_can_be_sat_without_its_keys(topic):
    drawn = [q for level in LEVELS for q in of_every_kind(topic, level, 1)]
    Path("set.yaml").write_text(as_yaml(drawn), "utf-8")
    Path("handout.yaml").write_text(as_yaml(drawn, with_answers=False), "utf-8")
    ran = sit("ada", keys(drawn).splitlines(), "ada.txt")
    assert not any(word in ran.out for word in ("✓", "✗", "Score", f"· {topic}"))
    shown = "".join(ran.out.split())
    facts = (fact for question in drawn for fact in question.lookup_texts())
    assert all("".join(fact.split()) in shown for fact in facts)
    ((row,), _) = marked("ada.txt")
    assert row["score"] == row["out_of"]


@pytest.mark.parametrize("source", [LECTURE, examples()["rnn"], examples()["attention"]])
def test_a_written_bank_and_an_array_graph_go_out_and_come_back(source):
    run("export", source, "-o", "set.yaml")
    run("export", source, "--no-answers", "-o", "handout.yaml")
    questions = questions_from(Path("set.yaml").read_text("utf-8"))
    sit("ada", keys(questions).splitlines(), "ada.json")
    ((row,), _) = marked("ada.json", "--feedback", "pages")
    assert row["score"] == row["out_of"]
    records = json.loads(run("mark", "set.yaml", "ada.json", "--json").out)
    told = json.dumps([[r["right"], r["says"], r["working"]] for r in records], ensure_ascii=False)
    assert not set("\\$") & set(told + Path("pages/ada.html").read_text("utf-8"))


def test_a_student_is_told_that_quit_finishes_the_paper_and_it_does():
    handed_out()
    assert "quit finishes the paper" in " ".join(sit("1001", ["1", "quit"]).out.split())
    assert "finished paper" in sit("1001", []).err


def test_a_handout_names_no_student_question_topic_or_key():
    handed_out()
    text = Path("handout.yaml").read_text("utf-8")
    hidden = ("Lovelace", "example.edu", "id:", "topic", "level", "answer", "seed", "says")
    assert not [word for word in hidden if word in text]
    for arguments in (["practice"], ["exam"]):
        assert "--hand-in" in run(*arguments, "handout.yaml", "--student", "1001").err


def test_files_that_cannot_be_marked_are_each_named_and_the_rest_are_marked():
    handed_out(bank=BANK + "seed: 5\n")
    sit("1003", keys_of("1003"))
    Path("set.yaml").unlink()
    handed_out()
    sit("1001", ["0"], "in/first.json")
    sit("ada@example.edu", keys_of("1001"), "in/second.yaml")
    shutil.copy("in/second.yaml", "in/second (1).yaml")
    whole = Path("in/first.json").read_text("utf-8")
    written(whole[:150], name="in/cut.json")
    written(whole.replace('"1001"', '"4242"'), name="in/stranger.json")
    written("See you in class", name="in/note.txt")
    Path("in/photo.jpg").write_bytes(b"\xff\xd8")
    Path("in/empty.json").touch()
    Path("in/odd.csv").write_bytes(bytes(99))
    (ada, ben, chi), said = marked("in", "--feedback", "pages")
    assert (ada["score"], ben["score"], chi["score"]) == (ada["out_of"], "0", "")
    assert (ben["notes"], ben["Email"]) == ("handed in nothing", "ben@example.edu")
    assert "in/1003.json answers another paper" in chi["notes"]
    assert "working" not in Path("pages", chi["feedback"]).read_text("utf-8")
    assert "replaces in/first.json" in said
    not_marked = said.partition("Not marked (8)")[2]
    for words in ("cut.json is damaged", "4242 is not on the roster", "is a copy of", "note.txt"):
        assert words in not_marked
    assert all(name in not_marked for name in ("1003.json", "photo.jpg", "empty.json", "odd.csv"))


def test_a_file_is_not_marked_under_anothers_id_or_against_an_edited_set():
    handed_out()
    sit("1001", keys_of("1001"))
    text = Path("in/1001.json").read_text("utf-8")
    written(text.replace('"1001"', '"1002"'), name="renamed.json")
    assert "answers other questions" in refusal("renamed.json")
    Path("set.yaml").write_text(Path("set.yaml").read_text("utf-8").replace("Add", "Join"), "utf-8")
    assert "answers other questions" in refusal("in")


def test_a_hand_in_file_finds_its_own_version():
    written(BANK, name="bank.yaml")
    run("export", "bank.yaml", "--variants", "2", "-o", "v.yaml")
    run("export", "v-v2.yaml", "--no-answers", "-o", "handout.yaml")
    sit("ada", keys(questions_from(Path("v-v2.yaml").read_text("utf-8"))).splitlines(), "a.json")
    assert "mean 100%" in run("mark", "v-v1.yaml", "v-v2.yaml", "a.json").out


def test_no_file_is_overwritten_and_a_bad_place_is_found_before_the_first_question():
    handed_out()
    sit("1001", keys_of("1001"))
    before = Path("in/1001.json").read_bytes()
    assert "your finished paper" in sit("1001", []).err
    assert "not for this paper" in sit("1002", [], "in/1001.json").err
    assert "not for this paper" in sit("1002", [], "handout.yaml").err
    assert Path("in/1001.json").read_bytes() == before
    assert sit("1002", [], "nowhere/a.json")[:2] == (1, "")


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGKILL])
@pytest.mark.parametrize("way_back", ["--resume", "again", "again, with no data folder"])
def test_nothing_is_lost_when_the_terminal_goes(stop, way_back):
    handed_out(bank=f"questions: [{{problem: {REFERENCE}, parts: [f, e, dR/dw11]}}]")
    first, *rest = keys_of("1001")
    options = ["--student", "1001", "--hand-in", "in/1001.json", *["--no-save"] * (" " in way_back)]
    program, *arguments = command("exam", "handout.yaml", *options)
    exam = pexpect.spawn(program, arguments, encoding="utf-8", timeout=60, dimensions=(40, 100))
    while exam.expect_exact(["Type your answer", "Press Enter to"]):
        exam.send("\r")
    exam.send(f"{first}\r")
    exam.expect_exact("Yours")
    exam.kill(stop)
    exam.expect(pexpect.EOF)
    grades, said = marked("in")
    assert (grades[0]["score"], "not finished" in said) == ("1", True)
    if way_back == "--resume":
        Path("handout.yaml").unlink()
        run("exam", "--resume", typed="\n".join(rest) + "\n")
    else:
        sit("1001", rest)
    assert marked("in")[0][0]["score"] == grades[0]["out_of"]
    assert "no unfinished exam" in run("exam", "--resume").err


def test_a_stored_set_handout_and_hand_in_file_still_belong_together():
    for name in ("set.yaml", "handout.yaml"):
        shutil.copy(STORED / name, name)
    sit("1002", keys_of("1002"), "now.json")
    grades, _ = marked(STORED / "hand-in.json", "now.json")
    assert [row["score"] == row["out_of"] for row in grades] == [True, True, False]


def test_a_fingerprint_follows_the_numbers_and_not_the_key_or_the_marks():
    def of(x, answer, marks):
        entry = f"{{variables: {{x: {x}}}, marks: {marks}, parts: [{{name: a, answer: {answer}}}]}}"
        return fingerprint_of(*questions_from(f"questions: [{entry}]"))

    assert of(2, "x", 1) == of(2, "3*x", 5) != of(3, "x", 1)
