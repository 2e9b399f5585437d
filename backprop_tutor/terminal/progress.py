"""Mastery by topic, the trend, the commonest mistakes and what is due."""

from statistics import fmean

from rich.text import Text

from backprop_tutor.session.progress import TREND_BLOCK, Progress, TopicProgress
from backprop_tutor.session.summary import times
from backprop_tutor.terminal.console import text
from backprop_tutor.terminal.layout import Lines, columns, folded, heading, paragraph, spaced
from backprop_tutor.terminal.summaries import practise_command

_BAR_WIDTH = 16
_SPARKS = "▁▂▃▄▅▆▇█"
_SHAKY_BELOW = 0.5
_BLOCKS_COMPARED = 5


def progress_lines(progress: Progress) -> Lines:
    started = [topic for topic in progress.topics if topic.questions]
    if not progress.answered and not started:
        return paragraph("Nothing answered yet. Run backprop-tutor to start.")
    title = heading("Progress", f"{progress.right:,} of {progress.answered:,} answers right")
    bars = columns([_topic_row(topic, topic.id in progress.due) for topic in started])
    if waiting := [topic.id for topic in progress.topics if not topic.questions]:
        bars += paragraph(", ".join(waiting), "aside", text("Not started: ", "aside"))
    return title + spaced(
        folded(bars), _trend(progress.trend), _mistakes(progress), _next(progress)
    )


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
        lines += paragraph(practise_command(progress.weakest), lead=text("Weakest: ", "heading"))
    return lines
