"""A summary of strengths and slips."""

from backprop_tutor.banks.builtin.mistake_index import homes_of
from backprop_tutor.session.student.summary import Summary
from backprop_tutor.terminal.console import text
from backprop_tutor.terminal.layout import Lines, flow, paragraph


def practise_command(topic: str, level: int = 0, mistake: str = "") -> str:
    # The id of a written option has dots, and only that one question would test it.
    if mistake and "." not in mistake and homes_of(mistake):
        return f"backprop-tutor practice --mistake {mistake}"
    return f"backprop-tutor practice --topic {topic}" + (f" --level {level}" if level else "")


def summary_lines(summary: Summary, *, with_count: bool = True) -> Lines:
    if not summary.parts:
        return paragraph("Nothing answered yet, so there is nothing to sum up.")
    hinted = f", {summary.hinted} with a hint" if summary.hinted else ""
    shown = f"; {summary.shown} shown" if summary.shown else ""
    parts = f"{summary.parts} part{'s' * (summary.parts > 1)}"
    lines = paragraph(f"{summary.right} of {parts} right{hinted}{shown}.") if with_count else []
    if summary.strong:
        lines += _row("Strong:", "right", ", ".join(map(str, summary.strong)))
    if summary.slips:
        lines += _row("Slips:", "wrong", "; ".join(f"you {slip}" for slip in summary.slips))
    if summary.weak:
        lines += _row("Practise:", "notice", ", ".join(map(str, summary.weak)))
    if summary.weakest:
        command = text(practise_command(*summary.weakest, summary.mistake), "bold")
        lines += flow([command], lead=text(f"{'Run:':<10}", "notice"))
    elif not summary.weak and not summary.is_open:
        is_flawless = summary.right == summary.parts and not summary.hinted
        state = "nothing has gone wrong" if is_flawless else "you have put each miss right"
        lines += _row("Practise:", "notice", f"{state}, so keep going")
    return lines


def _row(title: str, style: str, words: str) -> Lines:
    return paragraph(f"{words}.", lead=text(f"{title:<10}", style))
