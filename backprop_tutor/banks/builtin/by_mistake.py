"""The questions that `--mistake` asks for: built-in ones, or those of a bank."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, compress, count, islice, repeat

from backprop_tutor.banks.bank import Bank, Entry
from backprop_tutor.banks.builtin.drills import Drills, mistakes_in
from backprop_tutor.banks.builtin.mistake_index import (
    PLAIN_SLIPS,
    Home,
    homes_of,
    indexed_mistakes,
    unknown_mistake,
)
from backprop_tutor.errors import TutorError
from backprop_tutor.marking.fairness import Audit
from backprop_tutor.questions.kinds import whole_kind
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.mistakes import BY_ID
from backprop_tutor.topics.course import Course

_HOMES_IN_TURN = 3
_ENOUGH_TO_BE_ENDLESS = 12
_TRIES_FOR_THE_SAME_PARTS = 40


@dataclass(frozen=True)
class ByMistake:
    """Each mistake takes its turn. With a level, whole questions are asked."""

    homes: Mapping[str, Sequence[Home]]
    course: Course
    whole: bool

    @classmethod
    def of(
        cls, mistakes: Sequence[str], course: Course, topics: Sequence[str], level: int | None
    ) -> "ByMistake":
        homes = {mistake: _homes(mistake, course, topics, level) for mistake in mistakes}
        return cls(homes, course, level is not None)

    def dealt(self, drills: Drills) -> Iterator[tuple[str, Question]]:
        """Each question after the mistake that it tests, for as long as there are new ones."""
        left = dict(self.homes)
        for turn in count():
            for mistake, homes in list(left.items()):
                first = turn % min(len(homes), _HOMES_IN_TURN)
                in_turn = [*homes[first:_HOMES_IN_TURN], *homes]
                if question := drills.testing(mistake, in_turn, whole=self.whole):
                    yield mistake, question
                else:
                    del left[mistake]
            if not left:
                return

    def labels(self) -> Iterator[tuple[str, int]]:
        return repeat(("", 0))

    def questions(self, seed: str, variant: int) -> Iterator[Question]:
        twins = Drills(f"{seed}/{variant}", self.course)
        for again in count():
            for mistake, first in self.dealt(Drills(seed + "+" * again, self.course)):
                yield first if variant == 1 else self._twin(first, mistake, twins)

    def _twin(self, first: Question, mistake: str, drills: Drills) -> Question:
        """Other numbers under the same headings and rules, so that one form serves each variant."""
        home = Home(first.topic, first.level, whole_kind(first.kind))
        drawn = iter(lambda: drills.testing(mistake, [home], whole=self.whole), None)
        alike = (q for q in islice(drawn, _TRIES_FOR_THE_SAME_PARTS) if _form(q) == _form(first))
        return next(alike, first)

    def bank(self, size: int, seed: int) -> Bank:
        """It is shorter where only a few fixed questions test the mistakes."""
        enough = min(size, _ENOUGH_TO_BE_ENDLESS)
        found = sum(1 for _ in islice(self.dealt(Drills(str(seed), self.course)), enough))
        if not found:
            raise TutorError("No numbers were found that show that mistake. Try another --seed.")
        entry = Entry(self, size if found == enough else found)
        return Bank([entry], seed=seed, notation=self.course.notation)


def _form(question: Question) -> tuple[str, list[str]]:
    return question.rules, [part.name for part in question.parts]


def _homes(mistake: str, course: Course, topics: Sequence[str], level: int | None) -> list[Home]:
    """Those in the course if it has any."""
    if not (every := homes_of(mistake)):
        otherwise = "'mark', 'check' and 'progress' give ids. For a bank's own, name the bank too."
        raise unknown_mistake(mistake, indexed_mistakes(), "that is built in", otherwise)
    homes = [h for h in every if (not topics or h.topic in topics) and level in (None, h.level)]
    if not homes:
        raise TutorError(
            f"No question with that topic and level tests '{mistake}'. Leave those options out, "
            f"or try --topic {every[0].topic} --level {every[0].level}."
        )
    return [home for home in homes if home.topic in course.weights] or homes


def keeping_to(bank: Bank, name: str, mistakes: Sequence[str], most: int | None) -> Bank:
    """The bank's questions in which any of the mistakes would show."""
    questions = list(replace(bank, kept=None).questions())
    shows = {m: [Audit(question).would_show(m) for question in questions] for m in mistakes}
    kept = bank.kept or [True] * len(questions)
    for mistake, where in shows.items():
        if not any(compress(where, kept)):
            known = sorted({m for q in questions for m in mistakes_in(q)} - {mistake})
            otherwise = "Leave out the file for built-in questions."
            raise unknown_mistake(
                mistake, [] if mistake in BY_ID else known, f"in {name}", otherwise
            )
    fits = [is_kept and any(shown) for is_kept, *shown in zip(kept, *shows.values(), strict=True)]
    ranks = zip(fits, accumulate(fits), strict=True)
    return replace(bank, kept=[fit and rank <= (most or rank) for fit, rank in ranks])


def advice_on(mistake: str) -> str:
    if mistake not in PLAIN_SLIPS:
        return ""
    return f"{mistake} is no wrong rule, and any line can show it. {PLAIN_SLIPS[mistake]}"
