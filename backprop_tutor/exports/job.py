"""One export: a bank's versions, written in one format, whole or not at all."""

import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from filecmp import cmp
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from backprop_tutor.banks.bank import Bank
from backprop_tutor.banks.builtin.deck import fingerprint
from backprop_tutor.banks.reading.faults import FaultyFile
from backprop_tutor.banks.reading.markup_faults import check_markup
from backprop_tutor.banks.sets.set_file import set_entry, set_opening
from backprop_tutor.errors import TutorError
from backprop_tutor.exports.formats import Format
from backprop_tutor.exports.notes import Notes
from backprop_tutor.exports.paper import Paper
from backprop_tutor.files import refuse_to_overwrite, written_together
from backprop_tutor.limits import MOST_EXPORTED
from backprop_tutor.questions.question import Question

_MOST_MARKUP_NOTES = 5


class Sameness:
    """Finds the questions that come out the same however often they are drawn."""

    def __init__(self) -> None:
        self.draws = 0
        self._first: dict[str, int] = {}
        self._varied: set[str] = set()

    def add(self, question: Question) -> None:
        self.draws += 1
        if question.id not in self._varied:
            drawn = hash(fingerprint(question))
            if self._first.setdefault(question.id, drawn) != drawn:
                self._varied.add(question.id)

    def notes(self, copy: str) -> list[str]:
        fixed = Notes()
        note = f"the same in every {copy}, except that options and lines may be reshuffled."
        for name in self._first if self.draws > len(self._first) else ():
            if name not in self._varied:
                fixed.add(note, name)
        return fixed.texts()


def markup_notes(bank: Bank, format: Format) -> list[str]:
    if not (bank.place and format.typesets):
        return []
    place = bank.place.apart()
    with suppress(FaultyFile):
        check_markup(place)
    notes = [str(fault) for fault in sorted(set(place.faults))]
    more = ["There are more like these. 'backprop-tutor bank check' lists them."]
    return notes[:_MOST_MARKUP_NOTES] + more * (len(notes) > _MOST_MARKUP_NOTES)


@dataclass
class Job:
    bank: Bank
    format: Format
    variants: int = 1
    with_answers: bool = True
    on_question: Callable[[], None] = lambda: None

    def __post_init__(self) -> None:
        self.format.check_size(count := len(self.bank))
        if self.size > MOST_EXPORTED:
            raise TutorError(
                f"{count:,} questions × {self.variants} variants is over the limit of "
                f"{MOST_EXPORTED:,}. Lower --count or --variants."
            )
        self._notes: dict[str, None] = {}
        self._sameness = Sameness()
        self._sets: Sequence[Path] = ()

    @property
    def size(self) -> int:
        return len(self.bank) * self.variants

    def notes(self) -> list[str]:
        """What the format could not express, once it has been written."""
        same = self._sameness.notes("version")
        return [*markup_notes(self.bank, self.format), *self._notes, *same]

    def write(self, files: Sequence[BinaryIO], version: int = 1) -> None:
        module = import_module(f"backprop_tutor.exports.{self.format.module}")
        if self.format.holds_every_version:
            notes = module.write([self._paper(at + 1) for at in range(self.variants)], *files)
        else:
            notes = module.write(self._paper(version), *files)
        self._notes |= dict.fromkeys(notes)

    def save(
        self, groups: Sequence[Sequence[Path]], sets: Sequence[Path], *, overwrite: bool
    ) -> None:
        """No file takes its name until all of them are written. `sets` has one for each version."""
        paths = [path for group in groups for path in group]
        for path in () if overwrite else paths:
            refuse_to_overwrite(path)
        with ExitStack() as afterwards, written_together([*paths, *sets]) as drafts:
            self._sets = [drafts[path] for path in sets]
            for version, group in enumerate(groups, 1):
                with ExitStack() as opened:
                    self.write([opened.enter_context(drafts[p].open("wb")) for p in group], version)
            for path in () if overwrite else sets:
                if path.is_file() and not cmp(path, drafts[path], shallow=False):
                    refuse_to_overwrite(path)
            # A stop between two renames would leave half an export.
            for stop in (signal.SIGINT, signal.SIGTERM):
                afterwards.callback(signal.signal, stop, signal.signal(stop, signal.SIG_IGN))

    def _paper(self, version: int) -> Paper:
        bank = self.bank
        number = version if self.variants > 1 else 0
        paper = Paper.of(bank, self._questions(version), self.with_answers, version=number)
        if self._sets:
            self._sets[version - 1].write_bytes(
                set_opening(paper.full_title, bank.seed, bank.glossary, bank.paper, bank.notation)
            )
        return paper

    def _questions(self, version: int) -> Iterator[Question]:
        for question in self.bank.questions(version):
            if self.variants > 1:
                self._sameness.add(question)
            if self._sets:
                # Versions may be written side by side, and there can be more than may be open.
                with self._sets[version - 1].open("ab") as frozen:
                    frozen.write(set_entry(question, self.bank.notation))
            yield question
            self.on_question()
