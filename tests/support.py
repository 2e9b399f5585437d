import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import pytest

from backprop_tutor.banks.builtin.deck import Deck, kinds
from backprop_tutor.banks.loading import read_bank
from backprop_tutor.banks.reading.yaml_tree import parse_yaml
from backprop_tutor.cli.main import main
from backprop_tutor.exports import yaml_set
from backprop_tutor.exports.paper import Paper
from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.topics.random_draws import Constraints


def drawn(topic, level, count, seed="tests"):
    deck = Deck(topic, level, seed)
    return [deck.next() for _ in range(count)]


def of_kind(topic, level, kind, count, seed="tests", notation=USUAL):
    deck = Deck(topic, level, seed, Constraints(notation=notation))
    return [deck.of_kind(kind) for _ in range(count)]


def of_every_kind(topic, level, count, notation=USUAL):
    each = (of_kind(topic, level, kind, count, notation=notation) for kind in kinds(topic, level))
    return [question for questions in each for question in questions]


def bank_from(text, course=USUAL):
    place = parse_yaml(text, "bank.yaml")
    bank = read_bank(place, course)
    place.raise_faults()
    return bank


def questions_from(text, course=USUAL):
    return list(bank_from(text, course).questions())


def as_yaml(questions, **options):
    file = io.BytesIO()
    yaml_set.write(Paper("Test", questions, **options), file)
    return file.getvalue().decode()


class Ran(NamedTuple):
    code: int
    out: str
    err: str


def run(*arguments, typed=""):
    """The command, in this process, with what is typed piped to it."""
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    with (
        patch.object(sys, "argv", ["backprop-tutor", *map(str, arguments)]),
        patch.object(sys, "stdin", io.StringIO(typed)),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    return Ran(ended.value.code or 0, out.buffer.getvalue().decode(), err.getvalue())


def command(*arguments):
    """The command line that runs it in a process of its own."""
    return [sys.executable, "-m", "backprop_tutor", *map(str, arguments)]


def keys(questions):
    return "".join(f"{question.key(part)}\n" for question in questions for part in question.parts)
