"""Questions in an order that the history has no say in: a bank's, or those for named mistakes."""

from dataclasses import replace

from backprop_tutor.banks.bank import Bank, Entry
from backprop_tutor.banks.builtin.by_mistake import ByMistake, advice_on
from backprop_tutor.banks.builtin.deck import fingerprint
from backprop_tutor.banks.builtin.drills import Drills, Gap
from backprop_tutor.questions.question import Question
from backprop_tutor.session.choosing.chooser import SAME_AGAIN, Pick
from backprop_tutor.session.choosing.gaps import gaps_in
from backprop_tutor.session.turn import Turn
from backprop_tutor.topics.course import EVERY_TOPIC


class SetOrder:
    """With `follows_up`, a miss earns one similar question, where one can be made."""

    def __init__(self, bank: Bank, *, follows_up: bool) -> None:
        self._bank = bank
        self._size = len(bank)
        self._waiting = enumerate(bank.with_entries(), 1)
        self._follows_up = follows_up
        self._entry: Entry | None = None
        self._drills = Drills(f"{bank.seed}/again", replace(EVERY_TOPIC, notation=bank.notation))

    def next(self, last: Turn | None) -> Pick | None:
        entry, self._entry = self._entry, None
        if self._follows_up and entry and last:
            for gap in gaps_in(last)[:1]:
                if similar := self._similar(entry, last.question, gap):
                    return Pick(similar, SAME_AGAIN, follows_a_miss=True)
        for position, (entry, question) in self._waiting:
            self._entry = entry
            return Pick(question, f"{position} of {self._size} in the set" * (self._size > 1))
        return None

    def _similar(self, entry: Entry, missed: Question, gap: Gap) -> Question | None:
        if missed.kind:
            return self._drills.for_gap(gap, [missed.topic])
        redrawn = next(entry.source.questions(f"{self._bank.seed}/again/{missed.id}", 1))
        return redrawn if fingerprint(redrawn) != fingerprint(missed) else None


class MistakeOrder:
    """It ends when nothing new tests the mistakes. Two misses in a row earn a worked example."""

    def __init__(self, source: ByMistake, seed: int) -> None:
        self._drills = Drills(str(seed), source.course)
        self._waiting = source.dealt(self._drills)
        self._advice = {mistake: advice_on(mistake) for mistake in source.homes}
        self._misses = 0

    def next(self, last: Turn | None) -> Pick | None:
        self._misses = self._misses + 1 if last and last.misses else 0
        example = None
        if last and self._misses == 2:
            examples = (self._drills.for_gap(gap, [gap.topic]) for gap in gaps_in(last))
            example = next(examples, None)
        for mistake, question in self._waiting:
            return Pick(question, mistake, example, self._advice.pop(mistake, ""))
        return None
