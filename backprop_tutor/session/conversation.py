"""One question of practice, line by line: answers, commands and the student's own words."""

import re
from collections.abc import Iterator

from backprop_tutor.banks.builtin.glossary import Glossary
from backprop_tutor.errors import TutorError
from backprop_tutor.marking.chains import named_by
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.in_force import in_its_notation
from backprop_tutor.notation.labels import label
from backprop_tutor.questions.parts import NumberPart, lettered_lines
from backprop_tutor.questions.question import Question
from backprop_tutor.session import events
from backprop_tutor.session.commands import command_in
from backprop_tutor.session.events import Event, Reply, Said
from backprop_tutor.session.helping import helper
from backprop_tutor.session.helping.intents import (
    answer_meant,
    asks_for_a_reason,
    command_meant,
    is_words,
    stock_reply,
    subject_of,
)
from backprop_tutor.session.turn import Result, Turn
from backprop_tutor.topics.index import TOPICS

_ONLY_AN_ESTIMATE = (
    "That is the nudge's estimate, and it is close. Now get it exactly; type why for the formula."
)


class Conversation:
    def __init__(self, turn: Turn, glossary: Glossary | None, *, is_attended: bool = True) -> None:
        self._turn, self._glossary, self._is_attended = turn, glossary, is_attended
        self.notation = turn.question.notation
        self._just_missed: events.Settled | None = None
        self._pointers = 0

    @in_its_notation
    def meaning_of(self, typed: str) -> str:
        """A command's name, or an empty string for an answer."""
        if (command := command_in(typed)) or not typed.strip():
            return {"back": "undo", "what": "why" if "?" in typed else "what"}.get(command, command)
        if self._is_own_working(typed):
            return "check"
        if lettered_lines(self._turn.asked.part) and self._is_readable(typed):
            return ""
        (subject, is_asked), command = subject_of(typed), command_meant(typed)
        if command not in ("", "why"):
            return command
        is_known = helper.knows(self._turn, subject, self._glossary)
        is_readable = self._is_readable(typed)
        if is_known and (is_asked or command or not is_readable):
            return "what"
        if (command or is_asked or (is_words(typed) and not is_readable)) and stock_reply(typed):
            return "reply"
        return command or ("what" if is_asked else "")

    def _is_readable(self, typed: str) -> bool:
        _, part, _, attempt, _ = self._turn.asked
        try:
            attempt.preview(part, typed)
        except TutorError:
            return False
        return True

    def _is_own_working(self, typed: str) -> bool:
        """Several statements, or one about a step on the way to what is asked."""
        question, part, known, *_ = self._turn.asked
        if not isinstance(part, NumberPart):
            return False
        heads = re.findall(r"(?:^|[\n,;]) *+([^\W\d][^=≈\n,;]{0,60}|∂[^=≈\n,;]{1,60})[=≈]", typed)
        if len(heads) != 1:
            return bool(heads)
        cells = part.quantity.cells
        route = question.working.plan.route(cells, known)
        return bool(named_by(heads[0], [step.name for step in route if step.name not in cells]))

    @in_its_notation
    def reply(self, typed: str) -> Iterator[Event]:
        command = self.meaning_of(typed)
        missed = self._just_missed if asks_for_a_reason(typed) else None
        if command not in ("what", "reply", "working") and typed.strip():
            self._just_missed = None
        is_done_for_them = command == "why" and not missed
        if command == "check":
            yield from self._check(typed)
        elif command == "why" and missed:
            yield helper.how_it_was_done(missed.question, missed.result.part, goes_on=True)
        elif command == "why" and (smaller := helper.why(self._turn, self._glossary)):
            yield smaller
        elif command not in ("", "show", "why"):
            is_undone = command == "undo" and self._turn.can_undo and not self._turn.detour
            yield self._obey(command, typed)
            if is_undone and not self._turn.is_over and (meant := answer_meant(typed)):
                yield self._answer(meant)
        elif self._is_for_a_smaller_step(typed):
            yield from self._smaller_step(typed, is_shown=bool(command))
        else:
            yield self._settled(self._turn.show()) if command else self._answer(typed)
        if is_done_for_them:
            self._just_missed = None

    def _is_for_a_smaller_step(self, typed: str) -> bool:
        """Someone who sees the whole answer half-way may give it."""
        turn, detour = self._turn, self._turn.detour
        if not (detour and detour.is_asking):
            return False
        is_whole = turn.attempt.mark(turn.part, typed).verdict.is_right
        return not is_whole or detour.attempt.mark(detour.part, typed).verdict.is_right

    @in_its_notation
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
                return events.Taught(turn.question.topic)
            case "learn":
                return Said("This question has no lesson. Type why for smaller steps.", "aside")
            case "undo" if turn.detour and answer_meant(typed):
                return Said("No harm done: smaller steps are not marked.", "aside")
            case "undo" if turn.detour and turn.detour.is_asking:
                turn.detour = None
                return Said("Back to the question itself.", "aside")
            case "undo":
                return self._undo()
            case "skip":
                turn.skip()
                return Said("Skipped.", "notice")
        return Said("Good. Over to you.", "aside")

    def _undo(self) -> Reply:
        if not self._turn.can_undo:
            return Said("There is no wrong answer to take back just now.", "aside")
        try:
            taken = self._turn.undo()
        except TutorError as error:
            return Said(f"I cannot take it back. {error}", "notice")
        kept = "It stays in the history as undone, and your next try counts as one with a hint."
        return Said(f"Your answer for {label(taken.part.name)} is taken back. {kept}", "notice")

    def _answer(self, typed: str, *, searches: bool = True) -> Reply:
        turn = self._turn
        if self._is_attended and not typed.strip():
            return Said("Type an answer, or why for smaller steps, or show to see it.", "aside")
        if turn.detour and turn.detour.is_the_estimate(turn.attempt.mark(turn.part, typed)):
            return Said(_ONLY_AN_ESTIMATE, "notice")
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
        is_unread = result.mark is not None and result.mark.verdict is Verdict.UNREADABLE
        if is_unread and (lettered_lines(result.part) or is_words(result.typed)):
            self._pointers += 1
            return helper.pointer(self._turn.asked.question, result, self._pointers)
        return events.SentBack(result)

    def _smaller_step(self, typed: str, *, is_shown: bool) -> Iterator[Reply]:
        """Its answer goes into no record. The part that it leads to counts as hinted."""
        detour = self._turn.detour
        assert detour
        mark = None if is_shown else detour.attempt.answer(detour.part, typed)
        result = Result(detour.part, typed.strip(), mark)
        if mark and detour.is_the_estimate(mark):
            yield Said(_ONLY_AN_ESTIMATE, "notice")
        elif mark and mark.verdict is Verdict.BLANK and self._is_attended:
            yield self._answer(typed)
        elif mark and mark.verdict.asks_again:
            yield self._sent_back(result)
        else:
            self._turn.settle_smaller_step()
            yield self._settled(result, detour.question)
            yield from map(Said, filter(None, [detour.back_to_it()]))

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
            if turn.detour and turn.detour.is_asking:
                *_, last = self._smaller_step(result, is_shown=False)
            else:
                last = self._answer(result, searches=False)
        turn.note_help(corrected)
        turn.take_as_known(confirmed - set(turn.question.asked))
        if len(results) < count:
            yield last
        else:
            yield Said(f"Go on: I still need {label(turn.asked.part.name)}.", "aside")
