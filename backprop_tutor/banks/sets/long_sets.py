"""Opens a long exported set without reading its entries until they are asked.

In a set that is laid out as `export` wrote it, each entry can be cut out and read alone. A fault in
an entry is raised, with its line, when that entry is reached.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise

from backprop_tutor.banks.bank import Bank, Entry
from backprop_tutor.banks.loading import read_bank, sound_bank
from backprop_tutor.banks.reading.faults import FaultyFile
from backprop_tutor.banks.reading.yaml_tree import parse_yaml
from backprop_tutor.limits import MOST_QUESTIONS
from backprop_tutor.questions.question import Question

FEWEST_ENTRIES = 50
"""A shorter set takes little time to read whole, and then shows all its faults at once."""

_QUESTIONS = "\nquestions:\n"
_UNINDENTED_LINE = re.compile(r"\n(?=[^ \n])(?:- id: ([\w-]+)(?=\n))?")
_MAY_SET_A_COUNT = re.compile(r"""\n  (?:["']?(?i:count)|<<)""")


def long_set(text: str, file: str) -> Bank | None:
    """Returns the set with its entries unread, or None if it has to be read whole."""
    text = text.replace("\r\n", "\n")
    before, found, _ = text.partition(_QUESTIONS)
    opening = before + found
    starts = list(_UNINDENTED_LINE.finditer(text, len(opening) - 1)) if found else []
    ids = [start[1] for start in starts]
    if not (FEWEST_ENTRIES <= len(ids) <= MOST_QUESTIONS and all(ids)):
        return None
    if len({name.lower() for name in ids}) < len(ids) or _MAY_SET_A_COUNT.search(text):
        return None
    edges = [*(start.start() + 1 for start in starts), len(text)]
    pieces = [text[start:stop] for start, stop in pairwise(edges)]
    if text[len(opening) : edges[0]].strip() or not all("\n  working:" in one for one in pieces):
        return None
    try:
        place = parse_yaml(before, file)
        bank = read_bank(place)
        place.raise_faults()
    except FaultyFile:
        return None
    if bank.entries:
        return None
    whole = cache(lambda: sound_bank(parse_yaml(text, file)))
    entries, lines_before = [], text.count("\n", len(opening), edges[0])
    for index, (name, piece) in enumerate(zip(ids, pieces, strict=True)):
        entries.append(Entry(_Unread(file, opening, lines_before, piece, index, whole), id=name))
        lines_before += piece.count("\n")
    return replace(bank, entries=entries)


@dataclass(frozen=True)
class _Unread:
    """One entry's text, as a source of questions."""

    file: str
    opening: str
    lines_before: int
    text: str
    index: int
    whole: Callable[[], Bank]

    @cached_property
    def _entry(self) -> Entry:
        # Blank lines stand in for the earlier entries, so that line numbers hold.
        alone = self.opening + "\n" * self.lines_before + self.text
        try:
            return sound_bank(parse_yaml(alone, self.file)).entries[0]
        except FaultyFile:
            # It may only lack another entry's anchor. If not, this lists every fault in the file.
            return self.whole().entries[self.index]

    def labels(self) -> Iterator[tuple[str, int]]:
        return self._entry.source.labels()

    def questions(self, seed: str, variant: int) -> Iterator[Question]:
        return self._entry.questions(seed, variant)
