"""A simulation: students who do their own arithmetic hand in answers, and are told their mistakes.

python -m benchmarks.diagnosis [PROBLEMS OF EACH SORT] [SEED]
"""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, islice
from math import isclose, tanh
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
FIGURES_GUESSED = (2, 3, 4, 5, 6)
INVENTED_MISTAKES: dict[str, Callable[[float, float], float]] = {
    "times another line": lambda line, other: line * other,
    "over another line": lambda line, other: line / other,
    "plus another line": lambda line, other: line + other,
    "less another line": lambda line, other: line - other,
    "averaged with another line": lambda line, other: (line + other) / 2,
    "squared": lambda line, other: line**2,
    "inverted": lambda line, other: 1 / line,
    "tripled": lambda line, other: 3 * line,
    "plus one": lambda line, other: line + 1,
    "taken from one": lambda line, other: 1 - line,
    "through tanh": lambda line, other: tanh(line),
}
"""What may be done to one line of the working. The tutor has no such rules."""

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

    def with_other_givens(self, random: Random) -> "Sheet":
        """Returns the same problem with each weight and input changed a little."""

        def nudged(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: nudged(one) for key, one in value.items()}
            if isinstance(value, list):
                return [nudged(one) for one in value]
            return round(float(Fraction(value)) * random.uniform(0.8, 1.2), 4)

        problem = dict(self.problem)
        problem |= {
            key: nudged(problem[key]) for key in ("inputs", "constants", "x") if key in problem
        }
        if "layers" in problem:
            problem["layers"] = [
                layer | {key: nudged(layer[key]) for key in ("weights", "biases") if layer.get(key)}
                for layer in problem["layers"]
            ]
        try:
            (question,) = questions_from(json.dumps({"questions": [{"problem": problem}]}))
        except TutorError:
            return self
        return Sheet(self.sort, question, problem).asking(self.names)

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


def told(
    sheet: Sheet, rules: Sequence[Any], random: Random, fewest_wrong: int = 1
) -> set[str] | None:
    """Every cause that is offered, or None if too few answers are wrong.

    Half of the students round every line, unless that alone would move an answer visibly.
    """
    kept = random.choice((None, None, sheet.figures + 1, sheet.figures))
    exact, rounded = sheet.worked(rules), sheet.worked(rules, kept)
    if not (lines := exact if sheet.differ(rounded, exact) else rounded):
        return None
    marks = marked(sheet.question, sheet.typed(lines, random)).values()
    is_wrong = len({mark.read_as for mark in marks if mark.holds_a_slip}) >= fewest_wrong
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
        _are_the_same(sheet, theirs, lines)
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
    sheets: Iterable[Sheet], random: Random, *, one_gradient: bool = False, is_usual: bool = True
) -> tuple[Tally, Tally]:
    """Counts how often the rule is named, and how often it or its twin is."""
    named, or_twin = Tally(), Tally()
    for sheet in sheets:
        sheet = sheet.asking([random.choice(sheet.names[1:])]) if one_gradient else sheet
        rules = (rule for rule in visible_rules(sheet, random) if rule.is_usual == is_usual)
        for rule in islice(rules, TRIES):
            if (causes := told(sheet, [rule], random)) is not None:
                few = causes if len(causes) <= MOST_CAUSES else set()
                named.count(sheet.sort, is_named := not few.isdisjoint(rule.ids))
                or_twin.count(
                    sheet.sort, is_named or is_twin(sheet, rule, (), few), (sheet, rule, causes)
                )
    return named, or_twin


def two_rules(sheets: Iterable[Sheet], random: Random) -> tuple[Tally, Tally, Tally]:
    """Both are named; both or their twins are; and only false causes are.

    Answers that one rule alone would give are left out, and so are those with one wrong number.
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
            if takes_two and (causes := told(sheet, pair, random, fewest_wrong=2)) is not None:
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
    questions: Iterable[Question],
    random: Random,
    ways: Iterable[int | None] = FIGURES_GUESSED,
    *,
    after_right_answers: bool = False,
) -> Tally:
    """Of wrong guesses, those that are given a cause. Every part is guessed, or else only one."""
    tally = Tally()
    for question in filter(number_parts, questions):
        for way in ways:
            parts = number_parts(question)
            right = parts[: random.randrange(len(parts))] if after_right_answers else []
            guessed = parts[len(right) : len(right) + 1] if after_right_answers else parts
            answers = {part.name: question.key(part) for part in right}
            answers |= {part.name: _guess(question, part, way, random) for part in guessed}
            for mark in marked(question, answers).values():
                if mark.verdict is Verdict.WRONG:
                    tally.count(
                        f"{way} figures" if way else "wholes and halves", bool(mark.mistakes)
                    )
    return tally


def _guess(question: Question, part: NumberPart, figures: int | None, random: Random) -> str:
    """Returns a number of the key's size, of any size, or near the key. Or else a whole or half."""

    def one(cell: str) -> str:
        if figures is None:
            return f"{random.randint(-20, 20) / 2:g}"
        key = float(question.working[cell]) or 1
        of_any_size = random.choice((-1, 1)) * 10 ** random.uniform(-3, 2)
        numbers = (random.uniform(-3, 3) * key, of_any_size, random.uniform(0.5, 1.5) * key)
        return str(learners.written(random.choice(numbers), figures))

    rows = part.quantity.rows({cell: one(cell) for cell in part.quantity.cells})
    return "; ".join(", ".join(row) for row in rows)


def invented_mistakes(sheets: Iterable[Sheet], random: Random) -> tuple[Tally, Tally]:
    """Counts the wrong answers that are given a false cause, after a mistake of no listed kind.

    A cause is true after all if it is named with other givens too, since it is then the same
    mistake in other words. So is "right size, wrong sign", which only describes the number.
    The second count leaves out scripts that are, number for number, what a listed rule gives.
    """
    every, distinguishable = Tally(), Tally()
    for sheet in sheets:
        right, nudged = sheet.worked() or {}, sheet.with_other_givens(random)
        listed = (sheet.worked([rule]) for rule in learners.rules_for(sheet.problem))
        by_listed_rules = list(filter(None, listed))
        for change in random.sample(list(INVENTED_MISTAKES), TRIES):
            line, other = random.choice(sheet.question.route).name, random.choice(list(right))
            lines, again = (_after(one, change, line, other) for one in (sheet, nudged))
            if not lines or not again or not sheet.differ(lines, right):
                continue
            has_a_twin = any(_are_the_same(sheet, lines, theirs) for theirs in by_listed_rules)
            for name, mark in marked(sheet.question, sheet.typed(lines, random)).items():
                if mark.holds_a_slip:
                    is_a_rule = mark.mistakes and mark.mistakes[0] != "sign-slip"
                    is_false = bool(is_a_rule) and not _is_named(nudged, name, again, mark)
                    every.count(sheet.sort, is_false)
                    if not has_a_twin:
                        distinguishable.count(sheet.sort, is_false)
    return every, distinguishable


def _are_the_same(sheet: Sheet, one: Lines, other: Lines) -> bool:
    return all(isclose(one[name], other[name], rel_tol=1e-4, abs_tol=1e-9) for name in sheet.names)


def _after(sheet: Sheet, change: str, line: str, other: str) -> Lines | None:
    right = sheet.worked() or {}
    try:
        return sheet.worked(fixed={line: INVENTED_MISTAKES[change](right[line], right[other])})
    except (ArithmeticError, KeyError):
        return None


def _is_named(sheet: Sheet, name: str, lines: Lines, mark: Mark) -> bool:
    """Says whether one of the mark's causes is named for that line of a seven-figure script."""
    again = marked(sheet.question, {n: learners.written(lines[n], 7) for n in sheet.names})[name]
    return not set(again.mistakes).isdisjoint(mark.mistakes)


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
        for sort in ("usual", "rare"):
            named, or_twin = one_rule(
                sheets, random, one_gradient=sheets is graphs, is_usual=sort == "usual"
            )
            named.print(f"One {sort} rule, {title}: named")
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
    alone = [sheet.asking([random.choice(sheet.names)]).question for sheet in (*graphs, *networks)]
    guesses(alone * 4, random).print("One result of a graph or network guessed: given a cause")
    guesses([*questions, *own, *alone], random, [None]).print("Round guesses: given a cause")
    every, distinguishable = invented_mistakes([*results, *graphs, *networks], random)
    every.print("A mistake that is not in the catalogue: given a false cause")
    distinguishable.print("  where no listed rule gives the very same answers")
    few, found = searches([s for s in results if s.question.topic in HAND_BACKPROP] * 8, random)
    few.print(f"The 1-2-1 network, in practice: at most {MOST_CHECKS} checks")
    found.print("  the rule named, or the line found")
    real_mistakes(yaml.safe_load(REAL_MISTAKES.read_text())).print("Real mistakes: named")


if __name__ == "__main__":
    main()
