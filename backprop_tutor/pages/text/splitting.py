"""Stage 2: the statements in plain text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from backprop_tutor.pages.text.layout import laid_out
from backprop_tutor.pages.text.names import is_symbol
from backprop_tutor.pages.text.quotes import Told, reports_a_number, with_quotes_marked
from backprop_tutor.pages.text.statements import Link, Statement, calls_it_new
from backprop_tutor.pages.text.tokens import CARRIED_ON, OPERATORS, Token, tokens_of

_IN_WORDS = ":"
"""The sign of "the gradient is 0.3"."""
_IN_A_COMMENT = "⇉"
_IN_PLACE = ("-=", "+=", "*=")
_IS = r"(?::|is|are|equals|becomes|gives|be)(?: about| roughly| now| then)?"
_ABOUT = re.compile(r"(?i)\b(?<!value )(?:of|for|at|to|from|in|into|on|through|wrt)(?: the)?$")
_CONDITION = re.compile(r"[,( ]*(?:if|when|for|otherwise|else|unless)\b")
_SUPPOSING = re.compile(r"(?i)\b(?:set|setting|solve|want|need|suppose|assume|if|when|until|not)\b")


@dataclass
class _Run:
    """Maths with no words in it."""

    before: str
    words: str = ""
    """All since the run before, on earlier lines too."""
    parts: list[list[Token]] = field(default_factory=lambda: [[]])
    signs: list[str] = field(default_factory=list)
    after: str = ""

    def add(self, token: Token) -> None:
        if token.kind == "sign":
            self.signs.append(token.text)
            self.parts.append([])
        else:
            self.parts[-1].append(token)

    def is_carried_on_by(self, token: Token, words: str) -> bool:
        """Even after a break or on a new line."""
        last = self.parts[-1]
        if token.kind == "sign":
            return bool(last) and not words.strip(" ,")
        if words or not self.signs:
            return False
        if token.text == "[" and last and last[-1].text == "]" and _link(last).is_bare:
            token.gap = CARRIED_ON
            return True
        return last[-1].text in OPERATORS if last else self.signs[-1] != "→"


def statements_in(text: str) -> list[Statement]:
    """A lone number among words, which may be a result, is a statement with no links."""
    return list(with_quotes_marked([*_after_their_words(_runs(tokens_of(laid_out(text))))]))


def _after_their_words(runs: Iterable[_Run]) -> Iterator[Told]:
    words = []
    for run in runs:
        words.append(run.words)
        for statement in _statements(run):
            yield " ".join(filter(None, words)), statement
            words = []


def _link(tokens: Sequence[Token]) -> Link:
    text = "".join(token.gap + token.text for token in tokens).strip()
    return Link(tokens[0].line, re.sub(r"(?<=[a-z])\s+", " ", text))


def _words(tokens: Sequence[Token]) -> str:
    return " ".join(token.text for token in tokens if token.text != "$")


def _runs(tokens: Sequence[Token]) -> Iterator[_Run]:
    run, between = _Run(""), list[Token]()
    for token in tokens:
        if token.kind in ("word", "break"):
            between.append(token)
            continue
        words, is_a_new_line = _words(between), any(one.starts_a_line for one in (*between, token))
        if (between or is_a_new_line) and not run.is_carried_on_by(token, words):
            is_a_value = not is_a_new_line and (
                token.kind == "number" or token.text in "-[(" or calls_it_new(run.before)
            )
            if is_a_value and run.parts[-1] and not run.signs and re.fullmatch(_IS, words):
                run.add(Token("sign", _IN_WORDS, token.line))
            else:
                yield replace(run, after=words)
                run = _Run(_words([one for one in between if one.line == token.line]), words)
        run.add(token)
        between = []
    yield replace(run, after=_words(between))


def _statements(run: _Run) -> Iterator[Statement]:
    signed = [pair for pair in zip(["", *run.signs], run.parts, strict=True) if pair[1]]
    if signed[1:] and signed[1][0] == _IN_WORDS:
        following = _link(signed[1][1])
        if calls_it_new(run.before) and not (following.is_bare or is_symbol(following.text)):
            signed[1] = "=", signed[1][1]
        elif following.has_names:
            del signed[0]
    if not signed:
        return
    head, before = _link(signed[0][1]), run.before
    if not head.has_names and (named := re.search(rf"(\w+) {_IS}$", before)):
        signed = [
            ("", [Token("word", named[1], head.line)]),
            (_IN_WORDS, signed[0][1]),
            *signed[1:],
        ]
        before = before[: named.start()]
    elif head.is_bare and signed[1:] and signed[1][0] == _IN_WORDS:
        return
    elif len(signed) == 1 and (
        re.fullmatch(r"-?[0-9]*\.[0-9]+", head.text) or (head.is_bare and reports_a_number(before))
    ):
        yield Statement(head, (), before=before)
    for at, (head, signs, links) in enumerate(_chains(signed)):
        if links:
            yield _statement(head, signs[0], links, "" if at else before, run.after)


def _chains(
    signed: Sequence[tuple[str, list[Token]]],
) -> Iterator[tuple[Link, list[str], list[Link]]]:
    """A run may hold several, as z = 1.2 → exp(z) = 3.32 does."""
    head, signs, links = _link(signed[0][1]), list[str](), list[Link]()
    for at, (sign, part) in enumerate(signed[1:], 2):
        link, is_done = _link(part), bool(links) and links[-1].is_bare
        is_a_head = at < len(signed) and signed[at][0] in ("=", "←")
        if is_a_head and sign in "→←:" and link.has_names and (links or not is_symbol(head.text)):
            yield head, signs, links
            head, signs, links = link, [], []
        elif sign == "→" and is_done and link.is_bare:
            yield head, signs, links
            signs, links = ["→:"], [link]
        elif is_a_head and (cut := _start_of_another(part)):
            yield head, [*signs, sign], [*links, _link(part[:cut])]
            head, signs, links = _link(part[cut:]), [], []
        elif link.text != head.text and not (sign == _IN_A_COMMENT and is_done and not links[1:]):
            signs, links = [*signs, sign], [*links, link]
    yield head, signs, links


def _start_of_another(part: Sequence[Token]) -> int:
    """As in x = 1   y = 2, or x=1 y=2."""
    for at, token in enumerate(part[1:], 1):
        is_last, last = at == len(part) - 1, part[at - 1].text
        starts_a_name = token.gap and (token.kind == "symbol" or token.text in "∂∇")
        if starts_a_name and last not in OPERATORS and last not in "([,":
            is_apart = len(token.gap) > 1 or (is_last and not part[0].gap)
            is_far_apart = len(token.gap) > 2 and (is_last or token.text[0] in "∂d")
            if is_far_apart or (is_apart and _link(part[:at]).is_bare):
                return at
    return 0


def _statement(head: Link, sign: str, links: Sequence[Link], before: str, after: str) -> Statement:
    first = links[0]
    if sign in _IN_PLACE:
        first = Link(first.line, f"{head.text} {sign[0]} ({first.text})")
    return Statement(
        head,
        (first, *links[1:]),
        is_assignment=sign in _IN_PLACE or sign[0] in "←→",
        before=before,
        is_loose=sign.endswith(_IN_WORDS) or bool(_ABOUT.search(before)),
        is_supposed=bool(_CONDITION.match(after) or _SUPPOSING.search(before)),
    )
