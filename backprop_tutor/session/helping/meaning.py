"""What a line at a practice prompt is: an answer, a command, words, or lines of working."""

import re

from backprop_tutor.banks.builtin.glossary import Glossary
from backprop_tutor.errors import TutorError
from backprop_tutor.marking.chains import named_by
from backprop_tutor.questions.parts import NumberPart, lettered_lines
from backprop_tutor.session.commands import command_in
from backprop_tutor.session.helping import helper
from backprop_tutor.session.helping.intents import command_meant, is_words, stock_reply, subject_of
from backprop_tutor.session.turn import Asked, Turn


def meaning_of(typed: str, turn: Turn, glossary: Glossary | None) -> str:
    """A command's name, or an empty string for an answer."""
    if (command := command_in(typed)) or not typed.strip():
        return {"back": "undo", "what": "why" if "?" in typed else "what"}.get(command, command)
    asked = turn.asked
    if _is_own_working(typed, asked):
        return "check"
    is_readable = _is_readable(typed, asked)
    if is_readable and lettered_lines(asked.part):
        return ""
    (subject, is_asked), command = subject_of(typed), command_meant(typed)
    if command not in ("", "why"):
        return command
    is_known = helper.knows(turn, subject, glossary)
    if is_known and (is_asked or command or not is_readable):
        return "what"
    if (command or is_asked or (is_words(typed) and not is_readable)) and stock_reply(typed):
        return "reply"
    is_a_query = re.fullmatch(r"\D{1,200}\?\s*", typed) and not is_readable
    is_about_a_term = is_a_query and glossary and glossary.terms_in(typed)
    return command or ("what" if is_asked or is_about_a_term else "")


def _is_readable(typed: str, asked: Asked) -> bool:
    try:
        asked.attempt.preview(asked.part, typed)
    except TutorError:
        return False
    return True


def _is_own_working(typed: str, asked: Asked) -> bool:
    """Several statements, or one about a step on the way to what is asked."""
    question, part, known, *_ = asked
    if not isinstance(part, NumberPart):
        return False
    heads = re.findall(r"(?:^|[\n,;]) *+([^\W\d][^=≈\n,;]{0,60}|∂[^=≈\n,;]{1,60})[=≈]", typed)
    if len(heads) != 1:
        return bool(heads)
    cells = part.quantity.cells
    route = question.working.plan.route(cells, known)
    on_the_way = [step.name for step in route if step.name not in cells]
    return bool(named_by(heads[0], on_the_way, question.notation))
