"""The options that several commands share, and what they select."""

import json
import os
import random
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backprop_tutor.errors import TutorError
from backprop_tutor.limits import MOST_QUESTIONS
from backprop_tutor.topics.index import TOPICS, topic_id

if TYPE_CHECKING:
    from backprop_tutor.banks.bank import Bank

File = Annotated[
    Path | None,
    typer.Argument(metavar="[FILE]", help="A bank, an exported set or a single problem."),
]
Topics = Annotated[
    list[str] | None,
    typer.Option(
        "--topic",
        "-t",
        metavar="TOPIC",
        help="Only this topic. Repeat it for several.",
        autocompletion=lambda incomplete: [t for t in TOPICS if t.startswith(incomplete)],
    ),
]
Level = Annotated[
    int | None, typer.Option("--level", "-l", min=1, max=3, help="1 is easiest, 3 is exam level.")
]
Count = Annotated[
    int | None,
    typer.Option("--count", "-n", min=1, max=MOST_QUESTIONS, help="How many questions."),
]
Seed = Annotated[int | None, typer.Option(help="The same seed gives the same numbers.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON for scripts.")]
Force = Annotated[bool, typer.Option("--force", help="Overwrite a file that already exists.")]
NoSave = Annotated[bool, typer.Option("--no-save", help="Leave no trace in the history.")]


def topic_ids(typed: list[str] | None) -> list[str]:
    names = (name for option in typed or () for name in option.split(",") if name.strip())
    return list(dict.fromkeys(map(topic_id, names)))


def seed_or_new(seed: int | None) -> int:
    return random.randrange(1_000_000) if seed is None else seed


def file_or_example(file: Path) -> Path:
    from backprop_tutor.banks.builtin import examples

    return file if os.path.lexists(file) else examples().get(str(file), file)


def bank_in(
    file: Path, topics: list[str] | None, level: int | None, count: int | None, seed: int | None
) -> "Bank":
    """The file's questions, narrowed by any options given."""
    from backprop_tutor.banks.loading import load_bank

    bank = load_bank(file_or_example(file))
    bank = bank if seed is None else replace(bank, seed=seed)
    bank = bank.narrowed(topic_ids(topics), level, count)
    if not len(bank):
        raise TutorError(f"No question in {file} has that topic and level. Leave the option out.")
    return bank


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2, allow_nan=False))
