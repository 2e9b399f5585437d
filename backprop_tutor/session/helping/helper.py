"""The replies to why, what and working, and to words that are none of these."""

import re

from backprop_tutor.banks.builtin.glossary import Glossary
from backprop_tutor.errors import nearest
from backprop_tutor.notation.course_notation import USUAL
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.placeholders import with_symbols
from backprop_tutor.notation.symbols import GREEK, gradient_name
from backprop_tutor.questions.explaining import answer_in_words, listed
from backprop_tutor.questions.parts import NumberPart, Part, lettered_lines
from backprop_tutor.questions.question import Question
from backprop_tutor.questions.smaller_steps import nudge, split
from backprop_tutor.session.commands import command_in
from backprop_tutor.session.events import Defined, Explained, Reply, Said
from backprop_tutor.session.helping.intents import number_asked_about, subject_of
from backprop_tutor.session.helping.symbols import Symbols, how_to_read, of_the_activation
from backprop_tutor.session.result import Result
from backprop_tutor.session.turn import Turn
from backprop_tutor.solver.lines import Line, line_of, line_with

_MOST_LINES = 8
_MOST_TERMS = 2
_POINTERS = (
    "I did not follow that, but nothing is lost. {} If you are stuck, type why for smaller steps, "
    "what and a word or symbol to have it explained, or show for the answer.",
    "Sorry, I know only a few kinds of question. Try why: it is the best way on from here. {}",
    "That one is beyond me too. Type help for all that I can do, or learn for the lesson. {}",
)
_LONGEST_SEARCHED = 200


def _symbols(turn: Turn, glossary: Glossary | None) -> Symbols:
    asked, to_come = turn.asked, () if turn.is_over else turn.question.parts[len(turn.results) :]
    return Symbols(asked.question, asked.known, [*to_come, asked.part][turn.is_over :], glossary)


def knows(turn: Turn, subject: str, glossary: Glossary | None) -> bool:
    is_a_symbol = _symbols(turn, glossary).find(subject)
    is_a_function = of_the_activation(subject, turn.question.notation)
    return bool(is_a_symbol or is_a_function or (glossary and glossary.find(subject)))


def source_of(turn: Turn, typed: str, glossary: Glossary | None) -> Reply | None:
    """For a question about a number that is on show."""
    symbols, number = _symbols(turn, glossary), number_asked_about(typed)
    name = number and symbols.showing(number)
    return Said(symbols.explained(name)) if name else None


def what(turn: Turn, subject: str, glossary: Glossary | None) -> Reply | None:
    """A symbol of this question, or else a word."""
    symbols = _symbols(turn, glossary)
    if name := symbols.find(subject):
        return Said(symbols.explained(name))
    if said := of_the_activation(subject, turn.question.notation):
        return Said(said)
    if sides := re.fullmatch(r"[d∂](\w+) ?/ ?[d∂](\w+)", subject):
        # These are the student's names, and not ids.
        return Said(how_to_read(gradient_name(*sides.groups()), USUAL))
    term = glossary and glossary.find(subject)
    return Defined(term) if term else None


def not_known(turn: Turn, typed: str, glossary: Glossary | None) -> Reply:
    """It may still mention something that can be explained."""
    named = [word for word in re.findall("[a-z]+", typed.lower()) if word in FUNCTIONS]
    if named and re.search("(?i)slope|deriv", typed) and not turn.is_over:
        turn.note_help([turn.part.name])
        return Said(with_symbols(FUNCTIONS[named[0]].slope_in_words(), turn.question.notation))
    for word in re.findall(r"[^\s,?]+", typed[:_LONGEST_SEARCHED])[1:]:
        is_a_symbol = word.lower() not in ("a", "i") and _symbols(turn, glossary).find(word)
        if (is_a_symbol or not word.isascii()) and (found := what(turn, word, glossary)):
            return found
    if glossary and (terms := glossary.terms_in(typed[:_LONGEST_SEARCHED])):
        return Defined(terms[0])
    near = nearest(subject_of(typed)[0], glossary.spellings if glossary else ())
    if command_in(typed):
        return Said("Name a word or a symbol too, as in: what gradient")
    cure = (
        near or "Type why for smaller steps, or learn for the lesson, which has the words in use."
    )
    return Said(f"I have no note on that. {_greek_letters(turn)}{cure}")


def _greek_letters(turn: Turn) -> str:
    """Someone who cannot name a letter describes it, in any of a hundred ways."""
    question, part = turn.asked[:2]
    shown = " ".join([question.text, question.rules, question.prompt(part)])
    named = [f"{letter} ({name})" for name, letter in GREEK.items() if letter in shown]
    return f"If you mean a Greek letter, here we have {listed(named)}. " if named else ""


def why(turn: Turn, glossary: Glossary | None) -> Reply | None:
    """None once the part has been explained in every way, and is to be shown."""
    if isinstance(turn.part, NumberPart):
        return Said(words) if (words := turn.go_smaller()) else None
    question, part = turn.question, turn.part
    hints_before = turn.hints_taken
    hint, number, _ = turn.hint()
    if number > hints_before:
        words = " . ".join([question.prompt(part), *(line for _, line in lettered_lines(part))])
        terms = glossary.terms_in(words)[:_MOST_TERMS] if glossary and number == 1 else []
        return Said("\n".join([hint, *(f"{term.name}: {term.meaning}" for term in terms)]))
    return Said(more) if (more := turn.give_more_away()) else None


def how_it_was_done(question: Question, part: Part, *, goes_on: bool) -> Reply:
    """For a part whose answer has been shown."""
    working, more = question.working, "Ask again for help with the next step." * goes_on
    if not isinstance(part, NumberPart):
        reason = working.filled(part.why or part.hint)
        return Said("\n".join(filter(None, [answer_in_words(question, part), reason, more])))
    name = part.quantity.cells[0]
    words, lines = working.filled(working.steps[name].why), [line_of(working, name)]
    if pieces := split(working, name, working.names):
        lines = [line_of(pieces.working, piece) for piece in pieces.pieces]
        lines.append(line_with(pieces.working, name, pieces.together))
    moved = nudge(working, name)
    after = f"{moved.words if moved else ''} {more}".strip()
    about = f"About {question.notation.label(name)}: {words}"
    return Explained(about, tuple(lines[-_MOST_LINES:]), after)


def lines_so_far(turn: Turn) -> Reply:
    asked = turn.asked
    question, working = asked.question, asked.question.working
    done = [name for name in working.steps if name in asked.known - question.supplied]
    lines: list[Line] = [line_of(working, name) for name in done[-_MOST_LINES:]]
    if not lines:
        return Said("No line is worked out yet. Type why to start with a smaller step.", "aside")
    return Explained("The last lines so far:" if done[_MOST_LINES:] else "So far:", tuple(lines))


def pointer(question: Question, result: Result, count: int) -> Reply:
    """For the `count`th time in this question."""
    wanted = question.instruction(result.part) or "I am after a number, or a sum such as 2*3 + 1."
    if isinstance(result.part, NumberPart) and re.search(r"(?<!\w)[0-9]", result.typed):
        wanted = (
            f"If your answer is in there, type it alone, with its minus if it has one. {wanted}"
        )
    return Said(_POINTERS[(count - 1) % len(_POINTERS)].format(wanted))
