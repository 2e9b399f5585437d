"""One question of practice, from its first prompt to its last."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.marks import Cause, Mark
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.questions.explaining import hints, last_clues, worked_solution
from backprop_tutor.questions.parts import NumberPart, Part
from backprop_tutor.questions.question import Question
from backprop_tutor.session.helping.checks import Checks
from backprop_tutor.session.helping.detour import Detour
from backprop_tutor.session.result import Result
from backprop_tutor.session.student.answers import PRACTICE, PROBE
from backprop_tutor.session.student.question_log import QuestionLog
from backprop_tutor.session.student.record_keeper import RecordKeeper


class Asked(NamedTuple):
    """What the prompt is for: a part, an earlier step in search of a slip, or a smaller step."""

    question: Question
    part: Part
    known: frozenset[str]
    attempt: Attempt
    lead: str


def place_among_parts(question: Question, done: int) -> str:
    return f"{done + 1}/{len(question.parts)} " if len(question.parts) > 1 else ""


class Turn:
    """If it `probes`, a wrong answer may lead to checks of the earlier steps."""

    def __init__(self, question: Question, records: RecordKeeper, *, probes: bool = False) -> None:
        self.question = question
        self.results: list[Result] = []
        """One for each part that is over."""
        self.is_skipped = False
        self.hints_taken = 0
        self.detour: Detour | None = None
        self._checks: Checks | None = None
        self._log, self._probes = QuestionLog(question, records), probes
        self.attempt = self._new_attempt()
        self._last_clues: dict[str, Iterator[str]] = {}
        self._helped: set[str] = set()
        """The parts and cells that the student has had help with."""

    def _new_attempt(self) -> Attempt:
        return Attempt(self.question, asks_again=True, probes=self._probes)

    @property
    def is_over(self) -> bool:
        return self.is_skipped or len(self.results) == len(self.question.parts)

    @property
    def probe(self) -> NumberPart | None:
        return self._checks.probe if self._checks else None

    @property
    def open_detour(self) -> Detour | None:
        """While one of its smaller steps is what is asked."""
        return self.detour if self.detour and self.detour.is_asking else None

    @property
    def part(self) -> Part:
        """What is asked now, smaller steps aside."""
        return self.probe or self.question.parts[len(self.results)]

    @property
    def known(self) -> frozenset[str]:
        """The steps whose right values can be on show."""
        return self.attempt.known.difference(self._checks.withheld if self._checks else ())

    @property
    def asked(self) -> Asked:
        question = self.question
        if detour := self.open_detour:
            return Asked(
                detour.question, detour.part, detour.known, detour.attempt, "Smaller step: "
            )
        part = question.parts[-1] if self.is_over else self.part
        lead = "Check: " if self.probe else place_among_parts(question, len(self.results))
        if detour := self.detour:
            return Asked(detour.question, part, detour.known, self.attempt, lead)
        return Asked(question, part, self.known, self.attempt, lead)

    @property
    def misses(self) -> list[Result]:
        return [result for result in self.results if not result.is_right]

    def work_ahead(self) -> None:
        """Does what does not depend on the answer, so that the verdict need not wait for it."""
        self.attempt.work_ahead(self.part)
        self._log.mistakes_tested()
        worked_solution(self.question)

    def hint(self) -> tuple[str, int, int]:
        """The next hint, its number, and how many there are. Past the last, the last again."""
        asked = self.asked
        stages = hints(asked.question, asked.part, asked.known | self.attempt.known)
        self.hints_taken = min(self.hints_taken + 1, len(stages))
        return stages[self.hints_taken - 1] if stages else "", self.hints_taken, len(stages)

    def note_help(self, names: Iterable[str]) -> None:
        self._helped.update(names)

    def give_more_away(self) -> str:
        """Of an answer that is no number, once its hints are used up. At last there is nothing."""
        self.note_help([self.part.name])
        rest = self._last_clues.setdefault(self.part.name, last_clues(self.question, self.part))
        return next(rest, "")

    def go_smaller(self) -> str:
        part = self.part
        assert isinstance(part, NumberPart)
        self.detour = self.detour or Detour(self.question, part, self.known)
        self.hints_taken = 0
        self.note_help([part.name])
        return self.detour.go_smaller()

    def settle_smaller_step(self) -> None:
        """Its value is now on show, for the rest of the question too."""
        assert self.detour
        cells = self.detour.part.quantity.cells
        self.detour.settle()
        self.hints_taken = 0
        self.note_help(cells)
        is_an_entry = isinstance(self.part, NumberPart) and cells[0] in self.part.quantity.cells
        self.take_as_known(() if is_an_entry else cells)

    def take_as_known(self, names: Iterable[str]) -> None:
        """Not during checks, which rely on what was known when they began."""
        if not self._checks:
            self.attempt.known |= self.question.working.steps.keys() & names

    @property
    def can_undo(self) -> bool:
        last = self.results[-1].verdict if self.results and not self.is_skipped else None
        return bool(self._checks) or last is Verdict.WRONG

    def undo(self) -> Result:
        """Takes back the last wrong answer. The next try counts as one that had help."""
        taken = self._checks.miss if self._checks else self.results[-1]
        self._log.take_back(taken.part)
        self.results = [result for result in self.results if result is not taken]
        self._checks = self.detour = None
        self.attempt = self._new_attempt()
        for result in self.results:
            self.attempt.answer(result.part, result.typed)
            self.attempt.reveal(result.part)
        self.note_help([taken.part.name])
        return taken

    def answer(self, typed: str, *, searches: bool = True) -> Result:
        """Marks the part now asked. After it comes the same part, a probe, or the next part."""
        part = self.part
        mark = self.attempt.answer(part, typed)
        result = Result(part, typed.strip(), mark)
        if mark.verdict.asks_again:
            if self._checks and mark.verdict.is_too_rounded:
                self._checks.note_rounded(part.name)
            return result
        if self._checks:
            return self._checked(self._checks, result, mark)
        is_searched = self._probes and searches and mark.verdict is Verdict.WRONG
        if is_searched and isinstance(part, NumberPart):
            checks = Checks(self.attempt, part, result.typed, mark)
            if checks.probe:
                self._checks = checks
                self._record(result)  # What they find is recorded with the last of them.
                return result
        self._record(result, result.named)
        return self._settle(result)

    def show(self) -> Result:
        """Gives up on the part, or on the search for its slip."""
        if self._checks:
            return self._end_checks(self._checks)
        self._record(result := Result(self.part))
        return self._settle(result)

    def skip(self) -> None:
        if self._checks:
            self._end_checks(self._checks)
        if not self.is_over:
            self._record(Result(self.part), is_skipped=True)
            self.is_skipped = True

    def _checked(self, checks: Checks, result: Result, mark: Mark) -> Result:
        checks.tell(mark)
        found = result if checks.probe else self._end_checks(checks, result)
        self._record(result, () if checks.probe else found.named, PROBE)
        return found

    def _end_checks(self, checks: Checks, last_check: Result | None = None) -> Result:
        self._checks = self.detour = None
        return self._settle(checks.finding(last_check))

    def _settle(self, result: Result) -> Result:
        self.attempt.reveal(result.part)
        self.results.append(result)
        return result

    def _record(
        self,
        result: Result,
        named: Sequence[Cause] = (),
        mode: str = PRACTICE,
        *,
        is_skipped: bool = False,
    ) -> None:
        part = result.part
        cells = part.quantity.cells if isinstance(part, NumberPart) else ()
        hints = self.hints_taken or int(not self._helped.isdisjoint((part.name, *cells)))
        self._log.record(result, mode, named, hints, is_skipped=is_skipped)
        self.hints_taken, self.detour = 0, None
