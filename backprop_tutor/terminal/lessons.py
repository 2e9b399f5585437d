"""Lessons and worked examples."""

from rich.text import Text

from backprop_tutor.banks.builtin.files import lesson
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.questions.question import Question
from backprop_tutor.terminal.console import text
from backprop_tutor.terminal.layout import Lines, flow, heading, paragraph, spaced
from backprop_tutor.terminal.sitting.board import Board, prompt_lines
from backprop_tutor.terminal.sitting.feedback import working_lines
from backprop_tutor.terminal.summaries import practise_command
from backprop_tutor.topics.index import TOPICS


def example_lines(question: Question) -> Lines:
    prompts = [
        line
        for part in question.parts
        if part.prompt
        for line in prompt_lines(question, part, instructs=False)
    ]
    board = Board(question, {*question.supplied, *question.asked}, is_solved=True).roomy()
    return spaced(board, prompts, working_lines(question))


def lesson_lines(topic: str, notation: Notation) -> Lines:
    return [*heading(topic, TOPICS[topic].title), *paragraph(lesson(topic, notation)), Text()]


def lesson_pages(topic: str, example: Question, notation: Notation) -> list[Lines]:
    next_step = flow([text(practise_command(topic), "bold")], lead=text("Now try: ", "notice"))
    return [
        lesson_lines(topic, notation),
        [*heading("A worked example"), *spaced(example_lines(example), next_step)],
    ]
