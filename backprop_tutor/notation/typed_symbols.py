"""Finding a question's symbols in a typed formula, where beta_1, B1x and βx all have a meaning."""

import re
from collections.abc import Collection, Mapping

from backprop_tutor.errors import Unreadable
from backprop_tutor.notation.course_notation import Notation
from backprop_tutor.notation.functions import FUNCTIONS
from backprop_tutor.notation.spelling import spellings
from backprop_tutor.notation.written.strict import NAME, NUMBER, QUOTED, SCALAR_FUNCTIONS

_LONGEST_RUN = 60
_CALLABLE = "|".join(SCALAR_FUNCTIONS)
_WORD = re.compile(
    rf"{NUMBER}|{QUOTED}|\\frac"
    rf"|(?P<before>[A-Za-z]\w*?)??(?P<function>(?i:{_CALLABLE}))(?='? ?\(|\^\(?2\)? ?\()"
    rf"|(?P<euler>e(?=\^))|(?P<run>{NAME}(?: [0-9]+(?![0-9.]))?)",
    re.ASCII,
)


def with_symbols_quoted(text: str, symbols: Mapping[str, str], notation: Notation) -> str:
    """Each symbol on its own in backticks, so that the power in ex^2 belongs to x alone.

    `symbols` has the id of each name that may be typed.
    """

    def quoted(found: re.Match[str]) -> str:
        if found["function"] and found[0] not in symbols:
            return f"{_run(found['before'] or '', symbols)} {found['function']}"
        if run := found["run"] or (found["function"] and found[0]):
            word, _, digits = run.partition(" ")
            if digits and word + digits in symbols and word not in symbols:
                return _run(word + digits, symbols)
            return f"{_run(word, symbols)} {digits}"
        return found[0]

    text = re.sub(r"_\((\w+)\)", r"_\1", text)
    return _WORD.sub(quoted, _with_labels_quoted(text, symbols, notation))


def _with_labels_quoted(text: str, symbols: Mapping[str, str], notation: Notation) -> str:
    """Symbols that are more than one word as the tutor shows them: ∂R/∂f, new w, W₂[1,3]."""
    by_label = {
        shown.replace(" ", ""): symbol
        for symbol, name in symbols.items()
        for shown in spellings(name, notation)
        if shown and not re.fullmatch(NAME, shown)
    }
    if not by_label:
        return text
    longest_first = sorted(by_label, key=len, reverse=True)
    pattern = "|".join(" ?".join(map(re.escape, shown)) for shown in longest_first)
    return re.sub(
        f"(?:{pattern})(?![0-9_])", lambda found: f" `{by_label[found[0].replace(' ', '')]}` ", text
    )


def _run(typed: str, symbols: Collection[str]) -> str:
    if typed in symbols:
        return f" `{typed}` "
    exact = {symbol: symbol.replace("_", "") for symbol in symbols}
    lower = {symbol: spelling.lower() for symbol, spelling in exact.items()}
    short = {symbol: spelling.replace("beta", "b") for symbol, spelling in lower.items()}
    bare = typed.replace("_", "")
    tries = ((bare, exact), (bare.lower(), lower), (bare.lower(), short))
    for text, spelt in tries if len(typed) <= _LONGEST_RUN else ():
        if len(ways := _splits(text, spelt)) == 1:
            return "".join(f" `{symbol}` " for symbol in ways[0])
    raise not_a_symbol(typed, symbols)


def not_a_symbol(typed: str, symbols: Collection[str]) -> Unreadable:
    if typed.lower() in FUNCTIONS:
        return Unreadable(f"{typed} needs brackets, as in {typed}(2)")
    return Unreadable(
        f"'{typed[:_LONGEST_RUN]}' is not a symbol here; use only {', '.join(symbols)}"
    )


def _splits(text: str, spellings: Mapping[str, str]) -> list[tuple[str, ...]]:
    """Up to two ways to spell the text with the symbols."""
    endings: dict[int, list[tuple[str, ...]]] = {len(text): [()]}
    for start in reversed(range(len(text))):
        endings[start] = [
            (symbol, *rest)
            for symbol, spelling in spellings.items()
            if spelling and text.startswith(spelling, start)
            for rest in endings[start + len(spelling)]
        ][:2]
    return endings[0]
