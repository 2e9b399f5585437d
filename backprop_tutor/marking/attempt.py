"""One student's way through one question."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

from backprop_tutor.marking.formulas import mark_formula, worked_out
from backprop_tutor.marking.letters import mark_choice, mark_order
from backprop_tutor.marking.marks import Mark, Verdict
from backprop_tutor.marking.numbers import NumberMarker, read_as
from backprop_tutor.marking.outcomes import WrongOutcome
from backprop_tutor.marking.precision import Target, typed_number
from backprop_tutor.notation.grammar import Unreadable
from backprop_tutor.notation.numbers import Value, is_short, sign
from backprop_tutor.notation.printing import PLAIN
from backprop_tutor.notation.reading import Reading, read_numbers, read_typed_formula
from backprop_tutor.notation.spelling import visible
from backprop_tutor.questions.parts import ChoicePart, FormulaPart, NumberPart, OrderPart, Part
from backprop_tutor.questions.question import Question

_LONGEST_ECHO = 100


@lru_cache(maxsize=4096)
def _marker(question: Question, part: NumberPart, known: frozenset[str]) -> NumberMarker:
    return NumberMarker(question, part, known)


class Attempt:
    def __init__(self, question: Question, *, decimal_comma: bool = False) -> None:
        self.question = question
        self.known = question.supplied
        """The steps whose values the student has: supplied, answered or shown."""
        self._right: dict[str, Value] = {}
        self._wrong: dict[str, Value] = {}
        self._by_own_formula: dict[Decimal, Value] = {}
        """For a right value, what the student's wrong formula for it comes to."""
        self._decimal_comma = decimal_comma

    def answer(self, part: Part, text: str) -> Mark:
        """Marks the answer, and remembers it for the parts that build on it."""
        mark = self.mark(part, text)
        if mark.values and not mark.verdict.asks_again:
            own = self._right if mark.verdict is Verdict.CORRECT else self._wrong
            own.update(mark.values)
            self.known = self.known.union(mark.values)
        if mark.verdict is Verdict.WRONG and isinstance(part, FormulaPart):
            self._carry_formula(part, text)
        return mark

    def _carry_formula(self, part: FormulaPart, text: str) -> None:
        if (values := worked_out(self.question.working, part, text)) and all(map(sign, values)):
            self._by_own_formula[typed_number(values[0])] = values[1]

    def reveal(self, part: Part) -> None:
        if isinstance(part, NumberPart):
            self.known = self.known.union(part.quantity.cells)

    def mark(self, part: Part, text: str) -> Mark:
        if not visible(text):
            return Mark(Verdict.BLANK)
        try:
            if isinstance(part, ChoicePart):
                return mark_choice(part, text)
            if isinstance(part, OrderPart):
                return mark_order(part, text)
            if isinstance(part, FormulaPart):
                return mark_formula(self.question.working, part, text)
            return self._mark_numbers(part, text)
        except Unreadable as reason:
            return Mark(Verdict.UNREADABLE, note=f"{reason}.")

    def work_ahead(self, part: Part) -> None:
        if isinstance(part, NumberPart):
            self._marker(part).work_ahead(self._right, self._wrong)

    def preview(self, part: Part, text: str) -> str:
        """How the text reads, with no hint of whether it is right. Raises Unreadable."""
        if isinstance(part, NumberPart):
            return " or ".join(map(read_as, self._readings(part, text)))
        if isinstance(part, FormulaPart):
            return PLAIN.text(read_typed_formula(text, part.symbols))
        mark = mark_choice(part, text) if isinstance(part, ChoicePart) else mark_order(part, text)
        return mark.read_as

    def _readings(self, part: NumberPart, text: str) -> Sequence[Reading]:
        return read_numbers(
            text,
            part.quantity.shape,
            e_is_taken="e" in self.question.working,
            decimal_comma=self._decimal_comma,
        )

    def _marker(self, part: NumberPart) -> NumberMarker:
        return _marker(self.question, part, self.known.difference(part.quantity.cells))

    def _mark_numbers(self, part: NumberPart, text: str) -> Mark:
        marker = self._marker(part)
        marks = [marker.mark(one, self._right, self._wrong) for one in self._readings(part, text)]
        marks = [self._following_own_formula(mark) for mark in marks]
        if marks[0].verdict is Verdict.WRONG and "%" in text:
            self._check_per_cent(part, text)
        for mark in marks:
            if mark.verdict.earns_credit:
                return mark
        # Where decimals are known to take a comma, thousands are only the benefit of the doubt.
        if len(marks) == 1 or (self._decimal_comma and not part.quantity.shape):
            return marks[0]
        ways = " or ".join(mark.read_as for mark in marks)
        if len(ways) > _LONGEST_ECHO:
            raise Unreadable("it can be read in two ways; use points in decimals, commas in lists")
        raise Unreadable(f"it could be {ways}")

    def _following_own_formula(self, mark: Mark) -> Mark:
        if not self._by_own_formula or mark.verdict is not Verdict.WRONG or len(mark.values) > 1:
            return mark
        ((name, typed),) = mark.values.items()
        key = self.question.working[name]
        own = self._by_own_formula.get(typed_number(key))
        if own is not None and Target.of(own, loose=not is_short(key)).accepts(typed_number(typed)):
            return replace(mark, verdict=Verdict.FOLLOW_THROUGH, causes=())
        return mark

    def _check_per_cent(self, part: NumberPart, text: str) -> None:
        """A key of 25 may be a percentage, and then 25% is not a wrong answer."""
        if self.mark(part, text.replace("%", "")).verdict.earns_credit:
            raise Unreadable("a % divides by 100; if you do not mean that, leave it out")

    def fitting(self, part: NumberPart, mark: Mark) -> list[WrongOutcome]:
        """Every way that a wrong rule leads to a marked answer, in the light of all known now."""
        typed = [typed_number(value) for value in mark.values.values()]
        return self._marker(part).fitting(typed, self._right, self._wrong)
