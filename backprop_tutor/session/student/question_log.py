"""Turning the results of one question into lines of the history."""

import uuid
from collections.abc import Sequence
from math import factorial

from backprop_tutor.marking.fairness import Audit
from backprop_tutor.marking.marks import Cause
from backprop_tutor.questions.parts import ChoicePart, OrderPart, Part
from backprop_tutor.questions.question import Question
from backprop_tutor.session.result import Result
from backprop_tutor.session.student.answers import PROBE, SHOWN, SKIPPED, Answer
from backprop_tutor.session.student.record_keeper import RecordKeeper
from backprop_tutor.session.student.recorded_words import as_recorded

_LONGEST_TEXT_KEPT = 200


class QuestionLog:
    def __init__(self, question: Question, records: RecordKeeper, id: str = "") -> None:
        self._question, self._records = question, records
        self._id = id or uuid.uuid4().hex[:16]
        self._audit = Audit(question)

    def mistakes_tested(self) -> tuple[str, ...]:
        """The usual ones, and those of the student's own habits that would show here."""
        if not self._question.kind:
            return ()
        own = filter(self._audit.would_show, self._records.learner.habits)
        return tuple(dict.fromkeys([*(mistake.id for mistake in self._audit.tested()), *own]))

    def record(
        self,
        result: Result,
        mode: str,
        named: Sequence[Cause] = (),
        hints: int = 0,
        *,
        is_skipped: bool = False,
    ) -> None:
        question, part = self._question, result.part
        is_last = is_skipped or (mode != PROBE and part is question.parts[-1])
        self._records.record(
            Answer(
                time=self._records.clock(),
                question=self._id,
                topic=question.topic,
                level=question.level,
                kind=question.kind,
                part=part.name,
                skill=question.skill(part),
                verdict=SKIPPED if is_skipped else str(result.verdict or SHOWN),
                typed=result.typed[:_LONGEST_TEXT_KEPT],
                mode=mode,
                hints=hints,
                guess=_chance_of_guessing(part),
                mistakes={cause.mistake.id: as_recorded(cause.mistake) for cause in named},
                is_last=is_last,
                tested=self.mistakes_tested() if is_last else (),
            )
        )

    def take_back(self, part: Part) -> None:
        self._records.take_back(self._id, part.name)


def _chance_of_guessing(part: Part) -> float:
    if isinstance(part, ChoicePart):
        return min(0.5, 1 / len(part.options))
    if isinstance(part, OrderPart):
        return min(0.5, len(part.orders) / factorial(len(part.lines)))
    return 0.0
