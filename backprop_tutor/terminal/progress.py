"""Mastery by topic, the trend, the commonest mistakes and what is due."""

from statistics import fmean

from rich.text import Text

from backprop_tutor.session.student.progress import (
    TREND_BLOCK,
    ExamProgress,
    Progress,
    Readiness,
    TopicProgress,
)
from backprop_tutor.session.student.summary import times
from backprop_tutor.terminal.console import text
from backprop_tutor.terminal.layout import Lines, columns, folded, heading, paragraph, spaced
from backprop_tutor.terminal.summaries import practise_command
from backprop_tutor.topics.course import EVERY_TOPIC

_BAR_WIDTH = 16
_SPARKS = "▁▂▃▄▅▆▇█"
_SHAKY_BELOW = 0.5
_BLOCKS_COMPARED = 5
_EXAMS_LISTED = 3


def progress_lines(progress: Progress) -> Lines:
    started = [topic for topic in progress.topics if topic.questions]
    if not progress.answered and not started and not progress.exams:
        nothing = paragraph("Nothing answered yet. Run backprop-tutor to start.")
        return nothing + plan_lines(progress.plan)
    course = "" if progress.course == EVERY_TOPIC.name else f" in {progress.course}"
    title = heading(
        f"Progress{course}", f"{progress.right:,} of {progress.answered:,} answers right"
    )
    bars = columns([_topic_row(topic, topic.id in progress.due) for topic in started])
    if waiting := [topic.id for topic in progress.topics if not topic.questions]:
        bars += paragraph(", ".join(waiting), "aside", text("Not started: ", "aside"))
    results = _trend(progress.trend) + _exams(progress)
    return title + spaced(folded(bars), results, _mistakes(progress), _next(progress))


def plan_lines(plan: Readiness | None) -> Lines:
    if plan is None:
        return []
    when = {0: "today", 1: "tomorrow"}.get(plan.days_left, f"in {plan.days_left} days")
    work = f"about {plan.questions_left} more question{'s' * (plan.questions_left > 1)}"
    work += f", or {plan.needed_a_day} a day" * (plan.days_left > 1)
    if not plan.questions_left:
        verdict = "You are ready: every topic is mastered and has had its last review."
    elif not plan.pace:
        verdict = f"You are not on course yet. Being ready takes {work}."
    else:
        will = "will be" if plan.on_course else "will not be"
        verdict = f"At your pace of {plan.pace:g} a day you {will} ready. It takes {work}."
    return paragraph(f"{plan.exam_date}, {when}. {verdict}", lead=text("Exam day: ", "heading"))


def _exam(exam: ExamProgress) -> str:
    if not exam.is_whole:
        return f"{exam.date}: scored {exam.right:g} on the {exam.parts} that you reached"
    score = f"scored {exam.right:g} on {exam.parts} parts ({exam.right / exam.parts:.0%})"
    return f"{exam.date}: {score}" + f", {exam.blank} left blank" * bool(exam.blank)


def _exams(progress: Progress) -> Lines:
    lines = [*map(_exam, progress.exams[-_EXAMS_LISTED:])]
    return paragraph("\n".join(lines), lead=text("Exams: ", "heading")) if lines else []


def _topic_row(topic: TopicProgress, is_due: bool) -> list[Text]:
    filled = round(topic.mastery * _BAR_WIDTH)
    bar = Text.assemble(
        text("█" * filled, "right" if topic.mastered else "value"),
        text("░" * (_BAR_WIDTH - filled), "aside"),
    )
    weakest = min(topic.skills, key=topic.skills.__getitem__, default="")
    if topic.mastered:
        note = text("due for review", "notice") if is_due else text(f"review on {topic.review_on}")
    elif weakest and topic.skills[weakest] < _SHAKY_BELOW:
        note = text(f"level {topic.level}; shaky: {weakest}")
    else:
        note = text(f"level {topic.level}")
    return [text(topic.id), bar, text(f"{topic.mastery:>4.0%}"), note]


def _trend(shares: list[float]) -> Lines:
    lead = text("Trend: ", "heading")
    if len(shares) < 2:
        return paragraph(f"it shows after {2 * TREND_BLOCK} answers.", lead=lead)
    sparks = "".join(_SPARKS[round(share * (len(_SPARKS) - 1))] for share in shares)
    size = min(_BLOCKS_COMPARED, len(shares) // 2)
    latest, before = fmean(shares[-size:]), fmean(shares[-2 * size : -size])
    count = size * TREND_BLOCK
    words = f"{latest:.0%} right in your last {count} answers, {before:.0%} in the {count} before."
    return paragraph(f"{sparks}  {words}", lead=lead)


def _mistakes(progress: Progress) -> Lines:
    lines = [text("Commonest mistakes:", "heading")] if progress.mistakes else []
    for mistake in progress.mistakes:
        since = ", and have got it right since" if mistake.mended else ""
        lines += paragraph(f"You {mistake.did} {times(mistake.times)}{since}.", lead="  ")
    return lines


def _next(progress: Progress) -> Lines:
    lines = paragraph(", ".join(progress.due) or "nothing today", lead=text("Due: ", "heading"))
    if progress.weakest:
        command = practise_command(progress.weakest, mistake=progress.weakest_mistake or "")
        lines += paragraph(command, lead=text("Weakest: ", "heading"))
    return lines + plan_lines(progress.plan)
