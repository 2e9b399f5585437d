"""exam."""

from typing import TYPE_CHECKING, Annotated

import typer

from backprop_tutor.api.selection import course_in_force, seed_or_new, topic_ids
from backprop_tutor.cli.hand_in import HandIn, resume_handout, sit_handout
from backprop_tutor.cli.leaving import before_any_stop
from backprop_tutor.cli.options import (
    Count,
    CourseName,
    File,
    Level,
    NoSave,
    Seed,
    Student,
    Topics,
    bank_in,
)
from backprop_tutor.errors import TutorError
from backprop_tutor.files import data_folder
from backprop_tutor.terminal.stages import Begin, stage_shown, stages_shown
from backprop_tutor.topics.course import Course

if TYPE_CHECKING:
    from backprop_tutor.banks.bank import Bank
    from backprop_tutor.session.exams.exam import Exam
    from backprop_tutor.session.exams.exam_paper import ExamPaper
    from backprop_tutor.session.student.learner import Learner

_USUAL_QUESTIONS = 8
_LONGEST_MINUTES = 24 * 60


def exam(
    file: File = None,
    topic: Topics = None,
    level: Level = None,
    count: Count = None,
    minutes: Annotated[float | None, typer.Option("--minutes", "-m", help="A time limit.")] = None,
    seed: Seed = None,
    course: CourseName = None,
    no_save: NoSave = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with an unfinished exam.")
    ] = False,
    student: Student = None,
    hand_in: HandIn = None,
) -> None:
    """Sit a mock exam, marked at the end, or a handout for your instructor to mark."""
    is_narrowed = bool(topic or level or count or seed is not None)
    if resume and (is_narrowed or file or minutes or course or no_save):
        raise TutorError("--resume goes on with the exam as it was. Leave out the other options.")
    if minutes is not None and not 0 < minutes <= _LONGEST_MINUTES:
        raise TutorError(f"--minutes has to be above 0 and at most {_LONGEST_MINUTES}.")
    topics, folder = topic_ids(topic), None if no_save else data_folder()
    if hand_in:
        sit_handout(file, student, hand_in, minutes, folder, is_narrowed=is_narrowed)
        return
    if student and not file:
        raise TutorError("--student picks a paper from a set. Name the set, or leave it out.")

    from backprop_tutor.session.exams.exam import Exam
    from backprop_tutor.session.exams.saved_exam import SavedExam
    from backprop_tutor.session.student.history import History, history_path
    from backprop_tutor.session.student.record_keeper import RecordKeeper

    unfinished = SavedExam.all_in(data_folder())
    if resume and not unfinished:
        raise TutorError("There is no unfinished exam. Leave out --resume to start one.")
    if resume and unfinished[-1].hand_in():
        resume_handout(unfinished[-1])
        return
    records = RecordKeeper(History(history_path()), saves=not no_save)
    with stages_shown() as stage:
        stage("Reading the paper", None)
        if resume:
            saved = unfinished.pop()
            begun = Exam(*saved.load(), records, saved)
        elif file:
            notation = course_in_force(course).notation
            bank = bank_in(file, notation, topic, level, count, seed, student=student)
            paper, minutes = _drawn_from(bank, stage), minutes or bank.paper.minutes or None
            stage("Saving the paper", None)
            begun = Exam.begun(paper, minutes, records, folder, bank.paper.instructions)
        else:
            paper = _built_in(topics, level, count, seed, course_in_force(course), records.learner)
            begun = Exam.begun(paper, minutes, records, folder)
    _sit(begun, has_earlier=bool(unfinished))


def _drawn_from(bank: "Bank", stage: Begin) -> "ExamPaper":
    """Whole, so that a fault in the file is found before the clock starts."""
    from backprop_tutor.session.exams.exam_paper import ExamPaper

    questions, advance = [], stage("Drawing questions", len(bank))
    for question in bank.questions():
        questions.append(question)
        advance()
    return ExamPaper(questions, bank.notation)


def _built_in(
    topics: list[str],
    level: int | None,
    count: int | None,
    seed: int | None,
    course: Course,
    learner: "Learner",
) -> "ExamPaper":
    from backprop_tutor.session.exams.exam_paper import ExamPaper, PaperRecipe

    # A seed gives the same paper, whatever has been sat before.
    examined = {topic: state.examined for topic, state in learner.topics.items() if seed is None}
    size, seed = count or _USUAL_QUESTIONS, seed_or_new(seed)
    topics = topics or course.spread(size, seed, examined)
    return ExamPaper([], course.notation, PaperRecipe(topics, level, size, seed, course.loss))


def _sit(exam: "Exam", *, has_earlier: bool) -> None:
    from backprop_tutor.session.exams.exam_sitting import ExamSitting
    from backprop_tutor.terminal.console import report
    from backprop_tutor.terminal.sitting.screen import Screen
    from backprop_tutor.terminal.sitting.view import View

    screen = Screen()
    with before_any_stop(exam.save_the_clock):
        View(ExamSitting(exam, stage_shown, confirms=screen.is_live), screen).run()
    exam.records.close()
    if has_earlier and exam.is_handed_in:
        report("An earlier exam is unfinished. To go on with it: backprop-tutor exam --resume")
