"""One question, from its first prompt to its last."""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import factorial
from typing import NamedTuple

from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.diagnosis.search import SlipSearch
from backprop_tutor.marking.fairness import Audit
from backprop_tutor.marking.marks import Cause, Diagnosis, Mark, earned
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.grammar import Unreadable
from backprop_tutor.notation.spelling import visible
from backprop_tutor.questions.explaining import hints, last_clues, worked_solution
from backprop_tutor.questions.parts import ChoicePart, NumberPart, OrderPart, Part
from backprop_tutor.questions.question import Question
from backprop_tutor.session.helping.detour import Detour
from backprop_tutor.session.student.answers import PRACTICE, PROBE, SHOWN, SKIPPED, Answer
from backprop_tutor.session.student.record_keeper import RecordKeeper
from backprop_tutor.session.student.recorded_words import as_recorded

_LONGEST_TEXT_KEPT = 200


@dataclass(frozen=True)
class Result:
    """How one prompt was answered."""

    part: Part
    typed: str = ""
    mark: Mark | None = None
    """None if the student asked to be shown."""
    slip: "Result | None" = None
    """The earlier step that a search found to be wrong."""
    slip_explains_it: bool = False
    """Whether the right method leads from that slip to what was typed."""
    unchecked: tuple[str, ...] = ()
    """The steps before the wrong one that the search did not reach."""
    last_check: "Result | None" = None
    """The answer that ended a search."""
    rounded: tuple[str, ...] = ()
    """The earlier steps that the search found to be rounded too far."""

    @property
    def is_right(self) -> bool:
        return self.mark is not None and self.mark.verdict.is_right

    @property
    def diagnosis(self) -> Diagnosis:
        return self.mark.diagnosis if self.mark else Diagnosis()

    @property
    def named(self) -> tuple[Cause, ...]:
        """In the earlier step, and then in this one."""
        return (*(self.slip.named if self.slip else ()), *self.diagnosis.named)


class Asked(NamedTuple):
    """What the prompt is for: a part, an earlier step in search of a slip, or a smaller step."""

    question: Question
    part: Part
    known: frozenset[str]
    attempt: Attempt
    lead: str


class Turn:
    def __init__(
        self,
        question: Question,
        records: RecordKeeper,
        *,
        probes: bool = False,
        mode: str = PRACTICE,
        id: str = "",
    ) -> None:
        self.question = question
        self.results: list[Result] = []
        """One for each part that is settled."""
        self.is_skipped = False
        self.probe: NumberPart | None = None
        self._records, self._probes, self._mode = records, probes, mode
        self._id = id or uuid.uuid4().hex[:16]
        self.hints_taken = 0
        self._search: tuple[SlipSearch, Result] | None = None
        self._audit = Audit(question)
        self.attempt = self._new_attempt()
        self.detour: Detour | None = None
        self._last_clues: dict[str, Iterator[str]] = {}
        self._helped: set[str] = set()
        """The parts and cells that the student has had help with."""

    def _new_attempt(self) -> Attempt:
        is_practice = self._mode == PRACTICE
        return Attempt(
            self.question, asks_again=is_practice, waits=not is_practice, probes=self._probes
        )

    @property
    def is_over(self) -> bool:
        return self.is_skipped or len(self.results) == len(self.question.parts)

    @property
    def part(self) -> Part:
        """What is asked now."""
        return self.probe or self.question.parts[len(self.results)]

    @property
    def known(self) -> frozenset[str]:
        """The steps whose right values can be on show."""
        if self._search is None:
            return self.attempt.known
        search, result = self._search
        assert result.mark
        return self.attempt.known - result.mark.values.keys() - search.mark.values.keys()

    @property
    def asked(self) -> Asked:
        question, detour, parts = self.question, self.detour, self.question.parts
        if detour and detour.is_asking:
            return Asked(
                detour.question, detour.part, detour.known, detour.attempt, "Smaller step: "
            )
        count = f"{len(self.results) + 1}/{len(parts)} " * (len(parts) > 1)
        part, lead = parts[-1] if self.is_over else self.part, "Check: " if self.probe else count
        if detour:
            return Asked(detour.question, part, detour.known, self.attempt, lead)
        return Asked(question, part, self.known, self.attempt, lead)

    @property
    def misses(self) -> list[Result]:
        return [result for result in self.results if not result.is_right]

    @property
    def is_flawless(self) -> bool:
        clean = [r for r in self.results if r.is_right and r.mark and not r.mark.remark]
        return len(clean) == len(self.question.parts)

    def work_ahead(self) -> None:
        """Does what does not depend on the answer, so that the verdict need not wait for it."""
        self.attempt.work_ahead(self.part)
        self._mistakes_tested()
        worked_solution(self.question)

    def _mistakes_tested(self) -> list[str]:
        """The usual ones, and those of the student's own habits that would show here."""
        if not self.question.kind:
            return []
        own = filter(self._audit.would_show, self._records.learner.habits)
        return list(dict.fromkeys([*(mistake.id for mistake in self._audit.tested()), *own]))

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
        """Not during a search, which relies on what was known when it began."""
        if not self._search:
            self.attempt.known |= self.question.working.steps.keys() & names

    @property
    def can_undo(self) -> bool:
        last = self.results[-1].mark if self.results and not self.is_skipped else None
        return bool(self._search) or (last is not None and last.verdict is Verdict.WRONG)

    def undo(self) -> Result:
        """Takes back the last wrong answer. The next try counts as one that had help."""
        taken = self._search[1] if self._search else self.results[-1]
        self._records.take_back(self._id, taken.part.name)
        self.results = [result for result in self.results if result is not taken]
        self._search = self.probe = self.detour = None
        self.attempt = self._new_attempt()
        for result in self.results:
            self.attempt.answer(result.part, result.typed)
            self.attempt.reveal(result.part)
        self.note_help([taken.part.name])
        return taken

    def answer(self, typed: str, *, searches: bool = True) -> Result:
        """Marks the part now asked. After it comes the same part, a probe, or the next part."""
        part = self.part
        mark = self._marked(part, typed)
        result = Result(part, typed.strip(), mark)
        if mark.verdict is Verdict.UNREADABLE:
            return result
        if mark.verdict.is_too_rounded and self._mode == PRACTICE:
            if self._search and part.name not in self._search[1].rounded:
                search, first = self._search
                self._search = search, replace(first, rounded=(*first.rounded, part.name))
            return result
        if self._search and self.probe:
            return self._probed(self.probe, result)
        if (
            self._probes
            and searches
            and mark.verdict is Verdict.WRONG
            and isinstance(part, NumberPart)
        ):
            search = SlipSearch(self.attempt, part, mark)
            if probe := search.probe():
                self._search, self.probe = (search, result), probe
        if self._mode == PRACTICE:
            # What a search finds is recorded with its last check.
            self._record(result, mark.verdict, PRACTICE, () if self._search else result.named)
        return result if self._search else self._settle(result)

    def hand_in(self) -> None:
        """An exam's answers are diagnosed together, and only then recorded."""
        marks = self.attempt.with_hindsight({r.part.name: r.mark for r in self.results if r.mark})
        self.results = [replace(result, mark=marks[result.part.name]) for result in self.results]
        for result in self.results:
            self._record(result, marks[result.part.name].verdict, self._mode, result.named)

    def _marked(self, part: Part, typed: str) -> Mark:
        """In an exam, whether text is asked for again must not depend on the key."""
        if self._mode == PRACTICE or not visible(typed):
            return self.attempt.answer(part, typed)
        try:
            self.attempt.preview(part, typed)
        except Unreadable as reason:
            return Mark(Verdict.UNREADABLE, note=f"{reason}.")
        mark = self.attempt.answer(part, typed)
        if mark.verdict is Verdict.UNREADABLE:
            return Mark(Verdict.WRONG, read_as=self.attempt.preview(part, typed))
        return mark

    def show(self) -> Result:
        """Gives up on the part, or on the search for its slip."""
        if self._search:
            return self._end_search()
        result = Result(self.part)
        self._record(result, SHOWN, self._mode)
        return self._settle(result)

    def skip(self) -> None:
        if self._search:
            self._end_search()
        if not self.is_over:
            self._record(Result(self.part), SKIPPED, self._mode)
            self.is_skipped = True

    def _probed(self, probe: NumberPart, result: Result) -> Result:
        assert self._search and result.mark
        search, _ = self._search
        search.tell(probe, result.mark)
        self.probe = search.probe()
        found = result if self.probe else self._end_search(result)
        self._record(result, result.mark.verdict, PROBE, () if self.probe else found.named)
        return found

    def _end_search(self, last_check: Result | None = None) -> Result:
        assert self._search
        search, result = self._search
        self._search = self.probe = self.detour = None
        result = replace(result, last_check=last_check, unchecked=tuple(search.unchecked))
        if search.part is result.part:
            return self._settle(replace(result, mark=search.mark))
        assert result.mark
        slip, left = Result(search.part, search.mark.read_as, search.mark), search.what_is_left()
        mark = replace(result.mark, diagnosis=left.diagnosis)
        return self._settle(
            replace(result, mark=mark, slip=slip, slip_explains_it=left.verdict.is_right)
        )

    def _settle(self, result: Result) -> Result:
        if self._mode == PRACTICE:
            self.attempt.reveal(result.part)
        self.results.append(result)
        return result

    def _record(self, result: Result, verdict: str, mode: str, named: Sequence[Cause] = ()) -> None:
        question, part = self.question, result.part
        is_last = verdict == SKIPPED or (mode != PROBE and part is question.parts[-1])
        tested = self._mistakes_tested() if is_last else []
        cells = part.quantity.cells if isinstance(part, NumberPart) else ()
        self._records.record(
            Answer(
                time=self._records.clock(),
                question=self._id,
                topic=question.topic,
                level=question.level,
                kind=question.kind,
                part=part.name,
                skill=question.skill(part),
                verdict=str(verdict),
                typed=result.typed[:_LONGEST_TEXT_KEPT],
                mode=mode,
                hints=self.hints_taken or int(not self._helped.isdisjoint((part.name, *cells))),
                guess=_chance_of_guessing(part),
                mistakes={cause.mistake.id: as_recorded(cause.mistake) for cause in named},
                is_last=is_last,
                tested=tuple(tested),
            )
        )
        self.hints_taken, self.detour = 0, None


def score(*turns: Turn) -> Fraction:
    return sum((earned(r.part, r.mark) for turn in turns for r in turn.results), Fraction())


def _chance_of_guessing(part: Part) -> float:
    if isinstance(part, ChoicePart):
        return min(0.5, 1 / len(part.options))
    if isinstance(part, OrderPart):
        return min(0.5, len(part.orders) / factorial(len(part.lines)))
    return 0.0
