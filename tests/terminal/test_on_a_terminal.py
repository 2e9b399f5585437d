"""The tutor in a real pseudo-terminal, read through a terminal emulator."""

import os
import re
import time
from contextlib import suppress

import pytest

from tests.marking.support import CASES
from tests.support import command, drawn

pexpect = pytest.importorskip("pexpect")
pyte = pytest.importorskip("pyte")

_PATIENCE_SECONDS = 30


class Terminal:
    def __init__(self, *arguments, size=(24, 80), shell="", **environment):
        inherited = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
        environment |= {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8"}
        program, *rest = ["sh", "-c", shell] if shell else command(*arguments)
        self.child = pexpect.spawn(
            program, rest, dimensions=size, env=inherited | environment, encoding="utf-8"
        )
        self.child.delaybeforesend = None
        self.screen = pyte.Screen(size[1], size[0])
        self.stream = pyte.Stream(self.screen)
        self.raw = ""

    @property
    def text(self):
        return " ".join(" ".join(self.screen.display).split())

    def sees(self, *pieces, goes_on=True):
        """Waits until they are all on the screen at once, going on past any pause."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not all(piece in self.text for piece in pieces):
            assert time.monotonic() < deadline, "\n".join(self.screen.display)
            if goes_on and self.screen.display[self.screen.cursor.y].startswith("Press Enter"):
                self.child.send("\r")
                self._read(_PATIENCE_SECONDS)
            self._read(0.05)

    def _read(self, seconds):
        with suppress(pexpect.TIMEOUT, pexpect.EOF):
            while True:
                self.raw += (more := self.child.read_nonblocking(1 << 16, seconds))
                self.stream.feed(more)
                seconds = 0.05

    def types(self, text, *then):
        self.sees("Type your answer")
        self.child.send(f"{text}\r")
        self.sees(*then)

    def ends_cleanly(self):
        self.child.expect(pexpect.EOF)
        self.child.close()
        return self.child.exitstatus == 0 and "Traceback" not in self.raw + self.child.before


def test_right_wrong_and_unreadable_answers_a_hint_and_a_summary():
    terminal = Terminal("practice", "one-step")
    terminal.sees("z₁ = ?", "Type your answer")
    terminal.child.send("4/2")
    terminal.sees("read as 4/2 = 2")
    terminal.child.send("\x01(\x05)\r")
    terminal.sees("✓ Correct.", "z₁ = 2", "z₂ = ?")
    terminal.types("1 +* 2", "could not read", "nothing is lost", "z₂ = ?")
    terminal.types("hint", "Hint 1 of 3", "w₂₁ = −1")
    terminal.types("-2", "−2 is what you would get if you left out a bias", "A₁ = ?")
    assert terminal.text.count("Question 1") == 1
    terminal.types("quit", "Before you go", "1 of 2 parts right", "you left out a bias once")
    assert terminal.ends_cleanly()


def test_five_questions_end_in_a_summary():
    terminal = Terminal("practice", "-t", "gd-step", "-l", 1, "--seed", 1, "-n", 5)
    for number, question in enumerate(drawn("gd-step", 1, 5, "1"), 1):
        for part in question.parts:
            terminal.sees(f"Question {number} of 5", question.prompt(part))
            terminal.types(question.key(part), "✓ Correct.")
    terminal.sees("After 5 questions", "Strong:")
    assert terminal.ends_cleanly()


def test_an_unexplained_answer_leads_back_to_the_step_with_the_slip(tmp_path):
    (file := tmp_path / "bank.yaml").write_text(
        "questions:\n- parts: [total]\n  variables: {a: 3, b: 5}\n  steps:\n"
        "  - {name: product, formula: a*b}\n  - {name: total, formula: product + 7}\n"
    )
    terminal = Terminal("practice", file)
    terminal.types("23", "Check: Find product")
    assert "22" not in terminal.text
    terminal.types("16", "The slip is in product", "3 × 5 = 15")
    assert terminal.ends_cleanly()


def test_a_cause_is_claimed_only_for_the_number_that_it_leads_to():
    terminal = Terminal("practice", CASES / "formula-then-number.yaml", size=(60, 200))
    terminal.types("2(f-y)*sigmoid(z2)", "2/2")
    terminal.types("-1.9", "Check: Find f")
    terminal.types("-4.286", "Check: Find ∂R/∂f")
    terminal.types("2.572", "Check: Find e")
    terminal.types("-1.286", "One slip is in e", "You gave −1.9. For e you gave −1.286, as if")


@pytest.mark.parametrize("key", ["\x03", "\x04"])
def test_control_c_and_control_d_leave_with_a_summary(key):
    terminal = Terminal("practice", "one-step", NO_COLOR="1")
    terminal.types("2", "✓ Correct.", "Type your answer")
    terminal.child.send(key)
    terminal.sees("1 of 1 part right")
    assert terminal.ends_cleanly()
    assert not re.search(r"\x1b\[(\d+;)*(3\d|9\d)(;\d+)*m", terminal.raw)


def test_undo_at_a_pause_takes_back_the_answer_before_it(tmp_path):
    long_text = "Now a longer one. " * 40
    (bank := tmp_path / "bank.yaml").write_text(
        "questions:\n- {text: Add 1 and 1., parts: [{name: a, answer: 2}]}\n"
        f"- {{text: {long_text}, parts: [{{name: b, answer: 5}}]}}\n"
    )
    terminal = Terminal("practice", bank, size=(16, 80))
    terminal.types("22", "Press Enter")
    terminal.child.send("undo\r")
    terminal.sees("Your answer for a is taken back", goes_on=False)


def test_a_narrow_terminal_and_a_resize():
    terminal = Terminal("practice", "one-step", size=(24, 40))
    terminal.types("2", "✓ Correct.", "w₂₁ = −1", "Find z₂")
    terminal.screen.resize(24, 100)
    terminal.child.setwinsize(24, 100)
    terminal.types("-1", "z₂ = −1 ─ReLU─► A₂", "Find A₁")
    terminal.types("quit", "2 of 2 parts right")
    assert terminal.ends_cleanly()


def test_an_exam_ends_by_itself_when_the_time_is_up():
    terminal = Terminal("exam", "branch", "--minutes", 0.02)
    terminal.sees("In all", "Score: 0 of 8")
    assert "Time is up" in re.sub(r"\x1b\[[0-9;]*m", "", terminal.raw)
    assert terminal.ends_cleanly()


def test_the_last_answer_of_an_exam_can_be_changed(tmp_path):
    (file := tmp_path / "bank.yaml").write_text("questions: [{parts: [{name: a, answer: 1}]}]")
    terminal = Terminal("exam", file)
    terminal.types("9", "Press Enter to hand in")
    terminal.child.send("back\r")
    terminal.sees("keeps your answer: 9")
    terminal.types("1", "Press Enter to hand in")
    terminal.child.send("\r")
    terminal.sees("Score: 1 of 1")
    assert terminal.ends_cleanly()
