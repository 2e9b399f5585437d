"""The lecture's network gives f = 2.5, e = 0.5 and dR/dw11 = -2."""

import csv
from pathlib import Path

from tests.support import run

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
