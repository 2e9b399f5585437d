"""check."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from backprop_tutor.cli.options import AsJson, print_json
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
    from backprop_tutor.api.checking import check_text
    from backprop_tutor.api.sources import file_or_text, page_text
    from backprop_tutor.banks.reading.text_files import is_a_page

    pages = [_pasted() if source == "-" else file_or_text(source) for source in sources or ()]
    first = pages[0] if pages else None
    is_a_problem = isinstance(first, Path) and (
        len(pages) > 1 or (first.is_file() and not is_a_page(first))
    )
    problem = pages.pop(0) if is_a_problem else None
    report = check_text("\n".join(map(page_text, pages)) if pages else _pasted(), problem)
    if as_json:
        print_json(report.as_dict())
    else:
        report.show()
    raise typer.Exit(0 if report.passes else 1)


def _pasted() -> str:
    if sys.stdin is None:
        return ""
    if sys.stdin.isatty():
        from backprop_tutor.terminal.console import report

        keys = "Ctrl-Z and Enter" if os.name == "nt" else "Ctrl-D"
        report(f"Paste or type your working. Then press {keys} on an empty line.", "aside")
    if not hasattr(sys.stdin, "buffer"):
        return sys.stdin.read(LONGEST_PAGE + 1).removeprefix("\ufeff")
    from backprop_tutor.banks.reading.text_files import as_text

    return as_text(sys.stdin.buffer.read(4 * LONGEST_PAGE + 4), "What was piped in")
