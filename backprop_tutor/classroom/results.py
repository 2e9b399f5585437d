"""Marking every submission of a class."""

import gc
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from backprop_tutor.classroom.collecting import Collected
from backprop_tutor.classroom.reading.headings import heading
from backprop_tutor.classroom.reading.spoilt_cells import says_nothing, spoilt
from backprop_tutor.classroom.submissions import Submission
from backprop_tutor.classroom.version_keys import Rough, VersionKeys, rough
from backprop_tutor.marking.attempt import Attempt
from backprop_tutor.marking.marks import Diagnosis, Mark, earned
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.questions.parts import Part
from backprop_tutor.questions.question import Question
from backprop_tutor.solver.mistakes import OF_THE_PEN

_QUESTIONS_BETWEEN_COLLECTIONS = 200
_CURE = "Its answers that earn no credit count as unreadable. Mend the row, and mark again."


class Marked(NamedTuple):
    question: Question
    part: Part
    heading: str
    typed: str
    read_as: str
    verdict: Verdict
    diagnosis: Diagnosis
    note: str
    remark: str
    earned: Fraction
    unexplained: Rough
    """A wrong answer's numbers, to three figures, if no mistake leads to them."""

    @property
    def worth(self) -> Fraction:
        return self.part.marks


@dataclass(frozen=True)
class StudentResult:
    submission: Submission
    marks: list[Marked] = field(default_factory=list)

    @cached_property
    def counted(self) -> list[Marked]:
        """A part that has no column is nobody's loss."""
        return [marked for marked in self.marks if marked.heading in self.submission.answers]

    @cached_property
    def score(self) -> Fraction:
        return sum((marked.earned for marked in self.counted), Fraction())

    @cached_property
    def out_of(self) -> Fraction:
        return sum((marked.worth for marked in self.counted), Fraction())

    @cached_property
    def is_blank(self) -> bool:
        return all(marked.verdict is Verdict.BLANK for marked in self.marks)


def mark_class(
    collected: Collected, after_each_question: Callable[[], None] = lambda: None
) -> list[StudentResult]:
    results = [StudentResult(submission) for submission in collected.submissions]
    by_version = defaultdict(list)
    for result in results:
        by_version[result.submission.version].append(result)
    # Question by question, since students and versions share what is worked out for each.
    asked = (
        (question, sitting)
        for position in range(max(map(len, collected.papers.values())))
        for version, sitting in by_version.items()
        for question in collected.papers[version][position : position + 1]
    )
    for count, (question, sitting) in enumerate(asked, 1):
        _mark_question(question, sitting, after_each_question)
        if count % _QUESTIONS_BETWEEN_COLLECTIONS == 0:
            gc.collect()  # A diagnosis leaves cycles, which are too old for the usual collections.
            gc.freeze()  # What is left is mostly marks, which need not be scanned again.
    if len(collected.papers) > 1 and not all(
        s.is_checked or s.is_empty for s in collected.submissions
    ):
        keys = VersionKeys(collected.papers)
        results = [_doubted(result, keys, collected) for result in results]
    for submission in (result.submission for result in results if not result.is_blank):
        if submission.doubt:
            collected.notices.add(submission.place, f"{submission.doubt}. {_CURE}", "doubt")
    return results


def _doubted(result: StudentResult, keys: VersionKeys, collected: Collected) -> StudentResult:
    """Marked again and flagged, if its answers are another version's."""
    submission = result.submission
    missed = {m.heading: m.typed for m in result.marks if m.verdict is not Verdict.CORRECT}
    if submission.is_checked or not (version := keys.better_fit(submission, missed)):
        return result
    paper = f"version {version}"
    if collected.roster:
        paper = f"the paper of {collected.roster.students[version - 1].in_full}"
    doubted = StudentResult(replace(submission, doubt=f"these answers fit {paper}"))
    for question in collected.papers[submission.version]:
        _mark_question(question, [doubted], lambda: None)
    return doubted


def _mark_question(
    question: Question, results: Sequence[StudentResult], done: Callable[[], None]
) -> None:
    headings = [heading(question, part) for part in question.parts]
    already: dict[object, list[Marked]] = {}
    for result in results:
        submission = result.submission
        answers = tuple(tuple(submission.answers.get(name, ())) for name in headings)
        key = answers, submission.doubt, submission.decimal_comma
        if key not in already:
            attempt = Attempt(question, decimal_comma=submission.decimal_comma, waits=True)
            given = list(zip(question.parts, headings, answers, strict=True))
            marks = attempt.with_hindsight(
                {p.name: _mark(attempt, p, cells, submission.doubt) for p, _, cells in given}
            )
            already[key] = [
                _marked(question, p, name, " | ".join(cells), marks[p.name])
                for p, name, cells in given
            ]
        result.marks.extend(already[key])
        done()


def _mark(attempt: Attempt, part: Part, cells: Sequence[str], doubt: str) -> Mark:
    typed = " | ".join(cells)
    if len(cells) > 1:
        mark = Mark(Verdict.UNREADABLE, note="its columns hold different answers. Keep one.")
    elif says_nothing(typed) and not attempt.mark(part, typed).read_as:
        mark = Mark(Verdict.BLANK)
    elif typed and (reason := spoilt(attempt, part, typed) or (doubt and f"{doubt}.")):
        has_credit = attempt.mark(part, typed).verdict.is_right
        mark = attempt.answer(part, typed) if has_credit else Mark(Verdict.UNREADABLE, note=reason)
    else:
        mark = attempt.answer(part, typed)
    return mark


def _marked(question: Question, part: Part, name: str, typed: str, mark: Mark) -> Marked:
    """Three students who make one slip of the pen have more likely found a wrong key."""
    is_explained = any(cause.mistake not in OF_THE_PEN for cause in mark.diagnosis.causes)
    numbers = mark.values.values() if mark.verdict is Verdict.WRONG and not is_explained else ()
    said = mark.verdict, mark.diagnosis, mark.note, mark.remark, earned(part, mark)
    return Marked(question, part, name, typed, mark.read_as, *said, rough(numbers))
