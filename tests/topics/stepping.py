"""Reading an update question's numbers as plain floats, and answering it."""

import re

from backprop_tutor.marking.attempt import Attempt
from tests.support import of_kind

SEEDS = 30


def cases(topic, level, kind, count=SEEDS):
    """Each question, with a function that gives any of its values as a float."""
    return [
        (question, lambda name, working=question.working: float(working[name]))
        for question in of_kind(topic, level, kind, count)
    ]


def listed(n, name):
    """name1, name2, … as far as they go."""
    values = []
    for index in range(1, 5):
        try:
            values.append(n(f"{name}{index}"))
        except KeyError:
            break
    return values


def square(n, name):
    return [[n(f"{name}{row}{column}") for column in (1, 2)] for row in (1, 2)]


def numbers_in(text):
    return [float(found) for found in re.findall(r"-?\d+\.?\d*", text.replace("−", "-"))]


def right_option(question):
    part = question.parts[-1]
    return part.options[part.right].text


def mark(question, name, answer):
    """Marks floats as a student would type them, with no earlier part answered."""
    part = next(part for part in question.parts if part.name == name)
    entries = answer if isinstance(answer, list) else [answer]
    rows = [row if isinstance(row, list) else [row] for row in entries]
    joiner = "; " if len(rows[0]) > 1 else ", "
    text = joiner.join(", ".join(f"{round(value, 10):#.7g}" for value in row) for row in rows)
    return Attempt(question).mark(part, f"[{text}]" if isinstance(answer, list) else text)


def assert_right(question, name, answer):
    assert mark(question, name, answer).verdict == "correct", (question.text, name, answer)


def assert_named(question, name, answer, mistake):
    marked = mark(question, name, answer)
    assert mistake in marked.mistakes, (marked, question.working.givens)
