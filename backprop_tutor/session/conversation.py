"""One question of practice, line by line: answers, commands and the student's own words."""

from collections.abc import Iterator

from backprop_tutor.banks.builtin.glossary import Glossary
from backprop_tutor.errors import TutorError
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.questions.parts import NumberPart, lettered_lines
from backprop_tutor.questions.question import Question
from backprop_tutor.session import events
from backprop_tutor.session.events import Event, Reply, Said
from backprop_tutor.session.helping import helper
from backprop_tutor.session.helping.detour import Detour
from backprop_tutor.session.helping.intents import (
    answer_meant,
    asks_for_a_reason,
    is_words,
    stock_reply,
    subject_of,
)
from backprop_tutor.session.helping.meaning import meaning_of
from backprop_tutor.session.result import Result
from backprop_tutor.session.turn import Turn
from backprop_tutor.topics.index import TOPICS

_NOTHING_TYPED = Said("Type an answer, or why for smaller steps, or show to see it.", "aside")
_ONLY_AN_ESTIMATE = Said(
    "That is the nudge's estimate, and it is close. Now get it exactly; type why for the formula.",
    "notice",
)


class Conversation:
    def __init__(self, turn: Turn, glossary: Glossary | None, *, is_attended: bool = True) -> None:
        self._turn, self._is_attended = turn, is_attended
        self._notation = turn.question.notation
        self._glossary = glossary and glossary.in_notation(self._notation)
        self._just_missed: events.Settled | None = None
        self._pointers = 0

    def meaning_of(self, typed: str) -> str:
        return meaning_of(typed, self._turn, self._glossary)

    def reply(self, typed: str) -> Iterator[Event]:
        command, missed = self.meaning_of(typed), self._just_missed
        if command not in ("what", "reply", "working") and typed.strip():
            self._just_missed = None
        match command:
            case "":
                yield from self._answer_what_is_meant(typed)
            case "why" if missed and asks_for_a_reason(typed):
                yield helper.how_it_was_done(missed.question, missed.result.part, goes_on=True)
            case "why" if source := helper.source_of(self._turn, typed, self._glossary):
                yield source
            case "why":
                yield from self._why()
            case "show":
                yield from self._show()
            case "undo":
                yield from self._undo(answer_meant(typed))
            case "check":
                yield from self._check(typed)
            case _:
                yield self._obey(command, typed)

    def looking_back(self, typed: str) -> Reply | None:
        """While the student reads a finished question's working."""
        turn = self._turn
        match self.meaning_of(typed):
            case "why" if turn.results:
                part = (turn.misses or turn.results)[-1].part
                return helper.how_it_was_done(turn.question, part, goes_on=False)
            case "what" | "reply" as command:
                return self._told(command, typed)
        return None

    def _told(self, command: str, typed: str) -> Reply:
        if command == "reply":
            return Said(stock_reply(typed))
        found = helper.what(self._turn, subject_of(typed)[0], self._glossary)
        return found or helper.not_known(self._turn, typed, self._glossary)

    def _obey(self, command: str, typed: str) -> Event:
        turn = self._turn
        match command:
            case "what" | "reply":
                return self._told(command, typed)
            case "working":
                return helper.lines_so_far(turn)
            case "hint" if (hinted := events.Hinted(*turn.hint())).count:
                return hinted
            case "hint":
                return Said("This one has no hint. Type show to see the answer.", "aside")
            case "learn" if turn.question.topic in TOPICS:
                return events.Taught(turn.question.topic, self._notation)
            case "learn":
                return Said("This question has no lesson. Type why for smaller steps.", "aside")
            case "skip":
                turn.skip()
                return Said("Skipped.", "notice")
        return Said("Good. Over to you.", "aside")

    def _why(self) -> Iterator[Reply]:
        if smaller := helper.why(self._turn, self._glossary):
            yield smaller
        else:
            yield from self._show()
            self._just_missed = None  # It has been explained in every way.

    def _show(self) -> Iterator[Reply]:
        if detour := self._turn.open_detour:
            yield from self._smaller_step(detour, Result(detour.part))
        else:
            yield self._settled(self._turn.show())

    def _undo(self, meant: str) -> Iterator[Reply]:
        turn = self._turn
        if turn.detour and meant:
            yield Said("No harm done: smaller steps are not marked.", "aside")
        elif turn.open_detour:
            turn.detour = None
            yield Said("Back to the question itself.", "aside")
        elif not turn.can_undo:
            yield Said("There is no wrong answer to take back just now.", "aside")
        else:
            yield from self._take_back(meant)

    def _take_back(self, meant: str) -> Iterator[Reply]:
        try:
            taken = self._turn.undo()
        except TutorError as error:
            yield Said(f"I cannot take it back. {error}", "notice")
            return
        kept = "It stays in the history as undone, and your next try counts as one with a hint."
        which = f" for {self._notation.label(taken.part.name)}" * isinstance(taken.part, NumberPart)
        yield Said(f"Your answer{which} is taken back. {kept}", "notice")
        if meant:
            yield self._answer(meant)

    def _answer_what_is_meant(self, typed: str) -> Iterator[Reply]:
        """Someone who sees the whole answer half-way through the smaller steps may give it."""
        turn = self._turn
        if detour := turn.open_detour:
            result = detour.marked(typed)
            if result.is_right or not turn.attempt.mark(turn.part, typed).verdict.is_right:
                yield from self._smaller_step(detour, result)
                return
        yield self._answer(typed)

    def _answer(self, typed: str, *, searches: bool = True) -> Reply:
        turn = self._turn
        if self._is_attended and not typed.strip():
            return _NOTHING_TYPED
        detour = turn.detour
        if (
            detour
            and detour.estimate
            and detour.is_the_estimate(turn.attempt.mark(turn.part, typed))
        ):
            return _ONLY_AN_ESTIMATE
        settled, was_probe = len(turn.results), turn.probe is not None
        result = turn.answer(typed, searches=searches)
        if len(turn.results) > settled:
            return self._settled(result)
        if result.mark and result.mark.verdict.asks_again:
            return self._sent_back(result)
        return events.Probed(turn.question, result, is_first=not was_probe)

    def _settled(self, result: Result, question: Question | None = None) -> Reply:
        event = events.Settled(question or self._turn.question, result)
        self._just_missed = None if result.is_right else event
        return event

    def _sent_back(self, result: Result) -> Reply:
        is_unread = result.verdict is Verdict.UNREADABLE
        if is_unread and (lettered_lines(result.part) or is_words(result.typed)):
            self._pointers += 1
            return helper.pointer(self._turn.asked.question, result, self._pointers)
        return events.SentBack(result)

    def _smaller_step(self, detour: Detour, result: Result) -> Iterator[Reply]:
        """Its answer goes into no record. The part that it leads to counts as hinted."""
        if result.mark and detour.is_the_estimate(result.mark):
            yield _ONLY_AN_ESTIMATE
        elif result.verdict is Verdict.BLANK and self._is_attended:
            yield _NOTHING_TYPED
        elif result.verdict and result.verdict.asks_again:
            yield self._sent_back(result)
        else:
            self._turn.settle_smaller_step()
            yield self._settled(result, detour.question)
            if back_to_it := detour.back_to_it():
                yield Said(back_to_it)

    def _check(self, typed: str) -> Iterator[Event]:
        """A result for the part that is asked is its answer, and so on for the parts after it."""
        # The page reader needs numpy, which most sittings do without.
        from backprop_tutor.session.helping.own_lines import checked_lines

        turn = self._turn
        try:
            report, results, corrected, confirmed = checked_lines(
                turn.asked.question, turn.asked.part, typed
            )
        except TutorError as error:
            yield Said(str(error), "notice")
            return
        if report.lines:
            yield events.Checked(report)
        count = len(results)
        while not turn.is_over and isinstance(part := turn.asked.part, NumberPart):
            if not (result := results.pop(part.quantity.cells, "")):
                break
            if detour := turn.open_detour:
                *_, last = self._smaller_step(detour, detour.marked(result))
            else:
                last = self._answer(result, searches=False)
        turn.note_help(corrected)
        turn.take_as_known(confirmed - set(turn.question.asked))
        if len(results) < count:
            yield last
        else:
            needed = self._notation.label(turn.asked.part.name)
            yield Said(f"Go on: I still need {needed}.", "aside")
