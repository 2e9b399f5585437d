"""Results that a student copies from an answer key, to set beside their own."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from backprop_tutor.pages.text.statements import Statement

_A_KEY = (
    r"key(?! (?:results?|steps?|points?|ideas?|values?|numbers?|formulas?)\b)|mark scheme"
    r"|(?:text)?book|slides?|official|(?<!as )expected|autograder|prof(?:essor)?|instructor|teacher"
    r"|(?:model|sample|posted|their) (?:answers?|solutions?)|(?:answers?|solutions?) says?"
)
_WHOSE = re.compile(rf"(?i)\b(?:(?P<theirs>{_A_KEY})|my|mine|I|we)\b")


def with_quotes_marked(statements: Iterable[tuple[str, Statement]]) -> Iterator[Statement]:
    """Each comes with the words since the one before. A quotation ends where working begins."""
    is_quoting, last = False, None
    for words, statement in statements:
        caption = statement.head.text if statement.is_loose else ""
        if speakers := [*_WHOSE.finditer(f"{words} {caption}")]:
            is_quoting = bool(speakers[-1]["theirs"])
        if last and speakers and is_quoting and _is_a_rival_to(last, statement):
            number = (statement.head, *statement.links)[-1]
            statement = Statement(last.head, (number,), before=last.before)
        is_quoting &= all(link.is_bare for link in statement.links)
        last = replace(statement, is_quoted=is_quoting and bool(statement.links))
        yield last


def _is_a_rival_to(last: Statement, statement: Statement) -> bool:
    """As in "dL/dw = 1.4, but the key says 0.7"."""
    is_a_number = not statement.links or (
        statement.is_loose and statement.links[0].is_bare and _WHOSE.fullmatch(statement.head.text)
    )
    return bool(is_a_number and last.links and last.links[-1].line == statement.head.line)
