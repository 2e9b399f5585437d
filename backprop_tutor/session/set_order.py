"""A bank's questions in their own order."""

from backprop_tutor.banks.bank import Bank, Entry
from backprop_tutor.banks.deck import Deck, fingerprint, kinds
from backprop_tutor.questions.question import Question
from backprop_tutor.session.chooser import SAME_AGAIN, Pick, slip_in
from backprop_tutor.session.turn import Turn


class SetOrder:
    """With `follows_up`, a miss earns one similar question, where one can be made."""

    def __init__(self, bank: Bank, *, follows_up: bool) -> None:
        self._bank = bank
        self._size = len(bank)
        self._waiting = enumerate(bank.with_entries(), 1)
        self._follows_up = follows_up
        self._entry: Entry | None = None

    def next(self, last: Turn | None) -> Pick | None:
        entry, self._entry = self._entry, None
        is_missed = last and last.misses and not last.is_skipped
        if self._follows_up and entry and last and is_missed:
            similar = self._similar(entry, last.question, slip_in(last))
            if similar:
                return Pick(similar, SAME_AGAIN)
        for position, (entry, question) in self._waiting:
            self._entry = entry
            return Pick(question, f"{position} of {self._size} in the set" * (self._size > 1))
        return None

    def _similar(self, entry: Entry, missed: Question, slip: str | None) -> Question | None:
        seed = f"{self._bank.seed}/again/{missed.id}"
        if missed.topic and missed.level and missed.kind in kinds(missed.topic, missed.level):
            return Deck(missed.topic, missed.level, seed).similar(missed, slip)
        redrawn = next(entry.source.questions(seed, 1))
        return redrawn if fingerprint(redrawn) != fingerprint(missed) else None
