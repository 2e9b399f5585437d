import gc
import sys
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backprop_tutor.cli.options import AsJson, Count, Force, Level, StudentColumns, Topics, bank_in
from backprop_tutor.errors import TutorError
from backprop_tutor.files import refuse_to_overwrite
from backprop_tutor.limits import MOST_VARIANTS
from backprop_tutor.notation.course_notation import USUAL

if TYPE_CHECKING:
    from backprop_tutor.classroom.versions import HandedOut

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="SET... ANSWERS...",
        help="The exported set, or one for each version; then the answers, as hand-in files, CSV, "
        "workbooks, zips or folders.",
    ),
]
Grades = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="GRADES.csv", help="Write a gradebook here."),
]
Feedback = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Write a page for each student in this folder.")
]
VersionColumn = Annotated[
    str | None, typer.Option(metavar="HEADING", help="The column with the version that each sat.")
]
Variant = Annotated[
    int | None, typer.Option(min=1, max=MOST_VARIANTS, help="The version that the whole class sat.")
]


def mark(
    files: Files,
    output: Grades = None,
    feedback: Feedback = None,
    as_json: AsJson = False,
    force: Force = False,
    student_columns: StudentColumns = None,
    version_column: VersionColumn = None,
    variant: Variant = None,
    topics: Topics = None,
    level: Level = None,
    count: Count = None,
) -> None:
    """Mark a class's answers, and show what cost it most."""
    sets, answers = _sets_and_answers(files)
    if output:
        _check_output(output, files, force)
    if feedback:
        _check_feedback(feedback, force)

    from backprop_tutor.terminal.stages import stages_shown

    with stages_shown() as stage:
        stage("Reading the sets", None)

        from backprop_tutor.api.selection import narrowed, topic_ids
        from backprop_tutor.banks.sets.class_set import ClassSet
        from backprop_tutor.classroom.collecting import collect
        from backprop_tutor.classroom.reading.table_reader import Told
        from backprop_tutor.classroom.results import mark_class
        from backprop_tutor.classroom.rosters import Roster
        from backprop_tutor.classroom.versions import handed_out, papers_in, title_of
        from backprop_tutor.exports.marks import class_files, marks_json
        from backprop_tutor.terminal.class_report import show_class
        from backprop_tutor.terminal.console import report

        own = ClassSet.at(sets[0])
        if own and (variant or version_column):
            raise TutorError(f"{sets[0]} knows each student's paper. Name no version.")
        if own:  # Whatever else is named was sent in, though it may not look like answers.
            sets, answers = sets[:1], [*answers, *sets[1:]]
        roster = Roster(own.students) if own else None
        banks = (
            (
                narrowed(own.bank(p), own.file, topic_ids(topics), level, count, None)
                for p in own.papers
            )
            if own
            else (bank_in(path, USUAL, topics, level, count, None) for path in sets)
        )
        advance, loaded = stage("Reading the sets", len(own.papers if own else sets)), []
        for path, bank in zip(cycle(sets), banks):
            loaded.append(handed_out(path, bank))
            advance()
        papers = {n: one.questions for n, one in enumerate(loaded, 1)} if own else papers_in(loaded)
        title = loaded[0].title if own else title_of(loaded)
        gc.freeze()  # The questions last to the end, so no collection need scan them.
        stage("Reading the answers", None)
        told = Told(student_columns or (), version_column or "", variant or 0)
        collected = collect(answers, papers, told, roster)
        results = mark_class(collected, stage("Marking", collected.questions_to_mark))
        labels = [result.submission.student.label for result in results]
        pages = class_files.page_paths(feedback, labels) if feedback else []
        advance = stage("Writing", len(pages) or None)
        notation = loaded[0].notation
        class_files.write(results, collected.headings, title, notation, output, pages, advance)
    for notice in (*_on_the_sets(loaded), *collected.notices, *_on_old_pages(feedback, pages)):
        report(notice, "notice")
    report(_written(output, feedback, len(pages)))
    versions = f", in {len(sets)} versions" if len(sets) > 1 else ""
    heading = (title or str(sets[0])) + versions
    if as_json:
        sys.stdout.writelines(marks_json.lines(results))
    show_class(results, collected.notices.not_marked, heading, notation, stderr=as_json)


def _sets_and_answers(files: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    from backprop_tutor.classroom.reading.answer_files import holds_answers

    unique = list(dict.fromkeys(files))
    answers = [path for path in unique if holds_answers(path)] or unique[-1:]
    if not (sets := [path for path in unique if path not in answers]):
        raise TutorError("Name the set and then the answers, as in: mark set.yaml answers.csv")
    if answers[0].suffix.lower() in (".yaml", ".yml") and not holds_answers(answers[0]):
        raise TutorError("Name the answers after the sets, as in: mark set.yaml answers.csv")
    return sets, answers


def _check_output(output: Path, inputs: Sequence[Path], force: bool) -> None:
    if output.resolve() in [path.resolve() for path in inputs]:
        raise TutorError(f"The gradebook would replace {output}. Choose another name.")
    if output.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise TutorError(f"The gradebook is CSV. Name it {output.with_suffix('.csv')}.")
    if not force:
        refuse_to_overwrite(output)


def _check_feedback(folder: Path, force: bool) -> None:
    if folder.is_file():
        raise TutorError(f"{folder} is a file. Name a folder for the pages.")
    if not force and any(folder.glob("*.html")):
        raise TutorError(f"{folder} already has pages. Choose another folder, or add --force.")


def _on_the_sets(sets: Sequence["HandedOut"]) -> list[str]:
    from backprop_tutor.classroom.notices import listing

    seeds = list(map(str, sorted({one.seed for one in sets})))
    warning = f"These sets come from different exports (seeds {listing(seeds)}). Check each."
    return [warning] if len(seeds) > 1 else []


def _on_old_pages(folder: Path | None, pages: Sequence[Path]) -> list[str]:
    from backprop_tutor.classroom.notices import listing

    old = sorted(path.name for path in set(folder.glob("*.html")) - set(pages)) if folder else []
    return [f"{folder} also has pages that this run did not write: {listing(old)}."] if old else []


def _written(output: Path | None, feedback: Path | None, pages: int) -> str:
    in_folder = feedback and f"{pages:,} page{'s' * (pages != 1)} in {feedback}"
    written = " and ".join(str(what) for what in (output, in_folder) if what)
    said = [
        written and f"Wrote {written}.",
        "" if output else "For a gradebook, add -o GRADES.csv.",
        "" if feedback else "For a page to send each student, add --feedback DIR.",
    ]
    return "\n".join(filter(None, said))
