"""Gathering a class's submissions from all its files, each with the paper that was sat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from backprop_tutor.classroom.answer_files import tables_at
from backprop_tutor.classroom.headings import heading
from backprop_tutor.classroom.notices import Notices, listing
from backprop_tutor.classroom.resubmissions import one_for_each_student
from backprop_tutor.classroom.submissions import Submission
from backprop_tutor.classroom.table_reader import NoAnswers, TableReader, Told
from backprop_tutor.classroom.versions import UNNUMBERED, Papers
from backprop_tutor.errors import TutorError

MOST_ANSWERS = 2_000_000


@dataclass(frozen=True)
class Collected:
    papers: Papers
    submissions: Sequence[Submission]
    """Each has an entry for every part that any file has."""
    headings: Sequence[str]
    """One for each part, whether or not a file has it."""
    notices: Notices

    @property
    def questions_to_mark(self) -> int:
        return sum(len(self.papers[submission.version]) for submission in self.submissions)


def collect(paths: Sequence[Path], papers: Papers, told: Told) -> Collected:
    notices = Notices()
    reader = TableReader(papers, told, notices)
    parts = (heading(q, part) for paper in papers.values() for q in paper for part in q.parts)
    headings = list(dict.fromkeys(parts))
    read: list[Submission] = []
    for path in paths:
        for submissions in _read(path, reader, notices):
            read += submissions
            if (size := len(read) * len(headings)) > MOST_ANSWERS:
                limit = f"the limit of {MOST_ANSWERS:,}"
                raise TutorError(f"{path} makes {size:,} answers, over {limit}. Split it up.")
    papers = _papers_sat(papers, read)
    read = [replace(one, version=one.version or min(papers)) for one in read]
    found = {name for submission in read for name in submission.answers}
    if missing := [name for name in headings if name not in found]:
        where = listing([str(path) for path in paths], 3)
        notices.add(where, f"no column for {listing(missing)}, so left out of the scores.")
    asked = [name for name in headings if name in found]
    whole = [_with_blanks(one, asked, notices) for one in one_for_each_student(read, notices)]
    return Collected(papers, whole, headings, notices)


def _read(path: Path, reader: TableReader, notices: Notices) -> Iterator[list[Submission]]:
    refusals, has_answers = [], False
    for table in tables_at(path, reader.likeness, notices):
        try:
            yield reader.submissions(table)
            has_answers = True
        except NoAnswers as refusal:
            refusals.append(refusal)
    if not has_answers:
        nothing = TutorError(f"{path} holds no CSV file or workbook. Give the class's answers.")
        raise next(iter(refusals), nothing)
    for reason in refusals:
        notices.add("Passed over", str(reason), "passed over")


def _with_blanks(submission: Submission, asked: Sequence[str], notices: Notices) -> Submission:
    if not (lacking := [name for name in asked if name not in submission.answers]):
        return submission
    message = f"this student's file has no column for {listing(lacking)}, so they count as blank."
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
