"""The lecture's network gives f = 2.5, e = 0.5 and dR/dw11 = -2."""

import csv
from pathlib import Path

from backprop_tutor.banks.sets.class_set import ClassSet
from tests.support import keys, run

CLASSES = Path(__file__).parents[1] / "cases" / "classes"
PARTS = "lecture.f,lecture.e,lecture.dR/dw11"
RIGHT, NO_BIAS, FLIPPED = "2.5,1/2,-2", "2,1,-4", "2.5,-0.5,2"


def written(*lines, name="answers.csv"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join(lines), "utf-8")
    return name


def marked(*arguments):
    """The gradebook's rows, and all that was printed, on one line."""
    ran = run("mark", "set.yaml", *arguments, "-o", "grades.csv", "--force")
    assert ran.code == 0, ran.err
    with Path("grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file)), " ".join(f"{ran.err} {ran.out}".split())


def scores(*arguments):
    return [(row["student"], float(row["score"])) for row in marked(*arguments)[0]]


def refusal(*arguments):
    ran = run("mark", "set.yaml", *arguments)
    assert (ran.code, ran.out) == (1, "")
    return ran.err


CLASS = (
    "Name,Student ID,Email",
    "Ada Lovelace,1001,ada@example.edu",
    "Ben Núñez,1002,ben@example.edu",
    "Chi Wu,1003,chi@example.edu",
)
BANK = """
questions:
- {id: giveaway, topic: backprop, level: 2, activation: relu}
- text: Add {a} and {b}.
  variables: {a: {from: 11, to: 99}, b: {from: 101, to: 999}}
  parts: [{name: s, answer: a + b}]
"""


def set_for(*roster, bank=BANK, options=()):
    files = written(bank, name="bank.yaml"), "--roster", written(*roster, name="class.csv")
    return run("export", *files, "-o", "set.yaml", *options)


def keys_of(student):
    papers = ClassSet.at(Path("set.yaml"))
    return keys(papers.bank(papers.paper_of(student)).questions()).splitlines()
