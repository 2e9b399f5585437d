"""A simulation: students who do their own arithmetic hand in answers, and are told their mistakes.

python -m benchmarks.diagnosis [PROBLEMS OF EACH SORT] [SEED]
"""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice
from math import isclose
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import yaml

from backprop_tutor.banks.sets.writing import problem_data
from backprop_tutor.errors import TutorError
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.marks import Mark
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.questions.parts import NumberPart, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.session.student.record_keeper import RecordKeeper
from backprop_tutor.session.turn import Turn
from backprop_tutor.solver.training import model_of, working_of
from backprop_tutor.topics.index import TOPICS
from benchmarks.marking_accuracy import Tally, drawn
from tests import learners
from tests.marking.students import HAND_BACKPROP, number_parts
from tests.support import questions_from

REAL_MISTAKES = Path(__file__).parent.parent / "tests" / "cases" / "real_mistakes.yaml"
VISIBLE = 0.02
"""A mistake counts if it moves an answer by this share."""
MOST_CAUSES, MOST_PARTS, MOST_CHECKS = 3, 10, 3
TRIES = 6

Lines = Mapping[str, float]


class Sheet(NamedTuple):
    """A question, and its problem as the simulated students read it."""

    sort: str
    question: Question
    problem: dict[str, Any]

    @property
    def names(self) -> list[str]:
        return [part.name for part in self.question.parts]

    def asking(self, names: Iterable[str]) -> "Sheet":
        return self._replace(question=replace(self.question, parts=tuple(map(ask, names))))

    def worked(
        self, rules: Sequence[Any] = (), figures: int | None = None, fixed: Lines | None = None
    ) -> Lines | None:
        handed = {name: float(self.question.working[name]) for name in self.question.supplied}
        try:
            lines: Lines = learners.work(self.problem, rules, figures, {**handed, **(fixed or {})})
        except (ArithmeticError, ValueError):
            return None
        return lines if all(abs(lines[name]) < 1e9 for name in self.names) else None

    def differ(self, one: Lines | None, other: Lines | None) -> bool:
        """A parameter is measured by its move."""
        if not one or not other:
            return False
        sizes = (min(abs(other[n]), abs(other[n] - self._before(n))) for n in self.names)
        return any(
            abs(one[n] - other[n]) > VISIBLE * s + 1e-9
            for n, s in zip(self.names, sizes, strict=True)
        )

    def _before(self, name: str) -> float:
        return float(self.question.working.givens.get(name.removeprefix("new_"), 0))

    def typed(self, lines: Lines, random: Random) -> dict[str, str]:
        more = random.choice((0, 1))
        return {name: learners.written(lines[name], self.figures + more) for name in self.names}

    @property
    def figures(self) -> int:
        return max(map(self.question.figures_needed, number_parts(self.question)))


def own_problems(sort: str, seeds: Iterable[int]) -> Iterator[Sheet]:
    """Asked for their results alone, as in an exam."""
    for seed in seeds:
        problem = (
            learners.homework_graph(seed) if sort == "graphs" else learners.homework_network(seed)
        )
        try:
            (question,) = questions_from(json.dumps({"questions": [{"problem": problem}]}))
        except TutorError:
            continue
        assert question.problem
        model = model_of(question.problem)
        results = [
            f"new_{name}" if problem.get("update") else model.gradient_of(name)
            for name in model.parameters
        ]
        results = [name for name in results if name in question.working]
        chosen = set(Random(seed).sample(results, min(len(results), MOST_PARTS - 1)))
        yield Sheet(sort, question, problem).asking(
            [model.output, *(n for n in results if n in chosen)]
        )


def topic_sheets(questions: Iterable[Question]) -> Iterator[Sheet]:
    """Those that ask for a network's or a graph's own values."""
    for question in questions:
        if question.problem and (steps := working_of(question.problem).steps):
            names = [part.name for part in number_parts(question) if part.name in steps]
            if names and set(question.working.steps) == set(steps):
                yield Sheet("topics", question, problem_data(question.problem)).asking(names)


def marked(question: Question, answers: Mapping[str, str]) -> dict[str, Mark]:
    """As `mark` and `exam` do it."""
    attempt = Attempt(question, waits=True)
    parts = (part for part in question.parts if part.name in answers)
    return attempt.with_hindsight({p.name: attempt.answer(p, answers[p.name]) for p in parts})


def told(sheet: Sheet, rules: Sequence[Any], random: Random) -> set[str] | None:
    """Every cause that is offered, or None if no answer is wrong.

    Half of the students round every line, unless that alone would move an answer visibly.
    """
    kept = random.choice((None, None, sheet.figures + 1, sheet.figures))
    exact, rounded = sheet.worked(rules), sheet.worked(rules, kept)
    if not (lines := exact if sheet.differ(rounded, exact) else rounded):
        return None
    marks = marked(sheet.question, sheet.typed(lines, random)).values()
    is_wrong = any(mark.verdict is Verdict.WRONG for mark in marks)
    return {mistake for mark in marks for mistake in mark.mistakes} if is_wrong else None


def is_twin(sheet: Sheet, rule: Any, others: Sequence[Any], causes: set[str]) -> bool:
    """Whether a cause that was named gives the very same answers, so that nobody could tell."""
    lines, without = sheet.worked([rule, *others]) or {}, sheet.worked(others)
    if "sign-slip" in causes and without:
        changed = [name for name in sheet.names if not isclose(lines[name], without[name])]
        if len(changed) == 1 and isclose(lines[changed[0]], -without[changed[0]]):
            return True
    twins = (twin for twin in learners.rules_for(sheet.problem) if not causes.isdisjoint(twin.ids))
    return any(
        all(isclose(theirs[name], lines[name], rel_tol=1e-4, abs_tol=1e-9) for name in sheet.names)
        for twin in twins
        if (theirs := sheet.worked([twin, *others]))
    )


def visible_rules(sheet: Sheet, random: Random) -> Iterator[Any]:
    """In a random order. Each mistake is as likely as any other, however many places it has."""
    right, by_mistake = sheet.worked(), dict[str, list[Any]]()
    for rule in learners.rules_for(sheet.problem):
        by_mistake.setdefault(rule.ids[0], []).append(rule)
    for rules in random.sample(list(by_mistake.values()), len(by_mistake)):
        if sheet.differ(sheet.worked([rule := random.choice(rules)]), right):
            yield rule


def one_rule(
    sheets: Iterable[Sheet], random: Random, *, one_gradient: bool = False
) -> tuple[Tally, Tally]:
    """The rule is named; and it or its twin is."""
    named, or_twin = Tally(), Tally()
    for sheet in sheets:
        sheet = sheet.asking([random.choice(sheet.names[1:])]) if one_gradient else sheet
        for rule in islice(visible_rules(sheet, random), TRIES):
            if (causes := told(sheet, [rule], random)) is not None:
                few = causes if len(causes) <= MOST_CAUSES else set()
                named.count(sheet.sort, is_named := not few.isdisjoint(rule.ids))
                or_twin.count(
                    sheet.sort, is_named or is_twin(sheet, rule, (), few), (sheet, rule, causes)
                )
    return named, or_twin


def two_rules(sheets: Iterable[Sheet], random: Random) -> tuple[Tally, Tally, Tally]:
    """Both are named; both or their twins are; and only false causes are.

    Answers that one rule alone would give are left out.
    """
    both, or_twins, false = Tally(), Tally(), Tally()
    for sheet in (sheet for sheet in sheets if len(sheet.names) >= 4):
        usual = [rule for rule in visible_rules(sheet, random) if rule.is_usual]
        pairs = [pair for pair in combinations(usual, 2) if learners.compatible(*pair)]
        by_one_rule = [sheet.worked([rule]) for rule in learners.rules_for(sheet.problem)]
        for pair in random.sample(pairs, min(len(pairs), TRIES // 2)):
            lines = sheet.worked(pair)
            both_show = all(sheet.differ(lines, sheet.worked(r)) for r in (pair[:1], pair[1:], ()))
            takes_two = both_show and all(sheet.differ(lines, one) for one in by_one_rule if one)
            if takes_two and (causes := told(sheet, pair, random)) is not None:
                found = [not causes.isdisjoint(rule.ids) for rule in pair]
                twins = (
                    hit or is_twin(sheet, pair[at], [pair[1 - at]], causes)
                    for at, hit in enumerate(found)
                )
                both.count(sheet.sort, all(found))
                or_twins.count(sheet.sort, all(twins), (sheet, pair, causes))
                false.count(sheet.sort, bool(causes) and not any(found))
    return both, or_twins, false


def _miswritten(text: str, random: Random) -> dict[str, str]:
    slips = {
        "sign-slip": learners.lost_sign(text),
        "point-moved": learners.moved_point(text, random),
        "digits-swapped": learners.swapped_digits(text, random),
    }
    return {mistake: wrong for mistake, wrong in slips.items() if wrong}


def plain_slips(sheets: Iterable[Sheet], random: Random) -> Tally:
    """A rule that gives the very same number counts too. One that earns a mark is left out."""
    tally = Tally()
    for sheet in sheets:
        last = random.choice(sheet.question.route).name
        route = sheet.question.working.plan.route([last], sheet.question.supplied)
        sheet = sheet.asking(step.name for step in route)
        answers = sheet.typed(sheet.worked() or {}, random)
        for mistake, wrong in _miswritten(answers[last], random).items():
            mark = marked(sheet.question, answers | {last: wrong})[last]
            if mark.verdict is Verdict.WRONG:
                is_a_rule = mark.mistakes and mistake != "digits-swapped"
                tally.count(
                    mistake, bool(mistake in mark.mistakes or is_a_rule), (sheet, wrong, mark)
                )
    return tally


def guesses(
    questions: Iterable[Question], random: Random, *, after_right_answers: bool = False
) -> Tally:
    """Of wrong guesses, those that are given a cause. Every part is guessed, or else only one."""
    tally = Tally()
    for question in filter(number_parts, questions):
        for way in ("three figures", "two figures", "wholes and halves"):
            parts = number_parts(question)
            right = parts[: random.randrange(len(parts))] if after_right_answers else []
            guessed = parts[len(right) : len(right) + 1] if after_right_answers else parts
            answers = {part.name: question.key(part) for part in right}
            answers |= {part.name: _guess(question, part, way, random) for part in guessed}
            for mark in marked(question, answers).values():
                if mark.verdict is Verdict.WRONG:
                    tally.count(way, bool(mark.mistakes))
    return tally


def _guess(question: Question, part: NumberPart, way: str, random: Random) -> str:
    def one(cell: str) -> str:
        if way == "wholes and halves":
            return f"{random.randint(-20, 20) / 2:g}"
        number = random.uniform(-3, 3) * (abs(float(question.working[cell])) or 1)
        return str(learners.written(number, 3 if way == "three figures" else 2))

    rows = part.quantity.rows({cell: one(cell) for cell in part.quantity.cells})
    return "; ".join(", ".join(row) for row in rows)


def searches(sheets: Iterable[Sheet], random: Random) -> tuple[Tally, Tally]:
    """In practice: few enough Check prompts, and the rule named or the wrong line found."""
    few, found = Tally(), Tally()
    for sheet in sheets:
        right, step = sheet.worked() or {}, random.choice(sheet.question.route).name
        text = learners.written(right[step], 4)
        rule = next(visible_rules(sheet, random), None)
        slips = {
            "a wrong rule": rule and sheet.worked([rule], 4),
            "a slip of the pen": sheet.worked(
                fixed={step: float(random.choice([*_miswritten(text, random).values()] or [text]))}
            ),
            "wrong arithmetic": sheet.worked(
                fixed={step: float(learners.written(right[step] * random.uniform(1.1, 1.9), 3))}
            ),
        }
        for slip, lines in slips.items():
            if lines and sheet.differ(lines, right) and (turn := _practised(sheet, lines)):
                (checks, miss), is_rule = turn, slip == "a wrong rule"
                few.count(slip, checks <= MOST_CHECKS, (sheet, step, checks))
                wrong = miss.slip or miss
                ids = {cause.mistake.id for cause in wrong.diagnosis.causes}
                lines_named = {wrong.part.name, *(cause.step for cause in wrong.diagnosis.causes)}
                found.count(
                    slip,
                    not ids.isdisjoint(rule.ids) if rule and is_rule else step in lines_named,
                    (sheet, rule if is_rule else step, miss),
                )
    return few, found


def _practised(sheet: Sheet, lines: Lines) -> tuple[int, Any] | None:
    """Up to the first miss. Asked for more figures, the student has none to add, and gives up."""
    turn, checks, asked = Turn(sheet.question, RecordKeeper(), probes=True), 0, list[str]()
    while not turn.is_over and not turn.misses:
        name = turn.part.name
        checks += turn.probe is not None and name not in asked
        if asked.count(name) > 1:
            turn.show()
        else:
            turn.answer(learners.written(lines[name], sheet.figures + 1))
        asked.append(name)
    return (checks, turn.misses[0]) if turn.misses and turn.misses[0].mark else None


def real_mistakes(cases: Iterable[Mapping[str, Any]]) -> Tally:
    """Named, with one of the ids that the case lists."""
    tally = Tally()
    for case in cases:
        entry = {"problem": case["problem"], "parts": [case["part"]]}
        (question,) = questions_from(json.dumps({"questions": [entry]}))
        causes = marked(question, {case["part"]: case["typed"]})[case["part"]].mistakes
        tally.count(case["set"], not set(causes).isdisjoint(case["ids"]), (case, causes))
    return tally


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    seed = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    random, seeds = Random(seed), range(seed * count, (seed + 1) * count)
    graphs, networks = (list(own_problems(sort, seeds)) for sort in ("graphs", "networks"))
    questions = [q for topic in TOPICS for q in drawn(topic, max(1, count // 40), f"d{seed}")]
    topics = list(topic_sheets(questions))
    results = [sheet for sheet in topics if sheet.question.level == 3]
    for title, sheets in (
        ("one gradient", graphs),
        ("results alone", [*results, *graphs, *networks]),
    ):
        named, or_twin = one_rule(sheets, random, one_gradient=sheets is graphs)
        named.print(f"One wrong rule, {title}: named")
        or_twin.print("  or a rule that gives the same answers")
    both, or_twins, false = two_rules([*results * 4, *graphs, *networks], random)
    both.print("Two wrong rules, four or more results: both named")
    or_twins.print("  or rules that give the same answers")
    false.print("  only false causes")
    plain_slips([*topics, *graphs, *networks], random).print(
        "A plain slip after right lines: named"
    )
    guesses(questions * 2, random).print("Every part of a topic's question guessed: given a cause")
    guesses(questions * 2, random, after_right_answers=True).print(
        "One part guessed: given a cause"
    )
    own = [sheet.question for sheet in (*graphs, *networks)]
    guesses(own, random).print("Every result of a graph or network guessed: given a cause")
    few, found = searches([s for s in results if s.question.topic in HAND_BACKPROP] * 8, random)
    few.print(f"The 1-2-1 network, in practice: at most {MOST_CHECKS} checks")
    found.print("  the rule named, or the line found")
    real_mistakes(yaml.safe_load(REAL_MISTAKES.read_text())).print("Real mistakes: named")


if __name__ == "__main__":
    main()
