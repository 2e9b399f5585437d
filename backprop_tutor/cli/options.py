"""The options that several commands share, and what they select."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backprop_tutor.api.selection import mistake_ids, narrowed, topic_ids
from backprop_tutor.limits import MOST_QUESTIONS
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.topics.index import TOPICS

if TYPE_CHECKING:
    from backprop_tutor.banks.bank import Bank

_FILE_ENDINGS = (".yaml", ".yml", ".json", ".txt", ".md", ".tex")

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


def _mistakes_starting(incomplete: str) -> list[str]:
    from backprop_tutor.banks.builtin.mistake_index import indexed_mistakes

    return [mistake for mistake in indexed_mistakes() if mistake.startswith(incomplete)]


Mistakes = Annotated[
    list[str] | None,
    typer.Option(
        "--mistake",
        metavar="ID...",
        help="Questions that test these mistakes, as mark, check and progress name them.",
        autocompletion=_mistakes_starting,
    ),
]
CourseName = Annotated[
    str | None,
    typer.Option("--course", metavar="COURSE", help="A course's name or file, for this run only."),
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
    course: Notation,
    topics: list[str] | None,
    level: int | None,
    count: int | None,
    seed: int | None,
    mistakes: list[str] | None = None,
    student: str | None = None,
) -> "Bank":
    """The file's questions, narrowed by any options given."""
    from backprop_tutor.api.sources import file_or_example, own_paper
    from backprop_tutor.banks.loading import load_bank

    bank = own_paper(file, student) or load_bank(file_or_example(file), course)
    return narrowed(bank, str(file), topic_ids(topics), level, count, seed, mistake_ids(mistakes))


def with_each_mistake_flagged(arguments: Sequence[str]) -> list[str]:
    """`--mistake a b` as `--mistake a --mistake b`, since an option takes only one value."""
    flagged: list[str] = []
    for word in arguments:
        is_a_file = word.lower().endswith(_FILE_ENDINGS) or os.path.isfile(word)  # noqa: PTH113
        if flagged[-2:-1] == ["--mistake"] and not word.startswith("-") and not is_a_file:
            flagged.append("--mistake")
        flagged.append(word)
    return flagged


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2, allow_nan=False))
