"""topics and learn."""

from contextlib import suppress
from typing import Annotated

import typer

from backprop_tutor.api.selection import course_in_force, seed_or_new
from backprop_tutor.cli.options import AsJson, Seed, print_json
from backprop_tutor.errors import TutorError, suggestion
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.topics.index import LEVELS, TOPICS, topic_id

_EXAMPLE_LEVEL = 2


def topics(as_json: AsJson = False) -> None:
    """List the topics, in teaching order."""
    if as_json:
        listed = TOPICS.values()
        print_json(
            [{"id": t.id, "title": t.title, "needs": t.needs, "levels": LEVELS} for t in listed]
        )
        return

    from backprop_tutor.terminal.console import text
    from backprop_tutor.terminal.layout import columns, folded, paragraph, print_lines, spaced

    rows = [[text(topic.id, "heading"), text(topic.title)] for topic in TOPICS.values()]
    advice = (
        "Each has levels 1 to 3. Read about one with 'learn TOPIC', or 'practice --topic TOPIC'."
    )
    print_lines(spaced(folded(columns(rows)), paragraph(advice, "aside")))


def learn(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="TOPIC-OR-TERM",
            help="A topic from 'topics', or a term such as 'learning rate'.",
            autocompletion=lambda incomplete: [t for t in TOPICS if t.startswith(incomplete)],
        ),
    ] = None,
    seed: Seed = None,
) -> None:
    """Read a short lesson, or look up a term."""
    if not words:
        topics()
        return
    wanted, notation = " ".join(words), course_in_force().notation
    try:
        topic = topic_id(wanted)
    except TutorError:
        _define(wanted, notation)
    else:
        _teach(topic, seed_or_new(seed), notation)


def _define(wanted: str, notation: Notation) -> None:
    from backprop_tutor.banks.builtin.glossary import Glossary
    from backprop_tutor.terminal.console import text
    from backprop_tutor.terminal.layout import paragraph, print_lines

    glossary = Glossary(notation=notation)
    try:
        term = glossary.look_up(wanted)
    except TutorError:
        cure = suggestion(wanted, [*glossary.spellings, *TOPICS], most_listed=0)
        cure = cure if cure.endswith("?") else "'backprop-tutor topics' lists the topics."
        raise TutorError(f"There is no topic or term '{wanted[:60]}'. {cure}") from None
    print_lines(paragraph(term.meaning, lead=text(f"{term.name}: ", "heading")))


def _teach(topic: str, seed: int, notation: Notation) -> None:
    from backprop_tutor.banks.builtin.deck import Deck
    from backprop_tutor.banks.builtin.glossary import Glossary
    from backprop_tutor.session.commands import COMMANDS, aside
    from backprop_tutor.terminal.lessons import lesson_pages
    from backprop_tutor.terminal.sitting.replies import QuitAtAPause, reply_at_a_pause
    from backprop_tutor.terminal.sitting.screen import Screen
    from backprop_tutor.topics.random_draws import Constraints

    constraints = Constraints(notation=notation)
    example = Deck(topic, _EXAMPLE_LEVEL, str(seed), constraints, easiest_first=True).next()
    screen, glossary = Screen(), Glossary(notation=notation)
    screen.while_paused = lambda typed: reply_at_a_pause(aside(typed, COMMANDS, glossary))
    with suppress(QuitAtAPause, EOFError, KeyboardInterrupt):
        for page in lesson_pages(topic, example, notation):
            screen.tell(page)
