"""A simulation: made-up students drive the real chooser, marker and summaries.

It shows how the tutor behaves. It is no evidence about people.
"""

import argparse
import math
from collections.abc import Callable, Iterator
from itertools import count, islice
from random import Random
from statistics import median

from backprop_tutor.banks.builtin.deck import Deck
from backprop_tutor.questions.parts import ChoicePart, NumberPart, Part, letters
from backprop_tutor.questions.question import Question
from backprop_tutor.session.choosing.chooser import Chooser
from backprop_tutor.session.events import Finished, SentBack
from backprop_tutor.session.practice import SUMMARY_EVERY, Practice
from backprop_tutor.session.student.record_keeper import RecordKeeper
from backprop_tutor.session.student.summary import summarise
from backprop_tutor.session.turn import Turn
from backprop_tutor.solver.problems import Network
from backprop_tutor.topics.index import LEVELS, TOPICS
from tests.marking.paper import WRONG_RULES
from tests.marking.students import HAND_BACKPROP, HandStudent

SHARE_OF_STUDENTS = 0.9
MOST_QUESTIONS = 1500
QUESTIONS_TO_MEET_A_RULE = 60
GAINS = {"quick": 0.6, "middling": 0.35, "slow": 0.2}
Student = Callable[[Question, Part], str | None]
"""What a student types, or None to be shown the answer."""


def sitting(seed: int, student: Student) -> Iterator[tuple[Practice, Turn]]:
    """Each question, once it has been answered."""
    ticks = count()
    memory = RecordKeeper(clock=lambda: 1e9 + 20.0 * next(ticks))
    practice = Practice(Chooser(memory, seed), memory)
    list(practice.begin())
    while True:
        turn = practice.turn
        typed = student(turn.question, turn.part)
        lines = ["show" if typed is None else typed]
        for event in (event for line in lines for event in practice.send(line)):
            if isinstance(event, SentBack):
                lines.append("show")
            elif isinstance(event, Finished):
                yield practice, turn


def always_right(question: Question, part: Part) -> str:
    return question.key(part)


def questions_to_reach_the_top_of_backprop(seed: int) -> int:
    return next(
        practice.asked
        for practice, turn in sitting(seed, always_right)
        if (turn.question.topic, turn.question.level) == ("backprop", 3)
    )


def questions_until_named(seed: int, rule: str) -> int | None:
    """From the first question in which the rule changes an answer, to a summary that names it.

    None if the rule never comes up.
    """

    def with_the_rule(question: Question, part: Part) -> str:
        if question.topic in HAND_BACKPROP and isinstance(question.problem, Network):
            return HandStudent(question, "rounds as the tutor does", rule).answer(part)
        return question.key(part)

    mistake, first_met = rule.split()[0], None
    for practice, turn in islice(sitting(seed, with_the_rule), MOST_QUESTIONS):
        if turn.misses:
            first_met = first_met or practice.asked
        elif not first_met and practice.asked == QUESTIONS_TO_MEET_A_RULE:
            return None
        habit = practice.records.learner.habits.get(mistake)
        if first_met and habit and practice.asked % SUMMARY_EVERY == 0:
            slips = summarise(practice.records.answers).slips
            if any(slip.startswith(habit.did) for slip in slips):
                return practice.asked - first_met + 1
    return MOST_QUESTIONS


class Learning:
    """Skill grows a little with each question until it passes a threshold.

    The tutor assumes something else: that a topic is either known or not, and flips by chance.
    """

    THRESHOLD = 3.0
    CARELESS = 0.03

    def __init__(self, seed: int, gain: float) -> None:
        self._random = random = Random(f"student {seed}")
        known = random.sample(list(TOPICS), (len(TOPICS) + seed % 2) // 2)
        pace = random.lognormvariate(0, 0.3)
        self._skill = {t: 5.0 if t in known else random.uniform(-1.5, 0.5) for t in TOPICS}
        self._gain = {t: gain * pace * random.lognormvariate(0, 0.3) for t in TOPICS}

    @property
    def knows_all(self) -> bool:
        return min(self._skill.values()) >= self.THRESHOLD

    def practise(self, topic: str) -> None:
        self._skill[topic] += self._gain[topic]

    def __call__(self, question: Question, part: Part) -> str | None:
        margin = self._skill[question.topic] - 0.75 * (question.level - 1)
        if self._random.random() < (1 - self.CARELESS) / (1 + math.exp(-margin)):
            return question.key(part)
        if isinstance(part, ChoicePart):
            return letters([self._random.randrange(len(part.options))])
        is_number = isinstance(part, NumberPart) and not part.quantity.shape
        return f"{self._random.uniform(-9, 9):.3f}" if is_number else None


def questions_to_master_all(seed: int, gain: float) -> tuple[int, int]:
    """By the student's true skill, which the tutor cannot see; and by the tutor's own belief."""
    student = Learning(seed, gain)
    truly = believed = MOST_QUESTIONS
    for practice, turn in islice(sitting(seed, student), MOST_QUESTIONS):
        student.practise(turn.question.topic)
        learner = practice.records.learner
        if student.knows_all:
            truly = min(truly, practice.asked)
        if all(learner.topic(topic).is_mastered for topic in TOPICS):
            believed = min(believed, practice.asked)
        if max(truly, believed) < MOST_QUESTIONS:
            break
    return truly, believed


def three_in_a_row(seed: int, gain: float) -> tuple[int, int]:
    """The baseline: each topic in order until three questions on end are right, then the next.

    The run of three is at levels 1, 2 and 3, and a miss starts it again. After the last topic it
    goes round again. Gives the questions until all is truly known, and those in the first round.
    """
    student, asked, first_round = Learning(seed, gain), 0, 0
    decks = {(topic, level): Deck(topic, level, str(seed)) for topic in TOPICS for level in LEVELS}
    truly = MOST_QUESTIONS
    while not first_round or asked < truly:
        for topic in TOPICS:
            run = 0
            while run < len(LEVELS) and asked < (truly if first_round else MOST_QUESTIONS):
                question = decks[topic, LEVELS[run]].next()
                answers = [student(question, part) == question.key(part) for part in question.parts]
                run, asked = run + 1 if all(answers) else 0, asked + 1
                student.practise(topic)
                truly = min(truly, asked) if student.knows_all else truly
        first_round = first_round or asked
    return truly, first_round


def enough_for_most(counts: list[int]) -> int:
    return sorted(counts)[math.ceil(SHARE_OF_STUDENTS * len(counts)) - 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200)
    seeds = range(parser.parse_args().students)
    slowest = max(map(questions_to_reach_the_top_of_backprop, seeds))
    print(f"Always right: level 3 of backprop by question {slowest}")
    runs = [questions_until_named(seed, rule) for rule in WRONG_RULES for seed in seeds[::4]]
    met = [questions for questions in runs if questions is not None]
    print(
        f"One wrong rule: named within 10 questions in {sum(n <= 10 for n in met)} of {len(met)} "
        f"runs; in {len(runs) - len(met)} more it did not come up in {QUESTIONS_TO_MEET_A_RULE}"
    )
    for pace, gain in GAINS.items():
        truly, believed = zip(*(questions_to_master_all(seed, gain) for seed in seeds), strict=True)
        baseline, rounds = zip(*(three_in_a_row(seed, gain) for seed in seeds), strict=True)
        adaptive, fixed = enough_for_most(list(truly)), enough_for_most(list(baseline))
        print(
            f"Half known, {pace}: {SHARE_OF_STUDENTS:.0%} master all in {adaptive} questions, "
            f"against {fixed} by three in a row: {adaptive / fixed:.2f}. The medians are "
            f"{median(truly):g} and {median(baseline):g}. The tutor first believes it at "
            f"{median(believed):g}, and the baseline's first round ends at {median(rounds):g}"
        )


if __name__ == "__main__":
    main()
