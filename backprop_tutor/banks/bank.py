"""A bank read from a file, and the set of questions that a seed draws from it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from itertools import accumulate, compress, count, cycle, islice, repeat, starmap, tee
from typing import Protocol

from backprop_tutor.banks.builtin.deck import Deck, fingerprint
from backprop_tutor.banks.reading.faults import Place
from backprop_tutor.banks.sets.paper_details import PaperDetails
from backprop_tutor.marking.marks import with_marks
from backprop_tutor.notation.course_notation import USUAL, Notation
from backprop_tutor.questions.question import Question
from backprop_tutor.topics.course import EVERY_TOPIC, Course
from backprop_tutor.topics.index import LEVELS
from backprop_tutor.topics.random_draws import Constraints


class Source(Protocol):
    def labels(self) -> Iterator[tuple[str, int]]:
        """The topic and level of each question in turn, without drawing any."""

    def questions(self, seed: str, variant: int) -> Iterator[Question]:
        """Without end. Variants have the same questions and parts, with other numbers."""


@dataclass(frozen=True)
class Generated:
    """Built-in questions. With several topics or levels, each takes its turn."""

    topics: Sequence[str]
    levels: Sequence[int] = LEVELS
    constraints: Constraints = field(default_factory=Constraints)
    spread_over: int = 1
    """Levels rise evenly over this many questions."""
    seen: set[int] | None = field(default=None, compare=False)
    """What the bank's earlier entries have drawn."""
    _firsts: dict[str, Iterator[Question]] = field(default_factory=dict, compare=False)
    """For each seed, variant 1, which is drawn once however many are made to match it."""

    def labels(self) -> Iterator[tuple[str, int]]:
        for index, topic in enumerate(cycle(self.topics)):
            share = index % self.spread_over * len(self.levels) // self.spread_over
            yield topic, self.levels[share]

    def questions(self, seed: str, variant: int) -> Iterator[Question]:
        @cache
        def deck(topic: str, level: int, variant: int) -> Deck:
            return Deck(topic, level, seed, self.constraints, variant=variant)

        @cache
        def spares(topic: str, level: int) -> Deck:
            """Apart from the others, so that only a repeated question changes."""
            return Deck(topic, level, f"{seed}/spare", self.constraints, seen=seen)

        seen = set() if self.seen is None else self.seen

        def first(topic: str, level: int) -> Question:
            question = deck(topic, level, 1).next()
            if hash(fingerprint(question)) in seen:
                question = spares(topic, level).next()
            seen.add(hash(fingerprint(question)))
            return question

        firsts: Iterator[Question] = starmap(first, self.labels())
        if variant == 1:
            return firsts
        self._firsts[seed], firsts = tee(self._firsts.get(seed, firsts))
        return (deck(one.topic, one.level, variant).twin(one) for one in firsts)


@dataclass(frozen=True)
class Entry:
    source: Source
    count: int = 1
    id: str = ""
    seed_suffix: str = ""
    """Comes from the entry alone, so that adding another leaves its numbers as they were."""
    place: Place | None = None
    marks: Fraction | None = None
    parts_with_marks: Collection[str] = ()
    """The names of those that have marks of their own."""
    has_calculator: bool = False

    def questions(self, seed: int | str, variant: int = 1) -> Iterator[Question]:
        drawn: Iterator[Question]
        drawn = islice(self.source.questions(f"{seed}{self.seed_suffix}", variant), self.count)
        if marks := self.marks:
            drawn = (with_marks(question, marks, self.parts_with_marks) for question in drawn)
        if self.has_calculator:
            drawn = (replace(question, has_calculator=True) for question in drawn)
        if self.place is None:
            yield from drawn
            return
        with self.place.apart().catching() as place:
            yield from drawn
        place.raise_faults()

    def ids(self) -> list[str]:
        if self.count == 1 or not self.id:
            return [self.id] * self.count
        return [f"{self.id}-{number + 1}" for number in range(self.count)]


@dataclass(frozen=True)
class Bank:
    entries: Sequence[Entry]
    title: str = ""
    seed: int = 0
    glossary: Mapping[str, str] = field(default_factory=dict)
    kept: Sequence[bool] | None = None
    """Which of the questions are asked. By default, all."""
    is_exported: bool = False
    paper: PaperDetails = field(default_factory=PaperDetails)
    place: Place | None = None
    notation: Notation = USUAL

    def __len__(self) -> int:
        return sum(entry.count for entry in self.entries) if self.kept is None else sum(self.kept)

    def narrowed(self, topics: Sequence[str], level: int | None, most: int | None) -> "Bank":
        """The questions that are kept have the ids and numbers that they had."""
        if topics or level is not None:
            labels = (label for e in self.entries for label in islice(e.source.labels(), e.count))
            fits = [(not topics or topic in topics) and level in (None, at) for topic, at in labels]
        else:
            fits = [True] * sum(entry.count for entry in self.entries)
        ranks = zip(fits, accumulate(fits), strict=True)
        return replace(self, kept=[fit and rank <= (most or rank) for fit, rank in ranks])

    def questions(self, variant: int = 1) -> Iterator[Question]:
        return (question for _, question in self.with_entries(variant))

    def with_entries(self, variant: int = 1) -> Iterator[tuple[Entry, Question]]:
        return islice(compress(self._every_question(variant), self.kept or repeat(1)), len(self))

    def _every_question(self, variant: int) -> Iterator[tuple[Entry, Question]]:
        """Questions without an id are numbered q1, q2 and so on by their position."""
        taken = {name.lower() for entry in self.entries for name in entry.ids()}
        positions = count(1)
        seen: set[int] = set()
        for entry in self.entries:
            if isinstance(entry.source, Generated):
                entry = replace(entry, source=replace(entry.source, seen=seen))
            for name, question in zip(
                entry.ids(), entry.questions(self.seed, variant), strict=True
            ):
                numbered = f"q{next(positions)}"
                while not name and numbered in taken:
                    numbered += "a"
                yield entry, replace(question, id=name or numbered)


def bank_of_topics(
    topics: Sequence[str],
    level: int | None,
    size: int,
    seed: int,
    rising: Sequence[int] = LEVELS,
    course: Course = EVERY_TOPIC,
) -> Bank:
    """With no topic named, a spread of the course's."""
    topics = topics or course.spread(size, seed)
    source = Generated(topics, [level] if level else rising, Constraints.of(course), size)
    return Bank([Entry(source, size)], seed=seed, notation=course.notation)
