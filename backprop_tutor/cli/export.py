import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backprop_tutor.api.choices import course_in_force, mistake_ids, seed_or_new, topic_ids
from backprop_tutor.cli.options import (
    Count,
    CourseName,
    File,
    Force,
    Level,
    Mistakes,
    Seed,
    Topics,
    bank_in,
)
from backprop_tutor.errors import TutorError
from backprop_tutor.exports.formats import FORMATS, Format, chosen_format, set_paths
from backprop_tutor.files import data_folder
from backprop_tutor.limits import MOST_VARIANTS
from backprop_tutor.topics.course import Course

if TYPE_CHECKING:
    from backprop_tutor.banks.bank import Bank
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
    mistakes: Mistakes = None,
    course: CourseName = None,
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

    from backprop_tutor.exports.job import Job
    from backprop_tutor.terminal.console import report

    in_force = course_in_force(course)
    with in_force.notation.applied():
        if file:
            bank = bank_in(file, topics, level, count, seed, mistakes)
        else:
            bank = _built_in(
                in_force, topics, mistakes, level, count or _USUAL_COUNT, seed_or_new(seed)
            )
    job = Job(bank, format, variants, not no_answers)
    needs_a_set = format.needs_a_set(not no_answers) and not _is_a_set(bank)
    if output and (output.is_file() or not output.exists()):
        beside = output.resolve() if output.is_symlink() else output
        sets = set_paths(beside, variants) if needs_a_set else []
        _refuse_the_source(sets, file)
        with _progress_shown(job):
            job.save(groups, sets, overwrite=force)
    else:
        sets = _send(job, groups, needs_a_set)
    if groups:
        report(_summary(job, [path for group in groups for path in group]))
    if sets:
        report(f"Keep {_named(sets)}: 'mark' needs the numbers that were handed out.")
    if seed is None and not file:
        report(f"The seed is {bank.seed}. Add --seed {bank.seed} to get these questions again.")
    for note in job.notes():
        report(f"Note: {note}", "notice")


def _built_in(
    course: Course,
    topics: list[str] | None,
    mistakes: list[str] | None,
    level: int | None,
    size: int,
    seed: int,
) -> "Bank":
    from backprop_tutor.banks.bank import bank_of_topics
    from backprop_tutor.banks.by_mistake import ByMistake, advice_on
    from backprop_tutor.terminal.console import report

    if not (ids := mistake_ids(mistakes)):
        return bank_of_topics(topic_ids(topics), level, size, seed, course=course)
    bank = ByMistake.of(ids, course, topic_ids(topics), level).bank(size, seed)
    for advice in filter(None, map(advice_on, ids)):
        report(f"Note: {advice}", "notice")
    if len(bank) < size:
        report(f"Note: the set has only {len(bank)}, as no other question tests that.", "notice")
    return bank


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
        _refuse_the_source([path for group in groups for path in group], source)
    except OSError as error:
        raise TutorError(
            f"Cannot write {output}: {error.strerror}. Choose another place."
        ) from None
    return groups


def _refuse_the_source(paths: Sequence[Path], source: Path | None) -> None:
    for path in paths:
        if source and source.is_file() and path.is_file() and path.samefile(source):
            raise TutorError(f"{path} is the file being exported. Choose another name.")


def _is_a_set(bank: "Bank") -> bool:
    from backprop_tutor.banks.loading import depends_on_the_seed

    return bank.is_exported and not depends_on_the_seed(bank)


def _send(job: "Job", groups: list[list[Path]], needs_a_set: bool) -> list[Path]:
    """To standard output or a device. Nothing lies beside those, so sets go to the data folder."""
    from shutil import copyfileobj
    from tempfile import TemporaryDirectory

    name = f"{datetime.now():%Y-%m-%d-%H%M%S-%f}{job.format.suffix}"
    sets = set_paths(data_folder() / "sets" / name, job.variants) if needs_a_set else []
    try:
        for path in sets[:1]:
            path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory() as folder:
            whole = Path(folder, name)
            with _progress_shown(job):
                job.save(groups or [[whole]], sets, overwrite=False)
            if not groups:
                with whole.open("rb") as file:
                    copyfileobj(file, sys.stdout.buffer)
                sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise TutorError(
            f"Cannot print the export: {error.strerror}{where}. Name a file with -o."
        ) from None
    return sets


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


def _summary(job: "Job", paths: Sequence[Path]) -> str:
    count = len(job.bank)
    what = f"{count:,} question{'' if count == 1 else 's'}"
    what += f" in {job.variants} versions" if job.variants > 1 else ""
    return f"Wrote {what} to {_named(paths)}."


def _named(paths: Sequence[Path]) -> str:
    if len(paths) > _MOST_FILES_NAMED:
        return f"{len(paths)} files, {paths[0]} to {paths[-1]}"
    *first, last = map(str, paths)
    return f"{', '.join(first)}{' and ' if first else ''}{last}"
