"""One student's way through one question."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache, partial

from backprop_tutor.errors import Unreadable
from backprop_tutor.marking.chains import false_link, refuse_anothers_label
from backprop_tutor.marking.choices import mark_choice, mark_order
from backprop_tutor.marking.diagnosis.conclusions import (
    MOST_ANSWERS_WEIGHED,
    Conclusions,
    diagnoses,
    weighed,
)
from backprop_tutor.marking.diagnosis.evidence import Evidence
from backprop_tutor.marking.diagnosis.hypotheses import Hypotheses
from backprop_tutor.marking.formulas import mark_formula, worked_out
from backprop_tutor.marking.keys import Key, typed_number
from backprop_tutor.marking.marks import Cause, Diagnosis, Mark
from backprop_tutor.marking.numbers import Earlier, NumberMarker, read_as
from backprop_tutor.marking.ties import best_at_a_tie
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.numbers import Value, is_short, sign
from backprop_tutor.notation.reading import Reading, read_numbers, read_typed_formula
from backprop_tutor.notation.spelling import links, visible
from backprop_tutor.questions.parts import ChoicePart, FormulaPart, NumberPart, OrderPart, Part
from backprop_tutor.questions.question import Question
from backprop_tutor.solver import mistakes
from backprop_tutor.solver.working import Values

_LONGEST_ECHO = 100
_PER_CENT = re.compile(r"(?i)%|per ?cent")
_SET_UP_RIGHTLY = Diagnosis.any_of(
    Cause(
        mistakes.ARITHMETIC_SLIP, "The line is set up rightly, and the slip is in working it out."
    )
)


def _with_diagnosis(mark: Mark, diagnosis: Diagnosis) -> Mark:
    """Returns the mark with it. After a line that is set up rightly, no rule is blamed."""
    is_of_the_pen = any(cause.mistake in mistakes.OF_THE_PEN for cause in diagnosis.named)
    if mark.diagnosis is _SET_UP_RIGHTLY and not is_of_the_pen:
        return mark
    return replace(mark, diagnosis=diagnosis) if mark.holds_a_slip else mark


@lru_cache(maxsize=64)
def _marker(question: Question, part: NumberPart, known: frozenset[str]) -> NumberMarker:
    return NumberMarker(question, part, known)


class Attempt:
    """Where it `asks_again`, an answer that is rounded too far is not held against the student.

    Where it `waits`, wrong numbers are not diagnosed until all the answers are in. Where it
    `probes`, earlier steps will be asked, so no time is spent on two mistakes that hide each other.
    """

    def __init__(
        self,
        question: Question,
        *,
        decimal_comma: bool = False,
        asks_again: bool = False,
        waits: bool = False,
        probes: bool = False,
    ) -> None:
        self.question = question
        self.known = question.supplied
        """The steps whose values the student has: supplied, answered or shown."""
        self._earlier = Earlier()
        self._by_own_formula: dict[Decimal, Value] = {}
        """For a right value, what the student's wrong formula for it comes to."""
        self._decimal_comma = decimal_comma
        self._asks_again = asks_again
        self._sent_back: Values = {}
        self._waits, self._probes = waits, probes
        self._script: dict[str, Evidence] = {}
        self._texts: dict[str, str] = {}
        self._shown: set[str] = set()
        """The mistakes that were seen in formulas."""
        self._last_weighed: tuple[object, Hypotheses] | None = None

    def answer(self, part: Part, text: str) -> Mark:
        """Marks the answer, and remembers it for the parts that build on it."""
        mark, evidence = self._marked(part, text)
        if self._asks_again and mark.verdict.is_too_rounded:
            self._sent_back = mark.values
        elif evidence:
            self._earlier.add(mark)
            self.known = self.known.union(mark.values)
            self._script[part.name], self._texts[part.name] = evidence, text
        if mark.verdict is Verdict.WRONG and isinstance(part, FormulaPart):
            self._carry_formula(part, text)
            self._shown.update(mark.mistakes)
        return self._diagnosed(part, mark, evidence)

    @property
    def right_cells(self) -> list[str]:
        return list(self._earlier.right)

    def marked_again(self, part: NumberPart) -> Mark:
        """An earlier answer, in the light of the steps that have been asked since."""
        mark, evidence = self._marked(part, self._texts[part.name])
        if evidence:
            self._script[part.name] = evidence
        return self._diagnosed(part, mark, evidence)

    def _diagnosed(self, part: Part, mark: Mark, evidence: Evidence | None) -> Mark:
        if self._waits or not evidence or not evidence.is_wrong:
            return mark
        diagnosis = Conclusions(self._weighed(part, evidence)).of(evidence)
        return _with_diagnosis(mark, diagnosis)

    def _weighed(self, part: Part, evidence: Evidence) -> Hypotheses:
        others = [other for name, other in self._script.items() if name != part.name]
        script, shown = [*others, evidence][-MOST_ANSWERS_WEIGHED:], frozenset(self._shown)
        # The search for a wrong line asks again about the answer that was just diagnosed.
        if not self._last_weighed or self._last_weighed[0] != (script, shown):
            hypotheses = weighed(script, shown, is_thorough=not self._probes)
            self._last_weighed = (script, shown), hypotheses
        return self._last_weighed[1]

    def hypotheses_about(self, part: NumberPart) -> tuple[Evidence, Hypotheses]:
        return self._script[part.name], self._weighed(part, self._script[part.name])

    def with_hindsight(self, marks: Mapping[str, Mark]) -> dict[str, Mark]:
        """The marks, by their parts' names, with every answer as evidence for every other."""
        found = dict(
            zip(self._script, diagnoses(list(self._script.values()), self._shown), strict=True)
        )
        return {
            name: _with_diagnosis(mark, found[name]) if name in found else mark
            for name, mark in marks.items()
        }

    def _carry_formula(self, part: FormulaPart, text: str) -> None:
        if (values := worked_out(self.question.working, part, text)) and all(map(sign, values)):
            self._by_own_formula[typed_number(values[0])] = values[1]

    def reveal(self, part: Part) -> None:
        if isinstance(part, NumberPart):
            self.known = self.known.union(part.quantity.cells)

    def mark(self, part: Part, text: str) -> Mark:
        return self._diagnosed(part, *self._marked(part, text))

    def _marked(self, part: Part, text: str) -> tuple[Mark, Evidence | None]:
        if not visible(text):
            return Mark(Verdict.BLANK), None
        try:
            if isinstance(part, ChoicePart):
                # After a wrong number that was never put right, the choice may only follow from it.
                mark, is_misled = mark_choice(part, text), self._waits and self._earlier.astray
                return replace(mark, diagnosis=Diagnosis()) if is_misled else mark, None
            if isinstance(part, OrderPart):
                return mark_order(part, text), None
            if isinstance(part, FormulaPart):
                return mark_formula(self.question.working, part, text), None
            return self._mark_numbers(part, text)
        except Unreadable as reason:
            return Mark(Verdict.UNREADABLE, note=f"{reason}."), None

    def work_ahead(self, part: Part) -> None:
        if isinstance(part, NumberPart):
            self._marker(part).work_ahead(self._earlier)

    def preview(self, part: Part, text: str) -> str:
        """How the text reads, with no hint of whether it is right. Raises Unreadable."""
        if isinstance(part, NumberPart):
            refuse_anothers_label(self.question.working, part, text)
            readings = self._readings(part, text)
            return " or ".join(read_as(one, self.question.style) for one in readings)
        if isinstance(part, FormulaPart):
            activation, notation = self.question.working.plan.activation, self.question.notation
            typed = read_typed_formula(text, part.symbols, activation, notation)
            return self.question.style.text(typed)
        mark = mark_choice(part, text) if isinstance(part, ChoicePart) else mark_order(part, text)
        return mark.read_as

    @property
    def _e_is_taken(self) -> bool:
        usual = (old for old, new in self.question.notation.renames if new == "e")
        return any(name in self.question.working for name in ("e", *usual))

    def _readings(self, part: NumberPart, text: str) -> Sequence[Reading]:
        question = self.question
        is_per_cent = "%" in text and _PER_CENT.search(f"{question.text} {question.prompt(part)}")
        return [
            reading
            for spelling in ([text, text.replace("%", "")] if is_per_cent else [text])
            for reading in read_numbers(
                spelling,
                part.quantity.shape,
                e_is_taken=self._e_is_taken,
                decimal_comma=self._decimal_comma,
            )
        ]

    def _marker(self, part: NumberPart) -> NumberMarker:
        return _marker(self.question, part, self.known.difference(part.quantity.cells))

    def _against(
        self, part: NumberPart, reading: Reading, is_repeated: bool, question: Question
    ) -> Mark:
        marker = _marker(question, part, self.known.difference(part.quantity.cells))
        return marker.mark(reading, self._earlier, is_repeated=is_repeated)

    def _mark_numbers(self, part: NumberPart, text: str) -> tuple[Mark, Evidence]:
        marker, sent_back = self._marker(part), self._sent_back
        marks, readings = [], self._readings(part, text)
        for reading in readings:
            is_repeated = sent_back == dict(zip(part.quantity.cells, reading.values, strict=True))
            mark = best_at_a_tie(self.question, partial(self._against, part, reading, is_repeated))
            marks.append(self._following_own_formula(mark))
        best = max(marks, key=lambda mark: mark.verdict.marks)
        if not best.verdict.is_right:
            refuse_anothers_label(self.question.working, part, text)
        if not best.verdict.marks:
            self._refuse_the_ambiguous(part, text, marks)
        remark = false_link(text, self.question.style) if "=" in text or "≈" in text else ""
        reading = readings[marks.index(best)]
        evidence = marker.evidence(reading, self._earlier, is_wrong=best.holds_a_slip)
        if best.holds_a_slip and self._is_set_up_rightly(part, text):
            best = replace(best, diagnosis=_SET_UP_RIGHTLY)
        return replace(best, remark=f"{best.remark} {remark}".strip()) if remark else best, evidence

    def _is_set_up_rightly(self, part: NumberPart, chain: str) -> bool:
        """As in z = 2*3 + 1 = 8, where the sum before the last link would have been right."""
        return any(self._marked(part, link)[0].verdict.is_right for link in links(chain)[:-1])

    def _refuse_the_ambiguous(self, part: NumberPart, text: str, marks: Sequence[Mark]) -> None:
        if "%" in text:
            if self._marked(part, text.replace("%", ""))[0].verdict.is_right:
                raise Unreadable("a % divides by 100; if you do not mean that, leave it out")
        # Where decimals are known to take a comma, thousands are only the benefit of the doubt.
        elif len(marks) > 1 and not (self._decimal_comma and not part.quantity.shape):
            ways = " or ".join(mark.read_as for mark in marks)
            if len(ways) > _LONGEST_ECHO:
                raise Unreadable(
                    "it can be read in two ways; use points in decimals, commas in lists"
                )
            raise Unreadable(f"it could be {ways}")

    def _following_own_formula(self, mark: Mark) -> Mark:
        if not self._by_own_formula or mark.verdict.is_right or len(mark.values) > 1:
            return mark
        ((name, typed),) = mark.values.items()
        key = self.question.working[name]
        own = self._by_own_formula.get(typed_number(key))
        if own is not None and Key.of(own, loose=not is_short(key)).accepts(typed_number(typed)):
            return replace(mark, verdict=Verdict.FOLLOW_THROUGH, note="")
        return mark
