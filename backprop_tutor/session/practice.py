"""A practice sitting: one question after another, with a summary every few."""

from collections.abc import Iterator
from typing import Protocol

from backprop_tutor.banks.glossary import Glossary
from backprop_tutor.session import events
from backprop_tutor.session.chooser import Pick
from backprop_tutor.session.commands import COMMANDS, command_in
from backprop_tutor.session.events import Event, Prompt, Said
from backprop_tutor.session.memory import Memory
from backprop_tutor.session.sitting import Sitting, Stop
from backprop_tutor.session.summary import summarise
from backprop_tutor.session.turn import Turn
from backprop_tutor.topics.index import TOPICS

SUMMARY_EVERY = 5
_LEVEL_THAT_KNOWS_THE_WORDS = 3


class Order(Protocol):
    def next(self, last: Turn | None) -> Pick | None: ...


class Practice(Sitting):
    """Only where it `is_attended` by a person are earlier steps asked, in search of a slip."""

    commands = COMMANDS

    def __init__(
        self,
        order: Order,
        memory: Memory,
        count: int | None = None,
        glossary: Glossary | None = None,
        *,
        is_attended: bool = True,
    ) -> None:
        self.memory, self.glossary = memory, glossary
        self.asked = 0
        self._order, self._count, self._is_attended = order, count, is_attended
        self._turn: Turn | None = None
        self._reason = ""
        self._summarised = 0

    def begin(self) -> Iterator[Event]:
        return self._next_question()

    @property
    def prompt(self) -> Prompt:
        turn = self._turn
        assert turn
        passed = self.memory.learner.topic(turn.question.topic).passed
        explains = passed < _LEVEL_THAT_KNOWS_THE_WORDS
        return Prompt(turn, self.asked, self._count, turn.known, self._reason, {}, explains)

    def _next_question(self) -> Iterator[Event]:
        if self.asked == self._count or (pick := self._order.next(self._turn)) is None:
            yield from self.stop(Stop.DONE)
            return
        self.asked += 1
        self._turn = Turn(pick.question, self.memory, probes=self._is_attended)
        self._reason = pick.reason
        if pick.example:
            yield events.Demonstrated(pick.example)
        if pick.note:
            yield Said(pick.note, "notice")
        yield from self._trouble()

    def _reply(self, typed: str) -> Iterator[Event]:
        turn = self.prompt.turn
        yield self._reply_to(turn, typed)
        if not turn.is_over:
            yield from self._trouble()
            return
        yield events.Finished(self.prompt)
        if self.asked % SUMMARY_EVERY == 0:
            yield self._summary(f"After {self.asked} questions")
            self._summarised = len(self.memory.answers)
        yield from self._next_question()

    def _reply_to(self, turn: Turn, typed: str) -> Event:
        question = turn.question
        match command_in(typed)[0]:
            case "hint":
                if (hinted := events.Hinted(*turn.hint())).count:
                    return hinted
                return Said("This one has no hint. Type show to see the answer.", "aside")
            case "show":
                return events.Settled(question, turn.show())
            case "learn" if question.topic in TOPICS:
                return events.Taught(question.topic)
            case "learn":
                return Said("This question has no lesson. Type hint for a nudge.", "aside")
            case "back":
                return Said("That works only in an exam. Here each answer stands.", "aside")
            case "skip":
                turn.skip()
                return Said("Skipped.", "notice")
        if self._is_attended and not typed.strip():
            return Said("Type an answer, or hint for a nudge, or show to see it.", "aside")
        settled, was_probe = len(turn.results), turn.probe is not None
        result = turn.answer(typed)
        if len(turn.results) > settled:
            return events.Settled(question, result)
        if result.mark and result.mark.verdict.asks_again:
            return events.SentBack(result)
        return events.Probed(question, result, is_first=not was_probe)

    def _last_words(self, why: Stop) -> Iterator[Event]:
        yield from self._trouble()
        if len(self.memory.answers) > self._summarised:
            yield self._summary("Before you go")
        elif not self._summarised:
            yield Said("Nothing answered this time. See you soon.")

    def _summary(self, title: str) -> Event:
        return events.Summarised(title, summarise(self.memory.answers))

    def _trouble(self) -> Iterator[Event]:
        if trouble := self.memory.take_trouble():
            yield events.Trouble(trouble)
