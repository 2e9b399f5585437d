import json
import sys
from collections.abc import Sequence
from dataclasses import replace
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

    from backprop_tutor.banks.loading import depends_on_the_seed
    from backprop_tutor.classroom.scripts import read_sheet
    from backprop_tutor.exports import gradebook
    from backprop_tutor.terminal.class_report import marked_with_progress, show_class
    from backprop_tutor.terminal.console import report

    bank = bank_in(file, topics, level, count, seed)
    is_drawn = depends_on_the_seed(bank)
    sheet = read_sheet(answers, lambda number: list(bank.questions(number)), variant)
    if not is_drawn and len(sheet.papers) > 1:
        raise TutorError(
            f"{answers} has several variants, but {file} holds one set of numbers. "
            "Give the bank that the variants came from as SET."
        )
    for notice in sheet.notices:
        report(notice, "notice")
    results = marked_with_progress(sheet)
    if is_drawn and seed is None:
        _refuse_another_paper(bank, sheet, results)
    if output:
        with written_whole(output, overwrite=force) as written:
            gradebook.write(sheet.headings, results, written)
    if as_json:
        _print_marks(results)
    drawn_by = f" (seed {bank.seed}, variant {', '.join(map(str, sheet.papers))})" * is_drawn
    show_class(results, f"{bank.title or file}{drawn_by}", stderr=as_json)
    if doubt := _doubt(results):
        report(doubt, "notice")
    report(f"Wrote {output}." if output else "For a gradebook, add -o GRADES.csv.")


def _check_output(output: Path, inputs: Sequence[Path], force: bool) -> None:
    if output.resolve() in [path.resolve() for path in inputs]:
        raise TutorError(f"The gradebook would replace {output}. Choose another name.")
    if not force:
        refuse_to_overwrite(output)


def _refuse_another_paper(bank: "Bank", sheet: "Sheet", results: Sequence["Result"]) -> None:
    from backprop_tutor.classroom.doubts import looks_like_another_paper, telling_marks

    redrawn = replace(bank, seed=bank.seed + 1).questions()
    if looks_like_another_paper(telling_marks(sheet, results, redrawn)):
        raise TutorError(
            "So few answers are right that the class may have had other numbers. Give the --seed "
            "that the paper was exported with, and its --variant. If this is the right paper, "
            f"add --seed {bank.seed} to mark it."
        )


def _doubt(results: Sequence["Result"]) -> str:
    from backprop_tutor.classroom.doubts import disputed_parts, looks_like_another_paper
    from backprop_tutor.classroom.scripts import listing

    if looks_like_another_paper(marked for result in results for marked in result.marks):
        return "So few answers are right that the class may have sat another set or variant."
    if disputed := disputed_parts(results):
        return (
            f"For {listing(disputed)}, more students agree on another answer than give the key, "
            "and no known mistake explains it. Check the key, and whether the class sat another "
            "set or variant."
        )
    return ""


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
