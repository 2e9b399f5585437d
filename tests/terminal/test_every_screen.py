"""Every topic and level on an 80×24 screen."""

import pytest
from rich.cells import cell_len

from backprop_tutor.banks.builtin.glossary import Glossary
from backprop_tutor.session.events import Prompt
from backprop_tutor.session.practice import Practice
from backprop_tutor.session.student.record_keeper import RecordKeeper
from backprop_tutor.session.turn import Turn
from backprop_tutor.terminal.sitting import feedback
from backprop_tutor.terminal.sitting.asking import Asker
from backprop_tutor.terminal.sitting.screen import Screen
from backprop_tutor.topics.index import TOPICS
from tests.support import run
from tests.test_every_topic import everywhere, samples


class Recorder(Screen):
    def __init__(self):
        super().__init__()
        self.is_live, self.shown = True, []

    def draw(self, lines):
        self.shown = lines

    def read(self, status, seconds=None):
        return ""


@everywhere
def test_every_prompt_fits_with_all_that_it_needs(topic, level):
    screen = Recorder()
    asker = Asker(screen, Practice(None, RecordKeeper(), glossary=Glossary()))
    for question in samples(topic, level)[::2]:
        turn, message = Turn(question, RecordKeeper()), []
        while not turn.is_over:
            reason = "new numbers for the same slip"
            asker.ask(Prompt(turn, 10, 10, turn.known, reason, explains_terms=True), message)
            assert len(screen.shown) <= 22, "\n".join(line.plain for line in screen.shown)
            assert max(line.cell_len for line in screen.shown) < 80
            message = feedback.verdict_lines(question, turn.answer(question.key(turn.part)))
        assert max(line.cell_len for line in feedback.working_lines(question)) < 80


@pytest.mark.parametrize("topic", TOPICS)
def test_a_lesson_has_a_worked_example_and_fits(topic):
    lesson, example = run("learn", topic, "--seed", 1).out.split("A worked example")
    assert len(lesson.splitlines()) <= 48
    assert "Working" in example
    assert max(map(cell_len, (lesson + example).splitlines())) < 80
