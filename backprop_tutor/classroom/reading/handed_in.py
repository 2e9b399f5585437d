"""From a hand-in file to a submission, if it answers the very questions that it is marked on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from backprop_tutor.banks.sets.fingerprints import fingerprint_of
from backprop_tutor.banks.sets.hand_ins import HandIn, read_hand_in
from backprop_tutor.banks.sets.students import Student
from backprop_tutor.classroom.notices import Notices
from backprop_tutor.classroom.reading.headings import STUDENT, heading
from backprop_tutor.classroom.reading.timestamps import Timestamp
from backprop_tutor.classroom.rosters import Roster
from backprop_tutor.classroom.submissions import Submission
from backprop_tutor.classroom.versions import Papers
from backprop_tutor.errors import TutorError


class HandInReader:
    def __init__(self, papers: Papers, roster: Roster | None, notices: Notices) -> None:
        self._papers, self._roster, self._notices = papers, roster, notices
        self._fingerprints = cache(lambda version: list(map(fingerprint_of, papers[version])))
        self._first_named: dict[bytes, str] = {}

    def submissions(self, name: str, data: bytes) -> list[Submission]:
        """One, unless the file is a copy of another. Raises where it is nobody's."""
        hand_in = read_hand_in(name, data)
        if (first := self._first_named.setdefault(hand_in.as_bytes(), name)) != name:
            self._notices.not_marked.append(f"{name} is a copy of {first}.")
            return []
        typed = " ".join(hand_in.student[:200].split())
        student = Student(typed, identity={STUDENT: typed}, ids={"typed": typed})
        versions = list(self._papers)
        if self._roster:
            try:
                versions = [self._roster.place_of(student) + 1]
            except TutorError as error:
                raise TutorError(f"{name}: {error}.") from None
        submission = Submission(student, name, {}, versions[0], is_checked=True)
        for version in versions:
            if (answers := self._answers(hand_in, version)) is not None:
                if not hand_in.is_finished:
                    message = "this paper was not finished. It is marked as it stands."
                    self._notices.add(name, message)
                time = Timestamp(hand_in.time[:60], day_first=False)
                return [replace(submission, answers=answers, version=version, time=time)]
        why = (
            f"{name} answers other questions than this set has for {typed[:60]}. It is from "
            f"another handout of '{hand_in.title[:60]}', or the set has changed since."
        )
        if not self._roster:
            raise TutorError(why)
        self._notices.not_marked.append(why)
        return [replace(submission, is_set_aside=True)]

    def _answers(self, hand_in: HandIn, version: int) -> Mapping[str, Sequence[str]] | None:
        """The set may have been narrowed to some of the questions that were sat."""
        sat, answers = iter(hand_in.questions), {}
        for question, wanted in zip(
            self._papers[version], self._fingerprints(version), strict=True
        ):
            found = next((one for one in sat if one.fingerprint == wanted), None)
            if found is None or len(found.answers) > len(question.parts):
                return None
            for at, part in enumerate(question.parts):
                answers[heading(question, part)] = list(filter(None, found.answers[at : at + 1]))
        return answers
