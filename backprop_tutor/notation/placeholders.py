"""Placeholders in prose: {x} stands for x's value, {x=} for "x = 2", {@x} for its symbol.

Text that depends on the residual's order uses {@e:terms}, {@e:words}, {@e:sign} and the like.
{@e:any} speaks of any e, so it stays as it is when a step's own e becomes e₂.
{@relu|ReLU} is an activation function: the letter that the notation has for it, or else ReLU.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from backprop_tutor.notation.course_notation import Notation, words_of
from backprop_tutor.notation.markup.spans import places_in_maths
from backprop_tutor.notation.symbols import GREEK

_TOKEN = re.compile(
    r"\{(?P<name>[A-Za-z][\w/]*)(?P<equals>=?)\}"
    r"|\\(?P<command>[A-Za-z]+)\*?(?:\[\w+\])?|\\.|\S",
    re.DOTALL,
)
_SYMBOL = re.compile(r"\{@([^{}]+)\}")
_EARLY = re.compile("\x02([^\x03]*)\x03")
OPERATORS = "cdot|times|div|pm|mp|odot|ast|circ"
_ARRAY = "{array}"
"""Its columns come next, as in {cc}."""
_TAKES_TWO = re.compile("[cdt]?frac|binom|overset|underset|stackrel|textcolor")
_TAKES_NONE = re.compile(
    f"{OPERATORS}|{'|'.join(GREEK)}|varepsilon|kappa|nu|xi|pi|tau|phi|psi|omega|Delta|nabla|partial"
    "|approx|[lgn]eq?|[lg]t|sim|in|to|gets|(?i:left|right)arrow|mapsto|implies|equiv|q?quad"
    "|[lc]?dots|left|right|lfloor|lceil|langle|l[vV]ert|sum|prod|max|min|ln|log|exp|sin|cos|tanh"
)

_BY_WHETHER_TURNED = {
    False: {
        "e:terms": "{@y} − {@f}",
        "e:words": "target minus the prediction",
        "e:sign": "−",
        "e:moves": "lowers",
        "e:slope": "falls as {@f} rises, which gives the minus",
    },
    True: {
        "e:terms": "{@f} − {@y}",
        "e:words": "prediction minus the target",
        "e:sign": "",
        "e:moves": "raises",
        "e:slope": "rises with {@f}, so there is no minus",
    },
}
"""The sign is that of ∂e/∂f, and the verb is what raising f does to e."""


class Placeholder(NamedTuple):
    start: int
    end: int
    name: str
    equals: str
    is_in_maths: bool


@lru_cache(maxsize=4096)
def placeholders(text: str) -> tuple[Placeholder, ...]:
    """Braces that hold a LaTeX argument, as in \\frac{a}{b} and x^{n}, are none."""
    return tuple(_placeholders(text)) if "{" in text else ()


def _placeholders(text: str) -> Iterator[Placeholder]:
    in_maths = places_in_maths(text)
    wanted = [0]
    """How many arguments are still to come, at each depth of braces."""
    for token in _TOKEN.finditer(text):
        is_argument = wanted[-1] > 0
        wanted[-1] -= is_argument
        if token["name"] and not is_argument:
            yield Placeholder(
                *token.span(), token["name"], token["equals"], token.start() in in_maths
            )
        elif token[0] == "{":
            wanted.append(0)
        elif token[0] == "}" and len(wanted) > 1:
            wanted.pop()
        elif token[0] in "^_":
            wanted[-1] += token.start() in in_maths or text.startswith("{", token.end())
        elif command := token["command"]:
            wanted[-1] += _arguments_of(command, text[token.end() : token.end() + len(_ARRAY)])


def _arguments_of(command: str, following: str) -> int:
    if _TAKES_TWO.fullmatch(command) or (command, following) == ("begin", _ARRAY):
        return 2
    return command == "sqrt" or (following[:1] == "{" and not _TAKES_NONE.fullmatch(command))


def renamed(text: str, new_name: Callable[[str], str]) -> str:
    for start, end, name, equals, _ in reversed(placeholders(text)):
        text = f"{text[:start]}{{{new_name(name)}{equals}}}{text[end:]}"
    return _SYMBOL.sub(lambda found: f"{{@{new_name(found[1])}}}", text)


def with_symbols(text: str, notation: Notation) -> str:
    """Returns the text with each {@name} written in the notation."""
    return _SYMBOL.sub(lambda found: _written(found[1], notation), text)


def _written(name: str, notation: Notation) -> str:
    of_the_residual = _BY_WHETHER_TURNED[notation.turns_residual]
    if name in of_the_residual:
        return with_symbols(of_the_residual[name], notation)
    if "|" in name:
        function, _, usual = name.partition("|")
        return notation.letter_for(function) or usual
    return notation.label(name.removesuffix(":any"))


def symbols_in(text: str) -> Iterator[str]:
    """Yields the id of each symbol that `with_symbols` would write."""
    of_the_residual = _BY_WHETHER_TURNED[False]
    for name in _SYMBOL.findall(text):
        if name in of_the_residual:
            yield from symbols_in(of_the_residual[name])
        elif "|" not in name:
            yield name.removesuffix(":any")


def written_early(text: str) -> str:
    """Marks a generator's text to be written out as soon as its question is drawn.

    Without the mark, a hint, an explanation or a meaning keeps its placeholders in a stored set.
    """
    return f"\x02{text}\x03"


def with_early_text(text: str, write: Callable[[str], str]) -> str:
    """Returns the text with `write` applied to each piece that `written_early` has marked."""
    return _EARLY.sub(lambda found: write(found[1]), text)


def on_its_own(text: str, notation: Notation) -> str:
    """Writes the symbols of a text that belongs to no question, so that no two look alike."""
    words = {word for name in symbols_in(text) for word in words_of(name)}
    return with_symbols(text, notation.avoiding(words))
