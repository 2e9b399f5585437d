"""Marking every script of a class."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from backprop_tutor.classroom.columns import heading
from backprop_tutor.classroom.scripts import Script, Sheet
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.marks import Mark, Verdict
from backprop_tutor.notation.numbers import as_decimal, to_figures
from backprop_tutor.questions.parts import NumberPart, Part
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.steps import Mistake
from backprop_tutor.solver.working import USUAL_FIGURES

_DATE = re.compile(
    r"(?:[0-9]{1,2}([/.-])[0-9]{1,2}\1(?:[0-9]{2}|20[0-9]{2})"
    r"|20[0-9]{2}([/.-])[0-9]{1,2}\2[0-9]{1,2})(?:[ T][0-9:]{4,8})?"
    r"|[0-9]{1,2}[-/.] ?[^\W\d]{3,5}\.?(?:[- ][0-9]{2,4})?|[^\W\d]{3,5}[-/ ][0-9]{1,4}"
)
_MADE_A_DATE = "a spreadsheet seems to have made it a date. Put back what the student typed."
_MADE_AN_ERROR = "a spreadsheet took it for a formula. Put back what the student typed."


class Marked(NamedTuple):
    question: Question
    part: Part
    typed: str
    verdict: Verdict
    mistakes: tuple[Mistake, ...]
    """Each one explains the answer. With several, it does not show which was made."""
    note: str
    unexplained: tuple[Decimal, ...] = ()
    """A wrong answer's numbers, to three figures, if no mistake leads to them."""

    @property
    def heading(self) -> str:
        return heading(self.question, self.part)


@dataclass(frozen=True)
class Result:
    script: Script
    marks: list[Marked] = field(default_factory=list)

    @cached_property
    def counted(self) -> list[Marked]:
        """A part that has no column is nobody's loss."""
        return [marked for marked in self.marks if marked.heading in self.script.answers]

    @property
    def score(self) -> int:
        return sum(marked.verdict.earns_credit for marked in self.marks)


def mark_class(
    sheet: Sheet, after_each_question: Callable[[], None] = lambda: None
) -> list[Result]:
    results = [Result(script) for script in sheet.scripts]
    for variant, paper in sheet.papers.items():
        sitting = [result for result in results if result.script.variant == variant]
        # Question by question, since the class shares what is worked out for each.
        for question in paper:
            _mark_question(question, sitting, sheet.decimal_comma)
            after_each_question()
    return results


def _mark_question(question: Question, results: Sequence[Result], decimal_comma: bool) -> None:
    headings = [heading(question, part) for part in question.parts]
    already: dict[object, list[Marked]] = {}
    for result in results:
        script = result.script
        answers = tuple(tuple(script.answers.get(name, ())) for name in headings)
        if (answers, script.doubt) not in already:
            attempt = Attempt(question, decimal_comma=decimal_comma)
            already[answers, script.doubt] = [
                _marked(attempt, part, cells, script.doubt)
                for part, cells in zip(question.parts, answers, strict=True)
            ]
        result.marks.extend(already[answers, script.doubt])


def _marked(attempt: Attempt, part: Part, cells: Sequence[str], doubt: str) -> Marked:
    typed = " | ".join(cells)
    reason = _spoilt(part, typed) or (doubt and f"{doubt}.")
    if len(cells) > 1:
        mark = Mark(Verdict.UNREADABLE, note="its columns hold different answers. Keep one.")
    elif typed and reason and not attempt.mark(part, typed).verdict.earns_credit:
        mark = Mark(Verdict.UNREADABLE, note=reason)
    else:
        mark = attempt.answer(part, typed)
    mistakes = tuple(cause.mistake for cause in mark.causes)
    numbers = mark.values.values() if mark.verdict is Verdict.WRONG and not mistakes else ()
    unexplained = tuple(to_figures(as_decimal(number), USUAL_FIGURES) for number in numbers)
    return Marked(attempt.question, part, typed, mark.verdict, mistakes, mark.note, unexplained)


def _spoilt(part: Part, typed: str) -> str:
    """1/3 saved as 01/03/2027 still reads as a number, but it is not the student's."""
    if typed.startswith(("#", "Err:")):
        return _MADE_AN_ERROR
    if not isinstance(part, NumberPart):
        return ""
    if re.fullmatch(r"\([0-9.,]+\)", typed) and not part.quantity.shape:
        return "a spreadsheet may have put brackets for a minus sign. Write it plainly."
    return _MADE_A_DATE if _DATE.fullmatch(typed) else ""
