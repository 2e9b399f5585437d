"""Numbers in prose: {x} stands for x's value, and {x=} for "x = 2".

A number is fitted to what stands around it, so that {w}² means (−3)², and never −3².
"""

import re
from collections.abc import Callable, Container, Iterator
from functools import lru_cache
from typing import NamedTuple

from backprop_tutor.notation.labels import GREEK

_TOKEN = re.compile(
    r"\{(?P<name>[A-Za-z][\w/]*)(?P<equals>=?)\}"
    r"|\\(?P<command>[A-Za-z]+)\*?(?:\[\w+\])?|\\.|\S",
    re.DOTALL,
)
# As in Markdown, "$5 or $6" is money.
_MATHS = re.compile(
    r"\\\((?:(?!\\\().)*?\\\)|\\\[(?:(?!\\\[).)*?\\\]|\$\$[^$]+\$\$|\$(?!\s)[^$]+(?<!\s)\$(?![0-9{])",
    re.DOTALL,
)
_TAKE_TWO = frozenset(
    ["frac", "dfrac", "tfrac", "cfrac", "binom", "overset", "underset", "stackrel", "textcolor"]
)
_OPERATORS = frozenset(["cdot", "times", "div", "pm", "mp", "odot", "ast", "circ"])
_TAKE_NONE = _OPERATORS.union(
    GREEK,
    [
        "varepsilon",
        "zeta",
        "iota",
        "kappa",
        "nu",
        "xi",
        "pi",
        "tau",
        "phi",
        "varphi",
        "chi",
        "psi",
        "omega",
        "Delta",
        "Sigma",
        "nabla",
    ],
    [
        "approx",
        "le",
        "leq",
        "ge",
        "geq",
        "ne",
        "neq",
        "lt",
        "gt",
        "sim",
        "in",
        "to",
        "gets",
        "leftarrow",
        "rightarrow",
        "mapsto",
        "equiv",
    ],
    [
        "quad",
        "qquad",
        "dots",
        "ldots",
        "cdots",
        "left",
        "right",
        "lfloor",
        "lceil",
        "langle",
        "lvert",
        "lVert",
        "partial",
    ],
    [
        "sum",
        "prod",
        "max",
        "min",
        "ln",
        "log",
        "exp",
        "sin",
        "cos",
        "tanh",
        "displaystyle",
        "hline",
    ],
)

_RAISED = re.compile(r"[⁰¹²³⁴-⁻ⁿᵀᵗᵏ]| ?(?:\^|\*\*)")
_WOULD_TAKE_A_MINUS = re.compile(rf"(?:[-−–+*×·⋅/÷^√±0-9]|\\(?:{'|'.join(_OPERATORS)}))\s*$")
_ENDS_IN_A_DIVIDER = re.compile(r"(?:[/÷^√]|\*\*|\\div)\s*$")
_ENDS_IN_AN_OPERAND = re.compile(r"[\w)\]}|]$")
_GOES_ON = re.compile(r"[\w({]|\\[a-z]|\s*/")
_ADDED_ON = re.compile(r"(?<=[\w)\]}|])(\s*)\+(\s*)$")
_STARTS_A_TERM = re.compile(r"(?:[-−+=(]|\\\(|\$)\s*$")
_VARIABLE = re.compile(r"(?:\\(?P<greek>[a-z]+)|(?P<letter>[A-Za-zα-ω]))(?![A-Za-z])")
_UNITS = "ghkmsBDGKMμ"
_CONTEXT = 24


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
    in_maths = {at for maths in _MATHS.finditer(text) for at in range(*maths.span())}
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
            wanted[-1] += 2 if command in _TAKE_TWO else command not in _TAKE_NONE


def renamed(text: str, new_name: Callable[[str], str]) -> str:
    for start, end, name, equals, _ in reversed(placeholders(text)):
        text = f"{text[:start]}{{{new_name(name)}{equals}}}{text[end:]}"
    return text


def filled(text: str, names: Container[str], written: Callable[[Placeholder], str]) -> str:
    """`written` gives the number, or the equation, for a placeholder that has one of the names."""
    done, at, follows_a_number = "", 0, False
    for place in (place for place in placeholders(text) if place.name in names):
        between, after = text[at : place.start], text[place.end : place.end + _CONTEXT]
        done += between
        is_beside = follows_a_number and not (between.strip() if place.is_in_maths else between)
        number = written(place)
        # w{i}{j} spells a name.
        follows_a_number = not re.search("[A-Za-z_][0-9]*$", done[-_CONTEXT:])
        if place.is_in_maths:
            number = re.sub(r"e(-?[0-9]+)$", r" \\times 10^{\1}", number.replace("−", "-"))
        if place.equals:
            done += number
        else:
            before = done[-_CONTEXT:]
            done = done.removesuffix(before) + _fitted(
                before, number, after, place, is_beside, names
            )
        at = place.end
    return done + text[at:]


def _fitted(
    before: str, number: str, after: str, place: Placeholder, is_beside: bool, names: Container[str]
) -> str:
    """The text before the number, and then the number, with any brackets or sign that it needs."""
    touching = before.rstrip() if place.is_in_maths else before
    is_negative, is_compound = number[0] in "-−", bool(re.search("[/e]", number))
    is_factor = is_beside or _ENDS_IN_AN_OPERAND.search(touching)
    if _RAISED.match(after) and (is_negative or is_compound):
        return f"{before}({number})"
    if is_compound and (is_factor or _ENDS_IN_A_DIVIDER.search(before) or _GOES_ON.match(after)):
        return f"{before}({number})"
    if is_negative and (added := _ADDED_ON.search(before)):
        before, number = f"{before[: added.start()]}{added[1]}{number[0]}{added[2]}", number[1:]
    elif is_negative and (is_factor or _WOULD_TAKE_A_MINUS.search(before)):
        return f"{before}({number})"
    elif place.is_in_maths and (is_beside or re.search(r"[0-9]\}?$", touching)):
        return rf"{touching} \cdot {number}"
    elif is_beside or re.search(r"(?<![\w.])[0-9.]*[0-9]$", before):
        return f"{before}·{number}"
    if number.lstrip("-−") == "1" and _is_a_coefficient(before, after, names):
        return before + number[:-1]
    return before + number


def _is_a_coefficient(before: str, after: str, names: Container[str]) -> bool:
    """As in 1w², where the 1 goes without saying, and not as in 1D or 1s."""
    if not (found := _VARIABLE.match(after)):
        return False
    symbol = found["greek"] or found["letter"]
    is_variable = symbol in GREEK if found["greek"] else symbol in names or symbol not in _UNITS
    return is_variable and bool(_STARTS_A_TERM.search(before) or _RAISED.match(after, found.end()))
