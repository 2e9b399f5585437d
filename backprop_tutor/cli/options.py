"""The options that several commands share, and what they select."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backprop_tutor.api.choices import narrowed, topic_ids
from backprop_tutor.limits import MOST_QUESTIONS
from backprop_tutor.topics.index import TOPICS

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
StudentColumns = Annotated[
    list[str] | None,
    typer.Option(
        "--student-column",
        metavar="HEADING",
        help="The column that tells students apart. Repeat it for several.",
    ),
]
Student = Annotated[
    str | None,
    typer.Option(metavar="ID", help="Whose paper: a student number, username or email."),
]
NoSave = Annotated[bool, typer.Option("--no-save", help="Leave no trace in the history.")]


def bank_in(
    file: Path,
    topics: list[str] | None,
    level: int | None,
    count: int | None,
    seed: int | None,
    student: str | None = None,
) -> "Bank":
    """The file's questions, narrowed by any options given."""
    from backprop_tutor.api.sources import file_or_example, own_paper
    from backprop_tutor.banks.loading import load_bank

    bank = own_paper(file, student) or load_bank(file_or_example(file))
    return narrowed(bank, str(file), topic_ids(topics), level, count, seed)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2, allow_nan=False))
