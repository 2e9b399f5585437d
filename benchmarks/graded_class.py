"""A simulated class, each with their own paper, from the roster to the feedback pages."""

import argparse
import os
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.timing import cost
from tests.classroom import simulated_class as simulated

QUESTIONS = 10


def timed(name: str, *arguments: object) -> None:
    unit = cost(sys.executable, "-c", "import sympy", repeats=5).seconds
    took = cost(sys.executable, "-m", "backprop_tutor", *arguments)
    figures = f"{took.seconds / unit:.1f} units, {took.seconds:.1f} s, {took.megabytes:.0f} MB"
    print(f"{name}: {figures}", flush=True)


def simulate(folder: Path, students: int, seed: int) -> bool:
    names = ("bank.yaml", "class.csv", "set.yaml", "handout.yaml", "in", "grades.csv", "pages")
    bank, roster, frozen, handout, handed_in, grades, pages = (folder / name for name in names)
    os.environ["BACKPROP_TUTOR_HOME"] = str(folder / "home")
    simulated.write_bank(bank, QUESTIONS, seed)
    ids = simulated.write_roster(roster, students)
    timed("export --roster", "export", bank, "--roster", roster, "-o", frozen)
    timed("export --no-answers", "export", frozen, "--no-answers", "-o", handout)
    timed("exam", "exam", handout, "--student", ids[-1], "--hand-in", folder / "blank.json")
    scripts = list(simulated.scripts(handout, ids, Random(seed)))
    handed_in.mkdir()
    for script in scripts:
        simulated.sit(handout, script, handed_in)
    timed("mark --feedback", "mark", frozen, handed_in, "-o", grades, "--feedback", pages)
    faults, named = list(simulated.faults(scripts, grades, pages)), simulated.named(scripts, grades)
    marks = [mark for script in scripts for mark in script.marks]
    print(*faults, sep="\n")
    print(f"{len(marks):,} answers, {marks.count(0):,} of them wrong: {len(faults)} faults.")
    print(f"{sum(named)} of {len(named)} planted rules are named in the gradebook.")
    return not faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", type=int, nargs="?", default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="an empty folder to leave the files in")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        sys.exit(not simulate(options.keep or Path(temporary), options.students, options.seed))
