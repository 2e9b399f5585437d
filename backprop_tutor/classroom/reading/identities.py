"""The columns that say who a student is."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum

from backprop_tutor.banks.sets.students import Student
from backprop_tutor.classroom.reading.headings import folded
from backprop_tutor.classroom.reading.tables import Row, Sheet


class Holds(StrEnum):
    """Each is the pattern for a heading, once that has lost its spaces and idle words."""

    STUDENT = "(?:student|learner|candidate|participant|pupil)s?"
    FIRST_NAME = "(?:student)?(?:first|given|fore|preferred)names?"
    LAST_NAME = "(?:student)?(?:last|family|sur)names?"
    NAME = "(?:student|candidate)?(?:full|display|firstlast|lastfirst|firstnamelast)?name"
    NUMBER = (
        "(?:student|candidate|user|sis|sisuser|exam|roll|registration|matric(?:ulation)?)?"
        "(?:id|idnumber|idno|number|no)|(?:s|u|nu|net|org(?:defined)?)id"
    )
    EMAIL = "(?:student)?e?mail(?:address|id)?"
    LOGIN = "(?:sis)?(?:username|user|login(?:id)?)"


_IDLE_WORDS = re.compile(
    r"\(.*?\)|\b(?:what|is|s|your|please|enter|type|give|and|university|college|school|campus)\b"
    r"|^q?[0-9]+\b|[\W_]"
)
_NOBODY = re.compile(r"(?i)anonymous|unknown|n/a|none|\W*")
_BEST_NAMES = (
    *("student", "studentname", "studentid", "studentnumber", "name", "fullname"),
    *("emailaddress", "email", "username"),
)
_ONE_PERSONS = (Holds.NUMBER, Holds.EMAIL, Holds.LOGIN)
_SPLIT_NAME = (Holds.FIRST_NAME, Holds.LAST_NAME)


def held_by(heading: str) -> Holds | None:
    words = "" if "@" in heading else _IDLE_WORDS.sub("", heading[:200].casefold())
    return next((kind for kind in Holds if re.fullmatch(kind, words)), None)


class IdentityColumns:
    def __init__(
        self,
        table: Sheet,
        chosen: Sequence[int],
        taken: Collection[int],
        *,
        may_be_a_form: bool = True,
    ) -> None:
        """The `chosen` columns together tell students apart, whatever their headings."""
        self._headings = table.headings.cells
        kinds = {at: held_by(cell) for at, cell in enumerate(self._headings) if at not in taken}
        self._kinds = {
            at: kind
            for at, kind in kinds.items()
            if kind
            and not all(map(_NOBODY.fullmatch, table.column(at)))
            and not (may_be_a_form and _counts_rows(table, at))
        }
        self._chosen = chosen
        self.all = sorted({*self._kinds, *chosen})
        split = [at for kind in _SPLIT_NAME for at in self._of(kind)[:1]]
        self._names = [[at] for at in self._of(Holds.NAME)] + [split]
        written = {folded(self._headings[at]): at for at in reversed(self._kinds)}
        best = ([written[name]] for name in _BEST_NAMES if name in written)
        self._labels = [chosen, *best, *self._names, *([at] for at in self._kinds)]

    def _of(self, *kinds: Holds) -> list[int]:
        return [at for at, kind in self._kinds.items() if kind in kinds]

    def student(self, row: Row) -> Student:
        cells = {at: " ".join(row.cell(at).split()) for at in self.all}
        known = {at: "" if _NOBODY.fullmatch(cell) else cell for at, cell in cells.items()}

        def first_filled(choices: Sequence[Sequence[int]]) -> str:
            joined = (" ".join(known[at] for at in columns).strip() for columns in choices)
            return next(filter(None, joined), "")

        label = first_filled(self._labels) or next(filter(None, cells.values()), "")
        identity = {self._headings[at]: cell for at, cell in cells.items()}
        return Student(label, first_filled(self._names), identity, self._ids(known))

    def _ids(self, known: Mapping[int, str]) -> dict[str, str]:
        ids, seen = {}, Counter[Holds]()
        if self._chosen:
            ids["chosen"] = " ".join(known[at] for at in self._chosen).strip()
        else:
            for at in self._of(*_ONE_PERSONS) or self._of(Holds.STUDENT):
                seen[kind := self._kinds[at]] += 1
                ids[f"{kind.name} {seen[kind]}"] = known[at]
        return {kind: cell for kind, cell in ids.items() if cell}


def _counts_rows(table: Sheet, at: int) -> bool:
    """A form numbers its responses under ID, so one student may have several."""
    is_bare = folded(table.headings.cells[at]) in ("id", "no", "no.", "number")
    numbers = [cell for cell in table.column(at) if cell]
    is_a_form = any(re.search("(?i)time|date", cell) for cell in table.headings.cells)
    return is_bare and is_a_form and all(re.fullmatch("[1-9][0-9]{0,3}", cell) for cell in numbers)
