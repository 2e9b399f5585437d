"""The course in force, and the plan for its exam."""

from collections.abc import Sequence

from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.placeholders import with_symbols
from backprop_tutor.notation.symbols import GREEK
from backprop_tutor.session.student.progress import readiness
from backprop_tutor.session.student.study_plan import StudyPlan
from backprop_tutor.terminal.console import text
from backprop_tutor.terminal.layout import Lines, flow, heading, paragraph, spaced
from backprop_tutor.terminal.progress import plan_lines
from backprop_tutor.topics.course import EVERY_TOPIC

_LOSSES = {
    "squared": "{@e}²",
    "half-squared": "½{@e}²",
    None: "{@e}² or ½{@e}², as each question says",
}


def course_lines(plan: StudyPlan, built_in: Sequence[str]) -> Lines:
    course = plan.course
    exam = plan_lines(readiness(plan))
    if not exam:
        state = f"{course.exam_date} has passed" if course.exam_date else "not set"
        exam = _row("Exam day", f"{state}. To plan for one: course --exam-date YYYY-MM-DD")
    if course.name == EVERY_TOPIC.name:
        words = (
            f"No course is chosen, so all {len(course.topics)} topics are taught. To keep to one, "
            f"run 'backprop-tutor course NAME' with {', '.join(built_in)} or a course file."
        )
        return spaced(paragraph(words), exam)
    topics = [text(f"{topic} ({weight:g})") for topic, weight in course.weights.items()]
    lines = flow(topics, "  ", text("Topics, with weights: ", "heading"), "  ")
    lines += _row("Loss", with_symbols(_LOSSES[course.loss], course.notation))
    if changes := _changes(course.notation):
        lines += _row("Notation", ", ".join(changes))
    leaving = paragraph("To go back to every topic: backprop-tutor course all", "aside")
    return heading(course.title, course.name) + spaced(lines + exam, leaving)


def _changes(notation: Notation) -> list[str]:
    changes = [f"{notation.label(old)} for {GREEK.get(old, old)}" for old, _ in notation.renames]
    if letter := notation.activation:
        changes.append(f"{GREEK.get(letter, letter)} for the activation function")
    return changes + [with_symbols("{@e} = {@e:terms}", notation)] * notation.turns_residual


def _row(title: str, words: str) -> Lines:
    return paragraph(words, lead=text(f"{title}: ", "heading"))
