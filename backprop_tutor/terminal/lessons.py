"""Lessons and worked examples."""

from rich.text import Text

from backprop_tutor.banks.builtin.files import lesson
from backprop_tutor.notation.in_force import in_its_notation
from backprop_tutor.questions.question import Question
from backprop_tutor.terminal.console import text
from backprop_tutor.terminal.layout import Lines, flow, heading, paragraph, spaced
from backprop_tutor.terminal.sitting.board import Board, prompt_lines
from backprop_tutor.terminal.sitting.feedback import working_lines
from backprop_tutor.terminal.summaries import practise_command
from backprop_tutor.topics.index import TOPICS


@in_its_notation
def example_lines(question: Question) -> Lines:
    prompts = [
        line
        for part in question.parts
        if part.prompt
        for line in prompt_lines(question, part, instructs=False)
    ]
    board = Board(question, {*question.supplied, *question.asked}, is_solved=True).roomy()
    return spaced(board, prompts, working_lines(question))


def lesson_lines(topic: str) -> Lines:
    return [*heading(topic, TOPICS[topic].title), *paragraph(lesson(topic)), Text()]


def lesson_pages(topic: str, example: Question) -> list[Lines]:
    next_step = flow([text(practise_command(topic), "bold")], lead=text("Now try: ", "notice"))
    return [
        lesson_lines(topic),
        [*heading("A worked example"), *spaced(example_lines(example), next_step)],
    ]
