"""Stage 2: the statements in plain text, each a chain such as name = formula = numbers = result."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from backprop_tutor.notation.grammar import NUMBER
from backprop_tutor.pages.names import FUNCTION_WORDS, GREEK_WORDS, LETTER, SYMBOL, is_symbol

_COMMON = frozenset(
    [
        "about",
        "above",
        "after",
        "again",
        "all",
        "also",
        "am",
        "an",
        "and",
        "any",
        "are",
        "as",
        "at",
        "be",
        "because",
        "before",
        "below",
        "both",
        "but",
        "by",
        "can",
        "do",
        "does",
        "each",
        "else",
        "for",
        "from",
        "get",
        "gets",
        "give",
        "gives",
        "got",
        "has",
        "have",
        "hence",
        "here",
        "how",
        "if",
        "in",
        "into",
        "is",
        "it",
        "its",
        "just",
        "let",
        "not",
        "now",
        "of",
        "off",
        "on",
        "once",
        "one",
        "only",
        "or",
        "our",
        "over",
        "per",
        "plus",
        "same",
        "say",
        "see",
        "since",
        "so",
        "still",
        "than",
        "that",
        "the",
        "their",
        "them",
        "then",
        "there",
        "therefore",
        "these",
        "they",
        "this",
        "thus",
        "times",
        "to",
        "too",
        "two",
        "up",
        "us",
        "use",
        "used",
        "using",
        "via",
        "was",
        "we",
        "were",
        "what",
        "when",
        "where",
        "which",
        "while",
        "why",
        "will",
        "with",
        "would",
        "yes",
        "you",
        "your",
        "wrt",
        "respectively",
        "becomes",
        "equals",
        "giving",
        "ok",
        "no",
        "my",
        "me",
    ]
)
_JOINING = re.compile(r"(?:is|are|equals|becomes|gives|be|of|to)(?: about| roughly| now| then)?")
_ABOUT = re.compile(r"(?i)\b(?<!value )(?:of|for|at|to|from|in|into|on|through|wrt)(?: the)?$")
_CONDITION = re.compile(r"[,( ]*(?:if|when|for|otherwise|else|unless)\b")
_SUPPOSING = re.compile(r"(?i)\b(?:set|setting|solve|want|need|suppose|assume|if|when|until|not)\b")
_RATE = rf"(?i)\b(?:learning[ -]rate|step[ -]size)(?: of| is| ?[:=])? *\$?(?={NUMBER})"
_SIGNED = rf"-? ?{NUMBER}"
BARE = re.compile(rf"(?:[-+\[\](),; ]|{NUMBER}|\^\{{?T\}}?|'|\.T|\n)+")
_OPERATORS = "+-*/·^@⊙<>"
_TOKEN = re.compile(
    rf"(?P<sign>(?<![<>!])=|[←→⇉]|[-+*]=)|(?P<number>{NUMBER})|(?P<symbol>[∂∇]?{SYMBOL})"
    rf"|(?P<braces>[_^]\{{[^{{}}]*\}})|(?P<space>\s+)|(?P<other>\.(?=[A-Za-z*])\w*|.)"
)


class Link(NamedTuple):
    line: int
    text: str

    @property
    def is_bare(self) -> bool:
        """A number, or an array of them, with nothing left to work out."""
        is_sum = re.search(r"[0-9.)\]] ?[-+] |[0-9.)\]][-+]|[0-9)] ?[(\[]|\) ?[0-9]", self.text)
        is_sum = is_sum or (" -" in self.text and not self.text.lstrip("(").startswith("["))
        is_a_fraction = re.fullmatch(r"[-( ]*[0-9]+\)? ?/ ?\(?[0-9]+\)*", self.text)
        return bool(is_a_fraction or (BARE.fullmatch(self.text) and not is_sum))

    @property
    def has_names(self) -> bool:
        text = re.sub(
            rf"{NUMBER}|e(?=\^(?!\{{?2\b))|\^\{{?T\}}?|\.T\b|(?<=[0-9)]) ?x ?(?=[-(]*[0-9])",
            " ",
            self.text,
        )
        words = re.findall(rf"{LETTER}+", text)
        return any(word.lower() not in FUNCTION_WORDS and word != "σ" for word in words)


@dataclass(frozen=True, eq=False)
class Statement:
    head: Link
    links: tuple[Link, ...]
    is_assignment: bool = False
    """It has an arrow, as an update does."""
    before: str = ""
    """The words that lead up to it."""
    is_loose: bool = False
    """Its sign was a word or a colon, so its head may be only a caption."""
    is_supposed: bool = False
    """It comes with a word such as "if"."""


@dataclass
class _Token:
    kind: str
    text: str
    line: int
    gap: str = ""
    """The space before it."""


@dataclass
class _Chain:
    before: str
    parts: list[list[_Token]] = field(default_factory=lambda: [[]])
    signs: list[str] = field(default_factory=list)
    after: str = ""

    @property
    def is_waiting(self) -> bool:
        last = self.parts[-1]
        return bool(self.signs) and (not last or last[-1].text in _OPERATORS)


def _text(tokens: list[_Token]) -> str:
    return re.sub(r"(?<=[a-z])\s+", " ", "".join(one.gap + one.text for one in tokens).strip())


def _link(tokens: list[_Token]) -> Link:
    return Link(tokens[0].line, _text(tokens))


def _listed_apart(found: re.Match[str]) -> str:
    names, values = (re.split(", ?", side) for side in found.groups())
    if len(names) != len(values):
        return found[0]
    return ", ".join(map("{} = {}".format, names, values))


def statements(text: str) -> list[Statement]:
    """A lone number in prose, which may be a result, comes back as a statement with no links."""
    numbers = rf"{_SIGNED}(?:, ?{_SIGNED})+"
    names = rf"{SYMBOL}(?:, ?{SYMBOL}){{1,30}}"
    text = re.sub(rf"(?<![\w(])\(?({names})\)? *= *[(\[]?({numbers})[)\]]?", _listed_apart, text)
    text = re.sub(rf"(?m)(?<==) *({numbers})(?= *$|[.;$])", r" [\1]", text)
    row = rf" *-?{NUMBER}(?: +-?{NUMBER})+ *$"
    text = re.sub(rf"(?m)(?<==)( *\n?)({row}(?:\n{row})*)", r"\1[\2]", text)
    text = re.sub(r"(?i)\bw\.r\.t\.?|with respect to", "wrt", re.sub(_RATE, "$ rate = ", text))
    heads = set(re.findall(r"(?<![\w}])([A-Za-z]{2,30}) *=", text))
    tokens = _with_asides_opened(_with_prose_marked(list(_tokens(_joined(text))), heads))
    return [one for chain in _chains(tokens) for one in _statements_in(chain)]


def _joined(text: str) -> str:
    """A line that starts with a sign carries on the one before, unless that sign is a bullet."""
    lines, last = [], ""
    for line in text.split("\n"):
        start = re.match(r" *([-+*·/⊙]) ", line)
        is_unfinished = ("=" in last or len(last) > 2_000) and not re.search(
            rf"= *{_SIGNED}[ $.,]*$|[.:]$", last
        )
        has_head = re.match(rf"[^=]*?[a-z]{{4}} |\W+[∂∇]?{SYMBOL}(?:/[∂]?{SYMBOL})?\W*=", line)
        is_inside = last.count("(") > last.count(")") or (
            start and start[1] not in "-*" and start.end() > 5
        )
        is_a_bullet = (has_head and not is_inside) or (start and last.lstrip().startswith(start[1]))
        if start and is_unfinished and not is_a_bullet:
            lines.append("\v" + line)
        else:
            lines.append("\n" + (line[start.end() :] if start else line))
        is_carried_on = lines[-1][0] == "\v" or last.rstrip().endswith(tuple(_OPERATORS))
        is_carried_on |= last.count("(") > last.count(")") and len(last) < 2_000
        last = last[-2_000:] + line if is_carried_on else line if line.strip(" $") else last
    return "".join(lines)


def _tokens(text: str) -> Iterator[_Token]:
    line, gap = 0, ""
    for found in _TOKEN.finditer(text):
        if found.lastgroup == "space":
            gap = found[0]
        else:
            yield _Token(str(found.lastgroup), found[0], line + _breaks(gap), gap)
            line, gap = line + _breaks(gap) + _breaks(found[0]), ""


def _breaks(text: str) -> int:
    return text.count("\n") + text.count("\v")


def _with_prose_marked(tokens: list[_Token], heads: Collection[str]) -> list[_Token]:
    edge = _Token("other", "$", 0)
    for before, token, after in zip([edge, *tokens], tokens, [*tokens[1:], edge], strict=False):
        word = re.fullmatch(
            r"(?:(?:new|old) )?([A-Za-z][a-z]+|[A-Z]{3,}|I)(?:'[a-z]{1,2})?", token.text
        )
        if token.kind == "symbol" and word and not _is_maths(word[1], before, token, after, heads):
            token.kind = "word"
        elif token.text == "-" and before.kind == "word" and not token.gap:
            token.kind = "word"
    return tokens


def _is_maths(word: str, before: _Token, it: _Token, after: _Token, heads: Collection[str]) -> bool:
    is_new_line = "\n" in it.gap
    follows_operator = before.kind != "word" and before.text in _OPERATORS and not is_new_line
    sign_follows = after.kind == "sign" and "\n" not in after.gap
    if word.lower() in _COMMON or word == "I":
        operator_follows = after.text in _OPERATORS.replace("-", "")
        is_short = len(word) <= 2 and (follows_operator or operator_follows)
        return is_short or (word in heads and len(word) <= 2 and word not in ("is", "so", "it"))
    if follows_operator or sign_follows or (before.kind == "sign" and not is_new_line):
        return True
    if after.text in "([/*·^@" and not after.gap or word in GREEK_WORDS:
        return True
    if word.lower() in FUNCTION_WORDS:
        return (
            after.kind != "word"
            and (after.text == "(" or len(word) <= 4)
            and word not in ("step", "sum", "mean")
        )
    if after.text in _OPERATORS and "\n" not in after.gap and before.kind != "word":
        return word in heads or len(word) <= 3 or before.text in "(["
    is_in_a_sum = before.kind in ("number", "symbol") or before.text in ")(,["
    return is_in_a_sum and not is_new_line and (word in heads or len(word) <= 2)


def _with_asides_opened(tokens: list[_Token]) -> list[_Token]:
    """Brackets around words or an equation only set a remark apart. Others hold a link together."""
    opened: list[int] = []
    held: set[int] = set()
    for at, token in enumerate(tokens):
        is_keyword = token.text == "=" and not token.gap and tokens[at - 1].kind == "symbol"
        if token.text in "([":
            opened.append(at)
        elif token.text in ")]" and opened:
            held.update(range(opened.pop(), at + 1) if not opened[1:] else [opened.pop()])
        elif is_keyword and opened and tokens[at - 2].text == "," and not tokens[opened[-1]].gap:
            token.kind = "other"
        elif opened and re.fullmatch("axis|dim|keepdims?|stride|padding|size", token.text):
            token.kind, tokens[min(at + 1, len(tokens) - 1)].kind = "symbol", "other"
        elif token.kind in ("word", "sign") or token.text == "$":
            # Before an equals sign, a bracket that is still open is more likely a slip than a remark.
            for start in opened:
                if token.kind != "sign" or not _is_in_a_link(tokens, start):
                    tokens[start].kind = "break"
            opened = []
        elif token.text in ")]" and not _is_in_a_link(tokens, at):
            token.kind = "break"
    unopened = 0
    for at, token in enumerate(tokens):
        unopened += token.kind == "break" and token.text in "(["
        if at in held:
            token.kind = "held" if token.kind == "other" else token.kind
            token.gap = token.gap.replace("\n", "\v")
        elif token.text in ")]" and unopened:
            token.kind, unopened = "break", unopened - 1
        elif token.kind == "other" and token.text in ",;:.$?!&|":
            token.kind = "break"
    return tokens


def _is_in_a_link(tokens: list[_Token], at: int) -> bool:
    before = tokens[at - 1]
    is_attached = not tokens[at].gap and before.kind in ("symbol", "number")
    return "\n" not in tokens[at].gap and (
        is_attached or before.kind == "sign" or before.text in _OPERATORS
    )


def _chains(tokens: list[_Token]) -> Iterator[_Chain]:
    """Runs of maths, cut at words, punctuation and new lines. A leading = carries one on."""
    chain, between = _Chain(""), list[_Token]()
    for token in tokens:
        if token.kind in ("word", "break"):
            between.append(token)
            continue
        words = " ".join(one.text for one in between if one.text != "$")
        is_new_line = any("\n" in one.gap for one in (*between, token))
        last = chain.parts[-1]
        is_row = token.text == "[" and chain.signs and _text(last).endswith("]") and is_new_line
        if is_row and not between and _link(last).is_bare:
            token.gap = "\v"
        elif token.kind == "sign" and not words.strip(" ,") and last:
            pass
        elif chain.is_waiting and not words and (last or chain.signs[-1] != "→"):
            pass
        elif last and not chain.signs and _is_joining(words, token, is_new_line):
            chain.signs.append(":")
            chain.parts.append([])
        elif between or is_new_line:
            chain.after = words
            yield chain
            near = [one for one in between if one.line == token.line]
            chain = _Chain(" ".join(one.text for one in near if one.text != "$"))
        if token.kind == "sign":
            chain.signs.append(token.text)
            chain.parts.append([])
        else:
            chain.parts[-1].append(token)
        between = []
    chain.after = " ".join(one.text for one in between)
    yield chain


def _is_joining(words: str, next_token: _Token, is_new_line: bool) -> bool:
    starts_numbers = next_token.kind == "number" or next_token.text in "-[("
    is_sign = words == ":" or (_JOINING.fullmatch(words) and words not in ("of", "to"))
    return bool(is_sign) and starts_numbers and not is_new_line


def _statements_in(chain: _Chain) -> Iterator[Statement]:
    parts, signs = list(chain.parts), list(chain.signs)
    for at in reversed(range(len(parts))):
        if not parts[at] and signs:
            del parts[at], signs[max(0, at - 1)]
    if not parts[0]:
        return
    if signs[:1] == [":"] and _link(parts[1]).has_names:
        del parts[0], signs[0]
    before, head, links, first = (
        chain.before,
        _link(parts[0]),
        list[Link](),
        signs[0] if signs else "",
    )
    if not head.has_names and (
        named := re.search(r"(\w+) (?::|" + _JOINING.pattern + ")$", before)
    ):
        before, links, first = before[: named.start()], [head], ":"
        head = Link(head.line, named[1])

    def finished() -> Statement:
        made = tuple(links)
        if first in ("-=", "+=", "*=") and made:
            whole = made[0]._replace(text=f"{head.text} {first[0]} ({made[0].text})")
            made = (whole, *made[1:])
        is_loose = first == ":" or bool(_ABOUT.search(before))
        is_supposed = bool(_CONDITION.match(chain.after) or _SUPPOSING.search(before))
        is_assignment = first in ("←", "→", "-=", "+=", "*=")
        return Statement(head, made, is_assignment, before, is_loose, is_supposed)

    for at, (sign, part) in enumerate(zip(signs, parts[1:], strict=True), 1):
        next_sign = signs[at] if at < len(signs) else ""
        is_done = bool(links) and links[-1].is_bare
        if (
            sign in "→←:"
            and next_sign in ("=", "←")
            and (links or not is_symbol(head.text))
            and _link(part).has_names
        ):
            yield finished()
            before, head, links, first = "", _link(part), [], next_sign
        elif sign == "→" and is_done and _link(part).is_bare:
            yield finished()
            yield Statement(head, (_link(part),), is_assignment=True, is_loose=True)
            links = []
        elif next_sign in ("=", "←") and (cut := _start_of_another(part)):
            links.append(_link(part[:cut]))
            yield finished()
            before, head, links, first = "", _link(part[cut:]), [], next_sign
        elif _link(part) != head and not (sign == "⇉" and is_done and len(links) == 1):
            links.append(_link(part))
    if links or (not signs and head.is_bare and "." in head.text):
        yield finished()


def _start_of_another(part: list[_Token]) -> int:
    """As in x = 1   y = 2, or x=1 y=2."""
    for at in range(1, len(part)):
        token, last = part[at], part[at - 1]
        starts_a_name = token.kind == "symbol" or token.text in "∂∇"
        if starts_a_name and last.text not in _OPERATORS and last.text not in "([,":
            is_tight = at == len(part) - 1 and not part[0].gap and token.gap
            is_last = at == len(part) - 1
            if (len(token.gap) > 1 or is_tight) and _link(part[:at]).is_bare:
                return at
            if len(token.gap) > 2 and (is_last or token.text[0] in "∂d"):
                return at
    return 0
