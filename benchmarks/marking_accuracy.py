"""Simulated students sit generated questions, and the marker's verdicts are counted.

python -m benchmarks.marking_accuracy [QUESTIONS OF EACH KIND]
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from random import Random

from backprop_tutor.banks.builtin.deck import Deck, kinds
from backprop_tutor.questions.parts import Part
from backprop_tutor.questions.question import Question
from backprop_tutor.topics.index import LEVELS, TOPICS
from tests.marking import students
from tests.marking.paper import WRONG_RULES


@dataclass
class Tally:
    """How often something happened, under each of several headings."""

    cases: Counter[str] = field(default_factory=Counter)
    hits: Counter[str] = field(default_factory=Counter)

    misses: list[object] = field(default_factory=list)

    def count(self, heading: str, is_hit: bool, case: object = None) -> None:
        self.misses += [case] if case and not is_hit else []
        self.cases[heading] += 1
        self.hits[heading] += is_hit

    def share(self, heading: str | None = None) -> float:
        if heading is None:
            return self.hits.total() / self.cases.total()
        return self.hits[heading] / self.cases[heading]

    def print(self, title: str) -> None:
        print(f"\n{title}: {self.hits.total():,} of {self.cases.total():,} ({self.share():.2%})")
        for heading, cases in self.cases.items():
            print(f"  {heading:36}{self.hits[heading]:7,} of {cases:7,}{self.share(heading):9.2%}")


def drawn(topic: str, count: int, seed: str = "accuracy") -> list[Question]:
    """So many of each kind, at every level."""
    decks = [Deck(topic, level, seed) for level in LEVELS]
    return [deck.of_kind(kind) for deck in decks for kind in kinds(topic, deck.level) * count]


def refusals(questions: Iterable[Question]) -> Tally:
    """Questions in which a student with the right method had an answer not marked correct."""
    tally, random = Tally(), Random(0)
    for question in questions:
        sitting: dict[str, Callable[[Part], str]] = {"types the key back": question.key}
        for source in students.SOURCES:
            sitting[f"starts from {source}"] = students.Carrier(question, source, random).answer
        for habit in students.HABITS if students.is_by_hand(question) else ():
            sitting[f"on paper, {habit}"] = students.HandStudent(question, habit).answer
        for heading, answer in sitting.items():
            faults = students.refused(question, answer)
            tally.count(heading, bool(faults))
            for fault in faults:
                print(f"{question.topic}, {heading}: {fault}")
    return tally


def diagnoses(questions: Iterable[Question]) -> tuple[Tally, Tally]:
    """Of the questions in which a wrong rule changes an answer: told that rule, or told another."""
    told_right, told_wrong, random = Tally(), Tally(), Random(0)
    for question in filter(students.is_by_hand, questions):
        for rule in WRONG_RULES:
            told = students.told(question, random.choice(students.HABITS), rule)
            if told is not None:
                mistake = rule.split()[0]
                told_right.count(mistake, told == [mistake])
                told_wrong.count(mistake, len(told) == 1 and told != [mistake])
    return told_right, told_wrong


def false_causes(questions: Iterable[Question], *, are_round: bool = False) -> Tally:
    tally, random = Tally(), Random(0)
    for question in questions:
        for mark in students.random_wrong_marks(question, random, are_round=are_round):
            tally.count(question.topic, bool(mark.mistakes))
    return tally


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 40
    shares = {topic: count if topic in students.HAND_BACKPROP else count // 4 for topic in TOPICS}
    questions = [question for topic in TOPICS for question in drawn(topic, shares[topic])]
    by_hand = sum(map(students.is_by_hand, questions))
    print(f"A simulation over {len(questions):,} questions, {by_hand:,} of them hand backprop.")
    refusals(questions).print("Right method, and not marked correct")
    told_right, told_wrong = diagnoses(questions)
    told_right.print("One wrong rule, and told which")
    print(f"  Told another mistake instead: {told_wrong.hits.total():,}")
    false_causes(questions).print("Lone three-figure guesses given a cause")
    false_causes(questions, are_round=True).print("Lone wholes and halves given a cause")


if __name__ == "__main__":
    main()
