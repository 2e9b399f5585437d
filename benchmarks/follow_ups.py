"""A simulation: does the question after a miss test the slip that was made?

A made-up student follows one wrong rule. The follow-up tests it if that student gets it wrong.
It shows how the tutor behaves, and is no evidence about people.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from statistics import mean

from backprop_tutor.banks.builtin.deck import Deck
from backprop_tutor.banks.builtin.files import written_entries
from backprop_tutor.banks.sets.writing import problem_data
from backprop_tutor.notation.numbers import MathError
from backprop_tutor.questions.parts import ChoicePart, NumberPart, OrderPart, Part, letters
from backprop_tutor.questions.question import Question
from backprop_tutor.session.choosing.chooser import Chooser
from backprop_tutor.session.student.record_keeper import RecordKeeper
from backprop_tutor.session.turn import Turn
from backprop_tutor.solver.training import working_of
from backprop_tutor.topics.index import LEVELS, TOPICS
from tests import learners

Student = Callable[[Question, Part, frozenset[str]], str]
"""What is typed for a part, by someone who has been given the steps that are known."""

NETWORKS_AND_GRAPHS = (
    *("forward", "backprop", "gd-step", "dead-relu", "saturation", "initialisation"),
    *("ridge", "classification", "clipping", "layers", "graphs"),
)


@dataclass(frozen=True)
class Outcome:
    label: str
    is_tested: bool
    """Whether the student got the follow-up wrong."""
    is_in_the_example: bool | None
    """Whether they would get the worked example wrong too, if a second miss brought one."""
    keeps_the_convention: bool
    parts: int
    seconds: float


def _typed(part: NumberPart, values: list[float]) -> str:
    texts = {c: f"{value:.6g}" for c, value in zip(part.quantity.cells, values, strict=True)}
    return "; ".join(", ".join(row) for row in part.quantity.rows(texts))


def independent_student(first: Question, random: Random) -> tuple[str, Student] | None:
    """One of tests/learners, who works from the problem's numbers with formulas of their own."""
    if not first.problem or first.working.givens != working_of(first.problem).givens:
        return None
    rule = random.choice(learners.rules_for(problem_data(first.problem)))

    def answer(question: Question, part: Part, known: frozenset[str]) -> str:
        if not isinstance(part, NumberPart) or not question.problem:
            return question.key(part)
        given = {name: float(question.working[name]) for name in known}
        with suppress(ArithmeticError, KeyError, ValueError):
            lines = learners.work(problem_data(question.problem), [rule], fixed=given)
            return _typed(part, [lines[cell] for cell in part.quantity.cells])
        return question.key(part)

    return f"{rule.ids[0]} ({rule.where})", answer


def listed_student(first: Question, random: Random) -> tuple[str, Student] | None:
    """One who makes a slip that the tutor itself lists, in any topic. It is not independent."""
    slips = [slip.mistake for step in first.route for slip in step.usual_slips]
    options = (o for part in first.parts if isinstance(part, ChoicePart) for o in part.options)
    if not (listed := [*slips, *(option.mistake for option in options if option.mistake)]):
        return None
    mistake = random.choice(listed)

    def answer(question: Question, part: Part, known: frozenset[str]) -> str:
        if isinstance(part, ChoicePart):
            wrong = [at for at, option in enumerate(part.options) if option.mistake == mistake]
            return letters(wrong[:1] or [part.right])
        if isinstance(part, OrderPart):
            for lines in (wrong.lines for wrong in part.misorders if wrong.mistake == mistake):
                misplaced = iter(lines)
                return letters([next(misplaced) if at in lines else at for at in part.orders[0]])
        if isinstance(part, NumberPart):
            route = question.working.plan.route(part.quantity.cells, known)
            slips = ((step, slip) for step in route for slip in step.usual_slips)
            swaps = {step.name: slip.formula for step, slip in slips if slip.mistake == mistake}
            with suppress(MathError):
                values = question.working.replayed(route, swaps=swaps)
                return _typed(part, [float(values[cell]) for cell in part.quantity.cells])
        return question.key(part)

    return mistake.id, answer


def sat(question: Question, student: Student, memory: RecordKeeper, probes: bool) -> Turn:
    turn = Turn(question, memory, probes=probes)
    while not turn.is_over:
        result = turn.answer(student(question, turn.part, turn.known - {turn.part.name}))
        if result.mark and result.mark.verdict.asks_again:
            turn.answer(question.key(turn.part))
    return turn


def _convention(question: Question) -> object:
    layers = getattr(question.problem, "layers", ())
    return getattr(question.problem, "loss", None), [layer.activation for layer in layers]


def outcomes(count: int, *, independent: bool, seed: int = 0) -> Iterator[Outcome]:
    """Half of the students are asked earlier steps after a miss, as on a terminal."""
    random, found = Random(f"follow-ups {seed}"), 0
    topics = NETWORKS_AND_GRAPHS if independent else list(TOPICS)
    while found < count:
        topic, level, number = random.choice(topics), random.choice(LEVELS), random.getrandbits(30)
        deck = Deck(topic, level, str(number))
        first = [deck.next() for _ in range(random.randint(1, 2))][-1]
        if not (made := (independent_student if independent else listed_student)(first, random)):
            continue
        (rule, student), memory, probes = made, RecordKeeper(), found % 2 == 0
        if not (turn := sat(first, student, memory, probes)).misses:
            continue
        found += 1
        chooser, start = Chooser(memory, number), time.process_time()
        second = chooser.next(turn).question
        seconds = time.process_time() - start
        again = sat(second, student, memory, probes)
        example = chooser.next(again).example if again.misses else None
        yield Outcome(
            f"{topic}/{first.kind}{'' if _is_drawn(first) else ' (written)'}: {rule}",
            bool(again.misses),
            bool(sat(example, student, RecordKeeper(), False).misses) if example else None,
            _convention(first) == _convention(second),
            len(second.parts),
            seconds,
        )


def _is_drawn(question: Question) -> bool:
    return question.kind not in written_entries(question.topic, question.level)


def _report(title: str, found: list[Outcome]) -> None:
    examples = [one.is_in_the_example for one in found if one.is_in_the_example is not None]
    seconds = sorted(one.seconds for one in found)
    print(
        f"{title}: the follow-up tests the slip in {sum(one.is_tested for one in found)} of "
        f"{len(found)}, and the worked example has it in {sum(examples)} of {len(examples)}. "
        f"{sum(one.keeps_the_convention for one in found)} keep the loss and activation. They ask "
        f"{mean(one.parts for one in found):.2f} parts. Choosing takes "
        f"{seconds[len(seconds) // 2]:.3f} s at the median, and {seconds[-1]:.2f} s at most."
    )
    for label, times in Counter(one.label for one in found if not one.is_tested).most_common(12):
        print(f"  untested {times}×: {label}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    found = list(outcomes(given.misses, independent=True, seed=given.seed))
    _report("Independent students, on networks and graphs", found)
    found = list(outcomes(given.misses, independent=False, seed=given.seed))
    _report(
        "The tutor's own slips, drawn questions", [o for o in found if "(written)" not in o.label]
    )
    _report(
        "The tutor's own slips, written questions", [o for o in found if "(written)" in o.label]
    )


if __name__ == "__main__":
    main()
