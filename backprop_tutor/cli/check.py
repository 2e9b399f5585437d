"""check."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from backprop_tutor.cli.options import AsJson, file_or_example, print_json
from backprop_tutor.errors import TutorError
from backprop_tutor.limits import LONGEST_PAGE


def check(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PROBLEM] [PAGE-OR-LINE]...",
            help="A page of working, or a problem and then your results.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find the first wrong line in your own working.

    Name a file, or paste or pipe the page. With a problem, your results are enough:

    \b
      backprop-tutor check homework.md
      backprop-tutor check one-step 'dR/dw11 = -1'
    """
    from backprop_tutor import api

    pages = [_file_or_line(source) for source in sources or ()]
    first = pages[0] if pages else None
    is_a_problem = isinstance(first, Path) and (
        len(pages) > 1 or (first.is_file() and api.holds_a_problem(first))
    )
    problem = Path(pages.pop(0)) if is_a_problem else None
    report = api.check("\n".join(map(api.text_of, pages)) if pages else _pasted(), problem)
    if as_json:
        print_json(report.as_dict())
    else:
        from backprop_tutor.terminal.layout import print_lines
        from backprop_tutor.terminal.page import page_lines

        print_lines(page_lines(report))
    raise typer.Exit(0 if report.passes else 1)


def _file_or_line(source: str) -> Path | str:
    is_a_line = re.search("[=≈←]", source) and not os.path.lexists(source)
    return source if is_a_line else _pasted() if source == "-" else file_or_example(Path(source))


def _pasted() -> str:
    if sys.stdin.isatty():
        from backprop_tutor.terminal.console import report

        keys = "Ctrl-Z and Enter" if os.name == "nt" else "Ctrl-D"
        report(f"Paste or type your working. Then press {keys} on an empty line.", "aside")
    try:
        return sys.stdin.buffer.read(4 * LONGEST_PAGE + 4).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise TutorError("What was piped in is not UTF-8 text. Save it as UTF-8.") from None
