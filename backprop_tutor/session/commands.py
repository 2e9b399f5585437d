"""Telling a command from an answer, and the commands that work at any moment."""

import re
from collections.abc import Mapping

from backprop_tutor.banks.builtin.glossary import Glossary
from backprop_tutor.errors import TutorError
from backprop_tutor.session.events import Defined, Helped, Left, Reply, Said
from backprop_tutor.session.helping.intents import subject_of

COMMANDS = {
    "why": "break this step into smaller ones",
    "hint": "a nudge; ask again for more",
    "what": "explain a word or a symbol, as in: what gradient",
    "show": "reveal this answer",
    "working": "the lines so far",
    "undo": "take back a typo",
    "skip": "go to the next question",
    "learn": "read this topic's lesson",
    "help": "this list",
    "quit": "stop, with a summary",
}
EXAM_COMMANDS = {
    "back": "return to the part before",
    "skip": COMMANDS["skip"],
    "help": COMMANDS["help"],
    "quit": "hand the paper in",
}
_HOW_TO_ANSWER = (
    "Answer with a number, a fraction or a sum, such as -2, 1/3 or 0.5*(3 - 1)^2. "
    "A vector is typed as [1, 2], and a matrix row by row, as [1, 2; 3, 4]. "
    "Keep three significant figures in every line."
)
_OTHER_NAMES = {"exit": "quit", "?": "help", "how": "why", "explain": "why"}


def command_in(typed: str) -> str:
    """One that is typed by its name alone, or an empty string."""
    word = re.sub("^[:/]", "", typed.strip()).lower()
    word = word if word == "?" else word.rstrip("?!.")
    word = _OTHER_NAMES.get(word, word)
    return word if word in COMMANDS | EXAM_COMMANDS else ""


def aside(
    typed: str, commands: Mapping[str, str], glossary: Glossary | None
) -> Reply | Left | None:
    """What can be answered with no question in view."""
    command, (subject, is_asked) = command_in(typed), subject_of(typed)
    if command == "quit":
        return Left()
    if command == "help":
        return Helped(_HOW_TO_ANSWER, commands)
    if not glossary or not (is_asked or command == "what"):
        return None
    if command:
        return Said("Name the word too, as in: what gradient")
    try:
        return Defined(glossary.look_up(subject))
    except TutorError as error:
        return Said(str(error))
