"""The headings of an answer sheet, and finding them among a file's own."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from unicodedata import category, normalize

from backprop_tutor.questions.parts import Part
from backprop_tutor.questions.question import Question

STUDENT = "student"

_NAMES_FOR_STUDENT = (
    *(STUDENT, "studentname", "studentid", "studentnumber", "name", "fullname"),
    *("emailaddress", "email", "username"),
)
_MAY_NAME_A_VERSION = re.compile(r"(?is)(?!\S+\.\S).*?(?<!con|.in)(?:version|variant|paper)")
# Between two digits it counts, or q1-1 would be q11.
_SPACING = re.compile(r"(?<![0-9])[\s_-]|[\s_-](?![0-9])")


def heading(question: Question, part: Part) -> str:
    return f"{question.id}.{part.name}"


def folded(text: str) -> str:
    """The same whatever the letter case and spacing."""
    visible = "".join(char for char in normalize("NFKC", text) if category(char) != "Cf")
    return _SPACING.sub("", visible.casefold().strip(" '*:#"))


def _column_called(cells: Sequence[str], *names: str) -> int | None:
    written = [folded(cell) for cell in cells]
    return next((written.index(name) for name in names if name in written), None)


def student_column(cells: Sequence[str]) -> int | None:
    return _column_called(cells, *_NAMES_FOR_STUDENT)


def variant_column(cells: Sequence[str], holds_versions: Callable[[int], bool]) -> int | None:
    """Such as 'Version', or a form's 'Which exam version did you sit?'."""
    plain = _column_called(cells, "variant", "version")
    wordy = (at for at, cell in enumerate(cells) if _MAY_NAME_A_VERSION.match(cell))
    return next(filter(holds_versions, wordy), None) if plain is None else plain


def likeness_to_headings(cells: Sequence[str]) -> int:
    if student_column(cells) is None:
        return 0
    return 1 + sum("." in cell for cell in cells)


def matched(cells: Sequence[str], wanted: Collection[str]) -> dict[str, list[int]]:
    """The columns of each heading wanted.

    Case matters only between parts such as s and S. A form's words after a heading, as in
    'q1.z1 (a number)', are passed over where the part has no column with its heading alone.
    """
    spellings = defaultdict(list)
    for name in wanted:
        spellings[folded(name)].append(name)

    def meant(text: str) -> str | None:
        alike = [text] if text in wanted else spellings.get(folded(text), [])
        return alike[0] if len(alike) == 1 else None

    alone, with_words = defaultdict(list), defaultdict(list)
    for column, cell in enumerate(cells):
        if whole := meant(cell):
            alone[whole].append(column)
        elif cell and (first_word := meant(cell.split()[0])):
            with_words[first_word].append(column)
    return {name: columns[:1] for name, columns in with_words.items()} | alone
