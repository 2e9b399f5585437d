"""Gathering a class's submissions from all its files, each with the paper that was sat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from backprop_tutor.banks.sets.hand_ins import is_a_hand_in
from backprop_tutor.classroom.notices import Notices, listing
from backprop_tutor.classroom.reading.answer_files import files_at, tables_in
from backprop_tutor.classroom.reading.handed_in import HandInReader
from backprop_tutor.classroom.reading.headings import heading
from backprop_tutor.classroom.reading.table_reader import NoAnswers, TableReader, Told
from backprop_tutor.classroom.resubmissions import one_for_each_student
from backprop_tutor.classroom.rosters import Roster
from backprop_tutor.classroom.submissions import Submission
from backprop_tutor.classroom.versions import UNNUMBERED, Papers
from backprop_tutor.errors import TutorError

MOST_ANSWERS = 2_000_000

_MOST_REASONS = 5


@dataclass(frozen=True)
class Collected:
    papers: Papers
    submissions: Sequence[Submission]
    """Each has an entry for every part that any file has."""
    headings: Sequence[str]
    """One for each part, whether or not a file has it."""
    notices: Notices
    roster: Roster | None
    """With one, version 1 is the first student's paper, and so on."""

    @property
    def questions_to_mark(self) -> int:
        return sum(len(self.papers[submission.version]) for submission in self.submissions)


def collect(
    paths: Sequence[Path], papers: Papers, told: Told, roster: Roster | None = None
) -> Collected:
    notices = Notices()
    reader = _Reader(papers, told, roster, notices)
    parts = (heading(q, part) for paper in papers.values() for q in paper for part in q.parts)
    headings = list(dict.fromkeys(parts))
    read: list[Submission] = []
    for path in paths:
        for submissions in reader.read(path, is_alone=len(paths) == 1):
            read += submissions
            if (size := len(read) * len(headings)) > MOST_ANSWERS:
                limit = f"the limit of {MOST_ANSWERS:,}"
                raise TutorError(f"{path} makes {size:,} answers, over {limit}. Split it up.")
    if roster:
        read = list(_on_the_roster(read, roster, notices))
    where = listing([str(path) for path in paths], 3)
    if all(submission.is_set_aside for submission in read):
        nothing = f"Nothing in {where} can be marked. Give the class's answers to this set."
        raise TutorError("\n".join([*notices.not_marked[:_MOST_REASONS], nothing]))
    papers = _papers_sat(papers, read)
    read = [replace(one, version=one.version or min(papers)) for one in read]
    found = {name for submission in read for name in submission.answers}
    if missing := [name for name in headings if name not in found]:
        notices.add(where, f"no column for {listing(missing)}, so left out of the scores.")
    asked = [name for name in headings if name in found]
    if roster:
        read = _with_the_absent(read, roster)
    whole = [_with_blanks(one, asked, notices) for one in one_for_each_student(read, notices)]
    return Collected(papers, whole, headings, notices, roster)


class _Reader:
    def __init__(self, papers: Papers, told: Told, roster: Roster | None, notices: Notices) -> None:
        self._tables = TableReader(papers, told, notices, has_roster=bool(roster))
        self._hand_ins = HandInReader(papers, roster, notices)
        self._notices, self._has_roster = notices, bool(roster)

    def read(self, path: Path, *, is_alone: bool) -> Iterator[list[Submission]]:
        """What one student sent must not stop the class from being marked."""
        files = list(files_at(path, self._notices, goes_on=True))
        from_students = any(is_a_hand_in(data) for _, data in files) or (
            self._has_roster and (len(files) > 1 or not is_alone)
        )
        refusals, has_answers = list[TutorError](), False
        for name, data in files:
            try:
                for submissions in self._in_file(name, data, refusals):
                    has_answers = True
                    yield submissions
            except TutorError as error:
                if not from_students:
                    raise
                refusals.append(error)
        if not (has_answers or from_students):
            nothing = f"{path} holds no hand-in file, CSV or workbook. Give the class's answers."
            raise next(
                iter(refusals), TutorError("\n".join([*self._notices.not_marked[:1], nothing]))
            )
        self._notices.not_marked += map(str, refusals)

    def _in_file(
        self, name: str, data: bytes, refusals: list[TutorError]
    ) -> Iterator[list[Submission]]:
        if is_a_hand_in(data):
            yield self._hand_ins.submissions(name, data)
            return
        for table in tables_in(name, data, self._tables.likeness):
            try:
                yield self._tables.submissions(table)
            except NoAnswers as refusal:
                refusals.append(refusal)


def _on_the_roster(
    submissions: Sequence[Submission], roster: Roster, notices: Notices
) -> Iterator[Submission]:
    for submission in submissions:
        try:
            at = roster.place_of(submission.student)
            yield replace(submission, student=roster.students[at], version=at + 1)
        except TutorError as error:
            notices.not_marked.append(f"{submission.place}: {error}.")


def _with_the_absent(submissions: Sequence[Submission], roster: Roster) -> list[Submission]:
    """In the roster's order."""
    present = {submission.version for submission in submissions}
    numbered = enumerate(roster.students, 1)
    absent = [Submission(student, "", {}, at) for at, student in numbered if at not in present]
    return sorted([*submissions, *absent], key=lambda submission: submission.version)


def _with_blanks(submission: Submission, asked: Sequence[str], notices: Notices) -> Submission:
    if not (lacking := [name for name in asked if name not in submission.answers]):
        return submission
    if submission.answers:
        message = (
            f"this student's file has no column for {listing(lacking)}, so they count as blank."
        )
        notices.add(submission.place, message, "lacking")
    return replace(submission, answers={**submission.answers, **dict.fromkeys(lacking, ())})


def _papers_sat(papers: Papers, submissions: Sequence[Submission]) -> Papers:
    """A set that is not numbered is the version that the first row names."""
    named = [submission for submission in submissions if submission.version]
    if UNNUMBERED in papers and named:
        papers = {named[0].version: papers[UNNUMBERED]}
    for submission in named:
        if submission.version not in papers:
            raise TutorError(
                f"{submission.place}: this student sat version {submission.version}, and no set "
                "given is that version. Give the set of every version, as in: "
                "mark week4-v*.yaml answers.csv"
            )
    return papers
