"""practice and exam."""

from typing import Annotated

import typer

import backprop_tutor as tutor
from backprop_tutor.api.selection import course_in_force, seed_or_new, topic_ids
from backprop_tutor.cli.hand_in import HandIn, resume_handout, sit_handout
from backprop_tutor.cli.leaving import before_any_stop
from backprop_tutor.cli.options import (
    Count,
    CourseName,
    File,
    Level,
    Mistakes,
    NoSave,
    Seed,
    Student,
    Topics,
    bank_in,
)
from backprop_tutor.errors import TutorError
from backprop_tutor.files import data_folder

_LONGEST_EXAM_MINUTES = 24 * 60


def practice(
    file: File = None,
    topic: Topics = None,
    level: Level = None,
    count: Count = None,
    seed: Seed = None,
    find: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Ask only this result of a problem. Repeat it for more."),
    ] = None,
    mistake: Mistakes = None,
    course: CourseName = None,
    no_save: NoSave = False,
    student: Student = None,
) -> None:
    """Answer questions, marked step by step."""
    tutor.practice(
        file,
        topic=topic,
        level=level,
        count=count,
        seed=seed,
        find=find,
        mistake=mistake,
        course=course,
        save=not no_save,
        student=student,
    )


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
    has_options = file or topic or level or count or minutes or course or no_save
    if resume and (has_options or seed is not None):
        raise TutorError("--resume goes on with the exam as it was. Leave out the other options.")
    if minutes is not None and not 0 < minutes <= _LONGEST_EXAM_MINUTES:
        raise TutorError(f"--minutes has to be above 0 and at most {_LONGEST_EXAM_MINUTES}.")
    topics = topic_ids(topic)
    if hand_in:
        is_narrowed = bool(topics or level or count or seed is not None)
        sit_handout(file, student, hand_in, minutes, no_save, is_narrowed=is_narrowed)
        return
    if student and not file:
        raise TutorError("--student picks a paper from a set. Name the set, or leave it out.")

    from backprop_tutor.banks.bank import bank_of_topics
    from backprop_tutor.session.exams.exam import EXAM_LEVELS, USUAL_QUESTIONS, Exam
    from backprop_tutor.session.exams.exam_sitting import ExamSitting
    from backprop_tutor.session.exams.saved_exam import SavedExam
    from backprop_tutor.session.student.history import History, history_path
    from backprop_tutor.session.student.record_keeper import RecordKeeper
    from backprop_tutor.terminal.console import report
    from backprop_tutor.terminal.sitting.screen import Screen
    from backprop_tutor.terminal.sitting.view import View

    unfinished = SavedExam.all_in(data_folder())
    if resume and not unfinished:
        raise TutorError("There is no unfinished exam. Leave out --resume to start one.")
    if resume and unfinished[-1].hand_in():
        resume_handout(unfinished[-1])
        return
    records = RecordKeeper(History(history_path()), saves=not no_save)
    if resume:
        saved = unfinished.pop()
        sitting = Exam(*saved.load(), records, saved)
        notation = sitting.questions[0].notation
    else:
        size, in_force = count or USUAL_QUESTIONS, course_in_force(course)
        # A seed gives the same paper, whatever has been sat before.
        examined = {t: s.examined for t, s in records.learner.topics.items() if seed is None}
        with in_force.notation.applied():
            bank = (
                bank_in(file, topic, level, count, seed, student=student)
                if file
                else bank_of_topics(
                    topics, level, size, seed_or_new(seed), EXAM_LEVELS, in_force, examined
                )
            )
        new = None if no_save else SavedExam.new(data_folder())
        minutes = minutes or bank.paper.minutes or None
        with (notation := bank.notation).applied():
            sitting = Exam.begun(bank.questions(), minutes, records, new, bank.paper.instructions)
    screen = Screen()
    with before_any_stop(sitting.save_the_clock), notation.applied():
        View(ExamSitting(sitting, confirms=screen.is_live), screen).run()
    records.close()
    if unfinished and sitting.is_handed_in:
        report("An earlier exam is unfinished. To go on with it: backprop-tutor exam --resume")
