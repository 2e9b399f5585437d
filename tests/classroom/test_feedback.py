"""The page that each student is sent, and the commands that follow a mistake up."""

import csv
import json
from html.parser import HTMLParser
from pathlib import Path, PureWindowsPath

import pytest

from backprop_tutor.banks.bank import bank_of_topics
from backprop_tutor.topics.index import TOPICS
from tests.classroom.support import FLIPPED, NO_BIAS, PARTS, RIGHT, marked, refusal, written
from tests.support import as_yaml, run

pytestmark = pytest.mark.usefixtures("lecture")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(Path(path).read_text("utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += f" {data} "


def as_table(rows):
    with Path("answers.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return "answers.csv"


def a_class():
    rows = (f"Ann,{RIGHT}", f"Bob,{NO_BIAS}", f"Cy,{FLIPPED}", f"Di,{FLIPPED}")
    return written(f"student,{PARTS}", *rows)


def test_a_page_has_the_students_own_marks_mistake_working_and_command():
    marked(a_class(), "--feedback", "out")
    page = Page("out/Bob.html")
    for words in (
        "2 out of 3",
        "Your answer: -4",
        "2 is what you would get if you left out a bias",
        "e = y − f = 3 − 2.5 = 0.5",
        "backprop-tutor practice --mistake forward-bias-dropped",
    ):
        assert words in page.text
    assert "Ann" not in page.text
    assert "practice" not in Page("out/Ann.html").text
    assert [address[:5] for address in page.addresses] == ["data:"]


def test_every_topics_page_stands_alone_and_says_what_the_json_says():
    questions = list(bank_of_topics(list(TOPICS), None, 2 * len(TOPICS), seed=5).questions())
    Path("set.yaml").write_text(as_yaml(questions), "utf-8")
    pairs = [(q, part) for q in questions for part in q.parts]
    top = ["student", *(f"{q.id}.{part.name}" for q, part in pairs)]
    file = as_table([top, ["Al", *(f"-({q.key(part)})" for q, part in pairs)]])
    records = json.loads(run("mark", "set.yaml", file, "--json", "--feedback", "out").out)
    page = Page("out/Al.html")
    assert len(records) == len(pairs)
    for record in records:
        lines = (text for line in record["working"] for text in line.values())
        for words in (
            record["answer"],
            record["says"],
            record["right"],
            record["practice"],
            *lines,
        ):
            assert " ".join(words.split()) in page.text
    assert all(address.startswith(("data:", "#")) for address in page.addresses)
    assert "\\(" not in page.text


def test_a_students_text_stays_text():
    name, answer = "</title><script>x</script>", '<a href="page">&lt;</a>'
    file = as_table([["student", *PARTS.split(",")], [name, answer, "", ""]])
    (row,), _ = marked(file, "--feedback", "out")
    page = Page(Path("out", row["feedback"]))
    assert not page.tags & {"script", "a"}
    assert name in page.text
    assert answer in page.text


def test_each_student_has_a_file_of_their_own_inside_the_folder():
    names = [
        "../up",
        "a/b",
        "a\\b",
        "CON",
        "nul.x",
        "Ann",
        "ANN",
        "ann~2",
        "..",
        "",
        "王" * 300,
        "-r",
    ]
    rows = [[name, str(at), "", ""] for at, name in enumerate(names, 100)]
    grades, _ = marked(as_table([["Name", *PARTS.split(",")], *rows]), "--feedback", "out")
    files = [row["feedback"] for row in grades]
    assert sorted(files) == sorted(path.name for path in Path("out").iterdir())
    assert len({file.casefold() for file in files}) == len(names)
    for at, file in enumerate(files, 100):
        assert f"Your answer: {at}" in Page(Path("out", file)).text
        assert PureWindowsPath(file).name == file
        assert file.split(".")[0].upper() not in ("", "CON", "NUL")


def test_pages_are_replaced_only_when_told_and_stale_ones_are_named():
    marked(a_class(), "--feedback", "out")
    assert "--force" in refusal("answers.csv", "--feedback", "out")
    assert "is a file" in refusal("answers.csv", "--feedback", "set.yaml")
    said = marked(written(f"student,{PARTS}", f"Bob,{RIGHT}"), "--feedback", "out")[1]
    assert "3 out of 3" in Page("out/Bob.html").text
    assert "did not write: Ann.html, Cy.html, Di.html" in said


def test_the_report_ends_with_the_command_for_the_commonest_mistakes():
    assert run("mark", "set.yaml", a_class()).out.splitlines()[-1].strip() == (
        "backprop-tutor export --mistake residual-flipped --mistake forward-bias-dropped "
        "-o follow-up.yaml"
    )


@pytest.mark.parametrize(("topic", "command"), [("topic: ridge, ", "--topic ridge"), ("", "")])
def test_an_authors_own_mistake_falls_back_on_the_topic(topic, command):
    step = "{name: g, formula: 2*w, mistakes: [{formula: w, did: dropped the 2, says: Keep it.}]}"
    Path("set.yaml").write_text(
        f"questions: [{{{topic}text: Find it., variables: {{w: 7}}, steps: [{step}]}}]"
    )
    ran = run("mark", "set.yaml", written("student,q1.g", "Al,7"), "--json")
    (record,) = json.loads(ran.out)
    assert "dropped the 2" in record["says"]
    assert record["practice"] == (command and f"backprop-tutor practice {command}")
    assert ("export" in ran.err) == bool(command)
