"""A simulated class. Its students read the handout as data, and do their own arithmetic."""

import csv
import json
from dataclasses import dataclass
from hashlib import sha256
from math import isclose
from pathlib import Path

import yaml

from tests.learners import rules_for, work, written
from tests.support import run

TOPICS = ("backprop", "gd-step", "forward", "graphs", "classification")
CLEARLY_APART = 0.25
# A bias's gradient is its sum's, so giving one gives the other.
SAME_AS = {"dR/dbeta0": "dR/df", "dR/dw10": "dR/dz1", "dR/dw20": "dR/dz2"}


@dataclass
class Script:
    id: str
    answers: list
    marks: list
    """What each part deserves, or nothing at all if the student hands in nothing."""
    planted: list


def read(path):
    return yaml.load(Path(path).read_text("utf-8"), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def write_bank(path, size, seed):
    """Of built-in questions whose every part is a step that these students know."""
    entries = [
        {"id": f"{topic}-{level}-{copy}", "topic": topic, "level": level}
        for copy in range(size)
        for level in (2, 3)
        for topic in TOPICS
    ]
    path.write_text(json.dumps({"seed": seed, "questions": entries}))
    shown = yaml.safe_load(run("export", path, "--no-answers").out)["questions"]
    doable = [entry for entry, asked in zip(entries, shown, strict=True) if _can_do(asked)]
    assert len(doable) >= size
    path.write_text(json.dumps({"title": "Week 4", "seed": seed, "questions": doable[:size]}))


def _can_do(question):
    if question.get("withheld") or "problem" not in question:
        return False
    names = [*(part["name"] for part in question["parts"]), *question.get("show", ())]
    return all(isinstance(name, str) and name in work(question["problem"]) for name in names)


def write_roster(path, size):
    ids = [f"{7000 + 13 * at}" for at in range(size)]
    rows = [f"Student {chr(65 + at % 26)},{id},s{id}@example.edu" for at, id in enumerate(ids)]
    path.write_text("\n".join(["Name,Student ID,Email", *rows]))
    return ids


def scripts(handout, ids, random):
    """One in twenty is absent. Of the rest, half follow a wrong rule in some questions."""
    papers = {digest: p["questions"] for p in read(handout)["papers"] for digest in p["for"]}
    for at, id in enumerate(ids):
        script = Script(id, [], [], [])
        for question in papers[sha256(id.encode()).hexdigest()[:16]] if at % 20 != 3 else ():
            _answer(question, script, random, errs=at % 2 and random.random() < 0.4)
        yield script


def _answer(question, script, random, errs):
    rules = [rule for rule in rules_for(question["problem"]) if rule.is_usual] if errs else []
    for tried in [*([rule] for rule in random.sample(rules, len(rules))), []]:
        if (done := _worked(question, tried)) and (0 in done[1] or not tried):
            script.answers += done[0]
            script.marks += done[1]
            script.planted += [rule.ids for rule in tried]
            return


def _worked(question, rules):
    """The answers, and their marks: 1 if right, or right from the student's earlier answers.

    None where a marker could hold either view: a near miss, or a 0 that an earlier slip leads to.
    """
    problem, right = question["problem"], work(question["problem"])
    known = {name: right[name] for name in question.get("show", ())}
    try:
        own = work(problem, rules, fixed=known)
        answers, marks = [], []
        for name in (part["name"] for part in question["parts"]):
            fair = right[name], work(problem, fixed=known)[name]
            is_fair = any(isclose(own[name], value, rel_tol=1e-9) for value in fair)
            is_near = any(isclose(own[name], v, rel_tol=CLEARLY_APART, abs_tol=0.01) for v in fair)
            # Rounding a term such as 13.5 to two figures earns half marks, and also costs 0.5.
            is_near |= any(isclose(abs(own[name] - value), 0.5) for value in fair)
            if is_near != is_fair or (is_fair and right[name] and not own[name]):
                return None
            known[name] = known[SAME_AS.get(name, name)] = own[name]
            answers.append(written(own[name], 8))
            marks.append(float(is_fair))
    except (ArithmeticError, ValueError):
        return None
    return answers, marks


def sit(handout, script, folder):
    if script.answers:
        file = folder / f"{script.id}.json"
        typed = "\n".join(script.answers) + "\n"
        ran = run("exam", handout, "--student", script.id, "--hand-in", file, typed=typed)
        assert ran.code == 0, ran.err


def faults(scripts, grades, pages):
    """Each way in which the gradebook or a page differs from what a script deserves."""
    rows = list(csv.DictReader(grades.read_text("utf-8-sig").splitlines()))
    columns = list(rows[0])
    parts = columns[columns.index("out_of") + 1 : columns.index("follow_through")]
    for script, row in zip(scripts, rows, strict=True):
        deserved = script.marks or [0] * len(parts)
        for part, marks in zip(parts, deserved, strict=True):
            if float(row[part]) != marks:
                yield f"{script.id}, {part}: {row[part]} for {marks:g}"
        page = (pages / row["feedback"]).read_text("utf-8")
        if row["Student ID"] != script.id or f">{sum(deserved):g} out of {len(parts)}<" not in page:
            yield f"{script.id}: the page or the row is another's"
        if (row["notes"] == "handed in nothing") != (not script.answers):
            yield f"{script.id}: {row['notes']}"


def named(scripts, grades):
    """For each planted rule, whether the gradebook names it."""
    rows = csv.DictReader(grades.read_text("utf-8-sig").splitlines())
    return [
        any(id in row["mistakes"] for id in ids)
        for script, row in zip(scripts, rows, strict=True)
        for ids in script.planted
    ]
