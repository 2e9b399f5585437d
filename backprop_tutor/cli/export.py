import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backprop_tutor.cli.options import (
    Count,
    File,
    Force,
    Level,
    Seed,
    Topics,
    bank_in,
    seed_or_new,
    topic_ids,
)
from backprop_tutor.errors import TutorError
from backprop_tutor.exports.formats import FORMATS, Format, chosen_format
from backprop_tutor.limits import MOST_VARIANTS

if TYPE_CHECKING:
    from backprop_tutor.exports.job import Job

_USUAL_COUNT = 10
_FEWEST_FOR_A_PROGRESS_BAR = 40
_MOST_FILES_NAMED = 4

Variants = Annotated[
    int, typer.Option(min=1, max=MOST_VARIANTS, help="How many versions, with different numbers.")
]
FormatName = Annotated[
    str | None,
    typer.Option(
        "--format",
        "-f",
        metavar="FORMAT",
        help=f"One of {', '.join(FORMATS)}. By default it follows the suffix of -o, or is yaml.",
        autocompletion=lambda incomplete: [name for name in FORMATS if name.startswith(incomplete)],
    ),
]
NoAnswers = Annotated[
    bool, typer.Option("--no-answers", help="A handout: no keys, working, mistakes or seed.")
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="OUT", help="Where to write. By default, text is printed."
    ),
]


def export(
    file: File = None,
    topics: Topics = None,
    level: Level = None,
    count: Count = None,
    seed: Seed = None,
    variants: Variants = 1,
    format_name: FormatName = None,
    no_answers: NoAnswers = False,
    output: Output = None,
    force: Force = False,
) -> None:
    """Write a question set: YAML, a PDF worksheet, a Moodle or Canvas quiz, or an answer sheet."""
    output = None if output == Path("-") else output
    format = chosen_format(format_name, output)
    if no_answers and format.needs_answers:
        raise TutorError(
            f"{format.name.title()} cannot mark without the keys, and hides them from students "
            "itself. Leave out --no-answers, or make the handout a PDF or YAML."
        )
    groups = _paths(format, output, variants, not no_answers, file)

    from backprop_tutor.banks.bank import bank_of_topics
    from backprop_tutor.exports.job import Job
    from backprop_tutor.terminal.console import report

    if file:
        bank = bank_in(file, topics, level, count, seed)
    else:
        bank = bank_of_topics(topic_ids(topics), level, count or _USUAL_COUNT, seed_or_new(seed))
    job = Job(bank, format, variants, not no_answers)
    if groups:
        with _progress_shown(job):
            job.save(groups, overwrite=force)
        report(_summary(job, [str(path) for group in groups for path in group]))
    else:
        _print_whole(job)
    if seed is None and not file:
        report(f"The seed is {bank.seed}. Add --seed {bank.seed} to get these questions again.")
    for note in job.notes():
        report(f"Note: {note}", "notice")


def _paths(
    format: Format, output: Path | None, variants: int, with_answers: bool, source: Path | None
) -> list[list[Path]]:
    """Empty for standard output."""
    example = f"-o week4{format.suffix}"
    if output is None:
        if not format.is_text:
            raise TutorError(f"The {format.name} format is not text. Name a file, as in {example}.")
        if variants > 1 and not format.holds_every_version:
            raise TutorError(f"Each version is a file of its own. Name them, as in {example}.")
        return []
    try:
        if output.is_dir():
            raise TutorError(f"{output} is a folder. Name a file, as in {example}.")
        groups = format.paths(output, variants, with_answers)
        for path in (path for group in groups for path in group):
            if source and source.is_file() and path.is_file() and path.samefile(source):
                raise TutorError(f"{path} is the file being exported. Choose another name.")
    except OSError as error:
        raise TutorError(
            f"Cannot write {output}: {error.strerror}. Choose another place."
        ) from None
    return groups


def _print_whole(job: "Job") -> None:
    from shutil import copyfileobj
    from tempfile import TemporaryFile

    try:
        with TemporaryFile() as whole:
            with _progress_shown(job):
                job.write([whole])
            whole.seek(0)
            copyfileobj(whole, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise TutorError(
            f"Cannot print the export: {error.strerror}. Name a file with -o."
        ) from None


@contextmanager
def _progress_shown(job: "Job") -> Iterator[None]:
    if job.size < _FEWEST_FOR_A_PROGRESS_BAR or not sys.stderr.isatty():
        yield
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    from backprop_tutor.terminal.console import console

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console(stderr=True), transient=True) as progress:
        task = progress.add_task("Drawing questions", total=job.size)

        def advance() -> None:
            progress.advance(task)
            if progress.finished:
                progress.update(task, description="Finishing", total=None)

        job.on_question = advance
        yield


def _summary(job: "Job", names: list[str]) -> str:
    count = len(job.bank)
    what = f"{count:,} question{'' if count == 1 else 's'}"
    what += f" in {job.variants} versions" if job.variants > 1 else ""
    if len(names) > _MOST_FILES_NAMED:
        return f"Wrote {what} to {len(names)} files, {names[0]} to {names[-1]}."
    *first, last = names
    return f"Wrote {what} to {', '.join(first)}{' and ' if first else ''}{last}."
