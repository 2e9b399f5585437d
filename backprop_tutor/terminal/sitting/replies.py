"""The lines that answer what was typed last."""

from backprop_tutor.banks.builtin.glossary import Term
from backprop_tutor.notation.markup.plain import plain
from backprop_tutor.session import events
from backprop_tutor.terminal.console import text
from backprop_tutor.terminal.layout import Lines, flow, paragraph
from backprop_tutor.terminal.sitting import feedback


class QuitAtAPause(Exception):
    pass


def reply_at_a_pause(event: events.Reply | events.Left | None) -> Lines:
    if isinstance(event, events.Left):
        raise QuitAtAPause
    return reply_lines(event) if event else []


def reply_lines(event: events.Reply) -> Lines:
    match event:
        case events.Said(words, tone):
            return paragraph(words, tone)
        case events.Helped(words, commands):
            names = [text(f"{name}: {does}") for name, does in commands.items()]
            return paragraph(words) + flow(names, "   ")
        case events.Defined(term):
            return term_lines(term)
        case events.Hinted(hint, number, count):
            return paragraph(hint, lead=text(f"Hint {number} of {count}: ", "notice"))
        case events.Explained(words, lines, last_words):
            worked = [one for line in lines for one in feedback.line_lines(line)]
            return paragraph(words) + worked + (paragraph(last_words) if last_words else [])
        case events.Settled(question, result):
            return feedback.verdict_lines(question, result)
        case events.SentBack(result):
            return feedback.asked_again(result)
        case events.Probed(question, result, is_first):
            return feedback.probing(question, result, is_first=is_first)


def term_lines(term: Term) -> Lines:
    meaning = (text(word, "aside") for word in plain(term.meaning).split())
    words = [text(f"{plain(term.name)}:", "bold"), *meaning]
    return flow(words, lead=text("• ", "aside"))
