"""LaTeX maths as a tree, which each format prints its own way. All of it is read, or none."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple
from unicodedata import normalize

from backprop_tutor.errors import TutorError
from backprop_tutor.notation.markup import latex_symbols as known

DEEPEST = 40
LONGEST = 4_000

_SIGNS = {
    **{"symbol": known.LETTERS, "operation": known.OPERATIONS, "relation": known.RELATIONS},
    **{"opening": known.OPENING, "closing": known.CLOSING, "large": known.LARGE},
    "space": {**known.SPACES, " ": "0.33", "\n": "0.33"},
    "function": {name: name for name in known.FUNCTIONS},
    "limit": {name: name for name in known.FUNCTIONS_WITH_LIMITS},
}
_KIND_OF = {
    **dict.fromkeys([*known.OPERATIONS.values(), *"+−·"], "operation"),
    **dict.fromkeys([*known.RELATIONS.values(), "="], "relation"),
    **dict.fromkeys("([", "opening"),
    **dict.fromkeys(")]", "closing"),
    **dict.fromkeys(",;", "punctuation"),
}
_SIZED = re.compile(r"[Bb]igg?[lrm]?|middle")
_TOO_DEEP = f"it is nested more than {DEEPEST} deep"


class Unshowable(TutorError):
    pass


class Node(NamedTuple):
    """A sign has `text` alone. For what has `parts`, the text is its font, accent or the like."""

    kind: str
    text: str = ""
    parts: tuple["Node", ...] = ()


NOTHING = Node("row")


class _Token(NamedTuple):
    kind: str
    text: str
    inside: tuple["_Token", ...] = ()


_AMPERSAND, _NEW_LINE = _Token("letter", "&"), _Token("command", "\\")
_RIGHT, _STAR = _Token("command", "right"), _Token("letter", "*")


def with_signs_escaped(source: str) -> str:
    """LaTeX would take the rest of "50% of x" for a comment, and drop it."""
    return re.sub(r"(\\.)|([%#])", lambda found: found[1] or f"\\{found[2]}", source)


@lru_cache(maxsize=1024)
def read_latex(source: str) -> Node:
    from pylatexenc import latexwalker, macrospec

    if len(source) > LONGEST:
        raise Unshowable(f"it is over the limit of {LONGEST:,} characters")
    # With no commands known to it, the parser takes no arguments, and so passes over none.
    context = macrospec.LatexContextDb()
    context.set_unknown_macro_spec(macrospec.MacroSpec(""))
    context.set_unknown_environment_spec(macrospec.EnvironmentSpec(""))
    walker = latexwalker.LatexWalker(with_signs_escaped(source), context, tolerant_parsing=False)
    try:
        tokens = tuple(_tokens(walker.get_latex_nodes()[0]))
        if source.endswith("\\") and tokens[-1:] != (_NEW_LINE,):
            raise Unshowable("it ends in a backslash")
        lines = _Reader(tokens, 0).grid("lines", "gather")
    except latexwalker.LatexWalkerError:
        raise Unshowable("a brace, a $ or a \\begin has no partner") from None
    except RecursionError:
        raise Unshowable(_TOO_DEEP) from None
    if any(len(line.parts) > 1 for line in lines.parts):
        raise Unshowable(r"& belongs in a matrix or \begin{aligned}. For the sign, write \&")
    return lines if len(lines.parts) > 1 else lines.parts[0].parts[0]


def _tokens(nodes: Iterable[Any]) -> Iterator[_Token]:
    for node in nodes:
        if hasattr(node, "chars"):
            yield from (_Token("letter", letter) for letter in node.chars)
        elif hasattr(node, "macroname"):
            yield _Token("command", node.macroname)
        else:
            name = getattr(node, "environmentname", "")
            kind = "environment" if name else "maths" if hasattr(node, "displaytype") else "group"
            yield _Token(kind, name, tuple(_tokens(node.nodelist)))


def _row(nodes: Iterable[Node]) -> Node:
    return Node("row", "", tuple(nodes))


class _Reader:
    def __init__(self, tokens: Iterable[_Token], depth: int) -> None:
        self._left, self._depth = deque(tokens), depth

    def _peek(self) -> _Token | None:
        while self._left and self._left[0].kind == "letter" and self._left[0].text.isspace():
            self._left.popleft()
        return self._left[0] if self._left else None

    def _takes(self, token: _Token) -> bool:
        return self._peek() == token and bool(self._left.popleft())

    def _next(self, wanted_by: str) -> _Token:
        token = self._peek()
        if token in (None, _AMPERSAND, _NEW_LINE, _Token("letter", "^"), _Token("letter", "_")):
            raise Unshowable(f"something is missing after {wanted_by}")
        return self._left.popleft()

    def _argument(self, wanted_by: str) -> Node:
        node = self._node(self._next(wanted_by))
        return node if node.kind == "row" else _row([node])

    def _word(self, wanted_by: str) -> str:
        return "".join(token.text for token in self._next(wanted_by).inside)

    def _optional(self) -> list[_Token]:
        tokens = []
        if self._left and self._left[0] == _Token("letter", "["):
            while (token := self._next("[")) != _Token("letter", "]"):
                tokens.append(token)
        return tokens[1:]

    def grid(self, kind: str, name: str) -> Node:
        rows = [[self._cell()]]
        while self._peek():
            if (token := self._left.popleft()) == _RIGHT:
                raise Unshowable(r"\right has no \left")
            if token == _NEW_LINE:
                if not re.fullmatch(
                    "(-?[0-9.]+[a-z]{2})?", "".join(t.text for t in self._optional())
                ):
                    raise Unshowable(r"\\[ starts a length. For a bracket, put a space before it")
                if not self._peek():
                    break
                rows.append([])
            rows[-1].append(self._cell())
        return Node(kind, name, tuple(map(_row, rows)))

    def _whole(self, tokens: Iterable[_Token]) -> Node:
        reader = _Reader(tokens, self._depth)
        row = reader._cell()
        if stray := reader._peek():
            raise Unshowable(f"{_as_typed(stray)} cannot stand inside these braces")
        return row

    def _cell(self) -> Node:
        nodes: list[Node] = []
        while (token := self._peek()) and token not in (_AMPERSAND, _NEW_LINE, _RIGHT):
            self._left.popleft()
            if token.kind == "letter" and token.text in "^_'":
                nodes.append(self._scripted(nodes.pop() if nodes else NOTHING, token.text))
            elif token.kind == "letter" and token.text in known.ACCENTS.values() and nodes:
                nodes[-1] = Node("accent", token.text, (_row(nodes[-1:]),))  # As in a typed ŷ.
            elif token.kind == "command" and token.text in known.ONLY_FOR_LOOKS:
                continue
            elif (node := self._node(token)).kind == "number" and _ends_in_a_number(nodes):
                point = nodes.pop().text if nodes[-1].kind != "number" else ""
                nodes[-1] = Node("number", nodes[-1].text + point + node.text)
            else:
                nodes.append(node)
        return _row(nodes)

    def _scripted(self, base: Node, sign: str) -> Node:
        base, below, above = base.parts if base.kind == "scripts" else (base, NOTHING, NOTHING)
        prime = Node("symbol", "′")
        script = _row([prime]) if sign == "'" else self._argument(sign)
        if below.parts if sign == "_" else set(above.parts) - {prime}:
            raise Unshowable(f"one symbol has {sign} twice. Group it with braces")
        scripts = (script, above) if sign == "_" else (below, _row(above.parts + script.parts))
        return Node("scripts", "", (base, *scripts))

    def _node(self, token: _Token) -> Node:
        if self._depth > DEEPEST:
            raise Unshowable(_TOO_DEEP)
        self._depth += 1
        if token.kind == "maths":
            raise Unshowable("it has maths inside maths. Remove one pair of delimiters")
        if token.kind == "group" and token.inside == (_Token("letter", ","),):
            node = Node("text", ",")  # As in 1{,}000.
        elif token.kind == "group":
            node = self._whole(token.inside)
        elif token.kind == "environment":
            node = self._environment(token)
        else:
            node = _sign(token) or self._command(token.text)
        self._depth -= 1
        return node

    def _environment(self, token: _Token) -> Node:
        name, reader = token.text.removesuffix("*"), _Reader(token.inside, self._depth)
        if name in known.LINES:
            return reader.grid("lines", name)
        if name == "cases":
            return reader.grid("cases", name)
        if name not in known.MATRICES:
            raise Unshowable(rf"\begin{{{name}}} is not known")
        columns = reader._word(r"\begin{array}") if name == "array" else ""
        if columns.strip("lcr "):
            raise Unshowable("an array's columns can be only l, c and r, with no rules")
        left, right = known.MATRICES[name]
        matrix = _row([reader.grid("matrix", name)])
        return Node("fenced", "", (Node("opening", left), matrix, Node("closing", right)))

    def _delimiter(self, wanted_by: str) -> str:
        sign = _sign(self._next(wanted_by))
        if not sign or sign.text not in "()[]{}⟨⟩<>⌊⌋⌈⌉|‖/.":
            raise Unshowable(f"{wanted_by} needs a bracket after it")
        return {".": "", "<": "⟨", ">": "⟩"}.get(sign.text, sign.text)

    def _command(self, name: str) -> Node:
        typed = f"\\{name}"
        if name in known.ACCENTS:
            return Node("accent", known.ACCENTS[name], (self._argument(typed),))
        if name in known.FONTS:
            return Node("font", known.FONTS[name], (self._argument(typed),))
        if name in known.FONT_SWITCHES:
            return Node("font", known.FONT_SWITCHES[name], (self._cell(),))
        if name in known.TEXT_FONTS:
            token = self._next(typed)
            return _row(self._words(token.inside if token.kind == "group" else [token], name))
        if _SIZED.fullmatch(name):
            sign = self._delimiter(typed)
            return Node(_KIND_OF.get(sign, "symbol"), sign) if sign else NOTHING
        match name:
            case "frac" | "dfrac" | "tfrac" | "cfrac" | "binom" | "dbinom" | "tbinom":
                kind = "fraction" if name.endswith("frac") else "binomial"
                return Node(kind, name, (self._argument(typed), self._argument(typed)))
            case "sqrt":
                index = self._whole(self._optional())
                return Node("root", "", (self._argument(typed), index))
            case "left":
                left, body = Node("opening", self._delimiter(typed)), self._cell()
                if not self._takes(_RIGHT):
                    raise Unshowable(r"\left has no \right")
                return Node("fenced", "", (left, body, Node("closing", self._delimiter(r"\right"))))
            case "operatorname":
                kind = "limit" if self._takes(_STAR) else "function"
                return Node(kind, _letters(self._argument(typed)))
            case "overset" | "stackrel" | "underset":
                script, base = self._argument(typed), Node("stack", "", (self._argument(typed),))
                scripts = (script, NOTHING) if name == "underset" else (NOTHING, script)
                return Node("scripts", "", (base, *scripts))
            case "xrightarrow" | "xleftarrow":
                arrow = Node("stack", "", (_row([Node("relation", known.RELATIONS[name[1:]])]),))
                return Node(
                    "scripts", "", (arrow, self._whole(self._optional()), self._argument(typed))
                )
            case "underbrace" | "overbrace" | "boxed":
                return Node(name, "", (self._argument(typed),))
            case "color" | "textcolor":
                if (colour := self._word(typed)) not in known.COLOURS:
                    raise Unshowable(f"the colour has to be one of {', '.join(known.COLOURS)}")
                body = self._cell() if name == "color" else self._argument(typed)
                return Node("colour", colour, (body,))
            case "not":
                if (sign_after := _sign(self._next(typed))) and sign_after.kind == "relation":
                    return Node("relation", normalize("NFC", f"{sign_after.text}\u0338"))
                raise Unshowable(r"\not needs a sign such as = after it")
        raise Unshowable(f"{typed} is not a command that the tutor knows")

    def _words(self, tokens: Iterable[_Token], command: str) -> Iterator[Node]:
        font, words = known.TEXT_FONTS[command], ""
        for token in tokens:
            if token.kind == "letter":
                words += " " if token.text in "~\n" else token.text
            elif token.kind == "command" and token.text in "%$#&_{} ":
                words += token.text
            elif token.kind == "maths":
                yield from (Node("font", font, (Node("text", words),)), self._whole(token.inside))
                words = ""
            else:
                raise Unshowable(f"{_as_typed(token)} cannot stand inside \\{command}")
        yield Node("font", font, (Node("text", words),))


def _as_typed(token: _Token) -> str:
    return {"command": f"\\{token.text}", "letter": token.text}.get(token.kind, "{")


def _sign(token: _Token) -> Node | None:
    if token.kind == "letter":
        sign = {"-": "−", "*": "∗"}.get(token.text, token.text)
        kind = "number" if sign in "0123456789" else _KIND_OF.get(sign, "symbol")
        return Node("space", "0.33") if sign == "~" else Node(kind, sign)
    found = (Node(kind, table[token.text]) for kind, table in _SIGNS.items() if token.text in table)
    return next(found, None)


def _ends_in_a_number(nodes: list[Node]) -> bool:
    last = nodes[-2:-1] if nodes[-1:] == [Node("symbol", ".")] else nodes[-1:]
    return any(node.kind == "number" for node in last)


def _letters(node: Node) -> str:
    if node.kind not in ("row", "font", "text", "symbol", "number", "operation", *_SIGNS):
        raise Unshowable(r"\operatorname takes only a name")
    own = " " if node.kind == "space" else node.text
    return "".join(map(_letters, node.parts)) if node.parts else own
