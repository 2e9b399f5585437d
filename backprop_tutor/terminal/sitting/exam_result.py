"""A marked exam, a page at a time."""

from collections.abc import Iterator

from rich.text import Text

from backprop_tutor.marking.marks import earned, marks_in_words, marks_text, worth
from backprop_tutor.marking.verdicts import Verdict
from backprop_tutor.session.events import HandedIn
from backprop_tutor.session.exams.exam_turn import ExamTurn, score
from backprop_tutor.terminal.layout import Lines, heading, paragraph, spaced
from backprop_tutor.terminal.sitting import feedback
from backprop_tutor.terminal.sitting.board import Board, prompt_lines, title_lines
from backprop_tutor.terminal.sitting.exam_table import result_table
from backprop_tutor.terminal.summaries import summary_lines


def result_pages(paper: HandedIn) -> Iterator[Lines]:
    total = paragraph(paper.score, "bold")
    table = result_table(paper.turns, paper.summary, paper.notation)
    yield [*heading("Result"), *total, *table, Text()]
    for number, turn in paper.reviewed:
        yield _review(number, turn)
    if paper.reviewed:
        yield [*heading("In all"), *total, *summary_lines(paper.summary, with_count=False)]


def _review(number: int, turn: ExamTurn) -> Lines:
    question = turn.question
    verdicts: Lines = []
    left = [r.part for r in turn.results if r.verdict is Verdict.BLANK]
    for result in (r for r in turn.results if r.part not in left):
        if result.mark and (result.mark.remark or result.mark.verdict is not Verdict.CORRECT):
            verdicts += prompt_lines(question, result.part)
            verdicts += feedback.verdict_lines(question, result)
            if result.mark.entries and (some := earned(result.part, result.mark)):
                words = (
                    f"Its entries earn {marks_text(some)} of {marks_in_words(result.part.marks)}."
                )
                verdicts += paragraph(words, "notice", "  ")
    if left:
        names = ", ".join(question.notation.label(part.name) for part in left)
        verdicts += paragraph(f"Not answered: {names}.", "notice")
    marks = f"{marks_text(score(turn))} of {marks_in_words(worth(question))}"
    title = title_lines(question, number, None, marks)
    board = Board(question, question.supplied).roomy()
    return [*title, *spaced(board, verdicts, feedback.working_lines(question)), Text()]
