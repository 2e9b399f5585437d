"""export, where each student has a paper of their own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from backprop_tutor.banks.bank import Bank
from backprop_tutor.banks.notations import notation_data
from backprop_tutor.banks.sets.class_set import ClassSet
from backprop_tutor.banks.sets.students import Student, alias
from backprop_tutor.classroom.notices import Notices, listing
from backprop_tutor.classroom.rosters import read_roster, with_id
from backprop_tutor.errors import TutorError
from backprop_tutor.exports.class_job import ClassJob, Owned, fresh_papers, frozen_papers, layout_of
from backprop_tutor.exports.file_names import in_brief
from backprop_tutor.exports.formats import Format, set_paths
from backprop_tutor.files import refuse_the_source, refuse_to_overwrite
from backprop_tutor.terminal.console import report
from backprop_tutor.terminal.stages import stages_shown

_AFRESH = "To draw every paper afresh, add --force; what was handed out may then not be marked."


class ClassExport:
    def __init__(
        self,
        format: Format,
        output: Path | None,
        sources: Sequence[Path | None],
        *,
        with_answers: bool,
        force: bool,
    ) -> None:
        if format.holds_every_version:
            raise TutorError(
                f"{format.name.title()} cannot give a paper to a named student. Export the bank "
                "with --variants, and it will share out the versions."
            )
        if output is None or output.is_dir():
            raise TutorError(f"Name a file for the class's papers, as in -o week4{format.suffix}.")
        self._format, self._output, self._sources = format, output, sources
        self._with_answers, self._force = with_answers, force
        self._is_a_set = format.name == "yaml" and with_answers

    def from_set(
        self, class_set: ClassSet, student: str | None, detailed: Callable[[Bank], Bank]
    ) -> None:
        papers = frozen_papers(class_set)
        if student is not None:
            papers = [papers[class_set.papers.index(class_set.paper_of(student))]]
        if self._is_a_set and not self._force:
            refuse_to_overwrite(self._output)
        self._save(detailed(class_set.opening), papers, self._output if self._is_a_set else None)

    def from_bank(
        self, bank: Bank, roster: Path, columns: Sequence[str], *, is_seeded: bool
    ) -> Bank:
        """Gives the bank with the seed that was used, which may be that of a set added to."""
        notices = Notices()
        students = read_roster(roster, columns, notices)
        for notice in notices:
            report(notice, "notice")
        set_path: Path | None = self._output
        if not self._is_a_set:
            set_path = set_paths(self._output, 1)[0] if self._format.has_numbers else None
        if set_path and set_path.is_file() and not self._force:
            refuse_the_source([set_path], *self._sources)
            if not (earlier := ClassSet.at(set_path)) or earlier.is_handout:
                raise TutorError(f"{set_path} already exists. Choose another name, or add --force.")
            bank = bank if is_seeded else replace(bank, seed=earlier.opening.seed)
            self._add(bank, students, earlier, set_path)
        else:
            self._save(bank, fresh_papers(bank, students), set_path)
        return bank

    def _add(self, bank: Bank, students: Sequence[Student], earlier: ClassSet, path: Path) -> None:
        kept = frozen_papers(earlier)
        known = {alias(id) for student in earlier.students for id in _ids(student)}
        new = [s for s in students if known.isdisjoint(map(alias, _ids(s)))]
        if not new:
            raise TutorError(f"{path} already exists, with a paper for everyone. {_AFRESH}")
        if not self._is_a_set:
            raise TutorError(f"{path} already exists. Add the new students to it with -o {path}.")
        if notation_data(bank.notation) != notation_data(earlier.opening.notation):
            raise TutorError(f"{path} already exists, in another notation. {_AFRESH}")
        added = fresh_papers(bank, new)
        if layout_of(added[0].questions()) != layout_of(kept[0].questions()):
            raise TutorError(f"{path} already exists, with other questions or marks. {_AFRESH}")
        self._save(earlier.opening, [*kept, *added], path)
        report(f"Added {listing([with_id(s) for s in new])}. Every other paper is as it was.")

    def _save(self, opening: Bank, papers: Sequence[Owned], set_path: Path | None) -> None:
        job = ClassJob(opening, papers, self._format, self._with_answers)
        paths = [path for group in job.paths(self._output) for path in group]
        refuse_the_source([*paths, *filter(None, [set_path])], *self._sources)
        with stages_shown() as stage:
            job.save(self._output, set_path, self._force, stage("Writing papers", len(papers)))
        what = "a paper" if self._format.has_numbers else "a row"
        whom = f"each of {len(papers):,} students" if papers[1:] else with_id(papers[0].student)
        report(f"Wrote {what} for {whom} to {in_brief(paths)}.")
        if set_path:
            report(f"Keep {set_path} to yourself: it has the keys, and 'mark' needs it.")
        for note in job.notes():
            report(f"Note: {note}", "notice")


def _ids(student: Student) -> list[str]:
    """A namesake is someone else, unless names are all that the roster has."""
    return [student.id, *(id for id in student.ids.values() if "@" in id)]
