import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from backprop_tutor.api.selection import course_in_force, mistake_ids, seed_or_new, topic_ids
from backprop_tutor.banks.sets.paper_details import (
    LONGEST_COURSE_NAME,
    LONGEST_EXAM_MINUTES,
    LONGEST_INSTRUCTIONS,
    Size,
)
from backprop_tutor.cli.options import (
    Count,
    CourseName,
    File,
    Force,
    Level,
    Mistakes,
    Seed,
    Student,
    StudentColumns,
    Topics,
    bank_in,
)
from backprop_tutor.errors import TutorError
from backprop_tutor.exports.file_names import in_brief
from backprop_tutor.exports.formats import FORMATS, Format, chosen_format, set_paths
from backprop_tutor.files import data_folder, refuse_the_source
from backprop_tutor.limits import MOST_VARIANTS
from backprop_tutor.terminal.stages import stage_shown
from backprop_tutor.topics.course import Course

if TYPE_CHECKING:
    from backprop_tutor.banks.bank import Bank
    from backprop_tutor.cli.class_export import ClassExport
    from backprop_tutor.exports.job import Job

_USUAL_COUNT = 10
_DRAWING = "Drawing questions"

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

Roster = Annotated[
    Path | None,
    typer.Option(metavar="CLASS.csv", help="Give each student in this table their own numbers."),
]
CourseHeading = Annotated[
    str | None, typer.Option(metavar="TEXT", help="The course, as it heads the paper.")
]
Instructions = Annotated[
    str | None, typer.Option(metavar="TEXT", help="What to say above the questions.")
]
Minutes = Annotated[
    int | None, typer.Option(min=1, max=LONGEST_EXAM_MINUTES, help="The time allowed.")
]
PaperSize = Annotated[
    Size | None, typer.Option(case_sensitive=False, help="Of a PDF's pages. By default, a4.")
]
Compact = Annotated[
    bool | None, typer.Option("--compact/--roomy", help="Whether a PDF leaves no room for working.")
]
IdLine = Annotated[
    bool | None,
    typer.Option("--id-line/--no-id-line", help="Whether a PDF has a line for the student's id."),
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
    roster: Roster = None,
    student_columns: StudentColumns = None,
    student: Student = None,
    format_name: FormatName = None,
    no_answers: NoAnswers = False,
    output: Output = None,
    force: Force = False,
    course_name: CourseHeading = None,
    instructions: Instructions = None,
    minutes: Minutes = None,
    size: PaperSize = None,
    compact: Compact = None,
    id_line: IdLine = None,
) -> None:
    """Write a question set: YAML, a PDF worksheet, a Moodle or Canvas quiz, or an answer sheet."""
    output = None if output == Path("-") else output
    format = chosen_format(format_name, output)
    if no_answers and format.needs_answers:
        raise TutorError(
            f"{format.name.title()} cannot mark without the keys, and hides them from students "
            "itself. Leave out --no-answers, or make the handout a PDF or YAML."
        )
    if roster and (variants > 1 or student):
        raise TutorError("--roster gives everyone a paper. Leave out --variants and --student.")
    groups = [] if roster else _paths(format, output, variants, not no_answers, file)

    from backprop_tutor.api.sources import class_set_in
    from backprop_tutor.exports.job import Job
    from backprop_tutor.terminal.console import report

    options = {"course": course_name, "instructions": instructions, "minutes": minutes}
    detailed = partial(_with_details, **options, size=size, compact=compact, id_line=id_line)

    def for_class() -> "ClassExport":
        from backprop_tutor.cli.class_export import ClassExport

        return ClassExport(format, output, [file, roster], with_answers=not no_answers, force=force)

    if class_set := class_set_in(file, student):
        if roster or variants > 1 or topics or mistakes or level or count or seed is not None:
            raise TutorError(f"The papers in {file} are fixed. To draw others, export the bank.")
        for_class().from_set(class_set, student, detailed)
        return
    in_force = course_in_force(course)
    with stage_shown("Reading the bank"):
        if file:
            bank = bank_in(file, in_force.notation, topics, level, count, seed, mistakes)
        else:
            bank = _built_in(
                in_force, topics, mistakes, level, count or _USUAL_COUNT, seed_or_new(seed)
            )
    bank = detailed(bank)
    if roster:
        is_seeded = bool(file) or seed is not None
        bank = for_class().from_bank(bank, roster, student_columns or (), is_seeded=is_seeded)
    else:
        _save(Job(bank, format, variants, not no_answers), groups, output, file, force)
    if seed is None and not file:
        report(f"The seed is {bank.seed}. Add --seed {bank.seed} to get these questions again.")


def _save(
    job: "Job", groups: list[list[Path]], output: Path | None, file: Path | None, force: bool
) -> None:
    from backprop_tutor.terminal.console import report

    needs_a_set = job.format.needs_a_set(job.with_answers) and not _is_a_set(job.bank)
    if output and (output.is_file() or not output.exists()):
        beside = output.resolve() if output.is_symlink() else output
        sets = set_paths(beside, job.variants) if needs_a_set else []
        refuse_the_source(sets, file)
        with stage_shown(_DRAWING, job.size) as job.on_question:
            job.save(groups, sets, overwrite=force)
    else:
        sets = _send(job, groups, needs_a_set)
    if groups:
        report(_summary(job, [path for group in groups for path in group]))
    if sets:
        report(f"Keep {in_brief(sets)}: 'mark' needs the numbers that were handed out.")
    for note in job.notes():
        report(f"Note: {note}", "notice")


def _with_details(bank: "Bank", /, **options: Any) -> "Bank":
    given = {name: value for name, value in options.items() if value is not None}
    for option, name, limit in (
        ("--course-name", "course", LONGEST_COURSE_NAME),
        ("--instructions", "instructions", LONGEST_INSTRUCTIONS),
    ):
        if len(given.get(name, "")) > limit:
            raise TutorError(f"{option} is over the limit of {limit:,} characters. Shorten it.")
    return replace(bank, paper=replace(bank.paper, **given))


def _built_in(
    course: Course,
    topics: list[str] | None,
    mistakes: list[str] | None,
    level: int | None,
    size: int,
    seed: int,
) -> "Bank":
    from backprop_tutor.banks.bank import bank_of_topics
    from backprop_tutor.banks.builtin.by_mistake import ByMistake, advice_on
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
        refuse_the_source([path for group in groups for path in group], source)
    except OSError as error:
        raise TutorError(
            f"Cannot write {output}: {error.strerror}. Choose another place."
        ) from None
    return groups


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
            with stage_shown(_DRAWING, job.size) as job.on_question:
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


def _summary(job: "Job", paths: Sequence[Path]) -> str:
    count = len(job.bank)
    what = f"{count:,} question{'' if count == 1 else 's'}"
    what += f" in {job.variants} versions" if job.variants > 1 else ""
    return f"Wrote {what} to {in_brief(paths)}."
