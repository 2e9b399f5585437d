import shlex
from importlib.resources import files as package_files
from pathlib import Path
from typing import Annotated

import typer

from backprop_tutor.cli.options import Force, print_json
from backprop_tutor.errors import TutorError
from backprop_tutor.files import written_whole

USUAL_SEEDS = 200
MOST_SEEDS = 100_000

app = typer.Typer(
    rich_markup_mode=None, no_args_is_help=True, help="Start and check your own question banks."
)


@app.command()
def new(file: Annotated[Path, typer.Argument(metavar="FILE")], force: Force = False) -> None:
    """Write a commented bank to start from."""
    from backprop_tutor.terminal.console import console, text

    starter = (package_files("question_bank") / "starter.yaml").read_bytes()
    with written_whole(file, overwrite=force) as written:
        written.write(starter)
    message = f"Wrote {file}. Edit it, then run: backprop-tutor bank check {shlex.quote(str(file))}"
    console().print(text(message), soft_wrap=True)


@app.command()
def check(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    seed: Annotated[
        int | None, typer.Option(help="Try this seed alone, to see a reported fault again.")
    ] = None,
    seeds: Annotated[
        int | None,
        typer.Option(
            min=1, max=MOST_SEEDS, help=f"How many seeds to try. [default: {USUAL_SEEDS}]"
        ),
    ] = None,
) -> None:
    """List the faults in banks and problem files, with cures."""
    from backprop_tutor.banks.checking import check_file
    from backprop_tutor.terminal.console import console, report, text
    from backprop_tutor.terminal.stages import stage_shown

    sound = 0
    for file in files:
        try:
            with stage_shown("Checking"):
                checked = check_file(file, seed, seeds or (USUAL_SEEDS if seed is None else 1))
        except TutorError as error:
            report(str(error))
            continue
        for fault in checked.faults:
            report(str(fault), "aside" if fault.is_warning else "")
        if checked.is_sound:
            console().print(text(f"{file}: no faults ({checked.holds})."), soft_wrap=True)
            sound += 1
    if sound < len(files):
        raise typer.Exit(1)


@app.command()
def schema() -> None:
    """Print a JSON Schema, for completion and checks in editors."""
    from backprop_tutor.banks.schema import json_schema

    print_json(json_schema())
