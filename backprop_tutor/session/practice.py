"""A practice sitting: one question after another, with a summary every few."""

from collections.abc import Iterator
from typing import Protocol

from backprop_tutor.banks.builtin.glossary import Glossary
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.session import events
from backprop_tutor.session.choosing.chooser import Pick
from backprop_tutor.session.commands import COMMANDS
from backprop_tutor.session.conversation import Conversation
from backprop_tutor.session.events import Event, Prompt, Said
from backprop_tutor.session.helping.intents import looks_back
from backprop_tutor.session.sitting import Sitting, Stop
from backprop_tutor.session.student.record_keeper import RecordKeeper
from backprop_tutor.session.student.summary import summarise
from backprop_tutor.session.turn import Turn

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
        records: RecordKeeper,
        count: int | None = None,
        glossary: Glossary | None = None,
        *,
        notation: Notation = USUAL,
        is_attended: bool = True,
    ) -> None:
        self.records, self.glossary = records, glossary
        self.asked = 0
        self._notation = notation
        """For summaries, which are about no one question."""
        self._order, self._count, self._is_attended = order, count, is_attended
        self._turn: Turn | None = None
        self._before: tuple[Turn, Pick] | None = None
        """The last question, until the next has had an answer."""
        self._put_aside: Pick | None = None
        self._summarised = 0

    def begin(self) -> Iterator[Event]:
        return self._next_question()

    @property
    def turn(self) -> Turn:
        assert self._turn
        return self._turn

    @property
    def prompt(self) -> Prompt:
        turn = self.turn
        passed = self.records.learner.topic(turn.question.topic).passed
        explains = passed < _LEVEL_THAT_KNOWS_THE_WORDS
        known, reason = turn.asked.known, self._pick.reason
        return Prompt(turn, self.asked, self._count, known, reason, {}, explains)

    def _next_question(self) -> Iterator[Event]:
        pick, self._put_aside = self._put_aside, None
        if self.asked == self._count or not (pick := pick or self._order.next(self._turn)):
            yield from self.stop(Stop.DONE)
            return
        self.asked += 1
        self._take_up(Turn(pick.question, self.records, probes=self._is_attended), pick)
        if pick.example:
            yield events.Demonstrated(pick.example)
        if pick.note:
            yield Said(pick.note, "notice")
        yield from self._trouble()

    def meaning_of(self, typed: str) -> str:
        return self._talk.meaning_of(typed)

    def at_a_pause(self, typed: str) -> events.Reply | events.Left | None:
        last = self._before[0] if self._before else self.turn
        talk = Conversation(last, self.glossary)
        return talk.looking_back(typed) or super().at_a_pause(talk.meaning_of(typed))

    def _reply(self, typed: str) -> Iterator[Event]:
        command = self.meaning_of(typed)
        if command in ("quit", "help"):
            yield from self.send(command)
            return
        if command == "undo" and self._before and self._before[0].can_undo:
            self._go_back(*self._before)
        is_about_the_last = (
            command == "why" and self._before and self._before[0].misses and looks_back(typed)
        )
        if is_about_the_last and (reply := self.at_a_pause(command)):
            yield reply
            return
        turn = self.turn
        yield from self._talk.reply(typed)
        if turn.results or turn.probe:
            self._before = None
        if not turn.is_over:
            yield from self._trouble()
            return
        self._before = turn, self._pick
        yield events.Finished(turn, self.prompt)
        if self.asked % SUMMARY_EVERY == 0:
            yield self._summary(f"After {self.asked} questions")
            self._summarised = len(self.records.answers)
        yield from self._next_question()

    def _go_back(self, turn: Turn, pick: Pick) -> None:
        """The question that has just been drawn is kept for afterwards, unless the typo drew it."""
        self._put_aside = None if self._pick.follows_a_miss else self._pick
        self.asked -= 1
        self._take_up(turn, pick)

    def _take_up(self, turn: Turn, pick: Pick) -> None:
        self._turn, self._pick = turn, pick
        self._talk = Conversation(turn, self.glossary, is_attended=self._is_attended)

    def _last_words(self, why: Stop) -> Iterator[Event]:
        yield from self._trouble()
        if len(self.records.answers) > self._summarised:
            yield self._summary("Before you go")
        elif not self._summarised:
            yield Said("Nothing answered this time. See you soon.")

    def _summary(self, title: str) -> Event:
        return events.Summarised(title, summarise(self.records.answers, self._notation))

    def _trouble(self) -> Iterator[Event]:
        if trouble := self.records.take_trouble():
            yield events.Trouble(trouble)
