"""The smaller steps that are asked when a student is lost, before the part itself comes back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import isclose

from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.marks import Mark
from backprop_tutor.notation.formula import Formula, Op, operands
from backprop_tutor.notation.numbers import Value, sign
from backprop_tutor.notation.operations import evaluate
from backprop_tutor.questions.parts import NumberPart, ask
from backprop_tutor.questions.question import Question
from backprop_tutor.questions.smaller_steps import nudge, split, with_easy_numbers
from backprop_tutor.session.result import Result
from backprop_tutor.solver.lines import line_with, without_its_value
from backprop_tutor.solver.working import Working

_MOST_ENTRIES_ASKED = 4
_AS_THE_NUDGE_HAS_IT = 0.006
_LAST = "Ask once more, and I will do it for you."
_LET_ME_ADD_UP = "You may type the sum as it stands, with * for ×, and I will work it out."


@dataclass
class _Goal:
    part: NumberPart
    is_split: bool = False
    together: Formula | None = None
    estimate: Value | None = None
    """What a nudge gave."""
    last_words: Iterator[str] | None = None


class Detour:
    """Its goals are a stack. The last is asked now, and the first is the question's own part."""

    def __init__(self, question: Question, part: NumberPart, known: frozenset[str]) -> None:
        self.question, self.known = question, known
        self._goals = [_Goal(part)]

    @property
    def is_asking(self) -> bool:
        return len(self._goals) > 1

    @property
    def part(self) -> NumberPart:
        return self._goals[-1].part

    @property
    def attempt(self) -> Attempt:
        """By someone who has the right value of every step so far."""
        attempt = Attempt(self.question, asks_again=True)
        attempt.known = self.known
        return attempt

    @property
    def estimate(self) -> Value | None:
        return self._goals[-1].estimate

    def marked(self, typed: str) -> Result:
        return Result(self.part, typed.strip(), self.attempt.mark(self.part, typed))

    def go_smaller(self) -> str:
        """What to say, or nothing if all has been said. The part that is asked may change."""
        goal, working = self._goals[-1], self.question.working
        first, *others = cells = goal.part.quantity.cells
        was_split, goal.is_split = goal.is_split, True
        if entries := [cell for cell in cells if others and cell not in self.known]:
            self._ask(entries[:_MOST_ENTRIES_ASKED])
            whole = working.notation.label(goal.part.name)
            return f"Take {whole} an entry at a time, or give it whole when you can."
        if others:
            return ""
        if not was_split and (pieces := split(working, first, self.known)):
            goal.together = pieces.together
            goal.is_split = pieces.together != working.steps[first].formula
            self.question = replace(self.question, working=pieces.working)
            self._ask(pieces.pieces)
            return pieces.words
        goal.last_words = goal.last_words or self._as_small_as_it_gets(goal, first)
        return next(goal.last_words, "")

    def _ask(self, names: Sequence[str]) -> None:
        self._goals += [_Goal(ask(name)) for name in reversed(names)]

    def _as_small_as_it_gets(self, goal: _Goal, name: str) -> Iterator[str]:
        working = self.question.working
        why = working.filled(working.steps[name].why)
        formula = goal.together or working.steps[name].formula
        if found := nudge(working, name):
            goal.estimate = found.estimate
            yield f"{found.words}\nTo get it exactly: {why}"
        line = without_its_value(line_with(working, name, formula)) if formula.names else ""
        is_a_sum = isinstance(formula, Op) and bool(formula.names)
        advice = f"{_sign_rule(working, formula)} {_LET_ME_ADD_UP}".strip() if is_a_sum else ""
        example = with_easy_numbers(working, name, formula)
        yield "\n".join(
            filter(None, ("" if found else why, line, advice, "" if example else _LAST))
        )
        if example:
            yield f"{example}\nNow do the same with yours. {_LAST}"

    def is_the_estimate(self, mark: Mark) -> bool:
        """A wrong answer that only repeats what the nudge gave is asked for again."""
        estimate, typed = self.estimate, [*mark.values.values()]
        is_near = estimate and typed and isclose(typed[0], estimate, rel_tol=_AS_THE_NUDGE_HAS_IT)
        return bool(is_near) and not mark.verdict.is_right

    def settle(self) -> None:
        """Its right value has been given or shown."""
        self.known = self.known.union(self.part.quantity.cells)
        while self.is_asking and self.known.issuperset(self.part.quantity.cells):
            self._goals.pop()

    def back_to_it(self) -> str:
        """How the pieces that are done make up what is asked now, if they do."""
        goal = self._goals[-1]
        if goal.part.quantity.shape:
            is_done = self.known.issuperset(goal.part.quantity.cells)
            return (
                "Now put the entries together." if is_done else "The other entries go the same way."
            )
        if not goal.together:
            return ""
        line = line_with(self.question.working, goal.part.quantity.cells[0], goal.together)
        return f"Now put it together: {without_its_value(line)}"


def _sign_rule(working: Working, formula: Formula) -> str:
    def is_negative(part: Formula) -> bool:
        return sign(evaluate(part, working.values)) < 0

    if sum(map(is_negative, operands(formula, "*"))) == 2:
        return "A negative times a negative is positive."
    taken_away = (term for term in operands(formula, "+")[1:] if operands(term, "neg") != (term,))
    if any(is_negative(operands(term, "neg")[0]) for term in taken_away):
        return "Taking away a negative number is adding."
    return ""
