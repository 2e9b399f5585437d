"""An exam's scores and what to practise, on one screen."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from textwrap import shorten

from rich.text import Text

from backprop_tutor.marking.marks import marks_text, worth
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.markup.plain import plain
from backprop_tutor.session.exams.exam_turn import ExamTurn, score
from backprop_tutor.session.student.summary import Summary
from backprop_tutor.terminal.console import console, text
from backprop_tutor.terminal.layout import Lines, columns, folded, width
from backprop_tutor.terminal.summaries import summary_lines

# The heading, the score, the table's own heading, two empty lines and the prompt.
_LINES_AROUND = 7
_FEWEST_ROWS = 4
_GAP = 2
_NARROWEST = 12

Row = tuple[str, str, Sequence[ExamTurn]]


def result_table(turns: Sequence[ExamTurn], summary: Summary, notation: Notation) -> Lines:
    advice = summary_lines(summary, with_count=False)
    rows = _rows(turns, max(_FEWEST_ROWS, console().height - _LINES_AROUND - len(advice)))
    heads = [text(head, "aside") for head in ("Q", "Topic", "Score", "To practise")]
    table = [heads, *(_cells(*row, notation) for row in rows)]
    used = sum(max(row[at].cell_len for row in table) + _GAP for at in range(len(heads) - 1))
    for row in table:
        row[-1] = text(shorten(row[-1].plain, max(_NARROWEST, width() - used), placeholder="..."))
    return [*folded(columns(table)), Text(), *advice]


def _rows(turns: Sequence[ExamTurn], room: int) -> list[Row]:
    """One for each question, or failing that for each topic, or for the weakest topics."""
    if len(turns) <= room:
        return [(str(at), turn.question.topic, [turn]) for at, turn in enumerate(turns, 1)]
    by_topic = defaultdict(list)
    for turn in turns:
        by_topic[turn.question.topic].append(turn)
    groups = sorted(by_topic.items(), key=lambda pair: score(*pair[1]) / _worth(pair[1]))
    if len(groups) > room:
        rest = groups[room - 1 :]
        groups[room - 1 :] = [(f"{len(rest)} more", [turn for _, some in rest for turn in some])]
    return [(f"×{len(some)}", topic, some) for topic, some in groups]


def _worth(turns: Sequence[ExamTurn]) -> Fraction:
    return worth(*(turn.question for turn in turns))


def _cells(number: str, topic: str, turns: Sequence[ExamTurn], notation: Notation) -> list[Text]:
    misses = [(turn.question, miss) for turn in turns for miss in turn.misses]
    blank = sum(miss.verdict is Verdict.BLANK for _, miss in misses)
    causes = (cause for _, miss in misses for cause in miss.named)
    named = (f"you {plain(cause.mistake.did_in(notation))}" for cause in causes)
    skills = (question.skill(miss.part) for question, miss in misses if not miss.named)
    first = next(filter(None, (*named, *skills)), "")
    advice = "; ".join(filter(None, [f"{blank} blank" * bool(blank), first]))
    marks = f"{marks_text(score(*turns))}/{marks_text(_worth(turns))}"
    return [text(number), text(topic), text(marks, "wrong" if misses else "right"), text(advice)]
