"""What an instructor sees once a class is marked."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import mean, median

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table

from backprop_tutor.classroom.costs import mistake_costs, part_costs
from backprop_tutor.classroom.doubts import doubt_about
from backprop_tutor.classroom.notices import listing
from backprop_tutor.classroom.practice_advice import follow_up_command
from backprop_tutor.classroom.results import StudentResult
from backprop_tutor.marking.marks import marks_text
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.markup.plain import plain
from backprop_tutor.terminal.console import console, report, text

_MOST_COSTS = 8
_MOST_TO_CHECK = 12
_MOST_STUDENTS = 40


def show_class(
    results: Sequence[StudentResult],
    not_marked: Sequence[str],
    title: str,
    notation: Notation,
    *,
    stderr: bool,
) -> None:
    screen = console(stderr=stderr)
    handed_in = [result for result in results if not result.is_blank]
    sections = (
        _overview(handed_in, title),
        _scores(handed_in),
        _named("Handed in nothing, and left out of these figures", _absent(results)),
        _resubmitted([result for result in results if result.submission.replaced]),
        _mistakes(handed_in, notation),
        _parts(handed_in, notation),
        _to_check(handed_in),
        _not_marked(not_marked),
    )
    for section in sections:
        if pieces := list(section):
            for piece in (*pieces, ""):
                screen.print(piece)
    if doubt := doubt_about(handed_in):
        report(doubt, "notice")
    if command := follow_up_command(handed_in):
        screen.print(text("For a follow-up set on what the class missed most", "heading"))
        screen.print(text(f"  {command}"), soft_wrap=True)


def _absent(results: Sequence[StudentResult]) -> list[StudentResult]:
    return [result for result in results if result.is_blank and not result.submission.is_set_aside]


def _resubmitted(results: Sequence[StudentResult]) -> Iterator[RenderableType]:
    yield from _named("Handed in more than once; the latest counts", results)
    for submission in (result.submission for result in results[:_MOST_TO_CHECK]):
        yield text(f"  {submission.place} replaces {listing(submission.replaced, 3)}", "aside")


def _not_marked(reasons: Sequence[str]) -> Iterator[RenderableType]:
    if reasons:
        yield text(f"Not marked ({len(reasons):,})", "heading")
    for reason in reasons:
        yield Padding(text(reason, "notice"), (0, 0, 0, 2), expand=False)


def _named(heading: str, results: Sequence[StudentResult]) -> Iterator[RenderableType]:
    if results:
        names = listing([result.submission.student.in_full for result in results], _MOST_STUDENTS)
        yield text(f"{heading} ({len(results):,})", "heading")
        yield Padding(text(names), (0, 0, 0, 2), expand=False)
        if len(results) > _MOST_STUDENTS:
            yield text("  The gradebook's notes column has all.", "aside")


def _table(headings: Sequence[str], rows: Iterable[Sequence[str | float]]) -> RenderableType:
    listed = list(rows)
    table = Table(box=None, header_style="aside", pad_edge=False)
    for name, first in zip(headings, listed[0], strict=True):
        is_number = not isinstance(first, str)
        table.add_column(text(name), justify="right" if is_number else "left", overflow="fold")
    for row in listed:
        cells = (cell if isinstance(cell, str) else marks_text(cell) for cell in row)
        table.add_row(*(text(" ".join(cell[:200].split())) for cell in cells))
    return Padding(table, (0, 0, 0, 2), expand=False)


def _overview(results: Sequence[StudentResult], title: str) -> Iterator[RenderableType]:
    shares = [float(result.score / result.out_of) for result in results]
    verdicts = Counter(marked.verdict for result in results for marked in result.counted)
    yield text(plain(title), "heading")
    if not results:
        return
    yield text(
        f"  {len(results):,} student{'s' * (len(results) != 1)}: mean {mean(shares):.0%}, "
        f"median {median(shares):.0%}, lowest {min(shares):.0%}, highest {max(shares):.0%}"
    )
    yield text("  " + ", ".join(f"{verdicts[v]:,} {v}" for v in Verdict if verdicts[v]))


def _scores(results: Sequence[StudentResult]) -> Iterator[RenderableType]:
    if 0 < len(results) <= _MOST_STUDENTS:
        rows = ((r.submission.student.in_full, float(r.score), float(r.out_of)) for r in results)
        yield text("Scores", "heading")
        yield _table(("student", "score", "out of"), rows)


def _mistakes(results: Sequence[StudentResult], notation: Notation) -> Iterator[RenderableType]:
    if not (costs := mistake_costs(results)):
        return
    rows = (
        (c.marks, len(c.students), plain(c.mistake.did_in(notation)), c.mistake.id)
        for c in costs[:_MOST_COSTS]
    )
    yield text("Mistakes that cost most", "heading")
    yield _table(("marks", "students", "what they did", "id"), rows)
    wrong = sum(marked.verdict is Verdict.WRONG for result in results for marked in result.counted)
    named = sum(bool(marked.diagnosis.named) for result in results for marked in result.counted)
    yield text(f"  Wrong answers whose mistake is named: {named:,} of {wrong:,}.", "aside")


def _parts(results: Sequence[StudentResult], notation: Notation) -> Iterator[RenderableType]:
    if not (costs := part_costs(results)):
        return
    rows = (
        (
            cost.lost,
            cost.verdicts[Verdict.BLANK],
            cost.heading,
            "".join(
                f"{plain(mistake.did_in(notation))} ({count})"
                for mistake, count in cost.mistakes.most_common(1)
            ),
        )
        for cost in costs[:_MOST_COSTS]
    )
    yield text("Parts that cost most", "heading")
    yield _table(("marks", "blank", "part", "commonest mistake"), rows)


def _to_check(results: Sequence[StudentResult]) -> Iterator[RenderableType]:
    unread = Verdict.UNREADABLE
    doubtful = [(r.submission, m) for r in results for m in r.counted if m.verdict is unread]
    if not doubtful:
        return
    yield text("Answers to check by eye, which earn nothing as they stand", "heading")
    for submission, marked in doubtful[:_MOST_TO_CHECK]:
        typed = " ".join(marked.typed[:30].split())
        who = submission.student.in_full[:60]
        yield text(f"  {who}, {submission.place}, {marked.heading}: {typed}")
        yield Padding(text(marked.note[:200], "aside"), (0, 0, 0, 4), expand=False)
    if (more := len(doubtful) - _MOST_TO_CHECK) > 0:
        yield text(f"  … and {more:,} more. The gradebook's to_check column has all.", "aside")
