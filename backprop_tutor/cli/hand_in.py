"""exam, on a paper that the instructor will mark."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backprop_tutor.cli.leaving import before_any_stop
from backprop_tutor.errors import TutorError
from backprop_tutor.terminal.stages import stage_shown

if TYPE_CHECKING:
    from backprop_tutor.session.exams.hand_in_exam import HandInExam
    from backprop_tutor.session.exams.saved_exam import SavedExam

HandIn = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Mark nothing, and write the answers here, to send in."),
]


def sit_handout(
    file: Path | None,
    student: str | None,
    hand_in: Path,
    minutes: float | None,
    folder: Path | None,
    *,
    is_narrowed: bool,
) -> None:
    if not (file and student and student.strip()):
        raise TutorError("Name the paper and yourself: exam HANDOUT --student ID --hand-in FILE")
    if is_narrowed:
        raise TutorError("A handout is sat whole. Leave out --topic, --level, --count and --seed.")
    if hand_in.exists() and not hand_in.is_file():
        raise TutorError(f"{hand_in} is not a file. Name one, as in --hand-in answers.json.")

    from backprop_tutor.banks.reading.yaml_tree import read_yaml
    from backprop_tutor.banks.sets.class_set import ClassSet
    from backprop_tutor.banks.sets.handouts import read_handout
    from backprop_tutor.session.exams.hand_in_exam import HandInExam

    with stage_shown("Reading the paper"):
        if papers := ClassSet.at(file):
            handout = papers.read(papers.paper_of(student), read_handout)
        else:
            handout = read_handout(read_yaml(file))
        minutes = minutes or handout.paper.minutes or None
        exam = HandInExam.of(handout, student, hand_in, minutes, folder)
    _sit(exam)


def resume_handout(saved: "SavedExam") -> None:
    from backprop_tutor.session.exams.hand_in_exam import HandInExam

    with stage_shown("Reading the paper"):
        exam = HandInExam(*saved.load_handout(), saved)
    _sit(exam)


def _sit(exam: "HandInExam") -> None:
    from backprop_tutor.session.exams.hand_in_exam import HandInSitting
    from backprop_tutor.terminal.sitting.screen import Screen
    from backprop_tutor.terminal.sitting.view import View

    screen = Screen()
    with before_any_stop(exam.save_the_clock):
        View(HandInSitting(exam, stage_shown, confirms=screen.is_live), screen).run()
