"""Results that a student copies from an answer key, to set beside their own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from backprop_tutor.pages.text.names import NEW, key_of
from backprop_tutor.pages.text.statements import Statement

A_KEY = (
    r"key(?! (?:results?|steps?|points?|ideas?|values?|numbers?|formulas?)\b)|mark scheme"
    r"|(?:text)?book|slides?|official|(?<!as )expected|autograder|prof(?:essor)?|instructor|teacher"
    r"|(?:model|sample|posted|their) (?:answers?|solutions?)|solutions? (?:manual|sheet)"
    r"|(?:answers?|solutions?) (?:says?|gives?|ha(?:s|ve))"
)
_WHOSE = re.compile(rf"(?i)\b(?:(?P<theirs>{A_KEY})|my|mine|I|we)\b")
_SAYING = re.compile(r"(?i)(?:\b(?:says?|has|have|gives?|gets?|got|is|be)|:)$")

Told = tuple[str, Statement]
"""A statement, after all the words since the one before."""


def reports_a_number(words: str) -> bool:
    """As "but the key says" and "and I get" do."""
    return bool(_WHOSE.search(words) and _SAYING.search(words))


def with_quotes_marked(told: Sequence[Told]) -> Iterator[Statement]:
    """A quotation takes up the rest of its line, and the results under it that are not new."""
    worked = {_name(one) for _, one in told if _is_worked_out(one)}
    met: set[str] = set()
    opening, has_a_heading, last = None, False, None
    for words, statement in told:
        caption = statement.head.text if statement.is_loose else ""
        speaker = [None, *_WHOSE.finditer(f"{words} {caption}")][-1]
        if speaker and last and _is_a_rival_to(last, statement, is_theirs=bool(speaker["theirs"])):
            number = (statement.head, *statement.links)[-1]
            statement = Statement(last.head, (number,), before=last.before)
            has_a_heading = False
        elif speaker:
            has_a_heading = not _WHOSE.search(f"{statement.before} {caption}")
        if speaker:
            opening = statement if speaker["theirs"] else None
        elif opening and last and statement.head.line > (last.head, *last.links)[-1].line:
            is_alike = _is_bare(statement) or not _is_bare(opening)
            goes_on = has_a_heading or (_name(statement) in met and _is_bare(statement))
            opening = opening if goes_on and is_alike and words == statement.before else None
        name = _name(statement)
        is_a_result = statement.gives_a_gradient or name.endswith(NEW) or name in worked
        if not statement.links or not (name in met or (is_a_result and _is_bare(statement))):
            opening = None
        if not opening:
            met.add(name)
        yield (last := replace(statement, is_quoted=opening is not None))


def _name(statement: Statement) -> str:
    return key_of(statement.head.text.replace("∂", "d"))


def _is_bare(statement: Statement) -> bool:
    return all(link.is_bare for link in statement.links)


def _is_worked_out(statement: Statement) -> bool:
    """And not only moved, as w is by w = w − ηg."""
    first = statement.links[0] if statement.links else None
    return bool(first and first.has_names and not first.text.startswith(statement.head.text))


def _is_a_rival_to(last: Statement, statement: Statement, *, is_theirs: bool) -> bool:
    """As in "dL/dw = 1.4, but the key says 0.7", or the other way round."""
    is_captioned = statement.is_loose and _WHOSE.fullmatch(statement.head.text)
    is_a_number = (
        is_captioned and _is_bare(statement)
        if statement.links
        else reports_a_number(statement.before)
    )
    is_beside = last.links and last.links[-1].line == statement.head.line
    return bool(is_a_number and is_beside and is_theirs != last.is_quoted)
