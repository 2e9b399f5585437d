import re
import signal
import sys
from pathlib import Path
from xml.etree import ElementTree

import pexpect
import pytest
import yaml
from typer.testing import CliRunner

from backprop_tutor.banks.loading import load_bank
from backprop_tutor.banks.sets.paper_details import PaperDetails
from backprop_tutor.cli.main import app
from backprop_tutor.errors import TutorError
from backprop_tutor.exports import yaml_set
from backprop_tutor.exports.formats import FORMATS
from tests.exports.support import EVERY_KIND
from tests.exports.test_authors_text import LECTURE
from tests.exports.test_canvas import quizzes_in

SMALL = "--topic forward --level 2 --count 2 --seed 5"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "out").mkdir()
    monkeypatch.chdir(tmp_path / "out")
    return tmp_path / "out"


def export(options, *paths):
    arguments = ["export", *options.split(), *map(str, paths)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_ten_questions_are_printed_with_a_seed_that_draws_them_again():
    result = export("")
    assert len(yaml.safe_load(result.stdout)["questions"]) == 10
    again = export(re.search("--seed [0-9]+", result.stderr)[0])
    assert (again.stdout, again.stderr) == (result.stdout, "")


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.yaml", b"format: 1"),
        ("a.txt", b"format: 1"),
        ("a.PDF", b"%PDF"),
        ("a.xml", b"<?xml"),
        ("a.zip", b"PK"),
        ("a.csv", b"student,q1."),
    ],
)
def test_the_suffix_picks_the_format_and_a_seed_gives_the_same_bytes(folder, name, start):
    export(f"{SMALL} -o {name}")
    first = (folder / name).read_bytes()
    export(f"{SMALL} -o {name} --force")
    assert first.removeprefix("\N{BYTE ORDER MARK}".encode()).startswith(start)
    assert (folder / name).read_bytes() == first


def test_a_handout_has_no_keys_working_mistakes_or_seed():
    def fields(data):
        if isinstance(data, dict):
            return set(data).union(*map(fields, data.values()))
        return set().union(*map(fields, data)) if isinstance(data, list) else set()

    secret = {"answer", "working", "mistakes", "seed", "says", "also", "tolerance", "kind"}
    for options in (["--seed 1 --count 57"], ["", EVERY_KIND]):
        full = yaml.safe_load(export(*options).stdout)
        handout = yaml.safe_load(export(f"--no-answers {options[0]}", *options[1:]).stdout)
        for entry in handout["questions"]:
            entry.pop("problem", None)
        assert {"answer", "working", "mistakes", "seed"} <= fields(full)
        assert not fields(handout) & secret


def test_a_pdf_handout_has_no_key_file(folder):
    export(f"{SMALL} -o handout.pdf --no-answers")
    export(f"{SMALL} -o both.pdf")
    assert [n for n in names_in(folder) if n.endswith(".pdf")] == [
        "both-key.pdf",
        "both.pdf",
        "handout.pdf",
    ]
    assert (folder / "handout.pdf").read_bytes() == (folder / "both.pdf").read_bytes()


def test_versions_ask_the_same_kinds_with_other_numbers(folder):
    export(f"{SMALL} --variants 3 -o w.yaml")
    versions = [list(load_bank(folder / f"w-v{at}.yaml").questions()) for at in (1, 2, 3)]
    assert len({tuple((q.id, q.kind) for q in version) for version in versions}) == 1
    assert len({tuple(q.problem for q in version) for version in versions}) == 3
    alone = yaml.safe_load(export(SMALL).stdout)["questions"]
    assert yaml.safe_load((folder / "w-v1.yaml").read_bytes())["questions"] == alone


def test_moodle_gathers_a_questions_versions_in_one_category():
    quiz = ElementTree.fromstring(export(f"{SMALL} --variants 2 --format moodle").stdout_bytes)
    names = [entry.findtext("*/text").split("/")[-1] for entry in quiz]
    assert re.fullmatch(r"q1 \([0-9]+ marks?\)", names[0])
    assert names[1:3] + names[4:] == [f"q{at}, version {v}" for at in (1, 2) for v in (1, 2)]


def test_options_override_the_banks_paper_and_the_set_keeps_both():
    export("--minutes 90 --compact --no-id-line --course-name ML -o w.yaml", LECTURE)
    said = "Answer all questions. Calculators are allowed."
    assert load_bank(Path("w.yaml")).paper == PaperDetails("ML", said, 90, "letter", True, False)


def test_a_quiz_opens_with_the_instructions_and_shows_students_no_id_topic_or_level(folder):
    quiz = ElementTree.fromstring(export("--format moodle", LECTURE).stdout_bytes)
    export("-o w.zip", LECTURE)
    (package,) = quizzes_in((folder / "w.zip").read_bytes())
    assert package.findtext(".//{*}assessment/{*}qtimetadata//{*}fieldentry") == "50"
    in_moodle = [text.text for text in quiz.iterfind("question/questiontext/text")]
    in_canvas = [
        item.get("title") + item.findtext(".//{*}mattext")
        for item in package.iterfind(".//{*}item")
    ]
    for texts in (in_moodle, in_canvas):
        assert "Calculators are allowed" in texts[0]
        assert not re.search(r"\bmom\b|pytorch-loop|minibatches|level 2", "".join(texts))


def test_latex_that_cannot_be_typeset_is_reported_with_its_line(folder):
    (folder / "b.yaml").write_text("questions:\n- {text: $\\foo$, parts: [{name: a, answer: 1}]}")
    assert "b.yaml:2: text: $\\foo$ cannot be typeset" in export("b.yaml -o w.xml").stderr


def test_canvas_has_a_quiz_for_each_version(folder):
    export(f"{SMALL} --variants 2 -o w.zip")
    titles = [quiz[0].get("title") for quiz in quizzes_in((folder / "w.zip").read_bytes())]
    assert [title.split(", ")[-1] for title in titles] == ["version 1", "version 2"]


def test_questions_that_cannot_vary_are_reported():
    result = export("--variants 2 -o w.yaml", EVERY_KIND)
    assert "numbers, words, wide, graph: the same in every version" in result.stderr


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        ("--format moodle --no-answers", "Leave out --no-answers"),
        ("-o a.zip --no-answers", "Leave out --no-answers"),
        ("--format pdf", "-o week4.pdf"),
        ("--variants 2", "-o week4.yaml"),
        ("--format moodel", "Did you mean 'moodle'"),
        ("-o .", "is a folder"),
        ("-o missing/a.yaml", "Cannot write"),
        ("--count 1000 --variants 101 -o a.yaml", "limit of 100,000"),
        ("--count 301 -o a.pdf", "limit of 300"),
    ],
)
def test_a_refusal_names_the_cure_and_writes_nothing(folder, options, cure):
    with pytest.raises(TutorError, match=re.escape(cure)):
        export(options)
    assert names_in(folder) == []


def test_a_missing_typst_says_how_to_get_it(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    with pytest.raises(TutorError, match=re.escape("pip install '.[pdf]'")):
        export(f"{SMALL} -o a.pdf")
    assert names_in(folder) == []


def test_one_existing_file_stops_them_all(folder):
    (folder / "a-v2-key.pdf").write_text("mine")
    with pytest.raises(TutorError, match="--force"):
        export(f"{SMALL} --variants 2 -o a.pdf")
    assert [path.read_text() for path in folder.iterdir()] == ["mine"]


@pytest.mark.parametrize("format", FORMATS)
def test_a_bank_is_never_overwritten_by_its_own_export(folder, format):
    (folder / "bank").write_bytes(EVERY_KIND.read_bytes())
    with pytest.raises(TutorError, match="being exported"):
        export(f"bank -o ./bank --force --format {format}")


def test_a_failure_in_the_last_version_leaves_earlier_files_as_they_were(folder, monkeypatch):
    def write(paper, file):
        file.write(b"new")
        if paper.version == 3:
            raise OSError(28, "No space left on device")
        return []

    monkeypatch.setattr(yaml_set, "write", write)
    (folder / "a-v1.yaml").write_text("old")
    with pytest.raises(TutorError, match="No space"):
        export(f"{SMALL} --variants 3 -o a.yaml --force")
    assert [path.read_text() for path in folder.iterdir()] == ["old"]


@pytest.mark.parametrize("stuck", ["w.pdf", "w-key.pdf", "w.pdf.set.yaml"])
def test_a_file_that_cannot_be_replaced_leaves_all_the_others_old(folder, monkeypatch, stuck):
    rename = type(folder).replace

    def held_open(path, target):
        if stuck in (path.name, target.name):
            raise PermissionError(13, "Permission denied", str(path), None, str(target))
        rename(path, target)

    export(f"{SMALL} -o w.pdf")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr(type(folder), "replace", held_open)
    with pytest.raises(TutorError, match=f"Cannot write {stuck}:"):
        export(f"{SMALL}1 -o w.pdf --force")
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_ctrl_c_while_files_take_their_names_does_not_split_the_export(folder, monkeypatch):
    rename = type(folder).replace

    def interrupted(path, target):
        rename(path, target)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(type(folder), "replace", interrupted)
    before = signal.getsignal(signal.SIGINT)
    export(f"{SMALL} --variants 2 -o a.yaml")
    assert names_in(folder) == ["a-v1.yaml", "a-v2.yaml"]
    assert signal.getsignal(signal.SIGINT) is before


def test_a_terminal_shows_progress_and_ctrl_c_leaves_nothing(folder):
    arguments = "-m backprop_tutor export -t forward -n 200 --variants 400 -o a.yaml"
    child = pexpect.spawn(sys.executable, arguments.split(), env={"TERM": "xterm"}, timeout=60)
    child.expect(r" [1-9]%")
    child.sendintr()
    assert b"Traceback" not in child.read()
    assert child.wait() == 130
    assert names_in(folder) == []
