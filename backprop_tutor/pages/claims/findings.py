"""What is found of a statement, before it is put into words."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from backprop_tutor.pages.claims.blame import Blame
from backprop_tutor.pages.graph.figures import before_rounding, figures_of
from backprop_tutor.pages.graph.ledger import PageValue
from backprop_tutor.pages.graph.reader import Definition, Reader
from backprop_tutor.pages.report import Verdict
from backprop_tutor.pages.text.names import RATE, key_of
from backprop_tutor.pages.text.quotes import reports_a_number
from backprop_tutor.pages.text.statements import Statement

_LABEL = re.compile(
    r"(?i)(?:problem|question|exercise|section|part|step|task|eq\w*|fig\w*|table|q|ex)\W*$"
)


@dataclass(eq=False)
class Finding:
    statement: Statement
    verdict: Verdict
    says: str = ""
    quantity: PageValue | None = None
    definition: Definition | None = None
    results: Sequence[Decimal | None] = ()
    """The entries of a chain that agrees, as its last link has them."""
    is_of_the_key: bool = False
    line: int = 0
    """That of the first wrong link."""
    blame: Callable[[bool], Blame] | None = None
    """Put off, since only one reading of the page is reported. It is told whether to search."""
    settle: Callable[[], object] = lambda: None
    """Called once it is known that the statement belongs to this forward pass."""


def with_loose_ends_marked(findings: Sequence[Finding], reader: Reader) -> Iterator[Finding]:
    """A late number that nothing explains or uses is a result, and it has not been checked."""
    ledger, has_begun = reader.ledger, False
    sizes = [abs(number) for number in (*ledger.written.values(), *ledger.given_sizes)]
    needed = ledger.fed_forward | {*reader.scope.moves.values()}
    for finding in findings:
        statement, given = finding.statement, finding.quantity
        has_begun |= finding.verdict != "given"
        is_a_given = finding.verdict == "given" and given and given.role == "given"
        is_used = given and (given in reader.scope.used or given.ids[0] in needed)
        is_a_rate = RATE.fullmatch(key_of(statement.head.text))
        if statement.links and (not is_a_given or is_used or is_a_rate):
            yield finding
            continue
        is_in_words = not statement.links or (statement.is_loose and statement.head.text.isalpha())
        digits = re.search(r"-?[0-9]*\.[0-9]+", (*statement.links, statement.head)[0].text)
        number = Decimal(digits[0] if digits else 0)
        is_late = has_begun and figures_of(number) >= (2 if is_in_words else 3)
        is_repeated = is_late and sum(map(before_rounding(abs(number)).holds, sizes)) > bool(given)
        if is_late and not is_repeated and not _LABEL.search(statement.before):
            says = f"Nothing here says how {number} is found. Write name = formula = {number}."
            if reports_a_number(statement.before or f"{statement.head.text}:"):
                says = f"Say which value this is, as in: dL/dw = {number}."
            yield replace(finding, verdict="unchecked", says=says)
        elif not is_in_words:
            yield finding
