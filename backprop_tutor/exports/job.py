"""One export: a bank's versions, written in one format, whole or not at all."""

import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from filecmp import cmp
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from backprop_tutor.banks.bank import Bank
from backprop_tutor.banks.deck import fingerprint
from backprop_tutor.banks.set_file import set_entry, set_opening
from backprop_tutor.errors import TutorError
from backprop_tutor.exports.formats import Format
from backprop_tutor.exports.notes import Notes
from backprop_tutor.exports.paper import Paper
from backprop_tutor.files import refuse_to_overwrite, written_together
from backprop_tutor.limits import MOST_EXPORTED
from backprop_tutor.notation.in_force import Notation, in_its_notation
from backprop_tutor.notation.placeholders import on_its_own
from backprop_tutor.questions.question import Question

_UNTITLED = "Training neural networks by hand"


@dataclass
class Job:
    bank: Bank
    format: Format
    variants: int = 1
    with_answers: bool = True
    on_question: Callable[[], None] = lambda: None

    def __post_init__(self) -> None:
        count, limit = len(self.bank), self.format.most_questions
        if count > limit:
            raise TutorError(
                f"{count:,} questions is over the limit of {limit:,} for {self.format.name}. "
                "Lower --count."
            )
        if self.size > MOST_EXPORTED:
            raise TutorError(
                f"{count:,} questions × {self.variants} variants is over the limit of "
                f"{MOST_EXPORTED:,}. Lower --count or --variants."
            )
        self._notes: dict[str, None] = {}
        self._first_draws: dict[str, int] = {}
        self._varied: set[str] = set()
        self._sets: Sequence[Path] = ()

    @property
    def notation(self) -> Notation:
        return self.bank.notation

    @property
    def size(self) -> int:
        return len(self.bank) * self.variants

    def notes(self) -> list[str]:
        """What the format could not express, once it has been written."""
        fixed = Notes()
        for name in self._first_draws:
            if name not in self._varied:
                note = "the same in every version, except that options and lines may be reshuffled."
                fixed.add(note, name)
        return [*self._notes, *fixed.texts()]

    @in_its_notation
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
        paper = Paper(
            title=bank.title or _UNTITLED,
            questions=self._questions(version),
            seed=bank.seed,
            with_answers=self.with_answers,
            glossary={on_its_own(term): on_its_own(says) for term, says in bank.glossary.items()},
            version=version if self.variants > 1 else 0,
        )
        if self._sets:
            self._sets[version - 1].write_bytes(
                set_opening(paper.full_title, bank.seed, bank.glossary)
            )
        return paper

    def _questions(self, version: int) -> Iterator[Question]:
        for question in self.bank.questions(version):
            if self.variants > 1 and question.id not in self._varied:
                drawn = hash(fingerprint(question))
                if self._first_draws.setdefault(question.id, drawn) != drawn:
                    self._varied.add(question.id)
            if self._sets:
                # Versions may be written side by side, and there can be more than may be open.
                with self._sets[version - 1].open("ab") as frozen:
                    frozen.write(set_entry(question))
            yield question
            self.on_question()
