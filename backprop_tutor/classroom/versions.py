"""The sets that a class is marked against, and which of them each student sat."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase

from backprop_tutor.banks.bank import Bank
from backprop_tutor.banks.loading import depends_on_the_seed
from backprop_tutor.classroom.reading.headings import folded
from backprop_tutor.classroom.reading.tables import Sheet
from backprop_tutor.errors import TutorError
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.questions.question import Question

UNNUMBERED = 0

_IN_A_TITLE = re.compile(r"(?i)\bversion ([0-9]{1,4})$")
_MAY_NAME_A_VERSION = re.compile(r"(?is)(?!\S+\.\S).*?(?<!con|.in)(?:version|variant|paper)")

Papers = Mapping[int, Sequence[Question]]
"""By version."""


@dataclass(frozen=True)
class HandedOut:
    """All that marking needs of a set. The bank itself is far larger."""

    path: Path
    title: str
    seed: int
    notation: Notation
    questions: Sequence[Question]


def handed_out(path: Path, bank: Bank) -> HandedOut:
    if depends_on_the_seed(bank):
        raise TutorError(
            f"{path} is a bank, which draws its numbers afresh, so they may not be the ones "
            "that were handed out. Give the exported set instead: the YAML that 'export' "
            "wrote, or the .set.yaml beside a PDF, quiz or handout."
        )
    return HandedOut(path, bank.title, bank.seed, bank.notation, list(bank.questions()))


def papers_in(sets: Sequence[HandedOut]) -> Papers:
    papers, files = {}, dict[int, Path]()
    for one in sets:
        found = _IN_A_TITLE.search(one.title)
        version = int(found[1]) if found else UNNUMBERED if len(sets) == 1 else 1
        if files.setdefault(version, one.path) != one.path:
            raise TutorError(
                f"{files[version]} and {one.path} are both version {version}. Leave one out, or "
                "end the title in each with its own number, as in 'Week 4, version 2'."
            )
        papers[version] = one.questions
    return papers


def title_of(sets: Sequence[HandedOut]) -> str:
    return _IN_A_TITLE.sub("", sets[0].title).rstrip(", ") if len(sets) > 1 else sets[0].title


def version_in(cell: str) -> int | None:
    """Such as 2, v2, version 02 or B."""
    number = r"(?:v|ver\.?|variant|version|paper|set)? ?0*([1-9][0-9]{0,3})(?:[.,]0+)?"
    if found := re.fullmatch(number, cell.lower()):
        return int(found[1])
    found = re.fullmatch("(?:(?:variant|version|paper|set) ?)?([a-z])", cell.lower())
    return ascii_lowercase.index(found[1]) + 1 if found else None


def version_column(table: Sheet) -> int | None:
    """Such as 'Version', or a form's 'Which exam version did you sit?'."""
    cells = table.headings.cells
    plain = [at for at, cell in enumerate(cells) if folded(cell) in ("variant", "version")]
    wordy = [at for at, cell in enumerate(cells) if _MAY_NAME_A_VERSION.match(cell)]
    filled = (at for at in (*plain, *wordy) if any(map(version_in, table.column(at))))
    return next(filled, next((at for at in plain if any(table.column(at))), None))
