import json
import sys
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backprop_tutor.cli.options import AsJson, Count, Force, Level, Topics, bank_in
from backprop_tutor.errors import TutorError
from backprop_tutor.files import refuse_to_overwrite, written_whole
from backprop_tutor.limits import MOST_VARIANTS

if TYPE_CHECKING:
    from backprop_tutor.banks.bank import Bank
    from backprop_tutor.classroom.results import Result
    from backprop_tutor.classroom.scripts import Sheet


def mark(
    file: Annotated[
        Path, typer.Argument(metavar="SET", help="The exported set, or the bank that it came from.")
    ],
    answers: Annotated[
        Path,
        typer.Argument(metavar="ANSWERS.csv", help="A student column, and a column for each part."),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="GRADES.csv", help="Write a gradebook here."),
    ] = None,
    as_json: AsJson = False,
    force: Force = False,
    seed: Annotated[
        int | None, typer.Option(help="The seed that a bank was exported with, if not its own.")
    ] = None,
    variant: Annotated[
        int, typer.Option(min=1, max=MOST_VARIANTS, help="Which variant of a bank the class sat.")
    ] = 1,
    topics: Topics = None,
    level: Level = None,
    count: Count = None,
) -> None:
    """Mark a class's answers, and show what cost it most."""
    if output:
        _check_output(output, (file, answers), force)

    from backprop_tutor.banks.loading import depend_on_the_seed
    from backprop_tutor.classroom.scripts import read_sheet
    from backprop_tutor.exports import gradebook
    from backprop_tutor.terminal.class_report import marked_with_progress, show_class
    from backprop_tutor.terminal.console import report

    bank = bank_in(file, topics, level, count, seed)
    is_drawn = any(depend_on_the_seed(bank))
    sheet = read_sheet(answers, lambda number: list(bank.questions(number)), variant)
    if not is_drawn and len(sheet.papers) > 1:
        raise TutorError(
            f"{answers} has several variants, but {file} holds one set of numbers. "
            "Give the bank that the variants came from as SET."
        )
    for notice in sheet.notices:
        report(notice, "notice")
    results = marked_with_progress(sheet)
    doubt = _doubt_about_the_paper(bank, sheet, results)
    if doubt and is_drawn and seed is None:
        raise TutorError(f"{doubt} If this is the right paper, add --seed {bank.seed} to mark it.")
    if output:
        with written_whole(output, overwrite=force) as written:
            gradebook.write(sheet.headings, results, written)
    if as_json:
        _print_marks(results)
    drawn_by = f" (seed {bank.seed}, variant {', '.join(map(str, sheet.papers))})" * is_drawn
    show_class(results, f"{bank.title or file}{drawn_by}", stderr=as_json)
    if doubt:
        report(doubt, "notice")
    report(f"Wrote {output}." if output else "For a gradebook, add -o GRADES.csv.")


def _check_output(output: Path, inputs: Sequence[Path], force: bool) -> None:
    if output.resolve() in [path.resolve() for path in inputs]:
        raise TutorError(f"The gradebook would replace {output}. Choose another name.")
    if not force:
        refuse_to_overwrite(output)


def _doubt_about_the_paper(bank: "Bank", sheet: "Sheet", results: Sequence["Result"]) -> str:
    from backprop_tutor.banks.loading import depend_on_the_seed
    from backprop_tutor.classroom.costs import looks_like_another_paper

    is_drawn = depend_on_the_seed(bank)
    drawn = {question for paper in sheet.papers.values() for question in compress(paper, is_drawn)}
    marks = (m for result in results for m in result.marks if not drawn or m.question in drawn)
    if not looks_like_another_paper(marks):
        return ""
    if not drawn:
        return "So few answers are right that the class may have sat another set or variant."
    return (
        "So few answers are right that the class may have had other numbers. Give the --seed "
        "that the paper was exported with, and its --variant."
    )


def _print_marks(results: Sequence["Result"]) -> None:
    """One mark to a line, as they are made, since a class has very many."""
    before = "["
    for result in results:
        for marked in result.marks:
            record = {
                "student": result.script.student,
                "question": marked.question.id,
                "part": marked.part.name,
                "verdict": marked.verdict,
                "mistakes": [mistake.id for mistake in marked.mistakes],
            }
            sys.stdout.write(f"{before}\n  {json.dumps(record)}")
            before = ","
    print("\n]")
